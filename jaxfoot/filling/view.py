"""What the camera showed, learnt from where players left and entered the picture."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float
from scipy.special import ndtr

from jaxfoot.filling.steps import Steps, blurred, bridged, regress

ABSENCE_SECONDS = 2.0
"""A shorter gap is more often a player behind another than one out of the picture."""
FEWEST_CROSSINGS = 6
"""At each end of the picture."""


class View(NamedTuple):
    """The picture's two ends along the pitch, at each step."""

    edges: Float[np.ndarray, "2 steps"]
    """The lower and the higher x, on the pitch's long axis."""
    slant: Float[np.ndarray, "2 steps"]
    """How each changes with y, since a camera sees more of the far side."""
    blur: float
    """The deviation of the true edges from these."""
    missed: float
    """The chance that a player between the edges is not tracked."""

    def evidence(
        self, places: Float[np.ndarray, "steps slots 2"], variance: Float[np.ndarray, "steps slots"]
    ) -> tuple[Float[np.ndarray, "steps slots"], Float[np.ndarray, "steps slots"]]:
        """The observation of x, and its precision, that says as much as "he was not in view".

        It moves a normal belief about x to the mean and variance of its part outside the edges.
        """
        mean, y = places[..., 0], places[..., 1]
        low, high = self.edges[..., None] + self.slant[..., None] * y
        spread = np.sqrt(variance + self.blur**2)
        below, above = (low - mean) / spread, (mean - high) / spread
        chance = self.missed / (1 - self.missed) + ndtr(below) + ndtr(above)
        left, right = (np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi) / chance for z in (below, above))
        slope = (right - left) / spread
        curve = (below * left + above * right) / spread**2 + slope**2
        narrowed = np.maximum(variance - variance**2 * curve, 0.01)
        precision = np.maximum(1 / narrowed - 1 / variance, 0.02 / variance)
        return mean + slope * (variance + 1 / precision), precision


def learn_view(
    steps: Steps,
    tracks: Float[np.ndarray, "frames slots 2"],
    seen: Float[np.ndarray, "steps slots 2"],
    focus: Float[np.ndarray, "steps 2"],
) -> View | None:
    """The view, or None if too few players leave it. `focus` is where the play is."""
    frame, slot = np.nonzero(_crossings(steps, ~np.isnan(tracks[..., 0])))
    turn, clock = steps.turn[frame], steps.clock[frame]
    x, y = tracks[frame, slot].T
    ends = bridged(np.column_stack([f.reduce(seen[..., 0], 1) for f in (np.fmin, np.fmax)]))
    along = blurred(focus[:, 0], 1.0)
    # A camera stops panning as it nears a goal.
    stop = 0.3 * steps.match.pitch.length
    clues = np.column_stack(
        [np.ones(len(along)), along, along - along.clip(-stop, stop), blurred(ends.mean(1), 1.5)]
    )
    at_crossings = np.column_stack([np.interp(clock, steps.times, clue) for clue in clues.T])
    side = np.where(x > at_crossings[:, -1], 1, -1)
    if min((side > 0).sum(), (side < 0).sum()) < FEWEST_CROSSINGS:
        return None
    # The camera stays on one touchline when the teams change ends.
    design = np.column_stack([at_crossings, side, side * y * turn, side * abs(at_crossings[:, 1])])
    fit, blur = _robust_fit(design, x)
    sides = np.array([[-1], [1]])
    edges = clues @ fit[:4] + sides * (fit[4] + fit[6] * np.abs(along))
    inside = np.mean(side * (design @ fit - x) > 3 * blur + 2)
    slant = sides * fit[5] * steps.turn[steps.frame]
    # Edges that are badly known are wrong for seconds on end, so each step must count for less.
    missed = 0.01 + inside + (blur / 10) ** 2
    return View(edges, slant, blur + 0.5, float(min(missed, 0.9)))


def _crossings(
    steps: Steps, seen: Bool[np.ndarray, "frames slots"]
) -> Bool[np.ndarray, "frames slots"]:
    """The last sighting before each absence and the first after it, while tracking goes on."""
    crossings = np.zeros_like(seen)
    stretch = steps.match.stretches[:, 0].searchsorted(np.arange(len(seen)), "right")
    for slot, column in enumerate(seen.T):
        frames = np.flatnonzero(column)
        absent = np.diff(steps.clock[frames]) > ABSENCE_SECONDS
        for ends, outwards in ((frames[:-1][absent], 1), (frames[1:][absent], -1)):
            crossings[ends, slot] = stretch[ends] == stretch[ends + outwards]
    return crossings


def _robust_fit(design: np.ndarray, x: np.ndarray) -> tuple[np.ndarray, float]:
    """Least squares with Cauchy weights, and the deviation of the points that fit."""
    weight = np.ones(len(x))
    for _ in range(10):
        fit = regress(design, x[:, None], weight, 1e-6)[:, 0]
        miss = x - (design * fit).sum(1)
        blur = 1.48 * float(np.median(np.abs(miss))) + 0.1
        weight = 1 / (1 + (miss / (2 * blur)) ** 2)
    return fit, blur
