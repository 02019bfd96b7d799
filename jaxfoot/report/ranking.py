"""Which runs a report puts first."""

import numpy as np
import pandas as pd

from jaxfoot.report.wording import IGNORED, TARGETED, outcomes

BEST = 5
LONGEST, BEST_RUNS, BEST_IGNORED = "Longest runs", "Best runs", "Best that were ignored"
ALL_IGNORED, BEST_PASSED_TO = "Best runs, all ignored", "Best that were passed to"


def by_merit(table: pd.DataFrame) -> pd.DataFrame:
    """The most valuable first. Runs without a value come last, longest first."""
    return table.sort_values(["value", "distance"], ascending=False, kind="stable")


def best_lists(table: pd.DataFrame) -> dict[str, pd.Index]:
    """One team's best runs and its best that were ignored, as rows under a heading.

    Where those are the same runs, the second list has the best that were passed to instead.
    """
    ranked = by_merit(table)
    if ranked.value.isna().all():
        return {LONGEST: ranked.index[:BEST]}
    ranked = ranked[ranked.value.notna()]
    came = outcomes(ranked)
    best, ignored = ranked.index[:BEST], ranked.index[came == IGNORED][:BEST]
    if not best.equals(ignored):
        return {BEST_RUNS: best, BEST_IGNORED: ignored}
    return {ALL_IGNORED: best, BEST_PASSED_TO: ranked.index[came.isin(TARGETED)][:BEST]}


def featured(table: pd.DataFrame) -> list[int]:
    """The rows that are in any team's `best_lists`."""
    lists = (best_lists(own) for _, own in table.groupby("team_name"))
    return sorted({row for each in lists for rows in each.values() for row in rows})


def replay_order(table: pd.DataFrame) -> pd.Index:
    """The `featured` rows, then every player's best run in each match, then their next."""
    ranked = by_merit(table)
    rank = ranked.groupby(["match", "team", "player"]).cumcount()
    return ranked.index[np.lexsort((rank, ~ranked.index.isin(featured(table))))]
