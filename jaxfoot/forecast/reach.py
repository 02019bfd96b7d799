"""Where anybody could possibly be in time. It errs towards allowing too much."""

import numpy as np
from jaxtyping import Float

SPRINT_LIMIT, KICK_LIMIT = 11.0, 45.0
"""Metres a second that no player's run and no ball's flight keeps up."""
_SECONDS_TO_TURN = 0.7
_SLACK_METRES = 1.0
"""For tracking noise."""


def reach(
    seconds: float, velocity: Float[np.ndarray, " 2"] | None = None, is_ball: bool = False
) -> tuple[Float[np.ndarray, " 2"], float]:
    """The circle that an agent can get to: its centre, from where the agent is, and its radius.

    Args:
        seconds: How long the agent has.
        velocity: A player's at the start, which he needs time to change. By default, any.
        is_ball: Whether the agent is the ball.

    >>> round(reach(2.0, velocity=np.zeros(2))[1], 1)
    15.7
    """
    if is_ball or velocity is None:
        return np.zeros(2), (KICK_LIMIT if is_ball else SPRINT_LIMIT) * seconds + _SLACK_METRES
    lag = float(-_SECONDS_TO_TURN * np.expm1(-seconds / _SECONDS_TO_TURN))
    return velocity * lag, SPRINT_LIMIT * (seconds - lag) + _SLACK_METRES
