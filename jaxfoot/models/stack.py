"""Temporal and social blocks in turn, which `fast` uses both to read a scene and to sample."""

import flax.linen as nn
import jax.numpy as jnp
from jax.typing import DTypeLike
from jaxtyping import Array, Bool, Float

from jaxfoot.models.blocks import SAB, over


class Stack(nn.Module):
    """Social attention has a learned distance bias, with each head starting at its own range."""

    width: int
    heads: int
    hidden: int
    layers: str
    """A letter for each block: temporal or social."""
    dtype: DTypeLike = jnp.float32

    @nn.compact
    def __call__(
        self,
        x: Float[Array, "agents tokens width"],
        place: Float[Array, "agents tokens 2"],
        present: Bool[Array, " agents"],
    ) -> Float[Array, "agents tokens width"]:
        shape = dict(heads=self.heads, hidden=self.hidden, pre_norm=True, dtype=self.dtype)
        when = self.param("embed_time", nn.initializers.normal(0.3), (place.shape[1], self.width))
        x += when[None].astype(self.dtype)
        dx, dy = (axis[:, None] - axis[:, :, None] for axis in place.T)
        metres = jnp.sqrt(dx**2 + dy**2 + 1).astype(self.dtype)

        for layer, kind in enumerate(self.layers):
            if kind == "t":
                x = over(SAB)(**shape, name=f"temporal_{layer}")(x)
                continue
            slope = self.param(f"price_{layer}", lambda _: jnp.geomspace(0.03, 1, self.heads))
            bias = -0.3 * slope.astype(self.dtype)[None, :, None, None] * metres[:, None]
            x = over(SAB, (1, None, 0), 1)(**shape, name=f"social_{layer}")(x, present, bias)
        return nn.LayerNorm(dtype=self.dtype, name="norm")(x)
