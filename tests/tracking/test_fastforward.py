"""Datasets of fast-forward-football, by a stand-in with the tables of its version 0.3."""

from datetime import timedelta
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from jaxfoot import JaxfootError
from jaxfoot.tracking import read, read_provider
from tests.tracking.vendor_formats import SIDES, Play, everyone, write

SYSTEMS = {
    "cdf": lambda x, y: (x, y),
    "tracab": lambda x, y: (100 * x, 100 * y),
    "kloppy": lambda x, y: (x / 105 + 0.5, 0.5 - y / 68),
    "opta": lambda x, y: (x / 1.05 + 50, y / 0.68 + 50),
    "sportvu": lambda x, y: (x + 52.5, 34 - y),
    "sportec:event": lambda x, y: (x + 52.5, y + 34),
}
FRAME = ["frame_id", "period_id", "timestamp", "ball_state", "ball_owning_team_id"]


def stand_in(layout="long", system="cdf", provider="secondspectrum", skip=0, **facts):
    play = Play()
    # TRACAB's rows name players by shirt.
    name = (lambda t, s: f"{SIDES[t]}_{s}") if provider == "tracab" else play.id
    rows = [
        (
            f.number,
            f.period,
            timedelta(seconds=f.time - skip / 25),
            "alive",
            "AB"[1 - f.home_ball],
            team,
            str(id),
            *SYSTEMS[system](*xy),
            0.0,
            seen,
        )
        for f in play.frames()
        if f.index >= skip
        for team, id, xy, seen in (
            ("ball", "ball", f.ball, None),
            ("officials", "official_REF_1", (0, 0), True),
            *(("AB"[t], name(t, s), f.at(t, s), s > 1) for t, s in everyone()),
        )
    ]
    table = pd.DataFrame(rows, columns=[*FRAME, "team_id", "player_id", *"xyz", "is_detected"])
    if provider != "skillcorner":
        table = table.drop(columns="is_detected")
    if layout == "wide":
        table = table.pivot(index=FRAME, columns="player_id", values=list("xyz"))
        table = table.set_axis([f"{id}_{axis}" for axis, id in table.columns], axis=1).reset_index()
    elif layout == "long_ball":
        ball = table[table.team_id == "ball"].set_index("frame_id")[list("xyz")].add_prefix("ball_")
        table = table[table.team_id != "ball"].join(ball, on="frame_id")
    about = {"provider": provider, "pitch_length": 105.0, "pitch_width": 68.0, "fps": 25.0}
    about |= {"coordinate_system": system, "orientation": "home_away"} | facts
    players = [
        {"team_id": "AB"[t], "player_id": str(play.id(t, s)), "jersey_number": s, "position": "UNK"}
        for t, s in everyone()
    ]
    return SimpleNamespace(
        tracking=pa.Table.from_pandas(table, preserve_index=False),
        metadata=pa.Table.from_pylist([about]),
        teams=pa.table({"team_id": ["A", "B", "officials"], "ground": ["home", "away", "home"]}),
        players=pa.Table.from_pylist(players),
        periods=pa.table({"period_id": [1, 2], "start_frame_id": [10_000, 100_000]}),
    )


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    return read_provider(write("sportec", tmp_path_factory.mktemp("own")), "sportec")


@pytest.mark.parametrize("system", SYSTEMS)
@pytest.mark.parametrize("layout", ["long", "long_ball", "wide"])
def test_it_is_the_match_that_the_vendors_files_give(layout, system, own, assert_same):
    match = read(stand_in(layout, system, "tracab" if system == "tracab" else "cdf"))
    assert_same(match, own, metres=1e-4)
    assert (match.frame.tolist(), match.dropped) == (own.frame.tolist(), own.dropped)
    assert (match.players, match.filled) == (own.players, None)


def test_sparks_plain_milliseconds(own, assert_same):
    dataset = stand_in()
    clock = dataset.tracking["timestamp"].cast(pa.duration("ms")).cast(pa.int64())
    dataset.tracking = dataset.tracking.set_column(2, "timestamp", clock)
    assert_same(read(dataset), own, metres=1e-4)


@pytest.mark.parametrize(("provider", "origin"), [("sportec", 0.5), ("statsperform", 0.0)])
def test_a_ball_put_at_the_vendors_origin_is_not_seen(provider, origin):
    dataset = stand_in("long_ball", "kloppy", provider)
    table = dataset.tracking.to_pandas()
    table.loc[table.frame_id == 10_004, ["ball_x", "ball_y"]] = origin
    dataset.tracking = pa.Table.from_pandas(table)
    assert np.flatnonzero(np.isnan(read(dataset).ball[:, 0])).tolist() == [4]


@pytest.mark.parametrize("provider", ["skillcorner", "sportec"])
def test_the_clock_starts_at_the_kick_off(provider):
    assert read(stand_in(provider=provider, skip=5)).time[0] == pytest.approx(0.2)


@pytest.mark.parametrize(
    ("provider", "layout", "estimates"),
    [
        ("skillcorner", "long", [0, 1, 12]),
        ("skillcorner", "long_ball", [0, 1, 12]),
        ("skillcorner", "wide", list(range(23))),
        ("gradientsports", "long", list(range(23))),
    ],
)
def test_whatever_may_be_an_estimate_is_marked(provider, layout, estimates):
    filled = read(stand_in(layout, provider=provider)).filled
    assert np.flatnonzero(filled.any(axis=0)).tolist() == estimates
    assert filled[:, estimates].all()


@pytest.mark.parametrize(
    ("facts", "cause"),
    [({"orientation": "attack_right"}, "turns the pitch"), ({"coordinate_system": "new"}, "cdf")],
)
def test_datasets_that_cannot_be_read(facts, cause):
    with pytest.raises(JaxfootError, match=cause):
        read(stand_in(**facts))
