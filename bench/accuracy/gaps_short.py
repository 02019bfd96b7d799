"""Short gaps cut into a match at random, and filled three ways."""

from dataclasses import replace

import numpy as np
from scipy.interpolate import CubicSpline, make_interp_spline

import jaxfoot
from bench.accuracy.gaps_camera import last_minutes
from jaxfoot.forecast.gaps import LONGEST_GAP_SECONDS

COLUMNS = ["Who", "Gap", "Gaps", "jaxfoot", "Linear", "Cubic spline", "Over linear"]
BANDS = ((0, 1), (1, 3), (3, 6), (0, 6))
CUTTINGS = 10
"""One cutting of a short match gives the ball too few gaps to judge by."""
SLOT_SECONDS = 20
"""Each track gets one gap in each slot of this length, so about a sixth of it is unseen."""


def compare(model: jaxfoot.Model, match: jaxfoot.Match, last: float | None) -> list[list[object]]:
    """The mean error in metres over all frames cut out, by length of gap."""
    scored = last_minutes(match, last)[:, None]
    trials = [_trial(model, match, scored, seed) for seed in range(CUTTINGS)]
    who, seconds, opens, *errors = np.concatenate(trials, axis=1)
    rows: list[list[object]] = []
    for name, theirs in (("Players", who > 0), ("Ball", who == 0)):
        for low, high in BANDS:
            if (chosen := theirs & (seconds > low) & (seconds <= high)).any():
                means = np.array(errors)[:, chosen].mean(axis=1)
                figures = [f"{value:.2f}" for value in (*means, means[0] / means[1])]
                rows.append([name, f"{low} to {high} s", int(opens[chosen].sum()), *figures])
    return rows


def _trial(model: jaxfoot.Model, match: jaxfoot.Match, scored: np.ndarray, seed: int) -> np.ndarray:
    """For each position cut out: its object, its gap's length, whether it opens it, and errors."""
    truth = match.objects()
    seconds, random = np.zeros(truth.shape[:2]), np.random.default_rng(seed)
    rate, slot = match.frame_rate, int(SLOT_SECONDS * match.frame_rate)
    for first, stop in match.stretches:
        for start in range(first, stop - slot + 1, slot):
            for who in range(truth.shape[1]):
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
    opens = chosen & ~np.roll(chosen, 1, axis=0)
    return np.array([np.nonzero(chosen)[1], seconds[chosen], opens[chosen], *errors])
