"""The compiled calls that forecast and sample: one array to the device, and one back."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, PRNGKeyArray, UInt32

from jaxfoot.forecast.parcels import Parcel, Weights
from jaxfoot.forecast.traces import call_traced_once
from jaxfoot.kernels.devices import Tuning, tuning
from jaxfoot.models.functions import Params, State, predict_scene
from jaxfoot.models.network import Network
from jaxfoot.models.registry import is_built_in
from jaxfoot.models.rollout import roll_out
from jaxfoot.models.scene import Prediction, Scene


@dataclass(frozen=True)
class Predicting:
    """The fields of a `Prediction`. Scenarios cost time only when asked for."""

    network: Network
    scenarios: bool
    is_small: bool

    def __call__(self, params: Params, state: State, scene: Scene, seed: Array) -> tuple:
        prediction = predict_scene(self.network, params, state, scene, _key(seed))
        return tuple(prediction if self.scenarios else Prediction(*prediction[:2]))


@dataclass(frozen=True)
class Drawing:
    """The fields of so many a `Future`, from the `first` on. Each depends on its number alone."""

    network: Network
    count: int
    steps: int

    def __call__(
        self, params: Params, state: State, scene: Scene, seed: Array, first: Array
    ) -> tuple:
        def numbered(number: Array) -> tuple:
            key = jax.random.fold_in(_key(seed), number)
            return tuple(roll_out(self.network, params, state, scene, key, self.steps))

        return jax.vmap(numbered)(first + jnp.arange(self.count))


Job = Predicting | Drawing


def run(job: Job, weights: Weights, cases: Parcel) -> Parcel:
    """Do the job for each row of arguments, from the host to the host."""
    results = compiled(job, tuning())(weights, cases)
    return Parcel(np.asarray(results.words), results.layout)


@lru_cache(maxsize=256)
def compiled(job: Job, choices: Tuning) -> Any:
    """The job as a jitted function of `Weights` and a `Parcel` of cases."""

    def for_each_case(weights: Weights, cases: Parcel) -> Parcel:
        structure: Any
        arrays, structure = jax.tree.flatten((weights, cases))

        def of_arrays(*arrays: Array) -> tuple:
            variables, rows = (part.opened() for part in structure.unflatten(arrays))
            return map_scenes(lambda case: job(*variables, *case), rows)

        if not is_built_in(job.network):  # There is no telling when a user's code has changed.
            return Parcel.of(of_arrays(*arrays))
        return Parcel.of(call_traced_once(of_arrays, repr((job, structure)), *arrays))

    extra = choices.small_network_options if isinstance(job, Predicting) and job.is_small else ()
    return jax.jit(for_each_case, compiler_options=dict(choices.compiler_options + extra))


def map_scenes(function: Callable[[Any], Any], batch: Any) -> Any:
    """`vmap` over the leading axis, in chunks that suit the device."""
    scenes, chunk = len(jax.tree.leaves(batch)[0]), tuning().scenes_per_chunk
    if scenes == 1:
        return jax.tree.map(lambda x: x[None], function(jax.tree.map(lambda x: x[0], batch)))
    if scenes <= chunk:
        return jax.vmap(function)(batch)
    return jax.lax.map(function, batch, batch_size=chunk if chunk > 1 else None)


def _key(words: UInt32[Array, " 2"]) -> PRNGKeyArray:
    return jax.random.wrap_key_data(words, impl="threefry2x32")
