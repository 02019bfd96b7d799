"""What a service or a slip of the hand brings: threads, no home, odd paths and wrong files."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

import jaxfoot
from jaxfoot import JaxfootError, runs


def test_threads_share_a_model(bundled, short_match_file):
    def forecast(at):
        return bundled.forecast(short_match_file, at=at).positions

    times = range(10, 50, 5)
    with ThreadPoolExecutor(4) as threads:
        together = list(threads.map(forecast, times))
    for at, positions in zip(times, together, strict=True):
        np.testing.assert_array_equal(positions, forecast(at))


def test_a_home_that_cannot_be_written_costs_only_the_cache(short_match_file, tmp_path):
    environment = {k: v for k, v in os.environ.items() if "CACHE" not in k}
    command = ["forecast", short_match_file, "--at", "30", "--model", "velocity", "-o", "new/a.csv"]
    done = subprocess.run(
        [sys.executable, "-m", "jaxfoot", *command],
        cwd=tmp_path,
        env=environment | {"HOME": str(short_match_file)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0
    assert "cache" not in done.stderr
    assert len(pd.read_csv(tmp_path / "new" / "a.csv")) > 0


@pytest.mark.parametrize("folder", ["file", "loop", "x" * 300, "~"], ids=lambda name: name[:4])
def test_an_impossible_path_is_one_message(folder, cli, short_match_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").touch()
    (tmp_path / "loop").symlink_to("loop")
    for command in (
        ["import", short_match_file, "-o", f"{folder}/a.parquet"],
        ["runs", "detect", f"{folder}/no-such-match.csv", "-o", "a.csv"],
        ["evaluate", short_match_file, "--model", folder],
    ):
        status, _, message = cli(*command)
        assert (status, message.count("Error: ")) == (2, 1)
    assert {path.name for path in tmp_path.iterdir()} == {"file", "loop"}


def test_our_own_outputs_are_not_taken_for_matches(cli, short_match, tmp_path):
    runs.save_runs(runs.detect(short_match), tmp_path / "runs.parquet")
    (tmp_path / "plot.png").write_bytes(b"\x89PNG\r\n")
    assert "It holds runs" in cli("info", tmp_path / "runs.parquet")[2]
    assert "It is a picture" in cli("info", tmp_path / "plot.png")[2]


def test_saved_runs_edited_elsewhere(short_match, tmp_path):
    found, path = runs.detect(short_match), tmp_path / "runs.parquet"
    runs.save_runs(found, path)
    table = pd.read_parquet(path)
    table[table.off_ball].to_parquet(path)
    filtered = runs.load_runs(path)
    pd.testing.assert_frame_equal(filtered.table, found.off_ball().table)
    np.testing.assert_array_equal(filtered.paths.points, found.off_ball().paths.points)

    table.drop(columns="side").to_parquet(path)
    with pytest.raises(JaxfootError, match="lost the columns side"):
        runs.load_runs(path)
    pq.write_table(pq.read_table(path).replace_schema_metadata(None), path)
    with pytest.raises(JaxfootError, match="dropped jaxfoot's metadata"):
        runs.load_runs(path)


def test_a_feed_may_say_none_but_not_three_coordinates():
    live = jaxfoot.Live(jaxfoot.load("velocity"), {1: 1})
    with pytest.raises(JaxfootError, match="ball is at"):
        live.push(1, 0.0, {"ball": (1, 2, 0.3)}, "home")
    for frame in range(60):
        seen = {"ball": (frame / 10, 0), "home:7": None, "away:2": (None, None)}
        forecast = live.push(1, frame / 10, seen, "home")
    assert set(forecast.to_frame().player) == {"ball"}
