"""Whether a run's value, or its pull, predicts being targeted beyond its length and end point.

A whole run includes how everyone moved once a pass was played, so it cannot settle the question.
The test of each pass that is played during a run uses only what was known by then, and so only
the players in view: estimates of the others draw on later frames.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit
from scipy.stats import spearmanr

from bench.accuracy.runs_names import their_names
from bench.accuracy.value_statistics import auc, blocks, fit_logistic, interval
from jaxfoot.runs import detect, measure_pull, surroundings
from jaxfoot.runs.value import OUTCOMES, passes_on_offer, run_frames
from jaxfoot.runs.value_outcomes import AFTER_SECONDS, frames_later, meant_for, went_for
from jaxfoot.space import threat
from jaxfoot.space.aims import find_aims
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
    print(f"  unknown: {cases.runs[list(OUTCOMES)].isna().sum().to_dict()}")
    print(f"  a value of zero: {(cases.runs.value == 0).mean():.0%}")
    for unit, measures in {"runs": ["value", "pull"], "passes": ["value", "control"]}.items():
        for measure in measures:
            rows = getattr(cases, unit).dropna(subset=[measure, "targeted"])
            known = train and getattr(train, unit).dropna(subset=[measure, "targeted"])
            print(f"  {measure}, on {len(rows)} {unit}: {_compare(measure, rows, known)}")


def compare_kinds(cases: Cases, labels: pd.DataFrame) -> None:
    """Print each kind of run's mean value beside what SkillCorner says of its own such runs."""
    theirs = labels.groupby(their_names(labels))[["xthreat", "dangerous"]].mean()
    table = cases.runs.groupby("name").value.agg(["size", "mean"]).join(theirs)
    print(table.sort_values("mean").round(4).to_string())
    for column in theirs:
        print(f"  rank correlation with {column} {spearmanr(table['mean'], table[column])[0]:.2f}")
    ours, top = (
        rows.nlargest(len(rows) // 10, by).targeted.mean()
        for rows, by in ((cases.runs, "value"), (labels, "xthreat"))
    )
    print(f"  targeted in the top tenth: {ours:.0%} by value, and {top:.0%} of theirs by xthreat")
    print(f"  their xthreat's AUC for their targeted {auc(labels.targeted, labels.xthreat):.3f}")


def score_intended(name: str, match: Match) -> None:
    """Print how often the receiver is named from the first half of a completed pass."""
    passes = ball_actions(match).passes
    passes = passes[passes.completed]
    halves = replace(
        passes,
        end=(passes.start + passes.end + 1) // 2,
        end_xy=(passes.start_xy + passes.end_xy) / 2,
    )
    guesses = went_for(surroundings(match), halves), find_aims(match, halves).receiver
    chased, aimed = (np.mean(guess == passes.receiver) for guess in guesses)
    print(
        f"Receivers of {len(passes)} halved passes, {name}: {chased:.0%} named,"
        f" and {aimed:.0%} from the moment of the kick alone"
    )


def _at_each_pass(match: Match, runs: pd.DataFrame) -> pd.DataFrame:
    actions = ball_actions(match)
    passes, (runner, start, end) = actions.passes, run_frames(match, runs)
    offers = passes_on_offer(match, runs, actions).dropna(subset="added")
    offers = offers.assign(value=offers.groupby("row").added.cummax().clip(lower=0))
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
            "targeted": meant_for(surroundings(match), passes)[kick] == who,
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
