"""The L1 distance from runs to curves, at each run's own length (equation 8), and assignment.

Assignment is exact but measures few curves. Over any part of a run, the sum of |gap| is at least
|sum of gaps|, so a handful of sums bounds a distance from below at a tenth of its cost. Curves
are measured in the order of their bounds, until the next bound passes the best distance found.
"""

from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jaxtyping import ArrayLike, Float, Int

from jaxfoot.errors import JaxfootError
from jaxfoot.runs.bezier import (
    batches,
    check_control_points,
    residual,
    sample_basis,
    weighted_sums,
)
from jaxfoot.runs.paths import Paths
from jaxfoot.runs.tiles import Tiles, each_tile, from_slots, lay_out, over_slabs, pick, total

PARTS = 6
MOST_CURVES = 4096
CURVE_STEP = 72
"""Curves are padded to a multiple of this, so that every k up to the paper's shares one program."""


class Packed(NamedTuple):
    """Runs laid out once, to be assigned many times."""

    tiles: Tiles
    parts: Float[Array, "tiles parts P+2 width"]
    order: Int[np.ndarray, " runs"]


def pack(paths: Paths, control_points: int = 4) -> Packed:
    """Prepare runs for `assign` against curves with this many control points."""
    check_control_points(control_points)
    tiles, order = lay_out(paths)
    return Packed(tiles, part_sums(tiles, control_points), order)


def distances(paths: Paths, curves: Float[ArrayLike, "k P 2"]) -> Float[np.ndarray, "runs k"]:
    """The mean over each run's samples of |dx| + |dy| to each curve."""
    padded, k = pad_curves(curves)
    return np.concatenate(
        [
            from_slots(distances_of_tiles(tiles, padded), order)[:, :k]
            for tiles, order in map(lay_out, batches(paths))
        ]
    )


def assign(
    paths: Paths | Packed, curves: Float[ArrayLike, "k P 2"]
) -> tuple[Int[np.ndarray, " runs"], Float[np.ndarray, " runs"]]:
    """Each run's nearest curve, and its distance."""
    padded, k = pad_curves(curves)
    if isinstance(paths, Paths):
        pieces = [assign(pack(batch, padded.shape[1]), curves) for batch in batches(paths)]
        labels, metres = map(np.concatenate, zip(*pieces, strict=True))
        return labels, metres
    if (expected := paths.parts.shape[2] - 2) != padded.shape[1]:
        raise JaxfootError(
            f"The runs were packed for {expected} control points, but the curves have "
            f"{padded.shape[1]}. Pack them again."
        )
    nearest, gaps = assign_tiles(paths.tiles, paths.parts, padded, k)
    return from_slots(nearest, paths.order), from_slots(gaps, paths.order)


def pad_curves(curves: ArrayLike) -> tuple[Float[np.ndarray, "padded P 2"], int]:
    """Checked curves followed by spare ones, and how many are real."""
    real = np.asarray(curves, np.float32)
    if real.ndim != 3 or real.shape[2] != 2 or not 1 <= len(real) <= MOST_CURVES:
        raise JaxfootError(
            f"Expected 1 to {MOST_CURVES} curves of shape (k, control points, 2), got {real.shape}."
        )
    if not np.isfinite(real).all():
        raise JaxfootError("A curve has a missing or infinite control point. Leave it out.")
    check_control_points(real.shape[1])
    spare = np.zeros((-len(real) % CURVE_STEP, *real.shape[1:]), np.float32)
    return np.concatenate([real, spare]), len(real)


@partial(jax.jit, static_argnames="control_points")
def part_sums(tiles: Tiles, control_points: int) -> Float[Array, "tiles parts P+2 width"]:
    """The sums of basis and position over equal parts of each run, divided by its length."""

    def share(basis: Array, samples: Array, lengths: Array) -> Array:
        start = jnp.arange(PARTS)[None, :, None] * lengths[:, None]
        scaled = PARTS * samples[:, None]
        inside = (start <= scaled) & (scaled < start + lengths[:, None])
        return inside / jnp.maximum(lengths[:, None], 1).astype(jnp.float32)

    return weighted_sums(tiles, control_points, share)


def lower_bounds(
    parts: Float[Array, "parts P+2 width"], curves: Float[Array, "k P 2"]
) -> Float[Array, "k width"]:
    """No run of a tile is nearer to a curve than this."""
    controls = curves.transpose(1, 2, 0)[..., None]
    return total(lambda part: _gap(part[-2:], part[:-2], controls), parts[:, :, None])


@jax.jit
def distances_of_tiles(tiles: Tiles, curves: Float[Array, "k P 2"]) -> Float[Array, "slots k"]:
    """Every slot's distance to every curve."""
    controls = curves.transpose(1, 2, 0)[..., None]
    measured = each_tile(lambda tile: _measure(tiles, tile, controls).T, tiles)
    return measured.reshape(-1, len(curves))


@jax.jit
def assign_tiles(
    tiles: Tiles,
    parts: Float[Array, "tiles parts P+2 width"],
    curves: Float[Array, "padded P 2"],
    k: Int[ArrayLike, ""],
) -> tuple[Int[Array, " slots"], Float[Array, " slots"]]:
    """Each slot's nearest among the first `k` curves, and its distance; zero for spare slots."""
    # Positive floats sort like their bits. With a curve's number in the lowest bits of its bound,
    # one vectorised minimum finds both, where argmin would go element by element.
    number_bits = 2 ** len(curves).bit_length() - 1
    numbers = jnp.arange(len(curves), dtype=jnp.int32)[:, None]
    never = np.float32(np.inf).view(np.int32)
    controls = curves.transpose(1, 2, 0)

    def nearest(tile: Array) -> tuple[Array, Array]:
        bounds = lower_bounds(pick(parts, tile), curves).view(jnp.int32)
        keys = jnp.where(numbers < k, bounds & ~number_bits | numbers, never)

        def undecided(state: tuple[Array, Array, Array]) -> Array:
            key, _, best = state
            return ((key & ~number_bits).view(jnp.float32) < best).any()

        def measure_next(state: tuple[Array, Array, Array]) -> tuple[Array, Array, Array]:
            key, label, best = state
            candidate = key & number_bits
            own = controls.take(candidate, axis=2, mode="clip")
            metres = _measure(tiles, tile, own[:, :, None])[0]
            following = jnp.where(keys > key[None], keys, never).min(0)
            return following, jnp.where(metres < best, candidate, label), jnp.minimum(metres, best)

        key = keys.min(0)
        start = key, jnp.zeros_like(key), jnp.full(key.shape, jnp.inf, jnp.float32)
        return lax.while_loop(undecided, measure_next, start)[1:]

    labels, metres = each_tile(nearest, tiles)
    return labels.ravel(), metres.ravel()


def _measure(
    tiles: Tiles, tile: Array, controls: Float[Array, "P 2 curves #width"]
) -> Float[Array, "curves width"]:
    """Exact distances from a tile's runs to curves that they share, or to one curve each."""
    lengths = pick(tiles.lengths, tile)[None]

    def slab_sum(slab: Array, first: Array) -> Array:
        def gap(position: Array, offset: Array) -> Array:
            sample = first + offset
            basis = sample_basis(sample, lengths, len(controls))
            return jnp.where(sample < lengths, _gap(position, basis, controls), 0)

        return total(gap, slab[:, :, None], np.arange(len(slab), dtype=np.int32))  # type: ignore[arg-type]

    return over_slabs(slab_sum, tiles, tile) / jnp.maximum(lengths, 1)


def _gap(position: Array, basis: list[Array] | Array, controls: Array) -> Array:
    dx, dy = (residual(position[axis], basis, controls[:, axis]) for axis in range(2))
    return jnp.abs(dx) + jnp.abs(dy)
