from dataclasses import replace

import numpy as np
import pytest

import jaxfoot
from bench.accuracy.runs_detection import COVERED, clean_efforts, coverage, damaged
from jaxfoot import JaxfootError
from jaxfoot.runs import WholeRules, detect
from jaxfoot.tracking import AWAY

RATES = [10, 25, 50]


def table_of(match, rules=None):
    return detect(match, rules, value=False).table


def only_run(match):
    (run,) = table_of(match).itertuples()
    return run


def hold(match, player, start, end=10):
    """Put the ball at a player's feet."""
    during = (match.time >= start) & (match.time <= end)
    match.ball[during] = match.positions[during, player] + (0.5, 0)


def send(match, start, end, to):
    """Play the ball from where it is to a place, where it stays."""
    origin = match.ball[match.time.searchsorted(start)].copy()
    after = match.time >= start
    way = np.clip((match.time[after] - start) / (end - start), 0, 1)[:, None]
    match.ball[after] = origin + way * (np.array(to) - origin)


@pytest.mark.parametrize("rate", RATES)
def test_a_run_by_hand(scene, rate):
    match = scene(rate=rate)
    run = only_run(match)
    # It passes 4 m/s at 2.25 s and at 7 s: 0.75 s at a mean of 5.5 m/s, 2 s at 7 and 2 s at 5.5.
    assert (run.start, match.time[run.stride_frame], run.end) == pytest.approx(
        (2.25, 2.5, 7), abs=0.11
    )
    assert run.distance == pytest.approx(29.1, abs=0.8)
    assert (run.peak_speed, run.seen, run.ended) == (7, 1, "slowed")
    assert (run.in_possession, run.off_ball, run.carrier) == (True, True, "mate")


@pytest.mark.parametrize(
    ("speeds", "spans"),
    [
        ({0: 2, 6: 8, 8: 8, 9: 2}, [(2, 8.7)]),
        ({0: 3, 1: 3, 2: 8, 3: 8, 3.7: 5, 5: 8, 7: 8, 8: 3}, [(1.2, 7.8)]),
        ({0: 2, 1: 7, 2: 7, 3: 4.8, 4.5: 4.2, 6: 4.8, 7: 7, 8: 7, 9: 2}, [(0.4, 4.5), (4.5, 8.6)]),
        ({0: 2, 2: 4.8, 8: 4.8, 9: 2}, []),
    ],
    ids=["gradual", "checks and goes again", "two efforts", "a jog"],
)
def test_an_effort_is_one_run(scene, speeds, spans):
    found = table_of(scene(speeds))[["start", "end"]].to_numpy()
    np.testing.assert_allclose(found, np.reshape(spans, (-1, 2)), atol=0.15)


@pytest.mark.parametrize("rate", RATES)
def test_noise_changes_little(scene, rate):
    match = scene(rate=rate)
    clean = only_run(match)
    match.positions[:, 0] += np.random.default_rng(0).normal(0, 0.25, (len(match.time), 2))
    run = only_run(match)
    assert (run.start, run.end, run.peak_speed) == pytest.approx((clean.start, 7, 7), abs=0.4)
    assert run.distance == pytest.approx(clean.distance, rel=0.08)


def test_a_run_goes_on_across_lost_frames_but_not_a_gap(scene):
    match = scene()
    whole = detect(match, value=False).paths[0]
    match.positions[100:110, 0] = np.nan
    runs = detect(match.take(np.arange(250) % 20 != 0), value=False)
    np.testing.assert_allclose(runs.paths[0], whole, atol=0.02)
    assert runs.table.seen.item() == pytest.approx(1 - 15 / len(whole), abs=0.001)
    match.positions[100:125, 0] = np.nan
    assert table_of(match).ended.tolist() == ["gap", "slowed"]


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize(
    ("times", "metres"),
    [
        ((4, 4.01), (0, 3)),
        ((4, 4.01), (0, 1.2)),
        ((4, 6), (0, 20)),
        ((4, 5.5), (0, 9)),
        ((4, 4.4), (0, 3)),
        ((4, 4.01, 4.3, 4.31), (0, 8, 8, 0)),
    ],
    ids=["jump", "small jump", "glide", "slow glide", "lurch", "stray"],
)
def test_glitches_make_no_run(scene, rate, times, metres):
    match = scene({0: 3}, rate)
    match.positions[:, 0, 0] += np.interp(match.time, times, metres)
    assert table_of(match).empty


@pytest.mark.parametrize("rate", RATES)
def test_glitches_in_a_run_give_no_peak_speed(scene, rate):
    match = scene(rate=rate)
    clean = detect(match, value=False)
    match.positions[round(3.5 * rate), 0] += (4, 4)
    np.testing.assert_allclose(detect(match, value=False).paths[0], clean.paths[0], atol=0.05)
    match.positions[match.time >= 4.5, 0, 0] += 0.5
    assert only_run(match).peak_speed == pytest.approx(7, abs=0.05)


@pytest.mark.parametrize("rate", RATES)
@pytest.mark.parametrize(("seconds", "metres"), [(0.4, 2), (1.5, 7.5)], ids=["lurch", "glide"])
def test_a_smoothed_jump_in_a_run_gives_no_peak_speed(scene, rate, seconds, metres):
    match = scene({0: 6}, rate)
    match.positions[:, 0, 0] += np.interp(match.time, (4, 4 + seconds), (0, metres))
    assert table_of(match).peak_speed.max() == pytest.approx(6, abs=0.3)


def test_a_leap_to_a_sprinter_and_back_is_no_run(scene):
    match, sprinter = scene({0: 1}), scene({0: 7})
    match.positions[100:175, 0] = sprinter.positions[100:175, 0]
    assert table_of(match).empty


@pytest.mark.parametrize("rules", ["whole", "paper"])
def test_only_what_was_seen_counts(scene, rules):
    match = replace(scene(), filled=np.zeros((250, 6), bool))
    match.filled[match.time > 4.7, 1] = True
    runs = detect(match, rules, value=False)
    assert runs.table.seen.item() == pytest.approx(0.5, abs=0.03)
    assert runs.players.minutes[0] == pytest.approx(4.68 / 60)
    match.filled[match.time > 2, 1] = True
    assert table_of(match, rules).empty


def test_a_stoppage_ends_a_run(scene):
    match = scene()
    match.in_play[match.time >= 4] = False
    assert (only_run(match).ended, only_run(match).end) == ("stoppage", 3.96)


def test_a_dribble_and_a_chase_are_not_off_the_ball(scene):
    dribble, chase = scene(), scene()
    hold(dribble, 0, 0)
    hold(chase, 4, 0)  # whatever the file says of possession
    found = [(run.in_possession, run.off_ball) for run in map(only_run, (dribble, chase))]
    assert found == [(True, False), (False, False)]


@pytest.mark.parametrize(("played", "off_ball"), [(1, False), (3, True)])
def test_a_pass_that_fails_counts_only_if_the_run_began_first(scene, played, off_ball):
    match = scene()
    send(match, played, 7.5, match.positions[0, 4])
    match.possession[match.time > 7.5] = AWAY
    assert only_run(match).off_ball == off_ball


@pytest.mark.parametrize(
    ("received", "off_ball"), [(6, [True]), (4.2, [True]), (3.6, [True, False])]
)
def test_a_run_stays_whole_unless_most_of_it_is_with_the_ball(scene, received, off_ball):
    match = scene()
    send(match, received - 1, received, match.positions[round(25 * received), 0])
    hold(match, 0, received)
    table = table_of(match)
    assert table.off_ball.tolist() == off_ball
    assert match.time[table.off_ball_end_frame[0]] == pytest.approx(received, abs=0.25)


def test_without_a_ball_the_files_possession_decides(scene):
    match = scene()
    match.ball[:] = np.nan
    assert only_run(match).off_ball
    match.possession[:] = AWAY
    assert not only_run(match).off_ball


def test_senseless_rules_are_refused(scene):
    with pytest.raises(JaxfootError, match="stop_speed"):
        WholeRules(stop_speed=6)
    with pytest.raises(JaxfootError, match='rules="paper"'):
        detect(scene(), "best")


def test_real_efforts_are_covered_and_survive_lost_frames(real_data):
    match = jaxfoot.read(real_data / "soccertrack.parquet")
    runs = detect(match, value=False)
    assert (coverage(clean_efforts(match), runs) >= COVERED).mean() >= 0.95
    assert len(table_of(damaged(match)["5% of frames lost"])) == pytest.approx(len(runs), rel=0.1)
