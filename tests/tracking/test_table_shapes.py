"""Tables in the shapes that other tools give them."""

import gzip

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from jaxfoot import JaxfootError
from jaxfoot.tracking import HOME, limits, read, summarise


def ball_as(table, team, player, **columns):
    is_ball = table.team == "ball"
    marked = {name: np.where(is_ball, *values) for name, values in columns.items()}
    return table.assign(
        team=table.team.mask(is_ball, team), player=table.player.mask(is_ball, player), **marked
    )


def ball_beside(table, x="ball_x", y="ball_y"):
    ball = table[table.team == "ball"][["time", "x", "y"]].rename(columns={"x": x, "y": y})
    return table[table.team != "ball"].merge(ball)


BALLS = {
    "role": lambda t: ball_as(t, None, "-1", object_type=("ball", "player")),
    "role, with a player's id": lambda t: ball_as(t, "home", "4", Class=("sports ball", "person")),
    "a column of its own kind": lambda t: ball_as(t, "home", "0", obj_sort=("ball", "human")),
    "flag": lambda t: ball_as(t, "home", "0", is_ball=(1, 0)),
    "name": lambda t: ball_as(t, "-1", "55", name=("Ball", None)),
    "position": lambda t: ball_as(t, None, None, position=("BALL", None)),
    "Spanish": lambda t: ball_as(t, "Balón", "0"),
    "columns": ball_beside,
    "columns, shuffled": lambda t: ball_beside(t, "ballX", "ballY").sample(frac=1, random_state=0),
    "no team": lambda t: ball_as(t, None, "0"),
    "no player": lambda t: ball_as(t, "home", None),
    "a third team": lambda t: ball_as(t, "3", "0"),
    "changing ids": lambda t: ball_as(t, None, (100 + t.time // 1).astype(str)),
    "beside a referee": lambda t: pd.concat(
        [ball_as(t, None, "0"), t[t.team == "ball"].assign(team=None, player="9", x=t.x - 9, y=0)]
    ),
}


@pytest.mark.parametrize("way", BALLS)
def test_the_ball_is_found(way, play, assert_same):
    match = read(BALLS[way](play))
    assert_same(match, read(play))
    assert "repeated rows" not in match.dropped


@pytest.mark.parametrize("name", ["Ball_0", "ball_pos", "3_ball", "3_0", "puck"])
def test_the_ball_of_a_wide_table(name, play, widen, assert_same):
    table = widen(play).rename(columns={"ball_x": f"{name}_x", "ball_y": f"{name}_y"})
    assert_same(read(table), read(play))


def test_a_ball_that_passes_for_a_player_is_missed_aloud(play, assert_same):
    table = ball_as(play, "home", "99")
    assert any("No ball was found" in note for note in summarise(read(table))["notes"])
    assert_same(read(table, ball="99"), read(play))


def test_a_player_of_no_team_is_not_taken_for_the_ball(play):
    table = play[play.team != "ball"]
    match = read(table.assign(team=table.team.mask((table.team == "away") & (table.player == "6"))))
    assert np.isnan(match.ball).all()
    assert match.dropped == {"rows with no team": 201}


def test_roles_name_officials_and_goalkeepers(play):
    role = np.select([play.player == "4", play.player == "1"], ["referee", "goalkeeper"], "player")
    match = read(play.assign(role=role))
    assert match.dropped == {"rows of officials": 402}
    assert "goalkeeper" not in match.inferred


@pytest.mark.parametrize(
    ("x", "y", "metres"),
    [
        ("x (yd)", "y (yd)", 0.9144),
        ("X [ft]", "Y [ft]", 0.3048),
        ("x_cm", "y_cm", 0.01),
        ("pitch x in yards", "pitch y in yards", 0.9144),
    ],
)
def test_units_in_the_header(x, y, metres, play, widen, assert_same):
    scaled = play.assign(x=play.x / metres, y=play.y / metres)
    assert_same(read(scaled.rename(columns={"x": x, "y": y})), read(play), 1e-4, ())
    if x[0] == "x":
        wide = widen(scaled).rename(columns=lambda name: name + x[1:] * (name != "time"))
        assert_same(read(wide), read(play), 1e-4, ())


def test_a_unit_is_applied_once_and_never_mixed(play, assert_same):
    table = play.assign(x=play.x * 100, y=play.y * 100).rename(columns={"x": "x_cm", "y": "y_cm"})
    assert_same(read(table, units="cm"), read(play), 1e-4, ())
    with pytest.raises(JaxfootError, match="both cm and m"):
        read(table.rename(columns={"y_cm": "y_m"}))


@pytest.mark.parametrize(("name", "ticks"), [("Time (min)", 1 / 60), ("timestamp_us", 1e6)])
def test_units_of_time(name, ticks, play, assert_same):
    table = play.assign(time=play.time * ticks).rename(columns={"time": name})
    assert_same(read(table), read(play), labels=())


def test_a_video_pipeline(play, assert_same):
    table = play.assign(**{"x (px)": 1, "y (px)": 2, "video_x": 3, "video_y": 4})
    table = table.rename(columns={"x": "pitch_x", "y": "pitch_y", "player": "tracker_id"})
    assert_same(read(table), read(play))
    with pytest.raises(JaxfootError, match="no x or y column"):
        read(table.drop(columns=["pitch_x", "pitch_y"]))


def test_users_name_their_columns(play, cli, tmp_path, assert_same):
    names = {"time": "Zeit", "player": "Spieler, Nr", "x": "längs", "y": "quer"}
    play.rename(columns=names).assign(x=0, type="ball").to_csv(path := tmp_path / "m.csv")
    assert_same(read(path, columns=names | {"role": None}), read(play))
    option = ",".join(f"{what}={name}" for what, name in names.items()) + ",role="
    assert cli("import", path, "--columns", option, "-o", tmp_path / "m.parquet")[0] == 0
    assert_same(read(tmp_path / "m.parquet"), read(play))
    with pytest.raises(JaxfootError, match="names Uhr"):
        read(path, columns=names | {"time": "Uhr"})


def test_teams_merged_in_pandas(play, widen, assert_same):
    home, away = (
        widen(play[play.team != other]).assign(Period=1, Frame=np.arange(201))
        for other in ("away", "home")
    )
    merged = home.merge(away, on="Frame")
    assert {"Period_x", "time_y", "ball_x_y"} <= set(merged)
    assert_same(read(merged), read(play))
    with pytest.raises(JaxfootError, match="time_x and time_y disagree"):
        read(merged.assign(time_y=merged.time_y + 1))


@pytest.mark.parametrize("order", [[0, 1, 2], [1, 2, 0], [2, 1, 0]])
def test_a_header_of_several_rows(order, play, tmp_path, assert_same):
    table = play.pivot(index=["period", "time"], columns=["team", "player"], values=["x", "y"])
    table = table.reorder_levels(order, axis=1)
    (tmp_path / "m.csv").write_text("Cup final\n" + table.to_csv())
    for source in (tmp_path / "m.csv", table):
        assert_same(read(source), read(play))


def test_estimates_in_a_wide_table(play, widen):
    table = widen(play)
    match = read(table.assign(home_4_is_detected=table.time < 60))
    assert match.filled.sum() == match.filled[100:, 4].sum() == 101
    beside = ball_beside(play)
    assert read(beside.assign(ball_visible=beside.time < 60)).filled[:, 0].sum() == 101


@pytest.fixture
def numbered(bare, labelled, widen):
    """As kloppy exports it: players by their own ids, and possession by the clubs' ids."""
    table = bare.assign(possession=labelled.possession.map({"home": 9, "away": 4}))
    return widen(table[table.period == 1], lambda team, id: int(id) + 100 * (1 + (team == "away")))


def test_clubs_in_the_possession_column_are_told_by_who_is_at_the_ball(numbered, labelled):
    match = read(numbered, home_players=range(101, 115))
    assert match.team_names == ("9", "4")
    truth = labelled[labelled.period == 1].groupby("time").possession.first() == "home"
    assert ((match.possession == HOME) == truth).mean() > 0.95
    with pytest.raises(JaxfootError, match="seldom the one at the ball"):
        read(numbered, home_players=range(101, 112), home="4")
    with pytest.raises(JaxfootError, match=r"(?s)home='9'.*home='4'"):
        read(numbered.drop(columns=["ball_x", "ball_y"]), home_players=range(101, 112))


def test_a_mistyped_home_player_does_not_join_the_other_team(numbered):
    with pytest.raises(JaxfootError, match=r"10 play against 12.*no columns for 1O1"):
        read(numbered, home_players=["1O1", *range(102, 112)])


@pytest.mark.parametrize("jitter", [0, 0.002])
def test_sensors_with_their_own_clocks(jitter, play):
    rng = np.random.default_rng(0)
    sensor = play.groupby(["team", "player"]).ngroup()
    delay = rng.uniform(0.01, 0.09, 23)[sensor] + rng.uniform(-jitter, jitter, len(play))
    table = play.assign(time=(play.time + delay).round(4))
    match = read(table.sample(frac=1, random_state=0))
    np.testing.assert_array_equal(match.objects(), read(play).objects())
    assert match.frame_rate == pytest.approx(10, abs=0.01)
    assert (match.time >= table.time.groupby(play.time).max() - 2 * jitter - 1e-6).all()


def test_timestamps_anywhere_within_their_frame(play):
    delay = np.random.default_rng(0).integers(0, 9, len(play)) / 100
    match = read(play.assign(time=play.time + delay))
    np.testing.assert_array_equal(match.objects(), read(play).objects())


def test_a_dribbled_ball_with_no_team(play):
    carrier = play[(play.team == "home") & (play.player == "7")]
    ball = carrier.assign(team=None, player="0", x=carrier.x + 0.4)
    match = read(pd.concat([play[play.team != "ball"], ball]))
    np.testing.assert_allclose(match.ball, ball[["x", "y"]], atol=1e-4)


def test_a_ball_that_is_sampled_faster_than_the_players(play):
    slow = play[(play.team == "ball") | ((play.time * 10).round() % 2 == 0)]
    match = read(slow)
    np.testing.assert_array_equal(match.objects(), read(play).objects()[::2])
    assert match.dropped == {"samples between frames": 100}


def test_more_than_one_match_is_refused(play):
    later, others = (
        play.assign(time=play.time + 100),
        play.assign(player=play.player + "b", y=-play.y),
    )
    with pytest.raises(JaxfootError, match="2 matches, going by column game_id"):
        read(pd.concat([play.assign(game_id=1), later.assign(game_id=2)]))
    with pytest.raises(JaxfootError, match="44 players on the pitch"):
        read(pd.concat([play, others[others.team != "ball"]]))
    assert len(read(play.assign(match_id=7)).time) == 201


def test_latitude_and_longitude(play):
    degrees = play.assign(x=10 + play.x / 71_000, y=50 + play.y / 111_000)
    vest = degrees[(play.team == "home") & (play.player == "2")]
    for table in (degrees, vest, vest.rename(columns={"x": "Lon (deg)", "y": "Lat (deg)"})):
        with pytest.raises(JaxfootError, match="latitude and longitude"):
            read(table)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"frame": 0, "x": 1, "y": 2}\n{"frame": 1}', "JSON of no supported vendor"),
        ('[\n {\n "time": 0', "JSON of no supported vendor"),
        ("<?xml version='1.0'?>", "It is XML"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:0", "Git LFS"),
    ],
)
def test_text_that_is_no_table(content, cause, tmp_path):
    (tmp_path / "m.txt").write_text(content)
    with pytest.raises(JaxfootError, match=cause):
        read(tmp_path / "m.txt")


@pytest.mark.parametrize("name", ["m.csv", "m.csv.gz"])
def test_too_many_rows_are_refused_before_any_is_parsed(name, play, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "CELLS", 1000)
    monkeypatch.setattr("pyarrow.csv.open_csv", None)
    content = play.to_csv().encode()
    (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith("gz") else content)
    with pytest.raises(JaxfootError, match="limit of 1,000 rows"):
        read(tmp_path / name)


def test_any_frame_that_arrow_takes(clip, assert_same):
    class Frame:
        """As polars hands its text over: in views, plain or in categories."""

        def __arrow_c_stream__(self, requested_schema=None):
            table = pa.Table.from_pandas(clip).to_pydict()
            team = pa.array(table["team"]).dictionary_encode()
            table["team"] = pa.DictionaryArray.from_arrays(
                team.indices.cast(pa.uint32()), team.dictionary.cast(pa.string_view())
            )
            table["player"] = pa.array(table["player"], pa.string_view())
            return pa.table(table).__arrow_c_stream__()

    assert_same(read(Frame()), read(clip))
