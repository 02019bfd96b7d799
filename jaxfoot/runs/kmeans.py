"""k-means with Bézier centres (equations 9 and 10), compiled as a whole.

Runs are assigned by L1 distance but centres are fitted by least squares, so the objective can
rise. The loop therefore stops on its absolute change, and returns the best state that it saw.
"""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, Literal, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jaxtyping import ArrayLike, Float, Int, Real
from msgspec import Meta

from jaxfoot.errors import JaxfootError, check_fields
from jaxfoot.runs.bezier import check_control_points, moments, run_weights, sum_by_label
from jaxfoot.runs.distance import (
    MOST_CURVES,
    Prepared,
    assign_slots,
    lower_bounds,
    pack,
    pad_curves,
)
from jaxfoot.runs.paths import Paths
from jaxfoot.runs.tiles import WIDTH, from_slots, to_slots, weighted_sums

TRIALS = 8
"""Runs that k-means++ tries for each centre, keeping the one that helps most."""


@dataclass(frozen=True)
class ClusterSettings:
    """How run types are learned. `init="random", restarts=1` is the paper's method.

    >>> ClusterSettings(k=10).restarts
    4
    """

    k: Annotated[int, Meta(ge=1, le=MOST_CURVES)] = 70
    """The number of types."""
    control_points: int = 4
    init: Literal["k-means++", "random"] = "k-means++"
    restarts: Annotated[int, Meta(ge=1, le=1000)] = 4
    """The best of so many starts is kept."""
    tolerance: Annotated[float, Meta(ge=0)] = 1e-4
    """Stop once the mean distance changes by fewer metres than this."""
    max_iterations: Annotated[int, Meta(ge=1, le=100_000)] = 200
    seed: Annotated[int, Meta(ge=0)] = 0

    def __post_init__(self) -> None:
        check_fields(self)
        check_control_points(self.control_points)


class Clustering(NamedTuple):
    """Centres, and the runs assigned to them."""

    centres: Float[np.ndarray, "k P 2"]
    labels: Int[np.ndarray, " runs"]
    distances: Float[np.ndarray, " runs"]
    objective: float
    """The mean distance in metres from a run to its centre."""
    iterations: int


def cluster(
    paths: Paths,
    settings: ClusterSettings | None = None,
    weights: Float[ArrayLike, " runs"] | None = None,
    start: Float[ArrayLike, "k P 2"] | None = None,
) -> Clustering:
    """Cluster runs from the best of several seeded starts, or from the centres `start`.

    `weights` are as in `fit_clusters`. The same runs and settings give the same result.

    >>> lines = Paths.of([np.linspace([0, 0], end, 20) for end in ([9, 0], [10, 0], [0, 9])])
    >>> labels = cluster(lines, ClusterSettings(k=2)).labels
    >>> (labels == labels[0]).tolist()
    [True, True, False]
    """
    settings = settings or ClusterSettings()
    k, shape = settings.k, (settings.k, settings.control_points, 2)
    if len(paths) < k:
        raise JaxfootError(
            f"{len(paths)} runs cannot fill {k} types. Add matches, or lower k: at most "
            f"{len(paths)} is possible, and `k={suggest_k(len(paths))}` would suit."
        )
    if start is not None and np.shape(start) != shape:
        raise JaxfootError(f"Expected starting centres of shape {shape}, got {np.shape(start)}.")
    runs, slots = pack(paths, settings.control_points)
    equations = normal_equations(runs, to_slots(run_weights(paths, weights), runs.tiles, slots))
    padded = len(pad_curves(np.zeros(shape))[0])
    random = np.random.default_rng(settings.seed)

    def first_centres() -> ArrayLike:
        if start is not None:
            return pad_curves(start)[0]
        if settings.init == "random":
            chosen = np.resize(random.choice(slots, k, replace=False), padded)
            return _curves_of(equations, chosen)
        return spread_centres(runs, equations, random.random((padded, TRIALS), np.float32), k)

    stop = settings.tolerance, settings.max_iterations
    attempts = (
        iterate(runs, equations, first_centres(), k, *stop)
        for _ in range(settings.restarts if start is None else 1)
    )
    best, iterations = min(attempts, key=lambda pair: (pair[0].empty.item(), pair[0].mean.item()))
    labels, metres = from_slots(best.labels, slots), from_slots(best.metres, slots)
    centres = np.asarray(best.centres)[:k]
    return Clustering(centres, labels, metres, float(best.mean), int(iterations))


def suggest_k(runs: int) -> int:
    """A number of types that leaves each with enough runs to mean something: 70 at most."""
    return int(np.clip(round(np.sqrt(runs / 2)), 1, 70))


class _State(NamedTuple):
    centres: Array
    labels: Array
    metres: Array
    mean: Array
    empty: Array
    """How many clusters have no run."""


@jax.jit
def iterate(
    runs: Prepared,
    equations: Float[Array, "slots P P+2"],
    centres: Float[Array, "padded P 2"],
    k: Int[ArrayLike, ""],
    tolerance: Real[ArrayLike, ""],
    max_iterations: Int[ArrayLike, ""],
) -> tuple[_State, Array]:
    """Assign and refit until the objective settles. Gives the best state and the step count."""
    size, slots, numbers = runs.tiles.real.sum(), len(equations), jnp.arange(len(centres))

    def step(carry: tuple) -> tuple:
        centres, best, previous, _, count = carry
        labels, metres = assign_slots(runs, centres, k)
        sums = sum_by_label(equations, labels, len(centres))
        filled = sums[:, 0, 0] > 0
        empty = ~filled & (numbers < k)
        state = _State(centres, labels, metres, metres.sum() / size, empty.sum(dtype=jnp.int32))
        better = (state.empty < best.empty) | (state.empty == best.empty) & (state.mean < best.mean)
        best = jax.tree.map(partial(jnp.where, better), state, best)
        # One empty cluster a step starts again, from the run that is worst served.
        worst_served = jnp.where(metres == metres.max(), jnp.arange(slots), slots).min()
        reseeded = empty & (numbers == empty.argmax())
        sums = jnp.where(reseeded[:, None, None], equations[worst_served][None], sums)
        centres = jnp.where((filled | reseeded)[:, None, None], _solve(sums), centres)
        settled = (jnp.abs(state.mean - previous) < tolerance) & (state.empty == 0)
        return centres, best, state.mean, settled, count + 1

    worst = jnp.float32(jnp.inf)
    nothing = jnp.zeros(slots, jnp.int32), jnp.zeros(slots, jnp.float32)
    unseen = _State(centres, *nothing, worst, jnp.int32(len(centres)))
    start: tuple = centres, unseen, worst, False, 0
    _, best, _, _, count = lax.while_loop(lambda c: ~c[3] & (c[4] < max_iterations), step, start)
    return best, count


@jax.jit
def spread_centres(
    runs: Prepared,
    equations: Float[Array, "slots P P+2"],
    draws: Float[Array, "padded trials"],
    k: Int[ArrayLike, ""],
) -> Float[Array, "padded P 2"]:
    """Greedy k-means++ from uniform `draws`. The lower bound stands in for the distance."""

    def add_centre(number: Array, state: tuple[Array, Array]) -> tuple[Array, Array]:
        nearest, centres = state
        odds = jnp.cumsum(jnp.where(jnp.isinf(nearest), 1, nearest**2).ravel())
        slots = jnp.searchsorted(odds, draws[number] * odds[-1], "right", method="scan_unrolled")
        candidates = _curves_of(equations, slots % len(odds))
        bounds = lower_bounds(runs.part_basis, runs.part_points, candidates)
        after = jnp.minimum(nearest[:, None], bounds)
        chosen = after.sum(0).sum(1).argmin()
        return after[:, chosen], centres.at[number].set(candidates[chosen])

    nearest = jnp.where(runs.tiles.real, jnp.inf, 0).astype(jnp.float32)
    centres = jnp.zeros((len(draws), equations.shape[1], 2), jnp.float32)
    return lax.fori_loop(0, k, add_centre, (nearest, centres))[1]


@jax.jit
def normal_equations(
    runs: Prepared, weights: Float[Array, " slots"]
) -> Float[Array, "slots P P+2"]:
    """BᵀB beside BᵀR for each slot, weighted: B is its basis and R its samples."""
    gram = weighted_sums(runs.tiles, runs.basis, runs.basis).repeat(WIDTH, axis=0)
    return jnp.concatenate([gram, moments(runs.tiles, runs.basis)], 2) * weights[:, None, None]


@jax.jit
def _curves_of(equations: Array, slots: Array) -> Array:
    return _solve(equations[slots])


def _solve(sums: Float[Array, "curves P P+2"]) -> Float[Array, "curves P 2"]:
    """Solve normal equations by elimination, which unlike a library call fuses into the loop.

    A control point that the samples leave open, as too short a run does, stays at zero.
    """
    size = sums.shape[1]
    negligible = 1e-6 * sums[:, :, :size].max((1, 2), keepdims=True)
    for p in range(size):
        pivot = sums[:, p, None, p, None]
        row = jnp.where(pivot > negligible, sums[:, p, None] / pivot, 0)
        own = (jnp.arange(size) == p)[None, :, None]
        sums = jnp.where(own, row, sums - sums[:, :, p, None] * row)
    return sums[:, :, size:]
