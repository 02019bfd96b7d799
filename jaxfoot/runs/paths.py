"""Ragged runs, stored end to end. No JAX."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from jaxtyping import Float, Int
from numpy.typing import ArrayLike

from jaxfoot.errors import JaxfootError


def spans(starts: Int[np.ndarray, " spans"], lengths: Int[np.ndarray, " spans"]) -> np.ndarray:
    """The indices `start, start + 1, ...` of each span, one span after another."""
    return np.arange(lengths.sum()) + np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)


@dataclass(frozen=True, eq=False)
class Paths:
    """The samples of many runs, one run after another, and how many each run has.

    >>> paths = Paths.of([[(0, 0), (1, 0)], [(5, 5), (5, 6), (5, 7)]])
    >>> len(paths), paths[1].shape
    (2, (3, 2))
    """

    points: Float[np.ndarray, "samples 2"]
    lengths: Int[np.ndarray, " runs"]

    def __post_init__(self) -> None:
        if (self.lengths < 1).any():
            raise JaxfootError("A run has no samples. Leave it out.")
        if self.points.shape != (expected := (int(self.lengths.sum()), 2)):
            raise JaxfootError(f"Expected points of shape {expected}, got {self.points.shape}.")
        if not np.isfinite(self.points).all():
            raise JaxfootError("A run holds a missing or infinite position. Cut it at the gap.")

    @classmethod
    def of(cls, runs: Iterable[ArrayLike]) -> "Paths":
        """From one array of shape (samples, 2) for each run."""
        arrays = [np.asarray(run, np.float32) for run in runs]
        for array in arrays:
            if array.shape[1:] != (2,):
                raise JaxfootError(f"Expected a run of shape (samples, 2), got {array.shape}.")
        points = np.concatenate([np.empty((0, 2), np.float32), *arrays])
        return cls(points, np.array([len(array) for array in arrays], int))

    @cached_property
    def starts(self) -> Int[np.ndarray, " runs"]:
        """Where each run begins in `points`."""
        return np.cumsum(self.lengths) - self.lengths

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, run: int) -> Float[np.ndarray, "samples 2"]:
        return self.points[self.starts[run] : self.starts[run] + self.lengths[run]]

    def __iter__(self) -> Iterator[Float[np.ndarray, "samples 2"]]:
        return (self[run] for run in range(len(self)))

    def take(self, runs: np.ndarray | slice) -> "Paths":
        """The runs at these indices, or under this mask."""
        lengths = self.lengths[runs]
        return Paths(self.points.take(spans(self.starts[runs], lengths), axis=0), lengths)

    def at(self, t: Float[np.ndarray, " steps"]) -> Float[np.ndarray, "runs steps 2"]:
        """Where each runner is after the fractions `t` of the run's time."""
        sample = np.outer(self.lengths - 1, t)
        before, after = (
            self.points.take(self.starts[:, None] + whole(sample).astype(int), axis=0)
            for whole in (np.floor, np.ceil)
        )
        return before + (after - before) * (sample % 1).astype(np.float32)[..., None]
