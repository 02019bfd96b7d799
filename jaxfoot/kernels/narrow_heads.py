"""Attention for many narrow heads on a CPU, with the heads side by side in a vector register.

Heads of depth 8 make matrix products too small to run well. With the heads on the last axis,
attention is a few fused elementwise loops instead. The sums are written out term by term, since
XLA's CPU reductions would first store every product.
"""

from functools import reduce

import jax
import jax.numpy as jnp
from jax import lax
from jaxtyping import Array, Bool, Float

from jaxfoot.kernels.fusion import slices, unfused

Queries = Float[Array, "queries depth heads"]
Keys = Float[Array, "keys depth heads"]
Weights = Float[Array, "queries keys heads"]
Kept = Bool[Array, "queries keys heads"] | None


def _forward(
    queries: Queries, keys: Keys, values: Keys, visible: Bool[Array, " keys"], kept: Kept
) -> tuple[Queries, tuple]:
    scores = jnp.where(visible[None, :, None], _pair(queries, keys), -1e9)
    weights = jnp.exp(scores - reduce(lax.max, slices(scores, 1)))
    share = 1 / reduce(lax.add, slices(weights, 1))
    used = weights if kept is None else jnp.where(kept, weights, 0)
    mixed = unfused(_mix(used, values) * share)
    return mixed, (queries, keys, values, visible, weights, used, share, mixed)


def _backward(saved: tuple, slope: Queries) -> tuple:
    queries, keys, values, visible, weights, used, share, mixed = saved
    slope = unfused(slope * share)
    mean = reduce(lax.add, slices(slope * mixed, 1))
    scores = jnp.where(visible[None, :, None], used * _pair(slope, values) - weights * mean, 0)
    slopes = _mix(scores, keys), _mix_back(scores, queries), _mix_back(used, slope)
    return *unfused(slopes), None, None


@jax.jit
def attend_narrow_heads(
    queries: Queries, keys: Keys, values: Keys, visible: Bool[Array, " keys"], kept: Kept
) -> Queries:
    """Equation 3 for each head, with the queries already scaled and only the `kept` weights."""
    return _forward(queries, keys, values, visible, kept)[0]


# Derived automatically, each term's gradient would be padded to the size of the whole.
_with_gradient = jax.custom_vjp(lambda *arguments: _forward(*arguments)[0])
_with_gradient.defvjp(jax.jit(_forward), jax.jit(_backward))
attend_narrow_heads_with_gradient = jax.jit(_with_gradient)


def _pair(queries: Queries, keys: Keys) -> Weights:
    terms = zip(slices(queries, 1), slices(keys, 1), strict=True)
    return reduce(lax.add, (query * key.swapaxes(0, 1) for query, key in terms))


def _mix(weights: Weights, values: Keys) -> Queries:
    return reduce(lax.add, map(lax.mul, slices(weights, 1), slices(values, 0)))


def _mix_back(weights: Weights, queries: Queries) -> Keys:
    terms = zip(slices(weights, 0), slices(queries, 0), strict=True)
    return reduce(lax.add, (weight.swapaxes(0, 1) * query for weight, query in terms))
