"""Rules for operations that only move elements, to places that are known beforehand."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from jaxfoot.forecast.export.translation.interpreter import Rule, Translator
from jaxfoot.forecast.export.translation.values import Shape, Value


def _broadcast(
    graph: Translator, x: Value, *, shape: Shape, broadcast_dimensions: Sequence[int], **_: Any
) -> Value:
    sizes = dict(zip(broadcast_dimensions, x.stored, strict=True))
    stored = [sizes.get(axis, 1) for axis in range(len(shape))]
    return replace(graph.reshape(x.compact, stored), shape=tuple(shape))


def _reshape(graph: Translator, x: Value, *, new_sizes: Shape, dimensions: Any, **_: Any) -> Value:
    return graph.reshape(graph.transpose(x, dimensions or ()), new_sizes)


def _squeeze(graph: Translator, x: Value, *, dimensions: Sequence[int]) -> Value:
    return graph.reshape(x, [size for axis, size in enumerate(x.shape) if axis not in dimensions])


def _slice(
    graph: Translator, x: Value, *, start_indices: Shape, limit_indices: Shape, strides: Any
) -> Value | str:
    cuts = zip(start_indices, limit_indices, range(x.ndim), strides or [1] * x.ndim, strict=True)
    partial = [cut for cut in cuts if cut != (0, x.shape[cut[2]], cut[2], 1)]
    return graph.op("Slice", x, *map(graph.sizes, zip(*partial, strict=True))) if partial else x


def _split(graph: Translator, x: Value, *, sizes: Shape, axis: int) -> list[Value]:
    spans = list(pairwise(accumulate(sizes, initial=0)))
    return graph.inline(lambda x: [lax.slice_in_dim(x, *span, axis=axis) for span in spans], x)


def _concatenate(graph: Translator, *parts: Value, dimension: int) -> str:
    return graph.op("Concat", *(x for x in parts if 0 not in x.shape), axis=dimension)


def _stack(graph: Translator, *parts: Value, axis: int) -> Value:
    return graph.inline(
        lambda x: lax.concatenate([jnp.expand_dims(y, axis) for y in x], axis), parts
    )


def _unstack(graph: Translator, x: Value, *, axis: int) -> list[Value]:
    places = range(x.shape[axis])
    return graph.inline(lambda x: [lax.index_in_dim(x, at, axis, False) for at in places], x)


def _reverse(graph: Translator, x: Value, *, dimensions: Sequence[int]) -> Value | str:
    last, before_first = [-1] * len(dimensions), [-(2**31)] * len(dimensions)
    return graph.op("Slice", x, last, before_first, dimensions, last) if dimensions else x


def _padded(x: Array, value: Array, axis: int, low: int, high: int, between: int) -> Array:
    def resized(size: int, shape: Shape) -> Shape:
        return (*shape[:axis], size, *shape[axis + 1 :])

    if between:
        size, apart = x.shape[axis], jnp.expand_dims(x, axis + 1)
        spread = _padded(apart, value, axis + 1, 0, between, 0)
        x, high = spread.reshape(resized(size * (between + 1), x.shape)), high - between
    before, after = (jnp.broadcast_to(value, resized(max(n, 0), x.shape)) for n in (low, high))
    x = lax.concatenate([before, x, after], axis)
    return lax.slice_in_dim(x, max(-low, 0), x.shape[axis] + min(high, 0), axis=axis)


def _pad(graph: Translator, x: Value, value: Value, *, padding_config: Any) -> Value:
    def padded(x: Array, value: Array) -> Array:
        for axis, widths in enumerate(padding_config):
            x = _padded(x, value, axis, *widths) if any(widths) else x
        return x

    return graph.inline(padded, x, value)


def _iota(graph: Translator, *, dtype: Any, shape: Shape, dimension: int, **_: Any) -> Value:
    end = graph.op("Squeeze", graph.sizes([shape[dimension]]))
    numbers = graph.cast(graph.op("Range", np.int64(0), end, np.int64(1)), dtype)
    line = Value.tensor(numbers, dtype, (shape[dimension],))
    return _broadcast(graph, line, shape=shape, broadcast_dimensions=[dimension])


def _size_as_value(graph: Translator, *, dim: Any) -> str:
    return graph.cast(graph.op("Squeeze", graph.sizes([dim])), jax.dtypes.canonicalize_dtype(int))


RULES: dict[str, Rule] = {
    "broadcast_in_dim": _broadcast,
    "concatenate": _concatenate,
    "dim_as_value": _size_as_value,
    "iota": _iota,
    "pad": _pad,
    "reshape": _reshape,
    "rev": _reverse,
    "slice": _slice,
    "split": _split,
    "squeeze": _squeeze,
    "stack": _stack,
    "tile": lambda graph, x, *, reps: graph.op("Tile", x, graph.sizes(reps)),
    "transpose": lambda graph, x, *, permutation: graph.transpose(x, permutation),
    "unstack": _unstack,
    **dict.fromkeys(
        ("copy", "name", "sharding_constraint", "stop_gradient"), lambda graph, x, **_: x
    ),
    **dict.fromkeys(("device_put", "optimization_barrier"), lambda graph, *x, **_: x),
}
