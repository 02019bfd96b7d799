"""What a user changes in an imported table wins over its metadata, and the rest is remembered."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from jaxfoot import JaxfootError
from jaxfoot.tracking import Pitch, read, write
from jaxfoot.tracking.facts import ORIGINAL_KEY

EVERYTHING = {"direction", "goalkeeper", "possession", "in_play", "pitch"}


@pytest.fixture(scope="module")
def imported(simulated):
    """A match that came with no labels, with its clubs' names."""
    table = simulated.to_frame().iloc[:, :6].replace({"team": {"home": "Reds", "away": "Blues"}})
    table.attrs = {}
    return read(table, home="Reds")


@pytest.fixture
def table(imported, tmp_path):
    write(imported, tmp_path / "m.parquet")
    return pd.read_parquet(tmp_path / "m.parquet")


@pytest.mark.parametrize("has_record", [True, False], ids=["now", "version 0.1.0"])
def test_real_labels_and_names_win(has_record, table, simulated, tmp_path):
    if not has_record:
        del table.attrs[ORIGINAL_KEY]
    table["in_play"] = table.time % 20 < 12
    table["name"] = "Player " + table.player
    table.to_parquet(tmp_path / "edited.parquet")
    for source in (table, tmp_path / "edited.parquet"):
        match = read(source)
        assert match.inferred == EVERYTHING - {"in_play"}
        assert (match.in_play == (match.time % 20 < 12)).all()
        assert (match.players[3].name, match.team_names) == ("Player 4", ("Reds", "Blues"))


def test_what_the_first_version_inferred_is_not_taken_for_an_edit(scene):
    """It stopped play with the ball out at 4 s, and restarted it with everyone running at 11 s."""

    def runner(t):
        return np.interp(t, [0, 3, 10, 14], [0, 9, 10, 22]), 20

    table = read(
        scene(14, ball=lambda t: (5, np.interp(t, [0, 3, 10, 14], [10, 37, 37, 5])), home_2=runner)
    ).to_frame()
    del table.attrs[ORIGINAL_KEY]
    assert "in_play" in read(table.assign(in_play=~table.time.between(4, 11))).inferred
    assert "in_play" not in read(table.assign(in_play=~table.time.between(2.6, 10))).inferred


def test_cutting_or_shifting_a_table_does_not_make_its_labels_given(table, imported):
    part = read(table[(table.period == 2) & (table.time > 30)])
    assert part.inferred == EVERYTHING
    np.testing.assert_array_equal(part.possession, imported.between(2, 30.01).possession)
    assert read(table.assign(time=table.time + 2700)).inferred == EVERYTHING


def test_other_edits_win(table):
    assert read(table.assign(position="CB")).players[3].position == "CB"
    assert read(table.assign(number=table.player + "0")).players[3].number == 40
    assert "possession" not in read(table.assign(possession="away")).inferred
    for edit in ({"goalkeeper": table.player == "4"}, {"position": table.player.map({"4": "GK"})}):
        match = read(table.assign(**edit))
        assert "goalkeeper" not in match.inferred
        assert {match.players[i].id for i in np.flatnonzero(match.goalkeeper.any(0))} == {"4"}
    renamed = table.replace({"team": {"home": "Ajax", "away": "PSV"}}).drop(columns="possession")
    assert read(renamed, home="Ajax").team_names == ("Ajax", "PSV")


def test_swapped_sides_take_their_names_and_directions_along(table):
    match = read(
        table.assign(team=table.team.map({"home": "away", "away": "home", "ball": "ball"}))
    )
    assert (match.team_names, match.home_direction) == (("Blues", "Reds"), {1: -1, 2: 1})


def test_csv_keeps_names_and_what_was_inferred(imported, tmp_path, assert_same):
    players = tuple(
        replace(player, name=f"=Né {player.id}", number=int(player.id))
        for player in imported.players
    )
    match = replace(imported, players=players).take(slice(None, None, 4))
    write(match, tmp_path / "m.csv")
    columns = set(pd.read_csv(tmp_path / "m.csv"))
    assert "inferred_in_play" in columns
    assert columns.isdisjoint({"in_play", "possession", "goalkeeper"})
    again = read(tmp_path / "m.csv")
    assert_same(again, match, metres=1e-5)
    assert (again.players, again.team_names) == (players, ("Reds", "Blues"))
    assert again.inferred == EVERYTHING


def test_csv_keeps_what_was_given(clip, tmp_path):
    clip = clip.assign(possession=np.where(clip.time % 4 < 2, "home", "away"))
    write(first := read(clip, pitch=(104, 67), direction="left"), tmp_path / "m.csv")
    match = read(tmp_path / "m.csv")
    np.testing.assert_array_equal(match.possession, first.possession)
    assert (match.pitch, match.home_direction, match.inferred) == (Pitch(104, 67), {1: -1}, set())


@pytest.mark.parametrize("name", ["m.parquet", "m.csv"])
def test_the_radius_of_an_estimate_is_kept(name, clip, tmp_path):
    filled = (clip.team == "home") & (clip.player == "4")
    radius = np.where(clip.team == "ball", np.nan, 150.0 * filled)
    table = clip.assign(x=100 * clip.x, y=100 * clip.y, filled=filled, radius=radius)
    write(read(table, units="cm").between(1, 60), tmp_path / name)
    expected = np.zeros((41, 23))
    expected[:, 0], expected[:, 4] = np.nan, 1.5
    np.testing.assert_allclose(read(tmp_path / name).radius, expected, atol=1e-6)
    assert read(table.drop(columns="filled"), units="cm").radius is None


def test_a_flipped_bit_is_never_read_as_a_position(clip, tmp_path):
    write(read(clip), path := tmp_path / "m.parquet")
    content = path.read_bytes()
    for at in range(100, len(content) // 2, len(content) // 20):
        path.write_bytes(content[:at] + bytes([content[at] ^ 4]) + content[at + 1 :])
        with pytest.raises(JaxfootError, match="damaged"):
            read(path)


def test_import_replaces_only_its_own_result(clip, play, cli, tmp_path):
    clip.to_csv(tmp_path / "a.csv")
    play.to_csv(tmp_path / "b.csv")
    output = ["-o", tmp_path / "m.parquet"]
    assert [cli("import", tmp_path / f"{name}.csv", *output)[0] for name in "aab"] == [0, 0, 2]
    assert len(read(output[1]).time) == 61
    assert cli("import", tmp_path / "b.csv", *output, "--overwrite")[0] == 0
    assert len(read(output[1]).time) == 201
