"""A player's speed and acceleration, never measured across a gap or a jump."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int
from scipy.ndimage import correlate1d

from jaxfoot.tracking.jumps import is_jump
from jaxfoot.tracking.match import BREAK_SECONDS, Match

GAP_STEPS = 1.75
"""A step this many times longer than the track's usual one has skipped a frame."""


class Motion(NamedTuple):
    """One player's track, at the frames where it is seen."""

    frames: Int[np.ndarray, " seen"]
    speed: Float[np.ndarray, " seen"]
    acceleration: Float[np.ndarray, " seen"]
    """The derivative of speed, so negative when slowing."""
    gap: Bool[np.ndarray, " seen"]
    """Whether the track was interrupted just before this sample."""
    jump: Bool[np.ndarray, " seen"]
    """Whether the step to this sample was impossible."""
    settled: Bool[np.ndarray, " seen"]
    """Whether the whole smoothing window lies on an unbroken piece of the track."""
    frame_rate: float


def motion(match: Match, player: int, smoothing: float = 0.5) -> Motion:
    """Differentiate twice with a Savitzky-Golay filter that is `smoothing` seconds wide.

    The filter's slope equals a mean of the single steps under a parabola. In that form it can be
    any number of frames wide, allows for uneven timestamps, and can stop at a cut.
    """
    x, y = match.positions[:, player].T.copy()
    frames = np.flatnonzero(~np.isnan(x + y))
    time, period = match.time[frames], match.period[frames]
    seconds, dx, dy = (_steps(values) for values in (time, x[frames], y[frames]))
    gap = (seconds <= 0) | (seconds > BREAK_SECONDS + 1e-6) | (_steps(period) != 0)
    usual = _usual_step(seconds[~gap])
    gap |= seconds > GAP_STEPS * usual
    jump = ~gap & is_jump(np.sqrt(dx**2 + dy**2), seconds)
    cut = gap | jump

    half = max(smoothing / usual / 2, 1.0)
    reach = int(np.ceil(half - 0.501))
    weights = half**2 - (np.arange(-reach, reach) + 0.5) ** 2
    # Spread the pieces apart, so that no window touches two of them.
    places = np.arange(len(frames)) + reach * np.cumsum(cut)

    def smooth(steps: np.ndarray) -> np.ndarray:
        spread = np.zeros(places.max(initial=0) + 1)
        spread[places] = np.where(cut, 0, steps)
        return correlate1d(spread, weights, mode="constant", origin=-1)[places]

    elapsed = np.maximum(smooth(seconds), 1e-12)
    speed = np.sqrt(smooth(dx) ** 2 + smooth(dy) ** 2) / elapsed
    settled = smooth(np.ones(len(frames))) > weights.sum() - weights.min() / 2
    return Motion(frames, speed, smooth(_steps(speed)) / elapsed, gap, jump, settled, 1 / usual)


def _steps(values: np.ndarray) -> np.ndarray:
    return np.diff(values, prepend=values[:1])


def _usual_step(seconds: np.ndarray) -> float:
    """The track's own step: some files sample players less often than the ball."""
    if not len(seconds):
        return BREAK_SECONDS
    return float(seconds[seconds < GAP_STEPS * np.median(seconds)].mean())
