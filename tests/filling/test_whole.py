from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import jaxfoot
from bench.accuracy.gaps_camera import Trial, anonymised, filmed, hide, out_of_view
from jaxfoot.filling import is_broadcast, whole_pitch
from jaxfoot.synthetic import simulate
from jaxfoot.tracking import Player
from jaxfoot.tracking.jumps import is_jump


@pytest.fixture(scope="module")
def truth():
    """Twelve minutes in two halves, with a substitution in the second."""
    return simulate(5, minutes=12, frame_rate=5).match


@pytest.fixture(scope="module")
def shown(truth):
    return filmed(truth)


def placed(match):
    return ~np.isnan(match.positions[..., 0])


def team_sizes(match):
    return np.stack([placed(match)[:, match.team == team].sum(1) for team in (0, 1)])


def impossible_steps(match):
    metres = np.linalg.norm(np.diff(match.positions, axis=0), axis=-1)
    seconds = np.where(np.diff(match.period) == 0, np.diff(match.time), np.inf)
    return is_jump(metres, seconds[:, None]).sum()


def with_player(match, player, track):
    return replace(
        match,
        players=(*match.players, player),
        positions=np.concatenate([match.positions, track[:, None]], axis=1),
        goalkeeper=np.pad(match.goalkeeper, ((0, 0), (0, 1))),
    )


def test_everyone_is_placed_and_no_sighting_changes(truth, shown):
    before, whole = shown.positions.copy(), whole_pitch(shown)
    assert is_broadcast(shown) and not is_broadcast(truth)
    assert (team_sizes(whole) == 11).all() and whole.goalkeeper.sum(1).min() == 2
    np.testing.assert_array_equal(shown.positions, before)
    np.testing.assert_array_equal(whole.positions[placed(shown)], before[placed(shown)])
    assert (whole.filled[:, 1:] == (placed(whole) & ~placed(shown))).all()
    assert (whole.radius[whole.filled] > 0).all() and not whole.radius[:, 1:][placed(shown)].any()
    assert impossible_steps(whole) <= impossible_steps(shown)
    assert (placed(whole) != placed(truth)).any(1).mean() < 0.05  # Around the substitution.
    np.testing.assert_array_equal(whole_pitch(whole).positions, whole.positions)


def test_it_beats_interpolation_and_knows_how_far_out_it_is(bundled, truth):
    trial = Trial(bundled, truth, out_of_view(truth), None)
    _, _, ours, linear, relative, _, _, within = trial.players()[0]
    assert float(ours) < min(0.65 * float(linear), 0.85 * float(relative))
    assert 82 < float(within.rstrip("%")) < 96
    assert all(float(row[-1]) < 0.5 for row in trial.teams())


def test_a_player_who_is_sent_off_is_not_brought_back(truth, shown):
    off = np.zeros_like(shown.goalkeeper)
    his = np.flatnonzero(placed(truth).all(0) & ~truth.goalkeeper[0])[4]
    off[600:, his] = True
    whole = whole_pitch(hide(shown, off))
    assert not placed(whole)[600:, his].any()
    assert set(team_sizes(whole)[truth.team[his], 600:]) == {10}


def test_a_wrong_name_long_after_a_substitution_displaces_nobody(truth, shown):
    gone = np.flatnonzero(placed(truth)[0] & ~placed(truth)[-1])[0]
    positions = shown.positions.copy()
    positions[-10:-7, gone] = 0
    whole = whole_pitch(replace(shown, positions=positions))
    assert team_sizes(whole).max() == 11 and (team_sizes(whole) == 11).mean() > 0.99
    assert (placed(whole) != placed(truth)).any(1).mean() < 0.05


def test_anonymous_tracks_go_back_to_their_players(shown):
    nameless, moved = anonymised(shown)
    whole = whole_pitch(nameless)
    assert (whole.positions[:, : len(shown.players)] == shown.positions).all(-1)[moved].mean() > 0.8
    really_seen = placed(whole) & ~whole.filled[:, 1:]
    assert (really_seen.sum(1) == placed(shown).sum(1)).all() and team_sizes(whole).max() == 11


def test_tracking_with_no_names_at_all_gets_two_teams_of_eleven(shown):
    whole = whole_pitch(anonymised(shown.between(1), share=1)[0])
    assert team_sizes(whole).max() == 11 and team_sizes(whole).mean() > 10.8
    assert whole.players[-1].id.startswith("unnamed_")


@pytest.mark.parametrize("whole", [False, True])
def test_a_track_that_is_nobodys_never_makes_twelve(bundled, truth, whole):
    match = truth.between(1, 0, 60)
    gap = np.zeros_like(match.goalkeeper)
    gap[100:115, 3] = True
    stray = np.where(gap[:, 3:4], -match.positions[:, 3] + (0, 25), np.nan).astype(np.float32)
    match = with_player(
        hide(match, gap), Player(match.players[3].team, "anon_1", anonymous=True), stray
    )
    assert team_sizes(bundled.fill(match, whole=whole)).max() == 11


def test_a_swap_of_identities_leaves_one_empty_frame_and_no_leap(truth):
    match = truth.between(1, 0, 60)
    positions = match.positions.copy()
    positions[100:105, 3], positions[105:, 3, 1] = np.nan, positions[105:, 3, 1] + 30
    match = replace(match, positions=positions)
    whole = whole_pitch(match)
    assert (~placed(whole)[:, 3]).sum() == 1 and impossible_steps(whole) == impossible_steps(match)


def test_a_vendors_estimates_are_kept(truth):
    estimated = np.pad(out_of_view(truth) & placed(truth), ((0, 0), (1, 0)))
    whole = whole_pitch(replace(truth, filled=estimated))
    np.testing.assert_array_equal(whole.positions, truth.positions)
    assert (whole.filled == estimated).all() and np.isnan(whole.radius[estimated]).all()


@pytest.mark.parametrize("case", ["no ball", "one team", "one frame", "ball only"])
def test_scant_tracking_is_filled_as_far_as_it_goes(bundled, shown, case):
    match = shown.between(1, 0, 0 if case == "one frame" else 60)
    if case == "no ball":
        match = replace(match, ball=match.ball * np.nan)
    elif case != "one frame":
        match = hide(
            match,
            np.broadcast_to((match.team == 0) | (case == "ball only"), match.goalkeeper.shape),
        )
    whole = bundled.fill(match, whole=True)
    assert (placed(whole) == placed(match).any(0)).all()


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_the_command_stores_the_radius_and_no_forecast_reads_it(
    cli, bundled, shown, tmp_path, suffix
):
    match, output = shown.between(1, 0, 40), tmp_path / f"whole{suffix}"
    jaxfoot.write(match, tmp_path / "in.parquet")
    assert cli("fill", tmp_path / "in.parquet", "--whole", "-o", output)[0] == 0
    table = pd.read_csv(output) if suffix == ".csv" else pd.read_parquet(output)
    assert table.filled.any() and ((table.radius > 0) == table.filled).all()
    scores = [
        bundled.evaluate(jaxfoot.read(f, name="m")) for f in (output, tmp_path / "in.parquet")
    ]
    ade = [each["tasks"]["mp"]["players"]["ade"] for each in scores]
    assert ade[0] == pytest.approx(ade[1], abs=0.01)


def test_a_rolling_substitute_on_the_bench_is_left_there(truth):
    match = truth.between(1)
    outfield = np.flatnonzero((match.team == 0) & placed(match)[0] & ~match.goalkeeper[0])
    away = np.ones_like(match.goalkeeper)
    away[:, outfield[:4]] = False
    away[600:1200, outfield[0]], away[600:1200, outfield[4]] = True, False
    assert set(team_sizes(whole_pitch(hide(match, away)))[0]) == {4}


def test_tracks_that_take_a_new_name_at_each_return_still_make_eleven(shown):
    table = shown.to_frame()
    track = table.team + table.player
    returns = (table.groupby(track).time.diff().abs() > 0.3).groupby(track).cumsum()
    broken = table.player.isin(["3", "7", "9"])
    table["player"] = table.player.mask(broken, table.player + "_" + returns.astype(str))
    sizes = team_sizes(whole_pitch(jaxfoot.read(table)))
    assert sizes.max() == 11 and sizes.mean() > 10.95
