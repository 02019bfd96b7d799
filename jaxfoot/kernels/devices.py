"""Every choice that depends on the device, made in one place. None changes a result's meaning."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any

import jax

from jaxfoot.runtime import CORES

SMALL_NETWORK = 500_000
"""Weights below which one scene is too little work to share out. `fast` has fewer, `paper` more."""


@dataclass(frozen=True)
class Tuning:
    """A CPU wants pieces that stay in cache; an accelerator wants few, large steps."""

    samples_per_slab: int
    """The Bézier kernels pad each run to a multiple of this many samples."""
    tiles_per_step: int
    """Tiles of runs whose bounds to every curve are held at once."""
    runs_per_step: int
    """Runs that are measured exactly against every curve at once; a power of two up to 8192."""
    split_fusions: bool
    """Whether kernels keep XLA from fusing their heavy loops with other work."""
    scatter_is_repeatable: bool
    """Whether sums by group may use scatter-add, whose order varies on a GPU."""
    scenes_per_chunk: int
    """Scenes that a network takes side by side, in forecasting and in training."""
    scenes_per_call: int
    """Scenes sent to the device at once when there are many to forecast."""
    samples_per_call: int
    """Futures that are drawn at once, over all the scenes of a call."""
    steps_per_dispatch: int
    """Training steps between two looks from the host."""
    precision: str
    """Of activations in training."""
    narrow_heads: bool
    """Whether attention with many narrow heads runs as elementwise loops, not matrix products."""
    few_heads: bool
    """The same for a few heads, where no gradient is taken."""
    summed_attention: bool
    """Whether attention with a few small heads is products and sums that fuse."""
    turned_weights: bool
    """Whether a training step takes its gradient by the transposes of the weight matrices."""
    calls_at_once: int
    """Host threads that each forecast scenes of their own."""
    compiler_options: tuple[tuple[str, Any], ...]
    """For the outermost `jit` around a network."""
    keeps_traces: bool
    """Whether the cache on disk holds traced programs as well as compiled ones."""
    small_network_options: tuple[tuple[str, Any], ...]
    """More compiler options, for the single forecast of a `SMALL_NETWORK`."""
    small_network_on_host: bool
    """Whether such a network forecasts a lone scene on the CPU, and not on the accelerator."""


CPU = Tuning(
    samples_per_slab=8,
    tiles_per_step=256,
    runs_per_step=64,
    split_fusions=True,
    scatter_is_repeatable=True,
    scenes_per_chunk=1,
    scenes_per_call=8,
    samples_per_call=20,
    steps_per_dispatch=10,
    precision="float32",
    narrow_heads=True,
    few_heads=True,
    summed_attention=False,
    turned_weights=True,
    calls_at_once=CORES,
    # XLA would use half of an AVX-512 register.
    compiler_options=(("xla_cpu_prefer_vector_width", 512),),
    keeps_traces=True,
    # Waking a second thread for half of a loop takes longer than the loop.
    small_network_options=(("xla_disable_hlo_passes", "cpu-parallel-task-assigner"),),
    small_network_on_host=False,
)
ACCELERATOR = Tuning(
    samples_per_slab=64,
    tiles_per_step=2048,
    runs_per_step=4096,
    split_fusions=False,
    scatter_is_repeatable=False,
    scenes_per_chunk=8192,
    scenes_per_call=512,
    samples_per_call=2000,
    steps_per_dispatch=50,
    precision="bfloat16",
    narrow_heads=False,
    few_heads=False,
    summed_attention=True,
    turned_weights=False,
    calls_at_once=1,
    compiler_options=(),
    keeps_traces=False,
    small_network_options=(),
    small_network_on_host=True,
)
_trial = ContextVar[Tuning | None]("trial", default=None)


def tuning() -> Tuning:
    """The choices for JAX's default device."""
    device = jax.default_device.value or jax.default_backend()
    return _trial.get() or (CPU if getattr(device, "platform", device) == "cpu" else ACCELERATOR)


@contextmanager
def tuned(**changes: Any) -> Iterator[None]:
    """Try other values for some fields of `Tuning`. Forecasts and training steps compile anew."""
    token = _trial.set(replace(tuning(), **changes))
    try:
        yield
    finally:
        _trial.reset(token)


def host_for_one_scene() -> Any:
    """The CPU, if it is to take a small network's lone scenes from the default device."""
    if tuning().small_network_on_host:
        with suppress(RuntimeError):  # JAX was told to leave the CPU out.
            return jax.local_devices(backend="cpu")[0]
    return None
