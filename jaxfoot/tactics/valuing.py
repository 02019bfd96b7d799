"""What sampled futures are worth to the attack."""

from itertools import pairwise
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, Bool, Float, Int

from jaxfoot.forecast.batching import USUAL_SAMPLES
from jaxfoot.forecast.holders import handovers, last_touch
from jaxfoot.space import Snapshot, best_pass, onside, pitch_control, threat
from jaxfoot.space.batches import in_batches
from jaxfoot.space.offside import TOLERANCE, without_offside
from jaxfoot.space.surface import cell_centres
from jaxfoot.tactics.planning import Plan
from jaxfoot.tactics.situation import Futures, Situation
from jaxfoot.tactics.snapshots import offside_lines, snapshots_of
from jaxfoot.tracking.match import NOBODY

LOOKS = 6
"""Instants of a future at which the passes on offer are valued."""
CARRY_LEGS = 3
"""A run with the ball risks as much as this many passes to himself."""
COLUMNS, ROWS = 42, 28


class Worth(NamedTuple):
    """The values of each sample. Threat is NaN without a ball."""

    threat: Float[np.ndarray, " samples"]
    """The best chance of a goal at any look: from where the ball is, or from a pass on offer."""
    kept: Float[np.ndarray, " samples"]
    """The chance that a drawn pass or run with the ball comes off. `threat` allows for it."""
    steps: Int[np.ndarray, " looks"]
    offers: Float[np.ndarray, "samples looks agents"]
    """Control times threat, for the best pass to each agent."""
    offside: Bool[np.ndarray, "samples looks agents"]
    onside_for_pass: float
    """The chance that the receiver of a drawn pass is onside."""


def worth_of(situation: Situation, made: Plan, futures: Futures) -> Worth:
    """Where the ball's path was drawn, its threat counts from the end of that path."""
    positions, holder = futures
    samples, last = len(positions), positions.shape[1] - 1
    first = made.flight.meet if made.flight else len(made.paths.get(0, ())) - 1
    steps = np.linspace(first if first > 0 else last / LOOKS, last, LOOKS).round().astype(int)
    # As in a run's value, passes are on offer from the last touch until somebody else has one.
    touch = last_touch(holder)[:, steps]
    if first > 0:
        holder, touch = holder.copy(), np.maximum(touch, first)
        holder[:, first] = made.flight.receiver if made.flight else made.carrier
    rows = np.arange(samples)[:, None]
    passer, ball = holder[rows, touch], positions[rows, touch, 0]
    size = float(situation.pitch.length), float(situation.pitch.width)
    on_ball, to_each = in_batches(
        lambda some: _look(some, *size),
        USUAL_SAMPLES * LOOKS,
        snapshots_of(situation, positions, steps, ball),
    )
    beyond = positions[..., 0] - offside_lines(situation, positions)[..., None]
    ours = (passer == NOBODY) | situation.attacks[passer]
    ours &= steps < _whistle(situation, holder, beyond, max(first, 0))[:, None]
    offers, count = np.zeros((samples, LOOKS, len(situation.place))), situation.attacks.sum()
    offers[..., situation.attacks] = to_each[:, :count].reshape(samples, LOOKS, count)
    offers *= ours[..., None]
    offers[rows, np.arange(LOOKS), passer.clip(0)] = 0
    best = np.maximum(on_ball.reshape(samples, LOOKS) * ours, offers.max(-1)).max(-1)
    kept, allowed = _kept(situation, made, positions) if first > 0 else (np.ones(samples), 1.0)
    return Worth(
        best * kept, kept, steps, offers, (beyond[:, steps] > 0) & situation.attacks, allowed
    )


def mean_control(
    situation: Situation, futures: Futures, step: int
) -> Float[np.ndarray, "rows columns"]:
    """The chance that the attack keeps a pass to each cell, over the first samples."""
    positions, steps = futures.positions[:USUAL_SAMPLES], np.array([step])
    snapshots = snapshots_of(situation, positions, steps, positions[:, steps, 0])
    cells = cell_centres(situation.pitch, COLUMNS, ROWS).reshape(-1, 2)
    control = in_batches(lambda some: _control(some, cells), USUAL_SAMPLES, snapshots)
    return np.asarray(control).mean(0).reshape(ROWS, COLUMNS)


def _whistle(
    situation: Situation, holder: np.ndarray, beyond: np.ndarray, first: int
) -> np.ndarray:
    """The step in which each future ends with a pass to somebody offside. The model plays on."""
    sample, kicked, received = handovers(holder)
    passer, receiver = holder[sample, kicked], holder[sample, received]
    offside = situation.attacks[passer] & situation.attacks[receiver]
    offside &= beyond[sample, kicked, receiver] > TOLERANCE
    # A pass that is under way at the moment was played from another scene.
    offside &= kicked >= max(first, situation.on_ball == NOBODY)
    ends = np.full(len(holder), holder.shape[1])
    np.minimum.at(ends, sample[offside], received[offside])
    return ends


def _kept(situation: Situation, made: Plan, positions: np.ndarray) -> tuple[np.ndarray, float]:
    """Each sample's chance that the ball gets to the end of its drawn path, and of being onside."""
    legs = []
    if made.carrier != NOBODY:
        end = made.flight.kick if made.flight else len(made.paths[0]) - 1
        touches = np.unique(np.linspace(0, end, CARRY_LEGS + 1).round().astype(int))
        legs += [(made.carrier, *ends) for ends in pairwise(touches)]
    if made.flight:
        legs.append((made.flight.receiver, made.flight.kick, made.flight.meet))
    player, leaves, arrives = np.array(legs).T
    scenes = snapshots_of(situation, positions, leaves, positions[:, leaves, 0])
    place = np.tile(situation.attacks.cumsum()[player] - 1, len(positions))
    his = np.arange(len(place))[:, None], place[:, None]
    alone = scenes._replace(
        attackers=scenes.attackers[his], attacker_velocities=scenes.attacker_velocities[his]
    )
    targets = positions[:, arrives, :1].reshape(-1, 1, 2)
    control, allowed = (
        np.reshape(part, (len(positions), -1))
        for part in in_batches(_reaches, USUAL_SAMPLES, alone, targets)
    )
    in_time = allowed[:, -1] if made.flight else np.ones(len(positions))
    return control.prod(1) * in_time, float(in_time.mean())


@jax.jit
def _look(snapshots: Snapshot, length: float, width: float) -> tuple[Array, Array]:
    best = best_pass(snapshots, length, width)
    return threat(snapshots.ball, length), jnp.multiply(best.control, best.threat)


@jax.jit
def _reaches(alone: Snapshot, targets: Array) -> tuple[Array, Array]:
    return pitch_control(alone, targets), onside(alone)


@jax.jit
def _control(snapshots: Snapshot, cells: Array) -> Array:
    return pitch_control(without_offside(snapshots), cells)
