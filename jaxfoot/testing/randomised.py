"""Scenes and weights drawn at random, for checks and timings."""

from collections.abc import Callable

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

from jaxfoot.forecast.model import Model
from jaxfoot.models.functions import initial_variables
from jaxfoot.models.network import Network
from jaxfoot.models.protocol import PAPER_HISTORY, PAPER_HORIZON, PAPER_RATE
from jaxfoot.models.scene import ATTACKER, BALL, DEFENDER, ROLES, Scene
from jaxfoot.scenes.tasks import GIVEN_ROLES, checked


def random_scene(
    seed: int = 0,
    agents: int = 21,
    task: str = "mp",
    history: int = PAPER_HISTORY,
    horizon: int = PAPER_HORIZON,
    *,
    rate: float = PAPER_RATE,
    absent: int = 0,
    unseen: float = 0.1,
) -> Scene:
    """A ball and two teams that wander. From seven agents up, each team has a goalkeeper.

    The true positions stay under the mask, where a network that cheats would find them.

    Args:
        seed: Decides every draw.
        agents: How many there are, the ball and the absent included.
        task: Whose futures are known.
        history: Observed frames.
        horizon: Predicted frames.
        rate: Frames a second.
        absent: So many players are never seen.
        unseen: The share of the other positions that are not seen.

    >>> scene = random_scene(agents=7, absent=1)
    >>> scene.role.tolist(), int(scene.known.any(axis=1).sum())
    ([0, 1, 2, 1, 2, 3, 4], 6)
    """
    random, frames = np.random.default_rng(seed), history + horizon
    pushes = random.normal(0, 0.75 / rate**0.5, (agents, frames, 2))
    velocity = random.normal(0, 2, (agents, 1, 2)) + pushes.cumsum(1)
    positions = random.uniform(-25, 25, (agents, 1, 2)) + velocity.cumsum(1) / rate
    role = np.append(BALL, np.resize([ATTACKER, DEFENDER], agents - 1))
    if agents >= 7:
        role[-2:] = ROLES - 2, ROLES - 1
    known = random.random((agents, frames)) >= unseen
    known[:, history:] &= GIVEN_ROLES[checked(task)][role, None]
    known[1 + random.permutation(agents - 1)[:absent]] = False
    return Scene(jnp.asarray(positions, jnp.float32), jnp.asarray(known), jnp.asarray(role))


def random_model(network: Network, seed: int = 0) -> Model:
    """The network with random weights. None is zero, since zeros would hide a fault."""
    params, state = initial_variables(network, seed)
    random = np.random.default_rng(seed)
    params = jax.tree.map(
        lambda x: np.asarray(x) + random.normal(0, 0.05, x.shape).astype(x.dtype), params
    )
    return Model(network, jax.device_put(params), state)


def with_random_weights(
    network: Network, seed: int = 0
) -> Callable[[Scene], Float[Array, "agents horizon 2"]]:
    """The forecast of `random_model`, as a compiled function of a scene."""
    model = random_model(network, seed)
    apply = jax.jit(model.apply)
    return lambda scene: apply(model.params, scene)
