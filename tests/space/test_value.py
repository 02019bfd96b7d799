"""The value of runs, on a small scene whose answers are known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from jaxfoot import JaxfootError
from jaxfoot.report.value_figures import control_figure, value_figure
from jaxfoot.runs import detect
from jaxfoot.runs.value import COLUMNS, measure_value, passes_on_offer
from jaxfoot.space import control_surface, take_snapshots
from jaxfoot.space.surface import surface_at
from jaxfoot.synthetic import simulate
from jaxfoot.tracking import AWAY, HOME, NOBODY, Match, Pitch, Player
from jaxfoot.tracking.infer.actions import BallActions, BallState, Kicks, Outcome

PASSER, RUNNER, MATE, MARKER, BACK = range(5)
TIME = np.arange(80) / 10
RELEASE, AFTER_THE_RUN = 40, 65
RUN = pd.DataFrame(
    {"team": "home", "player": "1", "off_ball": [True, False], "start_frame": 10, "end_frame": 49},
    index=[7, 3],
)


def play(line=38.0, followed=False, speed=6.0):
    """From 1 s to 5 s the runner goes from x = 12 towards goal, past a marker and a team-mate."""
    still = np.array([[5, -10], [12, 5], [13, 12], [14, 7], [line, -20]], np.float32)
    positions = np.tile(still, (len(TIME), 1, 1))
    positions[:, [RUNNER, MARKER] if followed else [RUNNER], 0] += (
        speed * (TIME.clip(1, 5) - 1)[:, None]
    )
    teams = [HOME, HOME, HOME, AWAY, AWAY]
    return Match(
        name="scene",
        pitch=Pitch(),
        players=tuple(Player(team, str(number)) for number, team in enumerate(teams)),
        period=np.ones(len(TIME), int),
        time=TIME,
        positions=positions,
        ball=positions[:, PASSER].copy(),
        goalkeeper=np.zeros(positions.shape[:2], bool),
        possession=np.full(len(TIME), HOME),
        in_play=np.ones(len(TIME), bool),
        home_direction={1: 1},
    )


def passed(match, receiver=RUNNER, towards=None, shot=False, release=RELEASE):
    """The passer holds the ball until he plays it to the receiver, who has it a second later."""
    arrival = release + 10
    end = match.positions[arrival, receiver] if towards is None else towards
    outcome = Outcome.TEAM_MATE if match.team[receiver] == HOME else Outcome.OPPONENT
    fields = PASSER, receiver, release, arrival, match.ball[release], end, outcome
    kicks = Kicks(*(np.array([field]) for field in fields))
    frames = np.arange(len(TIME))
    last = np.where(frames < arrival, PASSER, receiver)
    flying = (frames > release) & (frames < arrival)
    state = np.where(flying, BallState.PASS, BallState.HELD)
    shots = replace(kicks, start=np.array([70]))[: int(shot)]
    return BallActions(np.where(flying, NOBODY, last), last, state, kicks, shots, kicks[:0])


def valued(match, **pass_):
    return measure_value(match, RUN, passed(match, **pass_)).loc[7]


def test_a_run_is_found_missed_or_ignored():
    match = play()
    cut_out = {"receiver": BACK, "towards": np.array([20.0, -2.5])}
    found, missed, ignored = (
        valued(match, **how) for how in ({"shot": True}, cut_out, {"receiver": MATE})
    )
    assert (found.targeted, found.received, found.shot) == (True, True, True)
    assert (missed.targeted, missed.received, missed.shot) == (True, False, False)
    assert (ignored.targeted, ignored.received) == (False, False)


def test_only_runs_off_the_ball_with_a_known_ball_are_valued():
    match = play()
    table = measure_value(match, RUN, passed(match))
    assert tuple(table) == COLUMNS and table.loc[7].notna().all() and table.loc[3].isna().all()
    assert measure_value(match, RUN[:0], passed(match)).dtypes.equals(table.dtypes)
    only_the_ball = np.tile(np.arange(6) == 0, (len(TIME), 1))
    for unseen in {"ball": match.ball * np.nan}, {"filled": only_the_ball}:
        blind = measure_value(replace(match, **unseen), RUN).loc[7]
        assert blind.threat > 0 and blind.drop("threat").isna().all()


def test_value_is_for_getting_free_and_onside():
    free = valued(play())
    assert free.value > 0.02 and valued(play(speed=0.0)).value == 0
    assert valued(play(followed=True)).value < 0.7 * free.value
    assert valued(play(line=14.0)).value < 0.7 * free.value


def test_a_one_two_is_not_compared_with_a_pass_to_oneself():
    match = play()
    actions = passed(match)
    actions.carrier[:11] = actions.last_player[:11] = RUNNER
    one_two = measure_value(match, RUN, actions).loc[7]
    assert one_two.value == valued(match).value and one_two.notna().all()


@pytest.mark.parametrize("scene", [{}, {"followed": True}, {"line": 24.0}])
@pytest.mark.parametrize("release", [8, 14, 26, 38])
def test_a_run_is_worth_the_same_whether_or_not_the_pass_comes(scene, release):
    """The earliest pass is played before he sets off, and the nearest line puts him offside."""
    match = play(**scene)
    ignored = valued(match, release=AFTER_THE_RUN)
    actions = passed(match, release=release)
    match.ball[release + 10 :] = match.positions[release + 10 :, RUNNER]
    run = RUN.assign(off_ball_start_frame=10, off_ball_end_frame=release + 9)
    found = measure_value(match, run, actions).loc[7]
    assert found.received and not ignored.targeted
    assert found.value == ignored.value > 0.002 and found.control == ignored.control


def test_a_player_who_stands_still_gains_nothing_as_the_ball_comes_nearer():
    match = play(speed=0.0)
    match.positions[:, PASSER, 0] = match.ball[:, 0] = 5 * TIME - 25
    assert valued(match).value == 0


def test_a_punt_from_the_far_end_is_not_on_offer():
    match = play()
    match.positions[:, PASSER, 0] = match.ball[:, 0] = -45
    assert valued(match).value == 0


def test_nothing_is_on_offer_after_a_shot_or_a_turnover():
    match = play()
    shot = passed(match, release=AFTER_THE_RUN)
    shot.state[30:] = BallState.SHOT
    until_then = measure_value(match, RUN.assign(end_frame=29), shot).value[7]
    assert measure_value(match, RUN, shot).value[7] == until_then < valued(match).value
    assert valued(match, receiver=BACK, release=20).value == until_then


def test_what_is_on_offer_reads_nothing_later():
    match = play()
    changed = replace(match, positions=match.positions.copy(), ball=match.ball.copy())
    changed.positions[RELEASE + 1 :] += np.random.default_rng(0).normal(0, 0.3, (5, 2))
    changed.ball[RELEASE + 1 :] = match.positions[RELEASE + 1 :, RUNNER]
    offers = passes_on_offer(match, RUN[:1], passed(match))
    others = passes_on_offer(changed, RUN[:1], passed(changed, receiver=BACK))
    before = offers.frame <= RELEASE
    assert offers[before].equals(others[before]) and not offers.equals(others)


def test_a_failed_ball_into_space_is_for_the_player_who_chases_it():
    match = play()
    match.positions[:, MATE] = 12, -6  # In line with the pass, which goes by him.
    assert valued(match, receiver=BACK, towards=np.array([30.0, 3]), release=25).targeted


def test_an_outcome_that_the_tracker_missed_is_unknown():
    match = play()
    in_flight, at_his_feet = passed(match, release=38), passed(match, release=AFTER_THE_RUN)
    in_flight.passes.outcome[:] = Outcome.UNKNOWN
    for actions in in_flight, at_his_feet:
        actions.state[47:] = BallState.UNKNOWN
    aimed, held = (measure_value(match, RUN, each).loc[7] for each in (in_flight, at_his_feet))
    assert aimed.targeted and aimed.received is pd.NA and aimed.value > 0
    assert held.targeted is pd.NA and held.received is pd.NA


def test_space_is_opened_only_by_a_marker_who_follows():
    assert valued(play(followed=True)).space > 50 and valued(play()).space == 0


def test_the_direction_of_play_changes_nothing():
    match = play(followed=True)
    turned = replace(match, positions=-match.positions, ball=-match.ball, home_direction={1: -1})
    assert valued(turned).equals(valued(match))
    surface, opposite = (control_surface(each, at="0:02").control for each in (match, turned))
    np.testing.assert_allclose(surface, opposite[::-1, ::-1], atol=1e-5)


def test_a_surface_leaves_out_the_offside_and_belongs_to_a_team():
    def at_runner(match, **options):
        return control_surface(match, 6, **options).control[34 + 5, 52 + 36]

    assert at_runner(play()) > 0.5 > 0.1 > at_runner(play(line=20.0))
    assert at_runner(play(), team="Away") < 0.1


@pytest.mark.parametrize(
    ("options", "message"),
    [({"at": 99}, "Nothing is tracked"), ({"team": "Ajax"}, "no team"), ({"cell": 0}, "cell=")],
)
def test_a_surface_refuses(options, message):
    with pytest.raises(JaxfootError, match=message):
        control_surface(play(), **{"at": 2} | options)


def test_snapshots_hold_velocities_and_an_unseen_goalkeeper():
    snapshots, lineup = take_snapshots(play(), np.array([30]), np.array([HOME]))
    runner = lineup.attackers[0] == RUNNER
    np.testing.assert_allclose(snapshots.attacker_velocities[0, runner], [[6, 0]], atol=1e-4)
    assert (
        np.isfinite(snapshots.defenders[0, :, 0]).sum() == 3 and snapshots.defenders[0, -1, 0] > 40
    )


def test_a_new_match_compiles_nothing(short_match, compilations):
    other = replace(simulate(7, minutes=1, frame_rate=10).match, pitch=Pitch(107, 70))
    for match in short_match, other:
        compilations.clear()
        runs, surface = detect(match).off_ball(), control_surface(match, 20)
        assert runs.table.value.notna().any()
    assert not compilations
    assert len(value_figure(other, runs.take([0, 1])).axes) == 2
    assert control_figure(surface).axes[0].images[0].get_array().shape == (70, 107)


def test_a_broadcast_surface_has_the_players_out_of_view(short_match):
    hidden = np.abs(short_match.positions[..., :1] - short_match.ball[:, None, :1]) > 15
    broadcast = replace(short_match, positions=np.where(hidden, np.nan, short_match.positions))
    truth, surface = control_surface(short_match, 20), control_surface(broadcast, 20)
    in_view = surface_at(broadcast, truth.frame, truth.team, truth.ball)
    estimated, left_out = (
        np.abs(each.control - truth.control).mean() for each in (surface, in_view)
    )
    assert estimated < left_out
