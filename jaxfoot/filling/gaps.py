"""Gaps in tracks, and paths through them that meet the sightings at a speed that can be run."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

from jaxfoot.tracking.match import BREAK_SECONDS
from jaxfoot.tracking.resample import SAME_INSTANT

SPRINT = 9.5
"""Metres a second. An estimate moves no faster, unless the straight line through its gap does."""
FASTEST_LINE = 12.0
"""Two sightings that need more metres a second than this are not of the same player."""
_EDGE_SECONDS = 0.5
"""How long the velocity measured at a gap's edge outweighs a guide's."""
_EVEN_SECONDS = 2.0
"""In a gap this long a guide and a plain cubic count alike; in shorter ones the cubic leads."""

Guide = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""A path through each gap and a little beyond it: (gap numbers, frames) to points."""


class Gaps(NamedTuple):
    """Each gap's track, the frames on either side, and whether those frames hold a sighting."""

    who: Int[np.ndarray, " gaps"]
    before: Int[np.ndarray, " gaps"]
    after: Int[np.ndarray, " gaps"]
    seen_before: Bool[np.ndarray, " gaps"]
    seen_after: Bool[np.ndarray, " gaps"]

    def take(self, chosen: np.ndarray | slice) -> "Gaps":
        """Some of the gaps."""
        return Gaps(*(column[chosen] for column in self))

    def frames(self) -> tuple[Int[np.ndarray, " points"], Int[np.ndarray, " points"]]:
        """For every missing position, its gap and its frame."""
        lengths = self.after - self.before - 1
        gap = np.repeat(np.arange(len(lengths)), lengths)
        return gap, np.arange(len(gap)) + (self.after - np.cumsum(lengths))[gap]

    def seconds(self, clock: Float[np.ndarray, " frames"]) -> Float[np.ndarray, " gaps"]:
        """The time from sighting to sighting, which is infinite for a gap with an open end."""
        span = clock.take(self.after, mode="clip") - clock[self.before]
        return np.where(self.seen_before & self.seen_after, span, np.inf)

    def from_sightings(self, clock: np.ndarray) -> Float[np.ndarray, "2 points"]:
        """For every missing position, the seconds since a sighting and until one, or infinity."""
        gap, frames = self.frames()
        ends = clock.take([self.before[gap], self.after[gap]], mode="clip")
        seen = np.stack([self.seen_before[gap], self.seen_after[gap]])
        return np.where(seen, np.abs(ends - clock[None, frames]), np.inf)

    def ends(self, tracks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The sightings on either side. An open end takes that of the other."""
        first = np.where(self.seen_before, self.before, self.after)
        last = np.where(self.seen_after, self.after, self.before)
        return tracks[first, self.who], tracks[last, self.who]


def find_gaps(tracks: Float[np.ndarray, "frames tracks 2"]) -> Gaps:
    """Every gap that has a sighting at one end or both, in order of track and time."""
    missing = np.pad(np.isnan(tracks[..., 0].T), ((0, 0), (1, 1)))
    who, frame = np.nonzero(missing[:, 1:] != missing[:, :-1])
    before, after = frame[::2] - 1, frame[1::2]
    gaps = Gaps(who[::2], before, after, before >= 0, after < len(tracks))
    return gaps.take(gaps.seen_before | gaps.seen_after)


def is_swap(gaps: Gaps, tracks: np.ndarray, clock: np.ndarray) -> Bool[np.ndarray, " gaps"]:
    """Whether no player could have run from one end of the gap to the other."""
    return np.hypot(*np.subtract(*gaps.ends(tracks)).T) > FASTEST_LINE * gaps.seconds(clock)


def follow(
    gaps: Gaps, tracks: np.ndarray, clock: np.ndarray, guide: Guide
) -> Float[np.ndarray, "points 2"]:
    """The guide's path, bent to meet the sightings, and nearer to a cubic the shorter the gap."""
    path, span = bend(gaps, tracks, clock, guide, _EDGE_SECONDS), gaps.seconds(clock)
    short, gap = span < 5 * _EVEN_SECONDS, gaps.frames()[0]
    here = short[gap]
    plain = 1 / (1 + (span[gap[here], None] / _EVEN_SECONDS) ** 4)
    path[here] += plain * (cubic(gaps.take(short), tracks, clock) - path[here])
    return path


def cubic(gaps: Gaps, tracks: np.ndarray, clock: np.ndarray) -> Float[np.ndarray, "points 2"]:
    """The cubic that meets the position and velocity seen at both ends of each gap."""
    return bend(gaps, tracks, clock, lambda gap, _: np.zeros((len(gap), 2)), np.inf)


def bend(
    gaps: Gaps, tracks: np.ndarray, clock: np.ndarray, guide: Guide, fade: float
) -> Float[np.ndarray, "points 2"]:
    """A path bent to meet the position and velocity seen at the ends of each gap.

    The change of velocity fades over `fade` seconds, and that of position over a few times as long.
    """
    each, (gap, frames), span = np.arange(len(gaps.who)), gaps.frames(), gaps.seconds(clock)

    def miss(frames: np.ndarray) -> np.ndarray:
        return tracks[frames, gaps.who] - guide(each, frames)

    first = np.where(gaps.seen_before, gaps.before, gaps.after)
    last = np.where(gaps.seen_after, gaps.after, gaps.before)
    path = guide(gap, frames)
    for end, other, seen, outwards in (
        (first, last, gaps.seen_before, -1),
        (last, first, gaps.seen_after, 1),
    ):
        outer = np.clip(end + outwards, 0, len(clock) - 1)
        step = np.abs(clock[end] - clock[outer])
        missed = miss(end)
        slope = (missed - miss(outer)) / step.clip(SAME_INSTANT)[:, None]
        usable = (step > 0) & (step <= BREAK_SECONDS) & ~np.isnan(slope[:, 0])
        slope = np.where(usable[:, None], slope - (miss(other) - missed) / span[:, None], 0)
        seconds = np.abs(clock[frames] - clock[end[gap]])
        close = np.flatnonzero(seen[gap] & (seconds < 60 * fade))
        its, seconds = gap[close], seconds[close, None]
        near = 1 - seconds / span[its, None]
        path[close] += missed[its] * near * np.exp(-((seconds / (16 * fade)) ** 2))
        path[close] += slope[its] * seconds * near**2 * np.exp(-seconds / fade)
    return path


def at_running_speed(
    gaps: Gaps, tracks: np.ndarray, clock: np.ndarray, path: Float[np.ndarray, "points 2"]
) -> Float[np.ndarray, "points 2"]:
    """Each path drawn towards its gap's straight line, just enough to make no step too fast."""
    (gap, frames), (start, end), span = gaps.frames(), gaps.ends(tracks), gaps.seconds(clock)
    if not len(gap):
        return path
    firsts = np.flatnonzero(np.diff(gap, prepend=-1))
    lasts = np.append(firsts[1:], len(gap)) - 1
    seconds = np.append(np.inf, np.diff(clock)).clip(SAME_INSTANT)
    moves = np.diff(path, axis=0, prepend=path[:1])
    moves[firsts] = (path[firsts] - start) * gaps.seen_before[:, None]
    top = np.maximum.reduceat(np.hypot(*moves.T) / seconds[frames], firsts)
    arriving = np.hypot(*(end - path[lasts]).T) / seconds.take(gaps.after, mode="clip")
    top, level = np.maximum(top, arriving * gaps.seen_after), np.hypot(*(end - start).T) / span
    kept = ((SPRINT - level) / np.maximum(top - level, 1e-6)).clip(0, 1)
    here = np.flatnonzero(kept[gap] < 1)
    its = gap[here]
    share = (clock[frames[here]] - clock[gaps.before[its]]) / span[its]
    line = start[its] + (end - start)[its] * share[:, None]
    path[here] = line + kept[its, None] * (path[here] - line)
    return path


def interpolate(
    paths: Float[np.ndarray, "paths steps 2"],
    path: Int[np.ndarray, " points"],
    step: Float[np.ndarray, " points"],
) -> Float[np.ndarray, "points 2"]:
    """Catmull-Rom interpolation of the chosen paths at fractional steps."""
    whole, t = np.floor(step).astype(int), (step % 1)[:, None].astype(paths.dtype)
    points, steps = paths.reshape(-1, 2), paths.shape[1]
    a, b, c, d = (
        points.take(path * steps + np.clip(whole + k, 0, steps - 1), axis=0) for k in range(-1, 3)
    )
    return b + t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a))) / 2
