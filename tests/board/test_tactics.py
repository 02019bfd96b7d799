"""Drawn runs and passes, their value, and suggested runs."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import jaxfoot
from jaxfoot import JaxfootError
from jaxfoot.filling import whole_pitch
from jaxfoot.forecast.reach import reach
from jaxfoot.report.board.answers import player_id
from jaxfoot.space import threat
from jaxfoot.tactics import PACES, Moment, Pass, Run
from jaxfoot.tactics.running import follow
from jaxfoot.tactics.search import is_legal

STEP = 0.16
points = st.tuples(st.floats(-50, 50), st.floats(-34, 34))


def place_of(moment, player, ahead=0.0, across=0.0):
    """In the match's coordinates, so far towards the goal that is attacked."""
    situation = moment.situation
    return tuple((situation.place[situation.agent(player)] + (ahead, across)) * situation.turn)


@settings(max_examples=50)
@given(
    st.lists(points, min_size=1, max_size=4),
    st.tuples(st.floats(-5.6, 5.6), st.floats(-5.6, 5.6)),
    st.sampled_from(list(PACES.values())),
)
def test_any_route_is_held_to_what_a_footballer_can_do(route, velocity, pace):
    velocity = np.array(velocity)
    path, _ = follow(np.zeros(2), velocity, np.array(route), pace, STEP, 25)
    speeds = np.diff(path, axis=0) / STEP
    assert np.hypot(*speeds.T).max() <= max(pace, np.hypot(*velocity)) + 1e-6
    assert np.hypot(*np.diff([velocity, *speeds], axis=0).T).max() / STEP <= 4.5 + 1e-6
    for step, place in enumerate(path):
        centre, radius = reach(step * STEP, velocity)
        assert np.hypot(*(place - centre)) <= radius


@given(st.floats(0, 2 * np.pi), st.floats(1, 9), st.floats(0, 4))
def test_a_place_within_reach_is_reached_whichever_way_he_is_moving(angle, metres, speed):
    end = metres * np.array([[np.cos(angle), np.sin(angle)]])
    path, arrived = follow(np.zeros(2), np.array([speed, 0.0]), end, 8.0, STEP, 25)
    assert arrived
    assert np.hypot(*(path[-1] - end[0])) < 1.2


def test_a_sprint_is_a_real_one_and_a_check_comes_before_the_spin():
    still = np.zeros(2), np.zeros(2)
    sprint, arrived = follow(*still, np.array([[90.0, 0]]), 8.0, STEP, 25)
    assert not arrived
    assert 22 < sprint[-1, 0] < 27
    spin, _ = follow(*still, np.array([[-5.0, 0], [6, 2]]), 8.0, STEP, 25)
    assert spin[:, 0].min() < -3.5
    assert spin[-1, 0] > 1


def test_a_what_if_is_the_models_own_forecast_through_those_waypoints(moment, cast, bundled):
    what_if = moment.what_if(Run(cast[1], [place_of(moment, cast[1], -6, 9)]), samples=20)
    path = what_if.path(cast[1])
    waypoints = {cast[1]: [(step * STEP, *place) for step, place in enumerate(path)][1:]}
    for ours, asked in ((what_if, waypoints), (what_if.unchanged, None)):
        theirs = bundled.forecast_frames(
            moment.match, np.array([moment.frame]), waypoints=asked, samples=20
        )
        np.testing.assert_allclose(
            ours.positions[:, 1:], theirs.samples.transpose(1, 2, 0, 3), atol=0.02
        )
        assert dict(ours.next_receiver().groupby("team").probability.sum()) == pytest.approx(
            dict(theirs.next_receiver().groupby("team").probability.sum())
        )
    others = np.delete(what_if.positions - what_if.unchanged.positions, list(what_if.plan.runs), 2)
    assert np.abs(others[:, -1]).max() > 0.1
    assert what_if.gain.mean == pytest.approx(
        what_if.threat.mean - what_if.unchanged.threat.mean, abs=1e-6
    )
    assert what_if.gain.low < what_if.gain.mean < what_if.gain.high


def test_control_is_the_attacks_at_the_ball_and_lies_the_way_of_the_match(moment):
    what_if, pitch = moment.what_if(samples=20), moment.match.pitch
    control, situation = what_if.control(0), moment.situation

    def at(agents):
        share = what_if.positions[0, 0, agents] / (pitch.length, pitch.width) + 0.5
        column, row = (share.clip(0, 0.999) * control.shape[::-1]).astype(int).T
        return control[row, column].mean()

    assert at(situation.attacks) > at(situation.defends) + 0.2


def test_valuing_the_other_team_changes_no_sample(moment, cast):
    match, run = moment.match, Run(cast[2], [(0, 0)])
    other = Moment(match, match.time[moment.frame], 1, moment.model, team=cast[2].split(":")[0])
    ours, theirs = (each.what_if(run, samples=20) for each in (moment, other))
    np.testing.assert_allclose(ours.positions, theirs.positions, atol=1e-3)
    assert theirs.threat.mean < ours.threat.mean


def test_a_pass_flies_at_a_real_pace_to_meet_its_runner(moment, cast):
    away_from_the_ball = -10 * np.sign(moment.situation.place[0, 1])
    run = Run(cast[1], [place_of(moment, cast[1], 0, away_from_the_ball)])
    what_if = moment.what_if(run, Pass(run.route[0]), samples=20)
    passer, receiver, kick, meet = what_if.plan.flight
    assert [passer, receiver] == [moment.situation.agent(name) for name in cast[:2]]
    ball, players = what_if.positions[:, :, 0], what_if.positions
    assert np.abs(ball[:, : kick + 1] - players[:, : kick + 1, passer]).max() < 3
    assert np.abs(ball[:, meet] - players[:, meet, receiver]).max() < 0.01
    speed = np.linalg.norm(np.diff(ball[0, kick : meet + 1], axis=0), axis=-1) / STEP
    assert 5 < speed.mean() < 28
    assert speed[0] > speed[-1]
    assert np.hypot(*(ball[0, meet] - run.route[0])) < 4
    assert (what_if.futures.holder[:, meet : meet + 2] == receiver).any(1).mean() > 0.8
    (row,) = what_if.next_receiver().itertuples()
    assert f"{row.team}:{row.player}" == cast[1]
    assert 0 < row.probability == what_if.kept < 1


def test_a_pass_into_space_sends_somebody_there(moment, cast):
    target = place_of(moment, cast[0], -12, 1)
    what_if = moment.what_if(Pass(target), samples=20)
    assert list(what_if.plan.runs) in ([what_if.plan.flight.receiver], [])
    assert np.hypot(*(what_if.positions[0, what_if.plan.flight.meet, 0] - target)) < 4


def test_a_sampled_pass_to_somebody_offside_is_worth_nothing(moment, cast):
    what_if, situation = moment.what_if(samples=20), moment.situation
    passer, striker = map(situation.agent, cast[:2])
    positions, holder = (part.copy() for part in what_if.futures)
    holder[:, :2], holder[:, 2:], positions[:, 2:, [0, striker]] = passer, striker, (45, 0)
    positions[:10, 1, striker], positions[10:, 1, striker] = (51, 0), (-1, 0)
    worth = replace(what_if, futures=type(what_if.futures)(positions, holder)).worth
    assert (worth.threat[:10] == 0).all()
    assert (worth.threat[10:] > 0.1).all()


def test_a_run_with_the_ball_takes_it_along_and_risks_it(moment, cast):
    what_if = moment.what_if(Run(cast[0], [place_of(moment, cast[0], 20)]), samples=20)
    path = what_if.path(cast[0])
    assert np.abs(what_if.positions[:, 3 : len(path), 0] - path[3:]).max() < 1
    assert 0 < what_if.kept < 0.95
    assert what_if.threat.mean >= 0.9 * what_if.kept * threat(path[-1] * moment.situation.turn)


@pytest.mark.parametrize("filled", [False, True])
def test_nothing_after_the_moment_reaches_a_broadcasts_what_if(broadcast, moment, bundled, filled):
    later = (np.arange(len(broadcast.time)) > moment.frame)[:, None]
    other = replace(
        broadcast,
        positions=broadcast.positions + 3 * later[..., None].astype(np.float32),
        ball=np.where(later, -broadcast.ball, broadcast.ball),
    )
    results = []
    for match in broadcast, whole_pitch(other, join=False) if filled else other:
        again = Moment(match, match.time[moment.frame], 1, bundled)
        hidden = np.flatnonzero(~again.situation.sampled)
        runner = player_id(again.situation.players[hidden[-1] - 1])
        results.append(again.what_if(Run(runner, [(0, 0)]), samples=20))
    assert len(hidden) > 2
    assert again.situation.estimated[hidden].all()
    np.testing.assert_array_equal(results[0].positions, results[1].positions)
    assert results[0].threat == results[1].threat
    assert np.isfinite(results[0].positions).all()


def test_without_the_ball_players_still_respond_and_nothing_is_valued(full, moment, cast, bundled):
    blind = Moment(replace(full, ball=full.ball * np.nan), full.time[moment.frame], 1, bundled)
    what_if = blind.what_if(Run(cast[1], [(0, 0)]), samples=20)
    assert np.isfinite(what_if.positions[:, :, 1:]).all()
    assert np.isnan(what_if.threat.mean)
    assert what_if.next_receiver().empty
    for ask in (
        lambda: blind.what_if(Pass((0, 0)), samples=20),
        lambda: blind.suggest_run(cast[1]),
    ):
        with pytest.raises(JaxfootError, match="ball is not seen"):
            ask()


def test_a_suggestion_is_onside_on_the_pitch_and_beats_running_away(moment, cast):
    run, what_if = moment.suggest_run(cast[1], samples=20, directions=4)
    agent = moment.situation.agent(cast[1])
    assert (np.abs(what_if.path(cast[1])) < (52.5, 34)).all()
    assert what_if.offer(cast[1]).onside >= 0.8
    assert what_if.plan.unfinished == set()
    away = moment.what_if(Run(cast[1], [place_of(moment, cast[1], -25)]), samples=20)
    assert what_if.offer(run.player).value > away.offer(run.player).value
    lurking = replace(what_if, held_line=what_if.held_line - 60)
    assert is_legal(away, agent)
    assert not is_legal(lurking, agent)


def test_a_model_that_trained_on_the_play_says_so(moment, bundled):
    learnt = replace(bundled, learnt=type(bundled.learnt).of(moment.match))
    assert Moment(moment.match, moment.match.time[moment.frame], 1, learnt).trained_on
    assert not moment.trained_on


def test_a_model_that_does_not_sample_is_refused(moment, monkeypatch):
    draw = type(moment.model).draw

    def always_the_first(*arguments):
        future = draw(*arguments)
        return type(future)(*(part[:, [0] * 20] for part in future))

    monkeypatch.setattr(type(moment.model), "draw", always_the_first)
    with pytest.raises(JaxfootError, match="only one future"):
        Moment(moment.match, 18, model=moment.model)


def test_mistakes_are_named(moment, cast, full):
    here = [(0, 0)]
    mistakes = {
        "no pace 'gallop'": lambda: Run(cast[1], here, "gallop"),
        "A route is": lambda: Run(cast[1], (3, 4)),
        "A route is 1": lambda: Run(cast[1], [(np.nan, 4)]),
        "A pass goes": lambda: Pass((1, 2, 3)),
        "no player 'nobody'": lambda: moment.what_if(Run("nobody", here), samples=20),
        "two runs": lambda: moment.what_if(*[Run(cast[1], here)] * 2, samples=20),
        "one pass": lambda: moment.what_if(*[Pass(cast[1])] * 2, samples=20),
        "not a team-mate": lambda: moment.what_if(Pass(cast[2]), samples=20),
        "a Run or a Pass": lambda: moment.what_if([Pass(cast[1])], samples=20),
        "samples=": lambda: moment.what_if(samples=10**6),
        "has the ball": lambda: moment.suggest_run(cast[0]),
        "Too little history": lambda: Moment(full, full.time[3], 1, moment.model),
        "fills gaps": lambda: Moment(full, full.time[300], 1, jaxfoot.load("velocity")),
    }
    for message, mistake in mistakes.items():
        with pytest.raises(JaxfootError, match=message):
            mistake()
