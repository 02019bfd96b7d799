"""The measurements in docs/runs.md: `python -m bench runs --help`."""

import resource
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import typer
from scipy.special import comb

from bench.accuracy.runs_detection import robustness
from bench.accuracy.runs_names import their_names
from bench.accuracy.runs_sample import draw_sample
from bench.speed.runs import RUNS, K, random_runs
from jaxfoot import runs
from jaxfoot.synthetic import RUN_TYPES, simulate
from jaxfoot.tracking import Match, read, read_many, write

app = typer.Typer(add_completion=False)
MINUTES_IN_PLAY = 55
"""In a usual match."""
STARTS = [("random", 1), ("random", 4), ("k-means++", 1), ("k-means++", 4)]


def planted_agreement(labelled: runs.Runs, planted: pd.DataFrame) -> tuple[float, float]:
    """The share of planted runs that were found, and the adjusted Rand index of their types."""
    pairs = labelled.table.merge(planted, on=["period", "team", "player"])
    pairs = pairs[((pairs.start_y + pairs.end_y) / 2).between(pairs.start_x, pairs.end_x)]
    table = pd.crosstab(pairs.type_x, pairs.type_y).to_numpy()
    together, rows, columns = (comb(n, 2).sum() for n in (table, table.sum(1), table.sum(0)))
    chance = rows * columns / comb(table.sum(), 2)
    return len(pairs) / len(planted), (together - chance) / ((rows + columns) / 2 - chance)


@app.command()
def starts(seeds: int = 10) -> None:
    """Each way to start: recovery of planted types, and the objective on structureless runs."""
    rows, paths = [], random_runs(RUNS)
    for seed in range(seeds):
        simulation = simulate(seed=100 + seed, frame_rate=10)
        found = runs.detect(simulation.match, value=False)
        for init, restarts in STARTS:
            settings = runs.ClusterSettings(len(RUN_TYPES), init=init, restarts=restarts, seed=seed)
            labelled = runs.learn(found, settings).label(found)
            metres = runs.cluster(paths, replace(settings, k=K)).objective
            rows.append((init, restarts, *planted_agreement(labelled, simulation.planted), metres))
    table = pd.DataFrame(rows, columns=["init", "restarts", "found", "rand_index", "objective"])
    print(table.groupby(["init", "restarts"]).agg(["mean", "min"]).round(3).to_string())


@app.command()
def detection(matches: list[Path]) -> None:
    """How many clean efforts a single run covers, and what tracking faults change."""
    for match in read_many(matches):
        for rules in ("whole", "paper"):
            print(f"\n{match.name}, {rules}:\n{robustness(match, rules).round(3).to_string()}")


@app.command()
def compare(labels: Path, matches: list[Path]) -> None:
    """Our off-ball runs' count, lengths, outcomes and names, beside SkillCorner's labelled ones."""
    theirs = pd.read_csv(labels).rename(columns={"distance_covered": "distance"})
    theirs["name"] = their_names(theirs)
    columns = {"SkillCorner's": _outline(theirs, theirs.match_id.nunique())}
    for match in read_many(matches):
        found = runs.detect(match)
        in_view = (found.players.minutes_in_possession * found.players.team_share).sum()
        print(f"{match.name}: {in_view:.1f} minutes of a whole team in view and in possession")
        columns[match.name] = _outline(found.off_ball().table, in_view / MINUTES_IN_PLAY)
    print(pd.DataFrame(columns).fillna(0).round(2).to_string())


@app.command()
def sample(
    matches: list[Path], output: Path = Path("sample"), count: int = 50, seed: int = 0
) -> None:
    """Draw random off-ball runs, to judge whether a coach would call them that."""
    draw_sample(list(read_many(matches)), output, count, seed)


@app.command()
def counts(matches: list[Path]) -> None:
    """The paper's runs, and off-ball runs, in 55 minutes of play at several smoothings."""
    for match in read_many(matches):
        minutes = match.in_play.sum() / match.frame_rate / 60
        print(f"{match.name}: {minutes:.1f} minutes in play")
        for smoothing in (0.2, 0.4, 0.5, 0.6, 1.0):
            table = runs.detect(match, runs.RunRules(smoothing=smoothing), value=False).table
            seen = np.array([len(table), table.off_ball.sum()])
            print(f"  {smoothing} s: {seen}, scaled {np.rint(seen * MINUTES_IN_PLAY / minutes)}")


@app.command()
def season(folder: Path, matches: int = 74) -> None:
    """Write simulated matches, to time `jaxfoot runs cluster` on the paper's whole study."""
    for seed in range(matches):
        if not (path := folder / f"{seed}.parquet").exists():
            write(simulate(seed=seed).match, path)


@app.command()
def speed() -> None:
    """Detection in one match, the default clustering, and search among 130,000 runs."""
    match, paths = simulate().match, random_runs(RUNS)
    print(f"detect, with passes and values: {_seconds(lambda: runs.detect(match)):.3f} s")
    print(f"detect, without values: {_seconds(lambda: runs.detect(match, value=False)):.3f} s")
    print(f"cluster: {_seconds(lambda: runs.cluster(paths)):.3f} s")
    one = runs.detect(match).off_ball()
    many = one.take(np.arange(130_000) % len(one))
    many.table["run"] = np.arange(len(many))
    print(f"index: {_seconds(lambda: runs.RunIndex(many), 1):.3f} s")
    index = runs.RunIndex(many)
    print(f"search: {_seconds(lambda: index.like_run(5)):.3f} s")
    filters = {"player": "9", "team": "home", "name": "in behind"}
    print(f"filtered: {_seconds(lambda: index.like_path([(0, 9), (20, 5)], **filters)):.3f} s")


@app.command()
def memory(matches: list[Path], repeats: int = 1) -> None:
    """Peak memory after each match is read and detected, with passes and values."""

    def one_by_one() -> Iterator[Match]:
        for number, path in enumerate(matches * repeats, 1):
            yield read(path, name=str(number))
            print(f"{number}: peak {_peak():.2f} GB")

    print(runs.detect(one_by_one()))


@app.command()
def million() -> None:
    """Time and peak memory of the kernels on a million runs."""
    some = random_runs(20_000)
    paths = runs.Paths(np.tile(some.points, (50, 1)), np.tile(some.lengths, 50))
    centres = runs.fit_runs(some)[:K]
    print(f"input: {paths.points.nbytes / 1e9:.2f} GB, peak {_peak():.2f} GB")
    for name, job in {
        "assign": lambda: runs.assign(paths, centres),
        "fit_runs": lambda: runs.fit_runs(paths),
        "cluster": lambda: runs.cluster(paths, start=centres),
    }.items():
        print(f"{name}: {_seconds(job, 1):.1f} s, peak {_peak():.2f} GB")


def _outline(table: pd.DataFrame, matches: float) -> pd.Series:
    means = table[["distance", "duration", "targeted", "received"]].astype(float).mean()
    counts = pd.Series({"runs": len(table), "runs a match": len(table) / matches})
    return pd.concat([counts, means, table["name"].value_counts(normalize=True)])


def _seconds(job: Callable[[], object], repeats: int = 5) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def _peak() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9


def main(arguments: list[str]) -> None:
    app(arguments, prog_name="python -m bench runs")
