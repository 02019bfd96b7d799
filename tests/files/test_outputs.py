"""What an output may replace."""

import os
import shutil
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest
from matplotlib.figure import Figure

from jaxfoot import JaxfootError, runs
from jaxfoot.files import claim, kinds, write_figure, write_table

TESTS = Path(__file__).parents[1]
OLD_MATCH, OLD_RUNS = TESTS / "tracking/match-v1.parquet", TESTS / "runs/fixtures/runs-v1.parquet"
FORECAST = pd.DataFrame(
    [range(7)], columns=["period", "origin", "time", "team", "player", "x", "y"]
)


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def refused(*arguments, **options):
    try:
        claim(*arguments, **options)
    except JaxfootError as error:
        return error.shell
    return ""


@pytest.mark.parametrize("name", ["a.csv", "a.parquet"])
def test_a_table_replaces_its_own_kind_alone(name):
    write_table(FORECAST.assign(radius=1), claim(name, kinds.FORECAST))
    write_table(FORECAST, claim(name, kinds.FORECAST))
    assert "--overwrite" in refused(name, kinds.RUNS)
    assert refused(name, kinds.MATCH_TABLE)
    noted = FORECAST.assign(note="mine")
    noted.to_csv(name, index=False) if name.endswith("csv") else noted.to_parquet(name)
    assert refused(name, kinds.FORECAST)
    write_table(FORECAST, claim(name, kinds.FORECAST, overwrite=True))
    assert not refused(name, kinds.FORECAST)


def test_an_input_or_a_read_only_file_is_never_replaced():
    write_table(FORECAST, "a.csv")
    os.link("a.csv", "same.csv")
    assert "also an input" in refused("a.csv", kinds.FORECAST, ["same.csv"], overwrite=True)
    os.chmod("a.csv", 0o444)
    assert "read-only" in refused("a.csv", kinds.FORECAST, overwrite=True)


def test_a_file_that_appears_during_the_work_is_kept():
    output = claim("a.csv", kinds.FORECAST)
    Path("a.csv").write_text("mine")
    with pytest.raises(JaxfootError, match="already exists"):
        write_table(FORECAST, output)
    assert Path("a.csv").read_text() == "mine"


@pytest.mark.parametrize("name", ["a.png", "a.svg", "a.pdf"])
def test_a_picture_replaces_ours_alone(name):
    Figure((1, 1)).savefig(name, dpi=130)
    assert refused(name, kinds.PICTURE)
    write_figure(Figure((1, 1)), name, 50, overwrite=True)
    assert not refused(name, kinds.PICTURE)
    Figure((1, 1), facecolor="#F7F9F5").savefig(name, dpi=130)  # As version 0.1.0 drew a pitch.
    assert not refused(name, kinds.PICTURE)


def test_saved_runs_destroy_no_match_and_no_edited_runs():
    found = runs.load_runs(OLD_RUNS)
    shutil.copy(OLD_MATCH, "match.parquet")
    pd.read_parquet(OLD_RUNS).to_parquet("edited.parquet")
    for name in ("match.parquet", "edited.parquet"):
        with pytest.raises(JaxfootError, match="overwrite=True"):
            runs.save_runs(found, name)
    shutil.copy(OLD_RUNS, "old.parquet")
    for name in ("old.parquet", "old.parquet", "new.csv", "new.csv"):
        runs.save_runs(found, name)
    pq.write_table(pq.read_table("old.parquet").slice(1), "old.parquet")
    assert refused("old.parquet", kinds.RUNS)


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_a_match_is_replaced_only_by_its_command_from_its_input(name):
    for source, text in {"a": "one", "moved": "one", "b": "two"}.items():
        Path(source).write_text(text)
    table = pd.read_parquet(OLD_MATCH)
    write_table(table, claim(name, kinds.MATCH_TABLE, ["a"], command="fill"))
    assert claim(name, kinds.MATCH_TABLE, ["moved"], command="fill").check()
    assert refused(name, kinds.MATCH_TABLE, ["b"], command="fill")
    assert refused(name, kinds.MATCH_TABLE, ["a"], command="import")
    Path("a").write_text("changed")
    assert not claim(name, kinds.MATCH_TABLE, ["a"], command="fill").check()
    if name.endswith("csv"):
        Path(name).write_text(Path(name).read_text().replace("home", "away", 1))
    else:
        pq.write_table(pq.read_table(name), name)
    assert refused(name, kinds.MATCH_TABLE, ["moved"], command="fill")
