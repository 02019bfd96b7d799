"""Rules for operations along an axis: totals, running totals, pooling and sorting."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxfoot.forecast.export.translation.interpreter import Rule, Translator
from jaxfoot.forecast.export.translation.values import Shape, Untranslatable, Value

Combine = Callable[[Array, Array], Array]


def _number(graph: Translator, x: Value) -> Value | str:
    """Runtimes compare and reduce no booleans."""
    return graph.cast(x, np.int32) if x.dtype == bool else x


def _reduction(kind: str) -> Rule:
    def rule(graph: Translator, x: Value, *, axes: Sequence[int], **_: Any) -> Value | str:
        if not axes:
            return x
        result = graph.op(kind, _number(graph, x), list(axes), keepdims=0)
        return graph.cast(result, bool) if x.dtype == bool else result

    return rule


def _place_of(kind: str) -> Rule:
    def rule(graph: Translator, x: Value, *, axes: Sequence[int], index_dtype: Any) -> str:
        return graph.cast(graph.op(kind, _number(graph, x), axis=axes[0], keepdims=0), index_dtype)

    return rule


def _running_sum(graph: Translator, x: Value, *, axis: int, reverse: bool) -> str:
    return graph.op("CumSum", x, np.int64(axis), reverse=int(reverse))


def _running(combine: Combine) -> Rule:
    """ONNX has only the running sum. Each pass here doubles the stretch that an element covers."""

    def rule(graph: Translator, x: Value, *, axis: int, reverse: bool) -> Value:
        def running(x: Array) -> Array:
            size = x.shape[axis]
            for step in (2**power for power in range((size - 1).bit_length())):
                spans = (
                    (0, size - step),
                    (step, size),
                    (size - step, size) if reverse else (0, step),
                )
                early, late, done = (lax.slice_in_dim(x, a, b, axis=axis) for a, b in spans)
                parts = [done, combine(early, late)]
                x = lax.concatenate(parts[::-1] if reverse else parts, axis)
            return x

        return graph.inline(running, x)

    return rule


def _pooling(combine: Combine, neutral: float) -> Rule:
    def rule(
        graph: Translator,
        x: Value,
        *,
        window_dimensions: Shape,
        window_strides: Shape,
        padding: Any,
        base_dilation: Shape,
        window_dilation: Shape,
    ) -> Value:
        def pooled(x: Array) -> Array:
            limits: Any = (jnp.finfo if x.dtype.kind == "f" else jnp.iinfo)(x.dtype)
            widths = [(*ends, gap - 1) for ends, gap in zip(padding, base_dilation, strict=True)]
            x = lax.pad(x, np.array(min(max(neutral, limits.min), limits.max), x.dtype), widths)
            windows = zip(window_dimensions, window_strides, window_dilation, strict=True)
            for axis, (size, stride, gap) in enumerate(windows):
                room = x.shape[axis] - (size - 1) * gap
                starts = range(0, size * gap, gap)
                x = reduce(
                    combine, [lax.slice_in_dim(x, n, n + room, stride, axis) for n in starts]
                )
            return x

        return graph.inline(pooled, x)

    return rule


def _taken(graph: Translator, x: Value, places: Value, axis: int) -> Value:
    return Value.tensor(graph.op("GatherElements", x, places, axis=axis), x.dtype, places.shape)


def _stable_order(graph: Translator, key: Value, axis: int, descending: bool = False) -> Value:
    """The places that sort a key. OpenVINO's `TopK` shuffles ties, so a second one orders them."""
    size = key.shape[axis]

    def order(key: Value, largest: bool) -> Value:
        _, places = graph.ops("TopK", 2, _number(graph, key), [size], axis=axis, largest=largest)
        return Value.tensor(graph.cast(places, np.int32), np.dtype(np.int32), key.shape)

    def without_ties(ordered: Array, places: Array) -> Array:
        changes = ordered != jnp.roll(ordered, 1, axis)
        return lax.cumsum(changes.astype(np.int32), axis) * size + places

    if size**2 + size >= 2**31:
        raise Untranslatable(f"sorting {size} elements")
    if key.dtype.kind == "f":
        key = graph.inline(lambda x: jnp.where(jnp.isnan(x), np.inf, x), key)
    rough = order(key, descending)
    distinct = graph.inline(without_ties, _taken(graph, key, rough, axis), rough)
    return _taken(graph, rough, order(distinct, False), axis)


def _sort(
    graph: Translator, *operands: Value, dimension: int, num_keys: int, **_: Any
) -> list[Value]:
    """By each key in turn, the least significant first."""
    arrays = list(operands)
    for number in reversed(range(num_keys)):
        order = _stable_order(graph, arrays[number], dimension)
        arrays = [_taken(graph, x, order, dimension) for x in arrays]
    return arrays


def _top_k(graph: Translator, x: Value, *, k: int, axis: int = -1, **_: Any) -> list[Value]:
    order = _stable_order(graph, x, axis % x.ndim, descending=True)
    places = graph.inline(lambda order: lax.slice_in_dim(order, 0, k, axis=axis), order)
    return [_taken(graph, x, places, axis), places]


RULES: dict[str, Rule] = {
    "argmax": _place_of("ArgMax"),
    "argmin": _place_of("ArgMin"),
    "cumlogsumexp": _running(jnp.logaddexp),
    "cummax": _running(lax.max),
    "cummin": _running(lax.min),
    "cumprod": _running(lax.mul),
    "cumsum": _running_sum,
    "reduce_and": _reduction("ReduceMin"),
    "reduce_max": _reduction("ReduceMax"),
    "reduce_min": _reduction("ReduceMin"),
    "reduce_or": _reduction("ReduceMax"),
    "reduce_prod": _reduction("ReduceProd"),
    "reduce_sum": _reduction("ReduceSum"),
    "reduce_window_max": _pooling(lax.max, -np.inf),
    "reduce_window_min": _pooling(lax.min, np.inf),
    "reduce_window_sum": _pooling(lax.add, 0),
    "sort": _sort,
    "top_k": _top_k,
}
