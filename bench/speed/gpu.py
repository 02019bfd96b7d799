"""`python -m bench gpu`: check an accelerator against the CPU, tune it, and take its figures."""

import argparse
import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import jax
import numpy as np

from bench.measuring import progress
from bench.speed import ours, sampling, tables
from bench.speed import suite as speed
from bench.speed.candidates import launches, pick
from bench.speed.rows import ROWS, Table
from bench.speed.runs import random_runs
from bench.speed.workload import Workload
from jaxfoot.errors import JaxfootError
from jaxfoot.files import atomic
from jaxfoot.forecast import load
from jaxfoot.models import Network, Scene
from jaxfoot.models.functions import streams
from jaxfoot.runs.bezier import fit_runs
from jaxfoot.runs.distance import assign
from jaxfoot.runs.kmeans import ClusterSettings, cluster
from jaxfoot.testing.latency import complete_scenes
from jaxfoot.testing.timing import Side, take_turns

THROUGHPUT_BATCHES, MANY_SAMPLES = (4096, 16_384), 1000
NAMES = [name for name in speed.GOALS if name not in ("batch-paper", "sample-vs-baller2vec")]
_PRODUCTS = ["as shipped", "one command buffer", "cuBLASLt", "Triton"]
TRIALS = {
    "latency-paper": [*_PRODUCTS, "narrow heads"],
    "latency-fast": [*_PRODUCTS, "on the accelerator", "plain attention"],
    "train-paper": [*_PRODUCTS, "narrow heads"],
}
"""The candidates for each row. A training step takes long to compile, so `fast`'s have fewer."""


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="python -m bench gpu", description=__doc__)
    parser.add_argument("-o", "--out", type=Path, default=Path("out/gpu"), metavar="DIR")
    options = parser.parse_args(arguments)
    if ours.on_cpu():
        raise JaxfootError("JAX finds no accelerator. Install jaxfoot[cuda], or use `speed`.")
    table = Table(work := Workload(seconds=0.6))
    figures, wrong = _checked(table)
    _report(figures, options.out)
    progress("trying the candidates...")
    _report(figures | tune(table, options.out), options.out)

    results = speed.measure(work, NAMES, table)
    for row in results["rows"]:
        row["ours_compile_s"] = None  # Ours compiled side by side, so those times mean nothing.
    speed.save(results, options.out)
    print(tables.markdown(results))
    if wrong:
        raise JaxfootError(f"The accelerator disagrees: {', '.join(wrong)}.")


def tune(table: Table, folder: Path) -> dict[str, Any]:
    """Pick each job's fastest candidate, give it to the table's rows, and say what was found."""
    work, sampler = table.workload, table.workload.sampler()
    jobs: dict[str, tuple[Callable[[], Side], list[str]]] = {
        name: (partial(table.new_side, ROWS[name]), names) for name, names in TRIALS.items()
    }
    batches = {f"`fast` training in batches of {size:,}": size for size in THROUGHPUT_BATCHES}
    for job, size in batches.items():
        jobs[job] = partial(ours.training, "", work.fast, size), ["as shipped", "plain attention"]
    drawing = partial(sampling.in_one_call, "", sampler, MANY_SAMPLES)
    jobs[f"{MANY_SAMPLES:,} samples"] = drawing, [*_PRODUCTS[:2], "plain attention"]

    figures: dict[str, Any] = {}
    for number, (job, (best, trials)) in enumerate(pick(jobs, work.seconds).items()):
        for name, taken in trials.items():
            figures[f"{job}, {name}"] = taken if isinstance(taken, str) else tables.duration(taken)
        if best is None:
            continue
        figures[f"{job}: the fastest"] = best.label
        figures[f"{job}: one call"] = launches(best, folder / f"trace-{number}")
        if job in batches:
            figures[f"{job}: scenes a second"] = round(batches[job] / best.median_s)
        elif job in ROWS:
            row = ROWS[job]
            table.sides[row.job, row.ours] = replace(best, label=f"{row.ours}, {best.label}")
    return figures


def _report(figures: dict[str, Any], folder: Path) -> None:
    """After each stage, so that a run which is cut short loses little."""
    print(tables.table(["Figure", ""], figures.items()), end="\n\n", flush=True)
    with atomic(folder / "gpu.json") as scratch:
        scratch.write_text(json.dumps(figures, indent=1))


def _checked(table: Table) -> tuple[dict[str, Any], list[str]]:
    """How far the accelerator is from the CPU, and the checks that it fails."""
    work, runs, bundled = table.workload, random_runs(25_572), load()
    clustering = Side("cluster", lambda: cluster(runs, ClusterSettings(k=70)))
    sides = [clustering, table.our_side(ROWS["train-fast"])]

    progress("compiling and checking...")
    checks: dict[str, tuple[Callable[[], float], float]] = {
        "`fast` forecast, metres": (lambda: _forecast_gap(bundled.network, bundled.params), 1e-3),
        "`paper` forecast, metres": (
            lambda: _forecast_gap(work.paper, ours.weights_for(work.paper)),
            1e-3,
        ),
        "`fast` gradient, relative": (lambda: _gradient_gap(bundled.network, bundled.params), 1e-2),
        "Distances to nearest curves, metres": (_assignment_gap, 1e-3),
    }
    with ThreadPoolExecutor(len(sides) + len(checks)) as threads:
        warming = [threads.submit(side.warm) for side in sides]
        gaps = dict(
            zip(checks, threads.map(lambda check: check[0](), checks.values()), strict=True)
        )
        for future in warming:
            future.result()
    repeatable = np.array_equal(clustering.call().centres, clustering.call().centres)
    take_turns([clustering], 1.0, rounds=2)
    figures = {
        "25,572 runs clustered with the default restarts, seconds": round(clustering.median_s, 4),
        "Clustering repeats exactly": repeatable,
        **{
            f"Largest difference from the CPU: {name}": float(f"{gap:.2g}")
            for name, gap in gaps.items()
        },
    }
    wrong = [name for name, gap in gaps.items() if not gap <= checks[name][1]]
    return figures, wrong + ["clustering"] * (not repeatable)


def _on_both(function: Callable[..., Any], *arguments: Any) -> list[np.ndarray]:
    """In full float32: TF32 products would hide a small fault."""
    with jax.default_matmul_precision("highest"):
        return [
            np.concatenate(
                [
                    np.ravel(x)
                    for x in jax.tree.leaves(jax.jit(function)(*jax.device_put(arguments, device)))
                ]
            )
            for device in (jax.devices()[0], jax.devices("cpu")[0])
        ]


def _scene(network: Network) -> Scene:
    return Scene(*(part[0] for part in complete_scenes(network, 1, 21)))


def _forecast_gap(network: Network, params: Any) -> float:
    here, there = _on_both(network.apply, {"params": params}, _scene(network))
    return float(np.abs(here - there).max())


def _gradient_gap(network: Network, params: Any) -> float:
    def loss(variables: Any, scene: Scene) -> Any:
        answer, keys = (scene.positions, ~scene.known), streams(jax.random.key(0))
        return network.apply(variables, scene, *answer, method="loss", rngs=keys)

    here, there = _on_both(jax.grad(loss), {"params": params}, _scene(network))
    return float(np.linalg.norm(here - there) / np.linalg.norm(there))


def _assignment_gap() -> float:
    """Against SciPy, which shares no code with the kernels."""
    from bench.opponents.runs_scipy import ScipyKMeans

    paths = random_runs(25_572)
    curves = fit_runs(paths.take(np.arange(70)))
    return float(np.abs(assign(paths, curves)[1] - ScipyKMeans(paths).assign(curves)[1]).max())
