"""Bézier curves and their least-squares fit (Gregory, Ready Player Run, equations 4 to 7).

A curve has P control points and degree P - 1. Sample i of a run of L samples lies at
t = i / (L - 1).
"""

from collections.abc import Callable, Iterator
from functools import partial
from math import comb

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jaxtyping import ArrayLike, Float, Int, Real

from jaxfoot.errors import JaxfootError
from jaxfoot.kernels.devices import tuning
from jaxfoot.runs.paths import Paths
from jaxfoot.runs.tiles import (
    WIDTH,
    Tiles,
    by_slab,
    by_tile,
    from_slots,
    lay_out,
    to_slots,
    weighted_sums,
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
    t, n = jnp.asarray(t), control_points - 1
    return jnp.stack([comb(n, p) * t**p * (1 - t) ** (n - p) for p in range(n + 1)], axis=-1)


@jax.jit
def evaluate(
    controls: Real[ArrayLike, "*curves P 2"], t: Float[ArrayLike, " steps"]
) -> Float[Array, "*curves steps 2"]:
    """Each curve's position at each `t` between 0 and 1.

    >>> evaluate(np.array([[0.0, 0.0], [4.0, 2.0]]), np.array([0.5])).tolist()
    [[2.0, 1.0]]
    """
    basis = bernstein(t, np.shape(controls)[-2])
    return jnp.einsum("sp,...pd->...sd", basis, controls, precision="highest")


def fit_runs(paths: Paths, control_points: int = 4) -> Float[np.ndarray, "runs P 2"]:
    """The least-squares curve through each run; the smallest such, if it has too few samples.

    >>> fit_runs(Paths.of([np.linspace([1, 1], [7, 1], 20)]))[0, :, 0].round().tolist()
    [1.0, 3.0, 5.0, 7.0]
    """
    check_control_points(control_points)
    return np.concatenate(
        [
            from_slots(fit_slots(tiles, control_points), slots)
            for tiles, slots in map(lay_out, batches(paths))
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
    tiles, slots = lay_out(paths)
    slot_labels = to_slots(labels.astype(np.int32), tiles, slots)
    slot_weights = to_slots(run_weights(paths, weights), tiles, slots)
    return np.asarray(fit_labels(tiles, control_points, k, slot_labels, slot_weights))


@partial(jax.jit, static_argnames="control_points")
def fit_slots(tiles: Tiles, control_points: int) -> Float[Array, "slots P 2"]:
    """`fit_runs` on the device."""
    basis = tile_basis(tiles, control_points)
    inverse = _inverse(weighted_sums(tiles, basis, basis)).repeat(WIDTH, axis=0)
    return _refined(lambda curves: matmul(inverse, moments(tiles, basis, curves)), inverse)


@partial(jax.jit, static_argnames=("control_points", "k"))
def fit_labels(
    tiles: Tiles,
    control_points: int,
    k: int,
    labels: Int[Array, " slots"],
    weights: Float[Array, " slots"],
) -> Float[Array, "k P 2"]:
    """`fit_clusters` on the device."""

    def pooled(values: Array) -> Array:
        return sum_by_label(values * weights[:, None, None], labels, k)

    def correction(curves: Array) -> Array:
        return matmul(inverse, pooled(moments(tiles, basis, curves[labels])))

    basis = tile_basis(tiles, control_points)
    inverse = _inverse(pooled(weighted_sums(tiles, basis, basis).repeat(WIDTH, axis=0)))
    return _refined(correction, inverse)


def tile_basis(tiles: Tiles, control_points: int) -> Float[Array, "slabs step P"]:
    """The basis at each sample; zero past a run's end."""
    lengths = tiles.lengths[tiles.owner][:, None]
    t = (tiles.samples / jnp.maximum(lengths - 1, 1)).astype(jnp.float32)
    return jnp.where((tiles.samples < lengths)[..., None], bernstein(t, control_points), 0)


def moments(
    tiles: Tiles,
    basis: Float[Array, "slabs step P"],
    less: Float[Array, "slots P 2"] | None = None,
) -> Float[Array, "slots P 2"]:
    """The transposed basis times each slot's samples, `less` its curve if one is given."""
    samples = tiles.slabs
    if less is not None:
        controls = by_slab(tiles, by_tile(less))[:, None]
        samples = residual(samples, basis[..., None, None], controls, axis=2)
    sums = weighted_sums(tiles, basis, samples)
    return sums.transpose(0, 3, 1, 2).reshape(-1, basis.shape[-1], 2)


def residual(position: Array, basis: Array, controls: Array, axis: int) -> Array:
    """A position less the curve, where `axis` of basis and controls counts the control points.

    It is written out, since a matrix product would not fuse with what follows.
    """
    for p in range(basis.shape[axis]):
        weight, control = (jax.lax.index_in_dim(a, p, axis, False) for a in (basis, controls))
        position = position - weight * control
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


def _inverse(gram: Float[Array, "curves P P"]) -> Float[Array, "curves P P"]:
    with jax.default_matmul_precision("highest"):
        return jnp.linalg.pinv(gram, rtol=1e-6, hermitian=True)


def _refined(correction: Callable[[Array], Array], inverse: Array) -> Float[Array, "curves P 2"]:
    """Fitting the residuals again wins back the digits that the normal equations lose."""
    nothing = jnp.zeros((*inverse.shape[:2], 2), jnp.float32)
    return jax.lax.fori_loop(0, 3, lambda _, curves: curves + correction(curves), nothing)
