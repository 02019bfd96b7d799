"""Who touches the ball next, how long it travels and how long he keeps it: a touch at a time."""

from functools import partial
from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax.scipy.special import logit
from jaxtyping import Array, Bool, Float, Int

from jaxfoot.models.chain import Chain, Observed, Start
from jaxfoot.models.features import dot, norm, squash
from jaxfoot.models.scene import ATTACKING_KEEPER, HALF_PITCH, in_attack
from jaxfoot.models.touches import Cast

FASTEST_BALL = 28.0
"""Metres a second, as the mean of a flight."""
_USUAL_HOLD_SECONDS = 1.0
_LOOK_AHEAD_SECONDS = (0.4, 1.0, 1.8, 2.8)


class Outlook(NamedTuple):
    """What a choice of pass may depend on: the past, and the single forecast. Frame 0 is now."""

    paths: Float[Array, "agents frames 2"]
    velocity: Float[Array, "agents frames 2"]
    radius: Float[Array, "agents frames"]
    role: Int[Array, " agents"]
    cast: Cast
    start: Start
    on_ball: Float[Array, "agents 2"]
    """How surely each was on the ball at the chain's start, and in the seconds before it."""


class Turn(NamedTuple):
    """The ball as it is played."""

    frame: Int[Array, ""]
    passer: Bool[Array, " agents"]
    """Nobody, at the start of the chain."""
    provider: Float[Array, " agents"]
    """Who had it before him."""


@partial(jax.jit, static_argnames="rate")
def candidates(outlook: Outlook, turn: Turn, rate: float) -> tuple[Array, Array]:
    """What speaks for each agent as the receiver, and the seconds that the ball would take."""
    paths, role, cast, start = outlook.paths, outlook.role, outlook.cast, outlook.start
    first, last = ~turn.passer.any(), paths.shape[1] - 1

    def after(seconds: float) -> Array:
        return jnp.minimum(turn.frame + round(seconds * rate), last)

    passer = jnp.where(first, outlook.on_ball[:, 0], turn.passer)

    def of_passer(each: Array) -> Array:
        return jnp.tensordot(passer, each, 1, precision="highest")

    now, running = paths[:, after(0)], outlook.velocity[:, after(0)]
    ball, flying = jnp.where(first, start.place, of_passer(now)), (start.velocity * first)[None]
    attacks, keeps_goal = in_attack(role), role >= ATTACKING_KEEPER
    passer_attacks = first | (attacks & turn.passer).any()
    forward = jnp.where(passer_attacks, 1, -1)

    offset, later = now - ball[None], paths[:, after(0.8)] - ball[None]
    metres, speed = norm(offset), norm(flying)
    way = offset / metres[:, None]
    moving = jnp.tanh(speed / 6)
    course = flying / speed[:, None]
    ahead = jnp.maximum(dot(later, course), 0)
    off_course = norm(later - ahead[:, None] * course)

    # Each candidate is a row, and each of his opponents a column.
    opposed = (attacks[:, None] != attacks[None]) & cast.players[None]
    marked = jnp.min(norm(now[:, None] - now[None]), 1, where=opposed, initial=15)
    lane = jnp.clip(dot(way[:, None], offset[None]), 0, metres[:, None])
    clearance = norm(offset[None] - lane[..., None] * way[:, None]) / (1.5 + 0.25 * lane)
    clearance = jnp.min(clearance, 1, where=opposed, initial=3)

    scalars = [
        first,
        turn.frame / rate / 2,
        cast.ball,
        keeps_goal,
        attacks == passer_attacks,
        turn.provider,
        *(first * outlook.on_ball.T),
        of_passer(keeps_goal * 1.0),
        of_passer(jnp.log1p(marked) - 1.5),
        jnp.log1p(metres) - 2.5,
        metres / 25 - 1,
        jnp.log1p(marked) - 1.5,
        clearance - 1,
        forward * way[:, 0],
        forward * ball[0] / 30,
        jnp.abs(ball[1]) / 15 - 1,
        forward * now[:, 0] / (HALF_PITCH / 2),
        jnp.abs(now[:, 1]) / 15 - 1,
        forward * running[:, 0] / 3,
        norm(running) / 2 - 1,
        dot(running, way) / 3,
        dot(of_passer(running)[None], way) / 3,
        norm(of_passer(running)) / 3,
        moving,
        speed / 12,
        moving * dot(way, course),
        moving * jnp.log(0.1 + off_course / (2 + 0.2 * ahead)),
        first * norm(squash(flying - running, 4)),
    ]
    for seconds in _LOOK_AHEAD_SECONDS:
        then = paths[:, after(seconds)]
        doubt = 1 + cast.of_ball(outlook.radius)[after(seconds)] / 4
        scalars.append(jnp.log1p(norm(then - cast.of_ball(then)[None]) / doubt) - 1.5)
    features = jnp.stack([jnp.broadcast_to(x, role.shape) for x in scalars], -1, dtype=jnp.float32)
    pace = moving * 0.8 * speed + (1 - moving) * (7 + metres / 3)
    return features, metres / jnp.maximum(pace, 3)


class Duration(NamedTuple):
    """A log-logistic number of frames, from 1 up."""

    log_median: Float[Array, ""]
    spread: Float[Array, ""]

    def at_most(self, frames: Array) -> Array:
        odds = (jnp.log(jnp.maximum(frames, 1) + 0.5) - self.log_median) / self.spread
        return jax.nn.sigmoid(odds) * (frames > 0)

    def draw(self, uniform: Array, over: Array | int = 0) -> Array:
        below = self.at_most(jnp.asarray(over))
        share = jnp.clip(below + uniform * (1 - below), 1e-3, 1 - 1e-3)
        frames = jnp.exp(jnp.minimum(self.log_median + self.spread * logit(share), 9))
        return jnp.maximum(jnp.round(frames).astype(int), over + 1)

    def surprise(self, frames: Array, watched: Array) -> Array:
        """The negative log likelihood, where any length beyond `watched` is only known to be so."""
        exact = self.at_most(frames) - self.at_most(frames - 1)
        return -jnp.log(1e-4 + jnp.where(frames <= watched, exact, 1 - self.at_most(watched)))


class Passing(nn.Module):
    """Draws a chain. Given a real one, it follows that as far as it was seen, and scores it."""

    rate: float
    width: int = 32

    @nn.compact
    def __call__(
        self,
        outlook: Outlook,
        gumbel: Float[Array, "agents touches"],
        uniform: Float[Array, "touches 2"],
        real: Observed | None = None,
    ) -> tuple[Chain, Float[Array, ""]]:
        """The chain, and the negative log likelihood of what was real in it."""
        nobody = jnp.zeros(len(gumbel), bool)
        turn = Turn(outlook.start.frame, nobody, 0.0 * nobody)
        scan = nn.scan(
            lambda self, turn, given: self.touch(outlook, turn, real and real.until, *given),
            variable_broadcast="params",
            split_rngs={"params": False},
            check_constancy_invariants=self.is_initializing(),  # Which traces it twice.
        )
        _, (chain, surprises) = scan(self, turn, (gumbel.T, uniform, real and real.chain))
        return chain, surprises.sum()

    @nn.nowrap
    def touch(
        self,
        outlook: Outlook,
        turn: Turn,
        until: Array | None,
        gumbel: Array,
        uniform: Array,
        real: Chain | None,
    ) -> tuple[Turn, tuple[tuple, Array]]:
        features, seconds = candidates(outlook, turn, self.rate)
        x = nn.gelu(nn.Dense(self.width, name="first")(features))
        x += nn.gelu(nn.Dense(self.width, name="second")(x))
        x = jnp.concatenate([x, features], -1)
        scores = nn.Dense(5, kernel_init=nn.initializers.zeros, name="head")(x)

        cast, first = outlook.cast, ~turn.passer.any()
        allowed = (cast.players & ~turn.passer) | (cast.ball & first)
        logits = jax.nn.log_softmax(jnp.where(allowed, scores[:, 0], -1e4))
        # In football an untouched ball is a stoppage or a tracker's error, so it is drawn only
        # where it is the usual thing.
        unusual = cast.ball & (logits < -jnp.log(2))
        receiver = jnp.argmax(jnp.where(unusual, -jnp.inf, logits + gumbel))
        if real is not None:
            receiver = jnp.where(real.receiver >= 0, real.receiver, receiver)
        _, longer, vaguer, keeps, varies = scores[receiver]
        flight = Duration(jnp.log(seconds[receiver] * self.rate) + longer, _spread(vaguer - 1))
        hold = Duration(jnp.log(_USUAL_HOLD_SECONDS * self.rate) + keeps, _spread(varies))

        if real is None or until is None:
            places = outlook.paths[:, jnp.minimum(turn.frame, outlook.paths.shape[1] - 1)]
            source = jnp.where(first, outlook.start.place, places[jnp.argmax(turn.passer)])
            soonest = (norm(places[receiver] - source) / FASTEST_BALL * self.rate).astype(int)
            arrives = turn.frame + flight.draw(uniform[0], soonest)
            leaves, surprise = arrives + hold.draw(uniform[1]) - 1, jnp.zeros(())
        else:
            watched = jnp.maximum(until - turn.frame, 0)
            drawn = turn.frame + flight.draw(uniform[0], watched)
            arrives = jnp.where(real.arrives <= until, real.arrives, drawn)
            # Only a ball that is seen to travel on shows that a spell has ended.
            kept = jnp.maximum(until - arrives, 0)
            drawn = arrives + hold.draw(uniform[1], kept) - 1
            leaves = jnp.where(real.leaves < until, real.leaves, drawn)
            timing = flight.surprise(arrives - turn.frame, watched)
            timing += hold.surprise(leaves - arrives + 1, kept)
            surprise = (real.receiver >= 0) * (timing * cast.players[receiver] - logits[receiver])

        # With nobody to pass to, he keeps it.
        leaves = jnp.where(cast.players.sum() > 1, leaves, outlook.paths.shape[1])
        is_him = jnp.arange(len(logits)) == receiver
        provider = jnp.where(first, outlook.on_ball[:, 1] * ~is_him, turn.passer)
        return Turn(leaves, is_him, provider), (Chain(receiver, arrives, leaves), surprise)


def _spread(score: Array) -> Array:
    return 0.05 + jax.nn.sigmoid(score)
