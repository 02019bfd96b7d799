"""The post-norm Transformer layer of baller2vec++, over a whole sequence or from a cache."""

from itertools import pairwise
from typing import NamedTuple

import flax.linen as nn
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.typing import DTypeLike
from jaxtyping import Array, Bool, Float, Int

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
            reach = np.maximum(np.arange(first, end), starts - 1)
            seen = Cache(cache.keys[..., :end], cache.values[..., :end])
            bands.append(_attend(queries[:, first:end], seen, visible[:end], jnp.asarray(reach)))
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
        return self.finish(x, _attend(queries, cache, visible, first + jnp.arange(len(x)))), cache

    def project(self, x: Array) -> tuple[Float[Array, "heads tokens depth"], Cache]:
        parts = self.self_in(x).reshape(len(x), 3, self.heads, -1).transpose(1, 2, 3, 0)
        return parts[0].mT * parts.shape[2] ** -0.5, Cache(parts[1], parts[2])

    def finish(self, x: Array, attended: Array) -> Array:
        x = self.self_norm(x + self.self_out(attended))
        return self.feed_norm(x + self.feed_out(nn.relu(self.feed_in(x))))


def _attend(
    queries: Float[Array, "heads queries depth"],
    cache: Cache,
    visible: Bool[Array, " tokens"],
    reach: Int[Array, " queries"],
) -> Float[Array, "queries width"]:
    """Attention to the visible tokens up to each query's `reach`."""
    allowed = visible[None] & (jnp.arange(len(visible))[None] <= reach[:, None])
    scores = jnp.einsum("hqd,hdk->hqk", queries, cache.keys).astype(jnp.float32)
    scores += jnp.where(allowed, 0, -1e9)[None]
    weights = jnp.exp(scores - lax.stop_gradient(scores.max(-1, keepdims=True)))
    mixed = jnp.einsum("hqk,hdk->hqd", weights.astype(queries.dtype), cache.values)
    mixed /= weights.sum(-1, keepdims=True).astype(mixed.dtype)
    return mixed.swapaxes(0, 1).reshape(len(reach), -1)
