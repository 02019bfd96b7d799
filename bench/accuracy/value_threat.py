"""Fitting threat on Wyscout's events, and scoring it on held-out matches and on SkillCorner's."""

import json
from pathlib import Path

import jax.numpy as jnp
import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter
from scipy.special import expit
from scipy.stats import spearmanr

from bench.accuracy.value_statistics import auc, calibration, fit_logistic, log_loss
from jaxfoot.space import goal_threat, threat

SECONDS = 10
SHAPES = [(2, 1), (4, 2), (5, 3), (6, 3), (7, 4), (9, 5)]
"""Numbers of terms in distance and in bearing, among which the validation matches choose."""
NEGLIGIBLE = 2e-5
"""A larger shape must lower the log loss by more than this."""
CREDIT = (
    "Fitted on the Wyscout events of Pappalardo et al. (2019), 'A public data set of "
    "spatio-temporal match events in soccer competitions', Scientific Data 6, 236. CC BY 4.0."
)


def receptions(events: pd.DataFrame) -> pd.DataFrame:
    """Where each accurate pass in open play ended, in metres, and whether a goal `followed`.

    `part` puts three matches in five in `train`, one in `validation` and one in `test`.
    """
    # The goalkeeper's attempt at a save carries the goal flag too.
    scored = events.goal & events.event.isin(["Shot", "Free Kick"])
    keys = ["match", "period"]
    teams = events[["match", "team"]].drop_duplicates()
    own = events.loc[events.own_goal, [*keys, "time", "team"]].merge(
        teams, on="match", suffixes=("_by", "")
    )
    goals = pd.concat([events[scored], own[own.team != own.team_by]])[[*keys, "team", "time"]]
    # A pass arrives when the next event begins.
    arrival = events.groupby(keys).time.shift(-1)
    corner = events.end_x.isin([0, 100]) & events.end_y.isin([0, 100])  # Stands for "unknown".
    kept = (events.event == "Pass") & events.accurate & ~corner & arrival.notna()
    passes = events.loc[kept, [*keys, "team", "end_x", "end_y"]].assign(time=arrival[kept])
    passes = pd.merge_asof(
        passes.sort_values("time"),
        goals.sort_values("time").assign(followed=1),
        on="time",
        by=[*keys, "team"],
        direction="forward",
        tolerance=SECONDS,
    )
    parts = np.array(["train", "train", "train", "validation", "test"])
    return pd.DataFrame(
        {
            "x": (passes.end_x / 100 - 0.5) * goal_threat.FITTED_PITCH.length,
            "y": (0.5 - passes.end_y / 100) * goal_threat.FITTED_PITCH.width,
            "followed": passes.followed.notna(),
            "part": pd.Categorical(parts)[pd.factorize(passes["match"], sort=True)[0] % 5],
        }
    )


def fit(places: pd.DataFrame) -> None:
    """Choose a shape on the validation matches, and write its weights into the package."""
    train, validation = (places[places.part == part] for part in ("train", "validation"))
    weights = {shape: _weights(train, shape) for shape in SHAPES}
    losses = {
        shape: log_loss(validation.followed, _chance(validation, weights[shape]))
        for shape in SHAPES
    }
    for shape, loss in losses.items():
        print(f"Validation log loss with {shape[0]} x {shape[1]} terms: {loss:.5f}")
    chosen = next(shape for shape in SHAPES if losses[shape] < min(losses.values()) + NEGLIGIBLE)
    stored = {"credit": CREDIT, "weights": weights[chosen].round(5).tolist()}
    Path(str(goal_threat.WEIGHTS_FILE)).write_text(json.dumps(stored, indent=1) + "\n", "utf-8")


def score(places: pd.DataFrame, labelled: pd.DataFrame) -> None:
    """Print the shipped surface's scores on the test matches and against `xthreat`."""
    train, test = (places[places.part == part] for part in ("train", "test"))
    ends = labelled.rename(columns={"x_end": "x", "y_end": "y"})
    distance = _weights(train, SHAPES[0])
    models = {
        "threat": lambda at: np.asarray(threat(at[["x", "y"]].to_numpy())),
        "smoothed grid": lambda at: _smoothed_grid(train, at),
        "distance to goal": lambda at: _chance(at, distance),
    }
    print(f"Threat: {len(test):,} held-out receptions, {test.followed.sum():,} before a goal")
    for name, model in models.items():
        chance = model(test)
        print(
            f"  {name:17} log loss {log_loss(test.followed, chance):.5f}, "
            f"AUC {auc(test.followed, chance):.3f}, rank correlation with xthreat "
            f"{spearmanr(model(ends), ends.xthreat).statistic:.3f} on {len(ends)} runs"
        )
    print(f"  x alone: rank correlation {spearmanr(ends.x, ends.xthreat).statistic:.3f}")
    print(calibration(test.followed, models["threat"](test), [0, 0.002, 0.01, 0.03, 0.1, 0.2, 1]))


def _basis(places: pd.DataFrame, shape: tuple[int, ...]) -> np.ndarray:
    points = jnp.asarray(places[["x", "y"]].to_numpy())
    basis = goal_threat.goal_basis(points, goal_threat.FITTED_PITCH.length, shape)
    return np.asarray(basis, float).reshape(len(places), -1)


def _weights(places: pd.DataFrame, shape: tuple[int, int]) -> np.ndarray:
    cells = places.groupby(["x", "y"]).followed.agg(["mean", "size"]).reset_index()
    return fit_logistic(_basis(cells, shape), cells["mean"], cells["size"]).reshape(shape)


def _chance(places: pd.DataFrame, weights: np.ndarray) -> np.ndarray:
    return expit(_basis(places, weights.shape) @ weights.ravel())


def _smoothed_grid(train: pd.DataFrame, at: pd.DataFrame) -> np.ndarray:
    """The share of goals in cells of 1 m, folded left onto right and smoothed over 2 m."""

    def cells(places: pd.DataFrame) -> tuple:
        return (places.x + 52.5).clip(0, 104).astype(int), places.y.abs().clip(0, 33).astype(int)

    counts = np.zeros((2, 105, 34))
    np.add.at(counts, (train.followed.astype(int), *cells(train)), 1)
    without, with_goal = gaussian_filter(counts, (0, 2, 2))
    return ((with_goal + 1e-3) / (with_goal + without + 1))[cells(at)]
