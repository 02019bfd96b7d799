"""Fitting pitch control on real passes, and scoring it beside simple rules."""

import json
from pathlib import Path
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from bench.accuracy.value_statistics import (
    auc,
    blocks,
    calibration,
    fit_logistic,
    interval,
    log_loss,
)
from jaxfoot.space import FITTED, ControlModel, Snapshot, pitch_control
from jaxfoot.space.aims import find_aims
from jaxfoot.space.control_model import MODEL_FILE
from jaxfoot.tracking import NOBODY, Match
from jaxfoot.tracking.infer.actions import Outcome
from jaxfoot.tracking.infer.passes import ball_actions

PRIOR = ControlModel(
    ball_speed=15.0,
    player_speed=5.0,
    momentum=0.7,
    attacker_delay=0.4,
    defender_delay=0.5,
    timing_spread=0.25,
    attacker_rate=4.3,
    defender_rate=4.3,
    interception_rate=4.3,
    loft_length=30.0,
    stray_length=90.0,
)
PRIOR_SPREAD = np.array([0.1 if name.endswith("speed") else 0.4 for name in ControlModel._fields])
"""Of each constant's logarithm. The speeds are known, and noise would drive them past reason."""
VALIDATION_SECONDS = 15 * 60
BANDS = [0, 0.5, 0.7, 0.85, 1]
CREDIT = "Fitted on SkillCorner's open broadcast tracking of match 2417. MIT, SkillCorner."


class Passes(NamedTuple):
    """Passes with a known outcome, attacking towards +x."""

    snapshots: Snapshot
    aim: np.ndarray
    end: np.ndarray
    completed: np.ndarray
    in_line: np.ndarray
    """Whether a team-mate in view was near the ball's line. In a broadcast he may be unseen."""
    block: np.ndarray
    late: np.ndarray
    """Whether the pass is in the last 15 minutes of the match."""

    def take(self, rows: np.ndarray) -> "Passes":
        return jax.tree.map(lambda part: part[rows], self)


def passes_of(match: Match) -> Passes:
    kicks = ball_actions(match).passes
    kicks = kicks[np.isin(kicks.outcome, [Outcome.TEAM_MATE, Outcome.OPPONENT, Outcome.OUT])]
    aims = find_aims(match, kicks)
    end = kicks.end_xy * match.attack_direction(match.team[kicks.player], kicks.start)[:, None]
    period, time = match.period[kicks.start], match.time[kicks.start]
    late = (period == match.period[-1]) & (time > match.time[-1] - VALIDATION_SECONDS)
    in_line, block = aims.receiver != NOBODY, blocks(period, time)
    return Passes(aims.snapshots, aims.target, end, kicks.completed, in_line, block, late)


def chances(snapshots: Snapshot, targets: np.ndarray, model: ControlModel = FITTED) -> jax.Array:
    return pitch_control(snapshots, targets[:, None], model)[:, 0]


def fit(train: Passes) -> ControlModel:
    """The most probable constants, given the passes in line with a team-mate and `PRIOR`."""
    train, centre = train.take(train.in_line), np.log(np.array(PRIOR))

    @jax.jit
    @jax.value_and_grad
    def loss(logs: jax.Array) -> jax.Array:
        chance = chances(train.snapshots, train.aim, ControlModel(*jnp.exp(logs)))
        likelihood = jnp.log(1e-3 + jnp.where(train.completed, chance, 1 - chance)).sum()
        return 0.5 * (((logs - centre) / PRIOR_SPREAD) ** 2).sum() - likelihood

    found = minimize(
        lambda logs: tuple(np.asarray(part, float) for part in loss(logs)),
        centre,
        jac=True,
        method="L-BFGS-B",
    )
    return ControlModel(*np.exp(found.x).round(3).tolist())


def store(model: ControlModel) -> None:
    stored = {"credit": CREDIT, "model": model._asdict()}
    Path(str(MODEL_FILE)).write_text(json.dumps(stored, indent=1) + "\n", "utf-8")


def score(name: str, passes: Passes, train: Passes) -> None:
    """Print the scores of control, and of logistic regressions fitted on `train`."""
    done = passes.completed
    control = np.asarray(chances(passes.snapshots, passes.aim))
    rivals = {"pass length": [0, 1], "nearest opponent": [0, 2], "both, and lane": [0, 1, 2, 3]}
    found = {"control": control}
    for rival, columns in rivals.items():
        weights = fit_logistic(_features(train)[:, columns], train.completed)
        found[rival] = expit(_features(passes)[:, columns] @ weights)
    found["control at ball's end"] = np.asarray(chances(passes.snapshots, passes.end))
    print(
        f"Control, {name}: {len(done)} passes, "
        f"{done.mean():.1%} completed, {control.mean():.1%} expected"
    )
    for label, chance in found.items():
        area = interval(lambda rows, chance=chance: auc(done[rows], chance[rows]), passes.block)
        print(f"  {label:22} AUC {area}, log loss {log_loss(done, chance):.3f}")
    best, aimed = found["both, and lane"], passes.in_line
    lead = interval(lambda r: auc(done[r], control[r]) - auc(done[r], best[r]), passes.block)
    print(f"  Control's AUC less the last regression's: {lead}")
    print(calibration(done, control, BANDS))
    if not aimed.all():
        print(
            f"In line with a team-mate in view:\n{calibration(done[aimed], control[aimed], BANDS)}"
        )


def _features(passes: Passes) -> np.ndarray:
    """1, the pass's length, and the nearest opponent's distance from its target and its line."""
    path = (passes.aim - passes.snapshots.ball)[:, None]
    opponents = passes.snapshots.defenders - passes.snapshots.ball[:, None]
    length = np.linalg.norm(path, axis=-1)
    share = ((opponents * path).sum(-1) / (length**2 + 1e-6)).clip(0, 1)[..., None]
    gaps = [np.nanmin(np.linalg.norm(opponents - s * path, axis=-1), axis=1) for s in (1, share)]
    return np.column_stack([np.ones(len(path)), length / 10, *np.log1p(gaps)])
