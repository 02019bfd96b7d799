"""The ways PyTorch could do each row on a GPU, where it shares our process."""

from collections.abc import Callable
from functools import cache, partial

import jax
import torch

from bench.opponents import torch_calls
from bench.opponents.problem import COMPILED, EAGER, GRAPHED, Problem
from bench.speed.ours import steps_per_call
from jaxfoot.errors import JaxfootError
from jaxfoot.kernels.devices import tuning
from jaxfoot.testing.timing import Side


@cache
def device() -> str:
    """The one JAX uses, with the same precision of float32 products."""
    if not torch.cuda.is_available():
        raise JaxfootError(
            f"JAX runs on {jax.default_backend()}, but this PyTorch has no CUDA. "
            "Install a CUDA build, or set JAX_PLATFORMS=cpu."
        )
    torch.set_float32_matmul_precision("high")  # TF32, which is JAX's default.
    return "cuda"


def forecasting(problem: Problem, compiled: bool) -> list[Side]:
    prepare = partial(torch_calls.forecasting, problem, chunk=problem.count, device=device())
    return _candidates(prepare, compiled)


def training(problem: Problem, clip: float, compiled: bool) -> list[Side]:
    settings = {"chunk": problem.count, "clip": clip, "device": device()}
    settings |= {"mixed": tuning().precision == "bfloat16", "steps": steps_per_call()}
    prepare = partial(torch_calls.training, problem, **settings)
    return _candidates(prepare, compiled, steps_per_call())


def _candidates(
    prepare: Callable[[str], Callable[[], object]], compiled: bool, repeats: int = 1
) -> list[Side]:
    def side(mode: str) -> Side:
        used = []

        @cache
        def prepared() -> Callable[[], object]:
            # A graph's replay allocates nothing, so memory is read from its preparation.
            torch.cuda.reset_peak_memory_stats()
            before, call = torch.cuda.memory_allocated(), prepare(mode)
            call()
            used.append(torch.cuda.max_memory_allocated() - before)
            return call

        return Side(f"PyTorch, {mode}", lambda: prepared()(), repeats, lambda: used[0])

    return [side(mode) for mode in ([EAGER, COMPILED, GRAPHED] if compiled else [EAGER])]
