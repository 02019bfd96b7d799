"""Who is on the ball in a scene, by the evidence that `tracking.ball_actions` weighs in a match."""

from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jaxtyping import Array, Bool, Float

from jaxfoot.models.features import norm
from jaxfoot.models.scene import BALL, Scene, displacements
from jaxfoot.tracking.infer.motion import STEP
from jaxfoot.tracking.infer.touches import FAR, NEW_PLAYER_COST, UNSEEN, control, kick, turning

_TOUCH_METRES = 1.45
"""One scene cannot tell how exact its tracker is, so this allows for a broadcast."""
_TRACKING_NOISE = 1.0
"""Metres a second by which a free ball's velocity seems to change from frame to frame."""


class Cast(NamedTuple):
    """The agents that a chain of passes is made of."""

    ball: Bool[Array, " agents"]
    """Nobody, unless the scene has exactly one ball and somebody to play it."""
    players: Bool[Array, " agents"]

    @classmethod
    def of(cls, scene: Scene) -> "Cast":
        present, is_ball = scene.known.any(axis=1), scene.role == BALL
        ball, players = present & is_ball, present & ~is_ball
        return cls(ball & (ball.sum() == 1) & players.any(), players)

    def of_ball(self, each: Array) -> Array:
        """The ball's row of an array that has one for each agent, or zeros."""
        return jnp.where(self.ball.any(), each[jnp.argmax(self.ball)], jnp.zeros((), each.dtype))


@partial(jax.jit, static_argnames="rate")
def touch_evidence(scene: Scene, rate: float) -> Float[Array, "agents frames"]:
    """Log odds that each player is on the ball, from that frame and its two neighbours."""
    cast, (positions, known, _) = Cast.of(scene), scene.zeroed()
    steps, moved = jax.vmap(displacements)(positions, known)
    ball, seen, arrived = cast.of_ball(positions), cast.of_ball(known), cast.of_ball(moved)
    arriving, left = cast.of_ball(steps) * rate, jnp.roll(arrived, -1)
    leaving = jnp.where(left[:, None], jnp.roll(arriving, -1, axis=0), arriving)
    arriving = jnp.where(arrived[:, None], arriving, leaving)

    metres = norm(positions - ball[None])
    passing = jnp.minimum(*(norm(v[None] - steps * rate) for v in (arriving, leaving)))
    held = jnp.maximum(control(metres, passing, _TOUCH_METRES), FAR) / (STEP * rate)

    before, after = (jax.lax.complex(*v.T) for v in (arriving, leaving))
    turn, needed = turning(before, after, _TRACKING_NOISE)
    beside = jnp.pad(turn, 1)
    turn = jnp.where(turn >= jnp.maximum(beside[:-2], beside[2:]), turn, 0)
    # The kick may fall between two frames, when the ball was nearer than at either.
    nearest = jnp.maximum(metres - jnp.minimum(0.25 * norm(leaving) / rate, 1)[None], 0)
    evidence = held + kick((turn - needed)[None], nearest, _TOUCH_METRES)
    evidence = jnp.where(seen[None], jnp.where(known, evidence, FAR), UNSEEN)
    return jnp.where(cast.players[:, None] & cast.ball.any(), evidence, -jnp.inf)


@partial(jax.jit, static_argnames="rate")
def who_has_ball(scene: Scene, rate: float) -> Bool[Array, "agents frames"]:
    """The player who touches or controls the ball in each frame, if any. It looks ahead.

    >>> scene = jaxfoot.testing.random_scene(task="cmp1", unseen=0)
    >>> dribble = scene.positions.at[0].set(scene.positions[3] + 0.5)
    >>> who_has_ball(scene._replace(positions=dribble), 6.25)[:, 20].nonzero()[0].tolist()
    [3]
    """
    evidence = jax.lax.stop_gradient(touch_evidence(scene, rate))
    agents = len(evidence)
    cost = jnp.append(jnp.full(agents, NEW_PLAYER_COST), 0)  # The last state is nobody.

    # Viterbi's algorithm, so that a duel is not read as a flurry of passes.
    def forwards(score: Array, evidence: Array) -> tuple[Array, tuple[Array, Array]]:
        switched = score.max() - cost
        return jnp.maximum(score, switched) + evidence, (score > switched, jnp.argmax(score))

    def backwards(state: Array, step: tuple[Array, Array]) -> tuple[Array, Array]:
        stays, leader = step
        return jnp.where(stays[state], state, leader), state

    score, choices = jax.lax.scan(forwards, 0 * cost, jnp.pad(evidence, ((0, 1), (0, 0))).T)
    _, states = jax.lax.scan(backwards, jnp.argmax(score), choices, reverse=True)
    seen = Cast.of(scene).of_ball(scene.known)
    return (states[None] == jnp.arange(agents)[:, None]) & seen[None]
