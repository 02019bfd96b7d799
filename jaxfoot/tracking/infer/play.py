"""Who has the ball, and whether it is in play, for one period and from the past alone."""

from functools import cached_property

import numpy as np
from jaxtyping import Bool, Float, Int

from jaxfoot.tracking.infer.past import Past
from jaxfoot.tracking.match import AWAY, HOME, NOBODY, Match
from jaxfoot.tracking.sightings import LOOSE

REACH = 2.5
"""Metres from the ball at which a player half has it."""
PASSING_SPEED = 7.0
"""Metres a second at which a ball counts half as much: it may only be flying past."""
CONTROL_SECONDS = 0.5
CONTROL = 0.2
"""The mean claim over CONTROL_SECONDS that wins possession."""
DEBOUNCE_SECONDS = 0.5
WALKING, JOGGING = 1.3, 1.6
"""The players' mean speeds, in metres a second, below and above which play looks dead or alive."""


class Play:
    """The evidence in one period. Each piece is worked out only if the file's labels need it."""

    def __init__(self, match: Match) -> None:
        self.match = match
        self.past = Past(match.time)

    def possession(self, in_play: Bool[np.ndarray, " frames"]) -> Int[np.ndarray, " frames"]:
        """The file's labels without their flicker, and the team in control where it has none."""
        past, label = self.past, self.match.possession
        given = label != NOBODY
        held = past.hold(label, given, NOBODY)
        if given.all() and (label == label[0]).all():
            return label
        believed = given & (
            (past.unchanged(held) >= DEBOUNCE_SECONDS)
            | (np.cumsum(given) == 1)
            | ~in_play
            | (self._claim * np.where(label == HOME, 1, -1) > CONTROL)
        )
        # A short hole in the labels is a pass in flight, which keeps possession.
        unlabelled = past.since(given) > 2 * DEBOUNCE_SECONDS
        owner = np.where(given, label, self._control)
        return past.hold(owner, believed | unlabelled & (owner != NOBODY), NOBODY)

    def in_play(self, stated: Int[np.ndarray, " frames"]) -> Bool[np.ndarray, " frames"]:
        """The file's ball state, and between its labels the last sign of a stop or a restart."""
        past, given = self.past, (stated == 0) | (stated == 1)
        if given.all():
            return stated == 1
        pace, ball = self._pace, self.match.ball
        # An assumed pitch may be smaller than the real one.
        margin = 1.5 if "pitch" in self.match.inferred else 0.7
        lines = np.array([[self.match.pitch.length, self.match.pitch.width]]) / 2
        beyond = (np.abs(ball) - lines).max(axis=1)
        # A ball in the air is drawn outside the lines by a single camera, but not for long.
        out = past.since(~(beyond > margin)) > np.where(pace < JOGGING, 0.3, 1.5)
        out &= beyond > margin
        quiet = past.since(~(pace < WALKING)) > 0.5
        idle = past.unchanged(self._ball_speed > 1.0) > 2.0
        idle &= ~(self._ball_speed > 1.0)
        loose = (stated == LOOSE) & (past.since(stated == 1) > 1.0)
        stop = out | quiet & (idle | loose)
        lively = (pace > JOGGING) & (beyond < 0) & (past.mean(self._ball_speed, 0.6) > 4.0)
        restart = lively | (pace > 1.5 * JOGGING) & ~(beyond > 0)
        alive = np.where(given, stated == 1, ~stop)
        return past.hold(alive, given | stop | restart, True)

    @cached_property
    def _ball_speed(self) -> Float[np.ndarray, " frames"]:
        return self._speed(self.match.ball[:, None], 0.2)[:, 0]

    @cached_property
    def _pace(self) -> Float[np.ndarray, " frames"]:
        """The players' mean speed over the last second."""
        return _mean_seen(np.minimum(self._speed(self.match.positions, 1.0), 8.0))

    def _speed(
        self, xy: Float[np.ndarray, "frames objects 2"], seconds: float
    ) -> Float[np.ndarray, "frames objects"]:
        before = self.past.ago(seconds)
        elapsed = (self.past.time - self.past.time[before]).astype(np.float32)
        elapsed[(elapsed < 0.9 * seconds) | (elapsed > seconds + 1.0)] = np.nan
        return _length(xy - xy[before]) / elapsed[:, None]

    @cached_property
    def _claim(self) -> Float[np.ndarray, " frames"]:
        """Near +1 when a home player has a slow ball to himself, and near -1 for an away one."""
        gap = _length(self.match.positions - self.match.ball[:, None])
        home, away = (
            np.fmin.reduce(gap[:, self.match.team == team], axis=1, initial=99.0)
            for team in (HOME, AWAY)
        )
        near = 1 / (1 + (np.minimum(home, away) / REACH) ** 4)
        slow = 1 / (1 + (np.nan_to_num(self._ball_speed, nan=PASSING_SPEED) / PASSING_SPEED) ** 4)
        return near * slow * (away**2 - home**2) / (away**2 + home**2 + REACH**2)

    @cached_property
    def _control(self) -> Int[np.ndarray, " frames"]:
        """The team that clearly has the ball in each frame, if one does."""
        claim = self.past.mean(self._claim, CONTROL_SECONDS)
        lost = self.past.since(~np.isnan(self.match.ball[:, 0])) > 5.0
        if lost.any():
            # With no ball to go by: the team that has it spreads out, and the other closes up.
            home, away = (self._width(team) for team in (HOME, AWAY))
            claim = np.where(lost, self.past.mean(np.log(home / away), 2.0), claim)
        return np.select([claim > CONTROL, claim < -CONTROL], [HOME, AWAY], NOBODY)

    def _width(self, team: int) -> Float[np.ndarray, " frames"]:
        y = self.match.positions[:, self.match.team == team, 1]
        return np.sqrt(_mean_seen((y - _mean_seen(y)[:, None]) ** 2)) + 1


def _length(steps: Float[np.ndarray, "frames objects 2"]) -> Float[np.ndarray, "frames objects"]:
    return np.sqrt(steps[..., 0] ** 2 + steps[..., 1] ** 2)


def _mean_seen(values: Float[np.ndarray, "frames players"]) -> Float[np.ndarray, " frames"]:
    seen = ~np.isnan(values)
    count = seen.sum(axis=1)
    total = np.where(seen, values, 0).sum(axis=1, dtype=np.float64)
    return total / np.where(count > 0, count, np.nan)
