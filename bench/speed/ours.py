"""Our side of each row: the compiled functions that jaxfoot itself forecasts and trains with."""

import math
from functools import cache
from typing import Any

import jax
import numpy as np
from jax.sharding import Mesh

from bench.timing import Side
from jaxfoot.devices import tuning
from jaxfoot.forecast.inference import Params, predict, predict_batch
from jaxfoot.forecast.model import Model
from jaxfoot.models import Baller2vec, Network, Scene
from jaxfoot.synthetic import simulate
from jaxfoot.testing import random_scene
from jaxfoot.training.settings import Settings
from jaxfoot.training.sharding import AXES, Parts, on_every_device
from jaxfoot.training.step import initial_state, make_step
from jaxfoot.training.timeline import from_match


def on_cpu() -> bool:
    return jax.default_backend() == "cpu"


def steps_per_call() -> int:
    """As in training on an accelerator. A CPU's step is long enough to time alone."""
    return 1 if on_cpu() else tuning().steps_per_dispatch


def scenes_for(network: Network, count: int, agents: int) -> Scene:
    """A batch on the host with complete histories and no future known."""
    lengths = {"history": network.history, "horizon": network.horizon}
    each = [random_scene(seed, agents, **lengths) for seed in range(count)]
    positions, known, role = (np.stack(part) for part in zip(*each, strict=True))
    known[:] = np.arange(known.shape[-1]) < network.history
    return Scene(positions, known, role)


@cache
def weights_for(network: Network) -> Params:
    """Random weights, which take as long as trained ones."""
    scene = random_scene(history=network.history, horizon=network.horizon)
    shapes = jax.eval_shape(network.init, jax.random.key(0), scene)["params"]
    random = np.random.default_rng(0)

    def draw(path: tuple, leaf: Any) -> np.ndarray:
        spread = leaf.shape[0] ** -0.5 if leaf.ndim > 1 else 0.1
        return random.normal(path[-1].key == "scale", spread, leaf.shape).astype(np.float32)

    return jax.device_put(jax.tree.map_with_path(draw, shapes))


def forecasting(label: str, network: Network, count: int, agents: int) -> Side:
    """From scenes on the host to forecasts on the host."""
    arguments = network, weights_for(network), scenes_for(network, count, agents)
    # On an accelerator `predict` would pad a small batch to hundreds of scenes.
    run = predict if on_cpu() else predict_batch
    calls = min(tuning().calls_at_once, -(-count // tuning().scenes_per_call))
    return Side(
        label,
        lambda: jax.tree.map(np.asarray, run(*arguments)),
        working_bytes=lambda: calls * _working_bytes(predict_batch, *arguments),
    )


def teacher_forcing(label: str, network: Baller2vec, agents: int) -> Side:
    """baller2vec++'s one pass over a scene whose future it is told."""
    positions, known, role = (part[0] for part in scenes_for(network, 1, agents))
    arguments = {"params": weights_for(network)}, Scene(positions, np.ones_like(known), role)
    one_pass = jax.jit(lambda *arguments: network.apply(*arguments, method="teacher_forced"))
    return Side(
        label,
        lambda: np.asarray(one_pass(*arguments)),
        working_bytes=lambda: _working_bytes(one_pass, *arguments),
    )


def forecasting_a_match(label: str, network: Network) -> Side:
    """`model.forecast`, from a loaded match to its result."""
    model, match = Model(label, network, weights_for(network)), simulate(minutes=2).match
    return Side(label, lambda: model.forecast(match, period=1, at=12.0))


def training(label: str, network: Network, batch: int, **settings: Any) -> Side:
    """A whole step on one GPU or all cores: draw windows, take the gradient, clip and update."""
    chosen = Settings(batch=batch, steps=10**9, **settings)
    devices = jax.devices()[: math.gcd(jax.device_count(), batch) if on_cpu() else 1]
    mesh = Mesh(np.array([devices]), AXES)
    part = Parts([from_match(simulate(minutes=4).match)], chosen.device_megabytes, mesh).placed(0)
    state = on_every_device(initial_state(network, chosen, weights_for(network)), mesh)
    step = make_step(network.clone(dtype=tuning().precision), chosen, mesh, steps_per_call())

    def call() -> np.ndarray:
        nonlocal state
        state, losses = step(state, part)
        return np.asarray(losses)

    return Side(
        label, call, steps_per_call(), lambda: mesh.size * _working_bytes(step, state, part)
    )


def _working_bytes(function: Any, *arguments: Any) -> int:
    return function.lower(*arguments).compile().memory_analysis().temp_size_in_bytes
