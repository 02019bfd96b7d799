from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import jaxfoot

COLUMNS = ["period", "origin", "time", "team", "player", "x", "y"]


def test_the_table_is_in_the_matchs_own_coordinates_clock_and_names(bundled, short_match):
    table = bundled.forecast(short_match, period=2, at=short_match.time[-500]).to_frame()
    assert list(table.columns) == [*COLUMNS, "radius"] and len(table) == 23 * 25
    assert table.time.max() == pytest.approx(table.origin[0] + 4)
    truth = short_match.to_frame().round({"time": 2}).query("team != 'ball'")
    first = table[table.time == table.time.min()].round({"time": 2})
    both = first.merge(truth, on=["period", "time", "team", "player"])
    assert len(both) == 22
    assert np.hypot(both.x_x - both.x_y, both.y_x - both.y_y).max() < 0.5


def test_every_gives_the_same_forecasts_as_at(bundled, short_match):
    many = bundled.forecast(short_match, period=1, every=1).to_frame()
    assert many.origin.unique().tolist() == list(range(4, 60))
    one = bundled.forecast(short_match, period=1, at=45).to_frame()
    pd.testing.assert_frame_equal(many[many.origin == 45].reset_index(drop=True), one, atol=1e-3)


def test_a_new_length_or_squad_compiles_nothing(bundled, short_match, compilations):
    bundled.forecast(short_match, at=20), bundled.forecast(short_match, every=2)
    compilations.clear()
    table = short_match.between(1, 0, 33).to_frame()
    fewer = jaxfoot.read(table[table.player.isin(table.player.unique()[::2])])
    bundled.forecast(fewer, at=20), bundled.forecast(fewer, every=3)
    assert compilations == []


def test_scenarios_are_six_different_joint_futures(bundled, short_match):
    table = bundled.forecast(short_match, at=30, scenarios=True).to_frame(scenarios=True)
    probability = table.groupby("scenario").probability.first()
    assert len(table) == 6 * 23 * 25 and probability.is_monotonic_decreasing
    assert probability.sum() == pytest.approx(1, abs=1e-5)
    ends = table[table.time == table.time.max()].groupby("scenario")[["x", "y"]].mean()
    assert np.ptp(ends.to_numpy(), axis=0).min() > 1


@pytest.mark.parametrize("period", [1, 2])
def test_an_agent_passes_through_its_waypoint_and_others_respond(bundled, short_match, period):
    when = {"period": period, "at": short_match.between(period).time[750]}
    results = [
        bundled.forecast(short_match, **when, waypoints={"ball": [(3.2, 10, y)]}).to_frame()
        for y in (25, -25)
    ]
    ball = results[0].query("team == 'ball'").iloc[19]
    assert (ball.x, ball.y) == pytest.approx((10, 25), abs=1e-3)
    left, right = (table.query("team != 'ball'").y.mean() for table in results)
    assert left > right + 1


def test_giving_the_ball_by_name_is_cmp1(bundled, short_match):
    by_name = bundled.forecast(short_match, at=30, given=["Ball"]).to_frame()
    pd.testing.assert_frame_equal(
        by_name, bundled.forecast(short_match, at=30, task="cmp1").to_frame()
    )


def test_an_unseen_ball_leaves_the_players_forecast(bundled, short_match):
    match = replace(short_match, ball=short_match.ball * np.nan)
    table = bundled.forecast(match, at=30).to_frame()
    assert len(table) == 22 * 25 and table.notna().all(axis=None)
    with pytest.raises(jaxfoot.JaxfootError, match="Nothing to forecast for cmp1"):
        bundled.forecast(match, at=30, task="cmp1")


def test_the_command_writes_a_table_and_a_picture(cli, short_match, short_match_file, tmp_path):
    player = short_match.players[3]
    options = ["--at", "0:30", "--given", f"home:{player.id}", "--waypoint", "ball,2,5,-5"]
    status, *_ = cli(
        "forecast",
        short_match_file,
        *options,
        "-o",
        tmp_path / "f.csv",
        "--plot",
        tmp_path / "f.svg",
    )
    assert status == 0 and len(pd.read_csv(tmp_path / "f.csv")) == 22 * 25
    assert "with waypoints for ball" in (tmp_path / "f.svg").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--at", "9999"], "outside the match"),
        (["--at", "nan"], "not a time"),
        (["--at", "30", "--period", "7"], "period 1 from 0"),
        (["--at", "1"], "Too little history"),
        (["--at", "soon"], "not a time"),
        ([], "either a time"),
        (["--every", "0"], "at least 0.1 s"),
        (["--at", "30", "--task", "cmp9"], "Unknown task"),
        (["--at", "30", "--given", "home:nobody"], "nobody"),
        (["--at", "30", "--waypoint", "ball,9,0,0"], "counts from the origin"),
        (["--at", "30", "--waypoint", "ball,2,500,0"], "off the pitch"),
        (["--at", "30", "--waypoint", "ball,2,0,0", "--task", "cmp1"], "Choose one"),
        (["--at", "30", "--scenarios", "--model", "velocity"], "gives no scenarios"),
        (["--at", "30", "--model", "nowhere"], "not a finished model"),
        (["--at", "30", "--plot", "picture.txt"], ".png"),
    ],
)
def test_a_mistake_is_one_message_and_no_output(cli, short_match_file, tmp_path, options, message):
    status, out, err = cli("forecast", short_match_file, "-o", tmp_path / "f.csv", *options)
    assert (status, out, err.count("\n")) == (2, "", 1) and message in err
    assert list(tmp_path.iterdir()) == []


def test_a_time_that_the_files_clock_lacks_is_read_on_the_match_clock(short_match):
    model = jaxfoot.load("coast")
    late = replace(short_match, time=short_match.time + 2660 * (short_match.period == 1))
    late = replace(late, time=late.time - late.time[late.period == 2][0] * (late.period == 2))

    def origin(at, **options):
        table = model.forecast(late, at=at, **options).to_frame()
        return table.period[0], round(table.origin[0])

    assert origin("45:10") == origin("45+0:10") == (1, 2710)
    assert origin("45:30") == origin("45:30", period=2) == (2, 30)
    for at, period in ("45:30", 1), ("45+2:00", None), ("47:00", None):
        with pytest.raises(jaxfoot.JaxfootError, match="Nothing is tracked"):
            origin(at, period=period)
