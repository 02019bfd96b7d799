"""Tables as people save them give the same match as a clean one."""

import gzip
import shlex

import numpy as np
import pandas as pd
import pytest

from jaxfoot import JaxfootError
from jaxfoot.tracking import read, summarise, write


def csv(table, **options):
    return table.to_csv(index=False, **options)


def clock(table, pattern):
    return table.assign(time=[pattern.format(int(t // 60), t % 60) for t in table.time])


SAVED = {
    "semicolons and decimal commas": lambda t: csv(t, sep=";", decimal=","),
    "quoted decimal commas": lambda t: csv(t, decimal=","),
    "tabs": lambda t: csv(t, sep="\t"),
    "bars": lambda t: csv(t, sep="|"),
    "byte-order mark and CRLF": lambda t: "\ufeff" + csv(t, lineterminator="\r\n"),
    "carriage returns": lambda t: csv(t, lineterminator="\r"),
    "upper case": lambda t: csv(t).upper(),
    "spaces": lambda t: csv(t).replace(",", " , "),
    "empty rows": lambda t: csv(t).replace("\n", "\n\n,,,,,,,,\n  \n", 30),
    "title": lambda t: "Team X v Team Y, half 1\n\n" + csv(t),
    "padded title": lambda t: "Export;;;;;;;;\n;;;;;;;;\n" + csv(t, sep=";", decimal=","),
    "shuffled": lambda t: csv(t.sample(frac=1, random_state=0)[t.columns[::-1]]),
    "index and unused columns": lambda t: t.assign(speed="fast").to_csv().replace("\n", ",,\n"),
    "mm:ss": lambda t: csv(clock(t, "{:02}:{:05.2f}")),
    "hh:mm:ss": lambda t: csv(clock(t, "00:{:02}:{:06.3f}")),
    "milliseconds": lambda t: csv(t.assign(time=t.time * 1000)).replace("time", "Time (ms)"),
    "units in the header": lambda t: csv(t).replace("x,y", "X [m],Y [m]"),
    "joined files": lambda t: csv(t[:500]) + csv(t[500:]),
    "named halves": lambda t: csv(t.assign(period="1st half")),
    "flags as words": lambda t: csv(t).replace("True", "yes").replace("False", "no"),
}


@pytest.mark.parametrize("way", SAVED)
def test_saved_as(way, clip, tmp_path, assert_same):
    (tmp_path / "m.csv").write_bytes(SAVED[way](clip).encode())
    assert_same(read(tmp_path / "m.csv"), read(clip))


def test_gzip(clip, tmp_path, assert_same):
    (tmp_path / "final[1].csv.gz").write_bytes(gzip.compress(csv(clip).encode()))
    match = read(tmp_path / "final[1].csv.gz")
    assert match.name == "final[1]"
    assert_same(match, read(clip))


def test_dataframe_types(clip, assert_same):
    numbers = pd.to_numeric(clip.player, errors="coerce")
    mixed = numbers.astype(object).where(numbers.notna(), "ball")
    for table in (
        clip.assign(player=numbers),
        clip.assign(player=mixed, team=clip.team.astype("category")),
        clip.assign(time=pd.to_timedelta((clip.time * 1000).round(), "ms")),
        clip.astype({"time": np.float32}).set_index(["period", "time"]),
        clip.convert_dtypes(),
    ):
        assert_same(read(table), read(clip))


def test_names_stay_as_written(scene, tmp_path):
    table = scene(1, home_Müller=(0, 0), home_007=(9, 9), home_7=(5, 5), away_7=(9, 0))
    table.to_csv(tmp_path / "m.csv", index=False)
    assert [p.id for p in read(tmp_path / "m.csv").players] == ["7", "007", "Müller", "7"]


def test_a_player_is_not_split_by_spelling_or_taken_for_the_ball(scene):
    table = scene(0.3, home_a=(0, 0), away_Ball=(9, 0), ball=(1, 1))
    table.loc[:2, "player"] = ["O'Né Jr", "O\u2019Né\u00a0Jr", "O'Ne\u0301 Jr\0"]
    assert [player.id for player in read(table).players] == ["O'Né Jr", "Ball"]


def shift(table, scale=(1, 1), offset=(0, 0)):
    return table.assign(x=(table.x + offset[0]) * scale[0], y=(table.y + offset[1]) * scale[1])


def clubs(table):
    return table.replace({"home": "Atlético", "away": "Köln"})


NEEDS_OPTIONS = {
    "--units cm": lambda t: shift(t, (100, 100)),
    "--units mm": lambda t: shift(t, (1000, 1000)),
    "--origin bottom-left": lambda t: shift(t, offset=(52.5, 34)),
    "--units cm --origin bottom-left": lambda t: shift(t, (100, 100), (52.5, 34)),
    "--units 0-1 --origin top-left": lambda t: shift(t, (1 / 105, -1 / 68), (52.5, -34)),
    "--units 0-100 --origin bottom-left": lambda t: shift(t, (100 / 105, 100 / 68), (52.5, 34)),
    "--home 'Atlético'": clubs,
}


@pytest.mark.parametrize("options", NEEDS_OPTIONS)
def test_the_refusal_gives_a_line_that_works(options, bare, cli, tmp_path, assert_same):
    table = bare[bare.time < 40]
    NEEDS_OPTIONS[options](table).to_csv(tmp_path / "my match.csv", index=False)
    status, _, message = cli("info", tmp_path / "my match.csv")
    line = message.splitlines()[-1]
    assert status == 2
    assert f"' {options} -o" in line
    assert cli(*shlex.split(line)[1:])[0] == 0
    assert_same(read(shlex.split(line)[-1]), read(table), metres=1e-4)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_other_encodings(encoding, clip, tmp_path, assert_same):
    clubs(clip).to_csv(tmp_path / "m.csv", index=False, encoding=encoding)
    with pytest.raises(JaxfootError, match=f"encoding='{encoding}'"):
        read(tmp_path / "m.csv")
    match = read(tmp_path / "m.csv", encoding=encoding, home="atlético")
    assert match.team_names == ("Atlético", "Köln")
    assert_same(match, read(clip))


def test_frames_need_a_rate(clip, assert_same):
    counted = clip.assign(frame=(clip.time * 10).round().astype(int))
    # A rate is suggested only where a clock of whole seconds shows it.
    for table, rate in (
        (counted.drop(columns="time"), "'HZ'"),
        (counted.assign(time=clip.time // 1), 10),
    ):
        with pytest.raises(JaxfootError, match=f"frame_rate={rate}"):
            read(table)
        assert_same(read(table, frame_rate=10), read(clip))


def test_wide_tables(clip, widen, assert_same):
    expected = read(clip)
    assert_same(read(widen(clip, "{}_{}".format)), expected)
    assert_same(read(widen(clubs(clip), "{}_{}".format), home="Atlético"), expected)
    assert_same(read(widen(clip, "{}_{}".format).assign(ball_v_x=1, home_4_v_y=2)), expected)
    with pytest.raises(JaxfootError, match="only one of its x and y"):
        read(widen(clip, "{}_{}".format).drop(columns="ball_y"))


def test_databallpy_export(real_data, assert_same):
    exported = read(real_data / "databallpy-export" / "tracking_data.parquet")
    assert_same(exported, read(real_data / "tracab.parquet"))


def test_frame_numbers_are_kept(clip, tmp_path):
    numbered = clip.assign(frame_id=(clip.time * 10).round().astype(int) + 5000)
    write(read(numbered.sample(frac=1, random_state=0)), tmp_path / "m.parquet")
    match = read(tmp_path / "m.parquet")
    assert match.frame.tolist() == list(range(5580, 5641))
    assert match.between(1, 60, 60).to_frame().frame.unique().tolist() == [5600]
    assert read(clip).frame is None


@pytest.mark.parametrize(
    ("column", "seen", "unseen"),
    [("is_detected", True, False), ("Estimated", 0, 1), ("visibility", "VISIBLE", "ESTIMATED")],
)
def test_a_flag_column_marks_estimates(column, seen, unseen, clip):
    match = read(clip.assign(**{column: np.where(clip.team == "away", unseen, seen)}))
    assert (match.filled == np.r_[False, match.team == 1][None]).all()
    summary = summarise(match)
    assert (summary["players_in_view"], summary["estimates"]) == (11, 11 * 61)
