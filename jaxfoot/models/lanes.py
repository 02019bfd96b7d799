"""Attention for many narrow heads, with the heads side by side in a vector register.

Heads of depth 8 make matrix products too small to run well. With the heads on the last axis,
attention is a few fused elementwise loops instead. The sums are written out term by term, since
XLA's CPU reductions would first store every product.
"""

from functools import reduce
from typing import Any

import jax
import jax.numpy as jnp
from jax import lax
from jaxtyping import Array, Bool, Float

from jaxfoot.devices import tuning

MOST_TERMS = 128
"""Longer sums would take too long to compile."""
Queries = Float[Array, "queries depth heads"]
Keys = Float[Array, "keys depth heads"]
Weights = Float[Array, "queries keys heads"]


def _forward(
    queries: Queries, keys: Keys, values: Keys, visible: Array, kept: Array | None
) -> tuple[Queries, tuple]:
    scores = jnp.where(visible[None, :, None], _pair(queries, keys), -1e9)
    weights = jnp.exp(scores - reduce(lax.max, _slices(scores, 1)))
    share = 1 / reduce(lax.add, _slices(weights, 1))
    used = weights if kept is None else jnp.where(kept, weights, 0)
    mixed = stored(_mix(used, values) * share)
    return mixed, (queries, keys, values, visible, weights, used, share, mixed)


def _backward(saved: tuple, slope: Queries) -> tuple:
    queries, keys, values, visible, weights, used, share, mixed = saved
    slope = stored(slope * share)
    mean = reduce(lax.add, _slices(slope * mixed, 1))
    scores = jnp.where(visible[None, :, None], used * _pair(slope, values) - weights * mean, 0)
    slopes = _mix(scores, keys), _mix_back(scores, queries), _mix_back(used, slope)
    return *stored(slopes), None, None


@jax.custom_vjp
def _attend(*arguments: Any) -> Queries:
    return _forward(*arguments)[0]


# Derived automatically, each term's gradient would be padded to the size of the whole.
_attend.defvjp(jax.jit(_forward), jax.jit(_backward))


@jax.jit
def attend_in_lanes(
    queries: Queries,
    keys: Keys,
    values: Keys,
    visible: Bool[Array, " keys"],
    kept: Bool[Array, "queries keys heads"] | None,
) -> Queries:
    """Equation 3 for each head, with the queries already scaled and only the `kept` weights."""
    return _attend(queries, keys, values, visible, kept)


def stored(x: Any) -> Any:
    """`x`, computed by itself: fused with a reshape after it, its loop would not be vectorised."""
    if not tuning().split_fusions:
        return x

    def never(_: Any) -> Array:
        return lax.optimization_barrier(jnp.bool(False))

    # XLA removes a plain barrier before it fuses, but keeps this loop that never runs.
    return lax.while_loop(never, lambda x: jax.tree.map(lax.neg, x), x)


def _slices(x: Array, axis: int) -> list[Array]:
    return [lax.slice_in_dim(x, index, index + 1, axis=axis) for index in range(x.shape[axis])]


def _pair(queries: Queries, keys: Keys) -> Weights:
    terms = zip(_slices(queries, 1), _slices(keys, 1), strict=True)
    return reduce(lax.add, (query * key.swapaxes(0, 1) for query, key in terms))


def _mix(weights: Weights, values: Keys) -> Queries:
    return reduce(lax.add, map(lax.mul, _slices(weights, 1), _slices(values, 0)))


def _mix_back(weights: Weights, queries: Queries) -> Keys:
    terms = zip(_slices(weights, 0), _slices(queries, 0), strict=True)
    return reduce(lax.add, (weight.swapaxes(0, 1) * query for weight, query in terms))
