"""Attention blocks, each written for one sequence or one set. `over` adds the other axis."""

from collections.abc import Callable

import flax.linen as nn
import jax.numpy as jnp
import numpy as np
from jax.typing import DTypeLike
from jaxtyping import Array, Bool, Float

from jaxfoot.errors import JaxfootError
from jaxfoot.models.attention import attend, attention_weights, keep_mask
from jaxfoot.models.scene import AnyArray


def over(
    block: type[nn.Module], in_axes: int | tuple[int | None, ...] = 0, out_axis: int = 0
) -> Callable[..., nn.Module]:
    """The same block, with the same weights, mapped over agents (axis 0) or frames (axis 1).

    `in_axes` gives that axis for each of the block's arguments, or None for one that is shared.

    >>> temporal = over(SAB)  # takes (agents, frames, width)
    >>> social = over(SAB, in_axes=(1, None), out_axis=1)  # the same, and who is present
    """
    return nn.vmap(
        block,
        in_axes=in_axes,
        out_axes=out_axis,
        variable_axes={"params": None, "intermediates": 0},
        split_rngs={"params": False, "dropout": True, "sample": True},
    )


def check_heads(width: int, heads: int) -> None:
    if width % heads:
        raise JaxfootError(f"A network's width ({width}) must be a multiple of heads ({heads}).")


def time_encoding(frames: int, width: int) -> Float[np.ndarray, "frames width"]:
    """The sinusoidal encoding of Vaswani et al."""
    angles = np.outer(np.arange(frames), 10000.0 ** (-np.arange(0, width, 2) / width))
    return np.stack([np.sin(angles), np.cos(angles)], -1).reshape(frames, width).astype(np.float32)


class Block(nn.Module):
    """The layers that SAB and MABD are made of."""

    heads: int
    hidden: int
    """The width of the feed-forward layer."""
    dropout: float = 0.0
    pre_norm: bool = False
    train: bool = False
    dtype: DTypeLike = jnp.float32
    interleaved: bool = False
    """Whether a projection's columns go to the heads in turn, rather than in runs."""

    @nn.nowrap
    def dense(self, name: str, width: int, x: Array) -> Array:
        return nn.Dense(width, dtype=self.dtype, name=name)(x)

    @nn.nowrap
    def drop(self, x: Array) -> Array:
        if not (self.train and self.dropout):
            return x
        kept = keep_mask(self.make_rng("dropout"), self.dropout, x.shape)
        return jnp.where(kept, x * (1 / (1 - self.dropout)), 0)

    @nn.nowrap
    def project(self, name: str, parts: int, x: Array) -> list[Array]:
        """Queries, keys or values from one matrix product, each as (elements, heads, depth)."""
        projections = jnp.split(self.dense(name, parts * x.shape[-1], x), parts, -1)
        if self.interleaved:
            return [part.reshape(len(x), -1, self.heads).mT for part in projections]
        return [part.reshape(len(x), self.heads, -1) for part in projections]

    @nn.nowrap
    def attention(
        self, name: str, parts: list[Array], visible: AnyArray | None, bias: Array | None = None
    ) -> Array:
        """The heads' results side by side. The weights are recorded for `Model.attention`."""
        queries, keys, values = parts
        if self.is_mutable_collection("intermediates"):
            self.sow("intermediates", name, attention_weights(queries, keys, visible, bias))
        kept = None
        if self.train and self.dropout:
            shape = (len(queries), len(keys), self.heads)
            kept = keep_mask(self.make_rng("dropout"), self.dropout, shape).transpose(2, 0, 1)
            values *= 1 / (1 - self.dropout)
        mixed = attend(queries, keys, values, visible, bias, kept)
        return (mixed.mT if self.interleaved else mixed).reshape(len(mixed), -1)

    @nn.nowrap
    def residual(self, name: str, layer: Callable[[Array], Array], x: Array) -> Array:
        """Add a layer, whose last projection is made here, with the norm before or after."""
        norm = nn.LayerNorm(1e-5, dtype=self.dtype, name=f"{name}_norm")
        change = layer(norm(x) if self.pre_norm else x)
        x = x + self.drop(self.dense(f"{name}_out", x.shape[-1], change))
        return x if self.pre_norm else norm(x)

    @nn.nowrap
    def self_attention(
        self, x: Array, visible: AnyArray | None = None, bias: Array | None = None
    ) -> Array:
        def layer(x: Array) -> Array:
            return self.attention("self_attention", self.project("self_in", 3, x), visible, bias)

        return self.residual("self", layer, x)

    @nn.nowrap
    def feed_forward(self, x: Array) -> Array:
        def layer(x: Array) -> Array:
            return self.drop(nn.relu(self.dense("feed_in", self.hidden, x)))

        return self.residual("feed", layer, x)


class SAB(Block):
    """Set attention block (Lee et al.): self-attention and a feed-forward layer.

    Only the `visible` elements are read, and `bias` is added to the attention scores.
    """

    @nn.compact
    def __call__(
        self,
        x: Float[Array, "elements width"],
        visible: Bool[AnyArray, " elements"] | None = None,
        bias: Float[Array, "heads elements elements"] | None = None,
    ) -> Float[Array, "elements width"]:
        return self.feed_forward(self.self_attention(x, visible, bias))


class MABD(Block):
    """Multi-attention block decoder: self-attention, attention to a context, feed-forward."""

    @nn.compact
    def __call__(
        self,
        x: Float[Array, "steps width"],
        context: Float[Array, "frames width"],
        visible: Bool[AnyArray, " frames"],
    ) -> Float[Array, "steps width"]:
        def cross_attention(x: Array) -> Array:
            parts = self.project("cross_query", 1, x) + self.project("cross_in", 2, context)
            return self.attention("cross_attention", parts, visible)

        return self.feed_forward(self.residual("cross", cross_attention, self.self_attention(x)))
