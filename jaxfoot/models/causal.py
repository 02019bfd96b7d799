"""The post-norm Transformer layer of baller2vec++, over a whole sequence or from a cache.

A sequence is a start token for each agent, and then two tokens for each step and agent.
"""

from itertools import pairwise
from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.typing import DTypeLike
from jaxtyping import Array, Bool, Float, Int

from jaxfoot.models.attention import attend

BAND = 320
"""Queries handled together. Each band skips the keys after it, which halves the attention."""
HIDDEN = np.iinfo(np.int32).max
"""The index of a token that must not be seen, since it comes after every query."""


class Cache(NamedTuple):
    """One layer's keys and values, and each token's index in the sequence."""

    keys: Float[Array, "heads depth tokens"]
    values: Float[Array, "heads depth tokens"]
    index: Int[Array, " tokens"]  # type: ignore[assignment]

    def part(self, first: int, end: int) -> "Cache":
        return Cache(*(array[..., first:end] for array in self))

    def with_room_for(self, tokens: int) -> "Cache":
        more = (0, tokens - len(self.index))
        keys, values = (jnp.pad(array, ((0, 0), (0, 0), more)) for array in self[:2])
        return Cache(keys, values, jnp.pad(self.index, more, constant_values=HIDDEN))


class CausalLayer(nn.Module):
    """The start tokens see each other; the rest see those, themselves and their past."""

    width: int
    heads: int
    hidden: int
    memory: int | None
    """How many steps before its own a token sees, if not all. The start tokens count as one."""
    dtype: DTypeLike

    def setup(self) -> None:
        self.self_in = nn.Dense(3 * self.width, dtype=self.dtype)
        self.self_out = nn.Dense(self.width, dtype=self.dtype)
        self.self_norm = nn.LayerNorm(1e-5, dtype=self.dtype)
        self.feed_in = nn.Dense(self.hidden, dtype=self.dtype)
        self.feed_out = nn.Dense(self.width, dtype=self.dtype)
        self.feed_norm = nn.LayerNorm(1e-5, dtype=self.dtype)

    def __call__(
        self, x: Float[Array, "tokens width"], visible: Bool[Array, " tokens"], agents: int
    ) -> tuple[Float[Array, "tokens width"], Cache]:
        index = jnp.arange(len(x))
        queries, cache = self.project(x, jnp.where(visible, index, HIDDEN))
        last = jnp.maximum(index, agents - 1)
        if self.memory is None:
            bands = pairwise([0, *range(max(BAND, agents), len(x), BAND), len(x)])
            attended = jnp.concatenate(
                [_attend_up_to(last[a:b], queries[a:b], cache.part(0, b)) for a, b in bands]
            )
        else:
            attended = _attend_by_step(last, queries, cache, agents, self.memory)
        return self.finish(x, attended), cache

    def extend(
        self,
        x: Float[Array, "2 width"],
        visible: Bool[Array, " 2"],
        first: Int[Array, ""],
        history: Cache,
        generated: Cache,
        slot: Int[Array, ""],
        agents: int,
    ) -> tuple[Float[Array, "2 width"], Cache]:
        """The same for the tokens at `first` and after it, which are stored at `slot`.

        The history has a cache of its own so that all the samples of a scene share it.
        """
        index = first + jnp.arange(len(x))
        queries, new = self.project(x, jnp.where(visible, index, HIDDEN))
        pairs = zip(generated, new, strict=True)
        generated = Cache(*(lax.dynamic_update_slice_in_dim(*pair, slot, -1) for pair in pairs))
        oldest = jnp.zeros_like(index)
        if self.memory is not None:
            oldest = index - (index + agents) % (2 * agents) - 2 * agents * self.memory
        return self.finish(
            x, _attend_to_caches(oldest, index, queries, history, generated)
        ), generated

    def project(self, x: Array, index: Array) -> tuple[Float[Array, "tokens heads depth"], Cache]:
        parts = self.self_in(x).reshape(len(x), 3, self.heads, -1).transpose(1, 2, 3, 0)
        return parts[0].transpose(2, 0, 1), Cache(parts[1], parts[2], index)

    def finish(self, x: Array, attended: Array) -> Array:
        x = self.self_norm(x + self.self_out(attended.reshape(len(x), -1)))
        return self.feed_norm(x + self.feed_out(nn.relu(self.feed_in(x))))


Queries = Float[Array, "queries heads depth"]


def _attend_up_to(last: Int[Array, " queries"], queries: Queries, cache: Cache) -> Queries:
    """Attention to the tokens up to each query's `last` one."""
    keys, values = (array.transpose(2, 0, 1) for array in cache[:2])
    return attend(queries, keys, values, cache.index[None] <= last[:, None])


def _attend_by_step(
    last: Int[Array, " queries"], queries: Queries, cache: Cache, agents: int, memory: int
) -> Queries:
    """Each step's attention to itself and the `memory` steps before, in time linear in steps."""

    def by_step(tokens: Array, back: int, fill: int = 0) -> Array:
        ahead = [(agents + 2 * agents * back, 0)] + [(0, 0)] * (tokens.ndim - 1)
        steps = jnp.pad(tokens, ahead, constant_values=fill).reshape(
            -1, 2 * agents, *tokens.shape[1:]
        )
        return jnp.concatenate([steps[i : len(steps) - back + i] for i in range(back + 1)], axis=1)

    keys, values = (by_step(array.transpose(2, 0, 1), memory) for array in cache[:2])
    allowed = by_step(cache.index, memory, HIDDEN)[:, None] <= by_step(last, 0)[..., None]
    attended = jax.vmap(attend)(by_step(queries, 0), keys, values, allowed)
    return attended.reshape(-1, *queries.shape[1:])[agents:]


def _attend_to_caches(
    oldest: Int[Array, " queries"], last: Int[Array, " queries"], queries: Queries, *caches: Cache
) -> Queries:
    """One softmax over several caches, each of which is read as it lies in memory."""
    scaled, scores = queries.swapaxes(0, 1) * queries.shape[-1] ** -0.5, []
    for keys, _, index in caches:
        allowed = (index[None] >= oldest[:, None]) & (index[None] <= last[:, None])
        products = jnp.einsum("hqd,hdk->hqk", scaled, keys).astype(jnp.float32)
        scores.append(products + jnp.where(allowed, 0, -1e9)[None])
    most = jnp.stack([each.max(-1, keepdims=True) for each in scores]).max(axis=0)
    weights = [jnp.exp(each - lax.stop_gradient(most)) for each in scores]
    mixed = sum(
        jnp.einsum("hqk,hdk->hqd", each.astype(queries.dtype), cache.values)
        for each, cache in zip(weights, caches, strict=True)
    )
    total = sum(each.sum(-1, keepdims=True) for each in weights)
    return jnp.swapaxes(mixed / total, 0, 1).astype(queries.dtype)
