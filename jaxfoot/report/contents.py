"""Everything that a report is written from, gathered one match at a time."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from jaxfoot.errors import JaxfootError
from jaxfoot.forecast import Model
from jaxfoot.report.ranking import featured, replay_order
from jaxfoot.report.replay_views import SAMPLED_RUNS, Views
from jaxfoot.report.replays import Plays, packed
from jaxfoot.report.sources import Sources
from jaxfoot.runs.collection import Runs
from jaxfoot.runs.filters import Selection, matching
from jaxfoot.runs.kmeans import ClusterSettings, suggest_k
from jaxfoot.runs.pull import check_measures_pull
from jaxfoot.runs.rules import Rules, as_rules
from jaxfoot.runs.vocabulary import Vocabulary, learn
from jaxfoot.tracking import Batch, Match

MOST_REPLAYS = 1000
"""This many keep a page under 10 MB, and hold a whole match's runs about twice over."""
_WITHOUT_PLAY = dict(replay=None, still=None, views=None, forecast=False, pull=np.nan, drawn=-1)


@dataclass(frozen=True, repr=False)
class Contents:
    """What a report shows."""

    runs: Runs
    """The off-ball runs, each with its `type`, `pull`, `drawn` defender and packed `replay`."""
    vocabulary: Vocabulary | None
    """None if there are no runs, or if saved runs came with their types."""
    matches: list[dict[str, Any]]
    """Each match's `summarise`, and how many of its runs lie on minutes the model learned from."""
    skipped: list[str]
    """Why each file that was left out could not be used."""
    filters: Selection
    """Those that chose the runs."""
    saved: bool
    """Whether the runs were given, so that they may be any selection."""

    @property
    def replays(self) -> int:
        return int(self.runs.table.replay.notna().sum())

    def __repr__(self) -> str:
        return f"<Report of {len(self.runs)} off-ball runs, {self.replays} with a replay>"


def gather(
    matches: list[Any] | Batch,
    model: Model,
    *,
    saved: Runs | None,
    rules: Rules | None,
    types: int | Vocabulary | None,
    filters: Selection,
    with_pull: bool,
    same_teams: bool,
    most_replays: int,
) -> Contents:
    """Find, type and choose the runs, and then replay and forecast those that were chosen."""
    if most_replays < 0:
        raise JaxfootError(f"A report holds 0 replays or more, not {most_replays}.")
    if with_pull:
        check_measures_pull(model)
    clustering = ClusterSettings(k=types) if isinstance(types, int) else None
    vocabulary = types if isinstance(types, Vocabulary) else None
    sources = Sources(matches, _one_set_of_rules(rules, saved, vocabulary))
    runs = sources.detect(same_teams) if saved is None else sources.complete(saved)
    if len(runs) and (types is not None or "type" not in runs.table):
        settings = clustering or ClusterSettings(k=suggest_k(len(runs)))
        vocabulary = vocabulary or learn(runs, settings)
        runs = vocabulary.label(runs)
    runs = _chosen(runs, filters)

    table = runs.table.assign(**_WITHOUT_PLAY)
    summaries = {n: s for n, s in sources.summaries.items() if n in set(runs.players["match"])}
    tracked = table[table["match"].isin(summaries)]
    kept, pictured = replay_order(tracked)[:most_replays], featured(table)
    # Last first, because that match is still in memory.
    groups = list(tracked.groupby("match", sort=False))[::-1]
    parts = [table.drop(tracked.index)]
    for name, own in groups:
        match, around = sources.open(str(name))
        views = Views(
            match, own, model, own.index.intersection(kept), -(-SAMPLED_RUNS // len(groups))
        )
        parts.append(_with_play(match, around, own, views, with_pull, pictured))
        summaries[str(name)]["trained_on"] = int(views.learnt.sum())
    table = pd.concat([part for part in parts if len(part)] or parts).sort_index()
    skipped = list(sources.failed.values())
    return Contents(
        replace(runs, table=table),
        vocabulary,
        list(summaries.values()),
        skipped,
        filters,
        saved is not None,
    )


def _one_set_of_rules(
    rules: Rules | None, saved: Runs | None, vocabulary: Vocabulary | None
) -> Rules:
    for what, source in (("saved runs were detected", saved), ("types were learned", vocabulary)):
        if source is not None and (rules := rules or source.rules) != source.rules:
            raise JaxfootError(
                f"The {what} by other rules than those asked for. Leave out the one or the other."
            )
    return as_rules(rules)


def _chosen(runs: Runs, filters: Selection) -> Runs:
    """The runs that pass the filters, with the players of the matches that their teams played."""
    runs = runs.select(**filters)
    players = runs.players
    played = players["match"][matching(players, players, {"team": filters.get("team")})]
    return replace(runs, players=players[players["match"].isin(played)].reset_index(drop=True))


def _with_play(
    match: Match,
    around: Match,
    table: pd.DataFrame,
    views: Views,
    with_pull: bool,
    pictured: list[int],
) -> pd.DataFrame:
    """One match's rows, with their pull, and their replays and stills where they get one."""
    table = table.assign(**views.measure_pull()) if with_pull else table
    stills = table.index.intersection(pictured)
    plays = Plays(match, around, table.loc[views.replayed.union(stills)], views.model.protocol)
    of = {row: views.of(row) for row in views.replayed}
    replays = {row: packed(plays.replay(row) | more) for row, more in of.items()}
    return table.assign(
        replay=pd.Series(replays, dtype=object),
        still=pd.Series({row: plays.still(row) for row in stills}, dtype=object),
        views=pd.Series({row: list(more["views"]) for row, more in of.items()}, dtype=object),
        forecast=table.index.isin([row for row in of if of[row]["views"]]),
    )
