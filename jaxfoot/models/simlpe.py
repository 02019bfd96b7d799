"""siMLPe (Guo et al., 2023), with agents in place of joints."""

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jax.typing import DTypeLike
from jaxtyping import Array, Bool, Float, Int

from jaxfoot.models.network import Network
from jaxfoot.models.ordering import line_up
from jaxfoot.models.scene import BALL, DEFENDER, HALF_PITCH, AnyArray, Scene, distance, last_seen

MOVEMENT_SCALE = 5.0
"""Metres of movement that are normalised to 1."""
NEAR_ZERO = nn.initializers.variance_scaling(1e-16, "fan_avg", "uniform")


class TimeMixer(nn.Module):
    """A residual block: a linear map over time, then layer norm over the channels."""

    dtype: DTypeLike

    @nn.compact
    def __call__(self, x: Float[Array, "width frames"], _: None) -> tuple[Array, None]:
        mixed = nn.Dense(x.shape[1], dtype=self.dtype, kernel_init=NEAR_ZERO)(x)
        norm = nn.LayerNorm(1e-5, dtype=self.dtype, reduction_axes=0, feature_axes=0)
        return x + norm(mixed), None


class Simlpe(Network):
    """Linear maps over all agents' coordinates and over time, in the DCT's frequency space.

    Each agent has a slot, and an empty slot is zero. An agent left without one stays where it was.
    """

    width: int = 128
    blocks: int = 48
    team_size: int = 10
    """Slots for each team. Where `agents` is set, there is a slot for each agent instead."""
    ordered: bool = True
    """Without it, agents fill the slots as they come: the bare, non-equivariant network."""

    @nn.compact
    def __call__(self, scene: Scene, train: bool = False) -> Float[Array, "agents horizon 2"]:
        scene = scene.zeroed()
        positions, known = scene.positions[:, : self.history], scene.known[:, : self.history]
        last, _ = jax.vmap(last_seen)(positions, known)
        held = jax.vmap(_hold)(positions, known)
        features = [held / HALF_PITCH, (held - last[:, None]) / MOVEMENT_SCALE, known[..., None]]

        slots, frames = self.agents or 1 + 2 * self.team_size, max(self.history, self.horizon)
        slot = jnp.where(known.any(axis=1), self.slots(scene), slots)
        x = jnp.zeros((slots, frames, 5))
        x = x.at[slot, -self.history :].set(jnp.concatenate(features, -1), mode="drop")
        dct = _dct_matrix(frames)
        x = jnp.einsum("ft,stc->fsc", dct, x).reshape(frames, -1)

        x = nn.Dense(self.width, dtype=self.dtype, name="embed")(x)
        mixers = nn.scan(
            TimeMixer, variable_axes={"params": 0}, split_rngs={"params": True}, length=self.blocks
        )
        x, _ = mixers(self.dtype, name="mixers")(x.T, None)
        x = nn.Dense(2 * slots, dtype=self.dtype, kernel_init=NEAR_ZERO, name="head")(x.T)

        x = x.reshape(frames, slots, 2).astype(jnp.float32)
        offsets = jnp.einsum("ft,fsc->stc", dct[:, : self.horizon], x)
        return last[:, None] + offsets.at[slot].get(mode="fill", fill_value=0)

    @nn.nowrap
    def slots(self, scene: Scene) -> Int[Array, " agents"]:
        """The ball, the attackers, then the defenders; past the last slot for anyone else."""
        if not self.ordered:
            return jnp.arange(len(scene.role))
        place = jnp.argsort(line_up(scene, self.history))
        if self.agents:
            return place
        ahead = (scene.role[None] == scene.role[:, None]) & (place[None] < place[:, None])
        rank, is_ball = ahead.sum(axis=1), scene.role == BALL
        first = jnp.where(is_ball, 0, 1 + self.team_size * (scene.role - 1))
        fits = (rank < jnp.where(is_ball, 1, self.team_size)) & (scene.role <= DEFENDER)
        return jnp.where(fits, first + rank, 1 + 2 * self.team_size)

    def loss(
        self,
        scene: Scene,
        truth: Float[AnyArray, "agents frames 2"],
        scored: Bool[AnyArray, "agents frames"],
    ) -> Float[Array, ""]:
        """The error of the positions plus that of their frame differences."""
        predicted = self(scene, train=True)
        truth, scored = truth[:, self.history :], scored[:, self.history :]
        pace = distance(jnp.diff(predicted, axis=1), jnp.diff(truth, axis=1))
        paced = scored[:, 1:] & scored[:, :-1]
        return jnp.sum(distance(predicted, truth), where=scored) + jnp.sum(pace, where=paced)


def _dct_matrix(frames: int) -> Float[np.ndarray, "frames frames"]:
    """Orthonormal, so its transpose is its inverse."""
    from scipy.fft import dct  # Slow to import, and no other network needs it.

    return dct(np.eye(frames, dtype=np.float32), axis=0, norm="ortho")


def _hold(
    positions: Float[Array, "frames 2"], known: Bool[Array, " frames"]
) -> Float[Array, "frames 2"]:
    """Bridge gaps with the position before, as a leap to zero would fill every frequency."""
    latest = jax.lax.cummax(jnp.where(known, jnp.arange(len(known)), jnp.argmax(known)))
    return positions[latest]
