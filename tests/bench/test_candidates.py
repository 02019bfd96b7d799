"""The accelerator's trials, rehearsed on the CPU."""

from types import SimpleNamespace

import numpy as np
import pytest

from bench.speed import candidates, charts, gpu, ours
from bench.speed.rows import Table
from bench.speed.workload import QUICK
from jaxfoot.kernels import devices
from jaxfoot.models import Fast, Paper
from jaxfoot.testing.latency import with_timing_weights
from jaxfoot.testing.timing import Side

PAPER = Paper(history=3, horizon=2, agents=3, width=8, heads=8, hidden=8)
FAST = Fast(history=3, horizon=2, agents=3, width=8, heads=2, hidden=8, layers="s", scenarios=2)


def test_each_candidate_is_called_with_its_own_choices_and_a_failure_is_reported():
    def job():
        return Side("", lambda: 1 / devices.tuning().summed_attention)

    with devices.tuned(summed_attention=True):
        jobs = {"one": (job, ["plain attention", "as shipped"]), "none": (job, ["plain attention"])}
        picks = candidates.pick(jobs, seconds=0)
    assert picks["one"].best.label == "as shipped" and picks["none"].best is None
    assert "ZeroDivisionError" in picks["one"].trials["plain attention"]


def test_kernels_copies_and_launches_are_counted_apart():
    def plane(name, **lines):
        events = {line: [SimpleNamespace(name=x) for x in names] for line, names in lines.items()}
        lines = [SimpleNamespace(name=line, events=each) for line, each in events.items()]
        return SimpleNamespace(name=name, lines=lines)

    card = plane("/device:GPU:0", Stream=["MemcpyH2D", "gemm", "fusion"], Ops=["gemm"])
    host = plane("/host:CPU", python=["cuGraphLaunch", "PjitFunction"])
    counts = {"kernels": 2, "copies": 1, "graph launches": 1, "kernel launches": 0}
    assert candidates.count_events([card, host]) == counts


def test_a_row_that_names_its_winner_is_drawn(tmp_path):
    row = {"name": "latency-fast", "job": "one scene", "ours": "fast, cuBLASLt", "theirs": "x"}
    row |= {"ratio": 2, "ratios": [2], "ours_s": 1, "theirs_s": 2}
    results = {"rows": [row], "machine": {"hardware": "a card"}, "quick": False}
    charts.draw_ratios(results, tmp_path / "speed.png")
    assert (tmp_path / "speed.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.slow
def test_every_candidate_compiles_and_forecasts_alike(monkeypatch):
    monkeypatch.setattr(devices, "CPU", devices.ACCELERATOR)
    for network in PAPER, FAST:
        sides = [
            candidates.under(name, lambda network=network: ours.forecasting("", network, 1, 3))
            for name in candidates.CANDIDATES
        ]
        first, *others = (side.call().positions for side in sides)
        np.testing.assert_allclose(others, [first] * len(others), atol=1e-3)


@pytest.mark.slow
def test_the_trials_give_the_rows_their_winners(monkeypatch, tmp_path):
    monkeypatch.setattr(gpu, "TRIALS", {"latency-fast": ["as shipped", "cuBLASLt"]})
    monkeypatch.setattr(gpu, "THROUGHPUT_BATCHES", (2,))
    monkeypatch.setattr(gpu, "MANY_SAMPLES", 2)
    fast = FAST.clone(sampler_layers="")
    work = QUICK._replace(fast=fast, sampler=lambda: with_timing_weights(fast), agents=3)
    figures = gpu.tune(table := Table(work), tmp_path)
    assert not [name for name, figure in figures.items() if "failed" in str(figure)]
    assert table.sides["one scene", "fast"].label == f"fast, {figures['latency-fast: the fastest']}"
    assert figures["`fast` training in batches of 2: scenes a second"] > 0
    assert len(list(tmp_path.glob("trace-*"))) == 3


@pytest.mark.slow
def test_the_checks_against_the_cpu_run():
    params = ours.weights_for(FAST)
    assert gpu._forecast_gap(FAST, params) == gpu._gradient_gap(FAST, params) == 0
