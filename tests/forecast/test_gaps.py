from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.interpolate import CubicSpline

import jaxfoot


def without(match, *gaps):
    positions = match.positions.copy()
    for player, first, stop in gaps:
        positions[first:stop, player] = np.nan
    return replace(match, positions=positions)


def test_gaps_of_up_to_six_seconds_are_filled_and_nothing_else_changes(bundled, short_match):
    short = [(1, 100, 101), (2, 300, 450), (3, 1, 30), (3, 31, 90)]
    too_long_or_open = [(4, 300, 451), (5, 0, 20), (6, 1490, 1510)]
    match = without(short_match, *short, *too_long_or_open)
    result = bundled.fill(match)
    expected = np.isnan(without(short_match, *short).positions - short_match.positions)[..., 0]
    assert (result.filled[:, 1:] == (expected & ~np.isnan(short_match.positions[..., 0]))).all()
    np.testing.assert_array_equal(
        result.positions[~result.filled[:, 1:]], match.positions[~result.filled[:, 1:]]
    )
    errors = np.linalg.norm(result.positions - short_match.positions, axis=-1)
    assert errors[100, 1] < 0.05 and errors[result.filled[:, 1:]].max() < 8
    steps = np.linalg.norm(np.diff(result.positions[:500, 1:4], axis=0), axis=-1)
    assert steps.max() * 25 < 11


def test_it_beats_a_straight_line(bundled, short_match):
    gaps = [(player, 100 + 60 * player, 200 + 60 * player) for player in range(1, 20)]
    filled = bundled.fill(without(short_match, *gaps)).positions
    ours = line = 0
    for player, first, stop in gaps:
        truth = short_match.positions[first - 1 : stop + 1, player]
        ours += np.nansum(np.hypot(*(filled[first - 1 : stop + 1, player] - truth).T))
        line += np.nansum(np.hypot(*(np.linspace(truth[0], truth[-1], len(truth)) - truth).T))
    assert ours < 0.7 * line


def test_a_swap_of_identities_is_not_bridged(bundled, short_match):
    match = without(short_match, (1, 100, 110))
    match.positions[110:, 1, 1] += 30
    assert not bundled.fill(match).filled.any()


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_the_command_marks_what_it_filled(cli, short_match, tmp_path, suffix):
    match = without(short_match.between(1, 0, 20), (2, 100, 150))
    match = replace(match, ball=np.where((np.arange(501) // 20 == 15)[:, None], np.nan, match.ball))
    jaxfoot.write(match, tmp_path / "in.parquet")
    output = tmp_path / f"out{suffix}"
    assert cli("fill", tmp_path / "in.parquet", "-o", output)[0] == 0
    table = pd.read_csv(output) if suffix == ".csv" else pd.read_parquet(output)
    assert table[table.filled].player.value_counts().to_dict() == {
        match.players[2].id: 50,
        "ball": 20,
    }
    again = jaxfoot.read(output)
    assert not np.isnan(again.ball).any() and again.filled.sum() == 70
    assert cli("fill", output, "-o", output)[0] == 2


def test_filled_positions_never_reach_a_forecast_or_its_score(bundled, short_match, tmp_path):
    match = without(short_match.between(1), (2, 700, 800), (14, 650, 745))
    jaxfoot.write(bundled.fill(match), tmp_path / "filled.parquet")
    filled = jaxfoot.read(tmp_path / "filled.parquet", name=match.name).between(1)
    pd.testing.assert_frame_equal(
        bundled.forecast(filled, at=30).to_frame(), bundled.forecast(match, at=30).to_frame()
    )
    assert bundled.evaluate(filled) == bundled.evaluate(match)


def test_the_ball_turns_at_the_player_who_played_it(bundled, short_match):
    """It goes to a player and on to another, all unseen, where a curve would cut the corner."""
    match = short_match.between(1, 0, 10)
    positions = np.broadcast_to(match.positions[0] * 0.2 + (0, -28), match.positions.shape).copy()
    passers = np.flatnonzero((match.team == 0) & ~match.goalkeeper[0])[:3]
    corners = np.array([(-12, 0), (0, 12), (12, 0)], np.float32)
    positions[:, passers] = corners
    route = corners[[0, 1, 1, 2]].T
    ball = np.column_stack([np.interp(match.time, [2.5, 4, 6, 7.5], axis) for axis in route])
    unseen = (match.time > 2.8) & (match.time < 7.2)
    holed = np.where(unseen[:, None], np.nan, ball).astype(np.float32)
    filled = bundled.fill(replace(match, positions=positions.astype(np.float32), ball=holed)).ball
    curve = CubicSpline(match.time[~unseen], ball[~unseen])(match.time)
    ours, cubic = (np.hypot(*(guess - ball)[unseen].T).mean() for guess in (filled, curve))
    assert ours < 0.7 * cubic
