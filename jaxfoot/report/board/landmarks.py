"""The moments that the page can jump to: the first to show, each off-ball run and each pass."""

import logging

import numpy as np
from jaxtyping import Bool

from jaxfoot.errors import JaxfootError
from jaxfoot.report import wording
from jaxfoot.report.board.answers import Answer, listed, player_id
from jaxfoot.report.labels import short_name
from jaxfoot.runs.detection import check_usable, runs_in
from jaxfoot.runs.rules import as_rules
from jaxfoot.runs.value_outcomes import run_frames
from jaxfoot.scenes.windows import attacking_team
from jaxfoot.tracking.infer.passes import ball_actions
from jaxfoot.tracking.match import Match
from jaxfoot.tracking.match_clock import MatchClock
from jaxfoot.tracking.resample import stretch_of

logger = logging.getLogger(__name__)
PROMISING_METRES = (5.0, 25.0)
"""How far into the opponents' half the ball is in the first moment shown."""
PLAY_AHEAD_SECONDS = 6.0


def opening_frame(
    match: Match, usable: Bool[np.ndarray, " frames"], learnt: Bool[np.ndarray, " frames"]
) -> int:
    """The first frame of an attack in full view, on play that is new to the model if possible."""
    frames = np.arange(len(match.time))
    forward = match.ball[:, 0] * match.attack_direction(attacking_team(match, frames), frames)
    in_view = (~np.isnan(match.positions[..., 0])).sum(1)
    near = np.linalg.norm(match.positions - match.ball[:, None], axis=-1) < 1.5
    wishes = [
        usable,
        match.in_play & ~np.isnan(forward),
        ~learnt,
        (PROMISING_METRES[0] < forward) & (forward < PROMISING_METRES[1]),
        np.abs(match.ball[:, 1]) < match.pitch.width / 4,
        match.time[stretch_of(match, frames)[:, 1] - 1] - match.time > PLAY_AHEAD_SECONDS,
        in_view >= np.quantile(in_view, 0.75),
        (near & np.roll(near, round(match.frame_rate / 2), axis=0)).any(1),
    ]
    for wish in wishes:
        frames = frames[wish[frames]] if wish[frames].any() else frames
    return int(frames[0])


def off_ball_runs(match: Match, around: Match) -> list[Answer]:
    """In time order. `around` is the match's `surroundings`."""
    try:
        check_usable(match, rules := as_rules(None))
    except JaxfootError as error:
        logger.info("%s", error)
        return []
    runs = runs_in(match, around, rules, value=True).off_ball()
    table, (runner, start, end) = runs.table, run_frames(match, runs.table)
    kinds, percent = table.name.fillna(wording.UNNAMED), wording.shown(100 * table.value)
    return [
        _landmark(match, start[row], end[row], runner[row], runs.paths[row], kind.lower())
        | {"value": float(percent[row])}
        for row, kind in enumerate(kinds)
    ]


def passes(match: Match) -> list[Answer]:
    """In time order."""
    kicks, found = ball_actions(match).passes, []
    for row, (player, receiver) in enumerate(zip(kicks.player, kicks.receiver, strict=True)):
        words = (
            f"to {short_name(match.players[receiver])}" if kicks.completed[row] else "not completed"
        )
        ends = np.array([kicks.start_xy[row], kicks.end_xy[row]])
        found.append(_landmark(match, kicks.start[row], kicks.end[row], player, ends, words))
    return found


def _landmark(match: Match, start: int, end: int, who: int, path: np.ndarray, words: str) -> Answer:
    player, when = match.players[who], (int(match.period[start]), match.time[start])
    return {
        "frame": int(start),
        "seconds": float(match.time[end] - match.time[start]),
        "player": player_id(player),
        "team": player.team,
        "text": f"{MatchClock.of(match).text(*when)} {short_name(player)}, {words}",
        "points": listed(path[np.unique(np.linspace(0, len(path) - 1, 16).astype(int))]),
    }
