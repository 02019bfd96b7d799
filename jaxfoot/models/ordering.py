"""A fixed order of agents, for the baselines that are not equivariant."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Int

from jaxfoot.models.scene import ROLES, Scene, last_seen


def line_up(scene: Scene, history: int) -> Int[Array, " agents"]:
    """Agents by role, then from back to front where last seen; those never seen come last."""
    last, frame = jax.vmap(last_seen)(scene.positions[:, :history], scene.known[:, :history])
    return jnp.lexsort((last[:, 1], last[:, 0], jnp.where(frame >= 0, scene.role, ROLES)))


def in_order(scene: Scene, order: Int[Array, " agents"]) -> Scene:
    """The scene with its agents in that order, and zero for whatever is not known."""
    return Scene(*(jnp.asarray(part)[order] for part in scene)).zeroed()
