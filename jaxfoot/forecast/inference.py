"""Running a network over scenes, at a few fixed shapes so that nothing compiles twice."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import jax
import numpy as np

from jaxfoot.devices import COMPILER_OPTIONS, tuning
from jaxfoot.models.interface import Network, Prediction, Scene

Params = dict[str, Any]


def map_scenes(function: Any, batch: Any) -> Any:
    """`vmap` over the leading axis, in chunks that suit the device."""
    scenes, chunk = len(jax.tree.leaves(batch)[0]), tuning().scenes_per_chunk
    if scenes == 1:
        return jax.tree.map(lambda x: x[None], function(jax.tree.map(lambda x: x[0], batch)))
    if scenes <= chunk:
        return jax.vmap(function)(batch)
    return jax.lax.map(function, batch, batch_size=chunk if chunk > 1 else None)


@partial(jax.jit, static_argnames=("network", "scenarios"), compiler_options=COMPILER_OPTIONS)
def predict_batch(
    network: Network, params: Params, scenes: Scene, scenarios: bool = False
) -> Prediction:
    """One compiled call on a batch of scenes. Scenarios cost time only when asked for."""

    def predict_one(scene: Scene) -> Prediction:
        prediction: Any = network.apply({"params": params}, scene, method="predict")
        return prediction if scenarios else Prediction(prediction.positions, prediction.radius)

    return map_scenes(predict_one, scenes)


def predict(network: Network, params: Params, scenes: Scene, scenarios: bool = False) -> Any:
    """A `Prediction` of NumPy arrays for any number of scenes."""
    count = len(scenes.role)
    if count == 1:
        return jax.tree.map(np.asarray, predict_batch(network, params, scenes, scenarios))
    size = tuning().scenes_per_call

    def call(start: int) -> Prediction:
        chosen = np.minimum(np.arange(start, start + size), count - 1)
        batch = Scene(*(array[chosen] for array in scenes))
        return jax.tree.map(np.asarray, predict_batch(network, params, batch, scenarios))

    with ThreadPoolExecutor(tuning().calls_at_once) as threads:
        parts = list(threads.map(call, range(0, count, size)))
    return jax.tree.map(lambda *pieces: np.concatenate(pieces)[:count], *parts)
