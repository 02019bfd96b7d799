"""Bad input gets a JaxfootError that names the cause: never a traceback, a hang or a misreading."""

import contextlib
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jaxfoot import JaxfootError
from jaxfoot.synthetic import simulate
from jaxfoot.tracking import read, summarise, write


def with_cell(table, column, value, row=40):
    table = table.astype({column: object})
    table.loc[row, column] = value
    return table


FAULTS = {
    "no y column": lambda t: t.drop(columns="y"),
    "no time or team column": lambda t: t.drop(columns=["time", "team"]),
    "two columns called": lambda t: t.assign(X=0),
    "'abc', which is not a number": lambda t: with_cell(t, "x", "abc"),
    "both points and commas": lambda t: with_cell(t, "x", "1,5"),
    "thousands": lambda t: t.assign(x=[f"{round(100 * x):,}" for x in t.x]),
    "not a time": lambda t: with_cell(t, "time", "noon"),
    "limit is 4 hours": lambda t: with_cell(t, "time", 1e9),
    "stray timestamp": lambda t: with_cell(t, "time", 1e300),
    "period 1.5": lambda t: with_cell(t, "period", 1.5),
    "limit is 200": lambda t: t.assign(time=t.time / 60),
    "faster than anyone": lambda t: t.assign(player=_shuffled_ids(t)),
    "not in seconds": lambda t: t.assign(time=t.time * 1000),
    "swap the x and y": lambda t: t.assign(x=t.y, y=t.x),
    "more than two teams": lambda t: with_cell(t, "team", "hmoe"),
    "possession holds 'blue'": lambda t: with_cell(t, "possession", "blue"),
    "Write true or false": lambda t: with_cell(t, "in_play", "maybe"),
    "in_play has two values": lambda t: with_cell(t, "in_play", not t.in_play[40]),
    "is in two places": lambda t: pd.concat([t, t[:1].assign(x=3.21)]),
    "No player is seen": lambda t: t[t.team == "ball"],
    "header and no rows": lambda t: t[:0],
    "more than 300 identities": lambda t: t.assign(player=np.arange(len(t))),
}


def _shuffled_ids(table):
    rng = np.random.default_rng(0)
    return table.groupby(["time", "team"]).player.transform(lambda ids: rng.permutation(ids))


@pytest.mark.parametrize("cause", FAULTS)
def test_the_message_names_the_file_and_the_cause(cause, clip, tmp_path):
    FAULTS[cause](clip).to_csv(tmp_path / "bad.csv", index=False)
    with pytest.raises(JaxfootError, match=f"bad.csv.*{cause}"):
        read(tmp_path / "bad.csv")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("m.csv", None, "No such file"),
        ("m.csv", b"", "empty"),
        ("m.xlsx", b"PK\x03\x04", "spreadsheet"),
        ("m.parquet", b"PAR1 cut short", "damaged"),
        ("m.csv.gz", b"\x1f\x8b cut short", "damaged"),
        ("m.csv", b"time,team,player,x,y\n0,home,1,0,0\n0.1,ho", "Expected 5 columns"),
    ],
)
def test_unreadable_files(name, content, cause, tmp_path):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(JaxfootError, match=cause):
        read(tmp_path / name)


@pytest.mark.parametrize(
    "options",
    [
        {"units": "cm"},
        {"units": "0-1"},
        {"origin": "top-left"},
        {"pitch": (60, 40)},
        {"pitch": (10500, 6800)},
        {"units": "furlongs"},
        {"direction": "up"},
        {"frame_rate": 0},
        {"encoding": "morse"},
    ],
)
def test_wrong_options(options, clip):
    with pytest.raises(JaxfootError):
        read(clip, **options)


def test_a_column_of_lists(clip, tmp_path):
    clip.assign(player=[[1]] * len(clip)).to_parquet(tmp_path / "m.parquet")
    with pytest.raises(JaxfootError, match="player holds lists"):
        read(tmp_path / "m.parquet")


def test_a_corner_origin_that_only_shows_later(scene):
    paths = {f"home_{n}": lambda t, n=n: (5 + 4 * n + 2 * t, 5 + 2 * n + t) for n in range(8)}
    with pytest.raises(JaxfootError, match="origin='bottom-left'"):
        read(scene(30, **paths))


def test_two_halves_on_one_clock():
    table = simulate(minutes=8, frame_rate=2).match.to_frame()[
        ["period", "time", "team", "player", "x", "y"]
    ]
    with pytest.raises(JaxfootError, match="add a period column"):
        read(table.drop(columns="period"))
    table["time"] += 240 * (table.period - 1)
    assert read(table).home_direction == {1: 1, 2: -1}
    with pytest.raises(JaxfootError, match=r"change ends at about 240 s"):
        read(table.drop(columns="period"))


HEADER = ["period", "time", "team", "player", "x", "y", "goalkeeper", "possession", "in_play"]
ROWS = [
    ["1", f"{frame / 10}", team, player, f"{x + frame / 5}", "3", "0", "home", "1"]
    for frame in range(3)
    for team, player, x in (("home", "1", -40), ("away", "2", 9), ("ball", "", 0))
]
CELLS = st.one_of(
    st.sampled_from([*HEADER, "frame", "datetime", "z", "a_x", "a_y", "home", "ball", "anon_1"]),
    st.sampled_from(["", "nan", "inf", "-1", "1e308", "-1e39", "99:99", "2020-01-01", '"', "1,5"]),
    st.text(max_size=4),
    st.floats().map(str),
)


def read_or_refuse(source):
    with contextlib.suppress(JaxfootError):
        match = read(source)
        assert summarise(match)["frames"] > 0
        assert not np.isinf(match.positions).any()
        assert (np.diff(match.time)[np.diff(match.period) == 0] > 0).all()


@pytest.mark.filterwarnings("error")
@settings(max_examples=250)
@given(st.lists(st.tuples(st.integers(-1, 9), st.integers(0, 8), CELLS), max_size=5), st.booleans())
def test_fuzzed_cells(tmp_path, edits, as_frame):
    table = np.array([HEADER, *ROWS], object)
    for row, column, text in edits:
        table[slice(1, None) if row < 0 else row, column] = text
    (tmp_path / "m.csv").write_text("\n".join(map(",".join, table)), encoding="utf-8")
    read_or_refuse(pd.DataFrame(table[1:], columns=table[0]) if as_frame else tmp_path / "m.csv")


@pytest.mark.parametrize("name", ["m.csv", "m.parquet"])
@settings(max_examples=150)
@given(st.floats(0, 1), st.binary(max_size=6), st.integers(0, 6))
def test_fuzzed_bytes(tmp_path, name, where, new, removed):
    text = "\n".join(map(",".join, [HEADER, *ROWS]))
    (tmp_path / "m.csv").write_text(text)
    write(read(pd.read_csv(io.StringIO(text))), tmp_path / "m.parquet", overwrite=True)
    content = (tmp_path / name).read_bytes()
    at = int(where * len(content))
    (tmp_path / name).write_bytes(content[:at] + new + content[at + min(removed, len(new) + 1) :])
    read_or_refuse(tmp_path / name)
