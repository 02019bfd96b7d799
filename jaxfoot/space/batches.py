"""Running a kernel over any number of rows, with one compilation."""

from collections.abc import Callable
from typing import TypeVar

import jax
import numpy as np

Result = TypeVar("Result")


def in_batches(kernel: Callable[..., Result], size: int, *arguments: object) -> Result:
    """Call `kernel` on `size` rows at a time, padded with zeros, and join its results in NumPy."""
    count = len(jax.tree.leaves(arguments)[0])

    def call(first: int) -> Result:
        def rows(part: np.ndarray) -> np.ndarray:
            some = part[first : first + size]
            return np.pad(some, [(0, size - len(some))] + [(0, 0)] * (part.ndim - 1))

        return kernel(*jax.tree.map(rows, arguments))

    results = [call(first) for first in range(0, max(count, 1), size)]
    return jax.tree.map(lambda *parts: np.concatenate(parts)[:count], *results)
