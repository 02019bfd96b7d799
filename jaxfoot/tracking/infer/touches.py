"""Who is on the ball. A player controls one that moves with him, and kicks one that turns by him.

Evidence is in log odds against nobody having the ball.
"""

from typing import Any

import numpy as np
from jaxtyping import Float, Int

from jaxfoot.tracking.infer.motion import Motion
from jaxfoot.tracking.match import NOBODY

TOUCH_METRES = 1.2
"""The distance from the ball at which a player's claim to it starts to fade."""
NEW_PLAYER_COST = 5.0
"""The evidence that it takes to believe that another player has touched the ball."""
FAR = -3.0
"""The least evidence in one step, so that a moment's glitch does not end a dribble."""
UNSEEN = -0.1
"""The evidence in a step without the ball."""
_CHUNK, _OVERLAP = 300, 40


# These three take JAX arrays as well, since the sampler learns from touches inside its own step.
def control(metres: Any, speed: Any, touch_metres: float = TOUCH_METRES) -> Any:
    """One step's evidence that a player has a ball so far from him, which passes him so fast."""
    xp = metres.__array_namespace__()
    passing = xp.clip(xp.where(xp.isnan(speed), 5.0, speed) - 2.5, 0, 6)
    return 2.5 - 1.5 * xp.log1p((metres / touch_metres) ** 2) - 0.45 * passing


def turning(arriving: Any, leaving: Any, noise: float) -> tuple[Any, Any]:
    """How much the ball's velocity changes, and how much of that noise and a curl could explain."""
    xp = arriving.__array_namespace__()
    # Grass and a bounce slow a ball too, so slowing counts for less than any other change.
    turn = xp.abs(leaving - arriving) - 0.7 * xp.maximum(xp.abs(arriving) - xp.abs(leaving), 0)
    onward = xp.sqrt(xp.maximum(xp.nan_to_num((arriving * leaving.conj()).real), 1e-9))
    return xp.nan_to_num(turn), 1 + noise * (1 + 0.2 * onward)


def kick(excess: Any, metres: Any, touch_metres: float = TOUCH_METRES) -> Any:
    """The evidence that a player so far away made the ball turn more than noise explains."""
    xp = metres.__array_namespace__()
    return xp.fmax(xp.clip(2.5 * excess, 0, 15) - 3.5 * xp.log1p((metres / touch_metres) ** 2), 0)


def on_the_ball(motion: Motion) -> Int[np.ndarray, " steps"]:
    """The player who touches or controls the ball at each step, or NOBODY. Looks ahead."""
    step, player = motion.near
    if not len(step):
        return np.full(len(motion.ball), NOBODY)
    speed = np.fmin(*(np.abs(v[step] - motion.running) for v in (motion.arriving, motion.leaving)))
    touch_metres = _touch_metres(motion)
    evidence = np.full(motion.gap.shape, FAR, np.float32)
    evidence[~motion.seen] = UNSEEN
    evidence[step, player] = np.maximum(control(motion.gap[step, player], speed, touch_metres), FAR)
    kicks, excess = _kicks(motion)
    # The kick may fall between two steps, when the ball was nearer than at either.
    around = np.clip(kicks + np.array([[-1], [0], [1]]), 0, len(evidence) - 1)
    metres = np.fmin.reduce(motion.gap[around] + np.array([0.4, 0, 0.4])[:, None, None])
    evidence[kicks] += kick(excess[:, None], metres, touch_metres)
    return np.where(motion.seen, _best_path(evidence), NOBODY)


def _touch_metres(motion: Motion) -> float:
    """`TOUCH_METRES` for this tracker, from how close it puts a slow ball to the nearest player."""
    nearest = np.fmin.reduce(motion.gap[np.abs(motion.arriving) < 5], axis=1)
    nearest = nearest[nearest < 3]
    if len(nearest) < 100:
        return TOUCH_METRES
    return float(np.clip(1.15 * np.median(nearest), 0.9, 1.6))


def _kicks(motion: Motion) -> tuple[Int[np.ndarray, " kicks"], Float[np.ndarray, " kicks"]]:
    """The steps at which the ball's velocity changes most, and by how much more than noise."""
    arriving, leaving = motion.arriving, motion.leaving
    turn, _ = turning(arriving, leaving, 0)
    alone = motion.seen & ~(motion.gap < 3).any(axis=1) & (turn > 0)
    noise = float(np.median(turn[alone])) if alone.sum() > 50 else 1.0
    excess = np.maximum(turn - turning(arriving, leaving, noise)[1], 0)
    # One kick bends the velocity for several steps, and must not be credited to two players.
    padded = np.pad(turn, 2)
    excess[turn < np.maximum.reduce([padded[i : i + len(turn)] for i in range(5)])] = 0
    # A ball that comes into view at speed beside a player has probably just left him.
    excess[np.isnan(arriving) & (np.abs(leaving) > 4)] = 4
    kicks = np.flatnonzero(excess)
    return kicks, excess[kicks]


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
