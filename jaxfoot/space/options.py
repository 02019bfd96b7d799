"""The best pass to each player."""

from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, ArrayLike, Float, Real

from jaxfoot.space.control import pitch_control
from jaxfoot.space.goal_threat import FITTED_PITCH, threat
from jaxfoot.space.offside import onside
from jaxfoot.space.snapshots import Snapshot

LEADS = (0.0, 0.7, 1.4, 2.1)
"""Seconds of a player's present movement by which a pass may lead him."""
PUSHES = (0.0, 2.0, 4.0, 7.0)
"""Metres further towards goal at which it may be aimed."""
MARGINS = (3.0, 1.0)
"""Metres from the goal lines and touchlines within which a pass would run out."""
LONGEST_PASS = 50.0
"""Metres. Control has seen too few longer passes, and overrates a punt at the goalmouth."""
_LEADS, _PUSHES = (part.reshape(-1, 1).astype(np.float32) for part in np.meshgrid(LEADS, PUSHES))


class BestPass(NamedTuple):
    """The pass to each attacker with the highest `control` times `threat`."""

    target: Float[ArrayLike, "*passes 2"]
    control: Float[ArrayLike, "*passes"]
    """The chance that he is onside and keeps it himself."""
    threat: Float[ArrayLike, "*passes"]


def best_pass(
    snapshot: Snapshot,
    pitch_length: Real[ArrayLike, ""] = FITTED_PITCH.length,
    pitch_width: Real[ArrayLike, ""] = FITTED_PITCH.width,
) -> BestPass:
    """The best of 16 passes to each attacker: to his feet, into his stride and towards goal.

    Each field has the snapshot's batch axes and then one for the attackers. An absent attacker,
    an unseen ball or a pass of over 50 m has a `control` of 0.

    Args:
        snapshot: The ball and the players, with any leading batch axes.
        pitch_length: In metres. No pass is aimed beyond the lines.
        pitch_width: In metres.

    >>> defenders, runner = np.array([[50.0, 0], [30, 9]]), np.array([[29.0, 0]])
    >>> sprint = np.array([[7.0, 0]])
    >>> best = best_pass(Snapshot(np.zeros(2), runner, defenders, sprint, 0 * defenders))
    >>> bool(best.target[0, 0] > 35)
    True
    """
    return _best_pass(snapshot.checked(), pitch_length, pitch_width)


@jax.jit
def _best_pass(
    snapshot: Snapshot, length: Real[ArrayLike, ""], width: Real[ArrayLike, ""]
) -> BestPass:
    def to_one(
        ball: Array, player: Array, defenders: Array, velocity: Array, theirs: Array
    ) -> tuple:
        ahead = jnp.nan_to_num(player)[None] + _LEADS * jnp.nan_to_num(velocity)[None]
        half = jnp.array([[length, width]]) / 2
        to_goal = half * np.array([[1, 0]]) - ahead
        metres = jnp.sqrt((to_goal**2).sum(-1, keepdims=True) + 1)
        inside = half - np.array([MARGINS])
        targets = jnp.clip(ahead + to_goal * jnp.minimum(_PUSHES / metres, 0.5), -inside, inside)
        alone = Snapshot(ball, player[None], defenders, velocity[None], theirs)
        control = jnp.nan_to_num(pitch_control(alone, targets)) * onside(alone)
        control *= ((targets - ball[None]) ** 2).sum(-1) < LONGEST_PASS**2
        danger = threat(targets, length)
        best = (control * danger).argmax()
        return targets[best], control[best], danger[best]

    to_each: Callable = jax.vmap(to_one, (None, 0, None, 0, None))
    for _ in snapshot.ball.shape[:-1]:
        to_each = jax.vmap(to_each)
    return BestPass(*to_each(*snapshot))
