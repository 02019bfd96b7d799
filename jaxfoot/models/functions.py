"""A network as pure functions of its variables, a scene and a key."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from flax.traverse_util import flatten_dict
from jaxtyping import PRNGKeyArray

from jaxfoot.errors import JaxfootError
from jaxfoot.models.network import Network
from jaxfoot.models.scene import Future, Prediction, Scene
from jaxfoot.models.touches import who_has_ball

Params = Mapping[str, Any]
"""The weights that training changes, as Linen nests them."""
State = Mapping[str, Any]
"""A network's other collections by name, such as `batch_stats`. Ours have none."""


def streams(key: PRNGKeyArray) -> dict[str, PRNGKeyArray]:
    """Keys for `make_rng`. Linen gives a stream of any other name the first one."""
    return dict(zip(("params", "dropout", "sample"), jax.random.split(key, 3), strict=True))


def predict_scene(
    network: Network, params: Params, state: State, scene: Scene, key: PRNGKeyArray
) -> Prediction:
    """All that the network says about one scene, after a check of the shapes on both sides."""
    _check_scene(network, scene)
    variables, scene = {"params": params, **state}, Scene(*map(jnp.asarray, scene))
    prediction: Any = network.apply(variables, scene, method="predict", rngs=streams(key))
    _check_prediction(network, scene, prediction)
    return prediction


def sample_scene(
    network: Network, params: Params, state: State, scene: Scene, key: PRNGKeyArray
) -> Future:
    """One joint future, in which given positions stand as given and somebody may have the ball."""
    _check_scene(network, scene)
    variables, scene = {"params": params, **state}, Scene(*map(jnp.asarray, scene))
    future: Any = network.apply(variables, scene, method="sample", rngs=streams(key))
    positions, has_ball = future if isinstance(future, Future) else Future(future)
    shape = len(scene.role), network.horizon
    if jnp.shape(positions) != (*shape, 2) or not (has_ball is None or has_ball.shape == shape):
        raise JaxfootError(
            f"{type(network).__name__}.sample must give positions of shape {(*shape, 2)}, and "
            f"has_ball of shape {shape} or None."
        )
    given = scene.known[:, network.history :, None] & network.sees_given_futures
    positions = jnp.where(given, scene.zeroed().positions[:, network.history :], positions)
    if has_ball is None:
        present = scene.known.any(axis=1, keepdims=True).repeat(network.horizon, axis=1)
        has_ball = who_has_ball(Scene(positions, present, scene.role), network.rate)
    return Future(positions, has_ball)


def recorded_values(network: Network, params: Params, state: State, scene: Scene) -> dict[str, Any]:
    """What the network `sow`s as `intermediates` while it forecasts, by layer."""
    _check_scene(network, scene)
    variables, rngs = {"params": params, **state}, streams(jax.random.key(0))
    _, sown = network.apply(variables, scene, method="predict", rngs=rngs, mutable="intermediates")
    layers = flatten_dict(sown.get("intermediates", {}), sep="/")
    return {name: calls[-1] for name, calls in layers.items()}


@partial(jax.jit, static_argnums=0)
def initial_variables(network: Network, seed: int | jax.Array = 0) -> tuple[Params, State]:
    """Fresh weights and state, including any that only the loss or `sample` uses."""
    shape = (network.protocol.usual_agents, network.protocol.frames)
    blank = Scene(jnp.zeros((*shape, 2)), jnp.ones(shape, bool), jnp.zeros(shape[0], jnp.int32))

    def use_everything(network: Network) -> None:
        _check_prediction(network, blank, network.predict(blank))
        if type(network).loss is not Network.loss:
            network.loss(blank, blank.positions, blank.known)
        if network.has_sampler:
            network.sample(blank)

    # This generator compiles in a fraction of the default one's time.
    key = jax.random.key(seed, impl="rbg")
    variables = dict(network.init(streams(key) | {"params": key}, method=use_everything))
    return variables.pop("params", {}), variables


def _check_scene(network: Network, scene: Scene) -> None:
    agents, frames = jnp.shape(scene.role)[-1:], network.protocol.frames
    wanted, found = [(*agents, frames, 2), (*agents, frames), agents], list(map(jnp.shape, scene))
    if found != wanted:
        raise JaxfootError(
            f"A scene for this network has positions (agents, {frames}, 2), known (agents, "
            f"{frames}) and role (agents,), not {', '.join(map(str, found))}. Its frames are "
            f"{network.history} of history and {network.horizon} of future. For a batch, use vmap."
        )


def _check_prediction(network: Network, scene: Scene, prediction: Prediction) -> None:
    agents, shape = len(scene.role), jnp.shape(prediction.positions)
    fewest = network.horizon + network.frames_read * network.fills_gaps
    steps = shape[1] if len(shape) == 3 and fewest <= shape[1] <= scene.known.shape[1] else fewest
    count = jnp.shape(prediction.scenarios)[:1] if prediction.scenarios is not None else (0,)
    wanted = [(agents, steps, 2), (agents, steps), (*count, agents, steps, 2), count]
    for name, output, expected in zip(Prediction._fields, prediction, wanted, strict=True):
        if output is not None and jnp.shape(output) != expected:
            raise JaxfootError(
                f"{type(network).__name__} gives {name} of shape {jnp.shape(output)}, but for "
                f"{agents} agents and a horizon of {network.horizon} it must be {expected}."
            )
