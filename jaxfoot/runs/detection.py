"""Finding a match's runs, and describing each in a row of a table."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from jaxfoot.errors import JaxfootError
from jaxfoot.filling import is_broadcast, whole_pitch, without_estimates
from jaxfoot.runs.collection import Runs, combine
from jaxfoot.runs.context import situation, team_frame
from jaxfoot.runs.efforts import whole_runs
from jaxfoot.runs.found import Found
from jaxfoot.runs.lineups import period_table, player_table
from jaxfoot.runs.names import name_runs
from jaxfoot.runs.off_ball import Possession
from jaxfoot.runs.paper import paper_runs
from jaxfoot.runs.paths import Paths
from jaxfoot.runs.rules import Rules, RulesName, WholeRules, as_rules
from jaxfoot.tracking.infer.passes import ball_actions
from jaxfoot.tracking.match import NOBODY, TEAMS, Match
from jaxfoot.tracking.naming import listed

LEAST_FRAME_RATE = 4
WHO = ["team", "team_name", "player", "player_name", "position"]
FRAMES = ["start_frame", "stride_frame", "end_frame", "off_ball_start_frame", "off_ball_end_frame"]


def detect(
    matches: Match | Iterable[Match],
    rules: Rules | RulesName | None = None,
    same_teams: bool = False,
    *,
    value: bool = True,
) -> Runs:
    """Every run, in order of match and time. Matches are handled one at a time.

    Args:
        matches: One match, or any iterable of them.
        rules: `"whole"`, the default, or `"paper"`; or a `WholeRules` or `RunRules` with other
            thresholds.
        same_teams: Whether teams known only as home and away are the same two in every match.
        value: Whether to add what came of each off-ball run and what it was worth. Without
            those columns, JAX is loaded only for the `surroundings` of broadcast data.

    >>> found = detect(match, value=False)
    >>> bool(found.off_ball().table["name"].notna().all())
    True
    """
    chosen = as_rules(rules)
    if isinstance(matches, Match):
        return _detect(matches, chosen, value)
    # Unlike a loop variable, map lets go of each match before the next is read.
    return combine(map(lambda match: _detect(match, chosen, value), matches), same_teams)


def surroundings(match: Match, rules: Rules | RulesName | None = None) -> Match:
    """The match in which runs are named, aligned and valued: on broadcast data, the whole pitch.

    Its frames, sightings and player indices are those of `match`.

    Args:
        match: The match.
        rules: As for `detect`. The paper's rules go by the players in view alone.

    >>> surroundings(match) is match  # Everybody is in view in this one.
    True
    """
    if not isinstance(as_rules(rules), WholeRules):
        return match
    return whole_pitch(match, join=False) if is_broadcast(match) else match


def check_usable(match: Match, rules: Rules) -> None:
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


def check_detected_in(runs: Runs, match: Match) -> None:
    """Refuse runs whose frames would point at other play in this match."""
    table = runs.table[runs.table["match"] == match.name]
    same_clock = (match.time.take(table.start_frame, mode="clip") == table.start).all()
    playing = {(TEAMS[player.team], player.id) for player in match.players}
    same_players = playing.issuperset(zip(table.team, table.player, strict=True))
    if match.name not in set(runs.periods["match"]) or not (same_clock and same_players):
        raise JaxfootError(
            f"These runs were not detected in {match.name}. Give their own match, under the name "
            f"that it had then: {listed(runs.periods['match'].unique())}."
        )


def _detect(match: Match, rules: Rules, value: bool) -> Runs:
    check_usable(match, rules)
    return runs_in(match, surroundings(match, rules), rules, value)


def runs_in(match: Match, around: Match, rules: Rules, value: bool) -> Runs:
    """The runs that were seen in a usable match, described in its `surroundings`."""
    match = without_estimates(match)
    actions = ball_actions(match)
    possession = Possession(match, actions)
    if isinstance(rules, WholeRules):
        cut = whole_runs(match, rules, possession)
    else:
        cut = paper_runs(match, rules)
    found = sorted(cut, key=lambda run: run.start_frame)
    paths, players = Paths.of(run.path for run in found), player_table(match)
    table = _table(around, found, paths, players, possession)
    if value:
        from jaxfoot.runs.value import measure_value  # It loads JAX.

        values = measure_value(around, table, actions)
        split = table.columns.get_loc("ended")
        table = pd.concat([table.iloc[:, :split], values, table.iloc[:, split:]], axis=1)
    return Runs(table, paths, players, period_table(match), rules)


def _table(
    match: Match, found: list[Found], paths: Paths, players: pd.DataFrame, possession: Possession
) -> pd.DataFrame:
    def column(name: str, dtype: type = int) -> np.ndarray:
        return np.array([getattr(run, name) for run in found], dtype)

    runner, off_ball = column("runner"), column("off_ball", bool)
    frames = {name: column(name) for name in FRAMES}
    start, end = frames["start_frame"], frames["end_frame"]
    first, last = paths.points[paths.starts], paths.points[paths.starts + paths.lengths - 1]
    helped = np.column_stack([frames["off_ball_start_frame"], frames["off_ball_end_frame"]])
    carrier = np.full(len(found), NOBODY)
    for row in np.flatnonzero(off_ball):
        carrier[row] = possession.carrier_for(runner[row], *helped[row])
    names = name_runs(situation(match, runner, carrier, helped))
    return pd.DataFrame(
        {
            "run": np.arange(len(found)),
            "match": match.name,
            "period": match.period[start].astype(int),
            "start": match.time[start],
            "end": match.time[end],
            **{name: players[name].array[runner] for name in WHO},
            "in_possession": column("in_possession", bool),
            "off_ball": off_ball,
            "name": pd.Series(names, dtype="string").where(off_ball),
            "carrier": players.player.reindex(carrier).array,
            "duration": (match.time[end] - match.time[start]).round(3),
            "distance": column("distance", float).round(2),
            "peak_speed": column("peak_speed", float).round(2),
            "seen": column("seen", float).round(3),
            "ended": column("ended", str),
            "x_start": first[:, 0],
            "y_start": first[:, 1],
            "x_end": last[:, 0],
            "y_end": last[:, 1],
            **team_frame(match, runner, start, end),
            **frames,
            "frame_rate": column("frame_rate", float).round(3),
        }
    )
