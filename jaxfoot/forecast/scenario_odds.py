"""The probability that each scenario is the one closest to what happens."""

from typing import Any

import numpy as np
from jaxtyping import Bool, Float, Int

from jaxfoot.forecast.batching import USUAL_SAMPLES
from jaxfoot.forecast.predictor import Predictor
from jaxfoot.models.scene import Scene
from jaxfoot.tracking.jumps import length_of

Chances = Float[np.ndarray, "scenes scenarios"]
_UNCALIBRATED_TRUST = 0.5
"""Twenty votes are few, so even without validation they are not taken at their word."""


def closest(
    scenarios: Float[np.ndarray, "scenes scenarios agents steps 2"],
    futures: Float[np.ndarray, "scenes futures agents horizon 2"],
    counted: Bool[np.ndarray, "scenes agents #horizon"],
) -> Int[np.ndarray, "scenes futures"]:
    """The scenario with the lowest ADE from each future."""
    totals = []
    for scenario in np.moveaxis(scenarios[..., -futures.shape[-2] :, :], 1, 0):
        metres = length_of(*np.moveaxis(futures - scenario[:, None], -1, 0))
        totals.append((metres * counted[:, None]).sum(axis=(2, 3)))
    return np.argmin(totals, axis=0)


def own_chances(
    model: Predictor,
    scenes: Scene,
    prediction: Any,
    predicted: Bool[np.ndarray, "scenes agents"],
    seed: int,
    numbers: Int[np.ndarray, " scenes"],
    drawn: Float[np.ndarray, "scenes samples agents horizon 2"] | None = None,
) -> Chances:
    """The share of samples that lie closest to each scenario, or else the network's own odds.

    Samples that were already `drawn` with this seed are used if there are enough of them.
    """
    count = prediction.scenarios.shape[1]
    if model.network.has_sampler:
        if drawn is None or drawn.shape[1] < USUAL_SAMPLES:
            drawn = model.draw(scenes, USUAL_SAMPLES, seed, numbers).positions
        votes = closest(prediction.scenarios, drawn[:, :USUAL_SAMPLES], predicted[..., None])
        return np.asarray((votes[..., None] == np.arange(count)).mean(axis=1))
    logits = np.zeros((len(numbers), count)) if prediction.log_odds is None else prediction.log_odds
    return np.asarray(np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)))


def calibrated(model: Predictor, chances: Chances) -> Chances:
    """Mixed with a uniform guess, as far as validation showed that they need it."""
    trust = model.scenario_trust
    if trust is None:
        trust = _UNCALIBRATED_TRUST if model.network.has_sampler else 1.0
    return np.asarray(trust * chances + (1 - trust) / chances.shape[1])


def best_trust(chances: Chances, winners: Int[np.ndarray, " scenes"]) -> float:
    """The mixture under which the scenarios that really were closest are likeliest."""
    trust = np.linspace(0, 0.95, 20)[:, None]
    given = trust * chances[np.arange(len(winners)), winners] + (1 - trust) / chances.shape[1]
    return round(float(trust[np.log(given).sum(axis=1).argmax(), 0]), 2)
