"""Short gaps cut into a match at random, and filled three ways."""

from dataclasses import replace

import numpy as np
from scipy.interpolate import CubicSpline, make_interp_spline

import jaxfoot
from bench.accuracy.gaps_camera import last_minutes
from jaxfoot.forecast.gaps import LONGEST_GAP_SECONDS

COLUMNS = ["Who", "Gap", "Gaps", "jaxfoot", "Linear", "Cubic spline", "Over linear"]
BANDS = ((0, 1), (1, 3), (3, 6), (0, 6))
BALL_CUTTINGS = 10
SLOT_SECONDS = 20
"""Each track gets one gap in each slot of this length, so about a sixth of it is unseen."""


def compare(model: jaxfoot.Model, match: jaxfoot.Match, last: float | None) -> list[list[object]]:
    """The mean error in metres over all frames cut out, by length of gap."""
    scored = last_minutes(match, last)[:, None]
    players = [_trial(model, match, np.arange(1, 1 + len(match.players)), scored, 0)]
    # One cutting gives the ball few gaps. It is cut alone, as a tracker loses it.
    ball = [_trial(model, match, np.array([0]), scored, seed) for seed in range(BALL_CUTTINGS)]
    rows: list[list[object]] = []
    for name, trials in (("Players", players), ("Ball", ball)):
        seconds, opens, *errors = np.concatenate(trials, axis=1)
        for low, high in BANDS:
            if (chosen := (seconds > low) & (seconds <= high)).any():
                means = np.array(errors)[:, chosen].mean(axis=1)
                figures = [f"{value:.2f}" for value in (*means, means[0] / means[1])]
                rows.append([name, f"{low} to {high} s", int(opens[chosen].sum()), *figures])
    return rows


def _trial(
    model: jaxfoot.Model, match: jaxfoot.Match, cut: np.ndarray, scored: np.ndarray, seed: int
) -> np.ndarray:
    """For each position cut out: its gap's length, whether it is the first, and three errors."""
    truth = match.objects()
    seconds, random = np.zeros(truth.shape[:2]), np.random.default_rng(seed)
    rate, slot = match.frame_rate, int(SLOT_SECONDS * match.frame_rate)
    for first, stop in match.stretches:
        for start in range(first, stop - slot + 1, slot):
            for who in cut:
                length = int(random.uniform(0.2, LONGEST_GAP_SECONDS) * rate)
                at = start + random.integers(int(rate), slot - length - int(rate))
                if not np.isnan(truth[at - 1 : at + length + 1, who]).any():
                    seconds[at : at + length, who] = length / rate
    holed = np.where(seconds[..., None] > 0, np.nan, truth)
    ours = model.fill(replace(match, ball=holed[:, 0], positions=holed[:, 1:])).objects()

    guesses, frames = [ours, holed.copy(), holed.copy()], np.arange(len(truth))
    for who in np.flatnonzero(seconds.any(axis=0)):
        seen = ~np.isnan(holed[:, who, 0])
        points = frames[seen], holed[seen, who]
        guesses[1][:, who] = make_interp_spline(*points, k=1)(frames)
        guesses[2][:, who] = CubicSpline(*points)(frames)
    # Across a swap of identities nothing is filled, and so nothing is scored.
    chosen = (seconds > 0) & ~np.isnan(ours[..., 0]) & scored
    errors = [np.hypot(*(guess[chosen] - truth[chosen]).T) for guess in guesses]
    return np.array([seconds[chosen], (chosen & ~np.roll(chosen, 1, axis=0))[chosen], *errors])
