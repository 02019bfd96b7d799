"""Which team looks as if it has the ball, from the players alone and from the past alone."""

import numpy as np
from jaxtyping import Float

from jaxfoot.tracking.infer.motion import Motion
from jaxfoot.tracking.jumps import is_jump
from jaxfoot.tracking.match import AWAY, HOME

SIGN_SECONDS, VELOCITY_SECONDS = 2.0, 0.5
WEIGHTS = np.array([3.04, -0.6, 0.15])
"""A logistic regression on `signs`, fitted to SkillCorner's open Bayern v Dortmund match."""


def home_log_odds(motion: Motion) -> Float[np.ndarray, " steps"]:
    """The log odds that the home team has the ball, or NaN where a team is not seen."""
    return signs(motion) @ WEIGHTS


def signs(motion: Motion) -> Float[np.ndarray, "steps 3"]:
    """The home team's log width, speed and speed away from the crowd, less the away team's.

    The team that has the ball spreads out, while the other closes up and does more of the running.
    """
    past, players = motion.past, motion.players
    before = past.ago(VELOCITY_SECONDS)
    seconds, move = (past.time - past.time[before])[:, None], players - players[before]
    usable = (seconds > 0) & (seconds < 2 * VELOCITY_SECONDS) & ~is_jump(np.abs(move), seconds)
    velocity = move * (1 / np.where(usable, seconds, np.nan))
    outwards = np.exp(-1j * np.angle(players - _mean(players)[:, None]))

    def of(team: int) -> np.ndarray:
        ours = motion.match.team == team
        y = players[:, ours].imag
        width = np.sqrt(_mean((y - _mean(y)[:, None]) ** 2)) + 1
        speeds = np.abs(velocity[:, ours]), (velocity * outwards)[:, ours].real
        return np.array([np.log(width), *map(_mean, speeds)])

    width, *speeds = (past.mean(sign, SIGN_SECONDS) for sign in of(HOME) - of(AWAY))
    return np.column_stack([width, *np.nan_to_num(speeds)])


def _mean(values: np.ndarray) -> np.ndarray:
    count = (~np.isnan(values)).sum(axis=1)
    return np.nansum(values, axis=1) * (1 / np.where(count > 0, count, np.nan))
