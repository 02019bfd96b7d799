"""An agent's trail: its latest step, and then its latest changes of step, newest first.

baller2vec++ can be shown them, since it takes far more than an hour of play to learn to find an
agent's earlier tokens by attention.
"""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from jaxfoot.models.scene import Scene, displacements, unit_steps

Trail = Float[Array, "length 2"]


def trails_of(scene: Scene, length: int) -> Float[Array, "frames agents length 2"]:
    """Every agent's trail at every frame, with zero for what is not known."""
    steps, stepped = jax.vmap(displacements, out_axes=1)(scene.positions, scene.known)
    changes, _ = jax.vmap(displacements, in_axes=1, out_axes=1)(steps, stepped)
    earlier = jnp.pad(changes, ((length, 0), (0, 0), (0, 0)))
    lagged = [earlier[length - lag :][: len(steps)] for lag in range(length - 1)]
    return jnp.stack([steps, *lagged], axis=2)[:, :, :length]


def advanced(trail: Trail, move: Float[Array, " 2"]) -> tuple[Float[Array, " 2"], Trail]:
    """The next step and trail. A move is a change of step, or with an empty trail the step."""
    step = trail[0] + move if len(trail) else move
    return step, jnp.concatenate([step[None], move[None], trail[1:]])[: len(trail)]


def trail_features(
    trails: Float[Array, "*tokens length 2"], outermost: Float[Array, "*#tokens"], rate: float
) -> Float[Array, "*tokens features"]:
    """At unit scale. A usual change is about a sixth of the `outermost` bin's."""
    changes = jnp.arcsinh(6 * trails[..., 1:, :] / outermost[..., None, None])
    scaled = jnp.concatenate([unit_steps(trails[..., :1, :], rate), changes], axis=-2)
    return scaled.reshape(*trails.shape[:-2], 2 * trails.shape[-2])
