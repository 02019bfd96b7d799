"""The recurrent baseline: RED (Becker et al., 2018)."""

from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from jaxfoot.models.network import Network
from jaxfoot.models.scene import Scene, displacements, last_seen, unit_steps


class Lstm(Network):
    """An LSTM reads one agent's displacements, and an MLP emits its whole future at once."""

    width: int = 128
    hidden: int = 256

    @nn.compact
    def __call__(self, scene: Scene, train: bool = False) -> Float[Array, "agents horizon 2"]:
        positions, known = (part[:, : self.history] for part in scene.zeroed()[:2])
        steps, valid = jax.vmap(displacements)(positions, known)
        inputs = jnp.concatenate([unit_steps(steps, self.rate), valid[..., None]], -1)
        state: Any = nn.RNN(nn.OptimizedLSTMCell(self.width, dtype=self.dtype, name="cell"))(inputs)

        x = nn.relu(nn.Dense(self.hidden, dtype=self.dtype, name="head_in")(state[:, -1]))
        start = nn.initializers.variance_scaling(1e-2, "fan_in", "normal")
        future = nn.Dense(2 * self.horizon, dtype=self.dtype, kernel_init=start, name="head_out")(x)
        future = future.reshape(-1, self.horizon, 2).astype(jnp.float32)
        last, _ = jax.vmap(last_seen)(positions, known)
        return last[:, None] + jnp.cumsum(future, axis=1)
