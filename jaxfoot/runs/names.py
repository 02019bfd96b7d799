"""Football names for off-ball runs, from where runner, ball carrier and defensive line are."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Float

NAMES = (
    "cross receiver",
    "overlap",
    "underlap",
    "pulling wide",
    "in behind",
    "pulling into the half-space",
    "coming short",
    "dropping off",
    "support",
    "ahead of the ball",
)
"""In the order that their rules are tried."""
BOX_DEPTH, BOX_HALF_WIDTH, CENTRE_HALF_WIDTH = 16.5, 20.16, 9.16


class Situation(NamedTuple):
    """Metres from the centre spot, with the runner's team attacking +x."""

    runner: Float[np.ndarray, "runs 2 2"]
    """At the start and at the end of the run."""
    carrier: Float[np.ndarray, "runs 2 2"]
    line: Float[np.ndarray, " runs"]
    """The x of the deepest outfield opponent as the run ends."""
    pitch_length: float = 105.0


def name_runs(situation: Situation) -> np.ndarray:
    """The first name whose rule holds for each run; None where the carrier is unknown."""
    # Mirror, so that y counts outwards on the side where the run ends.
    outwards = np.where(situation.runner[:, 1, 1] < 0, -1, 1)
    (x0, y0), (x1, y1) = situation.runner.transpose(1, 2, 0)
    (ball_x0, ball_y0), (ball_x1, ball_y1) = situation.carrier.transpose(1, 2, 0)
    y0, y1, ball_y0, ball_y1 = (outwards * y for y in (y0, y1, ball_y0, ball_y1))

    forward, wider = x1 - x0, y1 - y0
    metres = np.hypot(forward, wider)
    ahead_before, ahead = x0 - ball_x0, x1 - ball_x1
    apart = np.hypot(ahead, y1 - ball_y1)
    # The ground gained on the carrier by the runner's own movement.
    closed = np.hypot(x0 - ball_x1, y0 - ball_y1) - apart
    goal_line, beyond_line = situation.pitch_length / 2, x1 - situation.line

    in_box = (x1 > goal_line - BOX_DEPTH) & (y1 < 12)
    crossing = (ball_x1 > goal_line - 23) & (np.abs(ball_y1) > CENTRE_HALF_WIDTH)
    final_third = x1 > goal_line / 3
    goes_past = (ahead_before < -1) & (ahead > 1) & (apart < 15) & (ball_y1 > 10) & final_third
    backwards = forward < -1.5
    outwards_ahead = (wider > 2) & (wider > np.abs(forward)) & (ahead > 5)
    to_the_ball = (closed > 0.6 * metres) & (forward < 0.3 * metres) & (apart < 20)
    rules = [
        in_box & crossing & (forward > 0),
        goes_past & (y1 > ball_y1),
        goes_past & (ball_y1 > BOX_HALF_WIDTH),
        outwards_ahead & (y1 > BOX_HALF_WIDTH) & (y1 > ball_y1 - 3),
        (beyond_line > -1.5) & (forward > 3) & (ahead > 2),
        outwards_ahead
        & ~backwards
        & (y1 > CENTRE_HALF_WIDTH)
        & (y1 <= BOX_HALF_WIDTH)
        & (beyond_line > -15),
        to_the_ball & (beyond_line > -35) & (y1 < ball_y1 + 8) & (backwards | (wider > 2)),
        backwards & (beyond_line < -8),
        ahead < 0.5,
        ahead >= 0.5,
    ]
    return np.array([*NAMES, None])[np.select(rules, range(len(NAMES)), -1)]
