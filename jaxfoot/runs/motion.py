"""A player's speed and acceleration, never measured across a gap or a jump."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int
from scipy.ndimage import correlate1d

from jaxfoot.tracking.jumps import is_jump
from jaxfoot.tracking.match import BREAK_SECONDS, Match

GAP_STEPS = 1.75
"""A step this many times longer than the track's usual one has skipped a frame."""


class Track(NamedTuple):
    """One player at the frames that have a position. A step leads from the sample before."""

    frames: Int[np.ndarray, " samples"]
    points: Float[np.ndarray, "2 samples"]
    seconds: Float[np.ndarray, " samples"]
    """The duration of each step."""
    gap: Bool[np.ndarray, " samples"]
    """Whether the step is too long to bridge, or starts a period."""
    usual: float
    """The seconds of an ordinary step: some files sample players less often than the ball."""


class Motion(NamedTuple):
    """How one player moves, at the frames that have a position."""

    frames: Int[np.ndarray, " samples"]
    points: Float[np.ndarray, "2 samples"]
    speed: Float[np.ndarray, " samples"]
    acceleration: Float[np.ndarray, " samples"]
    """The derivative of speed, so negative when slowing."""
    gap: Bool[np.ndarray, " samples"]
    """Whether the track was interrupted just before this sample."""
    jump: Bool[np.ndarray, " samples"]
    """Whether the step to this sample was impossible."""
    settled: Bool[np.ndarray, " samples"]
    """Whether the whole smoothing window lies on an unbroken piece of the track."""
    frame_rate: float


class Smoother:
    """The slope of a Savitzky-Golay filter that is `width` seconds wide and stops at each cut.

    That slope equals a mean of the single steps under a parabola. In this form the filter can be
    any number of frames wide, and allows for uneven timestamps.
    """

    def __init__(self, track: Track, cut: Bool[np.ndarray, " samples"], width: float) -> None:
        half = max(width / track.usual / 2, 1.0)
        side = int(np.ceil(half - 0.501))
        self._weights = half**2 - (np.arange(-side, side) + 0.5) ** 2
        # Spread the pieces apart, so that no window touches two of them.
        self._cut, self._places = cut, np.arange(len(cut)) + side * np.cumsum(cut)
        self._elapsed = np.maximum(self._sum(track.seconds), 1e-12)

    def rate(self, changes: Float[np.ndarray, " samples"]) -> Float[np.ndarray, " samples"]:
        """The change per second, from the change at each step."""
        return self._sum(changes) / self._elapsed

    def speed(self, moves: Float[np.ndarray, "2 samples"]) -> Float[np.ndarray, " samples"]:
        """The length of the rate of a vector."""
        return np.sqrt(self._sum(moves[0]) ** 2 + self._sum(moves[1]) ** 2) / self._elapsed

    def settled(self) -> Bool[np.ndarray, " samples"]:
        """Where the whole window lies between two cuts."""
        return self._sum(np.ones(len(self._cut))) > self._weights.sum() - self._weights.min() / 2

    def _sum(self, changes: np.ndarray) -> np.ndarray:
        spread = np.zeros(self._places.max(initial=0) + 1)
        spread[self._places] = np.where(self._cut, 0, changes)
        return correlate1d(spread, self._weights, mode="constant", origin=-1)[self._places]


def track_of(match: Match, player: int) -> Track:
    """A player's samples, with a gap wherever they lie further apart than a break."""
    points = match.positions[:, player].T.copy()
    frames = np.flatnonzero(~np.isnan(points[0] + points[1]))
    seconds, gap = intervals(match, frames)
    return Track(frames, points.take(frames, axis=1), seconds, gap, _usual_step(seconds[~gap]))


def intervals(
    match: Match, frames: Int[np.ndarray, " samples"]
) -> tuple[Float[np.ndarray, " samples"], Bool[np.ndarray, " samples"]]:
    """The seconds to each of these frames from the one before, and whether that is a gap."""
    seconds = steps(match.time[frames])
    apart = (seconds <= 0) | (seconds > BREAK_SECONDS + 1e-6)
    return seconds, apart | (steps(match.period[frames]) != 0)


def motion(match: Match, player: int, smoothing: float = 0.5) -> Motion:
    """The paper's measurements: the track as it is, cut at every lost frame and every jump."""
    track = track_of(match, player)
    moves = steps(track.points)
    gap = track.gap | (track.seconds > GAP_STEPS * track.usual)
    jump = ~gap & is_jump(norm(moves), track.seconds)
    smoother = Smoother(track, gap | jump, smoothing)
    speed = smoother.speed(moves)
    acceleration, settled = smoother.rate(steps(speed)), smoother.settled()
    return Motion(
        track.frames, track.points, speed, acceleration, gap, jump, settled, 1 / track.usual
    )


def really_seen(
    match: Match, player: int, frames: Int[np.ndarray, " samples"]
) -> Bool[np.ndarray, " samples"]:
    """Which of a player's positions were tracked, and neither filled in nor a vendor's estimate."""
    return np.ones(len(frames), bool) if match.filled is None else ~match.filled[frames, player + 1]


def steps(values: np.ndarray) -> np.ndarray:
    """The change from the sample before along the last axis, and 0 for the first."""
    return np.diff(values, prepend=values[..., :1])


def norm(vectors: Float[np.ndarray, "2 samples"]) -> Float[np.ndarray, " samples"]:
    """Each vector's length."""
    return np.sqrt(vectors[0] ** 2 + vectors[1] ** 2)


def _usual_step(seconds: np.ndarray) -> float:
    if not len(seconds):
        return BREAK_SECONDS
    return float(seconds[seconds < GAP_STEPS * np.median(seconds)].mean())
