"""Other ways to tune an accelerator, and the trial that picks between them."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import jax

from bench.measuring import fastest
from jaxfoot.forecast.batching import in_threads
from jaxfoot.kernels.devices import tuned
from jaxfoot.runtime import CORES
from jaxfoot.testing.timing import Side

_ONE_GRAPH = (
    ("xla_gpu_enable_command_buffer", "FUSION,CUBLAS,CUBLASLT,CUDNN,CUSTOM_CALL,CONDITIONAL,WHILE"),
    ("xla_gpu_graph_min_graph_size", 1),
)
_LIBRARY_PRODUCTS = ("xla_gpu_enable_triton_gemm", False), ("xla_gpu_enable_cublaslt", True)
CANDIDATES: dict[str, dict[str, Any]] = {
    "as shipped": {},
    "on the accelerator": {"small_network_on_host": False},
    "one command buffer": {"compiler_options": _ONE_GRAPH},
    "cuBLASLt": {"compiler_options": _ONE_GRAPH + _LIBRARY_PRODUCTS},
    "Triton": {"compiler_options": (*_ONE_GRAPH, ("xla_gpu_triton_gemm_any", True))},
    "narrow heads": {"compiler_options": _ONE_GRAPH, "narrow_heads": True},
    "plain attention": {"compiler_options": _ONE_GRAPH, "summed_attention": False},
}
"""Changes to `kernels.devices.ACCELERATOR`."""


class Pick(NamedTuple):
    best: Side | None
    trials: dict[str, float | str]
    """Each candidate's seconds, or why it could not run."""


def under(name: str, job: Callable[[], Side]) -> Side:
    """The job with a candidate's changes, in whichever thread it is called."""
    changes = CANDIDATES[name] and CANDIDATES["on the accelerator"] | CANDIDATES[name]
    with tuned(**changes):
        side = job()

    def call() -> object:
        with tuned(**changes):
            return side.call()

    return replace(side, label=name, call=call)


def pick(
    jobs: dict[str, tuple[Callable[[], Side], Iterable[str]]], seconds: float
) -> dict[str, Pick]:
    """Each job's fastest candidate. All compile side by side, and then run in turns."""
    sides = {job: [under(name, make) for name in names] for job, (make, names) in jobs.items()}
    in_threads(_warm_if_it_runs, (side for each in sides.values() for side in each), CORES)
    picks = {}
    for job, each in sides.items():
        try:
            picks[job] = Pick(*fastest(each, seconds))
        except RuntimeError as error:  # A batch may be too large for the card, for one.
            picks[job] = Pick(None, {"every candidate": str(error)})
    return picks


def _warm_if_it_runs(side: Side) -> None:
    with suppress(Exception):  # `fastest` tries it again, and reports the error.
        side.warm()


def launches(side: Side, folder: Path) -> dict[str, int]:
    """What one call asks of the device. Its trace stays in the folder, for XProf or Perfetto.

    A call that is replayed whole has one graph launch and no kernel launches.
    """
    with jax.profiler.trace(folder):
        side.call()
    newest = max(folder.rglob("*.xplane.pb"), key=lambda path: path.stat().st_mtime)
    return count_events(jax.profiler.ProfileData.from_file(str(newest)).planes)


def count_events(planes: Iterable[Any]) -> dict[str, int]:
    on_device, on_host = [], []
    for plane in planes:
        for line in plane.lines:
            if plane.name.startswith("/host"):
                on_host += [event.name for event in line.events]
            elif line.name.startswith("Stream"):  # The other lines repeat these events.
                on_device += [event.name for event in line.events]
    copies = sum(name.startswith("Mem") for name in on_device)
    return {
        "kernels": len(on_device) - copies,
        "copies": copies,
        "graph launches": sum("GraphLaunch" in name for name in on_host),
        "kernel launches": sum("LaunchKernel" in name for name in on_host),
    }
