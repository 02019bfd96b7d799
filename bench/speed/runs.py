"""The `assign` and `cluster` rows of the speed table, at the size of the paper's study."""

from collections.abc import Callable

import numpy as np

from bench.opponents.runs_scipy import ScipyKMeans
from jaxfoot.runs.bezier import fit_runs
from jaxfoot.runs.distance import assign, pack
from jaxfoot.runs.kmeans import ClusterSettings, cluster
from jaxfoot.runs.paths import Paths, spans

Pair = tuple[Callable[[], tuple], Callable[[], tuple]]
RUNS, QUICK_RUNS, K, FRAME_RATE = 25_572, 1_500, 70, 25


def random_runs(count: int, seed: int = 0) -> Paths:
    """Bending, noisy runs of a second or more, mostly forward, with no clusters to find."""
    random = np.random.default_rng(seed)
    lengths = FRAME_RATE + 1 + random.exponential(1.1 * FRAME_RATE, count).astype(int)
    run = np.repeat(np.arange(count), lengths)
    seconds = spans(np.zeros(count, int), lengths) / FRAME_RATE
    heading = random.normal(0, 1.2, count)[run] + random.normal(0, 0.25, count)[run] * seconds
    speed = 5 + random.uniform(0, 3, count)[run] * np.sin(
        np.pi * seconds * FRAME_RATE / lengths[run]
    )
    steps = np.column_stack([np.cos(heading), np.sin(heading)]) * speed[:, None] / FRAME_RATE
    travelled = np.cumsum(steps, axis=0)
    origins = random.normal((2, 10), (12, 10), (count, 2)) - travelled[np.cumsum(lengths) - lengths]
    points = origins[run] + travelled + random.normal(0, 0.05, travelled.shape)
    return Paths(points.astype(np.float32), lengths)


def assign_pair(quick: bool, bounds: bool = True) -> Pair:
    """One assignment, on runs that each side has laid out. Both give (labels, distances).

    With `bounds=False` the opponent is plain `cdist` over every centre.
    """
    paths, centres = _problem(quick)
    packed, opponent = pack(paths), ScipyKMeans(paths, bounds=bounds)
    return lambda: assign(packed, centres), lambda: opponent.assign(centres)


def cluster_pair(quick: bool, bounds: bool = True) -> Pair:
    """The whole fit from one start, layout included. Both give (centres, labels, objective, steps).

    Both take the same number of steps: left to stop by itself, either might stop first through
    rounding alone. The number is what ours needs at the default tolerance.
    """
    paths, centres = _problem(quick)
    steps = cluster(paths, ClusterSettings(k=K), start=centres).iterations
    settings = ClusterSettings(k=K, tolerance=0, max_iterations=steps)

    def ours() -> tuple:
        found = cluster(paths, settings, start=centres)
        return found.centres, found.labels, found.objective, found.iterations

    return ours, lambda: ScipyKMeans(paths, bounds=bounds).cluster(centres, 0, steps)


def _problem(quick: bool) -> tuple[Paths, np.ndarray]:
    paths = random_runs(QUICK_RUNS if quick else RUNS)
    return paths, fit_runs(paths.take(np.arange(K)))
