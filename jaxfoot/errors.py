"""The one exception that a user's mistake raises, and how a batch outlives one."""

import logging
import re
from collections.abc import Hashable, Iterator
from contextlib import contextmanager

logger = logging.getLogger(__name__)
_ARGUMENT = re.compile(r"`(\w+)=([^`]*)`")


class JaxfootError(ValueError):
    """Bad input. The message names the cause and the remedy.

    A message names an argument as Python does, in backticks: `overwrite=True`, `task="mp"` or
    just `val=`. The command line shows those as its own options. Where the remedy differs by
    more than that, `shell` is the whole message for the command line.
    """

    def __init__(self, message: str, *, shell: str | None = None) -> None:
        super().__init__(message)
        self.shell = as_options(shell or message)


def as_options(message: str) -> str:
    """The message with each Python argument written as the command line's option."""

    def option(argument: re.Match[str]) -> str:
        name, value = argument[1].replace("_", "-"), argument[2].strip("'\"")
        if value == "False":
            return f"--no-{name}"
        return f"--{name}" if value in ("", "True") else f"--{name} {value}"

    return _ARGUMENT.sub(option, message)


class Failures(dict[Hashable, str]):
    """The message for each item of a batch that was skipped, so that it cost no other's work."""

    @contextmanager
    def skipping(self, item: Hashable, alone: bool = False) -> Iterator[None]:
        """Log and record a `JaxfootError` in the block. If the item is `alone`, raise it."""
        try:
            yield
        except JaxfootError as error:
            self[item] = str(error)
            if alone:
                raise
            logger.warning("Skipped: %s", error)


def check_fields(settings: object) -> None:
    """Refuse a dataclass whose values are outside the types and ranges of its annotations."""
    import msgspec

    for name, hint in type(settings).__annotations__.items():
        value = getattr(settings, name)
        try:
            msgspec.convert(value.item() if hasattr(value, "item") else value, hint)
        except msgspec.ValidationError as error:
            raise JaxfootError(f"`{name}=` cannot be {value!r}. {error}.") from None


def require_version(what: str, found: object, newest: int) -> None:
    """Refuse a stored file whose format this release does not know."""
    if not isinstance(found, int) or found < 1:
        raise JaxfootError(f"{what} has no valid format version; it is damaged, so make it again.")
    if found > newest:
        raise JaxfootError(
            f"{what} has format version {found}, and this jaxfoot reads up to {newest}. "
            "Upgrade jaxfoot to open it."
        )
