"""Every choice that depends on the device, made in one place. None changes a result's meaning."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    """A CPU wants pieces that stay in cache; an accelerator wants few, large steps."""

    runs_per_tile: int
    """Runs of similar length that the Bézier kernels handle side by side."""
    samples_per_step: int
    """Samples of each of those runs that one step of a kernel's loop takes."""
    scatter_is_repeatable: bool
    """Whether sums by group may use scatter-add, whose order varies on a GPU."""


CPU = Tuning(
    runs_per_tile=512,
    samples_per_step=8,
    scatter_is_repeatable=True,
)
ACCELERATOR = Tuning(
    runs_per_tile=16384,
    samples_per_step=64,
    scatter_is_repeatable=False,
)


def tuning() -> Tuning:
    """The choices for JAX's default device."""
    import jax

    return CPU if jax.default_backend() == "cpu" else ACCELERATOR
