"""What each off-ball run was worth, and what came of it."""

import numpy as np
import pandas as pd
from jaxtyping import Bool, Float, Int

from jaxfoot.runs.paths import spans
from jaxfoot.runs.value_outcomes import AFTER_SECONDS, frames_later, outcomes
from jaxfoot.runs.value_space import space_opened
from jaxfoot.space import best_pass, take_snapshots, threat
from jaxfoot.space.batches import in_batches
from jaxfoot.tracking.infer.actions import BallActions, BallState
from jaxfoot.tracking.infer.passes import ball_actions
from jaxfoot.tracking.match import NOBODY, TEAMS, Match

OUTCOMES = ("targeted", "received", "shot")
MEASURES = ("threat", "control", "value", "space")
COLUMNS = OUTCOMES + MEASURES
STEP_SECONDS = 0.2
LOST_SECONDS = 3.0
"""A ball that has not been seen for this long could be anywhere."""
ROWS_PER_CALL = 1024
PerRun = Int[np.ndarray, " runs"]


def measure_value(
    match: Match, table: pd.DataFrame, actions: BallActions | None = None
) -> pd.DataFrame:
    """The `COLUMNS` for one match's runs, indexed like `table`, and missing unless off the ball.

    Args:
        match: The match in which the runs were detected.
        table: Its runs, with `team`, `player`, `off_ball`, `start_frame` and `end_frame`.
        actions: The result of `ball_actions(match)`, if it is at hand.

    >>> table = jaxfoot.runs.detect(match).off_ball().table
    >>> bool((measure_value(match, table).value >= 0).all())
    True
    """
    actions = actions or ball_actions(match)
    off_ball = table.off_ball.to_numpy(bool)
    runner, start, end = run_frames(match, table[off_ball])
    passes = passes_on_offer(match, runner, start, end, actions)
    by_run = passes.groupby("row")
    before = passes.worth.where(passes.ball_x.notna()).groupby(passes.row).first()
    best, last = passes.loc[by_run.worth.idxmax()], by_run.nth(-1)
    finish = match.positions[end, runner] * match.attack_direction(match.team[runner], end)[:, None]
    ball = last[["ball_x", "ball_y"]].to_numpy(np.float32)
    needing_the_ball = pd.DataFrame(
        outcomes(match, actions, runner, start, end)
        | {
            "control": best.control.to_numpy(),
            "value": best.worth.to_numpy() - before.to_numpy(),
            "space": space_opened(
                match, runner, start, np.minimum(last.frame.to_numpy(), end), ball
            ),
        }
    ).astype(dict.fromkeys(OUTCOMES, "boolean") | dict.fromkeys(MEASURES[1:], float))
    followed = np.append(0, np.cumsum(actions.state != BallState.UNKNOWN))
    known = (followed[end + 1] > followed[start]) & ~np.isnan(ball[:, 0])
    found = needing_the_ball[known].reindex(needing_the_ball.index)
    length = float(match.pitch.length)
    found["threat"] = in_batches(lambda at: threat(at, length), ROWS_PER_CALL, finish).astype(float)
    found = found.round({"threat": 5, "control": 3, "value": 5, "space": 1})[list(COLUMNS)]
    found = found.set_axis(np.flatnonzero(off_ball)).reindex(range(len(table)))
    return found.set_axis(table.index)


def run_frames(match: Match, table: pd.DataFrame) -> tuple[PerRun, PerRun, PerRun]:
    """Each run's runner, as an index into `match.players`, and its first and last frames."""
    index = {(TEAMS[player.team], player.id): at for at, player in enumerate(match.players)}
    runner = np.array([index[who] for who in zip(table.team, table.player, strict=True)], int)
    part = "off_ball_" if "off_ball_start_frame" in table else ""
    start, end = table[[f"{part}start_frame", f"{part}end_frame"]].to_numpy(int).T
    return runner, start, end


def passes_on_offer(
    match: Match, runner: PerRun, start: PerRun, end: PerRun, actions: BallActions
) -> pd.DataFrame:
    """The best pass to each runner as his run begins, and whenever a team-mate could play it.

    `row` numbers the runs, `worth` is `control` times threat, and `ball_x`, `ball_y`, `x` and `y`
    are the pass's ends, attacking towards +x. A ball in flight is never where a pass starts, so
    none of this can tell where the real pass went.
    """
    row, frames = _moments(match, runner, start, end, actions)
    teams = match.team[runner[row]]
    snapshots, lineup = take_snapshots(match, frames, teams)
    ball = (
        _passer_position(match, frames, teams, actions)
        * match.attack_direction(teams, frames)[:, None]
    )
    # A runner who begins a one-two is compared with the pass that could first come back to him.
    own = np.flatnonzero((actions.last_player[frames] == runner[row])[:-1] & (np.diff(row) == 0))
    ball[own] = ball[own + 1]
    his = lineup.attackers == runner[row, None]
    place = np.arange(len(row))[:, None], his.argmax(1)[:, None]
    alone = snapshots._replace(
        ball=ball,
        attackers=np.where(his.any(1)[:, None, None], snapshots.attackers[place], np.nan),
        attacker_velocities=snapshots.attacker_velocities[place],
    )
    size = float(match.pitch.length), float(match.pitch.width)
    best = in_batches(lambda some: best_pass(some, *size), ROWS_PER_CALL, alone)
    target, control, danger = (np.asarray(part)[:, 0] for part in best)
    return pd.DataFrame(
        {"row": row, "frame": frames, "control": control, "worth": control * danger}
        | dict(zip(("ball_x", "ball_y", "x", "y"), (*ball.T, *target.T), strict=True))
    )


def _moments(
    match: Match, runner: PerRun, start: PerRun, end: PerRun, actions: BallActions
) -> tuple[Int[np.ndarray, " moments"], Int[np.ndarray, " moments"]]:
    """Run numbers and frames, on a clock that starts with the run and knows nothing of passes."""
    seconds = match.time[end] - match.time[start] + AFTER_SECONDS
    counts = (seconds / STEP_SECONDS + 1e-3).astype(int) + 1
    row, step = np.arange(len(runner)).repeat(counts), spans(np.zeros_like(counts), counts)
    frames = frames_later(match, start[row], step * STEP_SECONDS)
    carrier, who = actions.carrier[frames], runner[row]
    with_mate = (carrier != NOBODY) & (carrier != who) & (match.team[carrier] == match.team[who])

    def so_far(happens: Bool[np.ndarray, " moments"]) -> Bool[np.ndarray, " moments"]:
        total = np.cumsum(happens)
        return total > (total - happens)[step == 0][row]

    # What follows the runner's reception is a result of the pass. He may begin with a one-two.
    found = so_far((carrier == who) & so_far(carrier != who))
    kept = (step == 0) | with_mate & ~found & ~np.isnan(match.positions[frames, who, 0])
    return row[kept], frames[kept]


def _passer_position(
    match: Match, frames: Int[np.ndarray, " n"], teams: Int[np.ndarray, " n"], actions: BallActions
) -> Float[np.ndarray, "n 2"]:
    """Where the team's carrier is, or was when he played the ball; failing one, the ball."""
    every = np.arange(len(match.time))
    held = np.maximum.accumulate(every * (actions.carrier != NOBODY))[frames]
    player = actions.last_player[frames]
    ours = (player != NOBODY) & (match.team[player] == teams)
    passer = np.where(ours[:, None], match.positions[held, player], np.nan)
    sighting = np.maximum.accumulate(every * ~np.isnan(match.ball[:, 0]))[frames]
    age = np.abs(match.time[frames] - match.time[sighting])
    recent = (age <= LOST_SECONDS) & (match.period[frames] == match.period[sighting])
    ball = np.where(recent[:, None], match.ball[sighting], np.nan)
    return np.where(np.isnan(passer), ball, passer).astype(np.float32)
