"""What surrounds a run: the team's centroid, the ball, its carrier and the defensive line."""

import numpy as np
from jaxtyping import Bool, Float, Int

from jaxfoot.runs.names import Situation
from jaxfoot.runs.paths import Paths
from jaxfoot.runs.rules import RunRules
from jaxfoot.tracking.match import HOME, Match

GLANCES = 7
"""Instants of a run at which the carrier is looked for."""
CARRIER_METRES = 5.0
"""A team-mate who never comes this close to the ball is not its carrier."""
PerRun = Int[np.ndarray, " runs"]


def attack_direction(match: Match, team: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """+1 where the team attacks towards +x at that frame, and -1 otherwise."""
    periods, ways = np.array(sorted(match.home_direction.items())).T
    return ways[np.searchsorted(periods, match.period[frames])] * np.where(team == HOME, 1, -1)


def outfield_centroid(
    match: Match, team: Int[np.ndarray, " n"], frames: Int[np.ndarray, " n"]
) -> tuple[Float[np.ndarray, "n 2"], Int[np.ndarray, " n"]]:
    """The mean position of each team's outfield players seen in its frame, and their number."""
    positions, counted = match.positions[frames], _outfield(match, team, frames)
    count = counted.sum(1)
    return np.where(counted[..., None], positions, 0).sum(1) / np.maximum(count, 1)[:, None], count


def team_frame(match: Match, runner: PerRun, start: PerRun, end: PerRun) -> dict[str, np.ndarray]:
    """The columns that take a run from the match's coordinates to its team's (section 3.2)."""
    direction = attack_direction(match, match.team[runner], start)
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


def carries_ball(
    match: Match, paths: Paths, frames: Int[np.ndarray, " samples"], rules: RunRules
) -> Bool[np.ndarray, " runs"]:
    """Whether the ball, when seen, is at the runner's feet for most of the run or of its start."""
    metres = np.hypot(*(match.ball[frames] - paths.points).T)
    votes = (metres <= rules.carry_metres).astype(int) - (metres > rules.carry_metres)
    time = match.time[frames]
    early = time - time[paths.starts].repeat(paths.lengths) <= rules.carry_seconds + 1e-6
    overall, at_first = (np.add.reduceat(part, paths.starts) for part in (votes, votes * early))
    return (overall > 0) | (at_first > 0)


def situation(
    match: Match, runner: PerRun, start: PerRun, end: PerRun, direction: PerRun
) -> tuple[PerRun, Situation]:
    """Each run's ball carrier (-1 if none is seen), and what its name is decided from.

    The carrier is the team-mate who is with the ball longest during the run. Failing one, the
    ball itself stands in.
    """
    runs, ends = np.arange(len(runner)), np.column_stack([start, end])
    glances = np.linspace(start, end, GLANCES, axis=1).round().astype(int)
    ball = match.ball[glances]
    metres = np.linalg.norm(match.positions[glances] - ball[:, :, None], axis=-1)
    closeness = np.fmax(CARRIER_METRES - metres, 0).sum(1)
    closeness *= match.team[None] == match.team[runner, None]
    closeness *= ~np.isnan(match.positions[ends, :, 0]).any(1)
    closeness[runs, runner] = 0
    carrier = np.where(closeness.any(1), closeness.argmax(1), -1)

    seen = ~np.isnan(ball[..., 0])
    outermost = np.column_stack([seen.argmax(1), GLANCES - 1 - seen[:, ::-1].argmax(1)])
    carried = np.where(
        carrier[:, None, None] >= 0,
        match.positions[ends, carrier[:, None]],
        ball[runs[:, None], outermost],
    )
    depth = direction[:, None] * match.positions[end, :, 0]
    line = np.fmax.reduce(np.where(_outfield(match, 1 - match.team[runner], end), depth, np.nan), 1)
    turn = direction[:, None, None]
    running = turn * match.positions[ends, runner[:, None]]
    return carrier, Situation(running, turn * carried, line, match.pitch.length)


def _outfield(match: Match, team: np.ndarray, frames: np.ndarray) -> Bool[np.ndarray, "n players"]:
    seen = ~np.isnan(match.positions[frames, :, 0])
    return seen & (match.team[None] == team[:, None]) & ~match.goalkeeper[frames]
