"""What a user can say about a file that does not follow the tracking table's conventions."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypedDict, get_args

from jaxfoot.errors import JaxfootError
from jaxfoot.tracking.fields import Pitch, is_pitch_size
from jaxfoot.tracking.io.tables.column_names import SYNONYMS

Origin = Literal["centre", "bottom-left", "top-left", "centre-y-down"]
METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001, "yd": 0.9144, "ft": 0.3048}
DIRECTIONS = {"right": 1, "left": -1, "auto": 0}


class ReadOptions(TypedDict, total=False):
    """The keyword options of `read`, which describes them."""

    units: str | None
    origin: Origin | None
    pitch: tuple[float, float] | None
    frame_rate: float | None
    home: str | None
    home_players: str | Sequence[str | int] | None
    ball: str | None
    columns: Mapping[str, str | None] | None
    direction: str | None
    encoding: str


@dataclass(frozen=True)
class Conventions:
    """The options of `read`, checked. None means that the user did not say."""

    units: str | None = None
    origin: Origin | None = None
    pitch: tuple[float, float] | None = None
    frame_rate: float | None = None
    home: str | None = None
    home_players: str | Sequence[str | int] | None = None
    ball: str | None = None
    columns: Mapping[str, str | None] | None = None
    direction: str | None = None
    encoding: str = "utf-8"

    def __post_init__(self) -> None:
        if self.units is not None and self.units not in METRES and not grid_size(self.units):
            raise JaxfootError(
                f"`units=` must be one of {', '.join(METRES)}, 0-1 and 0-100, "
                "or the size of a grid that covers the pitch, such as 120x80."
            )
        if self.origin not in (None, *get_args(Origin)):
            raise JaxfootError(f"`origin=` must be one of {', '.join(get_args(Origin))}.")
        if self.pitch is not None and not _is_pitch(self.pitch):
            raise JaxfootError(
                "`pitch=` is the length and width in metres, such as (105, 68).",
                shell="--pitch is the length and width in metres, such as 105x68.",
            )
        if self.frame_rate is not None and not _is_rate(self.frame_rate):
            raise JaxfootError("`frame_rate=` is the number of frames a second, such as 25.")
        try:
            "".encode(self.encoding)
        except LookupError:
            raise JaxfootError("`encoding=` is a name such as utf-8, cp1252 or utf-16.") from None
        if not set(self._direction_words()) <= set(DIRECTIONS):
            raise JaxfootError(
                "`direction=` gives right, left or auto for each period, such as right,left."
            )
        if not isinstance(self.columns or {}, Mapping) or set(self.columns or ()) - set(SYNONYMS):
            raise JaxfootError(
                f"`columns=` maps any of {', '.join(SYNONYMS)} to the name of a column."
            )

    @property
    def given_pitch(self) -> Pitch | None:
        """The pitch, if its size was given."""
        return Pitch(*map(float, self.pitch)) if self.pitch else None

    @property
    def home_direction(self) -> dict[int, int]:
        """+1 or -1 for each period whose direction was given."""
        words = enumerate(self._direction_words(), start=1)
        return {period: DIRECTIONS[word] for period, word in words if word != "auto"}

    @property
    def home_ids(self) -> set[str]:
        """The identifiers in `home_players`."""
        given = self.home_players or ()
        ids = given.split(",") if isinstance(given, str) else given
        return {str(id).strip() for id in ids} - {""}

    def _direction_words(self) -> list[str]:
        return str(self.direction or "").lower().replace(",", " ").split()


def grid_size(units: str) -> tuple[float, float] | None:
    """The pitch's length and width in units that are fractions of it, and None for others."""
    grid = {"0-1": "1x1", "0-100": "100x100"}.get(units, str(units))
    found = re.fullmatch(r"([1-9]\d{0,5}(?:\.\d+)?)x([1-9]\d{0,5}(?:\.\d+)?)", grid)
    return (float(found[1]), float(found[2])) if found else None


def _is_pitch(size: tuple[float, float]) -> bool:
    try:
        return is_pitch_size(*size)
    except TypeError:
        return False


def _is_rate(rate: float) -> bool:
    try:
        return 0 < rate < math.inf
    except TypeError:
        return False


class NeedsOptions(JaxfootError):
    """A file that can be read once the user says more. `explained` words the lines to run.

    Give the options if there is one way on. If the file cannot choose between several, give
    each as the case in which it is right and its options, with the likeliest last.
    """

    def __init__(
        self, cause: str, *choices: tuple[str, Mapping[str, object]], **options: object
    ) -> None:
        super().__init__(cause)
        self.choices = choices or (("", options),)
