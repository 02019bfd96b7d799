"""Positions at chosen times, found by timestamp and never invented across a gap."""

import numpy as np
from jaxtyping import Float, Int

from jaxfoot import clock
from jaxfoot.errors import JaxfootError
from jaxfoot.tracking.jumps import is_jump, length_of
from jaxfoot.tracking.match import BREAK_SECONDS, Match
from jaxfoot.tracking.match_clock import MatchClock, is_added_time

SAME_INSTANT = 1e-3
"""Seconds within which two timestamps are one, since files round them."""
_LONGEST_ORDINARY_STEP = 0.21


def frame_at(
    match: Match, period: int, times: Float[np.ndarray, "*times"] | float
) -> Int[np.ndarray, "*times"]:
    """The period's last frame at or before each time; one before its first if there is none."""
    first, stop = match.period.searchsorted(np.array([period, period + 1], match.period.dtype))
    later = match.time[first:stop].searchsorted(times + SAME_INSTANT, "right")
    return np.asarray(first + later - 1)


def stretch_of(match: Match, frames: Int[np.ndarray, "*frames"]) -> Int[np.ndarray, "*frames 2"]:
    """First frame and one past the last of the unbroken stretch that holds each frame."""
    return match.stretches[match.stretches[:, 0].searchsorted(frames, "right") - 1]


def tracked_frame(match: Match, at: clock.Time, period: int | None = None) -> int:
    """The last frame at or before a time; without a period, in the first that has that time.

    A clock reading that the file's own clock never shows is read on the match clock.
    """
    if isinstance(at, str) and ":" in at and (found := MatchClock.of(match).find(at)):
        ends = [match.time[f][[0, -1]] for p, f in match.periods.items() if period in (None, p)]
        in_file = not is_added_time(at) and any(a <= clock.seconds(at) <= b for a, b in ends)
        if not in_file and period in (None, found[0]):
            period, at = found
    if isinstance(at, str) and ":" in at and is_added_time(at):
        raise JaxfootError(f"Nothing is tracked at {at}. Choose another time.")
    at = clock.seconds(at)
    for candidate in match.periods if period is None else [period]:
        frame = int(frame_at(match, candidate, at)) if candidate in match.periods else -1
        inside = frame >= 0 and match.period[frame] == candidate
        if inside and at - match.time[frame] <= BREAK_SECONDS:
            return frame
    clocks = {number: match.time[frames] for number, frames in match.periods.items()}
    spans = "; ".join(f"period {p} from {t[0]:g} to {t[-1]:g} s" for p, t in clocks.items())
    where = "" if period is None else f" of period {period}"
    raise JaxfootError(
        f"Nothing is tracked at {at:g} s{where}: it is outside the match or in a break. "
        f"Choose a tracked time in {spans}."
    )


def frames_between(
    match: Match, anchors: Int[np.ndarray, " windows"], start: float, end: float
) -> tuple[Int[np.ndarray, " windows"], Int[np.ndarray, " windows"]]:
    """First frame and one past the last, so many seconds from each anchor, within its stretch."""
    first, stop = stretch_of(match, anchors).T
    ends = frames_from(match, anchors, np.array([start, end]))
    return np.maximum(ends[:, 0], first), np.minimum(ends[:, 1] + 1, stop)


def frames_from(
    match: Match, anchors: Int[np.ndarray, " windows"], offsets: Float[np.ndarray, " steps"]
) -> Int[np.ndarray, "windows steps"]:
    """The last frame at or before so many seconds from each anchor, on its period's clock."""
    times = match.time[anchors, None] + offsets
    frames = np.empty(times.shape, int)
    for period in np.unique(match.period[anchors]).tolist():
        chosen = match.period[anchors] == period
        frames[chosen] = frame_at(match, period, times[chosen])
    return frames


def sample(
    match: Match,
    anchors: Int[np.ndarray, " windows"],
    offsets: Float[np.ndarray, " steps"],
    with_filled: bool = False,
) -> Float[np.ndarray, "windows steps objects 2"]:
    """The ball and then each player, `offsets` seconds from each anchor frame; NaN if not seen.

    A sample lies between its two neighbouring frames, so none at or before the anchor depends on
    a frame after it. Samples outside the anchor's stretch are not seen. Nor, by default, are
    filled positions, since those were made from later frames.
    """
    times, before = match.time[anchors, None] + offsets, frames_from(match, anchors, offsets)
    first, stop = np.split(stretch_of(match, anchors), 2, axis=1)
    valid = (before >= first) & (before < stop)
    before = np.clip(before, first, stop - 1)
    elapsed = times - match.time[before]
    exact = elapsed <= SAME_INSTANT
    after = np.where(exact, before, np.minimum(before + 1, stop - 1))
    step = match.time[after] - match.time[before]
    usual = match.time[before] - match.time[np.maximum(before - 1, first)]
    frames_missing = (step > _LONGEST_ORDINARY_STEP) & (step > 1.5 * usual)
    valid &= exact | ((after > before) & ~frames_missing)

    def objects(frames: np.ndarray) -> np.ndarray:
        positions = match.objects(frames)
        if match.filled is not None and not with_filled:
            positions[match.filled[frames]] = np.nan
        return positions

    start = objects(before)
    move = objects(after) - start
    # Halfway through a swap of identities is a place where nobody was.
    jumped = is_jump(length_of(move[..., 1:, 0], move[..., 1:, 1]), step[..., None])
    move[..., 1:, :][jumped] = np.nan
    share = np.where(valid, ~exact * elapsed / np.maximum(step, SAME_INSTANT), np.nan)
    return start + move * share[..., None, None].astype(np.float32)


def track_pieces(
    samples: Float[np.ndarray, "*windows steps objects 2"],
    step_seconds: float,
    longest_gap: float = np.inf,
) -> Int[np.ndarray, "*windows steps objects"]:
    """Number the pieces of each track from `sample`: a new one starts at a jump or a long gap."""
    x, y = samples[..., 0], samples[..., 1]
    seen = ~np.isnan(x)
    step = np.arange(x.shape[-2], dtype=np.int32)[:, None]
    latest = np.maximum.accumulate(seen * step, axis=-2)
    previous = np.concatenate([latest[..., :1, :], latest[..., :-1, :]], axis=-2)
    metres = length_of(*(z - np.take_along_axis(z, previous, -2) for z in (x, y)))
    seconds = (step - previous) * np.float32(step_seconds)
    jumped = is_jump(metres, seconds)
    jumped[..., 0] = False  # The ball is faster than any player.
    return np.cumsum(jumped | (seen & (seconds > longest_gap)), axis=-2, dtype=np.int32)
