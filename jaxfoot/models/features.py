"""What `fast` is told about each agent, at unit scale."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float

from jaxfoot.models.motion import Guess
from jaxfoot.models.scene import (
    ATTACKER,
    BALL,
    DEFENDER,
    HALF_PITCH,
    ROLES,
    Scene,
)


def length(vectors: Float[Array, "*vectors 2"]) -> Float[Array, "*vectors 1"]:
    return jnp.sqrt(vectors[..., :1] ** 2 + vectors[..., 1:] ** 2 + 1e-4)


def norm(vectors: Float[Array, "*vectors 2"]) -> Float[Array, "*vectors"]:
    return length(vectors)[..., 0]


def dot(a: Float[Array, "... 2"], b: Float[Array, "... 2"]) -> Float[Array, "..."]:
    return a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1]


def squash(vectors: Float[Array, "*vectors 2"], unit: float) -> Float[Array, "*vectors 2"]:
    """In `unit`s when short and growing as the root when long, so a shot does not drown a jog."""
    return vectors / unit * jax.lax.rsqrt(1 + length(vectors) / unit)


def token_features(
    scene: Scene, guess: Guess, origin: int, patch: int, frame_seconds: float
) -> tuple[Float[Array, "agents tokens features"], Float[Array, "agents tokens 2"]]:
    """Each token's inputs, and its mean position."""
    agents, frames = scene.known.shape
    path = guess.path
    velocity = jnp.diff(path, axis=1, prepend=2 * path[:, :1] - path[:, 1:2]) / frame_seconds

    def tokens(per_frame: Array) -> Array:
        return per_frame.reshape(agents, frames // patch, patch, -1)

    place, pace = tokens(path).mean(2), tokens(velocity).mean(2)
    unseen_for = tokens(guess.seconds_unseen).mean(2)
    present = scene.known.any(axis=1)

    def mean_of(members: Bool[Array, " agents"], x: Array) -> Array:
        total = jnp.sum(x, axis=0, where=members[:, None, None], keepdims=True)
        return total / jnp.maximum(members.sum(), 1)

    ball = present & (scene.role == BALL)
    to_ball = (mean_of(ball, place) - place) * ball.any()
    recent = velocity[:, max(origin - 2, 0) : origin + 1]
    per_agent = jnp.concatenate(
        [
            squash(recent[:, -1], 2),
            squash(recent[:, -1] - recent[:, 0], 1),
            path[:, origin] / (HALF_PITCH / 2),
            scene.role[:, None] == jnp.arange(ROLES)[None],
        ],
        axis=-1,
    )
    parts = [
        tokens(squash(velocity, 2)).reshape(agents, frames // patch, -1),
        tokens(scene.known)[..., 0],
        per_agent[:, None],
        place / (HALF_PITCH / 2),
        jnp.abs(place) / (HALF_PITCH / 2) - 1,
        squash(place - path[:, origin, None], 3),
        length(squash(pace, 2)),
        unseen_for / 2,
        squash(to_ball, 8),
        to_ball / (length(to_ball) + 1),
        ball.any() * 4 / (length(to_ball) + 2),
        squash(mean_of(ball, pace), 4),
        jnp.where(ball.any(), mean_of(ball, unseen_for) / 2, 3),
    ]
    for side in (ATTACKER, DEFENDER):
        team = present & (scene.role == side)
        parts += [(mean_of(team, place) - place) * team.any() / 15, mean_of(team, pace) / 2]
    parts = [jnp.broadcast_to(part, (*place.shape[:2], part.shape[-1])) for part in parts]
    return jnp.concatenate(parts, -1, dtype=jnp.float32), place
