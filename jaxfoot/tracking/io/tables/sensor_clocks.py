"""Tables in which each wearable sensor has its own timestamps, put onto one clock."""

import numpy as np
from jaxtyping import Float, Int

from jaxfoot.tracking import limits
from jaxfoot.tracking.match import BREAK_SECONDS
from jaxfoot.tracking.sightings import BALL, UNKNOWN, Sightings

_SLACK = 0.05
"""The share of a step by which a timestamp may be off without changing its frame."""


def share_one_clock(seen: Sightings) -> None:
    """If players are sampled in turn, make a frame of each round. Positions are not changed.

    A frame has the time of its round's last sample, so that it holds nothing from its future.
    """
    if (step := _step_of_staggered_players(seen)) is None:
        return
    period, time = seen.period[seen.stamp], seen.time[seen.stamp]
    if np.abs(time).max() > limits.CLOCK_SECONDS:
        return  # It is refused for that later.
    frame_time = time.copy()
    for number in np.unique(period)[: limits.PERIODS + 2]:
        if len(rows := np.flatnonzero(period == number)):
            frame_time[rows] = _frame_times(time[rows], seen.who[rows], step)
    order = np.lexsort((time, frame_time, period))
    fresh = np.r_[True, (np.diff(frame_time[order]) != 0) | (np.diff(period[order]) != 0)]
    frame = np.empty(len(time), np.int32)
    frame[order] = np.cumsum(fresh) - 1
    for name in ("possession", "in_play", "frame"):
        if (labels := getattr(seen, name)) is not None:
            rows = order[labels[seen.stamp[order]] != UNKNOWN]
            latest = np.full(fresh.sum(), UNKNOWN, labels.dtype)
            latest[frame[rows]] = labels[seen.stamp[rows]]
            setattr(seen, name, latest)
    seen.period, seen.time, seen.stamp = period[order][fresh], frame_time[order][fresh], frame
    cell = np.unique(frame * np.int64(len(seen.players) + 1) + seen.who, return_inverse=True)[1]
    last = np.full(cell.max() + 1, -np.inf)
    np.maximum.at(last, cell, time)
    seen.drop(time < last[cell], "samples between frames")
    seen.notes.append(
        f"Each sensor has its own timestamps, which were joined at {1 / step:.4g} Hz."
    )


def _step_of_staggered_players(seen: Sightings) -> float | None:
    """A player's seconds between samples, if other instants usually fall in between."""
    rows = np.bincount(seen.stamp[:100_000])
    if (rows := rows[rows > 0]).max() > 14 and rows.mean() > 0.7 * rows.max():
        return None  # Nearly every instant has both teams.
    players = seen.who[:: 1 + len(seen.who) // 64]
    players = np.unique(players[players != BALL])[:8]
    if len(players) < 2:
        return None
    # One period is enough, and its clock cannot be confused with another's.
    usual = np.quantile(seen.period[seen.stamp[::97]], 0.5, method="lower")
    stamps = (seen.period == usual) & (np.abs(seen.time) <= limits.CLOCK_SECONDS)
    time = np.where(stamps, seen.time, np.nan).round(6)
    used = np.zeros(len(time), bool)
    used[seen.stamp] = True
    instants = np.unique(time[used & stamps])
    steps, staggered, samples = [], [], 10
    for player in players:
        own = np.unique(time[seen.stamp[seen.who == player]])
        if len(own := own[~np.isnan(own)]) >= 10:
            gaps = np.diff(own)
            steps.append(gaps[gaps < 1.95 * np.median(gaps)].mean())
            samples = max(samples, len(own))
            staggered.append(np.median(np.diff(np.searchsorted(instants, own))) >= 2)
    if len(steps) < 2 or np.mean(staggered) < 0.3:
        return None
    step = float(np.median(np.array(steps)[staggered]))
    if not 1 / limits.FRAME_RATE <= step <= BREAK_SECONDS * (1 + _SLACK):
        return None
    # Over a whole half, the least error in the step would add up to a frame.
    rate = round(1 / step)
    return 1 / rate if abs(rate * step - 1) < max(5e-4, 0.5 / samples) else step


def _frame_times(
    time: Float[np.ndarray, " rows"], who: Int[np.ndarray, " rows"], step: float
) -> Float[np.ndarray, " rows"]:
    start = time.min()
    steps, who = (time - start) / step, who - BALL
    # Each sensor's place in the round is the mean of its samples' places, taken on a circle.
    cosine, sine = (np.bincount(who, part(2 * np.pi * steps)) for part in (np.cos, np.sin))
    place = (np.arctan2(sine, cosine) / (2 * np.pi) + _SLACK) % 1 - _SLACK
    steady = np.hypot(sine, cosine) > 0.7 * np.maximum(np.bincount(who), 1)
    end = place[steady].max() if steady[who].mean() > 0.5 else 0.99
    steady &= steady[who].mean() > 0.5
    # A faster or a drifting sensor has no place, and gives each frame its latest sample.
    rounds = np.where(steady[who], np.round(steps - place[who]), np.ceil(steps - end - 1e-3))
    return np.round(start + (rounds + end) * step, 6)
