"""What came of each run: whether it was passed to and found, and whether a shot followed."""

import numpy as np
import pandas as pd
from jaxtyping import Bool, Float, Int

from jaxfoot.space.aims import USUAL_MISS, WIDEST_MISS
from jaxfoot.tracking.infer.actions import BallActions, BallState, Kicks, Outcome
from jaxfoot.tracking.match import NOBODY, TEAMS, Match
from jaxfoot.tracking.resample import frame_at, sample

AFTER_SECONDS = 1.0
"""A pass played this soon after a run ends is still a pass to that run."""
SHOT_SECONDS = 10.0
FLIGHT_SECONDS = np.arange(26) * 0.2
"""The times after a pass is played at which its team-mates are looked at."""
BALL_SPEEDS = (8.0, 20.0)
USUAL_SHORTFALL = 15.0
"""Metres by which a failed pass stops short of that player, or runs past him."""
PerRun = Int[np.ndarray, " runs"]


def run_frames(match: Match, table: pd.DataFrame) -> tuple[PerRun, PerRun, PerRun]:
    """Each run's runner, as an index into `match.players`, and the ends of its off-ball part."""
    index = {(TEAMS[player.team], player.id): at for at, player in enumerate(match.players)}
    runner = np.array([index[who] for who in zip(table.team, table.player, strict=True)], int)
    part = "off_ball_" if "off_ball_start_frame" in table else ""
    start, end = table[[f"{part}start_frame", f"{part}end_frame"]].to_numpy(int).T
    return runner, start, end


def ball_followed(actions: BallActions, start: PerRun, end: PerRun) -> Bool[np.ndarray, " runs"]:
    """Whether the ball's state is known at any time from the frames `start` to `end`."""
    followed = np.append(0, np.cumsum(actions.state != BallState.UNKNOWN))
    return followed[end + 1] > followed[start]


def outcomes(
    match: Match, actions: BallActions, runner: PerRun, start: PerRun, end: PerRun
) -> pd.DataFrame:
    """`targeted`, `received` and `shot` for runs from the frames `start` to `end`.

    A pass counts if it is played or still travelling during the run, or played just after it.
    Where the tracker lost the ball before the answer could be seen, the answer is missing.
    """
    passes, shots, team = actions.passes, actions.shots, match.team[runner]
    last = frames_later(match, end, AFTER_SECONDS)
    to_him = passes_to(match, passes, runner, start, end)
    targeted, received = to_him.any(1), (to_him & passes.completed).any(1)
    shot = (match.team[shots.player] == team[:, None]) & (shots.start >= start[:, None])
    shot &= shots.start <= frames_later(match, end, SHOT_SECONDS)[:, None]

    known = np.maximum.accumulate(np.arange(len(match.time)) * (actions.state != BallState.UNKNOWN))
    player = actions.last_player[known[last]]
    # A ball that vanished on its way had already been aimed, at him or at somebody else.
    vanished = (known[last] < last) & (actions.state[known[last]] == BallState.HELD)
    vanished &= (match.team[player] == team) & ~targeted
    unfinished = (to_him & (passes.outcome == Outcome.UNKNOWN)).any(1) & ~received
    unseen = ~ball_followed(actions, start, end)
    return pd.DataFrame(
        {
            "targeted": pd.arrays.BooleanArray(targeted, unseen | vanished),
            "received": pd.arrays.BooleanArray(received, unseen | vanished | unfinished),
            "shot": pd.arrays.BooleanArray(shot.any(1), unseen),
        }
    )


def passes_to(
    match: Match, passes: Kicks, runner: PerRun, start: PerRun, end: PerRun
) -> Bool[np.ndarray, "runs passes"]:
    """Which passes were meant for each run from the frames `start` to `end`."""
    to_him = (meant_for(match, passes) == runner[:, None]) & (passes.end > start[:, None])
    return to_him & (passes.start <= frames_later(match, end, AFTER_SECONDS)[:, None])


def meant_for(match: Match, passes: Kicks) -> Int[np.ndarray, " passes"]:
    """The receiver of each completed pass, and the team-mate who went for any other, or NOBODY."""
    players = passes.receiver.copy()
    players[~passes.completed] = went_for(match, passes[~passes.completed])
    return players


def went_for(match: Match, passes: Kicks) -> Int[np.ndarray, " passes"]:
    """The team-mate who is most in each pass's line when it ends, or when it would reach him.

    Unlike `space.aims`, this looks ahead: only the chase shows whom a ball into space was for.
    """
    origin, path = passes.start_xy @ [1, 1j], (passes.end_xy - passes.start_xy) @ [1, 1j]
    flight = np.maximum(match.time[passes.end] - match.time[passes.start], FLIGHT_SECONDS[1])
    tracks = sample(match, passes.start, FLIGHT_SECONDS, with_filled=True)[:, :, 1:] @ [1, 1j]
    # A player who leaves the camera's view stays where he was last seen.
    seen = np.maximum.accumulate(np.arange(len(FLIGHT_SECONDS))[:, None] * ~np.isnan(tracks), 1)
    tracks = np.take_along_axis(tracks, seen, 1) - origin[:, None, None]
    travelled = np.clip(np.abs(path) / flight, *BALL_SPEEDS)[:, None] * FLIGHT_SECONDS
    due = (np.abs(tracks) <= travelled[..., None]) & (flight[:, None] <= FLIGHT_SECONDS)[..., None]
    due[:, -1] = True
    place = np.take_along_axis(tracks, due.argmax(1)[:, None], 1)[:, 0]
    miss = np.abs(np.angle(place * path.conj()[:, None]))
    shortfall = np.abs(np.abs(place) - np.abs(path)[:, None])
    cost = 0.5 * (miss / USUAL_MISS) ** 2 + shortfall / USUAL_SHORTFALL
    eligible = (match.team == match.team[passes.player, None]) & (miss < WIDEST_MISS)
    eligible[np.arange(len(passes)), passes.player] = False
    return np.where(eligible.any(1), np.where(eligible, cost, np.inf).argmin(1), NOBODY)


def frames_later(
    match: Match, frames: Int[np.ndarray, " n"], seconds: Float[np.ndarray, " n"] | float
) -> Int[np.ndarray, " n"]:
    """The last frame, in the same period, that is at most `seconds` after each frame."""
    later, times = frames.copy(), match.time[frames] + seconds
    for period in match.periods:
        chosen = match.period[frames] == period
        later[chosen] = frame_at(match, period, times[chosen])
    return later
