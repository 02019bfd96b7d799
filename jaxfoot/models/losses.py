"""The loss of a prediction, with a term for each output that it has."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float

from jaxfoot.models.features import norm
from jaxfoot.models.scene import COVERAGE, AnyArray, Prediction, distance

PathError = Callable[[Float[Array, "agents steps 2"]], Float[Array, "agents steps"]]
"""The error of each position of a forecast, where that is not its distance from the truth."""
_VELOCITY_SECONDS, _PACE_WEIGHT = 0.32, 3.0
_SPRINTS = 4.0, 8.0
"""Speeds between these count twice, or they would be too rare to be learnt."""
_SIDE_WEIGHT = 0.3
"""Of the radius and of the scenarios, against the single forecast."""


def prediction_loss(
    prediction: Prediction,
    truth: Float[AnyArray, "agents frames 2"],
    scored: Bool[AnyArray, "agents frames"],
    path_error: PathError | None = None,
) -> Float[Array, ""]:
    """Summed over `scored`: equation 6, a quantile loss on the radius and the best scenario's."""
    steps = prediction.positions.shape[1]
    truth, scored = truth[:, -steps:], scored[:, -steps:]
    metres = distance(prediction.positions, truth)
    errors = metres if path_error is None else path_error(jnp.asarray(prediction.positions))
    if prediction.radius is not None:
        miss = jax.lax.stop_gradient(metres) - prediction.radius
        errors += _SIDE_WEIGHT * jnp.maximum(COVERAGE * miss, (COVERAGE - 1) * miss)
    total = jnp.sum(errors, where=scored)
    if prediction.scenarios is None:
        return total

    alternatives = jax.vmap(distance, (0, None))(prediction.scenarios, truth)
    totals = jnp.sum(alternatives * scored[None], axis=(1, 2))
    best = jax.nn.one_hot(jnp.argmin(totals), len(totals))
    # A little of the loss goes to every scenario, so that none is left unused.
    total += _SIDE_WEIGHT * jnp.sum((0.97 * best + 0.03 / len(totals)) * totals)
    if prediction.log_odds is not None:
        surprise = -jnp.sum(best * jax.nn.log_softmax(prediction.log_odds))
        total += _SIDE_WEIGHT * 0.05 * scored.sum() * surprise
    return total


def energy_loss(
    pair: Float[Array, "2 agents steps 2"],
    truth: Float[AnyArray, "agents steps 2"],
    scored: Bool[AnyArray, "agents steps"],
    expected: Float[Array, "agents steps 2"],
    rate: float,
) -> Float[Array, ""]:
    """The energy score of two independent samples, summed over `scored`. The truth minimises it.

    Positions alone would allow any pace, and agents who ignore each other. So it also scores
    velocities, speeds, what all agents share, and how each differs from his `expected` neighbours.
    """

    def energy(errors: Array, counted: Array) -> Array:
        one, other = errors
        size = norm if errors.shape[-1] == 2 else lambda x: jnp.abs(x[..., 0])
        return jnp.sum(size(one) + size(other) - size(one - other), where=counted) / 2

    errors = jnp.where(scored[None, ..., None], pair - truth[None], 0)
    lag = max(min(round(_VELOCITY_SECONDS * rate), scored.shape[1] - 1), 1)
    paths = jnp.concatenate([pair, jnp.where(scored[..., None], truth, 0)[None]])
    velocity = (paths[:, :, lag:] - paths[:, :, :-lag]) * (rate / lag)
    moving, speed = scored[:, lag:] & scored[:, :-lag], norm(velocity)
    pace = (speed + jnp.clip(speed, *_SPRINTS))[..., None]
    shared = errors.sum(axis=1, keepdims=True) / jnp.maximum(scored.sum(0), 1)[None, None, :, None]
    middle = expected.mean(axis=1)
    nearness = jnp.exp(-norm(middle[:, None] - middle[None]) / 3) * (1 - jnp.eye(len(middle)))
    weight = nearness @ scored + 1e-3
    local = jnp.einsum("ab,nbsc->nasc", nearness, errors) / weight[None, ..., None]
    return (
        energy(errors, scored)
        + energy(velocity[:2] - velocity[2:], moving)
        + _PACE_WEIGHT * energy(pace[:2] - pace[2:], moving)
        + 1.5 * energy(jnp.broadcast_to(shared, errors.shape), scored)
        + 0.3 * energy(errors - local, scored)
    )
