"""Direction, goalkeepers, possession and ball state, and that none of them reads the future."""

from dataclasses import replace
from itertools import accumulate
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from jaxfoot.tracking import AWAY, HOME, NOBODY, ball_actions, last_in_possession, read
from jaxfoot.tracking.infer.lookback import Lookback
from jaxfoot.tracking.infer.settle import settle_play
from jaxfoot.tracking.sightings import UNKNOWN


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
    assert ((match.possession == AWAY) == (truth.possession == "away"))[
        truth.in_play
    ].mean() > 0.914
    assert match.in_play[truth.in_play].mean() > 0.95
    assert (~match.in_play)[~truth.in_play].mean() > 0.75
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


def test_filled_positions_change_nothing(simulated):
    """They were made from later frames, so here they are made to mislead."""
    hidden = np.random.default_rng(0).random((len(simulated.time) // 20, 24)) < 0.3
    hidden = hidden.repeat(20, axis=0)

    def infer(value, filled):
        points = np.where(hidden[..., None], np.float32(value), simulated.objects())
        match = replace(simulated, ball=points[:, 0], positions=points[:, 1:], filled=filled)
        unknown = np.full(len(match.time), UNKNOWN)
        match = settle_play(replace(match, possession=unknown), SimpleNamespace(in_play=unknown))
        return np.stack([match.possession, match.in_play, ball_actions(match).carrier])

    np.testing.assert_array_equal(infer(40.0, hidden), infer(np.nan, None))
    assert (infer(40.0, None) != infer(np.nan, None)).any(axis=1).all()


def test_a_ball_that_the_tracker_drops_at_the_line_is_dead(scene):
    def ball(t):
        return 5, np.where(
            (t < 2.35) | (t > 12), np.interp(t, [0, 2.4, 12, 14], [10, 34, 34, 14]), np.nan
        )

    joggers = {f"home_{i}": lambda t, i=i: (1.8 * t, i) for i in range(10)}
    joggers |= {f"away_{i}": lambda t, i=i: (1.8 * t - 20, i) for i in range(10)}
    match = read(scene(14, ball=ball, **joggers).dropna())
    assert not match.in_play[(match.time > 3.7) & (match.time < 12)].any()
    assert match.in_play[(match.time < 2.4) | (match.time > 13.2)].all()


def test_the_balance_is_a_clipped_running_total():
    changes = np.random.default_rng(0).normal(0, 0.1, 3000)
    expected = list(accumulate(changes, lambda total, x: min(max(total + x, -1), 1), initial=-1))
    np.testing.assert_allclose(
        Lookback(np.arange(3000.0)).balance(changes), expected[1:], atol=1e-9
    )


@pytest.mark.parametrize(
    ("column", "wrong", "note"),
    [
        ("possession", lambda c: c.map({"home": "away", "away": "home"}), "teams are swapped"),
        ("in_play", lambda c: ~c, "ball is dead"),
    ],
)
def test_wrong_labels_are_pointed_out(column, wrong, note, labelled):
    assert not any("In period" in text for text in read(labelled).notes)
    match = read(labelled.assign(**{column: wrong(labelled[column])}))
    assert any(note in text for text in match.notes)


def test_the_last_team_in_possession_is_kept_within_a_period(simulated):
    match = replace(
        simulated.take(slice(1197, 1203)), possession=np.array([-1, AWAY, -1, -1, HOME, -1])
    )
    assert last_in_possession(match).tolist() == [NOBODY, AWAY, AWAY, NOBODY, HOME, HOME]
    assert last_in_possession(match, HOME).tolist() == [HOME, AWAY, AWAY, HOME, HOME, HOME]
