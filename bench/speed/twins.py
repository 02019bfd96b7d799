"""`python -m bench twins`: what each tuned twin gains over its plain function, end to end."""

import argparse
from collections.abc import Callable
from contextlib import nullcontext

import jax

from bench.measuring import progress
from bench.speed import ours
from bench.speed.control import control_pair
from bench.speed.runs import assign_pair
from bench.speed.tables import duration, table, times
from jaxfoot import kernels
from jaxfoot.models import Baller2vec, Fast, Paper
from jaxfoot.runtime import tune_cpu
from jaxfoot.testing.timing import Side, take_turns

JOBS: dict[str, Callable[[], Side]] = {
    "`paper`, one scene": lambda: ours.forecasting("", Paper(), 1, 21),
    "`paper`, 32 scenes": lambda: ours.forecasting("", Paper(), 32, 21),
    "`paper`, a training step": lambda: ours.training(
        "", Paper(), 32, task="mp", optimizer="adamw"
    ),
    "`fast`, one scene": lambda: ours.forecasting("", Fast(), 1, 21),
    "`fast`, 256 scenes": lambda: ours.forecasting("", Fast(), 256, 21),
    "`fast`, a training step": lambda: ours.training("", Fast(), 32),
    "baller2vec++, one scene": lambda: ours.forecasting("", Baller2vec(), 1, 21),
    "`assign`": lambda: Side("", assign_pair(False)[0]),
    "`control`": lambda: Side("", control_pair(False)[0]),
}
ON_CPU = [
    ("narrow_heads", "`paper`, one scene"),
    ("narrow_heads", "`paper`, 32 scenes"),
    ("narrow_heads_gradient", "`paper`, a training step"),
    ("hashed_dropout", "`paper`, a training step"),
    ("turned_weights", "`paper`, a training step"),
    ("few_heads", "`fast`, one scene"),
    ("few_heads", "`fast`, 256 scenes"),
    ("cached_attention", "baller2vec++, one scene"),
    ("unfused", "`paper`, one scene"),
    ("unfused", "`assign`"),
    ("unfused", "`control`"),
    ("unrolled_players", "`control`"),
]
ON_ACCELERATOR = [
    ("summed_attention", "`fast`, a training step"),
    ("hashed_dropout", "`paper`, a training step"),
    ("cached_attention", "baller2vec++, one scene"),
]


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="python -m bench twins", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=kernels.TWINS, default=kernels.TWINS)
    chosen = parser.parse_args(arguments).only
    tune_cpu()
    rows = []
    for twin, job in ON_CPU if ours.on_cpu() else ON_ACCELERATOR:
        if twin in chosen:
            progress(f"{twin}: {job}...")
            tuned, plain = (_seconds(job, off) for off in (None, twin))
            rows.append([f"`{twin}`", job, duration(plain), duration(tuned), times(plain / tuned)])
    print(table(["Twin", "Job", "Without", "With", "Gain"], rows))


def _seconds(job: str, off: str | None) -> float:
    """JAX keeps one trace of a function, so the two versions cannot take turns."""
    jax.clear_caches()
    with kernels.without(off) if off else nullcontext():
        take_turns([side := JOBS[job]()], seconds=3, rounds=3)
    return side.median_s
