"""The synthetic set of FootBots section 4.1: a ball and four players in a 30 m square.

The paper gives no speeds, noise or attraction. The constants here, in metres and steps, were
fixed before any model was trained on them.
"""

from typing import NamedTuple

import numpy as np
from jaxtyping import Complex, Float, Int

KINDS = ("ball", "still", "linear", "attracted")
BALL, STILL, LINEAR, ATTRACTED = range(4)
PLAYERS, HISTORY, HORIZON = 4, 10, 10
STEPS = HISTORY + HORIZON
HALF_SIDE = 15.0

BALL_SPEED = (0.4, 1.0)
PLAYER_SPEED = (0.2, 0.6)
TURN_CHANCE = 0.75
"""That the ball takes a new direction, once, at any step."""
ATTRACTION = 0.3
"""The share of an attracted player's velocity that turns towards the ball at each step."""
NOISE = 0.05
"""Standard deviation of every observed coordinate."""


class FiveAgents(NamedTuple):
    """Sequences of 10 observed and 10 future steps. Agent 0 is the ball."""

    positions: Float[np.ndarray, "sequences 5 20 2"]
    kind: Int[np.ndarray, "sequences 5"]
    """An index into `KINDS`."""


def five_agents(sequences: int, seed: int = 0) -> FiveAgents:
    """Draw sequences in which each player is still, linear or attracted with equal chance."""
    rng = np.random.default_rng(seed)
    kind = rng.integers(STILL, ATTRACTED + 1, (sequences, PLAYERS))
    ball = _ball_paths(rng, sequences)

    velocity = rng.uniform(*PLAYER_SPEED, kind.shape) * _directions(rng, kind.shape)
    velocity[kind == STILL] = 0
    straight = _place(rng, velocity[..., None] * np.arange(STEPS))
    chasing = _chase(straight[..., 0], velocity, ball)
    players = np.where((kind == ATTRACTED)[..., None], chasing, straight)

    paths = np.concatenate([ball[:, None], players], axis=1)
    positions = np.stack([paths.real, paths.imag], axis=-1)
    positions += rng.normal(0, NOISE, positions.shape)
    positions = positions.clip(-HALF_SIDE, HALF_SIDE).astype(np.float32)
    return FiveAgents(positions, np.insert(kind, 0, BALL, axis=1).astype(np.int32))


def five_agents_split(seed: int = 0) -> tuple[FiveAgents, FiveAgents]:
    """The paper's 10,000 training and 1,500 validation sequences."""
    positions, kind = five_agents(11_500, seed)
    training, validation = slice(10_000), slice(10_000, None)
    return (
        FiveAgents(positions[training], kind[training]),
        FiveAgents(positions[validation], kind[validation]),
    )


def _directions(rng: np.random.Generator, shape: tuple[int, ...]) -> Complex[np.ndarray, "..."]:
    return np.exp(2j * np.pi * rng.random(shape))


def _ball_paths(rng: np.random.Generator, sequences: int) -> Complex[np.ndarray, "sequences 20"]:
    shape = (sequences, 1)
    turn = np.where(rng.random(shape) < TURN_CHANCE, rng.integers(2, STEPS, shape), STEPS)
    heading = np.where(np.arange(STEPS) < turn, _directions(rng, shape), _directions(rng, shape))
    return _place(rng, np.cumsum(rng.uniform(*BALL_SPEED, shape) * heading, axis=1))


def _place(
    rng: np.random.Generator, paths: Complex[np.ndarray, "*paths 20"]
) -> Complex[np.ndarray, "*paths 20"]:
    """Shift each path to a random place where all of it is inside the square."""
    x, y = (
        rng.uniform(-HALF_SIDE - axis.min(-1), HALF_SIDE - axis.max(-1))
        for axis in (paths.real, paths.imag)
    )
    return paths + (x + 1j * y)[..., None]


def _chase(
    start: Complex[np.ndarray, "sequences 4"],
    velocity: Complex[np.ndarray, "sequences 4"],
    ball: Complex[np.ndarray, "sequences 20"],
) -> Complex[np.ndarray, "sequences 4 20"]:
    speed, path = np.abs(velocity), [start]
    for step in range(STEPS - 1):
        gap = ball[:, step, None] - path[-1]
        velocity = velocity + ATTRACTION * (speed * gap / np.maximum(np.abs(gap), 1) - velocity)
        path.append(path[-1] + velocity)
    return np.stack(path, axis=-1)
