"""Whether a run's value, or its pull, predicts being targeted beyond its length and end point.

A pass to a run stops its value from growing, so a test of whole runs favours the ignored ones.
The test of each pass that is played during a run uses only what was known by then.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit
from scipy.stats import spearmanr

from bench.accuracy.value_statistics import auc, blocks, fit_logistic, interval
from jaxfoot.runs import detect, measure_pull
from jaxfoot.runs.value import OUTCOMES, passes_on_offer, run_frames
from jaxfoot.runs.value_outcomes import AFTER_SECONDS, frames_later, meant_for
from jaxfoot.space import threat
from jaxfoot.tracking import Match
from jaxfoot.tracking.infer.passes import ball_actions

FOLDS = 10
SMALL_VALUE = 1e-4
"""Added before the logarithm, since a value may be zero."""


class Cases(NamedTuple):
    """Two tables with `targeted`, `distance`, `x`, `y`, `block` and the measures on trial."""

    runs: pd.DataFrame
    passes: pd.DataFrame


def cases_of(match: Match) -> Cases:
    """The off-ball runs that have a value, and the passes by team-mates during them."""
    runs = detect(match).off_ball()
    pull = measure_pull(match, runs).strongest().set_index("run").metres
    table = runs.table.dropna(subset="value").reset_index(drop=True)
    table = table.assign(
        pull=table.run.map(pull),
        x=table.x_end * table.direction,
        y=table.y_end,
        block=blocks(table.period, table.start),
    )
    return Cases(table, _at_each_pass(match, table))


def score(name: str, cases: Cases, train: Cases | None = None) -> None:
    """Print what each measure adds, fitted on `train` or else on other stretches of `cases`."""
    rates = ", ".join(f"{cases.runs[what].mean():.0%} {what}" for what in OUTCOMES)
    print(f"Runs, {name}: {len(cases.runs)} off the ball, {rates}")
    for unit, measures in {"runs": ["value", "pull"], "passes": ["value", "control"]}.items():
        for measure in measures:
            rows = getattr(cases, unit).dropna(subset=measure)
            known = None if train is None else getattr(train, unit).dropna(subset=measure)
            print(f"  {measure}, on {len(rows)} {unit}: {_compare(measure, rows, known)}")


def _at_each_pass(match: Match, runs: pd.DataFrame) -> pd.DataFrame:
    actions = ball_actions(match)
    passes, (runner, start, end) = actions.passes, run_frames(match, runs)
    offers = passes_on_offer(match, runner, start, end, actions).dropna(subset="ball_x")
    worth = offers.groupby("row").worth
    offers = offers.assign(value=worth.cummax() - worth.transform("first"))
    during = (passes.start > start[:, None]) & (
        match.team[passes.player] == match.team[runner, None]
    )
    during &= passes.start <= frames_later(match, end, AFTER_SECONDS)[:, None]
    row, kick = np.nonzero(during & (passes.player != runner[:, None]))
    frame, who = passes.start[kick], runner[row]
    now = match.positions[frame, who]
    table = pd.DataFrame(
        {
            "row": row,
            "frame": frame,
            "targeted": meant_for(match, passes)[kick] == who,
            "distance": np.linalg.norm(now - match.positions[start[row], who], axis=1),
            "x": now[:, 0] * runs.direction.to_numpy()[row],
            "y": now[:, 1],
            "block": runs.block.to_numpy()[row],
        }
    )
    known = offers[["row", "frame", "value", "control"]].sort_values("frame")
    return pd.merge_asof(table.sort_values("frame"), known, on="frame", by="row").dropna()


def _compare(measure: str, rows: pd.DataFrame, train: pd.DataFrame | None) -> str:
    yes, own = rows.targeted.to_numpy(bool), rows[measure].to_numpy(float)
    without, added = (_predict(rows, train, extra) for extra in ([], [measure]))
    gain = interval(lambda r: auc(yes[r], added[r]) - auc(yes[r], without[r]), rows.block)
    return (
        f"rank correlation with length {spearmanr(own, rows.distance).statistic:.2f}, "
        f"AUC alone {interval(lambda r: auc(yes[r], own[r]), rows.block)}\n"
        f"    length and end point {auc(yes, without):.3f}, with it {auc(yes, added):.3f}, "
        f"gain {gain}"
    )


def _predict(rows: pd.DataFrame, train: pd.DataFrame | None, extra: list[str]) -> np.ndarray:
    if train is None:
        order = pd.factorize(rows.block, sort=True)[0]
        fold, chance = order * FOLDS // (order.max() + 1), np.empty(len(rows))
        for held in (fold == number for number in np.unique(fold)):
            chance[held] = _predict(rows[held], rows[~held], extra)
        return chance
    known, asked = _features(train, extra), _features(rows, extra)
    known, asked = (
        np.column_stack([np.ones(len(part)), (part - known.mean(0)) / known.std(0)])
        for part in (known, asked)
    )
    return expit(asked @ fit_logistic(known, train.targeted))


def _features(rows: pd.DataFrame, extra: list[str]) -> np.ndarray:
    end = [rows.x, rows.y.abs(), np.log(threat(rows[["x", "y"]].to_numpy()))]
    measures = rows.assign(value=np.log(rows.value + SMALL_VALUE))[extra]
    return np.column_stack([np.log1p(rows.distance), *end, measures.to_numpy(float)])
