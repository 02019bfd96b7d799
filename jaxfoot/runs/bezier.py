"""Bézier curves and their least-squares fit (Gregory, Ready Player Run, equations 4 to 7).

A curve has P control points and degree P - 1. Sample i of a run of L samples lies at
t = i / (L - 1).
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import comb

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jaxtyping import ArrayLike, Float, Int

from jaxfoot.devices import tuning
from jaxfoot.errors import JaxfootError
from jaxfoot.runs.paths import Paths
from jaxfoot.runs.tiles import (
    Tiles,
    each_tile,
    from_slots,
    lay_out,
    over_slabs,
    pick,
    to_slots,
    total,
)

MOST_CONTROL_POINTS = 8
"""Past this, the normal equations are too ill-conditioned for 32-bit floats."""
BATCH_RUNS = 2**16
matmul = partial(jnp.matmul, precision=jax.lax.Precision.HIGHEST)


@partial(jax.jit, static_argnames="control_points")
def bernstein(t: Float[ArrayLike, "*shape"], control_points: int = 4) -> Float[Array, "*shape P"]:
    """The basis C(n, p) t^p (1 - t)^(n - p) for p = 0 ... n, where n = control_points - 1.

    >>> bernstein(0.5, 3).tolist()
    [0.25, 0.5, 0.25]
    """
    return jnp.stack(_polynomials(jnp.asarray(t), control_points), axis=-1)


@jax.jit
def evaluate(
    controls: Float[ArrayLike, "*curves P 2"], t: Float[ArrayLike, " steps"]
) -> Float[Array, "*curves steps 2"]:
    """Each curve's position at each `t` between 0 and 1."""
    basis = bernstein(t, np.shape(controls)[-2])
    return jnp.einsum("sp,...pd->...sd", basis, controls, precision="highest")


def fit_runs(paths: Paths, control_points: int = 4) -> Float[np.ndarray, "runs P 2"]:
    """The least-squares curve through each run; the smallest such, if it has too few samples."""
    check_control_points(control_points)
    return np.concatenate(
        [
            from_slots(fit_tiles(tiles, control_points), order)
            for tiles, order in map(lay_out, batches(paths))
        ]
    )


def fit_clusters(
    paths: Paths,
    labels: Int[ArrayLike, " runs"],
    k: int,
    control_points: int = 4,
    weights: Float[ArrayLike, " runs"] | None = None,
) -> Float[np.ndarray, "k P 2"]:
    """The least-squares curve through all samples of each cluster; zeros for an empty one.

    Each sample counts with its run's weight. With 1 / frame rate, every second counts alike.
    """
    check_control_points(control_points)
    labels = np.asarray(labels)
    if labels.shape != (len(paths),) or not np.isin(labels, np.arange(k)).all():
        raise JaxfootError(f"Give each of the {len(paths)} runs one label from 0 to {k - 1}.")
    tiles, order = lay_out(paths)
    slot_labels = to_slots(labels.astype(np.int32), tiles, order)
    slot_weights = to_slots(run_weights(paths, weights), tiles, order)
    return np.asarray(fit_tiles(tiles, control_points, k, slot_labels, slot_weights))


@partial(jax.jit, static_argnames=("control_points", "k"))
def fit_tiles(
    tiles: Tiles,
    control_points: int,
    k: int | None = None,
    labels: Int[Array, " slots"] | None = None,
    weights: Float[Array, " slots"] | None = None,
) -> Float[Array, "curves P 2"]:
    """One curve for each slot or, given labels and weights, for each of `k` clusters."""

    def refine(_: Array, curves: Array) -> Array:
        sums = normal_equations(tiles, curves if labels is None else curves[labels])
        if k and labels is not None and weights is not None:
            sums = sum_by_label(sums * weights[:, None, None], labels, k)
        inverse = jnp.linalg.pinv(sums[..., :-2], rtol=1e-6, hermitian=True)
        return curves + matmul(inverse, sums[..., -2:])

    # Fitting the residuals again wins back the digits that the normal equations lose.
    nothing = jnp.zeros((k or tiles.lengths.size, control_points, 2), jnp.float32)
    with jax.default_matmul_precision("highest"):
        return jax.lax.fori_loop(0, 3, refine, nothing)


def normal_equations(
    tiles: Tiles, curves: Float[Array, "slots P 2"]
) -> Float[Array, "slots P P+2"]:
    """BᵀB beside BᵀR for each slot: B is its basis, and R its samples less its curve."""
    control_points = curves.shape[1]
    sums = weighted_sums(tiles, control_points, lambda basis, samples, lengths: basis, curves)
    return sums.transpose(0, 3, 1, 2).reshape(-1, control_points, control_points + 2)


def weighted_sums(
    tiles: Tiles,
    control_points: int,
    weigh: Callable[[Array, Array, Array], Array],
    less: Float[Array, "slots P 2"] | None = None,
) -> Float[Array, "tiles weights P+2 width"]:
    """Sums over each run of its basis and position, under each of several weightings.

    `weigh(basis, sample numbers, run lengths)` has the shape (step, weights, width).
    """

    def tile_sums(tile: Array) -> Array:
        lengths = pick(tiles.lengths, tile)[None, :]

        def slab_sums(slab: Array, first: Array) -> Array:
            samples = (first + jnp.arange(len(slab)))[:, None]
            terms = sample_basis(samples, lengths, control_points)
            if less is not None:
                own = pick(less.reshape(*tiles.lengths.shape, -1, 2), tile).transpose(1, 2, 0)
                slab = residual(slab, [term[:, None] for term in terms], own[:, None])
            basis = jnp.stack(terms, axis=1)
            rows = jnp.concatenate([basis, slab * (samples < lengths)[:, None]], axis=1)
            weights = weigh(basis, samples, lengths)
            return total(lambda weight, row: weight[:, None] * row[None], weights, rows)

        return over_slabs(slab_sums, tiles, tile)

    return each_tile(tile_sums, tiles)


def sample_basis(samples: Array, lengths: Array, control_points: int) -> list[Array]:
    """Each basis polynomial at these samples of runs of these lengths; zero past a run's end."""
    t = samples.astype(jnp.float32) * (1 / jnp.maximum(lengths - 1, 1).astype(jnp.float32))
    return [jnp.where(samples < lengths, term, 0) for term in _polynomials(t, control_points)]


def residual(position: Array, basis: Sequence[Array] | Array, controls: Array) -> Array:
    """A position less the curve. Written out, since a matrix product would not fuse."""
    for p in range(len(controls)):
        position = position - basis[p] * controls[p]
    return position


def sum_by_label(
    values: Float[Array, "slots *shape"], labels: Int[Array, " slots"], k: int
) -> Float[Array, "k *shape"]:
    """Sums by cluster that come out the same every time, on any device."""
    if tuning().scatter_is_repeatable:
        return jax.ops.segment_sum(values, labels, k)
    members = jax.nn.one_hot(labels, k, axis=0, dtype=values.dtype)
    return matmul(members, values.reshape(len(values), -1)).reshape(k, *values.shape[1:])


def batches(paths: Paths) -> Iterator[Paths]:
    """Pieces small enough that working memory does not grow with the number of runs."""
    if len(paths) <= BATCH_RUNS:
        return iter([paths])
    firsts = range(0, len(paths), BATCH_RUNS)
    return (paths.take(slice(first, first + BATCH_RUNS)) for first in firsts)


def run_weights(paths: Paths, weights: ArrayLike | None) -> Float[np.ndarray, " runs"]:
    """Checked weights; ones if none are given."""
    checked = np.asarray(np.ones(len(paths)) if weights is None else weights, np.float32)
    if checked.shape != (len(paths),) or not (np.isfinite(checked) & (checked > 0)).all():
        raise JaxfootError(f"Give each of the {len(paths)} runs one weight above zero.")
    return checked


def check_control_points(count: int) -> None:
    """Refuse a curve that the kernels cannot fit accurately."""
    if not 2 <= count <= MOST_CONTROL_POINTS:
        raise JaxfootError(f"A curve takes 2 to {MOST_CONTROL_POINTS} control points, not {count}.")


def _polynomials(t: Array, control_points: int) -> list[Array]:
    degree = control_points - 1
    return [comb(degree, p) * t**p * (1 - t) ** (degree - p) for p in range(control_points)]
