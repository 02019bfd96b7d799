"""A match held as dense arrays, in its own coordinates, clock and names."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from jaxtyping import Bool, Float, Int

from jaxfoot.errors import JaxfootError

if TYPE_CHECKING:
    import pandas as pd

HOME, AWAY, NOBODY = 0, 1, -1
TEAMS = ("home", "away")
BREAK_SECONDS = 0.5
"""More than this with nobody seen is a break in the match."""


@dataclass(frozen=True)
class Pitch:
    """Length and width in metres."""

    length: float = 105.0
    width: float = 68.0


@dataclass(frozen=True)
class Player:
    """One identity. `id` is the table's `player` value, unique within its team."""

    team: int
    id: str
    name: str | None = None
    position: str | None = None
    anonymous: bool = False
    number: int | None = None
    """The shirt number."""


@dataclass(frozen=True, eq=False)
class Match:
    """Tracking data in metres from the centre spot, y up, as a fixed camera sees it.

    Frames are sorted by period and time, and somebody is seen in each. NaN means not seen.
    Inferred `possession` and `in_play` depend only on their own frame and earlier ones.
    """

    name: str
    pitch: Pitch
    players: tuple[Player, ...]
    period: Int[np.ndarray, " frames"]
    time: Float[np.ndarray, " frames"]
    positions: Float[np.ndarray, "frames players 2"]
    ball: Float[np.ndarray, "frames 2"]
    goalkeeper: Bool[np.ndarray, "frames players"]
    possession: Int[np.ndarray, " frames"]
    """HOME, AWAY or NOBODY."""
    in_play: Bool[np.ndarray, " frames"]
    home_direction: dict[int, int]
    """For each period, +1 if the home team attacks towards +x and -1 otherwise."""
    team_names: tuple[str, str] = TEAMS
    inferred: frozenset[str] = frozenset()
    """Which of direction, goalkeeper, possession, in_play and pitch the file did not give."""
    dropped: dict[str, int] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    filled: Bool[np.ndarray, "frames objects"] | None = None
    """Which positions are estimates and were not seen: the ball's column, then each player's."""
    frame: Int[np.ndarray, " frames"] | None = None
    """The file's own number for each frame, and -1 where it gives none."""

    @cached_property
    def team(self) -> Int[np.ndarray, " players"]:
        """HOME or AWAY for each player."""
        return np.array([player.team for player in self.players], int)

    @cached_property
    def stretches(self) -> Int[np.ndarray, "stretches 2"]:
        """First frame and one past the last of each stretch with no break or change of period."""
        broken = (np.diff(self.time) > BREAK_SECONDS + 1e-6) | (np.diff(self.period) != 0)
        edges = np.concatenate([[0], np.flatnonzero(broken) + 1, [len(self.time)]])
        return np.column_stack([edges[:-1], edges[1:]])

    @cached_property
    def frame_rate(self) -> float:
        """Frames per second, from the timestamps; NaN where no two frames are close."""
        steps = np.diff(self.time)[np.diff(self.period) == 0]
        steps = steps[steps <= BREAK_SECONDS + 1e-6]
        if not len(steps):
            return float("nan")
        # Rounded timestamps jitter, so average the ordinary steps instead of taking the median.
        return float(1 / steps[steps < 1.5 * np.median(steps)].mean())

    @cached_property
    def periods(self) -> dict[int, slice]:
        """The frames of each period."""
        edges = [0, *(np.flatnonzero(np.diff(self.period)) + 1).tolist(), len(self.period)]
        return {int(self.period[start]): slice(start, end) for start, end in pairwise(edges)}

    def objects(
        self, frames: slice | Int[np.ndarray, "*frames"] = slice(None)
    ) -> Float[np.ndarray, "*frames objects 2"]:
        """A copy of the ball's position and then each player's, in the order of `filled`."""
        return np.concatenate([self.ball[frames, None], self.positions[frames]], axis=-2)

    def between(self, period: int, start: float = -np.inf, end: float = np.inf) -> "Match":
        """The frames of a period from `start` to `end` seconds, both included.

        The players and all that was inferred stay those of the whole match.
        """
        if period not in self.periods:
            have = ", ".join(map(str, self.periods))
            raise JaxfootError(f"{self.name} has no period {period}. Choose from {have}.")
        whole = self.periods[period]
        time = self.time[whole]
        first, last = whole.start + np.searchsorted(time, [start - 1e-6, end + 1e-6])
        if first >= last:
            raise JaxfootError(
                f"{self.name} has no frames from {start:g} to {end:g} s. "
                f"Period {period} runs from {time[0]:g} to {time[-1]:g} s."
            )
        return self.take(slice(first, last))

    def take(self, frames: slice | Bool[np.ndarray, " frames"]) -> "Match":
        """The chosen frames, with the players and the facts of the whole match."""
        arrays: tuple[str, ...] = (
            "period",
            "time",
            "positions",
            "ball",
            "goalkeeper",
            "possession",
            "in_play",
        )
        arrays += tuple(name for name in ("filled", "frame") if getattr(self, name) is not None)
        return replace(self, **{name: getattr(self, name)[frames] for name in arrays})

    def to_frame(self) -> "pd.DataFrame":
        """The tracking table: one row for each object seen in each frame."""
        from jaxfoot.tracking.io.store import to_frame

        return to_frame(self)
