"""Threat: the chance that a goal follows from having the ball at a place."""

import json
from importlib.resources import files

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Float, Real

from jaxfoot.errors import JaxfootError
from jaxfoot.tracking.match import Pitch

FITTED_PITCH = Pitch()
WEIGHTS_FILE = files("jaxfoot.space") / "threat.json"
_WEIGHTS = np.array(json.loads(WEIGHTS_FILE.read_text("utf-8"))["weights"], np.float32)
_SOFTENING = 3.0
"""Metres. It keeps distance and bearing smooth in the goalmouth, and is about half its width."""


def threat(
    points: Real[ArrayLike, "*places xy"] | list | tuple,
    pitch_length: Real[ArrayLike, ""] = FITTED_PITCH.length,
) -> Float[Array, "*places"]:
    """The chance that a team scores within 10 s of receiving the ball at each point.

    Fitted on the Wyscout events of Pappalardo et al. (2019), CC BY 4.0.

    Args:
        points: Metres from the centre spot, attacking towards +x. A point beyond the lines counts
            as the nearest one on them. A NaN point gives NaN, with a gradient of zero.
        pitch_length: In metres. The goal is at half of it.

    >>> halfway, penalty_spot = threat([[0, 0], [41.5, 0]])
    >>> bool(halfway < 0.01 < 0.1 < penalty_spot)
    True
    """
    return _threat(as_points(points), pitch_length)


def as_points(points: Real[ArrayLike, "*places xy"] | list | tuple) -> Float[Array, "*places 2"]:
    """The points as a floating array, refused unless its last axis is x and y."""
    array = jnp.asarray(points, float)
    if array.shape[-1:] != (2,):
        raise JaxfootError(f"`points=` must have shape (..., 2), for x and y, not {array.shape}.")
    return array


def goal_basis(
    points: Float[Array, "*places 2"], pitch_length: Real[ArrayLike, ""], shape: tuple[int, ...]
) -> Float[Array, "*places distances bearings"]:
    """Products of Chebyshev polynomials in the log distance to goal and in the bearing's cosine."""
    depth = jnp.clip(pitch_length / 2 - points[..., 0], 0, FITTED_PITCH.length)
    across = jnp.clip(points[..., 1], -FITTED_PITCH.width / 2, FITTED_PITCH.width / 2)
    distance = jnp.sqrt((depth + _SOFTENING) ** 2 + across**2)
    far = jnp.log(distance / _SOFTENING) / np.log(FITTED_PITCH.length / _SOFTENING)
    central = (depth + _SOFTENING) / distance
    return _chebyshev(far, shape[0])[..., :, None] * _chebyshev(central, shape[1])[..., None, :]


@jax.jit
def _threat(
    points: Float[Array, "*places 2"], pitch_length: Real[ArrayLike, ""]
) -> Float[Array, "*places"]:
    unknown = jnp.isnan(points)
    basis = goal_basis(jnp.where(unknown, 0, points), pitch_length, _WEIGHTS.shape)
    log_odds = (basis * jnp.broadcast_to(_WEIGHTS, basis.shape)).sum((-2, -1))
    return jnp.where(unknown.any(-1), jnp.nan, jax.nn.sigmoid(log_odds))


def _chebyshev(share: Float[Array, "*places"], count: int) -> Float[Array, "*places count"]:
    terms = [jnp.ones_like(share), 2 * share - 1]
    while len(terms) < count:
        terms.append(2 * terms[1] * terms[-1] - terms[-2])
    return jnp.stack(terms[:count], -1)
