import json
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest

from jaxfoot import JaxfootError
from jaxfoot.tracking import Pitch, Player, read, read_many, write

STORED = Path(__file__).with_name("match-v1.parquet")


def test_a_stored_match_comes_back_with_what_was_inferred(bare, tmp_path, assert_same):
    match = read(bare, direction="left", pitch=(104, 67))
    write(match, tmp_path / "m.parquet")
    for source in (
        tmp_path / "m.parquet",
        match.to_frame(),
        pd.read_parquet(tmp_path / "m.parquet"),
    ):
        again = read(source)
        assert_same(again, match)
        for name in ("pitch", "players", "inferred", "dropped", "notes", "team_names"):
            assert getattr(again, name) == getattr(match, name)


def test_edited_rows_overrule_the_metadata(simulated):
    table = simulated.to_frame()
    assert read(table.assign(x=-table.x)).home_direction == {1: -1, 2: 1}
    assert "possession" in read(table.drop(columns="possession")).inferred
    assert "99" in [player.id for player in read(table.replace({"player": {"4": "99"}})).players]


def test_format_version_1():
    match = read(STORED)
    assert match.positions.shape == (6, 23, 2)
    assert (match.pitch, match.home_direction) == (Pitch(104, 67), {2: -1})
    assert match.team_names == ("Reds", "Blues")
    assert match.players[0] == Player(0, "1", position="GK")
    assert match.goalkeeper.sum() == 12


@pytest.mark.parametrize(
    ("change", "message"),
    [({"version": 2, "new": 1}, "version 2.*Upgrade"), ({"pitch": {"length": -1}}, "damaged")],
)
def test_newer_and_damaged_metadata(change, message, tmp_path):
    table = pq.read_table(STORED)
    facts = json.loads(pq.read_metadata(STORED).metadata[b"jaxfoot"]) | change
    pq.write_table(
        table.replace_schema_metadata({"jaxfoot": json.dumps(facts)}), tmp_path / "m.parquet"
    )
    with pytest.raises(JaxfootError, match=message):
        read(tmp_path / "m.parquet")


def test_between_keeps_the_facts_of_the_whole_match(simulated):
    part = simulated.between(2, "0:10", 11)
    np.testing.assert_allclose(part.time, np.linspace(10, 11, 11))
    assert (part.players, part.home_direction) == (simulated.players, simulated.home_direction)
    for arguments, message in (((3,), "no period 3"), ((1, 500, 600), "runs from 0 to")):
        with pytest.raises(JaxfootError, match=message):
            simulated.between(*arguments)


def test_a_bad_file_does_not_cost_the_others(clip, tmp_path, capsys, caplog):
    paths = [tmp_path / name for name in ("a/m.csv", "lost.csv", "b/m.csv", "b/n.csv")]
    for path in paths[:1] + paths[2:]:
        path.parent.mkdir(exist_ok=True)
        clip.to_csv(path)
    batch = read_many([*paths, paths[0]])
    assert [match.name for match in batch] == ["a/m", "b/m", "n"]
    assert list(batch.failed) == [paths[1]]
    assert "lost.csv" in caplog.text
    assert capsys.readouterr() == ("", "")
    with pytest.raises(JaxfootError, match="1 of 4"):
        batch.raise_if_failed()
    with pytest.raises(JaxfootError, match="None of the 2"):
        list(read_many([paths[1], tmp_path / "gone.csv"]))


def test_a_copy_can_count_once(bare, tmp_path, caplog):
    halves = {"a": 1, "b": 2, "copy": 1}
    for name, period in halves.items():
        bare[bare.period == period].to_parquet(tmp_path / f"{name}.parquet")
    batch = read_many([tmp_path / f"{name}.parquet" for name in halves], distinct=True)
    assert ([match.name for match in batch], batch.failed) == (["a", "b"], {})
    assert "copy holds the same match as a" in caplog.text
