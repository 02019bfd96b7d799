"""Attention blocks, each written for one sequence or one set. `over` adds the other axis."""

from collections.abc import Callable
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jax.typing import DTypeLike
from jaxtyping import Array, Bool, Float

from jaxfoot.devices import tuning
from jaxfoot.models.dropout import Dropout
from jaxfoot.models.lanes import MOST_TERMS, attend_in_lanes


def over(block: type[nn.Module], in_axes: Any = 0, out_axis: int = 0) -> Callable[..., nn.Module]:
    """The same block, with the same weights, mapped over agents (axis 0) or frames (axis 1)."""
    return nn.vmap(
        block,
        in_axes=in_axes,
        out_axes=out_axis,
        variable_axes={"params": None},
        split_rngs={"params": False, "dropout": True},
    )


def time_encoding(frames: int, width: int) -> Float[np.ndarray, "frames width"]:
    """The sinusoidal encoding of Vaswani et al."""
    angles = np.outer(np.arange(frames), 10000.0 ** (-np.arange(0, width, 2) / width))
    return np.stack([np.sin(angles), np.cos(angles)], -1).reshape(frames, width).astype(np.float32)


def attend(
    queries: Float[Array, "queries heads depth"],
    keys: Float[Array, "keys heads depth"],
    values: Float[Array, "keys heads depth"],
    visible: Bool[Array, " keys"] | None,
    bias: Float[Array, "heads queries keys"] | None,
    kept: Bool[Array, "queries keys heads"] | None,
    as_sums: bool = False,
) -> Float[Array, "queries heads depth"]:
    """Equation 3 for each head, with the queries already scaled and only the `kept` weights."""
    if as_sums:
        wide = [part.astype(jnp.float32) for part in (queries, keys, values)]
        scores, order = jnp.sum(wide[0][:, None] * wide[1][None], axis=-1), (0, 1, 2)
    else:
        scores, order = jnp.einsum("qhd,khd->hqk", queries, keys), (2, 0, 1)
    if bias is not None:
        scores += bias.transpose(1, 2, 0).transpose(order)
    if visible is not None:
        scores = jnp.where(visible[None, :, None].transpose(order), scores, -1e9)
    weights = jax.nn.softmax(scores.astype(jnp.float32), order.index(1)).astype(values.dtype)
    if kept is not None:
        weights = jnp.where(kept.transpose(order), weights, 0)
    if as_sums:
        return jnp.sum(weights[..., None] * wide[2][None], axis=1).astype(values.dtype)
    return jnp.einsum("hqk,khd->qhd", weights, values)


class Block(nn.Module):
    """The layers that SAB and MABD are made of."""

    heads: int
    hidden: int
    dropout: float = 0.0
    pre_norm: bool = False
    train: bool = False
    dtype: DTypeLike = jnp.float32
    interleaved: bool = False
    """Deal a projection's columns to the heads in turn, which is faster for many narrow heads."""

    @nn.nowrap
    def dropper(self) -> Dropout:
        on = self.train and self.dropout > 0
        return Dropout(self.dropout, self.make_rng("dropout") if on else None)

    @nn.nowrap
    def dense(self, name: str, width: int, x: Array) -> Array:
        return nn.Dense(width, dtype=self.dtype, name=name)(x)

    @nn.nowrap
    def project(self, name: str, parts: int, x: Array) -> list[Array]:
        """Queries, keys or values from one matrix product, split into heads."""
        joined = self.dense(name, parts * x.shape[-1], x)
        shape = (-1, self.heads) if self.interleaved else (self.heads, -1)
        return [part.reshape(len(x), *shape) for part in jnp.split(joined, parts, -1)]

    @nn.nowrap
    def attend(
        self, parts: list[Array], visible: Array | None, bias: Array | None, drop: Dropout
    ) -> Array:
        """Equation 3 on projected queries, keys and values."""
        queries, keys, values = parts
        depth = queries[0].size // self.heads
        queries, values = queries * depth**-0.5, values * drop.gain
        kept = drop.mask((len(queries), len(keys), self.heads))
        if not self.interleaved:
            return attend(queries, keys, values, visible, bias, kept, tuning().attention_as_sums)
        if tuning().heads_in_lanes and bias is None and depth <= 16 and len(keys) <= MOST_TERMS:
            visible = jnp.ones(len(keys), bool) if visible is None else visible
            parts = [part.astype(jnp.float32) for part in (queries, keys, values)]
            return attend_in_lanes(*parts, visible, kept).astype(values.dtype)
        return attend(queries.mT, keys.mT, values.mT, visible, bias, kept).mT

    @nn.nowrap
    def residual(
        self, name: str, layer: Callable[[Array], Array], x: Array, drop: Dropout
    ) -> Array:
        """Add a layer, whose last projection is made here, with the norm before or after."""
        norm = nn.LayerNorm(1e-5, dtype=self.dtype, name=f"{name}_norm")
        change = layer(norm(x) if self.pre_norm else x).reshape(len(x), -1)
        x += drop(self.dense(f"{name}_out", x.shape[-1], change))
        return x if self.pre_norm else norm(x)

    @nn.nowrap
    def feed_forward(self, x: Array, drop: Dropout) -> Array:
        def layer(x: Array) -> Array:
            return drop(nn.relu(self.dense("feed_in", self.hidden, x)))

        return self.residual("feed", layer, x, drop)


class SAB(Block):
    """Set attention block: self-attention and a feed-forward layer (Lee et al.).

    `bias` is added to the attention scores.
    """

    @nn.compact
    def __call__(
        self,
        x: Float[Array, "elements width"],
        visible: Bool[Array, " elements"] | None = None,
        bias: Float[Array, "heads elements elements"] | None = None,
    ) -> Float[Array, "elements width"]:
        drop = self.dropper()

        def attention(x: Array) -> Array:
            return self.attend(self.project("self_in", 3, x), visible, bias, drop)

        return self.feed_forward(self.residual("self", attention, x, drop), drop)


class MABD(Block):
    """Multi-attention block decoder: self-attention, attention to a context, feed-forward."""

    @nn.compact
    def __call__(
        self,
        x: Float[Array, "steps width"],
        context: Float[Array, "frames width"],
        visible: Bool[Array, " frames"],
    ) -> Float[Array, "steps width"]:
        drop = self.dropper()

        def self_attention(x: Array) -> Array:
            return self.attend(self.project("self_in", 3, x), None, None, drop)

        def cross_attention(x: Array) -> Array:
            (queries,) = self.project("cross_query", 1, x)
            keys, values = self.project("cross_in", 2, context)
            return self.attend([queries, keys, values], visible, None, drop)

        x = self.residual("self", self_attention, x, drop)
        return self.feed_forward(self.residual("cross", cross_attention, x, drop), drop)
