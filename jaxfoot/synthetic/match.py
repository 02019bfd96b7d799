"""A simulated match: passages of play joined by stoppages, and sampled at any frame rate."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from jaxtyping import Bool, Complex, Float, Int

from jaxfoot.errors import JaxfootError
from jaxfoot.synthetic.play import Passages, play
from jaxfoot.synthetic.tactics import FORMATIONS, KEEPER, RUN_TYPES, SLOT_TEAM, STEP, scatter
from jaxfoot.tracking.match import HOME, TEAMS, Match, Pitch, Player

PASSAGE_SECONDS = (25.0, 55.0)
STOPPAGE_SECONDS = (8.0, 24.0)
STOPPAGE_SPEED = 2.8
"""A stoppage lasts until the player with furthest to go gets there at this mean speed."""
SUBSTITUTE = 22


@dataclass(frozen=True, eq=False)
class Simulation:
    """A match and the truth about it."""

    match: Match
    planted: pd.DataFrame
    """One row a run: `type, team, player, period, start, end, marker`.

    It starts as the runner passes 5 m/s. `marker` is the opponent who follows the runner.
    """


class _Half(NamedTuple):
    paths: Complex[np.ndarray, "steps 23"]
    possession: Int[np.ndarray, " steps"]
    in_play: Bool[np.ndarray, " steps"]
    restarts: Int[np.ndarray, " passages"]


def simulate(seed: int = 0, minutes: float = 90, frame_rate: float = 25) -> Simulation:
    """Simulate two equal halves, with a change of ends and one substitution in the second.

    The same seed and length give the same motion at every frame rate.
    """
    if not (0.1 <= minutes <= 1440 and 2 <= frame_rate <= 1000 and seed >= 0):
        raise JaxfootError(
            f"Cannot simulate {minutes} minutes at {frame_rate} Hz with seed {seed}. "
            "Ask for 0.1 to 1440 minutes at 2 to 1000 Hz, and a seed of 0 or more."
        )
    rng = np.random.default_rng(seed)
    seconds = 30 * minutes
    systems = [FORMATIONS[name] for name in rng.choice(list(FORMATIONS), 2)]
    formation = np.array([spot for system in systems for spot in system.values()])
    steps, pauses = _schedule(rng, seconds)
    kick_off = np.arange(steps.size) % steps.shape[1] == 0
    passages = play(rng, formation + scatter(rng, 22), steps.ravel(), kick_off)
    halves = [_join(passages, i * steps.shape[1], steps[i], pauses[i]) for i in range(2)]

    time = np.arange(round(seconds * frame_rate)) / frame_rate
    step = (time / STEP + 1e-6).astype(int)
    paths = np.concatenate([_sample(halves[0].paths, time), _sample(-halves[1].paths, time)])
    leaving, swap = int(rng.integers(1, 11)), _substitution_time(halves[1], seconds)
    positions = paths.copy()
    first_on = len(time) + np.searchsorted(time, swap)
    positions[:first_on, SUBSTITUTE] = np.nan
    positions[first_on:, SUBSTITUTE] = paths[first_on:, leaving]
    positions[first_on:, leaving] = np.nan

    players = _players([position for system in systems for position in system], leaving)
    match = Match(
        name=f"simulated-{seed}",
        pitch=Pitch(),
        players=players,
        period=np.repeat([1, 2], len(time)),
        time=np.tile(time, 2),
        positions=positions,
        ball=paths[:, 22].copy(),
        goalkeeper=np.tile(np.append(KEEPER, False), (len(paths), 1)),
        possession=np.concatenate([half.possession[step] for half in halves]),
        in_play=np.concatenate([half.in_play[step] for half in halves]),
        home_direction={1: 1, 2: -1},
    )
    planted = _planted(passages.runs, halves, players, leaving, swap)
    return Simulation(match, planted[planted.end < time[-1]].reset_index(drop=True))


def _schedule(
    rng: np.random.Generator, seconds: float
) -> tuple[Int[np.ndarray, "2 passages"], Int[np.ndarray, "2 passages"]]:
    """Steps of each passage and of the stoppage after it, enough to fill both halves."""
    most = int(seconds / PASSAGE_SECONDS[0]) + 3
    # Even a short half gets a stoppage.
    lengths = np.minimum(rng.uniform(*PASSAGE_SECONDS, (2, most)), 0.8 * seconds)
    pauses = rng.uniform(*STOPPAGE_SECONDS, (2, most))
    needed = int((np.cumsum(lengths + pauses, axis=1) < seconds + 2).sum(1).max()) + 1
    return (lengths[:, :needed] / STEP).astype(int), (pauses[:, :needed] / STEP).astype(int)


def _join(
    passages: Passages,
    first: int,
    steps: Int[np.ndarray, " passages"],
    pauses: Int[np.ndarray, " passages"],
) -> _Half:
    paths, possession = [], []
    for index, (length, pause) in enumerate(zip(steps, pauses, strict=True)):
        row, following = first + index, first + (index + 1) % len(steps)
        live = passages.paths[row, :length]
        dead = _walk(live[-1], (live[-1] - live[-2]) / STEP, passages.paths[following, 0], pause)
        paths += [live, dead]
        possession += [
            passages.possession[row, :length],
            passages.possession[following, :1].repeat(len(dead)),
        ]
    lengths = np.array([len(part) for part in paths])
    in_play = np.repeat(np.arange(len(paths)) % 2 == 0, lengths)
    restarts = (np.cumsum(lengths) - lengths)[::2]
    return _Half(np.concatenate(paths), np.concatenate(possession), in_play, restarts)


def _walk(
    start: Complex[np.ndarray, " 23"],
    velocity: Complex[np.ndarray, " 23"],
    end: Complex[np.ndarray, " 23"],
    at_least: int,
) -> Complex[np.ndarray, "steps 23"]:
    """A stoppage: everyone slows down and moves to their place for the restart."""
    steps = max(at_least, int(np.abs(end - start)[:22].max() / STOPPAGE_SPEED / STEP))
    count = np.arange(1, steps + 1, dtype=np.float32)[:, None]
    coasting = start + velocity * (1 - np.exp(-count * STEP))
    share = count / steps
    return coasting + (3 - 2 * share) * share**2 * (end - coasting[-1])


def _sample(
    paths: Complex[np.ndarray, "steps 23"], time: Float[np.ndarray, " frames"]
) -> Float[np.ndarray, "frames 23 2"]:
    """A quadratic B-spline through the steps, so that velocity is continuous at any rate."""
    points = np.concatenate([paths[:1], paths], dtype=np.complex64).view(np.float32)
    nearest = np.rint(time / STEP).astype(int)
    offset = (time / STEP - nearest).astype(np.float32)[:, None]
    sampled = (0.75 - offset**2) * points[nearest + 1]
    sampled += 0.5 * (0.5 - offset) ** 2 * points[nearest]
    sampled += 0.5 * (0.5 + offset) ** 2 * points[nearest + 2]
    return sampled.reshape(-1, 23, 2)


def _substitution_time(half: _Half, seconds: float) -> float:
    """The first dead ball after a third of the half."""
    time = np.arange(len(half.in_play)) * STEP
    return float(time[~half.in_play & (time > seconds / 3)][0] + STEP / 2)


def _players(positions: list[str], leaving: int) -> tuple[Player, ...]:
    starters = [
        Player(int(team), str(slot % 11 + 1), position=positions[slot])
        for slot, team in enumerate(SLOT_TEAM)
    ]
    return (*starters, Player(HOME, "12", position=positions[leaving]))


def _planted(
    runs: Int[np.ndarray, "runs 6"],
    halves: list[_Half],
    players: tuple[Player, ...],
    leaving: int,
    swap: float,
) -> pd.DataFrame:
    passage, kind, runner, marker, first, last = runs.T
    period = 1 + passage // len(halves[0].restarts)
    restart = np.concatenate([half.restarts for half in halves])[passage]
    start, end = (restart + first) * STEP, (restart + last) * STEP
    ids = np.array([player.id for player in players])

    def named(slot: np.ndarray) -> np.ndarray:
        return ids[np.where((slot == leaving) & (period == 2) & (start > swap), SUBSTITUTE, slot)]

    table = {
        "type": np.array([run.name for run in RUN_TYPES])[kind],
        "team": np.array(TEAMS)[SLOT_TEAM[runner]],
        "player": named(runner),
        "period": period,
        "start": start.round(1),
        "end": end.round(1),
        "marker": named(marker),
    }
    return pd.DataFrame(table).sort_values(["period", "start"])
