"""Many arrays as one, since each argument and each transfer adds to the cost of a call."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import jax
import numpy as np
from jaxtyping import Int32

from jaxfoot.models.scene import AnyArray


class Layout(NamedTuple):
    tree: Any
    shapes: tuple[tuple[int, ...], ...]
    """Without the first axis."""
    dtypes: tuple[np.dtype, ...]


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Parcel:
    """A tree of arrays that share their first axis, side by side. It works in NumPy and in JAX.

    Values of 32 bits keep every bit, and others travel as `float32` or `int32`.
    """

    words: Int32[AnyArray, "rows words"]
    layout: Layout = field(metadata={"static": True})

    @classmethod
    def of(cls, tree: Any) -> "Parcel":
        arrays, structure = jax.tree.flatten(tree)
        columns = [x.astype(_carrier(x.dtype), copy=False).view(np.int32) for x in arrays]
        xp = arrays[0].__array_namespace__()
        words = xp.concatenate([x.reshape(len(x), -1) for x in columns], axis=1)
        shapes, dtypes = zip(*((x.shape[1:], x.dtype) for x in arrays), strict=True)
        return cls(words, Layout(structure, shapes, dtypes))

    def opened(self) -> Any:
        arrays, end = [], 0
        for shape, dtype in zip(self.layout.shapes, self.layout.dtypes, strict=True):
            start, end = end, end + math.prod(shape)
            values = self.words[:, start:end].view(_carrier(dtype)).astype(dtype, copy=False)
            arrays.append(values.reshape(len(values), *shape))
        return self.layout.tree.unflatten(arrays)


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Weights:
    """A network's variables, with all the biases and scales in one array.

    Matrices stay apart, since a product would first copy its matrix out of a larger array.
    """

    vectors: Parcel | None
    others: tuple[Any, ...]
    layout: tuple[Any, tuple[bool, ...]] = field(metadata={"static": True})
    """The variables' structure, and which of its leaves are among the vectors."""

    @classmethod
    def of(cls, variables: Any, device: Any = None) -> "Weights":
        leaves, tree = jax.tree.flatten(variables)
        # NumPy's arrays are left as they are, since their owner may change them in place.
        packed = tuple(
            isinstance(x, jax.Array) and x.ndim == 1 and x.dtype == np.float32 for x in leaves
        )
        vectors = [np.asarray(x)[None] for x, yes in zip(leaves, packed, strict=True) if yes]
        others = tuple(x for x, yes in zip(leaves, packed, strict=True) if not yes)
        parcel = jax.device_put(Parcel.of(vectors), device) if vectors else None
        if device:
            others = tuple(
                jax.device_put(x, device) if isinstance(x, jax.Array) else x for x in others
            )
        return cls(parcel, others, (tree, packed))

    def opened(self) -> Any:
        tree, packed = self.layout
        vectors, others = iter(self.vectors.opened() if self.vectors else ()), iter(self.others)
        return tree.unflatten(next(vectors)[0] if yes else next(others) for yes in packed)


def _carrier(dtype: np.dtype) -> Any:
    return dtype if dtype.itemsize == 4 else np.int32 if dtype.kind in "biu" else np.float32
