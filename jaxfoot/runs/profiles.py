"""How often each player, position and team makes each kind of run, and what those are worth."""

from typing import Literal, get_args

import numpy as np
import pandas as pd

from jaxfoot.errors import JaxfootError
from jaxfoot.runs.collection import Runs
from jaxfoot.runs.filters import OUTCOMES, VALUES, matching, ranked
from jaxfoot.tracking.naming import listed

By = Literal["player", "position", "team"]
Of = Literal["type", "sided_type", "name", "all"]
KEYS = {"player": ["team_name", "player"], "position": ["position"], "team": ["team_name"]}
MINUTES = ["minutes", "minutes_in_possession"]
TOTALS = dict.fromkeys((*OUTCOMES, *VALUES), "sum") | dict.fromkeys(("threat", "control"), "mean")
DIGITS = {"share": 3, "per_90": 2, "per_30_in_possession": 2, "threat": 4, "control": 2, "value": 4}


def profile(
    runs: Runs,
    by: By = "player",
    of: Of = "type",
    team: str | None = None,
    *,
    sort: str | None = None,
    count: int | None = None,
) -> pd.DataFrame:
    """A row for each player, position or team and each kind of off-ball run, commonest first.

    Gives `runs`, their `share` and `rank`, and their rate `per_90` of the `minutes` in view and
    `per_30_in_possession`. Runs with values add how many were `targeted`, `received` and followed
    by a `shot`, their mean `threat` and `control`, and their total `value` and `space`.

    Args:
        runs: The runs to count; select some first to count only those.
        by: Whose runs a row counts. Anonymous tracks count only for their team.
        of: The column whose values are counted apart, or `"all"` for a single row each.
        team: Only this team.
        sort: A column of the result to order the rows by, highest first.
        count: At most this many rows.

    >>> found = jaxfoot.runs.detect(match, value=False)
    >>> profile(found, by="team", of="all").team_name.tolist()
    ['away', 'home']
    """
    if by not in KEYS or of not in get_args(Of):
        raise JaxfootError(
            "Profiles are by player, position or team; of type, sided_type, name or all."
        )
    if of != "all" and of not in runs.table:
        raise JaxfootError('These runs have no types yet. Label them, or use `of="name"`.')
    keys, players = KEYS[by], runs.players[matching(runs.players, runs.players, {"team": team})]
    if by != "team":
        players = players[~players.anonymous]
    kinds = [] if of == "all" else [of]
    table = runs.table[runs.table.off_ball].merge(players[["match", "team", "player"]])
    totals = {name: (name, how) for name, how in TOTALS.items() if name in table}
    counts = table.groupby([*keys, *kinds], as_index=False).agg(runs=("run", "size"), **totals)
    counts = _playing_time(players, by).merge(counts, on=keys)
    order = [*keys, "runs", *kinds]
    counts = counts.sort_values(order, ascending=[name != "runs" for name in order])
    groups, minutes = counts.groupby(keys), counts[MINUTES].where(counts[MINUTES] > 0)
    counts = counts.drop(columns=list(totals)).assign(
        share=counts.runs / groups.runs.transform("sum"),
        per_90=90 * counts.runs / minutes.minutes,
        per_30_in_possession=30 * counts.runs / minutes.minutes_in_possession,
        rank=groups.cumcount() + 1,
        **{name: counts[name] for name in totals},
    )
    counts = counts.round(DIGITS | dict.fromkeys([*MINUTES, "space"], 1))
    return counts.iloc[ranked(counts, sort, count)].reset_index(drop=True)


def top_types(
    runs: Runs,
    player: str | int | None = None,
    team: str | None = None,
    count: int = 5,
    of: Of = "type",
    *,
    sort: str | None = None,
) -> pd.DataFrame:
    """The rows of `profile` for a player's most common runs, or for every player's.

    Args:
        runs: The runs to count.
        player: An identifier, a shirt number, or a name or part of one. None is every player.
        team: The player's team, where two share the number or the identifier.
        count: How many kinds of run to give for each player.
        of: The column whose values are the kinds.
        sort: A column of `profile` to choose the kinds by, in place of their number.

    >>> len(top_types(jaxfoot.runs.detect(match, value=False), count=1, of="name")) <= 22
    True
    """
    table = profile(runs, "player", of, team, sort=sort)
    if player is not None:
        table = table[_is(table, find_player(runs, player, team))]
    return table.groupby(KEYS["player"]).head(count).reset_index(drop=True)


def similar_players(
    runs: Runs,
    player: str | int,
    team: str | None = None,
    count: int = 10,
    of: Of = "type",
    min_runs: int = 5,
) -> pd.DataFrame:
    """The players whose mix of runs is most like this one's.

    `similarity` is the share of their runs that two players have in common: 1 for the same mix
    and 0 for no kind in common.

    Args:
        runs: The runs to compare.
        player: An identifier, a shirt number, or a name or part of one.
        team: The player's team, where two share the number or the identifier.
        count: How many players to give.
        of: The column whose values are the kinds of run.
        min_runs: Players with fewer runs are left out.

    >>> found = jaxfoot.runs.detect(match, value=False).off_ball()
    >>> player, team = found.table.loc[0, ["player", "team"]]
    >>> len(similar_players(found, player, team, count=2, of="name", min_runs=1))
    2
    """
    if of == "all":
        raise JaxfootError("Players are compared by the mix of type, sided_type or name.")
    who, table = find_player(runs, player, team), profile(runs, "player", of)
    keys = KEYS["player"]
    table["share"] = table.runs / table.groupby(keys).runs.transform("sum")
    own = _is(table, who)
    if not own.any():
        raise JaxfootError(f"{who.player_name} made no off-ball run to compare. Add matches.")
    theirs = table[of].map(table[own].set_index(of).share).astype(float).fillna(0)
    others = table.assign(similarity=np.minimum(table.share, theirs))[~own]
    totals = others.groupby([*keys, "player_name", "position"])[["runs", "similarity"]].sum()
    nearest = totals[totals.runs >= min_runs].nlargest(count, "similarity")
    return nearest.round(3).reset_index()


def find_player(runs: Runs, player: str | int, team: str | None = None) -> pd.Series:
    """The one row of `runs.players` that a user means."""
    found = runs.players[matching(runs.players, runs.players, {"team": team, "player": player})]
    found = found.drop_duplicates(KEYS["player"])
    if found.team_name.nunique() > 1:
        raise JaxfootError(
            f"Player {player!r} is in several teams. Name the team: {listed(found.team_name)}."
        )
    if len(found) > 1:
        options = listed(found.player_name + " (" + found.player + ")")
        raise JaxfootError(f"{player!r} fits more than one player. Choose from: {options}.")
    return found.iloc[0]


def _is(table: pd.DataFrame, who: pd.Series) -> pd.Series:
    return (table.team_name == who.team_name) & (table.player == who.player)


def _playing_time(players: pd.DataFrame, by: By) -> pd.DataFrame:
    """Minutes over all the matches. A position's are the sum of its players', a team's the mean."""
    if by == "team":
        players = players.assign(**{name: players[name] * players.team_share for name in MINUTES})
    # A player's name and position are those of the longest appearance.
    details = ["player_name", "position"] if by == "player" else []
    groups = players.sort_values("minutes", ascending=False).groupby(KEYS[by])
    minutes = groups[MINUTES].agg(lambda each: each.sum(skipna=False))
    return groups[details].first().join(minutes).reset_index()
