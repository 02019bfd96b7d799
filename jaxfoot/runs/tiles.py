"""How ragged runs are laid out for the kernels.

Runs of equal length lie side by side in tiles, and so share their basis. A tile's samples are cut
into slabs of equal size, so that a kernel is one pass over all slabs and a sum by tile, whatever
the lengths. Arrays grow in coarse steps, so a new match compiles nothing anew.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jaxtyping import Bool, Float, Int

from jaxfoot.kernels.devices import tuning
from jaxfoot.runs.paths import Paths

WIDTH = 32
LONGEST_UNROLLED = 16
SLABS_PER_STEP = 8
# Room for the off-ball runs of any one match, so that all matches share one compiled program.
LEAST_TILES, LEAST_SAMPLES = 256, 2**19
Slots = Int[np.ndarray, " runs"]
"""Where each run lies: its tile's number times WIDTH, plus its place in the tile."""


class Tiles(NamedTuple):
    """Runs on the device, longest first. Whatever is spare holds zeros."""

    slabs: Float[Array, "slabs step 2 width"]
    owner: Int[Array, " slabs"]
    """The tile that each slab belongs to."""
    samples: Int[Array, "slabs step"]
    """The number within its run of each of a slab's samples."""
    lengths: Int[Array, " tiles"]
    edges: Int[Array, " tiles+1"]
    """Tile i owns the slabs from edges[i] to edges[i + 1]."""
    real: Bool[Array, "tiles width"]


def lay_out(paths: Paths) -> tuple[Tiles, Slots]:
    """Put runs on the device, neither truncated nor resampled."""
    step, longest = tuning().samples_per_slab, paths.lengths.max(initial=0)
    # NumPy sorts small integer types in linear time.
    shorter_by = (longest - paths.lengths).astype(np.min_scalar_type(longest))
    order, runs = np.argsort(shorter_by, kind="stable"), np.bincount(shorter_by)
    tile_counts = -(-runs // WIDTH)
    spare = tile_counts * WIDTH - runs
    slots = np.empty(len(paths), int)
    slots[order] = np.arange(len(paths)) + np.repeat(np.cumsum(spare) - spare, runs)

    # One tile more than is needed, for the spare slabs to belong to.
    count = _capacity(int(tile_counts.sum()) + 1, LEAST_TILES)
    lengths = _padded(np.repeat(longest - np.arange(len(runs)), tile_counts), count, np.int32)
    depths = -(-lengths // step)
    edges = np.append(0, np.cumsum(depths)).astype(np.int32)
    owner = np.full(_capacity(int(edges[-1]), 2 * LEAST_SAMPLES // (WIDTH * step)), count - 1)
    owner[: edges[-1]] = np.repeat(np.arange(count), depths)
    starts = np.full(count * WIDTH, -1, np.int32)
    starts[slots] = paths.starts
    points = _padded(paths.points, _capacity(len(paths.points) + step, LEAST_SAMPLES), np.float32)
    return _fill(points, starts, owner.astype(np.int32), lengths, edges, step), slots


def to_slots(values: np.ndarray, tiles: Tiles, slots: Slots) -> np.ndarray:
    """One value for each run, as one for each slot. Spare slots hold zero."""
    spread = np.zeros(tiles.real.size, values.dtype)
    spread[slots] = values
    return spread


def from_slots(values: Array, slots: Slots) -> np.ndarray:
    """One value for each slot, as one for each run."""
    return np.asarray(values).take(slots, axis=0)


def by_tile(curves: Float[Array, "slots P 2"]) -> Float[Array, "tiles P 2 width"]:
    """Each slot's own curve, laid out like its samples."""
    return curves.reshape(-1, WIDTH, *curves.shape[1:]).transpose(0, 2, 3, 1)


def by_slab(tiles: Tiles, values: Float[Array, "tiles *shape"]) -> Float[Array, "slabs *shape"]:
    """Each tile's values, beside each of its slabs."""
    return values.take(tiles.owner, axis=0, mode="clip")


def weighted_sums(
    tiles: Tiles,
    weights: Float[Array, "slabs step weights"],
    values: Float[Array, "slabs step *shape"],
) -> Float[Array, "tiles weights *shape"]:
    """Sums of `values` over each tile's samples, under each of several weightings."""
    weights = jnp.expand_dims(weights, tuple(range(3, values.ndim + 1)))
    return sum_by_tile(tiles, total(jnp.multiply, weights, values[:, :, None]))


def sum_by_tile(tiles: Tiles, values: Float[Array, "slabs *shape"]) -> Float[Array, "tiles *shape"]:
    """Sums over each tile's slabs. Unlike scatter-add, they are repeatable on a GPU too."""

    def add(step: Array, sums: Array) -> Array:
        for offset in range(SLABS_PER_STEP):
            slab = tiles.edges[:-1] + step * SLABS_PER_STEP + offset
            own = jnp.expand_dims(slab < tiles.edges[1:], tuple(range(1, values.ndim)))
            sums += jnp.where(own, values.take(slab, axis=0, mode="clip"), 0)
        return sums

    zeros = jnp.zeros((len(tiles.lengths), *values.shape[1:]), values.dtype)
    return lax.fori_loop(0, -(-tiles.edges[1] // SLABS_PER_STEP), add, zeros)


def total(function: Callable[..., Array], *arrays: Array) -> Array:
    """Sum `function` over the arrays' second axis.

    Written out, a short sum fuses into one pass, which on a CPU is several times faster.
    """
    if (count := arrays[0].shape[1]) > LONGEST_UNROLLED:
        return jax.vmap(function, in_axes=1)(*arrays).sum(0)
    terms = [function(*(array[:, i] for array in arrays)) for i in range(count)]
    return sum(terms[1:], terms[0])


@partial(jax.jit, static_argnames="step")
def _fill(
    points: Array, starts: Array, owner: Array, lengths: Array, edges: Array, step: int
) -> Tiles:
    starts = starts.reshape(-1, WIDTH)
    first = (jnp.arange(len(owner), dtype=jnp.int32) - edges[owner]) * step
    samples = first[:, None] + jnp.arange(step, dtype=jnp.int32)[None]
    cut = partial(lax.dynamic_slice_in_dim, points, slice_size=step)
    pieces = jax.vmap(jax.vmap(cut))(starts[owner] + first[:, None])
    kept = (samples < lengths[owner][:, None])[..., None, None] & (starts[owner] >= 0)[
        :, None, None
    ]
    slabs = jnp.where(kept, pieces.transpose(0, 2, 3, 1), 0)
    return Tiles(slabs, owner, samples, lengths, edges, starts >= 0)


def _capacity(needed: int, least: int) -> int:
    """Round up to a multiple of `least`, and when large by at most a quarter."""
    step = max(least, 2 ** needed.bit_length() // 8)
    return max(1, -(-needed // step)) * step


def _padded(values: np.ndarray, size: int, dtype: Any) -> np.ndarray:
    padded = np.zeros((size, *values.shape[1:]), dtype)
    padded[: len(values)] = values
    return padded
