"""Who may be passed to."""

import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from jaxfoot.space.snapshots import Snapshot

TOLERANCE, SOFTNESS = 0.75, 0.3
"""Metres. Tracking gives the body's centre, with noise, so only a clear offside counts in full."""


def offside_line(snapshot: Snapshot) -> Float[Array, "*batch"]:
    """The x of the second-last defender, the ball or the halfway line, whichever is furthest on.

    Args:
        snapshot: The ball and the players, with any leading batch axes. Its defenders must
            include the goalkeeper.

    >>> defenders, runner = np.array([[50.0, 0], [30, 5], [20, 0]]), np.array([[35.0, 0]])
    >>> float(offside_line(Snapshot(np.zeros(2), runner, defenders, 0 * runner, 0 * defenders)))
    30.0
    """
    return _line(snapshot.checked())


def onside(snapshot: Snapshot) -> Float[Array, "*batch attackers"]:
    """The chance that each attacker is onside: smooth across the line, and 0 for the absent.

    Args:
        snapshot: As for `offside_line`.

    >>> defenders, runners = np.array([[50.0, 0], [30, 5]]), np.array([[25.0, 0], [35, 0]])
    >>> onside(Snapshot(np.zeros(2), runners, defenders, 0 * runners, 0 * defenders)).round()
    Array([1., 0.], dtype=float32)
    """
    return _onside(snapshot.checked())


def without_offside(snapshot: Snapshot) -> Snapshot:
    """The snapshot with the attackers who are more likely offside than not made absent.

    Args:
        snapshot: As for `offside_line`.

    >>> defenders, runners = np.array([[50.0, 0], [30, 5]]), np.array([[25.0, 0], [35, 0]])
    >>> snapshot = Snapshot(np.zeros(2), runners, defenders, 0 * runners, 0 * defenders)
    >>> without_offside(snapshot).attackers[:, 0].tolist()
    [25.0, nan]
    """
    allowed = onside(snapshot)[..., None] > 0.5
    return snapshot._replace(attackers=jnp.where(allowed, snapshot.attackers, jnp.nan))


@jax.jit
def _line(snapshot: Snapshot) -> Float[Array, "*batch"]:
    ball = jnp.nan_to_num(snapshot.ball[..., :1])
    present = jnp.isfinite(snapshot.defenders).all(-1)
    depths = jnp.concatenate([jnp.where(present, snapshot.defenders[..., 0], 0), 0 * ball], -1)
    return jnp.maximum(jnp.maximum(jax.lax.top_k(depths, 2)[0][..., 1], ball[..., 0]), 0)


@jax.jit
def _onside(snapshot: Snapshot) -> Float[Array, "*batch attackers"]:
    present = jnp.isfinite(snapshot.attackers).all(-1)
    beyond = jnp.where(present, snapshot.attackers[..., 0], 0) - _line(snapshot)[..., None]
    return present * jax.nn.sigmoid((TOLERANCE - beyond) / SOFTNESS)
