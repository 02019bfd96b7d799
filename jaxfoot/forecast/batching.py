"""Running a network over scenes, at a few fixed shapes so that nothing compiles twice."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from typing import Any

import jax
import numpy as np
from jaxtyping import Array, UInt32

from jaxfoot.kernels.devices import COMPILER_OPTIONS, tuning
from jaxfoot.models.functions import Params, State, predict_scene
from jaxfoot.models.network import Network
from jaxfoot.models.scene import AnyArray, Prediction, Scene

Seeds = UInt32[AnyArray, "scenes 2"]
"""The two words of each scene's random key."""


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
        key = jax.random.wrap_key_data(case[1], impl="threefry2x32")
        prediction = predict_scene(network, params, state, case[0], key)
        return prediction if scenarios else Prediction(prediction.positions, prediction.radius)

    return map_scenes(predict_one, (scenes, seeds))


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

    def call(batch: tuple[Scene, Seeds]) -> Prediction:
        return jax.tree.map(np.asarray, predict_batch(network, params, state, *batch, scenarios))

    count = len(seeds)
    size = 1 if count == 1 else scenes_per_call or tuning().scenes_per_call
    if count == size:
        return call((scenes, seeds))

    def call_from(start: int) -> Prediction:
        chosen = np.minimum(np.arange(start, start + size), count - 1)
        return call(jax.tree.map(lambda array: array[chosen], (scenes, seeds)))

    with ThreadPoolExecutor(tuning().calls_at_once) as threads:
        jobs = [threads.submit(copy_context().run, call_from, i) for i in range(0, count, size)]
    parts = [job.result() for job in jobs]
    return jax.tree.map(lambda *pieces: np.concatenate(pieces)[:count], *parts)
