"""How agents respond to a drawn ball: what the sampler's blocks read, and what they decide."""

from typing import NamedTuple

import flax.linen as nn
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float, Int

from jaxfoot.models.chain import BallPath
from jaxfoot.models.features import length, squash
from jaxfoot.models.motion import Guess
from jaxfoot.models.scene import BALL, HALF_PITCH, AnyArray, Scene, in_attack
from jaxfoot.models.touches import Cast

OUTPUTS = 7
"""Numbers for each frame that `change_of_velocity` takes."""
_OWN_NOISE_SECONDS, _SHARED_NOISE_SECONDS = 0.5, 1.0
_SMOOTHING_SECONDS, _REACTION_SECONDS = 0.2, 0.4
_BRAKING_METRES = 3.0
_CORNER = np.array([[[HALF_PITCH, 34]]], np.float32)


class Noise(NamedTuple):
    """All that is random in one sample."""

    motion: Float[Array, "agents frames 2"]
    intent: Float[Array, "agents 3"]
    """Lasts for the whole sample."""
    choice: Float[Array, "agents touches"]
    shared: Float[Array, "frames 2"]
    """Moves everyone alike."""
    timing: Float[Array, "touches 2"]

    def reordered(self, order: Int[AnyArray, " agents"]) -> "Noise":
        """The noise for the same agents in another order."""
        return Noise(self.motion[order], self.intent[order], self.choice[order], *self[3:])

    def smoothed(self, rate: float) -> "Noise":
        """With `motion` and `shared` changing only as fast as running does."""
        frames = len(self.shared)
        return self._replace(
            motion=_blur(frames, _OWN_NOISE_SECONDS * rate, 2)[None] @ self.motion,
            shared=_blur(frames, _SHARED_NOISE_SECONDS * rate, 2) @ self.shared,
        )


class Reading(NamedTuple):
    """What the encoder made of a scene, once for all of its samples. Frames fill whole tokens."""

    scene: Scene
    guess: Guess
    tokens: Float[Array, "agents tokens width"]
    path: Float[Array, "agents frames 2"]
    velocity: Float[Array, "agents frames 2"]
    radius: Float[Array, "agents frames"]


def response_features(
    reading: Reading, plan: BallPath, noise: Noise, patch: int, rate: float
) -> tuple[Float[Array, "agents tokens features"], Float[Array, "agents tokens 2"]]:
    """Each token's inputs and mean position. `plan` and `noise` cover the reading's last frames."""
    (agents, frames, _), cast = noise.motion.shape, Cast.of(reading.scene)
    path, velocity = reading.path[:, -frames:], reading.velocity[:, -frames:]

    def whole(per_frame: Array) -> Array:
        return per_frame.reshape(len(per_frame), frames // patch, -1)

    def mean(per_frame: Array) -> Array:
        return per_frame.reshape(len(per_frame), frames // patch, patch, -1).mean(axis=2)

    ball, target = plan.positions[None], plan.target[None]
    side = (jnp.where(in_attack(reading.scene.role), 1.0, -1.0) * cast.players)[:, None]
    in_possession = jnp.sum((plan.has_ball | plan.awaits) * side, axis=0)[None] * side
    of_ball = [
        whole(squash(jnp.diff(ball, axis=1, prepend=ball[:, :1]) * rate, 8)),
        squash(mean(ball - cast.of_ball(path)[None]), 6),
        mean(in_possession),
    ]
    for offset in mean(ball - path), mean(target - path):
        of_ball += [squash(offset, 8), offset / (length(offset) + 1), 4 / (length(offset) + 2)]
    near_a_line = jnp.sign(path) * nn.softplus(4 - (_CORNER - jnp.abs(path)) / 2) / 4
    parts = [
        *map(whole, (noise.motion, plan.has_ball, plan.awaits)),
        *(part * cast.ball.any() for part in of_ball),
        squash(mean(velocity), 2),
        noise.intent[:, None],
        mean(noise.shared[None]),
        mean(path) / _CORNER,
        mean(near_a_line),
    ]
    parts = [jnp.broadcast_to(part, (agents, frames // patch, part.shape[-1])) for part in parts]
    return jnp.concatenate(parts, -1, dtype=jnp.float32), mean(path)


def change_of_velocity(
    reading: Reading, outputs: Float[Array, "agents frames outputs"], noise: Noise, rate: float
) -> Float[Array, "agents frames 2"]:
    """From the single forecast's. It is smooth, and fades to nothing at each known position."""
    frames = outputs.shape[1]
    outputs = 2 * _blur(frames, _SMOOTHING_SECONDS * rate, 1)[None] @ outputs
    push, follows, wanders, drifts, hurries = jnp.split(outputs, [2, 4, 5, 6], axis=-1)
    change = push + nn.softplus(wanders) * noise.motion + drifts * noise.intent[:, None, :2]
    change += nn.softplus(follows) / 2 * noise.shared[None]
    # In units of the single forecast's own doubt, which knows how much was given.
    unseen = reading.guess.seconds_unseen[:, -frames:, None]
    change *= jnp.sqrt((reading.radius[:, -frames:, None] + 0.1) / (2 * unseen + 0.1)).clip(0, 4)
    change *= jnp.where(reading.scene.role == BALL, 2.0, 1.0)[:, None, None]
    change += hurries * squash(reading.velocity[:, -frames:], 2)
    return change * jnp.tanh(unseen / _REACTION_SECONDS)


def within_lines(
    paths: Float[Array, "agents frames 2"],
    expected: Float[Array, "agents frames 2"],
    pitch: tuple[float, float],
) -> Float[Array, "agents frames 2"]:
    """Whoever nears a line slows up at it. Training moves play, so lines are barely learnt."""
    line = jnp.array(pitch)[None, None] / 2
    free = jnp.maximum(line - _BRAKING_METRES, expected * jnp.sign(paths))
    room, beyond = jnp.maximum(line - free, 0.3), jnp.maximum(jnp.abs(paths) - free, 0)
    return paths - jnp.sign(paths) * (beyond - room * jnp.tanh(beyond / room))


def _blur(frames: int, width: float, order: int) -> Float[np.ndarray, "frames frames"]:
    """Gaussian weights that keep a signal's mean (order 1) or white noise's variance (order 2)."""
    frame = np.arange(frames, dtype=np.float32)
    weights = np.exp(-0.5 * ((frame[:, None] - frame[None]) / np.float32(width)) ** 2)
    return weights / np.linalg.norm(weights, order, axis=1, keepdims=True)
