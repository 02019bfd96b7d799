import json
import time
from dataclasses import replace

import numpy as np
import pytest

from bench.__main__ import main
from bench.measuring import fastest
from bench.speed import sampling
from bench.speed import suite as speed
from bench.speed.operations import forward_operations
from bench.speed.rows import median_run
from bench.speed.workload import QUICK
from jaxfoot.kernels.devices import CPU
from jaxfoot.models import Baller2vec, Fast, Paper
from jaxfoot.testing.latency import with_timing_weights
from jaxfoot.testing.timing import ROUNDS, Side, take_turns

SAMPLER = Baller2vec(2, 1, agents=2, width=8, heads=2, hidden=8, layers=1)
TINY = QUICK._replace(
    paper=Paper(width=8, heads=2, hidden=8),
    fast=Fast(width=8, heads=2, hidden=8, layers="s"),
    baller2vec=Baller2vec(width=8, heads=2, hidden=8, layers=1),
    sampler=lambda: with_timing_weights(SAMPLER),
    agents=3,
    seconds=0.001,
    batches=(1,),
    squads=(3,),
)


@pytest.mark.slow
def test_the_command_writes_rows_tables_and_charts(tmp_path, monkeypatch, capsys):
    pytest.importorskip("torch")
    # Beside other tests, PyTorch's threads would spin waiting for each other.
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setattr(speed, "QUICK", TINY)
    monkeypatch.setattr(speed, "tune_cpu", lambda: None)
    names = ["latency-paper", "train-fast", "fast-vs-baller2vec"]
    outputs = ["--json", str(tmp_path / "rows.json"), "-o", str(tmp_path)]
    main(["speed", "--quick", "--runs", "3", *outputs, "--only", *names, "sweeps"])

    rows = json.loads((tmp_path / "rows.json").read_text())
    assert [row["name"] for row in rows] == names
    for row in rows:
        assert row["ratio"] == pytest.approx(row["theirs_s"] / row["ours_s"])
        assert [row["lowest"], row["ratio"], row["highest"]] == sorted(row["ratios"])
        assert row["ours_p95_s"] >= row["ours_s"]
    printed = capsys.readouterr().out
    assert printed == (tmp_path / "speed.md").read_text()
    assert "Share of peak" in printed and "median of 3 runs" in printed
    assert rows[0]["theirs"] in rows[0]["trials"] and rows[0]["theirs"] in printed
    assert {path.name for path in tmp_path.glob("*.png")} == {"speed.png", "sweeps.png"}


def test_every_way_of_sampling_draws_the_same_twenty_futures(monkeypatch):
    monkeypatch.setattr(sampling, "tuning", lambda: replace(CPU, calls_at_once=2))
    (row,) = speed.measure(TINY._replace(baller2vec=SAMPLER), ["sample-vs-baller2vec"])["rows"]
    assert len(row["trials"]) == 2 and row["theirs"] in row["trials"]
    whole, shared = (side.call() for side in sampling.ways("", SAMPLER))
    assert whole.shape == (20, 2, 1, 2)
    np.testing.assert_allclose(whole, shared, atol=1e-4)


def test_rows_against_pytorch_are_skipped_without_it(monkeypatch, capsys):
    monkeypatch.setattr(speed, "find_spec", lambda name: None)
    assert speed.measure(TINY, ["latency-paper"])["rows"] == []
    assert "PyTorch is missing" in capsys.readouterr().err


def test_sides_take_turns_after_a_first_call_that_is_not_counted():
    calls = []
    sides = [Side(name, lambda name=name: calls.append(name)) for name in "ab"]
    take_turns(sides, seconds=0, rounds=3)
    assert "".join(calls) == "ab" * 4
    assert [len(side.samples) for side in sides] == [3, 3]


def test_the_fastest_opponent_is_kept_and_a_broken_one_is_named(monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(time, "perf_counter", lambda: clock[-1])

    def taking(seconds):
        return Side(f"{seconds} s", lambda: clock.append(clock[-1] + seconds))

    best, trials = fastest([taking(3), Side("broken", lambda: 1 / 0), taking(2)], seconds=0)
    assert (best.label, trials["3 s"]) == ("2 s", 3)
    assert "ZeroDivisionError" in trials["broken"]


def test_the_run_with_the_median_ratio_is_reported():
    mine, theirs = Side("ours", list), Side("theirs", list)
    times = iter(np.repeat([6, 2, 8, 4], ROUNDS))
    mine.turn, theirs.turn = lambda seconds: [2], lambda seconds: [next(times)]
    mine, theirs, ratios = median_run(mine, theirs, TINY._replace(runs=4))
    assert (mine.median_s, theirs.median_s, ratios) == (2, 4, [3, 1, 4, 2])


def test_papers_operations_are_those_counted_by_hand():
    d, hidden, past, future = 128, 384, 21 * 35, 21 * 25
    sab = 4 * d * d + 2 * d * hidden
    products = (3 * past + 3 * future) * sab + 2 * (past + future) * 2 * d * d
    ends = (past + future) * (5 * d + d * d) + future * (d * d + 2 * d)
    attention = 2 * d * (past * (35 + 35 + 21) + future * (2 * (25 + 35) + 21))
    assert forward_operations(Paper(), 21) == 2 * (products + ends + attention)
