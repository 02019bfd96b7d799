"""Pitch control: the chance that a pass to a place is kept.

After Spearman et al., "Physics-based modeling of pass probabilities in soccer" (2017), for the
ball's way there, and Spearman, "Beyond expected goals" (2018), for the race at its end.
"""

import json
from functools import reduce
from importlib.resources import files
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Float

from jaxfoot.errors import JaxfootError
from jaxfoot.space.goal_threat import as_points
from jaxfoot.space.snapshots import Snapshot

PATH_POINTS = 6
"""Places along a pass at which it may be intercepted."""
RACE_STEPS, RACE_STEP_SECONDS = 8, 0.25
RACE_LEAD = 3.0
"""The race is followed from this many `timing_spread`s before the first player is due."""
FAR = 1e4
"""Metres away at which absent players are put, so that they never arrive."""
LARGEST_EXPONENT = 30.0
SOFTENING = 0.01
"""Square metres under each root, whose gradient would be infinite at zero."""
Scalar = Float[ArrayLike, ""]


class ControlModel(NamedTuple):
    """The model's constants. It is a pytree, so they can be differentiated and fitted."""

    ball_speed: Scalar
    """Metres a second, on average over a pass."""
    player_speed: Scalar
    """Metres a second at which a player makes for the ball."""
    momentum: Scalar
    """A player sets out from where his velocity takes him in this many seconds."""
    attacker_delay: Scalar
    """Seconds before a team-mate of the passer sets out."""
    defender_delay: Scalar
    """Seconds before an opponent sets out."""
    timing_spread: Scalar
    """The scale, in seconds, of the logistic doubt about when a player arrives."""
    attacker_rate: Scalar
    """How often a second a team-mate who has reached the ball brings it under control."""
    defender_rate: Scalar
    """The same for an opponent."""
    interception_rate: Scalar
    """The same for an opponent who has reached a ball on its way."""
    loft_length: Scalar
    """A pass of this many metres is high enough at its middle to halve interceptions."""
    stray_length: Scalar
    """A pass of this many metres goes astray half of the time, with no opponent near."""


MODEL_FILE = files("jaxfoot.space") / "control.json"
FITTED = ControlModel(**json.loads(MODEL_FILE.read_text("utf-8"))["model"])
"""The constants that were fitted on the passes of SkillCorner's open match 2417."""


def pitch_control(
    snapshot: Snapshot,
    points: Float[ArrayLike, "... xy"] | list | tuple,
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
    batch = jnp.broadcast_shapes(snapshot.ball.shape[:-1], points.shape[:-2])

    def flat(array: Array, axes: int) -> Array:
        own = array.shape[-axes:]
        return jnp.broadcast_to(array, batch + own).reshape(int(np.prod(batch)), *own)

    flattened = Snapshot(flat(snapshot.ball, 1), *(flat(part, 2) for part in snapshot[1:]))
    chance = jax.vmap(_control, (0, 0, None))(flattened, flat(points, 2), model)
    return chance.reshape(*batch, points.shape[-2])


def _control(
    snapshot: Snapshot, points: Float[Array, "places 2"], model: ControlModel
) -> Float[Array, " places"]:
    known = jnp.isfinite(points).all(-1) & jnp.isfinite(snapshot.ball).all()
    ball = _finite(snapshot.ball)
    x, y = (_finite(points[:, axis]) - ball[axis] for axis in range(2))
    attackers = _origins(snapshot.attackers, snapshot.attacker_velocities, ball, model)
    defenders = _origins(snapshot.defenders, snapshot.defender_velocities, ball, model)
    length = jnp.sqrt(x * x + y * y + SOFTENING)
    on_target = 1 / (1 + (length / model.stray_length) ** 2)
    arrives = _not_intercepted(defenders, x, y, length, model)
    kept = on_target * arrives * _race_won(attackers, defenders, x, y, length, model)
    return jnp.where(known, kept, jnp.nan)


def _origins(positions: Array, velocities: Array, ball: Array, model: ControlModel) -> Array:
    """Where each player sets out from, relative to the ball."""
    present = jnp.isfinite(positions).all(-1, keepdims=True)
    origins = _finite(positions) + model.momentum * _finite(velocities) - ball[None]
    return jnp.where(present, origins, FAR)


def _due(origin: Array, x: Array, y: Array, delay: Scalar, model: ControlModel) -> Array:
    metres = jnp.sqrt((x - origin[0]) ** 2 + (y - origin[1]) ** 2 + SOFTENING)
    return delay + metres * (1 / model.player_speed)


def _odds_against(lateness: Array, model: ControlModel) -> Array:
    return jnp.exp(jnp.minimum(lateness * (1 / model.timing_spread), LARGEST_EXPONENT))


def _not_intercepted(
    defenders: Array, x: Array, y: Array, length: Array, model: ControlModel
) -> Array:
    flight = length / model.ball_speed

    def add(exposure: Array, share: Array) -> tuple[Array, None]:
        there = sum(
            1
            / (
                1
                + _odds_against(
                    _due(origin, share * x, share * y, model.defender_delay, model)
                    - share * flight,
                    model,
                )
            )
            for origin in defenders
        )
        height = 4 * share * (1 - share) * (length / model.loft_length) ** 2
        return exposure + there / (1 + height**2), None

    shares = (jnp.arange(PATH_POINTS, dtype=x.dtype) + 0.5) / PATH_POINTS
    exposure, _ = jax.lax.scan(add, jnp.zeros_like(x), shares)
    return jnp.exp(-model.interception_rate * exposure * flight / PATH_POINTS)


def _race_won(
    attackers: Array, defenders: Array, x: Array, y: Array, length: Array, model: ControlModel
) -> Array:
    ours = [_due(origin, x, y, model.attacker_delay, model) for origin in attackers]
    theirs = [_due(origin, x, y, model.defender_delay, model) for origin in defenders]
    first = reduce(jnp.minimum, ours + theirs)
    start = jnp.maximum(length / model.ball_speed, first - RACE_LEAD * model.timing_spread)
    odds = [[_odds_against(due - start, model) for due in team] for team in (ours, theirs)]

    def step(state: tuple[Array, ...], decay: Array) -> tuple[tuple[Array, ...], None]:
        loose, won, _ = state
        attack = model.attacker_rate * sum(1 / (1 + decay * against) for against in odds[0])
        total = attack + model.defender_rate * sum(1 / (1 + decay * against) for against in odds[1])
        still_loose = loose * jnp.exp(-RACE_STEP_SECONDS * total)
        return (still_loose, won + (loose - still_loose) * attack / total, attack / total), None

    seconds = (jnp.arange(RACE_STEPS, dtype=x.dtype) + 0.5) * RACE_STEP_SECONDS
    zero = jnp.zeros_like(x)
    (loose, won, share), _ = jax.lax.scan(
        step, (zero + 1, zero, zero), jnp.exp(-seconds / model.timing_spread)
    )
    return won + loose * share


def _finite(values: Array) -> Array:
    return jnp.where(jnp.isfinite(values), values, 0)
