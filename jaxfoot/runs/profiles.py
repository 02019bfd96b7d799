"""How often each player, position and team makes each kind of run (section 4.3)."""

from typing import Literal

import numpy as np
import pandas as pd

from jaxfoot.errors import JaxfootError
from jaxfoot.runs.collection import Runs
from jaxfoot.runs.filters import listed, matching

By = Literal["player", "position", "team"]
Of = Literal["type", "sided_type", "name"]
KEYS = {"player": ["team_name", "player"], "position": ["position"], "team": ["team_name"]}


def profile(
    runs: Runs, by: By = "player", of: Of = "type", team: str | None = None
) -> pd.DataFrame:
    """A row for each player, position or team and each kind of run it made, commonest first.

    Gives `runs`, their `share`, `minutes` played, `per_90` and `rank`. Anonymous tracks count
    for their team, but are nobody's runs by player or position.
    """
    if by not in KEYS or of not in ("type", "sided_type", "name"):
        raise JaxfootError("Profiles are by player, position or team; of type, sided_type or name.")
    if of not in runs.table:
        raise JaxfootError("These runs have no types yet. Label them, or pass of='name'.")
    keys, players = KEYS[by], runs.players[matching(runs.players, runs.players, {"team": team})]
    if by != "team":
        players = players[~players.anonymous]
    table = runs.table.merge(players[["match", "team", "player"]])
    counts = table.groupby([*keys, of]).size().rename("runs").reset_index()
    counts = _playing_time(players, runs.periods, by).merge(counts, on=keys)
    counts = counts.sort_values([*keys, "runs", of], ascending=[*[True] * len(keys), False, True])
    groups = counts.groupby(keys)
    return counts.assign(
        share=(counts.runs / groups.runs.transform("sum")).round(3),
        per_90=(90 * counts.runs / counts.minutes).round(2),
        rank=groups.cumcount() + 1,
        minutes=counts.minutes.round(1),
    ).reset_index(drop=True)


def top_types(
    runs: Runs, player: str | None = None, team: str | None = None, count: int = 5, of: Of = "type"
) -> pd.DataFrame:
    """The rows of `profile` for a player's most common runs, or for every player's."""
    table = profile(runs, "player", of, team)
    if player is not None:
        table = table[_is(table, find_player(runs, player, team))]
    return table[table["rank"] <= count].reset_index(drop=True)


def similar_players(
    runs: Runs,
    player: str,
    team: str | None = None,
    count: int = 10,
    of: Of = "type",
    min_runs: int = 5,
) -> pd.DataFrame:
    """The players whose mix of runs is most like this one's.

    `similarity` is the share of their runs that two players have in common: 1 for the same mix
    and 0 for no kind in common. Players with fewer than `min_runs` runs are left out.
    """
    who, table = find_player(runs, player, team), profile(runs, "player", of)
    keys = KEYS["player"]
    table["share"] = table.runs / table.groupby(keys).runs.transform("sum")
    own = _is(table, who)
    if not own.any():
        raise JaxfootError(f"{who.player_name} made no off-ball run to compare. Add matches.")
    theirs = table[of].map(table[own].set_index(of).share).astype(float).fillna(0)
    others = table.assign(similarity=np.minimum(table.share, theirs))[~own]
    totals = others.groupby([*keys, "player_name", "position"])[["runs", "similarity"]].sum()
    ranked = totals[totals.runs >= min_runs].nlargest(count, "similarity")
    return ranked.round(3).reset_index()


def find_player(runs: Runs, player: str, team: str | None = None) -> pd.Series:
    """The one row of `runs.players` that a user means."""
    players = runs.players[matching(runs.players, runs.players, {"team": team})]
    found = players[matching(players, players, {"player": player})].drop_duplicates(KEYS["player"])
    if len(found) > 1:
        raise JaxfootError(
            f"Player {player!r} is in several teams. Name the team: {listed(found.team_name)}."
        )
    return found.iloc[0]


def _is(table: pd.DataFrame, who: pd.Series) -> pd.Series:
    return (table.team_name == who.team_name) & (table.player == who.player)


def _playing_time(players: pd.DataFrame, periods: pd.DataFrame, by: By) -> pd.DataFrame:
    """Minutes summed over the matches. A position's are those of everyone who played in it."""
    if by == "team":
        minutes = (periods.end - periods.start).groupby(periods["match"]).sum() / 60
        players = players.drop_duplicates(["match", "team"])
        players = players.assign(minutes=players["match"].map(minutes))
    # A player's name and position are those of the longest appearance.
    details = {"player_name": "first", "position": "first"} if by == "player" else {}
    groups = players.sort_values("minutes", ascending=False).groupby(KEYS[by], as_index=False)
    return groups.agg({**details, "minutes": "sum"})
