"""The two baselines that have no weights."""

from typing import ClassVar

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float

from jaxfoot.models.motion import coast
from jaxfoot.models.network import Network
from jaxfoot.models.scene import Scene, displacements, last_seen


class Velocity(Network):
    """Each agent repeats its last displacement, and stands still if it has none."""

    models_goalkeepers: ClassVar[bool] = True

    def __call__(self, scene: Scene, train: bool = False) -> Float[Array, "agents horizon 2"]:
        def extrapolate(track: Float[Array, "frames 2"], known: Bool[Array, " frames"]) -> Array:
            position, frame = last_seen(track, known)
            step, _ = last_seen(*displacements(track, known))
            ahead = self.history + jnp.arange(self.horizon) - frame
            return position[None] + jnp.outer(ahead, step)

        past = slice(self.history)
        return jax.vmap(extrapolate)(scene.zeroed().positions[:, past], scene.known[:, past])


class Coast(Network):
    """Each agent's last velocity fades away, over 2 s for a player and 1.2 s for the ball."""

    models_goalkeepers: ClassVar[bool] = True

    def __call__(self, scene: Scene, train: bool = False) -> Float[Array, "agents horizon 2"]:
        past = jnp.arange(self.history + self.horizon) < self.history
        observed = scene._replace(known=scene.known & past[None]).zeroed()
        return coast(observed, 1 / self.rate).path[:, self.history :]
