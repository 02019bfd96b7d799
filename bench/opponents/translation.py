"""Our network, its weights and its scenes, as the other runtimes are given them."""

from typing import Any

import numpy as np

from bench.opponents.problem import Problem, Sizes
from jaxfoot.models import Paper
from jaxfoot.models.blocks import time_encoding
from jaxfoot.testing.latency import complete_scenes, with_timing_weights

_NAMES = {
    "self_in": "self_attn.in_proj_",
    "self_out": "self_attn.out_proj.",
    "self_norm": "norm1.",
    "cross_out": "multihead_attn.out_proj.",
    "cross_norm": "norm2.",
    "feed_in": "linear1.",
    "feed_out": "linear2.",
}


def problem_for(network: Paper, count: int, agents: int) -> Problem:
    """With the weights and scenes that our side is timed on."""
    sizes = Sizes(*(getattr(network, name) for name in Sizes._fields))
    weights = _state(with_timing_weights(network).params, network.heads)
    weights["encoding"] = np.asarray(time_encoding(network.history, network.width))
    return Problem(sizes, weights, list(complete_scenes(network, count, agents)))


def _state(params: dict[str, Any], heads: int) -> dict[str, np.ndarray]:
    """Our weights under PyTorch's names."""
    layers: dict[str, list[dict[str, Any]]] = {}
    for name, block in params.items():
        if "kernel" in block:
            layers[f"{name}."] = [block]
            continue
        layers |= {f"{name}.{_NAMES[part]}": [block[part]] for part in block if part in _NAMES}
        layers[f"{name}.norm{3 if 'cross_in' in block else 2}."] = [block["feed_norm"]]
        if "cross_in" in block:
            layers[f"{name}.multihead_attn.in_proj_"] = [block["cross_query"], block["cross_in"]]
    width = len(params["embed_out"]["bias"])
    # Our heads take a projection's columns in turn, and PyTorch's take them in runs.
    by_head = np.arange(3 * width).reshape(3, -1, heads).swapaxes(1, 2).ravel()
    state = {}
    for prefix, parts in layers.items():
        weight = np.concatenate([np.asarray(p.get("kernel", p.get("scale"))).T for p in parts])
        bias = np.concatenate([part["bias"] for part in parts])
        if prefix.endswith("in_proj_"):
            weight, bias = weight[by_head], bias[by_head]
        elif prefix.endswith("out_proj."):
            weight = weight[:, by_head[:width]]
        state[f"{prefix}weight"] = np.ascontiguousarray(weight)
        state[f"{prefix}bias"] = bias
    return state
