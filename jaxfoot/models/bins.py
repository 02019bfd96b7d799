"""The square grid of bins in which baller2vec++ classifies a move.

A move is given as a share of the outermost bin's centre, and that bin takes the overflow.
"""

import math

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int


def centres(bins: int) -> Float[np.ndarray, " bins"]:
    """Along one axis. Most moves are short, so the bins are finer near zero."""
    even = np.linspace(-1, 1, bins, dtype=np.float32)
    return np.sign(even) * np.abs(even) ** 1.5


def edges(bins: int) -> Float[np.ndarray, " edges"]:
    """Halfway between the centres, and as far again beyond the outermost."""
    padded = np.pad(centres(bins), 1, "reflect", reflect_type="odd")
    return (padded[1:] + padded[:-1]) / 2


def bin_of(shares: Float[Array, "*moves 2"], bins: int) -> Int[Array, " *moves"]:
    """Each move's place in the flattened grid."""
    along = jnp.digitize(shares, edges(bins)[1:-1], method="compare_all")
    return bins * along[..., 0] + along[..., 1]


def mean_of(logits: Float[Array, " cells"]) -> Float[Array, " 2"]:
    """The expected move."""
    axis = centres(math.isqrt(len(logits)))
    grid = np.stack(np.meshgrid(axis, axis, indexing="ij"), -1).reshape(-1, 2)
    return jnp.matmul(jax.nn.softmax(logits.astype(jnp.float32)), grid, precision="highest")


def sample_of(logits: Float[Array, " cells"], draws: Float[Array, " 2"]) -> Float[Array, " 2"]:
    """A random move from two uniform draws: a bin by its chance, and any place within it.

    Each draw is a quantile, of x and then of y in that column, so opposite draws go opposite ways.
    """
    bins = math.isqrt(len(logits))
    chances = jax.nn.softmax(logits.astype(jnp.float32)).reshape(bins, bins)
    column, x = _quantile(chances.sum(axis=1), draws[0])
    return jnp.stack([x, _quantile(chances[column], draws[1])[1]])


def _quantile(chances: Float[Array, " bins"], share: Float[Array, ""]) -> tuple[Array, Array]:
    """The bin and the place that have this share of the chances below them."""
    up_to, sides = jnp.cumsum(chances), jnp.asarray(edges(len(chances)))
    wanted = share * up_to[-1]
    index = jnp.sum(up_to[:-1] <= wanted)
    short = jnp.clip((up_to[index] - wanted) / jnp.maximum(chances[index], 1e-12), 0, 1)
    return index, sides[index + 1] - short * (sides[index + 1] - sides[index])
