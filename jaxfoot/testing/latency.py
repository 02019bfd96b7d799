"""The time from scenes on the host to forecasts on the host, beside baller2vec++."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Any

import jax
import numpy as np

from jaxfoot.errors import JaxfootError
from jaxfoot.forecast.model import Model
from jaxfoot.forecast.parcels import Parcel
from jaxfoot.forecast.programs import compiled
from jaxfoot.kernels.devices import tuning
from jaxfoot.models.baller2vec import Baller2vec
from jaxfoot.models.functions import initial_variables
from jaxfoot.models.network import Network
from jaxfoot.models.protocol import MOST_AGENTS
from jaxfoot.models.registry import Architecture, build, given_sizes
from jaxfoot.models.scene import Scene
from jaxfoot.testing.randomised import random_scene
from jaxfoot.testing.timing import Side, take_turns

MOST_SCENES = 4096
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Latency:
    """One batch size and number of agents. Times are seconds for the whole batch."""

    batch: int
    agents: int
    median_s: float
    p95_s: float
    compile_s: float
    baller2vec_s: float
    ratio: float
    """How many times as long baller2vec++ takes."""


def measure_latency(
    model: Model | Architecture,
    batches: Iterable[int] = (1, 4),
    agents: Iterable[int] | None = None,
    *,
    seconds: float = 1.0,
    opponent: Network | None = None,
) -> list[Latency]:
    """Time a network in turns with a jitted baller2vec++ that has the same protocol.

    Args:
        model: A trained model, or a network, whose random weights take just as long.
        batches: The numbers of scenes in a call.
        agents: The numbers of agents in a scene. By default the network's own, and about half.
        seconds: Of timed calls for each side of each row, beyond three calls at least.
        opponent: Another network to take the place of baller2vec++ at `paper`'s size.
    """
    ours = model if isinstance(model, Model) else with_timing_weights(build(model))
    protocol, batches = ours.protocol, list(batches)
    usual = [protocol.usual_agents] if protocol.agents else [11, protocol.usual_agents]
    counts = usual if agents is None else list(agents)
    for name, sizes, most in ("batch", batches, MOST_SCENES), ("agents", counts, MOST_AGENTS):
        if not sizes or not all(1 <= size <= most for size in sizes):
            raise JaxfootError(f"Give {name} sizes from 1 to {most}, not {sizes}.")
    alike = given_sizes(protocol.rate, max(protocol.history, 2), protocol.horizon)
    theirs, rows = with_timing_weights(build(opponent or Baller2vec(), alike)), []
    for count in counts:
        for batch in batches:
            logger.info("Timing %d scene(s) of %d agents...", batch, count)
            mine, other = (forecasting(each.arch, each, batch, count) for each in (ours, theirs))
            take_turns([mine, other], seconds, rounds=3)
            times = mine.median_s, mine.p95_s, mine.compile_s, other.median_s
            rows.append(Latency(batch, count, *times, other.median_s / mine.median_s))
    return rows


def forecasting(label: str, model: Model, count: int, agents: int) -> Side:
    """One side of a comparison: the compiled call that jaxfoot itself forecasts with."""
    seeds, size = np.zeros((count, 2), np.uint32), _call_size(count)
    scenes = complete_scenes(model.network, count, agents)

    def working_bytes() -> int:
        one_call = Parcel.of(jax.tree.map(lambda x: x[:size], (scenes, seeds)))
        program = compiled(model.runner.predicting(), tuning())
        memory = program.lower(model.runner.weights(), one_call).compile().memory_analysis()
        return min(tuning().calls_at_once, count // size) * memory.temp_size_in_bytes

    def call() -> object:
        return model.runner.predict(scenes, seeds, per_call=size)

    return Side(label, call, working_bytes=working_bytes)


def complete_scenes(network: Network, count: int, agents: int) -> Scene:
    """A batch on the host, with complete histories and no future known."""
    lengths = network.history, network.horizon
    each = [random_scene(seed, agents, "mp", *lengths, unseen=0) for seed in range(count)]
    return Scene(*(np.stack(part) for part in zip(*each, strict=True)))


@cache
def with_timing_weights(network: Network) -> Model:
    """Weights of an ordinary size, drawn on the host so that nothing is compiled for them."""
    params, state = initial_variables.eval_shape(network)
    random = np.random.default_rng(0)

    def draw(path: tuple, leaf: Any) -> np.ndarray:
        spread = leaf.shape[0] ** -0.5 if leaf.ndim > 1 else 0.1
        return random.normal(path[-1].key == "scale", spread, leaf.shape).astype(leaf.dtype)

    state = jax.tree.map(lambda leaf: np.ones(leaf.shape, leaf.dtype), state)
    return Model(network, *jax.device_put((jax.tree.map_with_path(draw, params), state)))


def _call_size(count: int) -> int:
    """Scenes for each call, such that none is padding and every core has some."""
    most = min(tuning().scenes_per_call, -(-count // tuning().calls_at_once))
    return max(size for size in range(1, most + 1) if count % size == 0)
