"""Choosing the frames that forecasts start from."""

import numpy as np
from jaxtyping import Bool, Int

from jaxfoot.errors import JaxfootError
from jaxfoot.models.interface import FRAME_SECONDS, Network
from jaxfoot.tracking import Match
from jaxfoot.tracking.match import BREAK_SECONDS
from jaxfoot.tracking.resample import SAME_INSTANT, frame_at, stretch_of

SCORING_STRIDE = 0.8
SHORTEST_STRIDE = 0.1


def needed_seconds(network: Network) -> float:
    return (network.frames_read - 1) * FRAME_SECONDS


def has_history(
    match: Match, frames: Int[np.ndarray, " frames"], network: Network
) -> Bool[np.ndarray, " frames"]:
    """Whether enough unbroken tracking leads up to each frame."""
    tracked = match.time[frames] - match.time[stretch_of(match, frames)[:, 0]]
    return tracked >= needed_seconds(network) - SAME_INSTANT


def origin_at(match: Match, period: int | None, at: float, network: Network) -> int:
    """The last frame at or before a time; without a period, in the first that has that time."""
    for candidate in match.home_direction if period is None else [period]:
        frame = int(frame_at(match, candidate, at)) if candidate in match.home_direction else -1
        if frame < 0 or match.period[frame] != candidate:
            continue
        if not at - match.time[frame] <= BREAK_SECONDS:
            continue
        if not has_history(match, np.array([frame]), network)[0]:
            start = match.time[stretch_of(match, np.array(frame))[0]]
            raise JaxfootError(
                f"Too little history at {at:g} s of period {candidate}: a forecast needs "
                f"{needed_seconds(network):g} s of unbroken tracking, and this stretch starts at "
                f"{start:g} s. Choose a later time."
            )
        return frame
    clocks = {number: match.time[frames] for number, frames in match.periods.items()}
    spans = "; ".join(f"period {p} from {t[0]:g} to {t[-1]:g} s" for p, t in clocks.items())
    where = "" if period is None else f" of period {period}"
    raise JaxfootError(
        f"Nothing is tracked at {at:g} s{where}: it is outside the match or in a break. "
        f"Choose a tracked time in {spans}."
    )


def origins_every(
    match: Match, period: int | None, seconds: float, network: Network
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
    frames = frames[has_history(match, frames, network)]
    if not len(frames):
        where = "" if period is None else f" in period {period}"
        raise JaxfootError(
            f"Too little history: {match.name} has no multiple of {seconds:g} s{where} with "
            f"{needed_seconds(network):g} s of unbroken tracking before it."
        )
    return frames


def counts_as_play(match: Match) -> Bool[np.ndarray, " frames"]:
    """The ball's state where the file gives it. A guess never decides what is learnt or scored."""
    return match.in_play | ("in_play" in match.inferred)


def scoring_origins(match: Match, network: Network) -> Int[np.ndarray, " windows"]:
    """A window every 0.8 s, each unbroken and with the ball in play throughout."""
    past, future = (network.history - 1) * FRAME_SECONDS, network.horizon * FRAME_SECONDS
    dead = np.append(0, np.cumsum(~counts_as_play(match)))
    found = [np.empty(0, int)]
    for first, stop in match.stretches:
        period, start, end = match.period[first], match.time[first], match.time[stop - 1]
        times = np.arange(start + past, end - future + SAME_INSTANT, SCORING_STRIDE)
        opens, closes = (frame_at(match, period, times + shift) for shift in (-past, future))
        found.append(frame_at(match, period, times)[dead[closes + 1] == dead[opens]])
    return np.concatenate(found)
