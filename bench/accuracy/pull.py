"""Whether pull can be believed.

    python -m bench pull simulated FOLDER      trains a model there, unless it holds one
    python -m bench pull real MATCH...

Simulated: with a model trained on other simulated matches, the most drawn defender should be the
planted marker in 80% of runs.

Real: take every off-ball run on minutes that the model was not trained on, and the three outfield
defenders nearest to the runner as the forecast starts. Their ADE until the run ends is measured
given the real run, given the no-run path, and given a placebo: the no-run path plus the way in
which another run of the match departed from its own. Pull passes if, over all matches together,
the 95% intervals of real / no run and of real / placebo both lie below 1.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

import jaxfoot
from jaxfoot.forecast import Model
from jaxfoot.forecast.evaluation import BLOCK_SECONDS
from jaxfoot.forecast.metrics import paired_interval
from jaxfoot.runs import detect
from jaxfoot.runs.pull import RunBatch, measure_pull, run_batches
from jaxfoot.synthetic import simulate
from jaxfoot.tracking import Match

TRAINING_SEEDS, TEST_SEEDS, STEPS = range(4), (201, 202, 203), 2500
NEAREST, PLACEBOS = 3, 5
CONDITIONS = ("real", "no run", "placebo")


def marker_check(model: Model, seed: int, minutes: float = 90) -> pd.DataFrame:
    """For each planted run that was detected, whether `pull`, and the `nearest`, is its marker."""
    simulation = simulate(seed, minutes)
    # The simulator plants bursts, and times them as the paper does.
    match, runs = simulation.match, detect(simulation.match, "paper", value=False).off_ball()
    planted = pd.merge_asof(
        *(
            table.astype({"team": "string", "player": "string"}).sort_values("start")
            for table in (simulation.planted, runs.table)
        ),
        on="start",
        by=["period", "team", "player"],
        direction="nearest",
        tolerance=0.5,
    ).dropna(subset="run")
    nearest = {}
    for batch in run_batches(match, runs, model):
        who = np.take_along_axis(batch.windows.who, _apart(batch).argmin(1)[:, None], 1)[:, 0]
        nearest |= {run: match.players[w - 1].id for run, w in zip(batch.run, who, strict=True)}
    drawn = measure_pull(match, runs, model).strongest().set_index("run").player
    # A run that gets no pull counts as a miss.
    guesses = {"pull": drawn, "nearest": nearest}
    return pd.DataFrame(
        {name: planted.run.map(by) == planted.marker for name, by in guesses.items()}
    )


def defender_errors(model: Model, match: Match) -> pd.DataFrame:
    """For each run, its `block` of play, the `steps` scored and each condition's summed error."""
    runs = detect(match, value=False).off_ball()
    parts, rng = [], np.random.default_rng(0)
    for batch in run_batches(match, runs, model):
        windows, apart = batch.windows, _apart(batch)
        truth, seen = windows.truth[:, :, windows.history :], windows.seen[..., windows.history :]
        near = np.isfinite(apart) & (apart.argsort(1).argsort(1) < NEAREST)
        running = np.arange(seen.shape[-1]) <= batch.last[:, None]
        scored = seen & near[..., None] & running[:, None]
        paths = [
            [batch.real],
            [batch.no_run],
            [_placebo(batch, rng) for _ in range(PLACEBOS)],
        ]
        columns = {"steps": scored.sum((1, 2))}
        for condition, tries in zip(CONDITIONS, paths, strict=True):
            errors = [np.linalg.norm(batch.response(model, p) - truth, axis=-1) for p in tries]
            columns[condition] = (np.mean(errors, axis=0) * scored).sum((1, 2))
        block = match.time[windows.origin] // BLOCK_SECONDS
        where = {"match": match.name, "period": match.period[windows.origin], "block": block}
        parts.append(pd.DataFrame(where | columns))
    return pd.concat(parts).query("steps > 0")


def verdict(errors: pd.DataFrame) -> tuple[str, bool]:
    """The figures in a line, and whether they pass."""
    blocks = errors.groupby(["match", "period", "block"]).sum()
    total, passed = blocks.sum(), True
    words = [f"{name} {total[name] / total.steps:.2f} m" for name in CONDITIONS]
    for other in CONDITIONS[1:]:
        low, high = paired_interval(blocks.real.to_numpy(), blocks[other].to_numpy())
        words.append(f"real / {other} {total.real / total[other]:.2f} ({low:.2f} to {high:.2f})")
        passed &= high < 1
    return f"{len(errors)} runs in {len(blocks)} blocks; {', '.join(words)}", passed


def _apart(batch: RunBatch) -> np.ndarray:
    """Metres from the runner to each defender at the origin; infinite for everyone else."""
    now = batch.windows.history - 1
    place = batch.windows.truth[:, :, now]
    metres = np.linalg.norm(place - (place * batch.runner[..., None]).sum(1)[:, None], axis=-1)
    return np.where(batch.defenders & batch.windows.seen[..., now], metres, np.inf)


def _placebo(batch: RunBatch, rng: np.random.Generator) -> np.ndarray:
    """Each no-run path plus another run's departure from its own, mirrored to the same wing."""
    no_run, windows = batch.no_run, batch.windows
    whole = (windows.seen[..., windows.history - 2 :].all(-1) & batch.runner).any(1)
    donors = [rng.choice(np.setdiff1d(np.flatnonzero(whole), row)) for row in range(len(whole))]
    wing = np.stack([np.ones(len(whole)), np.where(no_run[:, 0, 1] < 0, -1, 1)], -1)[:, None]
    return no_run + ((batch.real - no_run) * wing)[donors] * wing


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="python -m bench pull")
    checks = parser.add_subparsers(dest="check", required=True)
    checks.add_parser("simulated").add_argument("folder", type=Path)
    real = checks.add_parser("real")
    real.add_argument("matches", nargs="+")
    real.add_argument("--model")
    given = parser.parse_args(arguments)
    if given.check == "simulated":
        if not (given.folder / "model.json").exists():
            matches = [simulate(seed, frame_rate=12.5).match for seed in TRAINING_SEEDS]
            jaxfoot.train(matches, given.folder, steps=STEPS)
        model = jaxfoot.load(given.folder)
        hits = pd.concat([marker_check(model, seed) for seed in TEST_SEEDS])
        print(f"Of {len(hits):,} planted runs, pull names the marker in {hits.pull.mean():.1%}.")
        print(f"The marker is the nearest defender in {hits.nearest.mean():.1%}.")
        return
    model = jaxfoot.load(given.model)
    errors = pd.concat([defender_errors(model, jaxfoot.read(path)) for path in given.matches])
    for name, own in errors.groupby("match"):
        print(f"{name}: {verdict(own)[0]}")
    figures, passed = verdict(errors)
    print(f"Together: {figures}\nPull {'passes' if passed else 'does not pass'}.")
