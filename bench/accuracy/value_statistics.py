"""Scores for chances of a yes or no, and intervals that respect the order of play."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit
from scipy.stats import rankdata

RESAMPLES = 1000
BLOCK_SECONDS = 30


def auc(happened: ArrayLike, score: ArrayLike) -> float:
    """The chance that a yes scores above a no."""
    yes = np.asarray(happened, bool)
    if yes.all() or not yes.any():
        return np.nan
    return float((rankdata(score)[yes].mean() - (yes.sum() + 1) / 2) / (~yes).sum())


def log_loss(happened: ArrayLike, chance: ArrayLike) -> float:
    chance = np.asarray(chance, float).clip(1e-6, 1 - 1e-6)
    return float(-np.log(np.where(happened, chance, 1 - chance)).mean())


def fit_logistic(inputs: np.ndarray, share: ArrayLike, count: ArrayLike = 1.0) -> np.ndarray:
    """Logistic regression by Newton's method, with a unit normal prior on each weight.

    Each row stands for `count` trials, of which `share` were a yes.
    """
    share, count = np.asarray(share, float), np.asarray(count, float)
    weights = np.zeros(inputs.shape[1])
    for _ in range(25):
        chance = expit(inputs @ weights)
        curvature = (inputs.T * (count * chance * (1 - chance))) @ inputs + np.eye(len(weights))
        weights += np.linalg.solve(curvature, inputs.T @ (count * (share - chance)) - weights)
    return weights


def calibration(happened: ArrayLike, chance: ArrayLike, edges: Sequence[float]) -> str:
    """A table of the expected and the observed rate in each band of chances."""
    table = pd.DataFrame({"chance": np.asarray(chance, float), "happened": np.asarray(happened)})
    bands = table.groupby(pd.cut(table.chance.clip(1e-9), edges), observed=True)
    rates = bands.agg(n=("chance", "size"), expected=("chance", "mean"), seen=("happened", "mean"))
    return rates.round(4).to_string()


def blocks(period: ArrayLike, time: ArrayLike) -> np.ndarray:
    """A label for each stretch of `BLOCK_SECONDS`, rising through the match."""
    return np.asarray(period, float) * 1e9 + np.asarray(time) // BLOCK_SECONDS


def interval(statistic: Callable[[np.ndarray], float], block_of: ArrayLike) -> str:
    """A statistic of row numbers, with its 95% interval from resampling whole blocks of rows."""
    labels = pd.factorize(np.asarray(block_of))[0]
    rows = [np.flatnonzero(labels == label) for label in range(labels.max() + 1)]
    draws = np.random.default_rng(0).integers(len(rows), size=(RESAMPLES, len(rows)))
    resampled = [statistic(np.concatenate([rows[block] for block in draw])) for draw in draws]
    low, high = np.nanpercentile(resampled, [2.5, 97.5])
    return f"{statistic(np.arange(len(labels))):.3f} ({low:.3f} to {high:.3f})"
