"""The L1 distance from runs to curves, at each run's own length (equation 8), and assignment.

Assignment is exact but measures few curves. Over any part of a run, the sum of |gap| is at least
|sum of gaps|, so a handful of sums bounds a distance from below at a small part of its cost. Each
run is measured against the curve with the lowest bound. Only the few runs for which another bound
is lower than that distance are measured against every curve.
"""

from collections.abc import Sequence
from functools import partial, reduce
from math import gcd
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jaxtyping import ArrayLike, Float, Int

from jaxfoot.errors import JaxfootError
from jaxfoot.kernels.devices import tuning
from jaxfoot.kernels.fusion import unfused
from jaxfoot.runs.bezier import batches, check_control_points, matmul, residual, tile_basis
from jaxfoot.runs.paths import Paths
from jaxfoot.runs.tiles import (
    WIDTH,
    Slots,
    Tiles,
    by_slab,
    by_tile,
    from_slots,
    lay_out,
    sum_by_tile,
    total,
    weighted_sums,
)

PARTS = 6
"""More parts leave fewer runs in doubt, but make every bound dearer."""
MOST_CURVES = 1000
FAR_AWAY = 1e15
"""Where spare curves are put, so that they are nearest to nothing."""
CURVE_STEP = 72
"""Curves are padded to a multiple of this, so that every k up to the paper's shares one program."""

Curves = ArrayLike | Sequence
"""The control points as (k, P, 2), in an array or nested lists. `pad_curves` checks them."""


class Prepared(NamedTuple):
    """Tiles with their basis, and the sums over equal parts of each run that give the bounds."""

    tiles: Tiles
    basis: Float[Array, "slabs step P"]
    part_basis: Float[Array, "tiles parts P"]
    part_points: Float[Array, "tiles parts 2 width"]


class Packed(NamedTuple):
    """Runs laid out once, to be assigned many times."""

    prepared: Prepared
    slots: Slots


def pack(paths: Paths, control_points: int = 4) -> Packed:
    """Prepare runs for `assign` against curves with this many control points."""
    check_control_points(control_points)
    tiles, slots = lay_out(paths)
    return Packed(Prepared(tiles, *summarise(tiles, control_points)), slots)


def distances(paths: Paths, curves: Curves) -> Float[np.ndarray, "runs k"]:
    """The mean over each run's samples of |dx| + |dy| to each curve.

    >>> run = Paths.of([np.linspace([0, 0], [6, 0], 20)])
    >>> distances(run, np.array([[[0.0, 2.0], [6.0, 2.0]]])).round().tolist()
    [[2.0]]
    """
    padded, k = pad_curves(curves)
    packs = (pack(batch, padded.shape[1]) for batch in batches(paths))
    return np.concatenate(
        [from_slots(measure_slots(runs, padded), slots)[:, :k] for runs, slots in packs]
    )


def assign(
    paths: Paths | Packed, curves: Curves
) -> tuple[Int[np.ndarray, " runs"], Float[np.ndarray, " runs"]]:
    """Each run's nearest curve, and its distance.

    >>> run = Paths.of([np.linspace([0, 0], [6, 0], 20)])
    >>> assign(run, np.array([[[0.0, 9.0], [6.0, 9.0]], [[0.0, 2.0], [6.0, 2.0]]]))[0].tolist()
    [1]
    """
    padded, k = pad_curves(curves)
    if isinstance(paths, Paths):
        pieces = [assign(pack(batch, padded.shape[1]), curves) for batch in batches(paths)]
        labels, metres = map(np.concatenate, zip(*pieces, strict=True))
        return labels, metres
    if (expected := paths.prepared.basis.shape[-1]) != padded.shape[1]:
        raise JaxfootError(
            f"The runs were packed for {expected} control points, but the curves have "
            f"{padded.shape[1]}. Pack them again."
        )
    nearest, gaps = assign_slots(paths.prepared, padded, k)
    return from_slots(nearest, paths.slots), from_slots(gaps, paths.slots)


def pad_curves(curves: Curves) -> tuple[Float[np.ndarray, "padded P 2"], int]:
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
def summarise(tiles: Tiles, control_points: int) -> tuple[Array, Array, Array]:
    """What `Prepared` holds beside the tiles."""
    basis = tile_basis(tiles, control_points)
    lengths = jnp.maximum(tiles.lengths[tiles.owner], 1)[:, None]
    shares = jax.nn.one_hot(PARTS * tiles.samples // lengths, PARTS, dtype=jnp.float32)
    shares = shares / lengths[..., None]
    return basis, weighted_sums(tiles, shares, basis), weighted_sums(tiles, shares, tiles.slabs)


def lower_bounds(
    part_basis: Float[Array, "tiles parts P"],
    part_points: Float[Array, "tiles parts 2 width"],
    curves: Float[Array, "k P 2"],
) -> Float[Array, "tiles k width"]:
    """No run is nearer to a curve than this."""
    count, k = len(part_basis), len(curves)
    controls = curves.transpose(1, 2, 0).reshape(-1, 2 * k)
    on_curves = matmul(part_basis.reshape(-1, len(controls)), controls).reshape(count, -1, k, 1)
    on_runs = part_points.reshape(count, -1, 1, WIDTH)
    return total(lambda run, curve: jnp.abs(run - curve), on_runs, on_curves)


@jax.jit
def measure_slots(runs: Prepared, curves: Float[Array, "k P 2"]) -> Float[Array, "slots k"]:
    """`distances` on the device."""
    slots = jnp.arange(runs.tiles.real.size).reshape(-1, tuning().runs_per_step)
    return lax.map(lambda some: _measure(runs, some, curves), slots).reshape(-1, len(curves))


@jax.jit
def assign_slots(
    runs: Prepared, curves: Float[Array, "padded P 2"], k: Int[ArrayLike, ""]
) -> tuple[Int[Array, " slots"], Float[Array, " slots"]]:
    """`assign` on the device, among the first `k` curves. Spare slots are at distance zero."""
    tiles, size = runs.tiles, tuning().runs_per_step
    curves = jnp.where((jnp.arange(len(curves)) < k)[:, None, None], curves, FAR_AWAY)
    labels, runner_up = _lowest_bounds(runs, curves)
    own = by_tile(curves.take(labels, axis=0, mode="clip"))
    gaps = unfused(_gaps(tiles.slabs, runs.basis[..., None], by_slab(tiles, unfused(own))))
    sums = sum_by_tile(tiles, gaps)
    metres = jnp.where(tiles.real, sums / tiles.lengths[:, None], 0).ravel()

    # The running count of doubtful slots gives each its place in the queue.
    doubtful = runner_up < metres
    counted = jnp.cumsum(doubtful, dtype=jnp.int32)

    def settle(step: Array, found: tuple[Array, Array]) -> tuple[Array, Array]:
        slots = jnp.searchsorted(
            counted, step * size + jnp.arange(size), "right", method="scan_unrolled"
        )
        exact = _measure(runs, slots, curves)
        labels, metres = (array.at[slots] for array in found)
        nearest = exact.argmin(1).astype(jnp.int32)
        return labels.set(nearest, mode="drop"), metres.set(exact.min(1), mode="drop")

    return lax.fori_loop(0, -(-counted[-1] // size), settle, (labels, metres))


def _lowest_bounds(
    runs: Prepared, curves: Float[Array, "k P 2"]
) -> tuple[Int[Array, " slots"], Float[Array, " slots"]]:
    """For each slot, the curve with the lowest bound, and the lowest bound of any other."""
    # Positive floats sort like their bits. With a curve's number in the lowest bits of its bound,
    # one vectorised minimum finds both, where argmin would go element by element.
    number_bits = 2 ** len(curves).bit_length() - 1
    numbers = jnp.arange(len(curves), dtype=jnp.int32)[None, :, None]

    def sortable(part_basis: Array, part_points: Array) -> Array:
        bounds = lower_bounds(part_basis, part_points, curves)
        return bounds.view(jnp.int32) & ~number_bits | numbers

    def lowest(parts: tuple[Array, Array]) -> tuple[Array, Array]:
        keys = unfused(sortable(*unfused(parts)))
        columns = [keys[:, number] for number in range(len(curves))]
        first = reduce(jnp.minimum, columns)
        # Unsigned, the lowest key wraps round to become the highest.
        above = reduce(jnp.minimum, ((key - first - 1).view(jnp.uint32) for key in columns))
        return first, first + 1 + above.view(jnp.int32)

    size = gcd(tuning().tiles_per_step, len(runs.part_basis))
    blocks = [
        part.reshape(-1, size, *part.shape[1:]) for part in (runs.part_basis, runs.part_points)
    ]
    first, second = lax.map(lowest, tuple(blocks))
    return first.ravel() & number_bits, (second.ravel() & ~number_bits).view(jnp.float32)


def _measure(
    runs: Prepared, slots: Int[Array, " some"], curves: Float[Array, "k P 2"]
) -> Float[Array, "some k"]:
    """Exact distances from a few slots to every curve."""
    tiles, controls = runs.tiles, curves.transpose(1, 2, 0)[None]
    tile, place = jnp.divmod(jnp.minimum(slots, tiles.real.size - 1), WIDTH)
    first, depth = tiles.edges[tile], tiles.edges[tile + 1] - tiles.edges[tile]

    def add(step: Array, sums: Array) -> Array:
        slab = first + jnp.minimum(step, depth - 1)
        points, basis = tiles.slabs[slab, :, :, place], runs.basis[slab]
        gaps = _gaps(points[..., None], basis[..., None], controls)
        return sums + jnp.where((step < depth)[:, None], gaps, 0)

    sums = lax.fori_loop(0, depth.max(), add, jnp.zeros((len(slots), len(curves)), jnp.float32))
    return sums / jnp.maximum(tiles.lengths[tile], 1)[:, None]


def _gaps(
    points: Float[Array, "slabs step 2 #across"],
    basis: Float[Array, "slabs step P 1"],
    controls: Float[Array, "#slabs P 2 across"],
) -> Float[Array, "slabs across"]:
    """The sum of |dx| + |dy| over each slab's samples."""

    def gap(point: Array, weights: Array) -> Array:
        dx, dy = (residual(point[:, i], weights, controls[:, :, i], axis=1) for i in range(2))
        return jnp.abs(dx) + jnp.abs(dy)

    return total(gap, points, basis)
