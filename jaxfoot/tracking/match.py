"""A match held as dense arrays, in its own coordinates, clock and names."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from jaxtyping import Bool, Float, Int

from jaxfoot import clock
from jaxfoot.errors import JaxfootError
from jaxfoot.tracking.fields import AWAY, HOME, NOBODY, TEAMS, MatchFields, Pitch, Player
from jaxfoot.tracking.table import to_frame

if TYPE_CHECKING:
    import pandas as pd

__all__ = ["AWAY", "BREAK_SECONDS", "HOME", "NOBODY", "TEAMS", "Match", "Pitch", "Player"]

BREAK_SECONDS = 0.5
"""More than this with nobody seen is a break in the match."""


@dataclass(frozen=True, eq=False)
class Match(MatchFields):
    """Tracking data in metres from the centre spot, y up, as a fixed camera sees it.

    Frames are sorted by period and time, and somebody is seen in each. NaN means not seen.
    Inferred `possession` and `in_play` depend only on their own frame and earlier ones.

    Attributes:
        name: What results call the match; by default, its file's name.
        pitch: Its length and width.
        players: Everyone who is seen, in the order of the arrays' `players` axis.
        period: Each frame's period number.
        time: Each frame's seconds on its period's clock.
        positions: The players' x and y, of shape (frames, players, 2).
        ball: The ball's x and y, of shape (frames, 2).
        goalkeeper: Who keeps goal, of shape (frames, players).
        possession: HOME, AWAY or NOBODY in each frame.
        in_play: Whether the ball is in play in each frame.
        home_direction: For each period, +1 if the home team attacks towards +x, and -1 if not.
        team_names: The names of the home team and the away team.
        inferred: Which of direction, goalkeeper, possession, in_play and pitch were not given.
        dropped: How many rows or positions were left out on reading, by reason.
        notes: What else a user should know about how it was read.
        filled: Which positions are estimates and were not really seen, whether a vendor or
            `fill` made them. The ball's column comes first, then each player's. None if none are.
        frame: The file's own number for each frame, with -1 where it gives none, or None.
        radius: Metres within which a position from `fill` lies nine times in ten, laid out as
            `filled` is. It is 0 where seen, and NaN where not known. None unless filled.

    >>> match = jaxfoot.read("match.parquet")
    >>> match.positions.shape == (len(match.time), len(match.players), 2)
    True
    """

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
        """A copy of the ball's position and then each player's, in the order of `filled`.

        Args:
            frames: A slice, or frame indices of any shape. By default, all frames.
        """
        return np.concatenate([self.ball[frames, None], self.positions[frames]], axis=-2)

    def attack_direction(
        self, team: Int[np.ndarray, "..."] | int, frames: Int[np.ndarray, "..."] | int
    ) -> Float[np.ndarray, "..."]:
        """+1 where a team attacks towards +x and -1 where it does not, as float32.

        Positions that are multiplied by it have that team attacking towards +x.

        Args:
            team: `HOME` or `AWAY`, or one of them for each frame.
            frames: Frame indices.

        >>> match.attack_direction(np.array([HOME, AWAY]), 0).tolist()
        [1.0, -1.0]
        """
        periods, ways = np.array(sorted(self.home_direction.items())).T
        home = ways[periods.searchsorted(self.period[frames])]
        return np.where(team == HOME, home, -home).astype(np.float32)

    def between(
        self, period: int, start: clock.Time = -np.inf, end: clock.Time = np.inf
    ) -> "Match":
        """Part of one period. The players and all that was inferred stay those of the whole.

        Args:
            period: The period's number.
            start: The first time to include, in seconds or as a clock reading such as "80:13".
            end: The last time to include, in the same way.

        >>> part = match.between(1, "0:30", 40)
        >>> float(part.time[0]), float(part.time[-1])
        (30.0, 40.0)
        """
        start, end = clock.seconds(start), clock.seconds(end)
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
        """The chosen frames, with the players and the facts of the whole match.

        Args:
            frames: A slice, or a flag for each frame.

        >>> bool(match.take(match.in_play).in_play.all())
        True
        """
        arrays: tuple[str, ...] = (
            "period",
            "time",
            "positions",
            "ball",
            "goalkeeper",
            "possession",
            "in_play",
        )
        arrays += tuple(
            name for name in ("filled", "frame", "radius") if getattr(self, name) is not None
        )
        return replace(self, **{name: getattr(self, name)[frames] for name in arrays})

    def to_frame(self) -> "pd.DataFrame":
        """The tracking table: one row for each object seen in each frame.

        Its `attrs` remember the pitch and what was inferred, so `read` takes it back, edited or
        not. To save it as CSV, use `jaxfoot.write`, which keeps those facts in columns.

        >>> list(match.to_frame().columns[:6])
        ['period', 'time', 'team', 'player', 'x', 'y']
        """
        return to_frame(self)
