"""Recognising a softmax, which JAX spells out and runtimes have one quick kernel for."""

from collections.abc import Callable, Mapping
from typing import Any

from jax.extend.core import Literal

from jaxfoot.forecast.export.translation.graph import Graph
from jaxfoot.forecast.export.translation.values import Value


def fused_softmax(
    graph: Graph, equation: Any, makers: Mapping[Any, Any], read: Callable[[Any], Value]
) -> list[Value] | None:
    """The result of an equation that is `exp(x - shift) / sum(exp(x - shift))` along one axis."""

    def maker(atom: Any, primitive: str) -> Any:
        found = None if isinstance(atom, Literal) else makers.get(atom)
        return found if found and found.primitive.name == primitive else None

    if not (
        equation.primitive.name == "div"
        and (power := maker(equation.invars[0], "exp"))
        and (shifted := maker(power.invars[0], "sub"))
        and (spread := maker(equation.invars[1], "broadcast_in_dim"))
        and (total := maker(spread.invars[0], "reduce_sum"))
        and total.invars[0] is equation.invars[0]
    ):
        return None
    (x, shift), axes = map(read, shifted.invars), total.params["axes"]
    others = tuple(axis for axis in range(x.ndim) if axis not in axes)
    if (
        len(axes) != 1
        or x.is_constant
        or x.shape != equation.outvars[0].aval.shape
        or tuple(spread.params["broadcast_dimensions"]) != others
        or (shift.ndim and shift.stored[axes[0]] != 1)
    ):
        return None
    return [Value.tensor(graph.op("Softmax", x, axis=int(axes[0])), x.dtype, x.shape)]
