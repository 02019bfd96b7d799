"""The paper's four errors wherever the truth was seen, and the form of a user's own."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from jaxtyping import Bool, Float

from jaxfoot.errors import JaxfootError

Measure = Callable[[Any, Any, Any], Any]
"""A loss or metric of one scene: `measure(forecast, truth, scored)`.

The first two are (agents, horizon, 2) and the mask is (agents, horizon). It returns a value for
each coordinate, position or agent, or one for the scene. Coordinates are added together, and the
result is averaged over the scored positions.
"""
MISS_METRES = 1.0
METRICS = ("ade", "fde", "max_error", "miss_rate")
SAMPLE_METRICS = ("min_ade", "min_fde", "min_sade", "energy")
_OUR_NAMES = (
    *METRICS,
    *SAMPLE_METRICS,
    "ade_interval",
    "coverage",
    "best_scenario",
    "velocity",
    "coast",
    "mp",
    "against",
    "match",
    "task",
    "group",
)


def error_sums(
    errors: Float[np.ndarray, "*agents steps"], scored: Bool[np.ndarray, "*agents steps"]
) -> Float[np.ndarray, "*agents metrics 2"]:
    """Total and count for each of `METRICS`, so that any set of agents can be pooled by adding."""
    errors = np.where(scored, errors, 0).astype(np.float64)
    steps = scored.sum(-1)
    pairs = [
        (errors.sum(-1), steps),
        (errors[..., -1], scored[..., -1]),
        (errors.max(-1), steps > 0),
        ((errors > MISS_METRES).sum(-1), steps),
    ]
    return np.stack([np.stack(pair, -1) for pair in pairs], -2)


def mean(sums: Float[np.ndarray, "*groups 2"]) -> Float[np.ndarray, "*groups"]:
    """Total over count; NaN where nothing was counted."""
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.asarray(sums[..., 0] / sums[..., 1])


def paired_interval(
    ours: Float[np.ndarray, " blocks"], theirs: Float[np.ndarray, " blocks"]
) -> tuple[float, float]:
    """The 95% bootstrap interval of sum(ours) / sum(theirs), drawing whole blocks of play."""
    ours, theirs = ours[theirs > 0], theirs[theirs > 0]
    if len(ours) < 2:
        return np.nan, np.nan
    draws = np.random.default_rng(0).integers(len(ours), size=(1000, len(ours)), dtype=np.int32)
    low, high = np.quantile(ours[draws].sum(1) / theirs[draws].sum(1), [0.025, 0.975])
    return float(low), float(high)


def per_position(value: Any, shape: tuple[int, ...]) -> Any:
    """What a `Measure` returned, as a value for each agent and step of that `shape`."""
    xp = value.__array_namespace__() if hasattr(value, "__array_namespace__") else np
    value = xp.asarray(value)
    if value.shape == (*shape, 2):
        value = value.sum(axis=-1)
    if value.shape != shape[: value.ndim]:
        raise JaxfootError(
            f"A loss or metric gives a value for each position {shape}, for each agent, or for the "
            f"whole scene, not an array of shape {value.shape}."
        )
    return xp.broadcast_to(value.reshape(*value.shape, *[1] * (2 - value.ndim)), shape)


def check_names(metrics: Mapping[str, Measure]) -> None:
    """A user's metric stands beside ours in the scores, so it needs a name of its own."""
    for name, metric in metrics.items():
        if name in _OUR_NAMES or not callable(metric):
            raise JaxfootError(
                f"`metrics=` maps names to functions, and {name!r} is not a function or is the "
                "name of a built-in score."
            )
