"""`python -m bench gaps MATCH`: cut gaps into a match, and fill them three ways."""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.interpolate import CubicSpline, make_interp_spline

import jaxfoot
from bench.speed.tables import table
from jaxfoot.forecast.gaps import LONGEST_GAP_SECONDS

BANDS = ((0, 1), (1, 3), (3, 6), (0, 6))
SLOT_SECONDS = 20
"""Each track gets one gap in each slot of this length, so about a sixth of it is unseen."""


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="python -m bench gaps", description=__doc__)
    parser.add_argument("match", type=Path)
    parser.add_argument("--model")
    options = parser.parse_args(arguments)
    rows = compare(jaxfoot.load(options.model), jaxfoot.read(options.match))
    print(table(["Who", "Gap", "Gaps", "jaxfoot", "Linear", "Cubic spline", "Over linear"], rows))


def compare(model: jaxfoot.Model, match: jaxfoot.Match) -> list[list[object]]:
    """The mean error in metres over all frames cut out, by length of gap."""
    truth = match.objects()
    seconds, random = np.zeros(truth.shape[:2]), np.random.default_rng(0)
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
    seconds[np.isnan(ours[..., 0])] = 0
    errors = np.linalg.norm(np.array(guesses) - truth, axis=-1)

    rows: list[list[object]] = []
    for name, columns in (("Players", slice(1, None)), ("Ball", slice(1))):
        for low, high in BANDS:
            chosen = (seconds[:, columns] > low) & (seconds[:, columns] <= high)
            if chosen.any():
                means = errors[:, :, columns][:, chosen].mean(axis=1)
                count = int((chosen[1:] & ~chosen[:-1]).sum())
                figures = [f"{value:.2f}" for value in (*means, means[0] / means[1])]
                rows.append([name, f"{low} to {high} s", count, *figures])
    return rows
