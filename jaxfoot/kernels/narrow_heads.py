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

from jaxfoot.kernels.fusion import unfused

Queries = Float[Array, "queries depth heads"]
Keys = Float[Array, "keys depth heads"]
Weights = Float[Array, "queries keys heads"]


@jax.jit
def attend_narrow_heads(
    queries: Queries, keys: Keys, values: Keys, visible: Bool[Array, " keys"]
) -> Queries:
    """Equation 3 for each head, with the queries already scaled."""
    scores = jnp.where(visible[None, :, None], _pair(queries, keys), -1e9)
    weights = jnp.exp(scores - reduce(lax.max, _slices(scores, 1)))
    share = 1 / reduce(lax.add, _slices(weights, 1))
    return unfused(_mix(weights, values) * share)


def _slices(x: Array, axis: int) -> list[Array]:
    return [lax.slice_in_dim(x, index, index + 1, axis=axis) for index in range(x.shape[axis])]


def _pair(queries: Queries, keys: Keys) -> Weights:
    terms = zip(_slices(queries, 1), _slices(keys, 1), strict=True)
    return reduce(lax.add, (query * key.swapaxes(0, 1) for query, key in terms))


def _mix(weights: Weights, values: Keys) -> Queries:
    return reduce(lax.add, map(lax.mul, _slices(weights, 1), _slices(values, 0)))
