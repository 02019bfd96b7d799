"""Whether a run's value, or its pull, predicts being targeted beyond its length and end point."""

import numpy as np
import pandas as pd
from scipy.special import expit
from scipy.stats import spearmanr

from bench.accuracy.value_statistics import auc, blocks, fit_logistic, interval, log_loss
from jaxfoot.runs import detect, measure_pull
from jaxfoot.space import threat
from jaxfoot.tracking import Match

FOLDS = 10
SMALL_VALUE = 1e-4
"""Added before the logarithm, since a value may be zero."""


def runs_of(match: Match) -> pd.DataFrame:
    """The off-ball runs that have a value, each with the `pull` on its most drawn defender."""
    runs = detect(match).off_ball()
    pull = measure_pull(match, runs).strongest().set_index("run").metres
    table = runs.table.assign(pull=runs.table.run.map(pull)).dropna(subset="value")
    ends = table[["x_end", "y_end"]].to_numpy() * table[["direction"]].to_numpy()
    return table.assign(
        x=ends[:, 0],
        y=ends[:, 1],
        end_threat=np.asarray(threat(ends, match.pitch.length)),
        log_value=np.log(table.value + SMALL_VALUE),
        block=blocks(table.period, table.start),
    )


def score(name: str, runs: pd.DataFrame, train: pd.DataFrame | None = None) -> None:
    """Print what each measure adds, fitted on `train` or else on other stretches of `runs`."""
    rates = ", ".join(
        f"{runs[what].mean():.0%} {what}" for what in ("targeted", "received", "shot")
    )
    print(f"Runs, {name}: {len(runs)} off the ball, {rates}")
    for measure in ("log_value", "pull"):
        known = runs.dropna(subset=measure)
        fitted_on = None if train is None else train.dropna(subset=measure)
        _compare(measure, known, *(_predict(known, fitted_on, extra) for extra in ([], [measure])))


def _compare(measure: str, runs: pd.DataFrame, without: np.ndarray, added: np.ndarray) -> None:
    yes, own = runs.targeted.to_numpy(bool), runs[measure].to_numpy(float)
    gain = interval(lambda r: auc(yes[r], added[r]) - auc(yes[r], without[r]), runs.block)
    saved = interval(
        lambda r: log_loss(yes[r], without[r]) - log_loss(yes[r], added[r]), runs.block
    )
    print(
        f"  {measure.removeprefix('log_')}, {len(runs)} runs: rank correlation with length "
        f"{spearmanr(own, runs.distance).statistic:.2f}, "
        f"AUC alone {interval(lambda r: auc(yes[r], own[r]), runs.block)}\n"
        f"    AUC of length and end point {auc(yes, without):.3f}, and with it {auc(yes, added):.3f}\n"
        f"    gain in AUC {gain}, fall in log loss {saved}"
    )


def _predict(runs: pd.DataFrame, train: pd.DataFrame | None, extra: list[str]) -> np.ndarray:
    if train is None:
        order = pd.factorize(runs.block, sort=True)[0]
        fold, chance = order * FOLDS // (order.max() + 1), np.empty(len(runs))
        for held in (fold == number for number in np.unique(fold)):
            chance[held] = _predict(runs[held], runs[~held], extra)
        return chance
    known, asked = _features(train, extra), _features(runs, extra)
    known, asked = (
        np.column_stack([np.ones(len(part)), (part - known.mean(0)) / known.std(0)])
        for part in (known, asked)
    )
    return expit(asked @ fit_logistic(known, train.targeted))


def _features(runs: pd.DataFrame, extra: list[str]) -> np.ndarray:
    length, end = np.log(runs.distance), [runs.x, runs.y.abs(), np.log(runs.end_threat)]
    return np.column_stack([length, *end, runs[extra].to_numpy(float)])
