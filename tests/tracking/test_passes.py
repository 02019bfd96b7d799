"""Carriers, passes, shots and balls out of play, on a scripted move whose truth is known."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from jaxfoot.cli import main
from jaxfoot.errors import JaxfootError
from jaxfoot.tracking import (
    NOBODY,
    BallState,
    Match,
    Pitch,
    Player,
    ball_actions,
    pass_table,
    write,
)

SPOTS = {
    "home:4": (-20, 0),
    "home:8": (0, 10),
    "home:7": (10, -10),
    "away:6": (-10, 5.4),  # The first pass flies by him.
    "away:5": (25, -10),
    "home:2": (15, -34.4),
    "home:9": (38, -8),
    "away:1": (51, 0),
}
BALL = [
    (0, -19.5, 0),
    (2, -19.5, 0),
    (3.5, 0, 9.6),  # 8 plays it first time.
    (5, 10, -9.5),
    (7, 10.4, -10),
    (8, 24.6, -10),  # Intercepted.
    (10, 24.6, -10),
    (12.2, 15, -36),  # Out.
    (14, 15, -34.4),
    (18, 15, -34.4),  # The throw-in.
    (21, 38, -8.4),
    (23, 38.4, -8),
    (23.6, 50.6, 0),  # A shot, saved.
    (26, 50.6, 0),
]
EXPECTED = [
    ("pass", "4", "8", "team_mate"),
    ("pass", "8", "7", "team_mate"),
    ("pass", "7", "5", "opponent"),
    ("pass", "5", "", "out"),
    ("pass", "2", "9", "team_mate"),
    ("shot", "9", "1", "opponent"),
]


def move(rate=25, noise=0.0):
    time = np.arange(26 * rate) / rate
    at, *xy = np.array(BALL, float).T
    points = np.empty((len(time), 1 + len(SPOTS), 2), np.float32)
    points[:, 0], points[:, 1:] = (
        np.transpose([np.interp(time, at, z) for z in xy]),
        [*SPOTS.values()],
    )
    points += np.random.default_rng(0).normal(0, noise, points.shape)
    return Match(
        name="move",
        pitch=Pitch(),
        players=tuple(Player(int(key < "home"), key[5:], f"Name {key[5:]}") for key in SPOTS),
        period=np.ones(len(time), int),
        time=time,
        positions=points[:, 1:],
        ball=points[:, 0],
        goalkeeper=np.zeros((len(time), len(SPOTS)), bool),
        possession=np.zeros(len(time), int),
        in_play=(time < 12.8) | (time > 18.6),  # An operator is a moment late.
        home_direction={1: 1},
        frame=np.arange(len(time)) + 1000,
    )


def story(match, **options):
    table = pass_table(match, **({"shots": True} | options))
    return [*table[["type", "player", "receiver", "outcome"]].fillna("").itertuples(False, None)]


@pytest.mark.parametrize(("rate", "noise"), [(10, 0), (10, 0.15), (25, 0.1), (30, 0), (50, 0.1)])
def test_the_move_is_told_at_any_rate(rate, noise):
    match = move(rate, noise)
    assert story(match) == EXPECTED
    table = pass_table(match, shots=True)
    np.testing.assert_allclose(table.start, [2, 3.5, 7, 10, 18, 23], atol=0.25)
    np.testing.assert_allclose(table.end, [3.5, 5, 8, 12, 21, 23.6], atol=0.25)
    assert table.completed.tolist() == [True, True, False, False, True, False]


def test_each_frame_has_a_state_and_a_player():
    actions, frames = ball_actions(move(10)), [10, 28, 60, 150, 195, 233]
    states = [BallState(state).name for state in actions.state[frames]]
    assert states == ["HELD", "PASS", "HELD", "DEAD", "PASS", "SHOT"]
    assert actions.carrier[frames].tolist() == [0, NOBODY, 2, NOBODY, NOBODY, NOBODY]
    assert actions.last_player[frames].tolist() == [0, 0, 2, NOBODY, 5, 6]
    assert actions.outs.player.tolist() == [4]


def test_a_row_has_names_places_and_the_files_frame_numbers():
    row = pass_table(move()).iloc[0]
    assert (row.player_name, row.receiver_name, row.direction) == ("Name 4", "Name 8", 1)
    assert row.start_frame == 1000 + round(row.start * 25)
    ends = [row.start_x, row.start_y, row.end_x, row.end_y, row.length]
    np.testing.assert_allclose(ends, [-19.5, 0, 0, 9.6, 21.7], atol=1.5)
    assert pass_table(replace(move(), frame=None)).start_frame.isna().all()


def test_a_shot_is_at_the_goal_that_the_team_attacks():
    match = move()
    turned = replace(match, positions=-match.positions, ball=-match.ball, home_direction={1: -1})
    assert story(turned) == EXPECTED
    assert story(replace(match, home_direction={1: -1}))[-1][0] == "pass"


def test_a_ball_out_of_play_is_listed_once():
    assert story(move(), outs=True) == EXPECTED
    match = move()
    wide = match.time > 23
    match.ball[wide] = [38.4, -8] + (match.time[wide, None] - 23) * [20, 2]
    match = replace(match, in_play=match.in_play & (match.time < 24))
    assert story(match, shots=False, outs=True)[-1] == ("out", "9", "", "out")
    assert story(match, outs=True)[-2:] == [EXPECTED[-2], ("shot", "9", "", "out")]


def test_lost_frames_change_nothing_and_a_long_gap_invents_nothing():
    match = move()
    assert story(match.take(np.random.default_rng(0).random(len(match.time)) > 0.2)) == EXPECTED
    cut = match.take((match.time < 2.8) | (match.time > 6))
    assert story(cut) == [("pass", "4", "", "unknown"), *EXPECTED[2:]]


def test_no_pass_joins_two_periods():
    match = move()
    halves = replace(match, period=1 + (match.time > 2.8), home_direction={1: 1, 2: 1})
    assert story(halves)[0] == ("pass", "4", "", "unknown")


@pytest.mark.parametrize("frames", [1, 2, 30])
def test_a_few_frames_hold_no_pass(frames):
    table = pass_table(move().take(slice(frames)), shots=True, outs=True)
    assert table.empty
    assert table.dtypes.equals(pass_table(move()).dtypes)


def test_no_ball_is_said_clearly():
    match = replace(move(), ball=move().ball * np.nan)
    assert (ball_actions(match).carrier == NOBODY).all()
    with pytest.raises(JaxfootError, match="ball is never seen in move"):
        pass_table(match)


def test_the_command(simulated, tmp_path, capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main(["passes", *map(str, arguments)])
        return stopped.value.code

    good, blind, out = (tmp_path / name for name in ("good.parquet", "blind.parquet", "out.csv"))
    first, second = simulated.between(1), simulated.between(2)
    write(first, good)
    write(replace(second, ball=second.ball * np.nan), blind)
    copy = shutil.copy(good, tmp_path / "copy.parquet")
    assert run(good, "-o", out, "--shots") == 0
    assert run(blind, good, copy, "-o", out) == 2
    assert "ball is never seen in blind" in capsys.readouterr().err
    table = pd.read_csv(out)
    assert set(table.match) == {"good"}
    assert table.start.tolist() == pass_table(first).start.tolist()
    before = blind.read_bytes()
    assert run(good, "-o", blind) == 2
    assert blind.read_bytes() == before
