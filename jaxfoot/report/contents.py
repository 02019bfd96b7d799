"""Everything that a report says, gathered one match at a time."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from jaxfoot.errors import Failures, JaxfootError
from jaxfoot.forecast import Model
from jaxfoot.report.replays import replays
from jaxfoot.runs.collection import Runs, combine
from jaxfoot.runs.detection import check_usable, runs_in, surroundings
from jaxfoot.runs.kmeans import ClusterSettings, suggest_k
from jaxfoot.runs.pull import measure_pull, origins
from jaxfoot.runs.rules import Rules, as_rules
from jaxfoot.runs.vocabulary import Vocabulary, learn
from jaxfoot.scenes.sources import each_once
from jaxfoot.tracking import Batch, Match, read, summarise

logger = logging.getLogger(__name__)
MOST_REPLAYS = 1000
"""This many keep a page under 10 MB, and hold a whole match's runs about twice over."""


@dataclass(frozen=True, repr=False)
class Contents:
    """What a report shows."""

    runs: Runs
    """The off-ball runs, each with its `type`, `pull`, `drawn` defender and packed `replay`."""
    vocabulary: Vocabulary | None
    matches: list[dict[str, Any]]
    """Each match's `summarise`, and how many of its runs lie on minutes the model learned from."""
    skipped: list[str]
    """Why each file that was left out could not be used."""
    step_seconds: float
    """Between the frames of a replay, which are those of the model."""

    @property
    def replays(self) -> int:
        return int(self.runs.table.replay.notna().sum())

    def __repr__(self) -> str:
        return f"<Report of {len(self.runs)} off-ball runs, {self.replays} with a replay>"


def gather(
    sources: list[Any] | Batch,
    model: Model,
    types: int | Vocabulary | None,
    with_pull: bool,
    same_teams: bool,
    most_replays: int,
) -> Contents:
    """Read, detect and forecast each match, keeping none of them in memory."""
    if most_replays < 0:
        raise JaxfootError(f"A report holds 0 replays or more, not {most_replays}.")
    clustering = ClusterSettings(k=types) if isinstance(types, int) else None
    rules = types.rules if isinstance(types, Vocabulary) else as_rules(None)
    count = len(sources.paths if isinstance(sources, Batch) else sources)
    parts, summaries = [], []
    for done, match in enumerate(_usable(sources, rules)):
        around = surroundings(match, rules)
        runs = runs_in(match, around, rules, value=False).off_ball()
        unseen = ~model.learnt.touches(match, origins(match, runs.table), model.protocol)
        share = -(-most_replays // (count - done))
        table = _with_replays(match, around, runs, unseen, model, with_pull, share)
        most_replays -= table.replay.notna().sum()
        parts.append(replace(runs, table=table))
        summaries.append(summarise(match) | {"trained_on": int((~unseen).sum())})
        logger.info("%s: %s off-ball runs", match.name, f"{len(runs):,}")
    if not parts:
        raise JaxfootError("No match that can hold a run was given. Give at least one.")
    runs = combine(parts, same_teams)
    vocabulary = types if isinstance(types, Vocabulary) else None
    if vocabulary is None and len(runs):
        vocabulary = learn(runs, clustering or ClusterSettings(k=suggest_k(len(runs))))
    skipped = list(sources.failed.values()) if isinstance(sources, Batch) else []
    return Contents(
        vocabulary.label(runs) if vocabulary and len(runs) else runs,
        vocabulary,
        summaries,
        skipped,
        model.protocol.frame_seconds,
    )


def _usable(sources: list[Any] | Batch, rules: Rules) -> Iterator[Match]:
    """A batch goes on past a match that is too short, as it does past an unreadable one."""
    failed = sources.failed if isinstance(sources, Batch) else Failures()
    alone = not isinstance(sources, Batch) or len(sources.paths) == 1
    for match in map(read, each_once(sources)):
        with failed.skipping(Path(match.name), alone):
            check_usable(match, rules)
            yield match


def _with_replays(
    match: Match,
    around: Match,
    runs: Runs,
    unseen: np.ndarray,
    model: Model,
    with_pull: bool,
    most: int,
) -> pd.DataFrame:
    """Where not all fit, every player's longest run gets a replay, then their second longest."""
    table = runs.table
    rank = table.groupby(["team", "player"]).distance.rank(method="first", ascending=False)
    kept = np.sort(np.lexsort((-table.distance, rank))[:most])
    pulled = measure_pull(match, runs.take(unseen), model) if with_pull else None
    table = table.join(replays(match, around, table.iloc[kept], unseen[kept], model, pulled))
    if pulled is None:
        return table.assign(pull=np.nan, drawn=-1)
    strongest = pulled.strongest()
    strongest = strongest.assign(who=pulled.who[strongest.index]).set_index("run")
    drawn = table.run.map(strongest.who).fillna(-1).astype(int)
    return table.assign(pull=table.run.map(strongest.metres), drawn=drawn)
