"""What a match is made of. `Match` adds what can be done with it."""

from dataclasses import dataclass, field

import numpy as np
from jaxtyping import Bool, Float, Int

HOME, AWAY, NOBODY = 0, 1, -1
TEAMS = ("home", "away")


@dataclass(frozen=True)
class Pitch:
    """Length and width in metres."""

    length: float = 105.0
    width: float = 68.0


def is_pitch_size(length: float, width: float) -> bool:
    """Whether these are metres of a pitch, from five-a-side up."""
    return 20 <= length <= 130 and 10 <= width <= min(length, 100)


@dataclass(frozen=True)
class Player:
    """One identity.

    Attributes:
        team: HOME or AWAY.
        id: The table's `player` value, unique within its team.
        name: The person's name.
        position: The playing position, such as "GK".
        anonymous: Whether this is a track that may stand for several people in turn.
        number: The shirt number.
    """

    team: int
    id: str
    name: str | None = None
    position: str | None = None
    anonymous: bool = False
    number: int | None = None

    @property
    def is_listed_in_goal(self) -> bool:
        """Whether `position` says goalkeeper. `Match.goalkeeper` says who really keeps goal."""
        return (self.position or "").lower() in ("gk", "goalkeeper")


@dataclass(frozen=True, eq=False)
class MatchFields:
    """The fields of a `Match`, which describes them."""

    name: str
    pitch: Pitch
    players: tuple[Player, ...]
    period: Int[np.ndarray, " frames"]
    time: Float[np.ndarray, " frames"]
    positions: Float[np.ndarray, "frames players 2"]
    ball: Float[np.ndarray, "frames 2"]
    goalkeeper: Bool[np.ndarray, "frames players"]
    possession: Int[np.ndarray, " frames"]
    in_play: Bool[np.ndarray, " frames"]
    home_direction: dict[int, int]
    team_names: tuple[str, str] = TEAMS
    inferred: frozenset[str] = frozenset()
    dropped: dict[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    filled: Bool[np.ndarray, "frames objects"] | None = None
    frame: Int[np.ndarray, " frames"] | None = None
    radius: Float[np.ndarray, "frames objects"] | None = None
