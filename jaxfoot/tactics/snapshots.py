"""Sampled futures as the `Snapshot`s that pitch control, threat and offside take."""

import numpy as np
from jaxtyping import Float, Int

from jaxfoot.forecast.batching import USUAL_SAMPLES
from jaxfoot.space import Snapshot, offside_line
from jaxfoot.space.batches import in_batches
from jaxfoot.space.snapshots import TEAM_SIZE, VELOCITY_SECONDS, unseen_keeper
from jaxfoot.tactics.situation import Situation


def snapshots_of(
    situation: Situation,
    positions: Float[np.ndarray, "samples steps agents 2"],
    steps: Int[np.ndarray, " chosen"],
    ball: Float[np.ndarray, "samples chosen 2"],
) -> Snapshot:
    """One for each sample and chosen step, along one axis. Attackers keep their agents' order."""
    rate = situation.model.protocol.rate
    before = np.maximum(steps - max(round(VELOCITY_SECONDS * rate), 1), 0)
    now = positions[:, steps]
    velocity = (now - positions[:, before]) * (rate / np.maximum(steps - before, 1))[:, None, None]
    velocity[:, steps == 0] = situation.velocity

    def team(values: np.ndarray, side: np.ndarray) -> np.ndarray:
        places = np.full((*values.shape[:2], max(TEAM_SIZE, side.sum()), 2), np.nan, np.float32)
        places[:, :, : side.sum()] = values[:, :, side]
        return places.reshape(-1, *places.shape[2:])

    sides = situation.attacks, situation.defends
    teams = [team(values, side) for values in (now, velocity) for side in sides]
    ball = ball.reshape(-1, 2).astype(np.float32)
    if not (situation.keeper & situation.defends).any() and situation.defends.sum() < TEAM_SIZE:
        teams[1][:, -1] = unseen_keeper(situation.pitch, ball)
    return Snapshot(ball, *teams)


def offside_lines(
    situation: Situation, positions: Float[np.ndarray, "samples steps agents 2"]
) -> Float[np.ndarray, "samples steps"]:
    """The offside line in each step of each future."""
    samples, steps = positions.shape[:2]
    every = snapshots_of(situation, positions, np.arange(steps), positions[:, :, 0])
    return np.reshape(in_batches(offside_line, USUAL_SAMPLES * steps, every), (samples, steps))
