"""Running a kernel over any number of rows, with one compilation."""

from collections.abc import Callable
from typing import TypeVar

import jax
import numpy as np

Result = TypeVar("Result")


def in_batches(kernel: Callable[..., Result], size: int, *arguments: object) -> Result:
    """Call `kernel` on `size` rows at a time, padded with zeros, and join its results in NumPy."""
    count = len(jax.tree.leaves(arguments)[0])
    stop = max(count, 1)
    padded = jax.tree.map(
        lambda part: np.pad(
            part, [(0, -count % size if count else size)] + [(0, 0)] * (part.ndim - 1)
        ),
        arguments,
    )
    results = [
        kernel(*jax.tree.map(lambda part, first=first: part[first : first + size], padded))
        for first in range(0, stop, size)
    ]
    return jax.tree.map(lambda *parts: np.concatenate(parts)[:count], *results)
