"""Every choice that depends on the device, made in one place. None changes a result's meaning."""

from dataclasses import dataclass

import jax

from jaxfoot.runtime import CORES

COMPILER_OPTIONS = {"xla_cpu_prefer_vector_width": 512}
"""For the outermost `jit` around a network. XLA would use half of an AVX-512 register."""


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
    summed_attention: bool
    """Whether attention with a few small heads is products and sums that fuse."""
    calls_at_once: int
    """Host threads that each forecast scenes of their own."""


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
    summed_attention=False,
    calls_at_once=CORES,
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
    summed_attention=True,
    calls_at_once=1,
)


def tuning() -> Tuning:
    """The choices for JAX's default device."""
    return CPU if jax.default_backend() == "cpu" else ACCELERATOR
