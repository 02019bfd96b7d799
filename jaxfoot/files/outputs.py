"""The one rule for what an output may replace."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from jaxfoot.errors import JaxfootError
from jaxfoot.files import seals
from jaxfoot.files.identify import identify
from jaxfoot.files.kinds import Kind
from jaxfoot.files.seals import Seal, Source
from jaxfoot.files.staging import PathLike, atomic, check_place

_REMEDY = "Give the output another name, or replace it with `overwrite=True`."


@dataclass(frozen=True)
class Output(os.PathLike[str]):
    """A path that `claim` has checked. Every writer takes one in place of a path."""

    path: Path
    kind: Kind
    inputs: tuple[Path, ...] = ()
    overwrite: bool = False
    command: str | None = None

    def __fspath__(self) -> str:
        return str(self.path)

    __str__ = __fspath__

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """Yield a scratch path, which is sealed and becomes the output if the block succeeds."""
        suffix = self.path.suffix.lower()
        with atomic(self.path) as scratch:
            yield scratch
            self.check()  # The work may have taken long enough for a file to appear.
            seal = Seal(self.kind.name, self._source)
            if suffix == ".parquet":
                seals.seal_parquet(scratch, seal)
            elif suffix == ".csv" and self.kind.holds_tracking:
                with atomic(seals.csv_seal_path(self.path)) as beside:
                    beside.write_text(seals.csv_seal_text(scratch, seal))

    def check(self) -> bool:
        """Refuse what may not be replaced, and return whether that is settled.

        It is not if the file is a match of ours that may or may not come from the same input.
        The command must then compare its play with the new match's.
        """
        check_output(self.path, self.kind.suffixes, self.inputs)
        if self.overwrite or not os.path.exists(self.path) or not self.path.stat().st_size:
            return True
        seal = identify(self.path, self.kind)
        if not seal:
            raise JaxfootError(
                f"{self.path} already exists, and is not a {self.kind.name} as jaxfoot wrote it. "
                + _REMEDY
            )
        if not self.kind.holds_tracking:
            return True
        if not seal.intact and self.path.suffix.lower() == ".csv":
            raise JaxfootError(f"{self.path} has been edited since jaxfoot wrote it. {_REMEDY}")
        then, now = seal.source, self._source
        if self.command is None:
            return True
        if then is None or now is None:
            return False
        if then.command != now.command or not (
            then.contents == now.contents or then.paths == now.paths
        ):
            raise self.holds_another_match()
        return then.contents == now.contents

    def holds_another_match(self) -> JaxfootError:
        """The refusal of a match that this command did not make from this input."""
        return JaxfootError(
            f"{self.path} holds a match that this command did not make from this input. {_REMEDY}"
        )

    @cached_property
    def _source(self) -> Source | None:
        if not self.kind.holds_tracking:
            return None
        files = [file for path in self.inputs for file in (path, *path.rglob("*"))]
        contents = [(f.stat().st_size, seals.file_checksum(f)) for f in files if os.path.isfile(f)]
        paths = _digest(map(os.path.realpath, self.inputs))
        return Source(self.command or "", paths, _digest(contents) if contents else paths)


def claim(
    path: PathLike,
    kind: Kind,
    inputs: Iterable[PathLike] = (),
    *,
    overwrite: bool = False,
    command: str | None = None,
) -> Output:
    """Refuse, before any work is done, an output that would cost the user a file.

    Without `overwrite`, it replaces only an earlier output of its `kind`. A `command` replaces
    a match only if it made that match from the same `inputs`. An input or a read-only file is
    never replaced. A path that is already claimed keeps its claim.
    """
    if isinstance(path, Output):
        return replace(path, overwrite=True) if overwrite else path
    output = Output(Path(path), kind, tuple(map(Path, inputs)), overwrite, command)
    output.check()
    return output


def check_output(path: PathLike, suffixes: Iterable[str], inputs: Iterable[PathLike] = ()) -> None:
    """Refuse an output that has the wrong extension, cannot be written or is also an input."""
    path, suffixes = Path(path), tuple(suffixes)
    if path.suffix.lower() not in suffixes:
        raise JaxfootError(f"Cannot write {path}: end its name with {' or '.join(suffixes)}.")
    if any(_same_file(path, source) for source in inputs):
        raise JaxfootError(f"{path} is also an input. Give the output another name.")
    check_place(path)


def _same_file(one: PathLike, other: PathLike) -> bool:
    try:
        return os.path.samefile(one, other)
    except OSError:
        return os.path.realpath(one) == os.path.realpath(other)


def _digest(items: Iterable[object]) -> str:
    """A file may be passed on, so it names no path of its maker's."""
    return hashlib.sha256(repr(sorted(map(str, items))).encode()).hexdigest()[:16]
