"""Scoring weights during training, and calibrating their uncertainty at its end."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from jaxfoot.forecast.metrics import Measure, mean
from jaxfoot.forecast.predictor import Predictor
from jaxfoot.forecast.scenario_odds import best_trust
from jaxfoot.forecast.window_errors import WindowErrors
from jaxfoot.models.scene import BALL, COVERAGE
from jaxfoot.scenes.windows import Windows

_FEWEST_TO_CALIBRATE = 100


def validate(
    model: Predictor, validation: list[Windows], metrics: Mapping[str, Measure]
) -> dict[str, float]:
    """The ADE and the user's metrics, for all agents that the model's first task predicts."""
    totals: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(2))
    for windows in validation:
        for name, sums in WindowErrors(model, windows).of_model(model.tasks[0], metrics):
            predicted = sums[:, 0].sum(axis=0)
            if name == "model":
                totals["validation_ade"] += predicted[0]
            else:
                totals[name.replace("metric:", "validation_", 1)] += predicted
    return {name: float(mean(sums)) for name, sums in totals.items()}


def radius_scale(model: Predictor, validation: list[Windows]) -> tuple[float, float]:
    """What the players' and the ball's radii must be multiplied by to cover 90% of unseen play."""
    players, ball = [np.empty(0)], [np.empty(0)]
    for windows in validation:
        errors, task = WindowErrors(model, windows), model.tasks[0]
        prediction, scored = errors.prediction(task), errors.scored(task)
        if prediction.radius is None:
            break
        radius = prediction.radius[..., -scored.shape[-1] :]
        scored, is_ball = scored & (radius > 0), (windows.role == BALL)[..., None]
        for needed, group in ((players, scored & ~is_ball), (ball, scored & is_ball)):
            needed.append(errors.distance(prediction.positions)[group] / radius[group])
    return _covering(np.concatenate(players)), _covering(np.concatenate(ball))


def scenario_trust(model: Predictor, validation: list[Windows]) -> float | None:
    """How far the scenarios' probabilities hold on unseen play, if there is enough to tell."""
    if "mp" not in model.tasks or sum(len(w.origin) for w in validation) < _FEWEST_TO_CALIBRATE:
        return None
    batches = [WindowErrors(model, windows) for windows in validation]
    if batches[0].prediction("mp").scenarios is None:
        return None
    outcomes = zip(*(batch.scenario_outcomes() for batch in batches), strict=True)
    return best_trust(*map(np.concatenate, outcomes))


def _covering(needed: np.ndarray) -> float:
    enough = len(needed) >= _FEWEST_TO_CALIBRATE
    return round(float(np.quantile(needed, COVERAGE)), 4) if enough else 1.0
