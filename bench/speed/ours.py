"""Our side of each row: the compiled functions that jaxfoot itself forecasts and trains with."""

import math
from typing import Any

import jax
import numpy as np
from jax.sharding import Mesh

from jaxfoot.forecast import Model, load
from jaxfoot.kernels.devices import tuning
from jaxfoot.models import Baller2vec, Network, Scene
from jaxfoot.models.functions import Params
from jaxfoot.synthetic import simulate
from jaxfoot.testing import latency
from jaxfoot.testing.latency import complete_scenes, with_timing_weights
from jaxfoot.testing.timing import Side
from jaxfoot.training.dispatch import Recipe
from jaxfoot.training.settings import Settings
from jaxfoot.training.sharding import AXES, Parts, on_every_device
from jaxfoot.training.timeline import from_match


def on_cpu() -> bool:
    return jax.default_backend() == "cpu"


def steps_per_call() -> int:
    """As in training on an accelerator. A CPU's step is long enough to time alone."""
    return 1 if on_cpu() else tuning().steps_per_dispatch


def weights_for(network: Network) -> Params:
    return with_timing_weights(network).params


def forecasting(label: str, network: Network, count: int, agents: int) -> Side:
    """As `jaxfoot latency` times it."""
    return latency.forecasting(label, with_timing_weights(network), count, agents)


class _Idle(Network):
    """Reads every weight that it is given, and does next to nothing with them."""

    def __call__(self, scene: Scene, train: bool = False) -> Any:
        weights = jax.tree.leaves(self.variables)
        return scene.positions[:, -self.horizon :] * scene.known[0, 0] + scene.role[0] * sum(
            weight.ravel()[0] for weight in weights
        )


def call_overhead() -> tuple[Side, Side]:
    """A call with `fast`'s weights and no work: ours, and a plain `jit` of the same function."""
    params = {name: part for name, part in load().params.items() if name != "sampler"}
    model, scenes = Model(_Idle(), params), complete_scenes(_Idle(), 1, 21)
    plain = jax.jit(jax.vmap(_Idle().apply, (None, 0)))
    return (
        latency.forecasting("packed", model, 1, 21),
        Side("plain jit", lambda: np.asarray(plain({"params": params}, scenes))),
    )


def teacher_forcing(label: str, network: Baller2vec, agents: int) -> Side:
    """baller2vec++'s one pass over a scene whose future it is told."""
    positions, known, role = (part[0] for part in complete_scenes(network, 1, agents))
    arguments = {"params": weights_for(network)}, Scene(positions, np.ones_like(known), role)
    one_pass = jax.jit(
        lambda *arguments: network.apply(*arguments, method="teacher_forced"),
        compiler_options=dict(tuning().compiler_options),
    )
    return Side(
        label,
        lambda: np.asarray(one_pass(*arguments)),
        working_bytes=lambda: _working_bytes(one_pass, *arguments),
    )


def forecasting_a_match(label: str, network: Network) -> Side:
    """`model.forecast`, from a loaded match to its result."""
    model, match = with_timing_weights(network), simulate(minutes=2).match
    return Side(label, lambda: model.forecast(match, period=1, at=12.0))


def training(label: str, network: Network, batch: int, **settings: Any) -> Side:
    """A whole step on one GPU or all cores: draw windows, take the gradient, clip and update."""
    chosen = Settings(batch=batch, steps=10**9, **settings)
    devices = jax.devices()[: math.gcd(jax.device_count(), batch) if on_cpu() else 1]
    mesh = Mesh(np.array([devices]), AXES)
    timeline, recipe = (
        from_match(simulate(minutes=4).match, network.protocol),
        Recipe(network, chosen),
    )
    part = Parts([timeline], network.protocol, chosen.device_megabytes, mesh).placed(0)
    state = on_every_device(recipe.first_state((weights_for(network), {})), mesh)
    step = recipe.compiled(mesh, steps_per_call())

    def call() -> np.ndarray:
        nonlocal state
        state, figures = step(state, part)
        return np.asarray(figures["loss"])

    return Side(
        label, call, steps_per_call(), lambda: mesh.size * _working_bytes(step, state, part)
    )


def _working_bytes(function: Any, *arguments: Any) -> int:
    return function.lower(*arguments).compile().memory_analysis().temp_size_in_bytes
