"""Dropout whose bits cost a few integer operations, inside whatever computes the values."""

import math

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, PRNGKeyArray


class Dropout:
    """Independent masks from one key, by hashing each element's number. No key turns it off.

    `paper` drops among five million values a scene, and drawing those from JAX's own generator
    takes longer than the forward pass.
    """

    def __init__(self, rate: float, key: PRNGKeyArray | None) -> None:
        self.rate, self.drawn, self.seed = rate, 0, None
        if key is not None:
            words = jax.random.key_data(key)
            self.seed = _hash(words[0] ^ _hash(words[1]))

    def __call__(self, x: Float[Array, "*shape"]) -> Float[Array, "*shape"]:
        kept = self.mask(x.shape)
        return x if kept is None else jnp.where(kept, x * self.gain, 0)

    @property
    def gain(self) -> float:
        """What the kept values are multiplied by."""
        return 1.0 if self.seed is None or self.rate >= 1 else 1 / (1 - self.rate)

    def mask(self, shape: tuple[int, ...]) -> Bool[Array, "..."] | None:
        """Which elements are kept."""
        if self.seed is None:
            return None
        bits = self.seed + np.uint32(self.drawn)
        self.drawn += math.prod(shape)
        for axis in range(len(shape)):
            stride = np.uint32(math.prod(shape[axis + 1 :]))
            bits += jax.lax.broadcasted_iota(jnp.uint32, shape, axis) * stride
        return _hash(bits) >= np.uint32(min(self.rate * 2**32, 2**32 - 1))


def _hash(bits: Array) -> Array:
    """The finaliser of MurmurHash3, less its last step, which only changes the low bits."""
    bits = (bits ^ (bits >> 16)) * np.uint32(0x85EBCA6B)
    return (bits ^ (bits >> 13)) * np.uint32(0xC2B2AE35)
