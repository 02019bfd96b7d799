"""What every reader produces: who was seen where, before sorting, checking and inference."""

from dataclasses import dataclass, field

import numpy as np
from jaxtyping import Bool, Float, Int, Real

from jaxfoot.tracking.match import TEAMS, Pitch, Player

BALL = -1
"""In `Sightings.who`."""
UNKNOWN = -1
"""A label that the file does not give."""
LOOSE = 2
"""The ball state of vendors whose "dead" only means that nobody has the ball."""
STRAYS = "positions far off the pitch"


@dataclass
class Sightings:
    """Stamps are the file's instants, in any order and possibly repeated. Each row names one."""

    period: Real[np.ndarray, " stamps"]
    """NaN where the file gives none."""
    time: Float[np.ndarray, " stamps"]
    possession: Int[np.ndarray, " stamps"]
    """HOME, AWAY or UNKNOWN."""
    in_play: Int[np.ndarray, " stamps"]
    """1, 0, LOOSE or UNKNOWN."""
    players: list[Player]
    stamp: Int[np.ndarray, " rows"]
    who: Int[np.ndarray, " rows"]
    """An index into `players`, or BALL."""
    x: Float[np.ndarray, " rows"]
    y: Float[np.ndarray, " rows"]
    keeper: Bool[np.ndarray, " rows"] | None = None
    filled: Bool[np.ndarray, " rows"] | None = None
    """Positions that are estimates, and were not really seen."""
    radius: Float[np.ndarray, " rows"] | None = None
    """How far out each estimate may be, in the units of x."""
    frame: Int[np.ndarray, " stamps"] | None = None
    """The file's own frame numbers, or UNKNOWN."""
    pitch: Pitch | None = None
    team_names: tuple[str, str] = TEAMS
    dropped: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def drop(self, unwanted: Bool[np.ndarray, " rows"], reason: str | None = None) -> None:
        """Remove rows, and count them if there is a reason to tell the user."""
        if not unwanted.any():
            return
        self.count(reason, int(unwanted.sum()))
        kept = np.flatnonzero(~unwanted)
        self.stamp, self.who = self.stamp[kept], self.who[kept]
        self.x, self.y = self.x[kept], self.y[kept]
        for name in ("keeper", "filled", "radius"):
            if (values := getattr(self, name)) is not None:
                setattr(self, name, values[kept])

    def count(self, reason: str | None, number: int) -> None:
        """Record that something was dropped."""
        if reason and number:
            self.dropped[reason] = self.dropped.get(reason, 0) + number


def is_missing_ball(z: Float[np.ndarray, " rows"]) -> Bool[np.ndarray, " rows"]:
    """Second Spectrum puts a ball that it cannot see ten metres under the centre spot."""
    return z <= -9
