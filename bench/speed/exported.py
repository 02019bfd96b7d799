"""`python -m bench exported`: the latency of exported models, each runtime in its own process."""

import argparse
import json
import os
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import jax
import numpy as np

from bench.measuring import progress
from bench.speed.tables import duration, table
from jaxfoot.forecast import Model, load, save
from jaxfoot.forecast.export.check import TOLERANCE_METRES
from jaxfoot.models import Paper, Scene
from jaxfoot.runtime import CORES
from jaxfoot.testing.latency import complete_scenes, with_timing_weights
from jaxfoot.testing.timing import ROUNDS, Side, take_turns

Forecaster = Callable[[Scene], np.ndarray]


def in_onnx_runtime(folder: Path) -> Forecaster:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = CORES
    session = onnxruntime.InferenceSession(folder / "x.onnx", options, ["CPUExecutionProvider"])
    return lambda scenes: session.run(None, scenes._asdict())[0]


def in_openvino(folder: Path) -> Forecaster:
    sys.modules["openvino.tools.ovc"] = None  # Its converter would report the import.
    import openvino

    precision = {"INFERENCE_PRECISION_HINT": "f32"}
    model = openvino.Core().compile_model(folder / "x.onnx", "CPU", precision)
    return lambda scenes: model(scenes._asdict())[0]


def as_stablehlo(folder: Path) -> Forecaster:
    call = jax.jit(jax.export.deserialize(bytearray((folder / "x.stablehlo").read_bytes())).call)
    return lambda scenes: np.asarray(call(*scenes)[0])


def in_jaxfoot(folder: Path) -> Forecaster:
    model = load(folder / "model")
    return lambda scenes: model.predict(scenes).positions[:, :, -model.protocol.horizon :]


RUNTIMES = {
    "ONNX Runtime": in_onnx_runtime,
    "OpenVINO": in_openvino,
    "StableHLO in JAX": as_stablehlo,
    "jaxfoot": in_jaxfoot,
}


@cache
def opened(runtime: str, folder: Path) -> Forecaster:
    return RUNTIMES[runtime](folder)


def one_turn(runtime: str, folder: Path, scenes: Scene, seconds: float) -> tuple[list, np.ndarray]:
    """In the runtime's process: the seconds that each call took, and the forecast."""
    forecast = opened(runtime, folder)
    take_turns([side := Side(runtime, lambda: forecast(scenes))], seconds, rounds=1)
    return side.samples, forecast(scenes)


def measure(
    workers: dict[str, ProcessPoolExecutor], folder: Path, scenes: Scene, seconds: float
) -> dict[str, float]:
    samples, forecasts = {runtime: [] for runtime in workers}, {}
    for _ in range(ROUNDS):
        for runtime, worker in workers.items():
            turn = worker.submit(one_turn, runtime, folder, scenes, seconds / ROUNDS)
            taken, forecasts[runtime] = turn.result()
            samples[runtime] += taken
    for runtime, forecast in forecasts.items():
        np.testing.assert_allclose(
            forecast, forecasts["jaxfoot"], 0, TOLERANCE_METRES, False, runtime
        )
    return {runtime: median(taken) for runtime, taken in samples.items()}


def main(arguments: list[str]) -> None:
    models: dict[str, Callable[[], Model]] = {
        "fast": load,
        "paper": lambda: with_timing_weights(Paper()),
    }
    parser = argparse.ArgumentParser(prog="python -m bench exported", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=models, default=models)
    parser.add_argument("--batch", nargs="+", type=int, default=[1, 32])
    parser.add_argument("--seconds", type=float, default=2.0, help="of calls for each figure")
    parser.add_argument("--json", type=Path, help="also write the rows to this file")
    options = parser.parse_args(arguments)
    rows: list[dict[str, Any]] = []
    with TemporaryDirectory() as scratch, ExitStack() as stack:
        workers = {
            runtime: stack.enter_context(ProcessPoolExecutor(1, get_context("spawn")))
            for runtime in RUNTIMES
        }
        for name in options.only:
            model, folder = models[name](), Path(scratch, name)
            save(model, folder / "model")
            for suffix in ("onnx", "stablehlo"):
                model.export(folder / f"x.{suffix}")
            for batch in options.batch:
                progress(f"{name}, a batch of {batch}...")
                scenes = complete_scenes(model.network, batch, model.protocol.usual_agents)
                seconds = measure(workers, folder, scenes, options.seconds)
                rows.append({"model": name, "batch": batch, "seconds": seconds})
    lines = [[f"`{x['model']}`", x["batch"], *map(duration, x["seconds"].values())] for x in rows]
    print(table(["Model", "Scenes", *RUNTIMES], lines))
    if options.json:
        options.json.write_text(json.dumps(rows, indent=2) + "\n")
