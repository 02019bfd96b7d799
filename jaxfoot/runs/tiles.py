"""How ragged runs are laid out for the kernels, and the loops that walk that layout.

Runs are sorted by length and set side by side in tiles, so that a tile is padded only to its own
longest run. A tile's samples are cut into slabs, and loops take as many slabs as their tile has.
Arrays grow in coarse steps and loop bounds are data, so a new match compiles nothing anew.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jaxtyping import Float, Int

from jaxfoot.devices import tuning
from jaxfoot.runs.paths import Paths

LONGEST_UNROLLED = 16
# Room for the off-ball runs of any one match, so that all matches share one compiled program.
LEAST_RUNS, LEAST_SAMPLES = 2048, 2**19


class Tiles(NamedTuple):
    """Runs on the device, longest first. Slots past the last run have length 0."""

    slabs: Float[Array, "slabs step 2 width"]
    lengths: Int[Array, "tiles width"]
    edges: Int[Array, " tiles+1"]
    """Tile i owns the slabs from edges[i] to edges[i + 1]."""
    used: Int[Array, ""]
    """How many tiles hold any run."""


def lay_out(paths: Paths) -> tuple[Tiles, Int[np.ndarray, " runs"]]:
    """The tiles, and which run lies in each of their first slots."""
    width, step = tuning().runs_per_tile, tuning().samples_per_step
    order = np.argsort(-paths.lengths, kind="stable")
    used = -(-len(paths) // width)
    tiles = _capacity(used, LEAST_RUNS // width)
    lengths, starts = (
        _padded(values[order], tiles * width, np.int32).reshape(tiles, width)
        for values in (paths.lengths, paths.starts)
    )
    edges = np.concatenate([[0], np.cumsum(-(-lengths[:, 0] // step))]).astype(np.int32)
    points = _padded(paths.points, _capacity(len(paths.points), LEAST_SAMPLES), np.float32)
    count = _capacity(int(edges[-1]), LEAST_SAMPLES // (width * step))
    slabs = _gather(points, starts, edges, count, step)
    return Tiles(slabs, *jax.device_put((lengths, edges, np.int32(used)))), order


def to_slots(values: np.ndarray, tiles: Tiles, order: np.ndarray) -> np.ndarray:
    """One value for each run, as one for each slot. Spare slots hold zero."""
    return _padded(values[order], tiles.lengths.size, values.dtype)


def from_slots(values: Array, order: np.ndarray) -> np.ndarray:
    """One value for each slot, as one for each run in the caller's order."""
    restored = np.empty((len(order), *values.shape[1:]), values.dtype)
    restored[order] = np.asarray(values)[: len(order)]
    return restored


def each_tile(function: Callable[[Array], Any], tiles: Tiles) -> Any:
    """Stack `function(tile)` over the tiles in use, with zeros for the spare ones."""

    def store(tile: Array, stacked: Any) -> Any:
        return jax.tree.map(
            lambda whole, part: lax.dynamic_update_index_in_dim(whole, part, tile, 0),
            stacked,
            function(tile),
        )

    def zeros(part: Array) -> Array:
        return jnp.zeros((len(tiles.lengths), *part.shape), part.dtype)

    empty = jax.tree.map(zeros, jax.eval_shape(function, tiles.used))
    return lax.fori_loop(0, tiles.used, store, empty)


def over_slabs(function: Callable[[Array, Array], Array], tiles: Tiles, tile: Array) -> Array:
    """Sum `function(slab, number of its first sample)` over a tile's slabs."""
    first, step = pick(tiles.edges, tile), tiles.slabs.shape[1]

    def add(slab: Array, so_far: Array) -> Array:
        return so_far + function(pick(tiles.slabs, slab), (slab - first) * step)

    shape = jax.eval_shape(function, tiles.slabs[0], first)
    return lax.fori_loop(first, pick(tiles.edges, tile + 1), add, jnp.zeros_like(shape))


def total(function: Callable[..., Array], *arrays: Array) -> Array:
    """Sum `function` over the arrays' first axis.

    Written out, a short sum fuses into one pass, which on a CPU is several times faster.
    """
    if len(arrays[0]) > LONGEST_UNROLLED:
        return jax.vmap(function)(*arrays).sum(0)
    terms = [function(*(array[i] for array in arrays)) for i in range(len(arrays[0]))]
    return sum(terms[1:], terms[0])


def pick(array: Array, index: Array) -> Array:
    """`array[index]`, without the test for a negative index that a hot loop would pay for."""
    return lax.dynamic_index_in_dim(array, index, keepdims=False, allow_negative_indices=False)


@partial(jax.jit, static_argnames=("count", "step"))
def _gather(points: Array, starts: Array, edges: Array, count: int, step: int) -> Array:
    """Copy samples into slabs. Past a run's end lies whatever follows it; kernels mask that."""

    def slab(number: Array) -> Array:
        tile = jnp.minimum((edges <= number).sum(), len(starts)) - 1
        samples = (number - edges[tile]) * step + jnp.arange(step)
        index = samples[:, None] + starts[tile][None, :]
        return points.take(index, axis=0, mode="clip").transpose(0, 2, 1)

    return lax.map(slab, jnp.arange(count))


def _capacity(needed: int, least: int) -> int:
    """Round up by at most a quarter, to one of a few sizes."""
    step = max(least, 1, 2 ** needed.bit_length() // 8)
    return max(1, -(-needed // step)) * step


def _padded(values: np.ndarray, size: int, dtype: Any) -> np.ndarray:
    padded = np.zeros((size, *values.shape[1:]), dtype)
    padded[: len(values)] = values
    return padded
