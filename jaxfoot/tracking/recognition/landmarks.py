"""Landmarks: the moments at which a player turns or changes pace most sharply.

The play itself fixes those moments, so a copy has the same ones at any frame rate. A landmark is
described by the player's velocity and acceleration, and by a neighbour's offset and velocity,
mirrored so that the offset is positive. None of that depends on names, the origin or the ends.
"""

from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Complex, Float, Int

from jaxfoot.tracking.match import BREAK_SECONDS, Match

STEP = 0.1
"""Seconds between the samples of a smoothed track."""
_KERNEL = (np.hanning(13)[1:-1] / 6).astype(np.float32)
_LAG = 6
"""Samples on each side over which velocity and acceleration are measured."""
HALF_WINDOW = (len(_KERNEL) // 2 + _LAG + 2) * STEP
"""A landmark depends on the play up to this many seconds before and after it."""
_SLOT_SECONDS = 0.5
_ACCELERATIONS = (0.1, 8.0)
"""In m/s². A weaker peak is rounding, and a stronger one is a jump in the track."""
_LEAST_OFFSET = 0.25
"""Metres along each axis within which noise could change how a pair is mirrored."""
_UNITS = np.repeat([0.25, 0.25, 0.4, 0.25], 2)
"""How far light noise may move velocity, acceleration, offset and the neighbour's velocity."""
_PERIOD_GAP = 1000.0


class Landmarks(NamedTuple):
    """A row for each landmark and neighbour, in order of time."""

    time: Float[np.ndarray, " rows"]
    """On the clock of `running_clock`."""
    description: Float[np.ndarray, "rows 8"]
    """In units of what light noise may change."""
    pair: Int[np.ndarray, " rows"]
    """The same number for the same two players."""


def running_clock(match: Match) -> Float[np.ndarray, " frames"]:
    """Seconds from the first frame, with a long pause between periods."""
    steps = np.where(np.diff(match.period) == 0, np.diff(match.time), _PERIOD_GAP)
    return np.concatenate([[0], np.cumsum(np.minimum(steps, _PERIOD_GAP))])


def to_store(match: Match) -> Landmarks:
    """The sharpest landmark of every half second, from real sightings alone."""
    return _find(match, match.filled, per_slot=1, neighbours=1, least_offset=_LEAST_OFFSET)


def to_look_up(match: Match) -> Landmarks:
    """Enough landmarks to include a copy's stored ones, even if that copy had fewer players."""
    return _find(match, None, per_slot=3, neighbours=3, least_offset=0.0)


def _find(
    match: Match,
    hidden: Bool[np.ndarray, "frames objects"] | None,
    per_slot: int,
    neighbours: int,
    least_offset: float,
) -> Landmarks:
    clock = running_clock(match)
    # Breaks are shortened, so that the samples cover little but play.
    packed = np.concatenate([[0], np.cumsum(np.minimum(np.diff(clock), 2 * BREAK_SECONDS))])
    tracks = np.full((len(match.players), int(packed[-1] / STEP) + 1), np.nan, np.complex64)
    peaks = [np.empty((3, 0))]
    for player, track in enumerate(tracks):
        points = np.ascontiguousarray(match.positions[:, player], np.float32).view(np.complex64)
        seen = np.isfinite(points[:, 0])
        if hidden is not None:
            seen &= ~hidden[:, player + 1]
        if seen.sum() > 1 and np.ptp(packed[seen]) > 2 * HALF_WINDOW:
            first, smooth = _smooth(packed[seen], points[seen, 0])
            track[first : first + len(smooth)] = smooth
            sample, sharpness = _peaks(smooth)
            peaks.append(np.stack([first + sample, sharpness, np.full(len(sample), player)]))
    sample, sharpness, who = np.concatenate(peaks, axis=1)
    chosen = _sharpest(sample, sharpness, per_slot)
    sample, player = sample[chosen], who[chosen].astype(int)
    row, other = _nearest(tracks, sample, player, neighbours, least_offset)
    sample, player = sample[row], player[row]
    description = _describe(tracks, sample, player, other)
    pair = np.minimum(player, other) * len(tracks) + np.maximum(player, other)
    return Landmarks(np.interp(sample * STEP, packed, clock), description, pair)


def _smooth(
    time: Float[np.ndarray, " seen"], points: Complex[np.ndarray, " seen"]
) -> tuple[int, Complex[np.ndarray, " samples"]]:
    """A track's first sample and its smoothed path as x + iy, which is NaN near any gap."""
    first, last = int(np.ceil(time[0] / STEP + 0.5)), int(time[-1] / STEP - 0.5)
    edges = (np.arange(first, last + 2) - 0.5) * STEP
    # The mean over each step, from the track's integral, uses every frame at any frame rate.
    steps = np.diff(time)
    integral = np.concatenate([[0], np.cumsum(steps * (points[1:] + points[:-1]) / 2)])
    before = np.minimum(np.interp(edges, time, np.arange(len(time))).astype(int), len(steps) - 1)
    into, start = edges - time[before], points[before]
    slope = (points[before + 1] - start) / steps[before]
    means = np.diff(integral[before] + into * (start + slope * into / 2)) / STEP
    gap = steps[before] > BREAK_SECONDS + 1e-6
    means[gap[1:] | gap[:-1]] = np.nan
    x, y = (np.convolve(part, _KERNEL, "valid") for part in (means.real, means.imag))
    return first + len(_KERNEL) // 2, x + 1j * y


def _peaks(
    track: Complex[np.ndarray, " samples"],
) -> tuple[Float[np.ndarray, " peaks"], Float[np.ndarray, " peaks"]]:
    """Where acceleration peaks, to a fraction of a sample, and how sharply."""
    size = abs(track[2 * _LAG :] - 2 * track[_LAG:-_LAG] + track[: -2 * _LAG]) / (_LAG * STEP) ** 2
    rise, fall, middle = size[1:-1] - size[:-2], size[1:-1] - size[2:], size[1:-1]
    low, high = _ACCELERATIONS
    at = np.flatnonzero((rise > 0) & (fall >= 0) & (middle > low) & (middle < high))
    sharpness = rise[at] + fall[at]
    return at + _LAG + 1 + (rise[at] - fall[at]) / (2 * sharpness), sharpness


def _sharpest(
    sample: Float[np.ndarray, " peaks"], sharpness: Float[np.ndarray, " peaks"], per_slot: int
) -> Int[np.ndarray, " chosen"]:
    slot = (sample * STEP / _SLOT_SECONDS).astype(int)
    order = np.argsort(slot + 1 / (2 + sharpness))
    chosen = order[np.arange(len(order)) - np.searchsorted(slot[order], slot[order]) < per_slot]
    return chosen[np.argsort(sample[chosen])]


def _nearest(
    tracks: Complex[np.ndarray, "players samples"],
    sample: Float[np.ndarray, " peaks"],
    player: Int[np.ndarray, " peaks"],
    count: int,
    least_offset: float,
) -> tuple[Int[np.ndarray, " rows"], Int[np.ndarray, " rows"]]:
    """Each peak's index, once for each of its nearest players who are in view throughout."""
    at = sample.astype(int)
    offset = tracks[:, at] - tracks[player, at]
    usable = np.minimum(abs(offset.real), abs(offset.imag)) > least_offset
    usable &= np.isfinite(tracks[:, at - _LAG]) & np.isfinite(tracks[:, at + _LAG + 1])
    distance = np.where(usable, abs(offset), np.inf).T
    others = np.argsort(distance, axis=1)[:, :count]
    row, rank = np.nonzero(np.isfinite(np.take_along_axis(distance, others, axis=1)))
    return row, others[row, rank]


def _describe(
    tracks: Complex[np.ndarray, "players samples"],
    sample: Float[np.ndarray, " rows"],
    player: Int[np.ndarray, " rows"],
    other: Int[np.ndarray, " rows"],
) -> Float[np.ndarray, "rows 8"]:
    at, part = sample.astype(int) + np.array([[-_LAG], [0], [_LAG]]), sample[None] % 1
    own, theirs = (
        tracks[who, at] * (1 - part) + tracks[who, at + 1] * part for who in (player, other)
    )
    lag = _LAG * STEP
    vectors = np.column_stack(
        [
            (own[2] - own[0]) / (2 * lag),
            (own[2] - 2 * own[1] + own[0]) / lag**2,
            theirs[1] - own[1],
            (theirs[2] - theirs[0]) / (2 * lag),
        ]
    )
    values = np.nan_to_num(vectors.view(float))
    return (values * np.tile(np.sign(values[:, 4:6]), 4) / _UNITS[None]).astype(np.float32)
