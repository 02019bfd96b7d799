"""What a feed remembers. Each frame makes a new value, so that a bad one can be taken back."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from jaxtyping import Float

from jaxfoot.errors import JaxfootError
from jaxfoot.tracking.match import BREAK_SECONDS

Point = tuple[float, float]
UNSEEN = (math.nan, math.nan)
LATE_SECONDS = 10.0
"""A frame this far behind the newest is late. One further behind may be a clock that restarted."""


@dataclass(frozen=True, eq=False)
class Recent:
    """The tracks of the ball, which comes first, and of whoever is seen in any of the frames."""

    names: tuple[str, ...] = ("ball",)
    time: Float[np.ndarray, " frames"] = field(default_factory=lambda: np.empty(0))
    points: Float[np.ndarray, "frames objects 2"] = field(
        default_factory=lambda: np.empty((0, 1, 2), np.float32)
    )

    def added(self, time: float, seen: Mapping[str, Point], keep: int) -> "Recent":
        """The last `keep` of these frames, followed by a new one."""
        names = tuple(dict.fromkeys((*self.names, *seen)))
        first = max(len(self.time) - keep, 0)
        points = np.full((len(self.time) - first + 1, len(names), 2), np.nan, np.float32)
        points[:-1, : len(self.names)] = self.points[first:]
        points[-1] = [seen.get(name, UNSEEN) for name in names]
        if len(seen) + ("ball" not in seen) < len(names):
            stays = np.append(True, ~np.isnan(points[:, 1:, 0]).all(axis=0))
            names = tuple(name for name, kept in zip(names, stays, strict=True) if kept)
            points = points[:, stays]
        points.flags.writeable = False  # The feed's user is given this very array.
        return Recent(names, np.append(self.time[first:], time), points)


@dataclass(frozen=True, eq=False)
class State:
    """All that is known after a frame."""

    period: int
    time: float = -math.inf
    unbroken: float = 0.0
    """Seconds since the last break."""
    recent: Recent = field(default_factory=Recent)
    possession: np.ndarray = field(default_factory=lambda: np.empty(0, np.int8))
    possession_given: float = -math.inf
    """The time at which the feed last named the team in possession."""
    ball_seen: float = -math.inf
    last_places: dict[str, Point] = field(default_factory=dict)
    each_second: Recent = field(default_factory=Recent)
    """A longer past with one frame a second, to find goalkeepers from."""
    goalkeepers: frozenset[str] = frozenset()
    dropped: dict[str, int] = field(default_factory=dict)

    def runs_on_to(self, period: int, time: float) -> bool:
        """Whether a frame at this time would follow with no break."""
        return period == self.period and 0 < time - self.time <= BREAK_SECONDS + 1e-6


class History:
    """The newest state, and those that a leap of the clock has interrupted."""

    def __init__(self) -> None:
        self._newest = State(period=-1)
        self._set_aside: list[State] = []

    def before(self, period: int, time: float) -> State:
        """The state that a frame follows: the newest, unless the clock returns to an older one."""
        newest, states = self._newest, [self._newest, *self._set_aside]
        for state in states:
            if state.runs_on_to(period, time):
                return state
        # A clock that has only just leapt may itself be the mistake.
        late = LATE_SECONDS if newest.unbroken > 1 else BREAK_SECONDS
        if period == newest.period and 0 <= newest.time - time <= late:
            raise JaxfootError(
                f"Frames must come in order, and {time:g} s of period {period} is not."
            )
        earlier = [state for state in states if state.period == period and state.time < time]
        return max(earlier, key=lambda state: state.time, default=State(period))

    def advance(self, state: State) -> None:
        """Make a state the newest, and set the last one aside if the clock has leapt."""
        if not self._newest.runs_on_to(state.period, state.time):
            # Stray frames make short stretches, and must not crowd out the real one.
            states = (
                old
                for old in (self._newest, *self._set_aside)
                if not old.runs_on_to(state.period, state.time)
            )
            self._set_aside = sorted(states, key=lambda old: -old.unbroken)[:3]
        elif state.unbroken > LATE_SECONDS:
            self._set_aside = []
        self._newest = state
