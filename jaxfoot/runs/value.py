"""What each off-ball run was worth, and what came of it."""

import numpy as np
import pandas as pd
from jaxtyping import Bool, Float, Int

from jaxfoot.runs.paths import spans
from jaxfoot.runs.value_outcomes import ball_followed, frames_later, outcomes, run_frames
from jaxfoot.runs.value_space import space_opened
from jaxfoot.space import Snapshot, best_pass, take_snapshots, threat
from jaxfoot.space.batches import in_batches
from jaxfoot.tracking.infer.actions import BallActions, BallState
from jaxfoot.tracking.infer.passes import ball_actions
from jaxfoot.tracking.match import NOBODY, Match

OUTCOMES = ("targeted", "received", "shot")
MEASURES = ("threat", "control", "value", "space")
COLUMNS = OUTCOMES + MEASURES
STEP_SECONDS = 0.2
ROWS_PER_CALL = 1024
PerRun = Int[np.ndarray, " runs"]
PerMoment = Int[np.ndarray, " moments"]


def measure_value(
    match: Match, table: pd.DataFrame, actions: BallActions | None = None
) -> pd.DataFrame:
    """The `COLUMNS` for one match's runs, indexed like `table`, and missing unless off the ball.

    Args:
        match: The `surroundings` of the match in which the runs were detected.
        table: Its runs, with `team`, `player`, `off_ball`, `start_frame` and `end_frame`.
        actions: The result of `ball_actions(match)`, if it is at hand.

    >>> table = jaxfoot.runs.detect(match).off_ball().table
    >>> bool((measure_value(match, table).value >= 0).all())
    True
    """
    actions = actions or ball_actions(match)
    off_ball = table.off_ball.to_numpy(bool)
    runs = table[off_ball]
    runner, start, end = run_frames(match, runs)
    passes = passes_on_offer(match, runs, actions)
    best = best_offers(passes)
    needing_the_ball = outcomes(match, actions, runner, start, end).assign(
        control=best.control.to_numpy(float),
        value=best.added.to_numpy(float).clip(0),
        space=space_opened(match, runner, start, *_last_held(passes, end)).astype(float),
    )
    known = ball_followed(actions, start, end) & best.added.notna().to_numpy()
    found = needing_the_ball[known].reindex(needing_the_ball.index)
    finish = match.positions[end, runner] * match.attack_direction(match.team[runner], end)[:, None]
    length = float(match.pitch.length)
    found["threat"] = in_batches(lambda at: threat(at, length), ROWS_PER_CALL, finish).astype(float)
    found = found.round({"threat": 5, "control": 3, "value": 5, "space": 1})[list(COLUMNS)]
    found = found.set_axis(np.flatnonzero(off_ball)).reindex(range(len(table)))
    return found.set_axis(table.index)


def passes_on_offer(match: Match, runs: pd.DataFrame, actions: BallActions) -> pd.DataFrame:
    """The best pass to each runner at each moment of his run, and what his running `added` to it.

    `row` numbers the runs, and `ball_x`, `ball_y`, `x` and `y` are the pass's ends, attacking
    towards +x. Each row depends only on the past. `added` is missing once the team has shot or
    lost the ball. Until then a pass is tried from the last team-mate to have had it, so a real pass
    to the runner neither adds to his value nor cuts it short.
    """
    runner, start, _ = run_frames(match, runs)
    seconds = match.time[runs.end_frame.to_numpy(int)] - match.time[start]
    counts = (seconds / STEP_SECONDS + 1e-3).astype(int) + 1
    row, step = np.arange(len(runs)).repeat(counts), spans(np.zeros_like(counts), counts)
    frames, who = frames_later(match, start[row], step * STEP_SECONDS), runner[row]
    turn = match.attack_direction(match.team[who], frames)[:, None]
    passer = _passer_position(match, actions, row, frames, who)

    snapshots, lineup = take_snapshots(match, frames, match.team[who], passer)
    ball = turn * passer
    his = lineup.attackers == who[:, None]
    place = np.arange(len(row))[:, None], his.argmax(1)[:, None]
    running = snapshots._replace(
        attackers=np.where(his.any(1)[:, None, None], snapshots.attackers[place], np.nan),
        attacker_velocities=snapshots.attacker_velocities[place],
    )
    origin = (turn * match.positions[start[row], who])[:, None]
    staying = running._replace(attackers=origin, attacker_velocities=np.zeros_like(origin))
    target, control, worth = _best_pass_to_one(match, running)
    added = worth - _best_pass_to_one(match, staying)[2]
    return pd.DataFrame(
        {
            "row": row,
            "frame": frames,
            "held": _is_team_mate(match, actions.carrier[frames], who),
            "control": control,
            "added": np.where(his.any(1) & ~np.isnan(ball[:, 0]), added, np.nan),
        }
        | dict(zip(("ball_x", "ball_y", "x", "y"), (*ball.T, *target.T), strict=True))
    )


def best_offers(passes: pd.DataFrame) -> pd.DataFrame:
    """For each run in turn, the row of `passes_on_offer` at which it had added most."""
    return passes.loc[passes.added.fillna(-np.inf).groupby(passes.row).idxmax()]


def _best_pass_to_one(match: Match, scenes: Snapshot) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The target, control, and control times threat, for the only attacker in each scene."""
    size = float(match.pitch.length), float(match.pitch.width)
    best = in_batches(lambda some: best_pass(some, *size), ROWS_PER_CALL, scenes)
    target, control, danger = (np.asarray(part)[:, 0] for part in best)
    return target, control, control * danger


def _last_held(passes: pd.DataFrame, end: PerRun) -> tuple[PerRun, Float[np.ndarray, "runs 2"]]:
    """The last frame in which a team-mate could have used each run's space, and his position."""
    useful = passes.frame.where(passes.held & (passes.frame <= end[passes.row]), -1)
    last = useful.groupby(passes.row).idxmax()
    ball = passes.groupby("row")[["ball_x", "ball_y"]].bfill()
    return passes.frame.loc[last].to_numpy(), ball.loc[last].to_numpy(np.float32)


def _passer_position(
    match: Match, actions: BallActions, row: PerMoment, frames: PerMoment, runner: PerMoment
) -> Float[np.ndarray, "moments 2"]:
    """Where the last team-mate on the ball is, or was when it left him; NaN if no pass is on."""
    every = np.arange(len(match.time))
    held = np.maximum.accumulate(every * (actions.carrier != NOBODY))[frames]
    player = actions.last_player[frames]
    ours = _is_team_mate(match, player, runner)
    passer = np.where(ours[:, None], match.positions[held, player], np.nan)
    first = np.diff(row, prepend=-1) > 0
    # The paper's rules also count runs that begin with nobody on the ball.
    loose = first & (player != runner) & np.isnan(passer[:, 0])
    passer[loose] = match.ball[frames[loose]]
    over = np.isin(actions.state[frames], (BallState.SHOT, BallState.DEAD))
    over |= (player != NOBODY) & (match.team[player] != match.team[runner])
    passer[over & ~first] = np.nan
    return pd.DataFrame(passer).groupby(np.cumsum(first | over)).ffill().to_numpy(np.float32)


def _is_team_mate(
    match: Match, player: PerMoment, runner: PerMoment
) -> Bool[np.ndarray, " moments"]:
    return (player != NOBODY) & (player != runner) & (match.team[player] == match.team[runner])
