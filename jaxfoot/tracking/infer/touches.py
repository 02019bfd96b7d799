"""Who is on the ball: the likeliest sequence of players, judged from both sides of each instant."""

from dataclasses import dataclass

import numpy as np
from jaxtyping import Complex, Float, Int

from jaxfoot.tracking.match import NOBODY, Match

STEP = 0.1
"""Seconds between the frames that are examined, whatever the match's own rate."""
TOUCH_METRES = 1.2
"""The distance from the ball at which a player's claim to it starts to fade."""
NEW_PLAYER_COST = 4.0
"""The evidence that it takes to believe that another player has touched the ball."""
_CHUNK, _OVERLAP = 300, 40


@dataclass(frozen=True, eq=False)
class Motion:
    """What was really seen, ten times a second. A position is the complex number x + iy."""

    frames: Int[np.ndarray, " steps"]
    clock: Float[np.ndarray, " steps"]
    """Seconds, on one clock through all the periods."""
    ball: Complex[np.ndarray, " steps"]
    players: Complex[np.ndarray, "steps players"]

    def ball_at(self, seconds: float) -> Complex[np.ndarray, " steps"]:
        """Where the ball is so many seconds after each step; NaN in a gap."""
        seen = ~np.isnan(self.ball)
        clock, wanted = self.clock[seen], self.clock + seconds
        after = np.clip(clock.searchsorted(wanted), 1, len(clock) - 1)
        known = np.minimum(np.abs(clock[after] - wanted), np.abs(wanted - clock[after - 1])) < 0.16
        return np.where(known, np.interp(wanted, clock, self.ball[seen]), np.nan)


def motion_of(match: Match) -> Motion:
    """Thin a match to one frame in each `STEP`, and hide what was filled in."""
    steps = np.where(np.diff(match.period) == 0, np.diff(match.time), 60.0)
    clock = np.r_[0.0, np.cumsum(steps)]
    frames = np.flatnonzero(np.diff(np.floor(clock / STEP + 0.25), prepend=-1))
    points = match.objects(frames).astype(np.float32, copy=False).view(np.complex64)[..., 0]
    if match.filled is not None:
        points[match.filled[frames]] = np.nan
    return Motion(frames, clock[frames], points[:, 0], points[:, 1:])


def on_the_ball(motion: Motion) -> Int[np.ndarray, " steps"]:
    """The player who touches or controls the ball at each step, or NOBODY."""
    return _best_path(_evidence(motion))


def _evidence(motion: Motion) -> Float[np.ndarray, "steps players"]:
    """How much likelier it is, as log odds, that each player has the ball than that nobody does."""
    ball = motion.ball
    before, after = (ball - motion.ball_at(-0.3)) / 0.3, (motion.ball_at(0.3) - ball) / 0.3
    turn = np.nan_to_num(np.abs(after - before))
    speed = np.nan_to_num(np.fmin(np.abs(before), np.abs(after)), nan=5.0)
    played = 1.5 + 0.4 * np.clip(turn - 2, 0, 8) - 0.35 * np.clip(speed - 4, 0, 8)
    gap = np.abs(motion.players - ball[:, None]) / TOUCH_METRES
    evidence = played.astype(np.float32)[:, None] - 1.5 * np.log1p(np.fmin(gap, 8) ** 2)
    evidence[np.isnan(ball)] = -0.1
    return evidence


def _best_path(evidence: Float[np.ndarray, "steps players"]) -> Int[np.ndarray, " steps"]:
    """Viterbi's algorithm, on overlapping chunks side by side so that its loop is short."""
    steps, players = evidence.shape
    chunks = np.arange(0, steps, _CHUNK)
    rows, length = np.arange(len(chunks)), min(_CHUNK, steps) + 2 * _OVERLAP
    padded = np.zeros((chunks[-1] + length, players + 1), np.float32)
    padded[_OVERLAP : _OVERLAP + steps, :players] = evidence
    cost = np.append(np.full(players, NEW_PLAYER_COST, np.float32), np.float32(0))
    score = np.tile(-cost, (len(chunks), 1))
    stays, leader = np.empty((length, *score.shape), bool), np.empty((length, len(chunks)), int)
    for step in range(length):
        leader[step] = score.argmax(axis=1)
        switched = score[rows, leader[step], None] - cost
        stays[step] = score > switched
        score = np.maximum(score, switched) + padded[chunks + step]
    path, state = np.empty_like(leader), score.argmax(axis=1)
    for step in reversed(range(length)):
        path[step] = state
        state = np.where(stays[step, rows, state], state, leader[step])
    path = path[_OVERLAP:-_OVERLAP].T.ravel()[:steps]
    return np.where(path == players, NOBODY, path)
