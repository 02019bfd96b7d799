"""Twenty joint futures of one scene, host to host, with as many agents as in scoring."""

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from jaxfoot.forecast import Model
from jaxfoot.forecast.batching import sample_batch, sample_many
from jaxfoot.kernels.devices import tuning
from jaxfoot.models import Network
from jaxfoot.testing.latency import complete_scenes, with_timing_weights
from jaxfoot.testing.timing import Side

SAMPLES = 20


def in_one_call(label: str, model: Model) -> Side:
    """The compiled call that `forecast` and `evaluate` draw their samples with."""
    arguments, steps = _arguments(model), model.network.horizon
    return Side(label, lambda: sample_many(*arguments, SAMPLES, steps).positions[0])


def ways(label: str, network: Network) -> list[Side]:
    """The opponent's samples as one batch, and as a batch for each core."""
    model, parts = with_timing_weights(network), math.gcd(tuning().calls_at_once, SAMPLES)
    arguments, size = _arguments(model), SAMPLES // parts

    def batch_from(first: int) -> np.ndarray:
        drawn = sample_batch(*arguments, np.array([first]), size, network.horizon)
        return np.asarray(drawn.positions)[0]

    def shared_out() -> np.ndarray:
        with ThreadPoolExecutor(parts) as threads:
            return np.concatenate(list(threads.map(batch_from, range(0, SAMPLES, size))))

    others = [Side(f"{label}, in {parts} batches at once", shared_out)] if parts > 1 else []
    return [in_one_call(label, model), *others]


def _arguments(model: Model) -> tuple:
    scene = complete_scenes(model.network, 1, model.protocol.usual_agents)
    return model.network, model.params, model.state, scene, np.zeros((1, 2), np.uint32)
