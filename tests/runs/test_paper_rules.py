from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import savgol_filter

import jaxfoot
from jaxfoot import JaxfootError
from jaxfoot.runs import ClusterSettings, RunRules, detection, learn
from jaxfoot.runs.motion import motion
from jaxfoot.synthetic import simulate
from jaxfoot.tracking import AWAY, NOBODY

PER_FRAME = ("period", "time", "positions", "ball", "goalkeeper", "possession", "in_play")


def detect(match, rules=None):
    return detection.detect(match, rules or "paper", value=False)


def only_run(match, rules=None):
    (run,) = detect(match, rules).table.itertuples()
    return run


def ending(match):
    run = only_run(match)
    return run.ended, pytest.approx(run.end, abs=0.041)


def test_a_run_by_hand(scene):
    run = only_run(scene())
    assert (run.team, run.player, run.period, run.ended) == ("home", "runner", 1, "slowed")
    assert (run.start, run.end) == pytest.approx((2.5, 7), abs=0.041)
    # 0.5 s at a mean of 6 m/s, 2 s at 7 and 2 s at 5.5.
    assert run.distance == pytest.approx(28, abs=0.25)
    assert (run.peak_speed, run.in_possession, run.off_ball, run.carrier) == (7, True, True, "mate")


@pytest.mark.parametrize(
    ("speeds", "lenient"),
    [
        ({0: 3, 2: 3, 4: 7}, RunRules(start_acceleration=1.5)),
        ({0: 0.5, 2: 0.5, 3: 4.8}, RunRules(start_speed=4.1)),
        ({0: 3, 2: 3, 3: 7, 3.3: 7, 4.1: 3}, RunRules(min_seconds=0.5)),
    ],
    ids=["too gentle", "too slow", "too short"],
)
def test_each_start_rule_is_needed(scene, speeds, lenient):
    assert len(detect(scene(speeds))) == 0
    assert len(detect(scene(speeds), lenient)) == 1


def test_braking_ends_a_run_at_speed(scene):
    assert ending(scene({0: 3, 2: 3, 3: 7, 5: 7, 6: 2})) == ("braked", 5)


def test_a_second_burst_does_not_start_a_second_run(scene):
    assert only_run(scene({0: 3, 2: 3, 3: 6.5, 4: 6.5, 4.7: 9})).start < 3


def test_a_change_of_possession_ends_runs_of_both_teams(scene):
    match = scene()
    match.positions[:, 4] = match.positions[:, 0] + (0, -3)
    match.possession[match.time >= 4] = AWAY
    table = detect(match).table
    assert table[["team", "ended", "end", "in_possession"]].to_numpy().tolist() == [
        ["home", "possession", 3.96, True],
        ["away", "possession", 3.96, False],
    ]


def test_a_pass_in_flight_ends_nothing(scene):
    match = scene()
    match.possession[(match.time > 2) & (match.time < 4)] = NOBODY
    assert ending(match) == ("slowed", 7)
    assert only_run(match).off_ball


def test_a_stoppage_ends_a_run_and_starts_none(scene):
    match = scene()
    match.in_play[match.time >= 4] = False
    assert ending(match) == ("stoppage", 3.96)
    match.in_play[:] = False
    assert len(detect(match)) == 0


def test_gaps_breaks_and_jumps_end_a_run(scene):
    unseen, jumping, whole = scene(), scene(), scene()
    unseen.positions[100, 0] = np.nan
    jumping.positions[100:, 0, 1] -= 5
    dropped = replace(
        whole, **{name: np.delete(getattr(whole, name), 100, 0) for name in PER_FRAME}
    )
    halves = replace(whole, period=1 + (whole.time >= 4), home_direction={1: 1, 2: -1})
    assert [ending(match) for match in (unseen, dropped, halves)] == [("gap", 3.96)] * 3
    assert ending(jumping) == ("jump", 3.96)


@pytest.mark.parametrize("rate", [10, 25, 50])
@pytest.mark.parametrize("glitch", ["jump", "gap", "glide"])
def test_glitches_never_make_a_run(scene, rate, glitch):
    match = scene({0: 4.5}, rate)
    if glitch == "glide":
        match.positions[:, 0, 0] += np.interp(match.time, (4, 6), (0, 20))
    else:
        match.positions[match.time >= 4, 0, 0] += 3
    if glitch == "gap":
        match.positions[(match.time >= 3.7) & (match.time < 4), 0] = np.nan
    assert len(detect(match)) == 0


def test_players_sampled_less_often_than_the_ball(scene):
    match = scene(rate=50)
    match.positions[1::2] = np.nan
    assert ending(match) == ("slowed", 7)


def test_rounded_timestamps_change_nothing(scene):
    match = scene(rate=29.97)
    assert ending(replace(match, time=match.time.round(2))) == ("slowed", 7)


def test_the_filter_is_savitzky_golay(scene):
    match = scene()
    match.positions[:] += np.random.default_rng(0).normal(0, 0.02, match.positions.shape)
    track = motion(match, 0, smoothing=13 / 25)
    speed = np.hypot(*savgol_filter(match.positions[:, 0].T, 13, 2, deriv=1, delta=0.04))
    np.testing.assert_allclose(track.speed[6:-6], speed[6:-6])
    acceleration = savgol_filter(speed, 13, 2, deriv=1, delta=0.04)
    np.testing.assert_allclose(track.acceleration[12:-12], acceleration[12:-12], atol=1e-9)
    assert np.flatnonzero(track.settled)[[0, -1]].tolist() == [6, 243]


def test_frame_rate_does_not_change_the_runs():
    tables = [
        detect(simulate(seed=2, minutes=6, frame_rate=rate).match).table.sort_values(
            ["period", "team", "player", "start"], ignore_index=True
        )
        for rate in (10, 25, 50)
    ]
    assert len(tables[0]) > 30
    for table in tables[1:]:
        assert table[["player", "off_ball"]].equals(tables[0][["player", "off_ball"]])
        np.testing.assert_allclose(table[["start", "end"]], tables[0][["start", "end"]], atol=0.2)


@pytest.mark.parametrize(
    ("held", "off_ball"),
    [((0, 10), False), ((0, 3.3), False), ((3.8, 10), False), ((6, 10), True), ((0, 2.7), True)],
    ids=["dribble", "sets off with it", "mostly carries", "receives at the end", "pass and go"],
)
def test_carrying_the_ball(scene, held, off_ball):
    match = scene()
    holding = (match.time >= held[0]) & (match.time <= held[1])
    match.ball[holding] = match.positions[holding, 0] + (1, 0)
    run = only_run(match)
    assert (run.in_possession, run.off_ball, isinstance(run.name, str)) == (
        True,
        off_ball,
        off_ball,
    )


def test_alignment_by_hand(scene):
    match = scene()
    # Attacking -x from (-12, 20) is the right wing. Of the outfield only (10, 4) is also seen.
    match.positions[:, 2] = np.nan
    runs = detect(replace(match, home_direction={1: -1}))
    run = runs.table.iloc[0]
    assert (run.side, run.teammates) == ("right", 2)
    np.testing.assert_allclose([run.centroid_x, run.centroid_y], (-1, 12), atol=0.1)
    np.testing.assert_allclose(runs.aligned()[0][[0, -1]], [(11, 8), (-17, 8)], atol=0.25)
    np.testing.assert_allclose(runs.aligned("pitch")[0][0], (12, -20), atol=0.2)


def test_too_little_tracking_is_refused(scene):
    match = scene()
    short = replace(match, **{name: getattr(match, name)[:5] for name in PER_FRAME})
    for unusable in (short, scene(rate=1), scene(rate=2)):
        with pytest.raises(JaxfootError, match="too short or too sparse"):
            detect(unusable)


@pytest.mark.parametrize(
    "change", [{"stop_speed": 6}, {"stop_acceleration": 2.5}, {"smoothing": np.nan}]
)
def test_senseless_rules_are_refused(change):
    with pytest.raises(JaxfootError, match=next(iter(change))):
        RunRules(**change)


def test_a_real_match(real_data):
    runs = detect(jaxfoot.read(real_data / "soccertrack.parquet"))
    assert 150 < len(runs) < 260
    assert runs.table.peak_speed.max() < 11
    assert runs.players.position.value_counts()["goalkeeper"] == 2
    assert learn(runs, ClusterSettings(k=6)).objective < 10
