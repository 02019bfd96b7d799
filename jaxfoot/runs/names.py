"""Football names for off-ball runs, from where runner, ball carrier and defensive line are."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Float

NAMES = (
    "cross receiver",
    "overlap",
    "underlap",
    "in behind",
    "coming short",
    "dropping off",
    "pulling wide",
    "pulling into the half-space",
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
    ahead_before, ahead = x0 - ball_x0, x1 - ball_x1
    apart_before, apart = np.hypot(ahead_before, y0 - ball_y0), np.hypot(ahead, y1 - ball_y1)
    goal_line = situation.pitch_length / 2
    in_box = (x1 > goal_line - BOX_DEPTH) & (y1 < 12)
    crossing = (ball_x1 > goal_line - 23) & (np.abs(ball_y1) > CENTRE_HALF_WIDTH)
    final_third = x1 > goal_line / 3
    goes_past = (ahead_before < -1) & (ahead > 1) & (apart < 15) & (ball_y1 > 10) & final_third
    backwards = forward < -1.5
    sideways = (wider > 3) & (wider > forward) & (ahead > 3)
    rules = [
        in_box & crossing & (forward > 0),
        goes_past & (y1 > ball_y1),
        goes_past & (ball_y1 > BOX_HALF_WIDTH),
        (x1 > situation.line - 1.5) & (forward > 4) & (ahead > 2),
        backwards & (ahead_before > 0) & (apart < apart_before - 2) & (apart < 17),
        backwards & (x1 < situation.line - 10),
        sideways & (y1 > BOX_HALF_WIDTH) & (y1 > ball_y1 - 2),
        sideways & (y1 > CENTRE_HALF_WIDTH) & (y1 <= BOX_HALF_WIDTH),
        ahead < 0.5,
        ahead >= 0.5,
    ]
    return np.array([*NAMES, None])[np.select(rules, range(len(NAMES)), -1)]
