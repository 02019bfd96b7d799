"""Where a pass was aimed, judged from its direction and never from how it ended."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Int

from jaxfoot.space.snapshots import Points, Snapshot, take_snapshots
from jaxfoot.tracking.infer.actions import Kicks
from jaxfoot.tracking.match import NOBODY, Match

PASS_SPEED = 14.0
LONGEST_LEAD = 2.0
"""Seconds by which a passer allows for a team-mate's movement."""
USUAL_MISS = 0.2
"""Radians between a pass's direction and its receiver's."""
WIDEST_MISS = 0.5
"""A pass further than this from every team-mate in view was meant for none of them."""
USUAL_LENGTH = 15.0


class Aims(NamedTuple):
    """For each pass, the scene as it was played and the place that it was played to."""

    snapshots: Snapshot
    target: Float[np.ndarray, "passes 2"]
    """The point on the ball's line nearest to the likeliest receiver, attacking towards +x."""
    receiver: Int[np.ndarray, " passes"]
    """That player, as an index into `match.players`, or NOBODY if he is far from the line."""


def find_aims(match: Match, passes: Kicks) -> Aims:
    """Choose for each pass the team-mate who is most in its line, preferring the nearer."""
    teams = match.team[passes.player]
    snapshots, lineup = take_snapshots(match, passes.start, teams)
    turn = match.attack_direction(teams, passes.start)
    ball = (passes.start_xy * turn[:, None]).astype(np.float32)
    heading = np.exp(1j * np.angle(_complex(passes.end_xy - passes.start_xy) * turn))
    offset = _complex(snapshots.attackers - ball[:, None])
    lead = np.minimum(np.abs(offset) / PASS_SPEED, LONGEST_LEAD)
    meeting = (offset + lead * _complex(snapshots.attacker_velocities)) / heading[:, None]
    cost = 0.5 * (np.angle(meeting) / USUAL_MISS) ** 2 + np.abs(meeting) / USUAL_LENGTH
    eligible: Bool[np.ndarray, "passes players"] = (
        (lineup.attackers >= 0) & (lineup.attackers != passes.player[:, None]) & (meeting.real > 0)
    )
    chosen = np.arange(len(passes)), np.where(eligible, cost, np.inf).argmin(1)
    end = heading * np.where(eligible[chosen], meeting[chosen].real, USUAL_LENGTH)
    in_line = eligible[chosen] & (np.abs(np.angle(meeting[chosen])) < WIDEST_MISS)
    return Aims(
        snapshots._replace(ball=ball),
        ball + np.column_stack([end.real, end.imag]),
        np.where(in_line, lineup.attackers[chosen], NOBODY),
    )


def _complex(points: Points) -> np.ndarray:
    return np.asarray(points[..., 0] + 1j * points[..., 1])
