"""Rules for operations on each element by itself. They work on operands as those are stored."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxfoot.forecast.export.translation.interpreter import Rule, Translator
from jaxfoot.forecast.export.translation.values import Value

_SAME = "abs acos acosh add asin asinh atan atanh ceil cos cosh erf exp floor log mul neg sign"
_SAME += " sin sinh sqrt sub tan tanh"
_RENAMED = {"add_any": "Add", "logistic": "Sigmoid"}
_ORDERINGS = {"lt": "Less", "le": "LessOrEqual", "gt": "Greater", "ge": "GreaterOrEqual"}


def _elementwise(rule: Rule, dtype: Any = None) -> Rule:
    """The result has the type of the last operand, unless one is given."""

    def broadcasting(graph: Translator, *operands: Value, **params: Any) -> Value:
        result = rule(graph, *(x.compact for x in operands), **params)
        shape = lax.broadcast_shapes(*(x.shape for x in operands))
        if isinstance(result, Value):
            return Value(result.data, result.dtype, shape, result.stored)
        stored = lax.broadcast_shapes(*(x.stored for x in operands))
        kind = dtype or params.get("new_dtype") or operands[-1].dtype
        return Value(result, np.dtype(kind), shape, stored)

    return broadcasting


def _node(kind: str, **attributes: Any) -> Rule:
    return lambda graph, *operands, **_: graph.op(kind, *operands, **attributes)


def _formula(function: Callable[..., Array]) -> Rule:
    return lambda graph, *operands, **_: graph.inline(function, *operands)


def _logical(kind: str) -> Rule:
    return lambda graph, *x: graph.op(kind if x[0].dtype == bool else f"Bitwise{kind}", *x)


def _ordering(kind: str) -> Rule:
    return lambda graph, *operands: graph.op(
        kind, *(graph.cast(x, np.int32) if x.dtype == bool else x for x in operands)
    )


def _convert(graph: Translator, x: Value, *, new_dtype: Any, **_: Any) -> Value | str:
    return x if x.dtype == new_dtype else graph.cast(x, new_dtype)


def _maximum(graph: Translator, x: Value, y: Value) -> str:
    if x.dtype.kind == "f" and y.is_constant and not y.ndim and y.data == 0:
        return graph.op("Relu", x)
    return graph.op("Or" if x.dtype == bool else "Max", x, y)


def _divide(graph: Translator, x: Value, y: Value) -> str:
    if x.dtype.kind == "f":
        # ONNX Runtime breaks some graphs as it folds a division of one into the next product.
        of_one = x.is_constant and x.data.size == 1 and x.data.item() == 1
        return graph.op("Reciprocal", y) if of_one else graph.op("Div", x, y)
    # Runtimes round a negative quotient in different ways, so leave nothing to round.
    return graph.op("Div", graph.op("Sub", x, _remainder(graph, x, y)), _divisor(graph, y))


def _remainder(graph: Translator, x: Value, y: Value) -> str:
    return graph.op("Mod", x, y if x.dtype.kind == "f" else _divisor(graph, y), fmod=1)


def _divisor(graph: Translator, y: Value) -> Value:
    """JAX lets a network divide by an integer zero and mask the result. A runtime would stop."""
    return graph.inline(lambda y: y + (y == 0), y)


def _select(graph: Translator, which: Value, *cases: Value) -> Value | str:
    if which.dtype == bool:
        no, yes = cases
        if no.dtype == bool:
            return graph.inline(lambda which, no, yes: (which & yes) | (~which & no), which, *cases)
        if no.dtype.kind == "f" or no.dtype == np.int32:
            return graph.op("Where", which, yes, no)
        # ONNX Runtime chooses between few types of integer.
        wide = (graph.cast(x, np.int64) for x in (yes, no))
        return graph.cast(graph.op("Where", which, *wide), no.dtype)

    def chosen(which: Array, result: Array, *others: Array) -> Array:
        for number, case in enumerate(others, 1):
            result = jnp.where(which == number, case, result)
        return result

    return graph.inline(chosen, which, *cases)


def _power(graph: Translator, x: Value, y: Value) -> Value:
    shape = lax.broadcast_shapes(x.shape, y.shape)
    return Value.tensor(graph.op("Pow", x, graph.cast(y, x.dtype)), x.dtype, shape)


def _integer_power(graph: Translator, x: Value, *, y: int) -> Value:
    def power(x: Array) -> Array:
        product = reduce(lax.mul, [x] * abs(y)) if y else jnp.ones_like(x)
        return 1 / product if y < 0 else product

    return graph.inline(power, x)


def _round(graph: Translator, x: Value, *, rounding_method: lax.RoundingMethod) -> Value | str:
    if rounding_method == lax.RoundingMethod.TO_NEAREST_EVEN:
        return graph.op("Round", x)
    return graph.inline(lambda x: jnp.sign(x) * jnp.floor(abs(x) + 0.5), x)


def _atan2(y: Array, x: Array) -> Array:
    # The reciprocal tells the two zeros apart, which a mirrored scene has.
    behind, below = (x < 0) | (1 / x < 0), (y < 0) | (1 / y < 0)
    angle = jnp.arctan(jnp.where(y == 0, 0, y / x))
    return angle + behind * jnp.where(below, -np.pi, np.pi)


_FORMULAS: dict[str, Callable[..., Array]] = {
    "atan2": _atan2,
    "cbrt": lambda x: jnp.sign(x) * abs(x) ** (1 / 3),
    "clamp": lambda low, x, high: jnp.minimum(jnp.maximum(x, low), high),
    "erfc": lambda x: 1 - lax.erf(x),
    "exp2": lambda x: 2.0**x,
    "expm1": lambda x: jnp.exp(x) - 1,
    "is_finite": lambda x: abs(x) < np.inf,
    "le_to": lambda x, y: (x <= y) | jnp.isnan(y),
    "log1p": lambda x: jnp.log(1 + x),
    "lt_to": lambda x, y: (x < y) | (jnp.isnan(y) & ~jnp.isnan(x)),
    "ne": lambda x, y: ~(x == y),
    "one_minus_square": lambda x: (1 + x) * (1 - x),
    "rsqrt": lambda x: 1 / jnp.sqrt(x),
    "square": lambda x: x * x,
}
_RULES: dict[str, Rule] = {
    **{name: _node(name.title()) for name in _SAME.split()},
    **{name: _node(kind) for name, kind in _RENAMED.items()},
    **{name: _logical(name.title()) for name in ("and", "or", "xor", "not")},
    **{name: _formula(function) for name, function in _FORMULAS.items()},
    "convert_element_type": _convert,
    "div": _divide,
    "integer_pow": _integer_power,
    "max": _maximum,
    "min": lambda graph, x, y: graph.op("And" if x.dtype == bool else "Min", x, y),
    "pow": _power,
    "rem": _remainder,
    "round": _round,
    "select_n": _select,
}
RULES = {
    **{name: _elementwise(rule) for name, rule in _RULES.items()},
    **{name: _elementwise(_ordering(kind), bool) for name, kind in _ORDERINGS.items()},
    "eq": _elementwise(_node("Equal"), bool),
}
