"""Restoring players and ball that were unseen for a few seconds."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from jaxfoot.forecast.predictor import Predictor
from jaxfoot.scenes.windows import cut_in_batches
from jaxfoot.tracking import Match
from jaxfoot.tracking.jumps import is_jump
from jaxfoot.tracking.resample import SAME_INSTANT, frame_at, stretch_of

LONGEST_GAP_SECONDS = 6.0
_EDGE_SECONDS = 0.5
"""How long the velocity measured at a gap's edge outweighs the network's."""
_EVEN_SECONDS = 2.0
"""In a gap this long the network and a plain cubic count alike; in shorter ones the cubic leads."""


class Gaps(NamedTuple):
    """Each gap's object, and the frames of the sightings on either side."""

    who: Int[np.ndarray, " gaps"]
    before: Int[np.ndarray, " gaps"]
    after: Int[np.ndarray, " gaps"]

    def frames(self) -> tuple[Int[np.ndarray, " points"], Int[np.ndarray, " points"]]:
        """For every missing position, its gap and its frame."""
        lengths = self.after - self.before - 1
        gap = np.repeat(np.arange(len(lengths)), lengths)
        return gap, np.arange(len(gap)) + (self.after - np.cumsum(lengths))[gap]


def fill(model: Predictor, match: Match) -> Match:
    """Restore each gap of up to 6 s that has a sighting at both ends and no break in it."""
    tracks = match.objects()
    filled = np.zeros(tracks.shape[:2], bool) if match.filled is None else match.filled.copy()
    gaps = _gaps(match, tracks)
    if not len(gaps.who):
        return replace(match, filled=filled)
    paths, starts = _network_paths(model, match, *gaps)

    def network_at(gap: np.ndarray, frames: np.ndarray) -> np.ndarray:
        return _cubic(paths, gap, (match.time[frames] - starts[gap]) * model.protocol.rate)

    gap, frames = gaps.frames()
    modelled = _joined(match, tracks, gaps, network_at, _EDGE_SECONDS)
    curved = _joined(match, tracks, gaps, lambda gap, _: np.zeros((len(gap), 2)), np.inf)
    span = (match.time[gaps.after] - match.time[gaps.before])[gap, None]
    trust = span**2 / (span**2 + _EVEN_SECONDS**2)
    who = gaps.who[gap]
    tracks[frames, who], filled[frames, who] = curved + trust * (modelled - curved), True
    keeper = np.pad(match.goalkeeper, ((0, 0), (1, 0)))
    keeper[frames, who] = keeper[gaps.before[gap], who]
    ball, positions = tracks[:, 0], tracks[:, 1:]
    return replace(match, ball=ball, positions=positions, goalkeeper=keeper[:, 1:], filled=filled)


def _joined(
    match: Match,
    tracks: np.ndarray,
    gaps: Gaps,
    path_at: Callable[[np.ndarray, np.ndarray], np.ndarray],
    fade: float,
) -> Float[np.ndarray, "points 2"]:
    """A path bent to meet the position and velocity seen at both ends of each gap.

    The change of velocity fades over `fade` seconds. If it never does, the bend is a cubic.
    """
    each, (gap, frames) = np.arange(len(gaps.who)), gaps.frames()
    span = (match.time[gaps.after] - match.time[gaps.before])[:, None]

    def miss(frames: np.ndarray) -> np.ndarray:
        return tracks[frames, gaps.who] - path_at(each, frames)

    path = path_at(gap, frames)
    for end, other, outwards in ((gaps.before, gaps.after, -1), (gaps.after, gaps.before, 1)):
        first, stop = stretch_of(match, end).T
        outer = np.clip(end + outwards, first, stop - 1)
        step = np.abs(match.time[end] - match.time[outer])
        moved = np.hypot(*(tracks[end, gaps.who] - tracks[outer, gaps.who]).T)
        usable = (step > 0) & ~np.isnan(moved) & ((gaps.who == 0) | ~is_jump(moved, step))
        slope = (miss(end) - miss(outer)) / step.clip(SAME_INSTANT)[:, None]
        slope = np.where(usable[:, None], slope - (miss(other) - miss(end)) / span, 0)
        seconds = np.abs(match.time[frames] - match.time[end[gap]])[:, None]
        near = 1 - seconds / span[gap]
        path += miss(end)[gap] * near + slope[gap] * seconds * near**2 * np.exp(-seconds / fade)
    return path


def _gaps(match: Match, tracks: np.ndarray) -> Gaps:
    change = np.diff(np.isnan(tracks[..., 0].T).astype(np.int8), axis=1)
    who, frame = np.nonzero(change)
    opens = np.flatnonzero((change[who, frame][:-1] == 1) & (np.diff(who) == 0))
    who, before, after = who[opens], frame[opens], frame[opens + 1] + 1
    seconds = match.time[after] - match.time[before]
    metres = np.hypot(*(tracks[after, who] - tracks[before, who]).T)
    wanted = match.time[after] - match.time[before + 1] <= LONGEST_GAP_SECONDS + SAME_INSTANT
    wanted &= (after < stretch_of(match, before)[:, 1]) & ((who == 0) | ~is_jump(metres, seconds))
    return Gaps(who[wanted], before[wanted], after[wanted])


def _network_paths(
    model: Predictor, match: Match, who: np.ndarray, before: np.ndarray, after: np.ndarray
) -> tuple[Float[np.ndarray, "gaps steps 2"], Float[np.ndarray, " gaps"]]:
    """The object's path through a window centred on each gap, and the time that it starts."""
    protocol = model.protocol
    half_gap = (match.time[after] - match.time[before]) / 2 * protocol.rate
    steps = np.round(half_gap - (protocol.horizon - protocol.frames_read + 1) / 2).clip(0)
    origins = before.copy()
    for period in match.periods:
        here = match.period[before] == period
        origins[here] = frame_at(match, period, (match.time[before] + steps / protocol.rate)[here])
    paths, done = [], 0
    for windows in cut_in_batches(match, origins, protocol):
        scenes = windows.scenes(given=np.ones(windows.who.shape, bool))
        # An object that the window missed keeps a zero path, which the edges turn into a curve.
        is_it = (windows.who == who[done : done + len(windows.who), None]) & windows.seen.any(-1)
        read = model.predict(scenes).positions[:, :, protocol.skipped - protocol.frames :]
        paths.append(np.einsum("wa,wasc->wsc", is_it * windows.turn[:, None], read))
        done += len(windows.who)
    return np.concatenate(paths), match.time[origins] - protocol.history_seconds


def _cubic(
    paths: Float[np.ndarray, "gaps steps 2"],
    gap: Int[np.ndarray, " points"],
    step: Float[np.ndarray, " points"],
) -> Float[np.ndarray, "points 2"]:
    """Catmull-Rom interpolation of each gap's path at fractional steps."""
    whole, t = np.floor(step).astype(int), (step % 1)[:, None]
    a, b, c, d = (paths[gap, np.clip(whole + k, 0, paths.shape[1] - 1)] for k in range(-1, 3))
    return b + t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a))) / 2
