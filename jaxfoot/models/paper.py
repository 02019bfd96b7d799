"""FootBots as printed: equations 4 and 5 of Capellera et al. (2024)."""

from typing import ClassVar, Literal

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from jaxfoot.errors import JaxfootError
from jaxfoot.models.blocks import MABD, SAB, check_heads, over, time_encoding
from jaxfoot.models.network import Network
from jaxfoot.models.scene import HALF_PITCH, Scene, displacements, last_seen, unit_steps


class Paper(Network):
    """An encoder of two temporal SABs and a social one; a decoder of two MABDs and a social SAB."""

    width: int = 128
    heads: int = 16
    hidden: int = 384
    dropout: float = 0.1
    social: bool = True
    """Without it, each social block is a temporal one: the paper's FootBots NS."""
    inputs: Literal["position", "role", "velocity"] = "velocity"
    """The paper's k = 2, its k = 3, or those and each frame's displacement."""
    scale: float = HALF_PITCH
    """Metres that are normalised to 1."""

    sees_given_futures: ClassVar[bool] = True

    def __post_init__(self) -> None:
        check_heads(self.width, self.heads)
        if not 0 <= self.dropout < 1:
            raise JaxfootError(f"`dropout` is a share from 0 up to 1, not {self.dropout}.")
        if self.horizon > self.history:
            raise JaxfootError(
                f"`paper` cannot predict more frames ({self.horizon}) than it observes "
                f"({self.history}). Lower `horizon=`, raise `history=`, or use `fast`."
            )
        super().__post_init__()

    @nn.compact
    def __call__(self, scene: Scene, train: bool = False) -> Float[Array, "agents horizon 2"]:
        scene = scene.zeroed()
        past, given = jnp.split(scene.known, [self.history], axis=1)
        shape = dict(
            heads=self.heads,
            hidden=self.hidden,
            dropout=self.dropout,
            train=train,
            dtype=self.dtype,
            interleaved=True,
        )

        def interact(name: str, x: Array, visible: Array | None) -> Array:
            if self.social:
                return over(SAB, (1, None), 1)(**shape, name=name)(x, past.any(axis=1))
            return over(SAB)(**shape, name=name)(x, visible)

        embedded = self.feed_forward("embed", self.width, self.measures(scene))
        encoding = jnp.asarray(time_encoding(self.history, self.width), self.dtype)[None]

        context = embedded[:, : self.history] + encoding
        for layer in range(2):
            context = over(SAB)(**shape, name=f"encoder_temporal_{layer}")(context, past)
        context = interact("encoder_social", context, past)

        x = jnp.where(given[..., None], embedded[:, self.history :], context[:, -self.horizon :])
        x += encoding[:, : self.horizon]
        for layer in range(2):
            x = over(MABD)(**shape, name=f"decoder_temporal_{layer}")(x, context, past)
        x = interact("decoder_social", x, None)

        last, _ = jax.vmap(last_seen)(scene.positions[:, : self.history], past)
        # Displacements are about a tenth of the pitch, so this keeps the output at unit scale.
        offsets = self.feed_forward("head", 2, x, gain=1e-3).astype(jnp.float32)
        return last[:, None] + offsets * (self.scale / 10)

    @nn.nowrap
    def measures(self, scene: Scene) -> Float[Array, "agents frames k"]:
        """The k numbers that describe an agent in a frame."""
        parts = [scene.positions / self.scale]
        if self.inputs != "position":
            parts.append(jnp.broadcast_to(scene.role[:, None, None], (*scene.known.shape, 1)))
        if self.inputs == "velocity":
            steps, _ = jax.vmap(displacements)(scene.positions, scene.known)
            parts.append(unit_steps(steps, self.rate))
        return jnp.concatenate(parts, -1, dtype=jnp.float32)

    @nn.nowrap
    def feed_forward(self, name: str, width: int, x: Array, gain: float = 1.0) -> Array:
        x = nn.relu(nn.Dense(self.width, dtype=self.dtype, name=f"{name}_in")(x))
        start = nn.initializers.variance_scaling(gain, "fan_in", "normal")
        return nn.Dense(width, dtype=self.dtype, kernel_init=start, name=f"{name}_out")(x)
