"""The loss of a prediction, with a term for each output that it has."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float

from jaxfoot.models.scene import COVERAGE, AnyArray, Prediction, distance

PathError = Callable[[Float[Array, "agents steps 2"]], Float[Array, "agents steps"]]
"""The error of each position of a forecast, where that is not its distance from the truth."""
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
