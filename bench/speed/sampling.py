"""Twenty joint futures of one scene, host to host, with as many agents as in scoring."""

import math

import numpy as np

from jaxfoot.forecast import Model
from jaxfoot.kernels.devices import tuning
from jaxfoot.models import Network
from jaxfoot.testing.latency import complete_scenes, with_timing_weights
from jaxfoot.testing.timing import Side

SAMPLES = 20


def in_one_call(label: str, model: Model, count: int = SAMPLES) -> Side:
    """The compiled call that `forecast` and `evaluate` draw their samples with."""
    return _drawing(label, model, count, None)


def ways(label: str, network: Network) -> list[Side]:
    """The opponent's samples as one batch, and as a batch for each core."""
    model, parts = with_timing_weights(network), math.gcd(tuning().calls_at_once, SAMPLES)
    shared_out = _drawing(f"{label}, in {parts} batches at once", model, SAMPLES, SAMPLES // parts)
    return [in_one_call(label, model), *[shared_out] * (parts > 1)]


def _drawing(label: str, model: Model, count: int, per_call: int | None) -> Side:
    scene = complete_scenes(model.network, 1, model.protocol.usual_agents)
    arguments = scene, np.zeros((1, 2), np.uint32), count, model.network.horizon, per_call
    return Side(label, lambda: model.runner.sample(*arguments).positions[0])
