"""Dropout's mask from a few integer operations, which fuse with whatever computes the values.

`paper` drops among five million values a scene, and drawing those from JAX's own generator takes
longer than the forward pass.
"""

import math
from collections.abc import Callable
from functools import wraps

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array

from jaxfoot.kernels.switches import is_on


def with_hashed_twin(plain: Callable[..., Array]) -> Callable[..., Array]:
    """A mask with the distribution of `plain`'s, though with other draws."""

    @wraps(plain)
    def keep_mask(key: Array, rate: float, shape: tuple[int, ...]) -> Array:
        if not is_on("hashed_dropout"):
            return plain(key, rate, shape)
        words = jax.random.key_data(key)
        numbers = _hash(words[0] ^ _hash(words[1]))
        for axis in range(len(shape)):
            stride = np.uint32(math.prod(shape[axis + 1 :]))
            numbers += jax.lax.broadcasted_iota(jnp.uint32, shape, axis) * stride
        return _hash(numbers) >= np.uint32(min(rate * 2**32, 2**32 - 1))

    return keep_mask


def _hash(bits: Array) -> Array:
    """The finaliser of MurmurHash3, less its last step, which only changes the low bits."""
    bits = (bits ^ (bits >> 16)) * np.uint32(0x85EBCA6B)
    return (bits ^ (bits >> 13)) * np.uint32(0xC2B2AE35)
