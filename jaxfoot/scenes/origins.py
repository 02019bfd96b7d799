"""Choosing the frames that forecasts start from."""

import numpy as np
from jaxtyping import Bool, Int

from jaxfoot.clock import Time
from jaxfoot.errors import JaxfootError
from jaxfoot.models.protocol import Protocol
from jaxfoot.tracking import Match
from jaxfoot.tracking.resample import SAME_INSTANT, frame_at, stretch_of, tracked_frame

SCORING_STRIDE = 0.8
SHORTEST_STRIDE = 0.1


def has_history(
    match: Match, frames: Int[np.ndarray, " frames"], protocol: Protocol
) -> Bool[np.ndarray, " frames"]:
    """Whether enough unbroken tracking leads up to each frame."""
    tracked = match.time[frames] - match.time[stretch_of(match, frames)[:, 0]]
    return tracked >= protocol.history_seconds - SAME_INSTANT


def origin_at(match: Match, period: int | None, at: Time, protocol: Protocol) -> int:
    """The tracked frame at a time, if it has enough history."""
    frame = tracked_frame(match, at, period)
    if not has_history(match, np.array([frame]), protocol)[0]:
        start = match.time[stretch_of(match, np.array(frame))[0]]
        raise JaxfootError(
            f"Too little history at {match.time[frame]:g} s of period {match.period[frame]}: a "
            f"forecast needs {protocol.history_seconds:g} s of unbroken tracking, and this stretch "
            f"starts at {start:g} s. Choose a later time."
        )
    return frame


def origins_every(
    match: Match, period: int | None, seconds: float, protocol: Protocol
) -> Int[np.ndarray, " windows"]:
    """A frame for each multiple of `seconds` on the clock that has enough history."""
    if not SHORTEST_STRIDE <= seconds < np.inf:
        raise JaxfootError(
            f"Forecasts must be at least {SHORTEST_STRIDE} s apart, not {seconds:g}."
        )
    found = [np.empty(0, int)]
    for first, stop in match.stretches:
        if period in (None, match.period[first]):
            start, end = match.time[[first, stop - 1]] / seconds
            times = np.arange(np.ceil(start), np.floor(end + 1e-6) + 1) * seconds
            found.append(frame_at(match, match.period[first], times))
    frames = np.unique(np.concatenate(found))
    frames = frames[has_history(match, frames, protocol)]
    if not len(frames):
        where = "" if period is None else f" in period {period}"
        raise JaxfootError(
            f"Too little history: {match.name} has no multiple of {seconds:g} s{where} with "
            f"{protocol.history_seconds:g} s of unbroken tracking before it."
        )
    return frames


def counts_as_play(match: Match) -> Bool[np.ndarray, " frames"]:
    """The ball's state where the file gives it. A guess never decides what is learnt or scored."""
    return match.in_play | ("in_play" in match.inferred)


def scoring_origins(
    match: Match, protocol: Protocol, every: float = SCORING_STRIDE
) -> Int[np.ndarray, " windows"]:
    """A window `every` so many seconds, each unbroken and with the ball in play throughout."""
    past, future = (protocol.history - 1) * protocol.frame_seconds, protocol.horizon_seconds
    dead = np.append(0, np.cumsum(~counts_as_play(match)))
    found = [np.empty(0, int)]
    for first, stop in match.stretches:
        period, start, end = match.period[first], match.time[first], match.time[stop - 1]
        times = np.arange(start + past, end - future + SAME_INSTANT, every)
        opens, closes = (frame_at(match, period, times + shift) for shift in (-past, future))
        found.append(frame_at(match, period, times)[dead[closes + 1] == dead[opens]])
    return np.concatenate(found)
