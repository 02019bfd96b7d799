"""The ways another runtime could do each row. The suite tries them all and keeps the fastest."""

from contextlib import ExitStack
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import jax
import numpy as np

from bench.opponents.problem import COMPILED, EAGER
from bench.opponents.processes import StillWorker
from bench.opponents.remote import Job, RemoteSide
from bench.opponents.translation import problem_for
from bench.speed.ours import on_cpu, weights_for
from jaxfoot.models import Paper, Scene
from jaxfoot.runtime import CORES
from jaxfoot.testing.latency import complete_scenes
from jaxfoot.testing.timing import Side
from jaxfoot.training.settings import Settings

RUNTIMES = {
    "ONNX Runtime": ("onnxruntime", "bench.opponents.onnx_runtime:forecasting"),
    "OpenVINO": ("openvino", "bench.opponents.open_vino:forecasting"),
}


class Peers(ExitStack):
    """Candidates for one network. Closing it ends their processes and removes their files."""

    def __init__(self, network: Paper, agents: int, compiled: bool, cores: int = CORES) -> None:
        super().__init__()
        self.network, self.agents, self.compiled, self.cores = network, agents, compiled, cores
        self.folder = Path(self.enter_context(TemporaryDirectory(prefix="jaxfoot-peers-")))
        self.workers: dict[str, StillWorker] = {}
        self.export_seconds: dict[Path, float] = {}

    def forecasting(self, count: int) -> list[Side]:
        """From `count` scenes on the host to their forecasts. Each is checked against ours."""
        if not on_cpu():
            from bench.opponents import torch_gpu

            return torch_gpu.forecasting(
                problem_for(self.network, count, self.agents), self.compiled
            )
        expected, streams = self.our_forecasts(count), min(self.cores, count)
        sides = [self.in_pytorch(expected, EAGER, min(count, 4))]
        if self.compiled:
            sides.append(self.in_pytorch(expected, COMPILED, 1))
        sides += [self.exported(expected, runtime, streams) for runtime in RUNTIMES]
        return [*sides, self.exported(expected, "OpenVINO", streams, stock=True)]

    def training(self, batch: int) -> list[Side]:
        """A step in PyTorch: gradient with dropout, clipping and fused AdamW on a ready batch."""
        if not on_cpu():
            from bench.opponents import torch_gpu

            problem = problem_for(self.network, batch, self.agents)
            return torch_gpu.training(problem, Settings().clip, self.compiled)
        # torch.compile takes minutes over a step on a CPU, and the step is slower than eager.
        processes = min(self.cores, batch)
        shared_out = [self.stepping(batch, EAGER, 2, processes)] if processes > 1 else []
        return [self.stepping(batch, EAGER, 4, 1), *shared_out]

    def our_forecasts(self, count: int) -> np.ndarray:
        variables = {"params": weights_for(self.network)}
        scenes = zip(*complete_scenes(self.network, count, self.agents), strict=True)
        return np.stack([self._apply(variables, Scene(*scene)) for scene in scenes])

    def in_pytorch(self, expected: np.ndarray, mode: str, chunk: int) -> Side:
        count, settings = len(expected), {"mode": mode, "chunk": chunk}
        maker = "bench.opponents.torch_calls:forecasting"
        return RemoteSide(
            _label(f"PyTorch, {mode}", count, chunk),
            lambda: Job(self._worker("PyTorch"), maker, self._problem(count), settings),
            expected,
        )

    def exported(
        self, expected: np.ndarray, runtime: str, streams: int, chunk: int = 1, stock: bool = False
    ) -> Side:
        count, (package, maker) = len(expected), RUNTIMES[runtime]
        label = _label(runtime + ", stock attention" * stock, count, chunk)
        label += f", {streams} streams" * (streams > 1)

        def job() -> Job:
            for needed in package, "onnx", "onnxscript":
                if not find_spec(needed):
                    raise ModuleNotFoundError(f"{needed} is missing. Install jaxfoot[bench].")
            path, spent_s = self._export(chunk, stock)
            settings = {"path": path, "chunk": chunk, "cores": self.cores, "streams": streams}
            # Each has a pool of threads, which would spin while the next was timed.
            worker = self._worker(f"{label}, {count}")
            return Job(worker, maker, self._problem(count), settings, spent_s, keeps_buffers=True)

        return RemoteSide(label, job, expected)

    def stepping(self, batch: int, mode: str, chunk: int, processes: int) -> Side:
        label = _label(f"PyTorch, {mode}", batch, chunk)
        settings: dict[str, Any] = {"mode": mode, "chunk": chunk, "clip": Settings().clip}
        owner, maker = "PyTorch", "bench.opponents.torch_calls:training"
        if processes > 1:
            label += f", {processes} processes"
            settings["processes"] = processes
            owner, maker = label, "bench.opponents.torch_cores:Training"
        return RemoteSide(
            label, lambda: Job(self._worker(owner), maker, self._problem(batch), settings)
        )

    @cached_property
    def _apply(self) -> Any:
        """Not the call that is timed, which would then seem to need no compiling."""
        return jax.jit(self.network.apply)

    def _worker(self, owner: str) -> StillWorker:
        if owner not in self.workers:
            self.workers[owner] = StillWorker()
            self.callback(self.workers[owner].close)
        return self.workers[owner]

    def _problem(self, count: int) -> str:
        path = self.folder / f"{count}.npz"
        if not path.exists():
            problem_for(self.network, count, self.agents).save(path)
        return str(path)

    def _export(self, chunk: int, stock: bool) -> tuple[str, float]:
        path = self.folder / f"{chunk}{'-stock' * stock}.onnx"
        if path not in self.export_seconds:
            settings = {"chunk": chunk, "stock": stock, "path": str(path)}
            maker = "bench.opponents.torch_export:exporting"
            job = Job(self._worker("export"), maker, self._problem(chunk), settings)
            self.export_seconds[path] = RemoteSide("export", lambda: job).warm().first_s
        return str(path), self.export_seconds[path]


def _label(name: str, count: int, chunk: int) -> str:
    return f"{name}, {chunk} at a time" if chunk < count else name
