"""What surrounds a run: the team's centroid, the ball, its carrier and the defensive line."""

import numpy as np
from jaxtyping import Bool, Float, Int

from jaxfoot.runs.names import Situation
from jaxfoot.tracking.match import NOBODY, Match

GLANCES = 7
"""Instants of a run at which the carrier is looked for."""
PerRun = Int[np.ndarray, " runs"]


def outfield_centroid(
    match: Match, team: Int[np.ndarray, " n"], frames: Int[np.ndarray, " n"]
) -> tuple[Float[np.ndarray, "n 2"], Int[np.ndarray, " n"]]:
    """The mean position of each team's outfield players seen in its frame, and their number."""
    positions, counted = match.positions[frames], _outfield(match, team, frames)
    count = counted.sum(1)
    return np.where(counted[..., None], positions, 0).sum(1) / np.maximum(count, 1)[:, None], count


def team_frame(match: Match, runner: PerRun, start: PerRun, end: PerRun) -> dict[str, np.ndarray]:
    """The columns that take a run from the match's coordinates to its team's (section 3.2)."""
    direction = match.attack_direction(match.team[runner], start).astype(int)
    centroid, teammates = outfield_centroid(match, match.team[runner], start)
    origin = match.positions[start, runner]
    centroid = np.where(teammates[:, None] > 0, centroid, origin).astype(np.float32)
    # From exactly the middle, the side is where the run goes, so that mirror images agree.
    leftwards = direction * np.where(origin[:, 1], origin[:, 1], match.positions[end, runner, 1])
    return {
        "direction": direction,
        "side": np.where(leftwards < 0, "right", "left"),
        "centroid_x": centroid[:, 0],
        "centroid_y": centroid[:, 1],
        "teammates": teammates,
    }


def situation(
    match: Match, runner: PerRun, carrier: PerRun, ends: Int[np.ndarray, "runs 2"]
) -> Situation:
    """What each run's name is decided from. Where it has no carrier, the ball stands in."""
    start, end = ends.T
    direction = match.attack_direction(match.team[runner], start).astype(int)
    glances = np.linspace(start, end, GLANCES, axis=1).round().astype(int)
    carried = np.where(
        carrier[:, None, None] == NOBODY,
        match.ball[glances],
        match.positions[glances, carrier[:, None]],
    )
    seen = ~np.isnan(carried[..., 0])
    outermost = np.column_stack([seen.argmax(1), GLANCES - 1 - seen[:, ::-1].argmax(1)])
    carried = np.take_along_axis(carried, outermost[..., None], axis=1)
    depth = direction[:, None] * match.positions[end, :, 0]
    line = np.fmax.reduce(np.where(_outfield(match, 1 - match.team[runner], end), depth, np.nan), 1)
    turn = direction[:, None, None]
    running = turn * match.positions[ends, runner[:, None]]
    return Situation(running, turn * carried, line, match.pitch.length, carrier != NOBODY)


def _outfield(match: Match, team: np.ndarray, frames: np.ndarray) -> Bool[np.ndarray, "n players"]:
    seen = ~np.isnan(match.positions[frames, :, 0])
    return seen & (match.team[None] == team[:, None]) & ~match.goalkeeper[frames]
