"""Running a network over scenes, at a few fixed shapes so that nothing compiles twice."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from typing import Any, TypeVar

import jax
import numpy as np
from jaxtyping import Int, UInt32

from jaxfoot.forecast.holders import holder_of
from jaxfoot.forecast.parcels import Parcel, Weights
from jaxfoot.forecast.programs import Drawing, Predicting, run
from jaxfoot.kernels.devices import SMALL_NETWORK, host_for_one_scene, tuning
from jaxfoot.models.functions import Params, State
from jaxfoot.models.network import Network
from jaxfoot.models.protocol import Protocol
from jaxfoot.models.scene import AnyArray, Future, Prediction, Scene
from jaxfoot.models.touches import who_has_ball
from jaxfoot.runtime import CORES

Seeds = UInt32[AnyArray, "scenes 2"]
"""The two words of each scene's random key."""
USUAL_SAMPLES = 20
"""Samples are drawn in multiples of this, so that another number compiles nothing."""
Item = TypeVar("Item")
Result = TypeVar("Result")
_BATCHES_AT_ONCE = min(CORES, 4)
"""NumPy cuts and scores a batch of windows on one core, while the network uses them all."""


class Runner:
    """A network with its weights laid out for calls from the host, which get NumPy arrays."""

    def __init__(self, network: Network, params: Params, state: State) -> None:
        self.network, self._variables = network, (params, state)
        self._packed: dict[Any, tuple[Any, Weights]] = {}
        self._size = sum(map(np.size, jax.tree.leaves(params)))

    def weights(self, device: Any = None) -> Weights:
        """Packed once, and again if one of them has been replaced."""
        before, weights = self._packed.get(device, (None, None))
        # Dictionaries compare the very same arrays in no time, and refuse to compare others.
        with suppress(ValueError, TypeError):
            if weights and before == self._variables:
                return weights
        weights = Weights.of(self._variables, device)
        self._packed[device] = jax.tree.map(lambda x: x, self._variables), weights
        return weights

    def predicting(self, scenarios: bool = False) -> Predicting:
        return Predicting(self.network, scenarios, self._size < SMALL_NETWORK)

    def predict(
        self, scenes: Scene, seeds: Seeds, scenarios: bool = False, per_call: int | None = None
    ) -> Prediction:
        """For any number of scenes."""
        job, cases = self.predicting(scenarios), Parcel.of((scenes, seeds))
        if len(seeds) == 1 and job.is_small and (host := host_for_one_scene()):
            with jax.default_device(host):
                return Prediction(*run(job, self.weights(host), cases).opened())
        # A baseline does so little that eight scenes would not pay for their call.
        per_call = per_call or max(tuning().scenes_per_call, 0 if self._size else 64)
        return Prediction(*_in_calls(partial(run, job, self.weights()), cases, per_call))

    def sample(
        self, scenes: Scene, seeds: Seeds, count: int, steps: int, per_call: int | None = None
    ) -> Future:
        """With axes for scenes and samples in front."""
        per_call = per_call or tuning().samples_per_call
        size = min(per_call, -(-count // USUAL_SAMPLES) * USUAL_SAMPLES)
        firsts = np.arange(0, count, size, dtype=np.int32)
        scene, part = np.divmod(np.arange(len(seeds) * len(firsts)), len(firsts))
        cases = Parcel.of((*jax.tree.map(lambda x: x[scene], (scenes, seeds)), firsts[part]))
        call = partial(run, Drawing(self.network, size, steps), self.weights())
        drawn = _in_calls(call, cases, per_call // size)
        return Future(*(x.reshape(len(seeds), -1, *x.shape[2:])[:, :count] for x in drawn))


def holders_in(scenes: Scene, protocol: Protocol) -> Int[np.ndarray, "scenes frames"]:
    """The agent who is on the ball in each frame of some scenes, or NOBODY."""
    cases = Parcel.of(scenes._replace(positions=scenes.positions.astype(np.float32, copy=False)))
    call = partial(_who_has_ball, rate=protocol.rate)
    return holder_of(_in_calls(lambda x: jax.device_get(call(x)), cases, tuning().scenes_per_call))


@partial(jax.jit, static_argnames="rate")
def _who_has_ball(scenes: Parcel, rate: float) -> Parcel:
    return Parcel.of(jax.vmap(lambda scene: who_has_ball(scene, rate))(scenes.opened()))


def in_threads(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int = _BATCHES_AT_ONCE
) -> list[Result]:
    """`map`, several items at a time."""
    items, context = list(items), copy_context()
    if min(len(items), threads) <= 1:
        return list(map(function, items))
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(lambda item: context.copy().run(function, item), items))


def _in_calls(call: Callable[[Parcel], Parcel], cases: Parcel, size: int) -> Any:
    """A compiled function over a parcel's rows, so many at a time or one alone."""
    count = len(cases.words)
    if count in (1, size):
        return call(cases).opened()

    def call_from(start: int) -> Parcel:
        rows = cases.words.take(range(start, start + size), axis=0, mode="clip")
        return call(Parcel(rows, cases.layout))

    parts = in_threads(call_from, range(0, count, size), tuning().calls_at_once)
    return Parcel(np.concatenate([part.words for part in parts])[:count], parts[0].layout).opened()
