"""From what was drawn to paths that players and ball could really take, step by step."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from jaxfoot.errors import JaxfootError
from jaxfoot.models.passing import FASTEST_BALL
from jaxfoot.tactics.changes import PACES, Change, Pass, Run
from jaxfoot.tactics.running import Path, follow
from jaxfoot.tactics.situation import Futures, Situation
from jaxfoot.tactics.snapshots import offside_lines
from jaxfoot.tracking.match import NOBODY

TO_FEET_METRES = 2.5
"""A pass aimed this near to a team-mate is for him, wherever he is going."""
HARDEST_PASS, SOFTEST_PASS = 1.25, 0.6
"""Shares of the usual pace for its length. Eight real ones in ten lie between."""
_BALL_AHEAD_METRES, _MOMENTUM_SECONDS, _SLOWING = 0.5, 0.7, 0.25
# What spoils a pass as much as missing the drawn place by a metre.
_ODD_PACE, _LATE_SECONDS, _OFFSIDE = 0.2, 1.0, 0.15


class Flight(NamedTuple):
    """A drawn pass: between which agents, and the steps in which it leaves and arrives."""

    passer: int
    receiver: int
    kick: int
    meet: int


@dataclass
class Plan:
    """Each path starts at step 0, and the model takes over where it ends."""

    paths: dict[int, Path] = field(default_factory=dict)
    runs: dict[int, Path] = field(default_factory=dict)
    """The drawn runs, in the order given, and any that a pass into space calls for."""
    unfinished: set[int] = field(default_factory=set)
    """The runners who do not reach the end of their route."""
    carrier: int = NOBODY
    """Who runs with the ball, until the `flight` if there is one."""
    flight: Flight | None = None


def plan(situation: Situation, changes: Sequence[Change], unchanged: Futures) -> Plan:
    """Whoever passes or receives with no run of his own goes where he usually does, `unchanged`."""
    made = Plan()
    passes = [change for change in changes if isinstance(change, Pass)]
    for change in changes:
        if isinstance(change, Run):
            if (agent := situation.agent(change.player)) in made.runs:
                raise JaxfootError(f"{change.player} has two runs. Give him one.")
            route = np.asarray(change.route, float) * situation.turn
            _add_run(made, situation, agent, route, PACES[change.pace])
        elif not isinstance(change, Pass):
            raise JaxfootError(f"A change is a Run or a Pass, not {type(change).__name__}.")
    if len(passes) > 1:
        raise JaxfootError("Give one pass. The model plays on from where it arrives.")
    if situation.on_ball in made.runs:
        made.carrier = situation.on_ball
        made.paths[0] = _at_his_feet(situation, made.runs[made.carrier], 0)
    if passes:
        _add_pass(made, situation, passes[0], unchanged)
    return made


def _add_run(made: Plan, situation: Situation, agent: int, route: np.ndarray, pace: float) -> None:
    protocol = situation.model.protocol
    start = situation.place[agent], situation.velocity[agent]
    path, arrived = follow(
        *start, situation.within_lines(route), pace, protocol.frame_seconds, protocol.horizon
    )
    made.paths[agent] = made.runs[agent] = path
    made.unfinished |= set() if arrived else {agent}


def _add_pass(made: Plan, situation: Situation, drawn: Pass, unchanged: Futures) -> None:
    passer, has_it = _passer(situation, unchanged)
    receiver, target = _receiver(made, situation, drawn, passer)
    usual = unchanged.positions.mean(0)
    his, theirs = (
        np.pad(path, ((0, len(usual) - len(path)), (0, 0)), "edge")
        for path in (made.runs.get(agent, usual[:, agent]) for agent in (passer, receiver))
    )
    ball = _at_his_feet(situation, his, has_it)
    usual[:, 0] = ball
    offside = theirs[:, 0] > offside_lines(situation, usual[None])[0]
    wanted = len(made.runs[passer]) - 1 if passer in made.runs else has_it
    step = situation.model.protocol.frame_seconds
    kick, meet = _timing(ball, theirs, target, offside, has_it, wanted, step)
    share = np.linspace(0, 1, meet - kick + 1)[:, None]
    flying = ball[kick] + (theirs[meet] - ball[kick]) * share * (1 + _SLOWING * (1 - share))
    # With a step at his feet, the model can see that he has it.
    made.paths[0] = np.concatenate([ball[:kick], flying, theirs[meet + 1 : meet + 2]])
    for agent, path, until in ((passer, his, kick), (receiver, theirs, meet + 1)):
        made.paths[agent] = path[: max(until + 1, len(made.runs.get(agent, ())))]
    made.flight = Flight(passer, receiver, kick, meet)


def _passer(situation: Situation, unchanged: Futures) -> tuple[int, int]:
    """The attacker who has the ball or is likeliest to get it, and the step from which he has."""
    if not situation.has_ball:
        raise JaxfootError("The ball is not seen at this moment, so no pass can be drawn.")
    if situation.on_ball != NOBODY:
        return situation.on_ball, 0
    holder = unchanged.holder[:, 1 : unchanged.holder.shape[1] * 2 // 3]
    ours = (holder != NOBODY) & situation.attacks[holder]
    if not ours.any():
        raise JaxfootError("No attacker is about to have the ball. Choose a later moment.")
    steps = ours.argmax(1)[ours.any(1)]
    first = holder[ours.any(1), steps]
    passer = int(np.bincount(first).argmax())
    return passer, 1 + int(np.median(steps[first == passer]))


def _receiver(made: Plan, situation: Situation, drawn: Pass, passer: int) -> tuple[int, np.ndarray]:
    """The team-mate whom a pass is for, and where it should meet him. He may be sent there."""
    mates = np.setdiff1d(np.flatnonzero(situation.attacks), passer).tolist()
    if isinstance(drawn.to, str):
        if (receiver := situation.agent(drawn.to)) not in mates:
            raise JaxfootError(f"{drawn.to} is not a team-mate of the passer. Choose another.")
        return receiver, made.runs.get(receiver, situation.place[[receiver]])[-1]
    if not mates:
        raise JaxfootError("The passer has no team-mate in view. Choose another moment.")
    target = situation.within_lines(np.asarray(drawn.to, float) * situation.turn)
    heading = situation.place + _MOMENTUM_SECONDS * situation.velocity
    metres = {}
    for mate in mates:
        places = made.runs.get(mate, np.array([situation.place[mate], heading[mate]]))
        metres[mate] = np.linalg.norm(places - target, axis=-1).min()
        metres[mate] -= TO_FEET_METRES * (mate in made.runs)
    receiver = min(metres, key=metres.__getitem__)
    if (
        receiver not in made.runs
        and np.hypot(*(situation.place[receiver] - target)) > TO_FEET_METRES
    ):
        _add_run(made, situation, receiver, target[None], PACES["sprint"])
    return receiver, target


def _timing(
    ball: Path,
    receiver: Path,
    target: Float[np.ndarray, " 2"],
    offside: np.ndarray,
    earliest: int,
    wanted: int,
    frame_seconds: float,
) -> tuple[int, int]:
    """The steps of the kick and the meeting that best keep to the drawing, at a real pace."""
    kick, meet = np.indices((len(ball), len(ball)))
    metres = np.linalg.norm(receiver[meet] - ball[kick], axis=-1) + 1e-3
    seconds = np.maximum(meet - kick, 0.5) * frame_seconds
    pace = metres / seconds / (7 + metres / 3)
    possible = (meet > kick) & (kick >= earliest) & (metres / seconds < FASTEST_BALL)
    possible &= (pace < HARDEST_PASS) & ((pace > SOFTEST_PASS) | (meet == kick + 1))
    if not possible.any():
        raise JaxfootError("That pass would not arrive in time. Draw a shorter one.")
    cost = np.linalg.norm(receiver[meet] - target, axis=-1) + np.abs(np.log(pace)) / _ODD_PACE
    cost += np.abs(kick - wanted) * frame_seconds / _LATE_SECONDS + offside[kick] / _OFFSIDE
    best = np.where(possible, cost, np.inf).argmin()
    return int(kick.flat[best]), int(meet.flat[best])


def _at_his_feet(situation: Situation, path: Path, has_it: int) -> Path:
    """The ball's way to a player, who gets it in a step and then keeps it just ahead of him."""
    stride = np.gradient(path, axis=0) * situation.model.protocol.rate
    ball = path + _BALL_AHEAD_METRES * stride / (np.linalg.norm(stride, axis=-1)[:, None] + 1)
    if has_it:
        ball[: has_it + 1] = np.linspace(situation.place[0], ball[has_it], has_it + 1)
    else:  # It starts where it is, and he gathers it in over his first strides.
        ball += (situation.place[0] - ball[0]) * 0.5 ** np.arange(len(ball))[:, None]
    return np.asarray(ball)
