"""The opponent for the run kernels: the same k-means in NumPy and SciPy.

It has what ours has: runs grouped by length, normal equations summed once for each run, and lower
bounds that spare most exact distances. It also spreads its groups over every core.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csc_array
from scipy.spatial.distance import cdist
from scipy.special import comb

from jaxfoot.runs.paths import Paths

PARTS = 3
"""Parts of a run in its lower bound; 4 and 6 were no faster."""


class Group(NamedTuple):
    """All runs of one length. A row holds a run's x values, then its y values."""

    runs: np.ndarray
    rows: np.ndarray
    basis: np.ndarray
    part_rows: np.ndarray
    part_basis: np.ndarray


class ScipyKMeans:
    """Runs prepared for assignment and clustering. `bounds=False` measures every distance."""

    def __init__(self, paths: Paths, control_points: int = 4, bounds: bool = True) -> None:
        self.count, self.bounds = len(paths), bounds
        order = np.argsort(paths.lengths, kind="stable")
        lengths, firsts = np.unique(paths.lengths[order], return_index=True)
        self.groups = [
            _group(paths, runs, length, control_points)
            for runs, length in zip(np.split(order, firsts[1:]), lengths, strict=True)
        ]
        cores = os.cpu_count() or 1
        self.shares = [self.groups[core::cores] for core in range(cores)]
        self.pool = ThreadPoolExecutor(cores)

    def assign(self, centres: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each run's nearest centre, and its distance."""
        labels, metres = np.empty(self.count, int), np.empty(self.count)
        controls = centres.transpose(0, 2, 1).reshape(2 * len(centres), -1).astype(np.float32)
        nearest = partial(_with_bounds if self.bounds else _exhaustive, controls=controls)

        def work(groups: list[Group]) -> None:
            for group in groups:
                labels[group.runs], metres[group.runs] = nearest(group)

        list(self.pool.map(work, self.shares))
        return labels, metres

    def cluster(
        self, centres: np.ndarray, tolerance: float, max_iterations: int
    ) -> tuple[np.ndarray, np.ndarray, float, int]:
        """The best centres seen, their labels and objective, and the number of iterations."""
        k, size, _ = centres.shape
        equations = np.empty((self.count, size, size + 2))
        for runs, rows, basis, _, _ in self.groups:
            equations[runs, :, :size] = basis @ basis.T
            moments = rows.reshape(2 * len(runs), -1) @ basis.T
            equations[runs, :, size:] = moments.reshape(-1, 2, size).transpose(0, 2, 1)
        ones, columns = np.ones(self.count), np.arange(self.count + 1)
        best, best_rank, previous, iterations = (centres, columns), (k, np.inf), np.inf, 0
        while iterations < max_iterations:
            iterations += 1
            labels, metres = self.assign(centres)
            members = csc_array((ones, labels, columns), shape=(k, self.count))
            sums = (members @ equations.reshape(self.count, -1)).reshape(k, size, -1)
            empty, mean = np.flatnonzero(sums[:, 0, 0] == 0), metres.mean()
            if (len(empty), mean) < best_rank:
                best, best_rank = (centres, labels), (len(empty), mean)
            if abs(mean - previous) < tolerance and not len(empty):
                break
            sums[empty[:1]] = equations[metres.argmax()]
            filled, centres, previous = sums[:, 0, 0] > 0, centres.copy(), mean
            centres[filled] = np.linalg.solve(sums[filled, :, :size], sums[filled, :, size:])
        return *best, float(best_rank[1]), iterations


def _group(paths: Paths, runs: np.ndarray, length: int, control_points: int) -> Group:
    windows = np.lib.stride_tricks.sliding_window_view(paths.points, length, axis=0)
    rows = np.ascontiguousarray(windows[paths.starts[runs]])
    t, p = np.linspace(0, 1, length), np.arange(control_points)[:, None]
    basis = (comb(control_points - 1, p) * t**p * (1 - t) ** p[::-1]).astype(np.float32)
    parts = np.eye(PARTS, dtype=np.float32)[np.arange(length) * PARTS // length]
    part_rows = (rows.reshape(-1, length) @ parts).reshape(len(runs), -1).astype(float)
    return Group(runs, rows.reshape(len(runs), -1), basis, part_rows, basis @ parts)


def _exhaustive(group: Group, controls: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    curves = (controls @ group.basis).reshape(len(controls) // 2, -1)
    gaps = cdist(group.rows, curves, "cityblock")
    labels = gaps.argmin(1)
    return labels, gaps[np.arange(len(labels)), labels] / group.basis.shape[1]


def _with_bounds(group: Group, controls: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    k, every = len(controls) // 2, np.arange(len(group.runs))
    curves = (controls @ group.basis).reshape(k, -1)
    bounds = cdist(group.part_rows, (controls @ group.part_basis).reshape(k, -1), "cityblock")
    labels = bounds.argmin(1)
    gaps = curves.take(labels, axis=0)
    gaps -= group.rows
    best = np.einsum("ij->i", np.abs(gaps, out=gaps))
    bounds[every, labels] = np.inf
    doubtful = np.flatnonzero(bounds[every, bounds.argmin(1)] < best)
    if len(doubtful):
        exact = cdist(group.rows[doubtful], curves, "cityblock")
        labels[doubtful], best[doubtful] = exact.argmin(1), exact.min(1)
    return labels, best / group.basis.shape[1]
