"""The ball's future as a chain of touches: reading one from real play, and drawing the ball by it.

Frame 0 is the origin throughout, and frames 1 onwards are the horizon.
"""

from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int

from jaxfoot.kernels.fusion import unfused
from jaxfoot.models.features import dot, norm
from jaxfoot.models.touches import Cast

_LONGEST_UNSEEN_SECONDS = 0.5
_LONGEST_LEAD_SECONDS = 1.5
"""How far a receiver's run is carried on past the horizon."""
_PASS_SLOWING = 1.25
"""A pass's first speed over its mean."""


class Chain(NamedTuple):
    """Each touch is a flight to a player and then a spell at his feet. Late ones do not happen."""

    receiver: Int[Array, " touches"]
    """The first may be whoever has the ball already, or the ball itself if nobody reaches it."""
    arrives: Int[Array, " touches"]
    leaves: Int[Array, " touches"]
    """The last frame at his feet."""


class Start(NamedTuple):
    """The ball in the last frame in which it is known, from which the chain takes over."""

    frame: Int[Array, ""]
    place: Float[Array, " 2"]
    velocity: Float[Array, " 2"]


class Observed(NamedTuple):
    """A real chain, as far as it was seen."""

    chain: Chain
    """A receiver is -1 where he is not known. Any time past `until` is only known to be so."""
    until: Int[Array, ""]


class BallPath(NamedTuple):
    positions: Float[Array, "frames 2"]
    has_ball: Bool[Array, "agents frames"]
    awaits: Bool[Array, "agents frames"]
    """The player to whom it is travelling."""
    target: Float[Array, "frames 2"]
    """Where it will be received, or where it is."""
    chained: Bool[Array, " frames"]
    """The frames that the chain decides."""

    def at(self, frames: Int[np.ndarray, " chosen"]) -> "BallPath":
        positions, has_ball, awaits, target, chained = self
        players = has_ball[:, frames], awaits[:, frames]
        return BallPath(positions[frames], *players, target[frames], chained[frames])


@partial(jax.jit, static_argnames=("touches", "rate"))
def observe(
    truth: Float[Array, "agents frames 2"],
    seen: Bool[Array, "agents frames"],
    has_ball: Bool[Array, "agents frames"],
    cast: Cast,
    start: Int[Array, ""],
    touches: int,
    rate: float,
) -> Observed:
    """The touches after frame `start`. A pass still under way goes to whoever is in its line."""
    frames = seen.shape[1]
    frame, ball_seen = jnp.arange(frames), cast.of_ball(seen)
    followed = jnp.cumsum(~ball_seen & (frame > start)) <= _LONGEST_UNSEEN_SECONDS * rate
    until = jnp.max(jnp.where(ball_seen & followed, frame, start), initial=start)
    touched = has_ball.any(axis=0) & (frame > start) & (frame <= until)
    player = jnp.argmax(has_ball, axis=0)
    latest = jax.lax.cummax(jnp.where(touched, frame, -1))
    before = jnp.append(-1, jnp.where(latest >= 0, player[latest], -1)[:-1])
    number = jnp.cumsum(touched & (player != before)) - 1
    member = touched[None] & (number[None] == jnp.arange(touches)[:, None])
    arrives = jnp.min(jnp.where(member, frame[None], frames), axis=1)
    leaves = jnp.max(jnp.where(member, frame[None], -1), axis=1)
    receiver = jnp.where(member.any(axis=1), player[arrives], -1)

    count, last = number[-1] + 1, jnp.maximum(latest[-1], start)
    ball = cast.of_ball(truth)
    in_view = seen[:, until] & cast.players
    aimed = _in_line(ball[last], ball[until], truth[:, until], in_view)
    under_way = (until - last > 0.2 * rate) & (aimed != player[last]) & in_view.any()
    untouched = (count == 0) & (until - start > 0.75 * frames)
    aimed = jnp.where(untouched, jnp.argmax(cast.ball), jnp.where(under_way, aimed, -1))
    touch = jnp.arange(touches)
    receiver = jnp.where(touch == count, aimed, receiver)
    leaves = jnp.where((touch >= count) | ((touch == count - 1) & ~under_way), frames, leaves)
    return Observed(Chain(receiver, arrives, leaves), until)


def _in_line(kicked: Array, ball: Array, players: Array, among: Array) -> Int[Array, ""]:
    way, offset = (ball - kicked) / norm(ball - kicked), players - ball[None]
    ahead = jnp.maximum(dot(offset, way[None]), 0)
    miss = norm(offset - ahead[:, None] * way[None]) / (2 + 0.2 * ahead) + ahead / 20
    return jnp.argmin(jnp.where(among, miss, jnp.inf))


@partial(jax.jit, static_argnames="rate")
def ball_path(
    chain: Chain, start: Start, paths: Float[Array, "agents frames 2"], cast: Cast, rate: float
) -> BallPath:
    """Straight from foot to foot. Outside the chain, the ball keeps its own row of `paths`."""
    agents, frames, _ = paths.shape
    frame, last = jnp.arange(frames), frames - 1
    touch = jnp.sum(frame[:, None] > chain.leaves[None, :-1], axis=1)
    receiver, arrives = chain.receiver[touch], chain.arrives[touch]
    first = touch == 0
    kicked = jnp.where(first, start.frame, chain.leaves[touch - 1])

    def feet(player: Array, at: Array) -> Array:
        inside = jnp.clip(at, 1, last)
        place = paths[player, inside]
        velocity = (place - paths[player, inside - 1]) * rate
        beyond = jnp.minimum((at - inside) / rate, _LONGEST_LEAD_SECONDS)
        return place + velocity * (beyond + 0.9 / (norm(velocity) + 1.5))[:, None]

    source = jnp.where(first[:, None], start.place[None], feet(chain.receiver[touch - 1], kicked))
    target = feet(receiver, jnp.maximum(arrives, frame))
    journey, length = target - source, jnp.maximum(arrives - kicked, 1)
    share = jnp.clip((frame - kicked) / length, 0, 1)[:, None]

    # A ball that is already moving leaves as it came, and bends towards its receiver.
    onward = start.velocity[None] * (length / rate)[:, None]
    along = dot(onward, journey) / norm(journey) ** 2
    sideways = (onward - along[:, None] * journey) * first[:, None]
    sideways /= jnp.maximum(2 * norm(sideways) / norm(journey), 1)[:, None]
    pace = jnp.where(first, jnp.clip(along, 0.8, 1.8), _PASS_SLOWING)[:, None]
    positions = source + journey * share + (sideways + (pace - 1) * journey) * share * (1 - share)

    chained = (frame > start.frame) & cast.ball.any() & cast.players[chain.receiver[0]]
    own = cast.of_ball(paths)
    # Fused, all of the above would be compiled again for each use of the ball.
    positions, target = unfused([jnp.where(chained[:, None], x, own) for x in (positions, target)])
    is_next = (receiver[None] == jnp.arange(agents)[:, None]) & chained[None]
    held = (frame >= arrives)[None]
    return BallPath(positions, is_next & held, is_next & ~held, target, chained)
