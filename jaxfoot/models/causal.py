"""The post-norm Transformer layer of baller2vec++, over a whole sequence or from a cache."""

from itertools import pairwise
from typing import NamedTuple

import flax.linen as nn
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.typing import DTypeLike
from jaxtyping import Array, Bool, Float, Int

from jaxfoot.models.attention import attend

BAND = 320
"""Queries handled together. Each band skips the keys after it, which halves the attention."""


class Cache(NamedTuple):
    """One layer's keys and values, with room for the tokens to come."""

    keys: Float[Array, "heads depth tokens"]
    values: Float[Array, "heads depth tokens"]


class CausalLayer(nn.Module):
    """The first `starts` tokens see each other; the rest see those, themselves and their past."""

    width: int
    heads: int
    hidden: int
    dtype: DTypeLike

    def setup(self) -> None:
        self.self_in = nn.Dense(3 * self.width, dtype=self.dtype)
        self.self_out = nn.Dense(self.width, dtype=self.dtype)
        self.self_norm = nn.LayerNorm(1e-5, dtype=self.dtype)
        self.feed_in = nn.Dense(self.hidden, dtype=self.dtype)
        self.feed_out = nn.Dense(self.width, dtype=self.dtype)
        self.feed_norm = nn.LayerNorm(1e-5, dtype=self.dtype)

    def __call__(
        self, x: Float[Array, "tokens width"], visible: Bool[Array, " tokens"], starts: int
    ) -> tuple[Float[Array, "tokens width"], Cache]:
        queries, cache = self.project(x)
        bands = []
        for first, end in pairwise([0, *range(max(BAND, starts), len(x), BAND), len(x)]):
            last = np.maximum(np.arange(first, end), starts - 1)
            seen = Cache(cache.keys[..., :end], cache.values[..., :end])
            bands.append(_attend_up_to(jnp.asarray(last), queries[first:end], seen, visible[:end]))
        return self.finish(x, jnp.concatenate(bands)), cache

    def extend(
        self,
        x: Float[Array, "new width"],
        cache: Cache,
        visible: Bool[Array, " tokens"],
        first: Int[Array, ""],
    ) -> tuple[Float[Array, "new width"], Cache]:
        """The same for a few tokens that stand at `first` and after."""
        queries, new = self.project(x)
        cache = Cache(
            lax.dynamic_update_slice_in_dim(cache.keys, new.keys, first, 2),
            lax.dynamic_update_slice_in_dim(cache.values, new.values, first, 2),
        )
        attended = _attend_up_to(first + jnp.arange(len(x)), queries, cache, visible)
        return self.finish(x, attended), cache

    def project(self, x: Array) -> tuple[Float[Array, "tokens heads depth"], Cache]:
        parts = self.self_in(x).reshape(len(x), 3, self.heads, -1).transpose(1, 2, 3, 0)
        return parts[0].transpose(2, 0, 1), Cache(parts[1], parts[2])

    def finish(self, x: Array, attended: Array) -> Array:
        x = self.self_norm(x + self.self_out(attended))
        return self.feed_norm(x + self.feed_out(nn.relu(self.feed_in(x))))


def _attend_up_to(
    last: Int[Array, " queries"],
    queries: Float[Array, "queries heads depth"],
    cache: Cache,
    visible: Bool[Array, " tokens"],
) -> Float[Array, "queries width"]:
    """Attention to the visible tokens, up to each query's `last` one."""
    allowed = visible[None] & (jnp.arange(len(visible))[None] <= last[:, None])
    keys, values = (part.transpose(2, 0, 1) for part in cache)
    return attend(queries, keys, values, allowed).reshape(len(last), -1)
