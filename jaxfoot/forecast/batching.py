"""Running a network over scenes, at a few fixed shapes so that nothing compiles twice."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from typing import Any

import jax
import numpy as np
from jaxtyping import Array, Int, PRNGKeyArray, UInt32

from jaxfoot.forecast.holders import holder_of
from jaxfoot.kernels.devices import COMPILER_OPTIONS, tuning
from jaxfoot.models.functions import Params, State, predict_scene
from jaxfoot.models.network import Network
from jaxfoot.models.protocol import Protocol
from jaxfoot.models.rollout import roll_out
from jaxfoot.models.scene import AnyArray, Future, Prediction, Scene
from jaxfoot.models.touches import who_has_ball

Seeds = UInt32[AnyArray, "scenes 2"]
"""The two words of each scene's random key."""
USUAL_SAMPLES = 20
"""Samples are drawn in multiples of this, so that another number compiles nothing."""


def map_scenes(function: Callable[[Any], Any], batch: Any) -> Any:
    """`vmap` over the leading axis, in chunks that suit the device."""
    scenes, chunk = len(jax.tree.leaves(batch)[0]), tuning().scenes_per_chunk
    if scenes == 1:
        return jax.tree.map(lambda x: x[None], function(jax.tree.map(lambda x: x[0], batch)))
    if scenes <= chunk:
        return jax.vmap(function)(batch)
    return jax.lax.map(function, batch, batch_size=chunk if chunk > 1 else None)


@partial(jax.jit, static_argnames=("network", "scenarios"), compiler_options=COMPILER_OPTIONS)
def predict_batch(
    network: Network, params: Params, state: State, scenes: Scene, seeds: Seeds, scenarios: bool
) -> Prediction:
    """One compiled call on a batch of scenes. Scenarios cost time only when asked for."""

    def predict_one(case: tuple[Scene, Array]) -> Prediction:
        prediction = predict_scene(network, params, state, case[0], _key(case[1]))
        return prediction if scenarios else Prediction(prediction.positions, prediction.radius)

    return map_scenes(predict_one, (scenes, seeds))


@partial(jax.jit, static_argnames=("network", "count", "steps"), compiler_options=COMPILER_OPTIONS)
def sample_batch(
    network: Network,
    params: Params,
    state: State,
    scenes: Scene,
    seeds: Seeds,
    firsts: Int[AnyArray, " scenes"],
    count: int,
    steps: int,
) -> Future:
    """So many samples of each scene, from its `firsts` on. Each depends on its number alone."""

    def sample_one(case: tuple[Scene, Array, Array]) -> Future:
        def numbered(number: Array) -> Future:
            key = jax.random.fold_in(_key(case[1]), number)
            return roll_out(network, params, state, case[0], key, steps)

        return jax.vmap(numbered)(case[2] + jax.numpy.arange(count))

    return map_scenes(sample_one, (scenes, seeds, firsts))


def predict_many(
    network: Network,
    params: Params,
    state: State,
    scenes: Scene,
    seeds: Seeds,
    scenarios: bool = False,
    scenes_per_call: int | None = None,
) -> Prediction:
    """A `Prediction` of NumPy arrays for any number of scenes."""

    def call(*batch: Any) -> Prediction:
        return predict_batch(network, params, state, *batch, scenarios)

    return _in_calls(call, (scenes, seeds), scenes_per_call or tuning().scenes_per_call)


def sample_many(
    network: Network,
    params: Params,
    state: State,
    scenes: Scene,
    seeds: Seeds,
    count: int,
    steps: int,
) -> Future:
    """A `Future` of NumPy arrays, with axes for scenes and samples in front."""
    at_once = tuning().samples_per_call
    size = min(at_once, -(-count // USUAL_SAMPLES) * USUAL_SAMPLES)
    firsts = np.arange(0, count, size)
    scene, part = np.divmod(np.arange(len(seeds) * len(firsts)), len(firsts))

    def call(scene: np.ndarray, first: np.ndarray) -> Future:
        chosen = jax.tree.map(lambda array: array[scene], (scenes, seeds))
        return sample_batch(network, params, state, *chosen, first, size, steps)

    drawn = _in_calls(call, (scene, firsts[part]), at_once // size)
    return Future(*(x.reshape(len(seeds), -1, *x.shape[2:])[:, :count] for x in drawn))


def holders_in(scenes: Scene, protocol: Protocol) -> Int[np.ndarray, "scenes frames"]:
    """The agent who is on the ball in each frame of some scenes, or NOBODY."""
    scenes = scenes._replace(positions=scenes.positions.astype(np.float32, copy=False))
    call = partial(_who_has_ball, rate=protocol.rate)
    return holder_of(_in_calls(call, (scenes,), tuning().scenes_per_call))


@partial(jax.jit, static_argnames="rate")
def _who_has_ball(scenes: Scene, rate: float) -> Array:
    return jax.vmap(lambda scene: who_has_ball(scene, rate))(scenes)


def _key(words: UInt32[Array, " 2"]) -> PRNGKeyArray:
    return jax.random.wrap_key_data(words, impl="threefry2x32")


def _in_calls(call: Callable[..., Any], arguments: tuple, size: int) -> Any:
    """A compiled function over the first axis of its arguments, so many at a time or one alone."""
    count = len(jax.tree.leaves(arguments)[0])
    if count in (1, size):
        return jax.tree.map(np.asarray, call(*arguments))

    def call_from(start: int) -> Any:
        chosen = np.minimum(np.arange(start, start + size), count - 1)
        return jax.tree.map(np.asarray, call(*jax.tree.map(lambda x: x[chosen], arguments)))

    with ThreadPoolExecutor(tuning().calls_at_once) as threads:
        jobs = [threads.submit(copy_context().run, call_from, i) for i in range(0, count, size)]
    parts = [job.result() for job in jobs]
    return jax.tree.map(lambda *pieces: np.concatenate(pieces)[:count], *parts)
