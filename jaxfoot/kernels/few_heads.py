"""Attention for a few heads over a few elements on a CPU, as in `fast`.

Its matrix products would be tiny, and its softmax would run along rows too short for a vector
register. So the scores are laid out with the keys first and the queries side by side.
"""

from functools import reduce

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jaxtyping import Array, Bool, Float

from jaxfoot.kernels.fusion import slices, unfused

Queries = Float[Array, "queries heads depth"]
Keys = Float[Array, "keys heads depth"]
_LANES = 16


@jax.jit
def attend_few_heads(
    queries: Queries,
    keys: Keys,
    values: Keys,
    visible: Bool[Array, " keys"],
    bias: Float[Array, "heads queries keys"] | None,
) -> Queries:
    """Equation 3 for each head."""
    weigh = _heads_in_lanes if len(queries) <= _LANES // 2 else _queries_in_lanes
    weights, share = weigh(queries * queries.shape[-1] ** -0.5, keys, visible, bias)
    terms = zip(slices(weights, 0), slices(values, 0), strict=True)
    mixed = reduce(lax.add, (weight[0, ..., None] * value for weight, value in terms))
    return unfused(mixed * share[0, ..., None])


def _heads_in_lanes(
    queries: Array, keys: Array, visible: Array, bias: Array | None
) -> tuple[Array, ...]:
    """For a very short sequence. One product with a matrix of ones sums each head's terms."""
    count, heads, depth = queries.shape
    terms = keys.reshape(len(keys), 1, -1) * queries.reshape(1, count, -1)
    scores = terms @ np.eye(heads, dtype=np.float32).repeat(depth, axis=0)
    scores = scores if bias is None else scores + bias.T
    scores = jnp.where(visible[:, None], scores.reshape(len(keys), -1), -1e9)
    return tuple(part.reshape(-1, count, heads) for part in _exponentials(scores, 0))


def _queries_in_lanes(
    queries: Array, keys: Array, visible: Array, bias: Array | None
) -> tuple[Array, ...]:
    """The queries are padded to whole registers, since XLA would take the remainder one by one."""
    count = len(queries)

    def in_lanes(x: Array) -> Array:
        return unfused(jnp.pad(x, [(0, 0), (0, 0), (0, -count % _LANES)]))

    across, keys = in_lanes(queries.transpose(1, 2, 0)), unfused(keys).swapaxes(0, 1)
    scores = reduce(lax.add, map(jnp.multiply, slices(keys, 2), slices(across, 1)))
    offsets = jnp.where(visible[None, :, None], 0.0 if bias is None else bias.mT, -1e9)
    scores += offsets if bias is None else in_lanes(offsets)
    return tuple(part[..., :count].transpose(1, 2, 0) for part in _exponentials(scores, 1))


def _exponentials(scores: Array, axis: int) -> tuple[Array, Array]:
    """The two factors of a softmax."""
    weights = jnp.exp(scores - reduce(lax.max, slices(scores, axis)))
    return unfused((weights, 1 / reduce(lax.add, slices(weights, axis))))
