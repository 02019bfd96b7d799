"""Restoring players and ball that were unseen for a few seconds, with a network."""

from dataclasses import replace

import numpy as np
from jaxtyping import Float

from jaxfoot.filling.ball import ball_paths, ball_radii
from jaxfoot.filling.gaps import (
    Gaps,
    Guide,
    at_running_speed,
    find_gaps,
    follow,
    interpolate,
    is_swap,
)
from jaxfoot.filling.joining import surplus
from jaxfoot.filling.steps import Steps
from jaxfoot.filling.whole import whole_pitch
from jaxfoot.forecast.predictor import Predictor
from jaxfoot.scenes.windows import cut_in_batches
from jaxfoot.tracking import Match
from jaxfoot.tracking.resample import SAME_INSTANT, frame_at, stretch_of

LONGEST_GAP_SECONDS = 6.0


def fill(model: Predictor, match: Match, whole: bool = False) -> Match:
    """Restore the ball's short gaps, and the players' too unless all of theirs are wanted."""
    match = whole_pitch(match) if whole else _fill_players(model, match)
    return _fill_ball(model, match)


def _fill_players(model: Predictor, match: Match) -> Match:
    tracks, clock = match.positions, Steps(match).clock
    gaps = _short_gaps(match, tracks)
    gaps = gaps.take(~is_swap(gaps, tracks, clock))
    positions, keeper = tracks.copy(), match.goalkeeper.copy()
    new = np.zeros_like(keeper)
    if len(gaps.who):
        path = follow(gaps, tracks, clock, _network_guide(model, match, gaps, 1))
        gap, frames = gaps.frames()
        who = gaps.who[gap]
        positions[frames, who] = at_running_speed(gaps, tracks, clock, path)
        new[frames, who], keeper[frames, who] = True, keeper[gaps.before[gap], who]
    extra = surplus(replace(match, positions=positions), new)
    positions[extra] = np.nan
    filled = np.pad(new & ~extra, ((0, 0), (1, 0)))
    if match.filled is not None:
        filled |= match.filled
    return replace(match, positions=positions, goalkeeper=keeper & ~extra, filled=filled)


def _fill_ball(model: Predictor, match: Match) -> Match:
    """For a match whose `filled` is its own to change."""
    gaps = _short_gaps(match, match.ball[:, None])
    if not len(gaps.who):
        return match
    assert match.filled is not None
    clock, ball, frames = Steps(match).clock, match.ball.copy(), gaps.frames()[1]
    ball[frames] = ball_paths(gaps, match, clock, _network_guide(model, match, gaps, 0))
    match.filled[frames, 0] = True
    if match.radius is None:
        return replace(match, ball=ball)
    radius = match.radius.copy()
    radius[frames, 0] = ball_radii(gaps, clock)
    return replace(match, ball=ball, radius=radius)


def _short_gaps(match: Match, tracks: np.ndarray) -> Gaps:
    """The gaps of up to 6 s that have a sighting at both ends and no break in them."""
    gaps = find_gaps(tracks)
    gaps = gaps.take(gaps.seen_before & gaps.seen_after)
    seconds = match.time[gaps.after] - match.time[gaps.before + 1]
    unbroken = gaps.after < stretch_of(match, gaps.before)[:, 1]
    return gaps.take(unbroken & (seconds <= LONGEST_GAP_SECONDS + SAME_INSTANT))


def _network_guide(model: Predictor, match: Match, gaps: Gaps, first_object: int) -> Guide:
    """The network's paths, for gaps whose tracks start at this column of `Match.objects`."""
    paths, starts = _network_paths(model, match, gaps.who + first_object, gaps.before, gaps.after)
    return lambda gap, frames: interpolate(
        paths, gap, (match.time[frames] - starts[gap]) * model.protocol.rate
    )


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
