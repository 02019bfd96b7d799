"""What a user can say about a file that does not follow the tracking table's conventions."""

import math
from dataclasses import dataclass
from typing import Literal, get_args

from jaxfoot.errors import JaxfootError
from jaxfoot.tracking.fields import Pitch, is_pitch_size

Units = Literal["m", "cm", "mm", "yd", "ft", "0-1", "0-100"]
Origin = Literal["centre", "bottom-left", "top-left", "centre-y-down"]
DIRECTIONS = {"right": 1, "left": -1, "auto": 0}


@dataclass(frozen=True)
class Conventions:
    """The keyword options of `read`, which are also those of `import` and `info`."""

    units: Units = "m"
    origin: Origin = "centre"
    """Where (0, 0) is. y runs down from `top-left`."""
    pitch: tuple[float, float] | None = None
    """Length and width in metres."""
    frame_rate: float | None = None
    """Frames a second, for a table that counts frames."""
    home: str | None = None
    """What the table calls the home team."""
    home_players: str | None = None
    """Comma-separated identifiers, for a wide table whose column names give no team."""
    encoding: str = "utf-8"
    direction: str | None = None
    """The way the home team attacks in each period, such as "right,left" or "auto,auto,left"."""

    def __post_init__(self) -> None:
        for name, kind in (("units", Units), ("origin", Origin)):
            if getattr(self, name) not in get_args(kind):
                raise JaxfootError(f"--{name} must be one of {', '.join(get_args(kind))}.")
        if self.pitch is not None and not is_pitch_size(*self.pitch):
            raise JaxfootError("--pitch is the length and width in metres, such as 105x68.")
        if self.frame_rate is not None and not 0 < self.frame_rate < math.inf:
            raise JaxfootError("--frame-rate is the number of frames a second, such as 25.")
        try:
            "".encode(self.encoding)
        except LookupError:
            raise JaxfootError("--encoding is a name such as utf-8, cp1252 or utf-16.") from None
        if not set(self._direction_words()) <= set(DIRECTIONS):
            raise JaxfootError(
                "--direction gives right, left or auto for each period, such as right,left."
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

    def _direction_words(self) -> list[str]:
        return self.direction.lower().replace(",", " ").split() if self.direction else []


class NeedsOptions(JaxfootError):
    """A file that can be read once the user says more. `read` words the command to run."""

    def __init__(self, cause: str, **options: object) -> None:
        super().__init__(cause)
        self.options = options
