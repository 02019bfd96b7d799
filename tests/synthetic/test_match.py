import numpy as np
import pytest
from scipy.signal import savgol_filter

from jaxfoot import JaxfootError
from jaxfoot.synthetic import RUN_TYPES, simulate
from jaxfoot.tracking import TEAMS

RATE = 10


@pytest.fixture(scope="module")
def full():
    return simulate(seed=3, frame_rate=RATE)


def column(match, team, player):
    return [(TEAMS[p.team], p.id) for p in match.players].index((team, player))


def frames(match, run):
    first = np.flatnonzero(match.period == run.period)[0]
    return np.arange(first + round(run.start * RATE), first + round(run.end * RATE))


def test_a_seed_gives_one_match_at_every_frame_rate():
    slow, fast, other = simulate(1, 2, 10), simulate(1, 2, 50), simulate(2, 2, 10)
    np.testing.assert_allclose(slow.match.positions, fast.match.positions[::5], atol=1e-4)
    assert slow.planted.equals(fast.planted)
    assert not np.allclose(slow.match.ball, other.match.ball)


@pytest.mark.parametrize("minutes", [0.1, 1, 7.3])
def test_any_length_has_two_halves_a_stoppage_and_a_substitution(minutes):
    match = simulate(0, minutes).match
    seen = ~np.isnan(match.positions[..., 0])
    assert len(match.time) == 2 * round(minutes * 30 * 25)
    assert len(match.stretches) == 2
    assert 0.3 < match.in_play.mean() < 1
    assert (seen.sum(1) == 22).all()
    (swap,) = np.flatnonzero(np.diff(seen[:, 22]))
    assert match.period[swap] == 2
    assert not match.in_play[swap]


def test_teams_change_ends(full):
    match = full.match
    keeper = np.flatnonzero(match.goalkeeper[0] & (match.team == 0))[0]
    for period, direction in match.home_direction.items():
        assert match.positions[match.period == period, keeper, 0].mean() * direction < -35


def test_motion_is_like_football(full):
    match = full.match
    live = match.in_play[1:] & match.in_play[:-1] & (np.diff(match.period) == 0)
    speed = np.linalg.norm(np.diff(match.positions, axis=0), axis=-1) * RATE
    assert 1.7 < np.nanmean(speed[live]) < 2.8
    assert np.nanmax(speed[np.diff(match.period) == 0]) < 9
    assert (np.nanmax(np.abs(match.positions[match.in_play]), axis=(0, 1)) < [56, 38]).all()
    assert 10 < np.percentile(np.linalg.norm(np.diff(match.ball, axis=0), axis=-1) * RATE, 95) < 25
    assert 100 < (np.diff(match.possession) != 0)[live].sum() < 400


def test_the_team_in_possession_is_nearest_the_ball(full):
    match = full.match
    gaps = np.linalg.norm(match.positions - match.ball[:, None], axis=-1)
    agrees = match.team[np.nanargmin(gaps, axis=1)] == match.possession
    assert agrees[match.in_play].mean() > 0.75


def test_planted_runs_meet_the_rules_of_an_off_ball_run(full):
    match = full.match
    assert 300 < len(full.planted) < 400
    for run in full.planted.itertuples():
        during = frames(match, run)
        path = match.positions[during[0] - 5 : during[-1] + 1, column(match, run.team, run.player)]
        speed = np.linalg.norm(savgol_filter(path, 5, 2, 1, 1 / RATE, axis=0), axis=-1)
        acceleration = savgol_filter(speed, 5, 2, 1, 1 / RATE)
        assert ((speed >= 5) & (acceleration >= 2.5))[3:8].any()
        assert speed[6:].min() > 4
        assert acceleration[6:].min() > -2.5
        assert match.in_play[during].all()
        assert (match.possession[during] == TEAMS.index(run.team)).all()


def test_planted_types_lie_apart_relative_to_the_centroid(full):
    match, shapes = full.match, []
    for run in full.planted.itertuples():
        during, team = frames(match, run), TEAMS.index(run.team)
        mates = match.positions[during[0], (match.team == team) & ~match.goalkeeper[0]]
        path = match.positions[during[[0, -1]], column(match, run.team, run.player)]
        forward = match.home_direction[run.period] * (1 - 2 * team)
        turn = forward * np.array([[1, np.sign(forward * path[0, 1])]])
        shapes.append(((path - np.nanmean(mates, axis=0)) * turn).ravel())
    shapes, names = np.array(shapes), np.array([kind.name for kind in RUN_TYPES])
    centres = np.array([shapes[full.planted.type == name].mean(0) for name in names])
    nearest = np.abs(shapes[:, None] - centres).sum(-1).argmin(1)
    assert (names[nearest] == full.planted.type).mean() > 0.98


def test_the_marker_is_the_defender_who_follows_the_runner(full):
    match, named = full.match, []
    for run in full.planted.itertuples():
        during = frames(match, run)
        moved = match.positions[during[-1]] - match.positions[during[0]]
        along = moved @ moved[column(match, run.team, run.player)]
        along[match.team == TEAMS.index(run.team)] = np.nan
        named.append(match.players[np.nanargmax(along)].id == run.marker)
    assert np.mean(named) > 0.9


def test_an_impossible_match_is_refused():
    with pytest.raises(JaxfootError, match="minutes"):
        simulate(minutes=0)
