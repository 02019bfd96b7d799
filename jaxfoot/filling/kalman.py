"""A Kalman smoother over all 22 players at once, a second to a step, batched over x and y.

It follows each player's departure from his usual place. Departures persist, fade, and are shared:
by everyone, by a team, and by players who stand near each other. So whoever is in view moves
whoever is not. Every call has the same shapes, so no match compiles anything of its own.
"""

from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Float

from jaxfoot.filling.steps import SLOTS, TEAM_OF_SLOT, TEAM_SIZE

STEPS_PER_CALL = 128
UNKNOWN_METRES = 6.0
"""How far from his usual place a player may be at the start."""

_dot = partial(jnp.matmul, precision=jax.lax.Precision.HIGHEST)
PerAxis = np.ndarray | Array


class Dynamics(NamedTuple):
    """How players move from one second to the next. Each differs along and across the pitch."""

    momentum: PerAxis
    """The share of his velocity that a player keeps."""
    team_momentum: PerAxis
    """The share of his team's velocity that he takes on besides."""
    pull: PerAxis
    """Acceleration back to his usual place, for each metre from it."""
    everyone: PerAxis
    """This and the next three are accelerations in m/s², by who shares them."""
    team: PerAxis
    neighbours: PerAxis
    own: PerAxis
    neighbourhood: PerAxis
    """Metres within which players are neighbours."""
    opponents: PerAxis
    """How much a neighbouring opponent counts, beside a team-mate."""


DYNAMICS = Dynamics(
    momentum=np.array((0.6, 0.55), np.float32),
    team_momentum=np.array((0.05, 0.05), np.float32),
    pull=np.array((0.025, 0.03), np.float32),
    everyone=np.array((0.2, 0.2), np.float32),
    team=np.array((0.1, 0.1), np.float32),
    neighbours=np.array((0.55, 0.35), np.float32),
    own=np.array((0.7, 0.5), np.float32),
    neighbourhood=np.array((14.0, 14.0), np.float32),
    opponents=np.array((0.85, 0.75), np.float32),
)


def smooth(
    observed: Float[np.ndarray, "steps slots 2"],
    precision: Float[np.ndarray, "steps slots 2"],
    places: Float[np.ndarray, "steps slots 2"],
    agility: Float[np.ndarray, " slots"],
) -> tuple[Float[np.ndarray, "steps slots 2"], Float[np.ndarray, "steps slots 2"]]:
    """The mean and variance of each departure.

    Args:
        observed: Departures from the usual place, with any finite value where there is none.
        precision: One over each observation's variance, and 0 where there is none.
        places: Roughly where everyone is, which decides who are neighbours.
        agility: A factor on each player's accelerations.
    """
    steps = len(observed)
    spare = -steps % STEPS_PER_CALL

    def in_calls(values: np.ndarray) -> np.ndarray:
        padded = np.pad(values.astype(np.float32), [(0, spare)] + [(0, 0)] * (values.ndim - 1))
        return padded.reshape(-1, STEPS_PER_CALL, *values.shape[1:])

    nothing = np.zeros((2, 2 * SLOTS), np.float32), np.zeros((2, 2 * SLOTS, 2 * SLOTS), np.float32)
    spread = np.diag(np.outer([UNKNOWN_METRES, 1.5], agility).ravel() ** 2).astype(np.float32)
    belief, filtered = (nothing[0], nothing[1] + spread), []
    for inputs in zip(*map(in_calls, (observed, precision, places)), strict=True):
        belief, record = _forwards(DYNAMICS, belief, *inputs, agility.astype(np.float32))
        filtered.append(record)
    later, smoothed = nothing, []
    while filtered:
        later, moments = _backwards(DYNAMICS, later, filtered.pop())
        smoothed.append(moments)
    mean, variance = (
        np.concatenate(parts[::-1], axis=1).transpose(1, 2, 0)[:steps]
        for parts in zip(*smoothed, strict=True)
    )
    return mean, np.maximum(variance, 1e-3)


def _kept(rules: Dynamics, changes: Float[Array, "slots n"]) -> Float[Array, "slots n"]:
    """What is left of each player's velocity after a step. The map is its own transpose."""
    teams = changes.reshape(2, TEAM_SIZE, -1)
    kept = rules.momentum * teams + rules.team_momentum * teams.mean(1, keepdims=True)
    return kept.reshape(changes.shape)


def _advance(rules: Dynamics, states: Float[Array, "state n"]) -> Float[Array, "state n"]:
    """The transition matrix times each column, without the cost of a matrix product.

    A state is every departure, and then how much each changed in the last step.
    """
    change = _kept(rules, states[SLOTS:]) - rules.pull * states[:SLOTS]
    return jnp.concatenate([states[:SLOTS] + change, change])


def _retreat(rules: Dynamics, states: Float[Array, "state n"]) -> Float[Array, "state n"]:
    """The transpose of `_advance`."""
    both = states[:SLOTS] + states[SLOTS:]
    return jnp.concatenate([states[:SLOTS] - rules.pull * both, _kept(rules, both)])


def _shocks(rules: Dynamics, places: Array, agility: Array) -> Float[Array, "steps slots slots"]:
    """The covariance of the players' accelerations."""
    mates = (TEAM_OF_SLOT[:, None] == TEAM_OF_SLOT)[None]
    apart = sum((z[:, :, None] - z[:, None]) ** 2 for z in (places[..., 0], places[..., 1]))
    near = jnp.where(mates, 1, rules.opponents) / (1 + apart / rules.neighbourhood**2)
    shared = rules.everyone**2 + rules.team**2 * mates + rules.neighbours**2 * near
    return (shared + rules.own**2 * jnp.eye(SLOTS)[None]) * jnp.outer(agility, agility)[None]


@jax.jit
@partial(jax.vmap, in_axes=(0, 0, 2, 2, None, None))
def _forwards(
    rules: Dynamics, belief: tuple, observed: Array, precision: Array, places: Array, agility: Array
) -> tuple[tuple, tuple]:
    def step(belief: tuple, inputs: tuple) -> tuple[tuple, tuple]:
        (mean, covariance), (value, weight, shocks) = belief, inputs
        rows = covariance[:SLOTS]
        # Scaled by the root of the precision, a missing observation is simply a zero.
        root = jnp.linalg.cholesky(
            jnp.eye(SLOTS) + weight[:, None] * rows[:, :SLOTS] * weight[None]
        )
        whiten = jax.scipy.linalg.solve_triangular(root, jnp.diag(weight), lower=True)
        surprise, gain = _dot(whiten, value - mean[:SLOTS]), _dot(whiten, rows)
        after = _advance(rules, _advance(rules, covariance - _dot(gain.T, gain)).T)
        after = (after + after.T) / 2 + jnp.tile(shocks, (2, 2))
        ahead = _advance(rules, (mean + _dot(surprise, gain))[:, None])[:, 0]
        return (ahead, after), (mean[:SLOTS], rows, whiten, gain, surprise)

    return jax.lax.scan(
        step, belief, (observed, jnp.sqrt(precision), _shocks(rules, places, agility))
    )


@jax.jit
@jax.vmap
def _backwards(rules: Dynamics, later: tuple, record: tuple) -> tuple[tuple, tuple]:
    """Durbin and Koopman's backward pass, which inverts nothing."""

    def step(later: tuple, inputs: tuple) -> tuple[tuple, tuple]:
        (score, information), (mean, rows, whiten, gain, surprise) = later, inputs
        score = _retreat(rules, score[:, None])[:, 0]
        score = score.at[:SLOTS].add(_dot(surprise - _dot(gain, score), whiten))
        information, update = _retreat(rules, _retreat(rules, information).T), _dot(gain.T, whiten)
        through = _dot(information, update)
        corner = _dot(update.T, through) + _dot(whiten.T, whiten)
        side = jnp.pad(through - jnp.pad(corner, ((0, SLOTS), (0, 0))) / 2, ((0, 0), (0, SLOTS)))
        information = (information + information.T) / 2 - side - side.T
        variance = jnp.diag(rows) - (_dot(rows, information) * rows).sum(1)
        return (score, information), (mean + _dot(rows, score), variance)

    return jax.lax.scan(step, later, record, reverse=True)
