"""Cutting tracks into intentional runs (section 3.1)."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from jaxtyping import Int

from jaxfoot.errors import JaxfootError
from jaxfoot.runs.collection import Runs, combine
from jaxfoot.runs.context import carries_ball, situation, team_frame
from jaxfoot.runs.motion import Motion, motion
from jaxfoot.runs.names import name_runs
from jaxfoot.runs.paths import Paths, spans
from jaxfoot.runs.rules import RunRules
from jaxfoot.runs.squad import period_table, player_table
from jaxfoot.tracking.jumps import TOP_SPEED
from jaxfoot.tracking.match import NOBODY, Match

ENDINGS = ("gap", "jump", "stoppage", "possession", "slowed", "braked")
"""Why a run ends. Where several apply at once, the first counts."""
LEAST_FRAME_RATE = 4
WHO = ["team", "team_name", "player", "player_name", "position"]


def detect(
    matches: Match | Iterable[Match], rules: RunRules | None = None, same_teams: bool = False
) -> Runs:
    """Every intentional run, in order of match and time. Matches are handled one at a time.

    `same_teams` is as in `combine`.
    """
    rules = rules or RunRules()
    if isinstance(matches, Match):
        return _detect(matches, rules)
    # Unlike a loop variable, map lets go of each match before the next is read.
    return combine(map(lambda match: _detect(match, rules), matches), same_teams)


def check_usable(match: Match, rules: RunRules) -> None:
    """Refuse a match in which no run could be seen, since "no runs" would mislead."""
    first, last = match.stretches.T
    longest = (match.time[last - 1] - match.time[first]).max()
    if (
        longest < rules.min_seconds + rules.smoothing
        or not match.frame_rate > LEAST_FRAME_RATE - 0.1
    ):
        raise JaxfootError(
            f"{match.name} is too short or too sparse to hold a run. That takes "
            f"{rules.min_seconds + rules.smoothing:g} s of unbroken tracking at {LEAST_FRAME_RATE} "
            "frames a second or more. Give a longer file, at its full frame rate."
        )
    if not match.players:
        raise JaxfootError(f"{match.name} has no players. Give a file that tracks them.")


def _detect(match: Match, rules: RunRules) -> Runs:
    check_usable(match, rules)
    owner = _last_owner(match)
    pieces = [
        _player_runs(motion(match, player, rules.smoothing), match, owner, rules)
        for player in range(len(match.players))
    ]
    frames, lengths, peak_speed, ending, frame_rate = map(np.concatenate, zip(*pieces, strict=True))
    runner = np.repeat(np.arange(len(pieces)), [len(piece[1]) for piece in pieces])
    paths = Paths(match.positions[frames, runner.repeat(lengths)].astype(np.float32), lengths)
    first, last = paths.starts, paths.starts + lengths - 1
    start, end = frames[first], frames[last]
    travelled = np.cumsum(np.hypot(*np.diff(paths.points, axis=0, prepend=0).T), dtype=float)

    players = player_table(match)
    in_possession = owner[start] == match.team[runner]
    off_ball = in_possession & ~carries_ball(match, paths, frames, rules)
    frame = team_frame(match, runner, start, end)
    carrier, around = situation(match, runner, start, end, frame["direction"])
    table = pd.DataFrame(
        {
            "match": match.name,
            "period": match.period[start].astype(int),
            "start": match.time[start],
            "end": match.time[end],
            **{column: players[column].array[runner] for column in WHO},
            "in_possession": in_possession,
            "off_ball": off_ball,
            "name": pd.Series(name_runs(around), dtype="string").where(off_ball),
            "carrier": players.player.reindex(np.where(off_ball, carrier, -1)).array,
            "duration": (match.time[end] - match.time[start]).round(3),
            "distance": (travelled[last] - travelled[first]).round(2),
            "peak_speed": peak_speed.round(2),
            "ended": np.array(ENDINGS)[ending],
            "x_start": paths.points[first, 0],
            "y_start": paths.points[first, 1],
            "x_end": paths.points[last, 0],
            "y_end": paths.points[last, 1],
            **frame,
            "start_frame": start,
            "end_frame": end,
            "frame_rate": frame_rate.round(3),
        }
    )
    order = np.argsort(start, kind="stable")
    table = table.iloc[order].reset_index(drop=True).reset_index(names="run")
    return Runs(table, paths.take(order), players, period_table(match), rules)


def _player_runs(
    track: Motion, match: Match, owner: Int[np.ndarray, " frames"], rules: RunRules
) -> tuple[np.ndarray, ...]:
    """The frames of a track's runs, and each run's length, peak speed, ending and frame rate."""
    in_play, team = match.in_play[track.frames], owner[track.frames]
    before = np.roll(team, 1)
    stops = np.stack(
        [
            track.gap,
            track.jump,
            ~in_play,
            (team != before) & (before != NOBODY),
            track.speed <= rules.stop_speed,
            track.acceleration < rules.stop_acceleration,
        ]
    )
    # The end of the track is a gap too.
    stops = np.pad(stops, ((0, 0), (0, 1)), constant_values=True)
    stop_samples = np.flatnonzero(stops.any(0))
    fast = (track.speed >= rules.start_speed) & (track.acceleration >= rules.start_acceleration)
    starts = np.flatnonzero(fast & in_play & track.settled)
    # Of the starts that share their next stop, the first begins the run.
    following = stop_samples[np.searchsorted(stop_samples, starts, side="right")]
    stop, earliest = np.unique(following, return_index=True)
    first, ending = starts[earliest], stops[:, stop].argmax(0)
    # The frame in which a runner has slowed is still the run's; one past a gap or a whistle is not.
    last = stop - (ending < ENDINGS.index("slowed"))

    lengths = last - first + 1
    peak = np.maximum.reduceat(track.speed[spans(first, lengths)], np.cumsum(lengths) - lengths)
    seconds = match.time[track.frames[last]] - match.time[track.frames[first]]
    # A jump that a vendor has smoothed out passes as single steps, but not as a speed.
    kept = (seconds >= rules.min_seconds - 1e-6) & (peak <= TOP_SPEED)
    frames = track.frames[spans(first[kept], lengths[kept])]
    return frames, lengths[kept], peak[kept], ending[kept], np.full(kept.sum(), track.frame_rate)


def _last_owner(match: Match) -> Int[np.ndarray, " frames"]:
    """The team that last had the ball in this period: a pass in flight changes nothing."""
    fresh = (match.possession != NOBODY) | (np.diff(match.period, prepend=-1) != 0)
    return match.possession[np.maximum.accumulate(np.arange(len(fresh)) * fresh)]
