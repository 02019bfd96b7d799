"""An array during translation: known already, or a tensor of the graph."""

from dataclasses import dataclass, replace
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

Shape = tuple[Any, ...]
"""Each size is a number, or a symbolic expression in the size of the batch."""


class Untranslatable(Exception):
    """Names an operation or a type that has no translation."""

    place = ""
    """The line of the network that it comes from."""


def is_fixed(shape: Shape) -> bool:
    return not any(map(jax.export.is_symbolic_dim, shape))


@dataclass(frozen=True, eq=False)
class Value:
    """Broadcasting waits until an operation needs it, since most of ONNX's do it themselves."""

    data: Any
    """A tensor's name, or a constant array."""
    dtype: Any
    shape: Shape
    stored: Shape
    """The shape of `data`, which has 1 wherever it has yet to be broadcast."""

    @classmethod
    def tensor(cls, name: str, dtype: Any, shape: Shape) -> "Value":
        return cls(name, dtype, tuple(shape), tuple(shape))

    @classmethod
    def constant(cls, array: Any, dtype: Any = None) -> "Value":
        if not _is_key(getattr(array, "dtype", np.float32)):
            array = np.asarray(array, dtype)
        return cls(array, array.dtype, array.shape, array.shape)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def is_constant(self) -> bool:
        return not isinstance(self.data, str)

    @property
    def compact(self) -> "Value":
        """As it is stored."""
        return replace(self, shape=self.stored)

    @property
    def array(self) -> Any:
        """The whole of a constant."""
        library: Any = jnp if _is_key(self.dtype) else np
        return library.broadcast_to(self.data, self.shape)


def _is_key(dtype: Any) -> bool:
    return jax.dtypes.issubdtype(dtype, jax.dtypes.prng_key)
