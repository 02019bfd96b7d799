"""Direction, goalkeepers, possession and ball state, and that none of them reads the future."""

import numpy as np
import pandas as pd
import pytest

from jaxfoot.tracking import AWAY, HOME, NOBODY, read


def test_everything_is_inferred_from_positions(bare, simulated):
    match = read(bare)
    assert match.inferred == {"direction", "goalkeeper", "possession", "in_play", "pitch"}
    assert match.home_direction == {1: 1, 2: -1}
    assert keepers(match) == keepers(simulated)
    assert (match.possession == simulated.possession)[simulated.in_play].mean() > 0.9
    assert match.in_play[simulated.in_play].mean() > 0.95


def test_a_real_match_with_its_labels_removed(real_data):
    table = pd.read_parquet(real_data / "tracab.parquet")
    truth = table.groupby("time").first()
    match = read(table.drop(columns=["goalkeeper", "possession", "in_play"]))
    assert ((match.possession == AWAY) == (truth.possession == "away"))[truth.in_play].mean() > 0.9
    assert match.in_play[truth.in_play].mean() > 0.95
    assert (match.in_play == truth.in_play).mean() > 0.75
    assert keepers(match) == keepers(read(table))


def keepers(match):
    return {
        (p.team, p.id) for p, k in zip(match.players, match.goalkeeper.any(0), strict=True) if k
    }


def test_ten_second_clips(bare, simulated):
    for (period, _), table in bare.groupby(["period", bare.time // 10]):
        match = read(table)
        assert match.home_direction == {period: simulated.home_direction[period]}
        assert keepers(match) == keepers(simulated)


def test_direction_can_be_overridden(bare):
    assert read(bare, direction="auto,right").home_direction == {1: 1, 2: 1}
    assert "direction" not in read(bare, direction="left,right").inferred


def test_one_team_alone(bare):
    assert read(bare[bare.team == "away"]).home_direction == {1: 1, 2: -1}


@pytest.mark.parametrize("listed", [False, True])
def test_the_active_goalkeeper_among_three(listed, scene):
    table = scene(
        20,
        home_1=lambda t: (np.where(t < 12, -48, np.nan), 0),
        home_12=lambda t: (np.where(t >= 12, -47, np.nan), 0),
        home_23=(-10, -38),
        home_4=(-25, 5),
        away_9=(-20, 0),
        away_1=(45, 0),
    )
    if listed:
        table["position"] = np.where(table.player.isin(["1", "12", "23"]), "GK", "CB")
    match = read(table)
    home = match.goalkeeper[:, match.team == HOME]
    assert (home.sum(axis=1) == 1).all()
    assert [match.players[i].id for i in home.argmax(axis=1)] == ["1"] * 120 + ["12"] * 80


def test_a_last_defender_is_no_goalkeeper(scene):
    table = scene(5, home_4=(-25, 5), home_5=(-22, -5), away_9=(-20, 0), away_8=(-5, 0))
    assert not read(table).goalkeeper.any()


@pytest.fixture
def long_pass(scene):
    """Home 7 has the ball, and from 2 to 4 s it flies past an opponent to home 9."""
    return scene(
        6,
        ball=lambda t: (np.interp(t, [2, 4], [-20, 20]), 0),
        home_7=(-20.5, 0),
        away_5=(0, 0.5),
        home_9=(20.5, 0),
        home_8=lambda t: (6 * t, 20),
        away_8=lambda t: (6 * t, 25),
    )


@pytest.mark.parametrize("vendor_says_dead", [False, True])
def test_a_pass_in_flight_is_in_play_and_keeps_possession(vendor_says_dead, long_pass):
    if vendor_says_dead:
        flying = long_pass.time.between(2, 4)
        long_pass["ball_state"] = np.where(flying, "dead", "alive")
        long_pass["possession"] = np.where(flying, None, "home")
    match = read(long_pass)
    assert match.in_play.all()
    assert (match.possession == HOME).all()


def test_flicker_is_debounced_and_a_lasting_change_believed(long_pass):
    away = long_pass.time.between(2.95, 3.25) | (long_pass.time >= 5)
    match = read(long_pass.assign(possession=np.where(away, "away", "home")))
    assert match.possession.tolist() == [HOME] * 55 + [AWAY] * 5
    assert any("debounced" in note for note in match.notes)


def test_nobody_has_a_ball_that_nobody_is_near(scene):
    assert (read(scene(2, ball=(0, 0), home_1=(-20, 0), away_1=(20, 0))).possession == NOBODY).all()


def test_a_throw_in(scene):
    def runner(t):
        return np.interp(t, [0, 3, 10, 14], [0, 9, 10, 22]), 20

    def ball(t):
        return 5, np.interp(t, [0, 3, 10, 14], [10, 37, 37, 5])

    match = read(scene(14, ball=ball, home_2=runner, away_3=runner))
    assert match.in_play[match.time < 2.5].all()
    assert not match.in_play[(match.time > 4) & (match.time < 10)].any()
    assert match.in_play[match.time > 11.5].all()


@pytest.fixture(params=["bare", "patchy labels", "anonymous tracks"])
def untidy(request, bare, labelled):
    if request.param == "patchy labels":
        table = labelled.astype({"in_play": object})
        table.loc[table.time % 7 < 3, ["possession", "in_play"]] = None
        table.loc[table.time % 11 < 0.25, "possession"] = "away"
        return table
    if request.param == "anonymous tracks":
        track = "anon_" + bare.player + "_" + (bare.time // 5 % 4).astype(int).astype(str)
        return bare.assign(player=track.where(bare.player.isin(["4", "9"]), bare.player))
    return bare


@pytest.mark.parametrize("instant", [8.3, 47.0, 101.6])
def test_the_future_changes_nothing_before_it(instant, untidy):
    later = (untidy.period > 1) | (untidy.time > instant)
    moved = untidy.assign(x=untidy.x + 25 * (later & (untidy.period == 1)))
    expected, *others = (
        read(table).between(1, end=instant).to_frame() for table in (untidy, untidy[~later], moved)
    )
    for other in others:
        pd.testing.assert_frame_equal(other, expected)


def test_a_half_turned_file_gives_the_half_turned_match(untidy):
    match, turned = read(untidy), read(untidy.assign(x=-untidy.x, y=-untidy.y))
    assert turned.home_direction == {period: -way for period, way in match.home_direction.items()}
    np.testing.assert_array_equal(turned.positions, -match.positions)
    for name in ("goalkeeper", "possession", "in_play"):
        np.testing.assert_array_equal(getattr(turned, name), getattr(match, name))
