"""A network's multiplications and additions, and how many of them this machine can do."""

import math
from typing import Any

import jax
import jax.numpy as jnp
from jax.interpreters.partial_eval import dce_jaxpr

from bench.speed.ours import on_cpu, weights_for
from jaxfoot.models import Network, Scene
from jaxfoot.testing.latency import complete_scenes
from jaxfoot.testing.timing import Side, take_turns


def forward_operations(network: Network, agents: int) -> int:
    """Those of one forecast's matrix products and attention. Softmax and norms do not count."""
    scene = Scene(*(part[0] for part in complete_scenes(network, 1, agents)))
    traced = jax.make_jaxpr(network.apply)({"params": weights_for(network)}, scene)
    return _count(dce_jaxpr(traced.jaxpr, [True])[0])


def _count(jaxpr: Any) -> int:
    total = 0
    for equation in jaxpr.eqns:
        shapes = [variable.aval.shape for variable in equation.invars]
        if equation.primitive.name == "dot_general":
            (summed, _), _ = equation.params["dimension_numbers"]
            depth = math.prod(shapes[0][axis] for axis in summed)
            total += 2 * depth * equation.outvars[0].aval.size
        elif equation.params.get("name") in ("attend_narrow_heads", "attend_few_heads"):
            total += 4 * equation.outvars[0].aval.size * shapes[1][-3]
        else:
            inner = (getattr(value, "jaxpr", value) for value in equation.params.values())
            each = sum(_count(part) for part in inner if hasattr(part, "eqns"))
            total += each * equation.params.get("length", 1)
    return total


def matrix_peak(dtype: str, seconds: float) -> float:
    """Operations a second in the quickest of many large square matrix products."""
    sizes, multiply = (1024, 2048) if on_cpu() else (4096, 8192), jax.jit(jnp.matmul)

    def side(size: int) -> Side:
        matrix = jax.random.normal(jax.random.key(0), (size, size), dtype)
        return Side(str(size), lambda: multiply(matrix, matrix).block_until_ready())

    sides = [side(size) for size in sizes]
    take_turns(sides, seconds)
    return max(2 * int(side.label) ** 3 / min(side.samples) for side in sides)
