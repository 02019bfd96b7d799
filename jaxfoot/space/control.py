"""Pitch control: the chance that a pass to a place is kept.

After Spearman et al., "Physics-based modeling of pass probabilities in soccer" (2017), for the
ball's way there, and Spearman, "Beyond expected goals" (2018), for the race at its end.

Inside, times are in units of `timing_spread`, and places are relative to the ball and lie along
the last axis.
"""

import math
from functools import partial, reduce

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Float, Real

from jaxfoot.errors import JaxfootError
from jaxfoot.kernels.player_loops import Loops, device_loops
from jaxfoot.space.control_model import FITTED, ControlModel, Scalar
from jaxfoot.space.goal_threat import as_points
from jaxfoot.space.snapshots import Points, Snapshot

PATH_SHARES = (np.arange(6, dtype=np.float32)[:, None] + 0.5) / 6
"""How far along a pass lie the points at which it may be intercepted."""
RACE_STEP_SECONDS = 0.25
RACE_SECONDS = (np.arange(8, dtype=np.float32)[:, None] + 0.5) * RACE_STEP_SECONDS
RACE_LEAD = 3.0
"""The race is followed from this long before the first player is due, if the ball is there."""
NEVER = 1e4
"""When an absent player sets out."""
LARGEST_EXPONENT = 20.0
"""Small enough that a product of odds is a finite float32."""
SOFTENING = 0.01
"""Square metres under each root, whose gradient would be infinite at zero."""
Players = Float[Array, "_ 3"]
"""Where each player sets out from, and when."""
Places = Float[Array, " places"]
Row = Float[Array, "1 places"]


def pitch_control(
    snapshot: Snapshot,
    points: Real[ArrayLike, "... xy"] | list | tuple,
    model: ControlModel = FITTED,
) -> Float[Array, "... places"]:
    """The chance that the attackers keep a pass from the ball to each point.

    It works inside `jit`, `vmap` and `grad`. Absent players count for nothing, and their gradients
    are zero. The chance is NaN where the ball or the point is. Offside is left to `onside`.

    Args:
        snapshot: The ball and the players, with any leading batch axes.
        points: Shape (places, 2) for the same places in every snapshot, or with batch axes too.
        model: The constants, such as `FITTED._replace(player_speed=6.0)`.

    >>> team_mate, opponent, still = np.array([[[10.0, 10]], [[10, -10]], [[0, 0]]])
    >>> snapshot = Snapshot(np.zeros(2), team_mate, opponent, still, still)
    >>> to_team_mate, to_opponent = pitch_control(snapshot, [[10, 10], [10, -10]])
    >>> bool(to_team_mate > 0.8 > 0.2 > to_opponent)
    True
    """
    places = as_points(points)
    if places.ndim < 2:
        raise JaxfootError("`points=` must have shape (..., places, 2). Give one as [[x, y]].")
    return _batched(snapshot.checked(), places, model)


@jax.jit
def _batched(
    snapshot: Snapshot, points: Float[Array, "... 2"], model: ControlModel
) -> Float[Array, "... places"]:
    try:
        batch = jnp.broadcast_shapes(snapshot.ball.shape[:-1], points.shape[:-2])
    except ValueError:
        raise JaxfootError(
            f"`points=` of shape {points.shape} do not fit the snapshot's batch axes, "
            f"{snapshot.ball.shape[:-1]}. For the same places in each, reshape them to (-1, 2)."
        ) from None
    places, shared = points.shape[-2], points.ndim == 2
    x, y = points[..., 0], points[..., 1]

    def flat(array: Points, axes: int) -> Array:
        own = array.shape[-axes:]
        return jnp.broadcast_to(array, batch + own).reshape(math.prod(batch), *own)

    scenes = Snapshot(flat(snapshot.ball, 1), *(flat(part, 2) for part in snapshot[1:]))
    chance = jax.lax.map(
        lambda one: _control(one[0], *(one[1] or (x, y)), model),
        (scenes, None if shared else (flat(x, 1), flat(y, 1))),
        batch_size=max(device_loops().places_per_step // max(places, 1), 1),
    )
    return chance.reshape(*batch, places)


@jax.custom_jvp
def _control(snapshot: Snapshot, x: Places, y: Places, model: ControlModel) -> Places:
    return _kept(device_loops(), snapshot, x, y, model)


@_control.defjvp
def _control_jvp(primals: tuple, tangents: tuple) -> tuple[Array, Array]:
    return jax.jvp(partial(_kept, Loops()), primals, tangents)


def _kept(loops: Loops, snapshot: Snapshot, x: Places, y: Places, model: ControlModel) -> Places:
    known = jnp.isfinite(x + y) & jnp.isfinite(snapshot.ball).all()
    ball = _finite(snapshot.ball)
    x, y = _finite(x)[None] - ball[0], _finite(y)[None] - ball[1]

    def players(positions: Points, velocities: Points, delay: Scalar) -> Players:
        present = jnp.isfinite(positions).all(-1, keepdims=True)
        origins = _finite(positions) + model.momentum * _finite(velocities) - ball[None]
        return jnp.hstack([origins, jnp.where(present, delay / model.timing_spread, NEVER)])

    attackers = players(snapshot.attackers, snapshot.attacker_velocities, model.attacker_delay)
    defenders = players(snapshot.defenders, snapshot.defender_velocities, model.defender_delay)
    length = jnp.sqrt(x * x + y * y + SOFTENING)
    on_target = 1 / (1 + (length / model.stray_length) ** 2)
    arrives = _not_intercepted(loops, defenders, x, y, length, model)
    kept = on_target * arrives * _race_won(loops, attackers, defenders, x, y, length, model)
    return jnp.where(known, kept[0] * (attackers[:, 2] < NEVER).any(), jnp.nan)


def _not_intercepted(
    loops: Loops, defenders: Players, x: Row, y: Row, length: Row, model: ControlModel
) -> Row:
    share, flight = PATH_SHARES, length / model.ball_speed
    ball_due = flight / model.timing_spread
    there = loops.sum_of_chances(
        lambda one: _odds_against(_due(one, share * x, share * y, model) - share * ball_due),
        defenders,
    )
    height = 4 * share * (1 - share) * (length / model.loft_length) ** 2
    within_reach = loops.stage(lambda there: reduce(jnp.add, there / (1 + height**2)), there)
    return jnp.exp(-within_reach[None] * model.interception_rate * flight / len(share))


def _race_won(
    loops: Loops,
    attackers: Players,
    defenders: Players,
    x: Row,
    y: Row,
    length: Row,
    model: ControlModel,
) -> Row:
    everyone = jnp.concatenate([attackers, defenders]).T[..., None]
    due = loops.stage(lambda x, y: _due(everyone, x, y, model), x, y)
    ball_due = length / (model.ball_speed * model.timing_spread)
    start = jnp.maximum(ball_due, loops.least(due)[None] - RACE_LEAD)
    odds = loops.stage(lambda due, start: _odds_against(due - start), due, start)
    # From step to step, everyone's odds of not having arrived fall by the same factor.
    decay = jnp.exp(-RACE_SECONDS / model.timing_spread)
    ours, theirs = (
        loops.sum_of_chances(lambda one: decay * one[None], odds, team)
        for team in (slice(len(attackers)), slice(len(attackers), None))
    )

    def won(ours: Array, theirs: Array) -> Places:
        attack = model.attacker_rate * ours
        total = attack + model.defender_rate * theirs
        chance = attack[-1] / total[-1]
        for step in reversed(range(len(total) - 1)):
            share = attack[step] / total[step]
            chance = share + jnp.exp(-RACE_STEP_SECONDS * total[step]) * (chance - share)
        return chance

    return loops.stage(won, ours, theirs)[None]


def _due(player: Array, x: Points, y: Points, model: ControlModel) -> Array:
    metres = jnp.sqrt((x - player[0]) ** 2 + (y - player[1]) ** 2 + SOFTENING)
    return player[2] + metres * (1 / (model.player_speed * model.timing_spread))


def _odds_against(lateness: Array) -> Array:
    return jnp.exp(jnp.minimum(lateness, LARGEST_EXPONENT))


def _finite(values: Points) -> Array:
    return jnp.where(jnp.isfinite(values), values, 0)
