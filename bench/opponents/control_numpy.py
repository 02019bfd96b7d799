"""Pitch control in vectorised NumPy: the same model as `jaxfoot.space`, in the same precision.

It works in place on blocks that stay in cache, leaves absent players out, takes squared distances
and sums over players as matrix products, and needs one exponential a player for the whole race.
"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from threadpoolctl import ThreadpoolController

from jaxfoot.space import FITTED, ControlModel, Snapshot
from jaxfoot.space import control as ours

BLOCK = 8192
_LIBRARIES = ThreadpoolController()


def pitch_control(
    snapshots: Snapshot, points: np.ndarray, model: ControlModel = FITTED, threads: int = 1
) -> np.ndarray:
    """Shape (snapshots, places), for a batch of snapshots and places that they share."""

    def surface(ball: np.ndarray, *players: np.ndarray) -> np.ndarray:
        origins = [
            (team + model.momentum * np.nan_to_num(velocity) - ball)[np.isfinite(team).all(1)]
            for team, velocity in zip(players[:2], players[2:], strict=True)
        ]
        paths = np.array_split(points.T - ball[:, None], -(-len(points) // BLOCK), axis=1)
        return np.concatenate([_block(*origins, path, model) for path in paths])

    # BLAS's own threads would make these small products four times slower.
    with _LIBRARIES.limit(limits=1, user_api="blas"), ThreadPoolExecutor(threads) as pool:
        return np.stack(list(pool.map(surface, *snapshots)))


def _block(
    attackers: np.ndarray, defenders: np.ndarray, path: np.ndarray, model: ControlModel
) -> np.ndarray:
    x, y = path
    squared = x * x + y * y
    length = np.sqrt(squared + ours.SOFTENING)
    flight = length / (model.ball_speed * model.timing_spread)
    terms = np.stack([x, y, squared, np.ones_like(x)])
    exposure, everyone = np.zeros_like(x), np.ones(len(defenders), np.float32)
    loft = np.square(length / model.loft_length, out=squared)
    for share in ours.PATH_SHARES[:, 0].tolist():
        late = _travel(defenders, terms, share, model)
        late -= share * flight - model.defender_delay / model.timing_spread
        there = _odds(late)
        there += 1
        exposure += (
            everyone @ np.reciprocal(there, out=there) / (1 + (4 * share * (1 - share) * loft) ** 2)
        )
    arrives = np.exp(
        exposure * flight * (-model.interception_rate * model.timing_spread / len(ours.PATH_SHARES))
    )
    on_target = 1 / (1 + (length / model.stray_length) ** 2)
    return on_target * arrives * _race(attackers, defenders, terms, flight, model)


def _race(
    attackers: np.ndarray,
    defenders: np.ndarray,
    terms: np.ndarray,
    flight: np.ndarray,
    model: ControlModel,
) -> np.ndarray:
    count = len(attackers)
    due = _travel(np.concatenate([attackers, defenders]), terms, 1.0, model)
    due[:count] += model.attacker_delay / model.timing_spread
    due[count:] += model.defender_delay / model.timing_spread
    due -= np.maximum(flight, due.min(0) - ours.RACE_LEAD)
    odds, there = _odds(due), np.empty_like(due)
    rates = np.zeros((2, len(odds)), np.float32)
    rates[:, :count], rates[1, count:] = model.attacker_rate, model.defender_rate
    loose, won = np.ones_like(flight), np.zeros_like(flight)
    for step, growth in enumerate(np.exp(ours.RACE_SECONDS[:, 0] / model.timing_spread)):
        np.add(odds, growth, out=there)
        attack, total = (growth * rates) @ np.reciprocal(there, out=there)
        share = attack / total
        won += loose * share
        if step < len(ours.RACE_SECONDS) - 1:
            loose *= np.exp(-ours.RACE_STEP_SECONDS * total)
            won -= loose * share
    return won


def _travel(
    origins: np.ndarray, terms: np.ndarray, share: float, model: ControlModel
) -> np.ndarray:
    """Each player's time, in timing spreads, to the point that is `share` of the way."""
    constant = (origins**2).sum(1) + ours.SOFTENING
    factors = np.column_stack([-2 * share * origins, np.full_like(constant, share**2), constant])
    squared = (factors / (model.player_speed * model.timing_spread) ** 2) @ terms
    return np.sqrt(squared, out=squared)


def _odds(late: np.ndarray) -> np.ndarray:
    return np.exp(np.minimum(late, ours.LARGEST_EXPONENT, out=late), out=late)
