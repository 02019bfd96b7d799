"""Property checks that users can run on their own models."""

from collections.abc import Callable
from typing import Any

import chex
import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

from jaxfoot.forecast.tasks import GIVEN_ROLES, TASKS, checked
from jaxfoot.models.interface import ATTACKER, BALL, DEFENDER, FRAME_SECONDS, Network, Scene

Forecaster = Callable[[Scene], Float[Array, "agents ..."]]


def random_scene(
    seed: int = 0, agents: int = 21, task: str = "mp", history: int = 35, horizon: int = 25
) -> Scene:
    """A ball and two teams that wander, with a tenth of the frames unseen."""
    random = np.random.default_rng(seed)
    frames = history + horizon
    velocity = random.normal(0, 2, (agents, 1, 2)) + random.normal(
        0, 0.3, (agents, frames, 2)
    ).cumsum(1)
    positions = random.uniform(-25, 25, (agents, 1, 2)) + velocity.cumsum(1) * FRAME_SECONDS
    role = np.append(BALL, np.resize([ATTACKER, DEFENDER], agents - 1))
    known = random.random((agents, frames)) > 0.1
    known[:, history:] &= GIVEN_ROLES[checked(task)][role, None]
    return Scene(jnp.asarray(positions, jnp.float32), jnp.asarray(known), jnp.asarray(role))


def with_random_weights(network: Network, seed: int = 0) -> Forecaster:
    """A network as a function of a scene. No weight is zero, since zeros would hide a fault."""
    scene = random_scene(history=network.history, horizon=network.horizon)
    random = np.random.default_rng(seed)
    variables = jax.tree.map(
        lambda x: np.asarray(x) + random.normal(0, 0.05, x.shape).astype(x.dtype),
        jax.jit(network.init)(jax.random.key(seed), scene),
    )
    apply: Any = jax.jit(network.apply)
    return lambda scene: apply(variables, scene)


def assert_permutation_equivariant(
    forecaster: Forecaster | Network, scene: Scene | None = None, seed: int = 0, atol: float = 1e-3
) -> None:
    """Raise `AssertionError` unless reordering the agents reorders the output in the same way.

    Without a scene, random ones are tried for all five tasks.
    """
    lengths = {}
    if isinstance(forecaster, Network):
        lengths = {"history": forecaster.history, "horizon": forecaster.horizon}
        forecaster = with_random_weights(forecaster, seed)
    random = np.random.default_rng(seed)
    for case in [scene] if scene else [random_scene(seed, task=task, **lengths) for task in TASKS]:
        # One cycle through all agents, so that none stays in place.
        cycle = random.permutation(len(case.role))
        order = np.roll(cycle, 1)[np.argsort(cycle)]
        with jax.default_matmul_precision("highest"):
            expected = forecaster(case)[order]
            actual = forecaster(Scene(*(array[order] for array in case)))
        chex.assert_tree_all_finite(expected)
        np.testing.assert_allclose(
            actual, expected, rtol=0, atol=atol, err_msg="Reordering agents changed their forecasts"
        )
