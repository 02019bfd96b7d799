"""The paper's four errors, for one agent's future, wherever the truth was seen."""

import numpy as np
from jaxtyping import Bool, Float

MISS_METRES = 1.0
METRICS = ("ade", "fde", "max_error", "miss_rate")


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
        return sums[..., 0] / sums[..., 1]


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
