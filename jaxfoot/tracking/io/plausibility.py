"""Whether positions and times, read in some way, look like football."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from jaxtyping import Bool, Float

from jaxfoot.errors import JaxfootError
from jaxfoot.tracking.io.coordinates import Reading
from jaxfoot.tracking.jumps import is_jump
from jaxfoot.tracking.match import AWAY, BREAK_SECONDS, HOME, Match, Pitch

SURROUND = 8.0
"""Metres beyond the lines within which nearly all of a period's players stay."""
LONG_SECONDS = 300
"""Play that lasts this long has been all over the pitch, and at every pace."""
IN_A_CORNER = "the play keeps to one corner"
OVER_THE_LINES = "players spend their time beyond the lines"
TOO_FAST = "the players sprint all the time"
FAR_FROM_GOAL = "the goalkeepers are not in opposite goals"


@dataclass(frozen=True)
class Sample:
    """Some frames of one period, and where the same players are about a second later."""

    xy: Float[np.ndarray, "frames players 2"]
    later: Float[np.ndarray, "frames players 2"]
    elapsed: Float[np.ndarray, " frames"]
    seconds: float
    """How long the period lasts, without its breaks."""
    pitch: Pitch

    @classmethod
    def of(cls, period: Match) -> "Sample":
        """Up to 1,000 frames, evenly spread."""
        frames, time = _sampled_frames(len(period.time)), period.time
        later = np.minimum(np.searchsorted(time, time[frames] + 1 - 1e-6), len(time) - 1)
        elapsed = time[later] - time[frames]
        elapsed[(elapsed < 0.3) | (elapsed > 2)] = np.nan
        seconds = float(np.minimum(np.diff(time), 1).sum())
        return cls(
            period.positions[frames], period.positions[later], elapsed, seconds, period.pitch
        )

    def read_as(self, reading: Reading) -> "Sample":
        """This sample of a file's own coordinates, in metres."""
        xy, later = (reading.metres(points, self.pitch) for points in (self.xy, self.later))
        return replace(self, xy=xy, later=later)

    def swapped(self) -> "Sample":
        """With x and y exchanged."""
        return replace(self, xy=self.xy[..., ::-1], later=self.later[..., ::-1])

    @cached_property
    def extents(self) -> Float[np.ndarray, "2 2"]:
        """The least x and y, and then the greatest, leaving out the outermost 2%."""
        points = self.xy[self._seen].astype(float)
        return np.quantile(points, [0.02, 0.98], axis=0) if len(points) else np.zeros((2, 2))

    def is_impossible(self) -> bool:
        """Whether the players are largely off the pitch, or all in one spot."""
        if not self._seen.any():
            return False
        (low, high), beyond = self.extents, self._beyond[self._seen]
        far_off = (beyond > SURROUND) & self._active[self._seen]
        huddled = self._seen.sum(axis=1).max() >= 6 and (high - low).max() < 3
        one_quarter = (low > -3).all() or (low[0] > -3 and high[1] < 3)
        return bool(
            far_off.mean() > 0.03 or huddled or (one_quarter and (beyond > 1).mean() > 0.05)
        )

    def doubts(self) -> list[str]:
        """What is unlike football, though a short or unusual piece of play might be so."""
        if not self._moves:
            return []
        (low, high), long = self.extents, self.seconds >= LONG_SECONDS
        crowd, (usual_pace, pace) = self._in_view >= 6, self._paces
        enough = crowd or self.seconds > 60
        slowest, fastest = (2.2, 7.0) if long and crowd else (0.7, 9.0)
        least_width = (0.55 if long else 0.2) * self.pitch.width
        left, right, across = self._goalkeepers
        goal_line = self.pitch.length / 2
        found = {
            IN_A_CORNER: enough and (low > -1).all(),
            OVER_THE_LINES: (crowd and (self._beyond[self._active] > 3).mean() > 0.05)
            or max(-left, right) > goal_line + 2,
            "everyone stays within a few metres": np.abs([low, high]).max() < 1.2,
            "the players use a small part of the pitch": crowd and high[1] - low[1] < least_width,
            "the players hardly move": pace < (slowest if crowd else 0.1),
            TOO_FAST: enough and pace > fastest and usual_pace > 0.6 * fastest,
            FAR_FROM_GOAL: right - left < 0.5 * self.pitch.length
            or max(-left, right) < goal_line - 25
            or abs(across) > 14,
            "the play is not around the centre spot": long and crowd and self.off_centre > 4,
        }
        return [doubt for doubt, holds in found.items() if holds]

    def is_shrunken(self) -> bool:
        """Whether two whole teams, or a long stretch of play, fit into a third of the pitch."""
        telling = self._in_view >= 20 or (self._in_view >= 6 and self.seconds >= LONG_SECONDS)
        spans = np.diff(self.extents, axis=0)[0] / (self.pitch.length, self.pitch.width)
        return bool(self._moves and telling and (spans < 0.36).all())

    def is_roughly_football(self) -> bool:
        """Whether the only doubts are those that a stoppage or a set piece could explain."""
        return not self._paces[1] < 0.3 and not {FAR_FROM_GOAL, TOO_FAST} & set(self.doubts())

    @cached_property
    def off_centre(self) -> float:
        """How far the play lies from the centre spot, in units of what is usual."""
        left, right, across = self._goalkeepers
        if np.isnan(across):
            offset, in_a_clip, in_the_long_run = self.extents.mean(axis=0), (25, 10), (6, 2.5)
        else:
            # Goalkeepers stay between their posts, but move up and down with the play.
            offset, in_a_clip, in_the_long_run = ((left + right) / 2, across), (12, 4), (5, 1.0)
        share = np.interp(np.sqrt(self.seconds), np.sqrt([20, LONG_SECONDS]), [0, 1])
        usual = (1 - share) * np.array(in_a_clip) + share * np.array(in_the_long_run)
        return float(np.hypot(*(np.array(offset) / usual)))

    @cached_property
    def _seen(self) -> Bool[np.ndarray, "frames players"]:
        return np.isfinite(self.xy).all(axis=-1)

    @cached_property
    def _movers(self) -> Bool[np.ndarray, " players"]:
        return (np.fmax.reduce(self.xy, axis=0) > np.fmin.reduce(self.xy, axis=0)).any(axis=-1)

    @property
    def _moves(self) -> bool:
        return bool(self._movers.any())

    @cached_property
    def _active(self) -> Bool[np.ndarray, "frames players"]:
        """Substitutes may sit far off, and lost players be parked there, but neither moves."""
        return self._seen & (self._movers | (not self._moves))[None]

    @cached_property
    def _in_view(self) -> float:
        return float(np.median(self._active.sum(axis=1)))

    @cached_property
    def _beyond(self) -> Float[np.ndarray, "frames players"]:
        """Metres outside the nearer line."""
        x, y = np.abs(self.xy[..., 0]), np.abs(self.xy[..., 1])
        return np.maximum(x - self.pitch.length / 2, y - self.pitch.width / 2)

    @cached_property
    def _paces(self) -> list[float]:
        """The speeds that half and a tenth of the steps exceed; NaN if too few players move."""
        speed = np.linalg.norm(self.later - self.xy, axis=-1) / self.elapsed[:, None]
        speed = speed[self._active & (speed > 0)]
        return np.quantile(speed, [0.5, 0.9]).tolist() if len(speed) >= 50 else [np.nan, np.nan]

    @cached_property
    def _goalkeepers(self) -> tuple[float, float, float]:
        """The usual x of the player nearest each goal, and their mean y, if all 22 are seen."""
        whole = self._active.sum(axis=1) == 22
        if whole.mean() < 0.5:
            return np.nan, np.nan, np.nan
        xy = self.xy[whole][self._active[whole]].reshape(-1, 22, 2)
        goals = np.array([-0.5, 0.5]) * self.pitch.length
        nearest = (np.hypot(xy[..., 0] - goal, xy[..., 1]).argmin(axis=1) for goal in goals)
        left, right = (xy[np.arange(len(xy)), player] for player in nearest)
        medians = np.median([left[:, 0], right[:, 0], (left[:, 1] + right[:, 1]) / 2], axis=1)
        return float(medians[0]), float(medians[1]), float(medians[2])


def until_upheaval(period: Match) -> Match:
    """The frames before most players first leap at once, and at least the first three seconds.

    A wrong convention shows in these too. A fault that only starts there is a glitch, and must
    not decide whether the play before it can be read.
    """
    metres = np.linalg.norm(np.diff(period.positions, axis=0), axis=-1)
    leaps = is_jump(metres, np.diff(period.time)[:, None]).sum(axis=1)
    upheavals = period.time[:-1][leaps > np.isfinite(metres).sum(axis=1) / 2]
    end = max(upheavals.min(initial=np.inf), period.time[0] + 3)
    return period.between(int(period.period[0]), end=end)


def check_speeds(period: Match) -> None:
    """Refuse a period whose times cannot be seconds, or whose identities are not people."""
    number = period.period[0]
    if _too_fast(period) and _too_fast(until_upheaval(period)):
        raise JaxfootError(
            f"In period {number} most steps are faster than anyone can run. Check that times "
            "are in seconds, that the frame rate is right, and that `player` is stable."
        )
    if _too_slow(period):
        raise JaxfootError(
            f"In period {number} frames are far apart and hardly anyone moves, so time is not "
            "in seconds. If it is in milliseconds or frames, call the column time_ms or frame."
        )


def check_one_match(period: Match) -> None:
    """Refuse a period in which two matches are played at once."""
    frames = _sampled_frames(len(period.time))
    x, y = np.abs(np.moveaxis(period.positions[frames], -1, 0))
    on_pitch = (x < period.pitch.length / 2) & (y < period.pitch.width / 2)
    home, away = (on_pitch[:, period.team == team].sum(axis=1) for team in (HOME, AWAY))
    crowded = (np.minimum(home, away) > 11) & (home + away >= 36)
    if crowded.mean() > 0.2:
        raise JaxfootError(
            f"In period {period.period[0]} it has {np.median((home + away)[crowded]):.0f} players "
            "on the pitch at once, so it holds more than one match. Give each its own file."
        )


def _sampled_frames(count: int) -> np.ndarray:
    return np.arange(0, count, 1 + count // 1000)


def _steps(part: Match) -> tuple[np.ndarray, np.ndarray]:
    """Metres and seconds of a sample of the players' steps."""
    frames = _sampled_frames(len(part.time) - 1)
    metres = np.linalg.norm(part.positions[frames + 1] - part.positions[frames], axis=-1)
    seconds = np.broadcast_to(np.diff(part.time)[frames, None], metres.shape)
    return metres[np.isfinite(metres)], seconds[np.isfinite(metres)]


def _too_fast(part: Match) -> bool:
    metres, seconds = _steps(part)
    close = seconds <= BREAK_SECONDS
    return bool(close.sum() >= 100 and is_jump(metres[close], seconds[close]).mean() > 0.5)


def _too_slow(part: Match) -> bool:
    metres, seconds = _steps(part)
    if len(metres) < 500 or np.median(seconds) <= BREAK_SECONDS:
        return False
    return bool(np.quantile(metres, 0.9) < 1 and np.quantile(metres / seconds, 0.9) < 0.8)
