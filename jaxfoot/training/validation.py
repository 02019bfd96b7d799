"""Scoring weights during training, and calibrating their uncertainty at its end."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from jaxfoot.forecast.model import Model
from jaxfoot.forecast.tasks import GIVEN_ROLES
from jaxfoot.forecast.windows import Windows
from jaxfoot.models.interface import ATTACKING_KEEPER, BALL, COVERAGE

_FEWEST_TO_CALIBRATE = 1000


def _errors(model: Model, validation: list[Windows]) -> Iterator[tuple[Any, ...]]:
    """For each scored position of the model's first task: error, radius and role."""
    for windows in validation:
        given, future = GIVEN_ROLES[model.tasks[0]][windows.role], -model.network.horizon
        prediction = model.predict(windows.scenes(given))
        counted = windows.current & ~given & (windows.role < ATTACKING_KEEPER)
        scored = windows.seen[..., future:] & counted[..., None]
        miss = prediction.positions[:, :, future:] - windows.truth[:, :, future:]
        radius = None if prediction.radius is None else prediction.radius[..., future:][scored]
        role = np.broadcast_to(windows.role[..., None], scored.shape)[scored]
        yield np.linalg.norm(miss, axis=-1)[scored], radius, role


def validation_ade(model: Model, validation: list[Windows]) -> float | None:
    """The ADE of outfield players and ball together; None if there is nothing to score."""
    errors = np.concatenate([[], *(errors for errors, _, _ in _errors(model, validation))])
    return float(errors.mean()) if len(errors) and np.isfinite(errors).all() else None


def radius_scale(model: Model, validation: list[Windows]) -> tuple[float, float]:
    """What the players' and the ball's radii must be multiplied by to cover 90% of unseen play."""
    found = [row for row in _errors(model, validation) if row[1] is not None]
    if not found:
        return 1.0, 1.0
    errors, radius, role = map(np.concatenate, zip(*found, strict=True))
    players, ball = (
        round(float(np.quantile(errors[group] / radius[group], COVERAGE)), 4)
        if group.sum() >= _FEWEST_TO_CALIBRATE
        else 1.0
        for group in (role != BALL, role == BALL)
    )
    return players, ball
