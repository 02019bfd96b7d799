"""Networks as a researcher would write them, outside the package."""

from collections.abc import Callable

import flax.linen as nn
import jax
import jax.numpy as jnp

from jaxfoot.models import Network, Prediction, displacements, last_seen


class Mine(Network):
    """It keeps batch statistics, draws when it forecasts, and has scenarios but no radius."""

    widths: tuple[int, ...] = (16,)
    activation: Callable = nn.relu
    noise: float = 0.01

    @nn.compact
    def __call__(self, scene, train=False):
        positions, known = (part[:, : self.history] for part in scene.zeroed()[:2])
        now, _ = jax.vmap(last_seen)(positions, known)
        x = jax.vmap(displacements)(positions, known)[0][:, -2:].reshape(len(now), -1)
        for width in self.widths:
            x = nn.BatchNorm(not train, momentum=0.5, axis_name="batch")(nn.Dense(width)(x))
            x = self.activation(x)
        x += self.noise * jax.random.normal(self.make_rng("latent"), x.shape)
        steps = nn.Dense(6, kernel_init=nn.initializers.normal(0.01))(x).reshape(-1, 3, 1, 2)
        paths = now[:, None, None] + steps * jnp.arange(1, self.horizon + 1)[None, None, :, None]
        return Prediction(paths[:, 0], scenarios=paths[:, 1:].swapaxes(0, 1))


class Misshapen(Network):
    @nn.compact
    def __call__(self, scene, train=False):
        return nn.Dense(2)(scene.zeroed().positions[:, 0])
