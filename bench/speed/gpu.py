"""`python -m bench gpu`: check an accelerator against the CPU, then take its figures."""

import argparse
import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import jax
import numpy as np

from bench.measuring import progress
from bench.speed import ours, tables
from bench.speed import suite as speed
from bench.speed.rows import ROWS, Table
from bench.speed.runs import random_runs
from bench.speed.workload import Workload
from jaxfoot.errors import JaxfootError
from jaxfoot.files import atomic
from jaxfoot.forecast import load
from jaxfoot.models import Network, Scene
from jaxfoot.runs.bezier import fit_runs
from jaxfoot.runs.distance import assign
from jaxfoot.runs.kmeans import ClusterSettings, cluster
from jaxfoot.testing.latency import complete_scenes
from jaxfoot.testing.timing import Side, take_turns

THROUGHPUT_BATCH = 4096
NAMES = [name for name in speed.GOALS if name != "batch-paper"]


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="python -m bench gpu", description=__doc__)
    parser.add_argument("-o", "--out", type=Path, default=Path("out/gpu"), metavar="DIR")
    options = parser.parse_args(arguments)
    if ours.on_cpu():
        raise JaxfootError("JAX finds no accelerator. Install jaxfoot[cuda], or use `speed`.")
    work, runs, bundled = Workload(seconds=0.6), random_runs(25_572), load()
    table = Table(work)
    throughput = ours.training("fast", work.fast, THROUGHPUT_BATCH)
    clustering = Side("cluster", lambda: cluster(runs, ClusterSettings(k=70)))
    networks = [ROWS[name] for name in NAMES if not ROWS[name].is_kernel]
    sides = [throughput, clustering, *{id(s): s for s in map(table.our_side, networks)}.values()]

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
    take_turns([throughput, clustering], 1.0, rounds=2)
    figures = {
        "`fast` training, scenes a second": round(THROUGHPUT_BATCH / throughput.median_s),
        "25,572 runs clustered with the default restarts, seconds": round(clustering.median_s, 4),
        "Clustering repeats exactly": repeatable,
        **{
            f"Largest difference from the CPU: {name}": float(f"{gap:.2g}")
            for name, gap in gaps.items()
        },
    }
    print(tables.table(["Figure", ""], figures.items()), end="\n\n", flush=True)
    with atomic(options.out / "gpu.json") as scratch:
        scratch.write_text(json.dumps(figures, indent=1))

    results = speed.measure(work, NAMES, table)
    for row in results["rows"]:
        row["ours_compile_s"] = None  # Ours compiled side by side, so those times mean nothing.
    speed.save(results, options.out)
    print(tables.markdown(results))
    wrong = [name for name, gap in gaps.items() if not gap <= checks[name][1]]
    if wrong or not repeatable:
        raise JaxfootError(f"The accelerator disagrees: {', '.join(wrong) or 'clustering'}.")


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
        return network.apply(variables, scene, scene.positions, ~scene.known, method="loss")

    here, there = _on_both(jax.grad(loss), {"params": params}, _scene(network))
    return float(np.linalg.norm(here - there) / np.linalg.norm(there))


def _assignment_gap() -> float:
    """Against SciPy, which shares no code with the kernels."""
    from bench.opponents.runs_scipy import ScipyKMeans

    paths = random_runs(25_572)
    curves = fit_runs(paths.take(np.arange(70)))
    return float(np.abs(assign(paths, curves)[1] - ScipyKMeans(paths).assign(curves)[1]).max())
