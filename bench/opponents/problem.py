"""What an opponent is given, in a form that a process without JAX can read."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

EAGER, COMPILED, GRAPHED = "eager", "compiled", "compiled into a CUDA graph"
INPUTS = ("positions", "known", "role")


class Sizes(NamedTuple):
    history: int
    horizon: int
    scale: float
    width: int
    heads: int
    hidden: int
    dropout: float


class Problem(NamedTuple):
    """A `paper` network with its weights under PyTorch's names, and a batch of its `INPUTS`."""

    sizes: Sizes
    weights: dict[str, np.ndarray]
    scenes: list[np.ndarray]

    @property
    def count(self) -> int:
        return len(self.scenes[0])

    def chunks(self, size: int) -> list[dict[str, np.ndarray]]:
        """The scenes by input name, `size` at a time."""
        named = dict(zip(INPUTS, self.scenes, strict=True))
        starts = range(0, self.count, size)
        return [{name: x[start : start + size] for name, x in named.items()} for start in starts]

    def save(self, path: str | Path) -> None:
        np.savez(path, sizes=json.dumps(self.sizes), **self.chunks(self.count)[0], **self.weights)

    @classmethod
    def load(cls, path: str | Path) -> "Problem":
        with np.load(path) as file:
            arrays = dict(file)
        sizes = Sizes(*json.loads(arrays.pop("sizes").item()))
        scenes = [arrays.pop(name) for name in INPUTS]
        return cls(sizes, arrays, scenes)
