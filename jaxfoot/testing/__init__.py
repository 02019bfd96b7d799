"""Property checks and a latency harness, for your own networks as for ours.

`jaxfoot.testing.strategies` has hypothesis strategies, and needs the `testing` extra.
"""

from importlib import import_module
from types import ModuleType

from jaxfoot.testing.latency import measure_latency
from jaxfoot.testing.properties import (
    assert_derivatives_correct,
    assert_ignores_absent_agents,
    assert_ignores_unknown_values,
    assert_mirror_symmetric,
    assert_no_future_leak,
    assert_permutation_equivariant,
    assert_samples_equivariant,
)
from jaxfoot.testing.randomised import random_model, random_scene, with_random_weights

__all__ = [
    "assert_derivatives_correct",
    "assert_ignores_absent_agents",
    "assert_ignores_unknown_values",
    "assert_mirror_symmetric",
    "assert_no_future_leak",
    "assert_permutation_equivariant",
    "assert_samples_equivariant",
    "measure_latency",
    "random_model",
    "random_scene",
    "with_random_weights",
]


def __getattr__(name: str) -> ModuleType:
    if name != "strategies":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module(f"{__name__}.strategies")
