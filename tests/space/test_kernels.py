"""Threat, control and offside: their meaning, their gradients and JAX's transformations."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.test_util import check_grads

from bench.speed.control import control_pair
from jaxfoot import JaxfootError
from jaxfoot.space import FITTED, Snapshot, best_pass, offside_line, onside, pitch_control, threat

POINTS = np.array([[5.0, 5], [-10, 3], [12, -8]], np.float32)
KEEPER = [50, 0]


def scene(attacker, defender, velocity=(0, 0), ball=(0, 0)):
    """One attacker against one defender and a goalkeeper."""
    parts = ball, [attacker], [defender, KEEPER], [velocity], np.zeros((2, 2))
    return Snapshot(*(np.array(part, np.float32) for part in parts))


def chance(snapshot, point):
    return float(pitch_control(snapshot, [point])[0])


def test_threat_rises_towards_the_goal_and_is_the_same_left_and_right():
    x = np.linspace(-30, 50, 41)
    middle, left, right = threat([np.column_stack([x, np.full(41, y)]) for y in (0, 25, -25)])
    assert (np.diff(middle) > 0).all() and middle[0] < 0.002 and 0.3 < middle[-1] < 0.9
    assert (left == right).all() and (left[30:] < middle[30:]).all()


def test_threat_follows_the_goal_and_stops_at_the_lines():
    assert threat([39, 3], pitch_length=100.0) == pytest.approx(threat([41.5, 3]))
    assert threat([500, -90]) == threat([52.5, -34])


def test_threat_has_a_right_gradient_everywhere():
    points = np.array([[52.5, 0], [0, 0], [np.nan, 1], [np.inf, 0], [30, 8]], np.float32)
    slope = jax.jit(jax.vmap(jax.grad(threat)))(points)
    assert np.isfinite(slope).all() and not slope[2].any() and np.isnan(threat(points)[2])
    difference = (threat(points[4] + 0.1 * np.eye(2)) - threat(points[4] - 0.1 * np.eye(2))) / 0.2
    np.testing.assert_allclose(slope[4], difference, rtol=0.01)


def test_a_pass_is_lost_to_a_marker_to_a_block_and_to_distance():
    free = chance(scene((15, 0), (15, 25)), (15, 0))
    marked, blocked = (chance(scene((15, 0), at), (15, 0)) for at in [(16, 0), (8, 0)])
    assert free > 0.9 and marked < free - 0.2 and blocked < free - 0.1
    assert chance(scene((15, 0), (15, 25), ball=(-40, 0)), (15, 0)) < free - 0.05
    assert chance(scene((15, 0), (15, 25)), (15, 25)) < 0.01


def test_a_running_player_controls_the_space_ahead_of_him():
    towards, away = (chance(scene((15, 0), (28, 11.5), (v, 0)), (28, 0)) for v in (7, -7))
    assert towards > 0.7 > 0.3 > away


def test_an_absent_player_is_as_good_as_none(crowd):
    fewer = Snapshot(crowd.ball, *(part[:, :-1] for part in crowd[1:]))
    np.testing.assert_allclose(
        pitch_control(crowd, POINTS), pitch_control(fewer, POINTS), atol=1e-4
    )
    nobody = Snapshot(crowd.ball, *(part * np.nan for part in crowd[1:]))
    assert not pitch_control(nobody, POINTS).any()
    assert np.isnan(pitch_control(crowd._replace(ball=crowd.ball * np.nan), POINTS)).all()


def test_batch_axes_agree_with_vmap_inside_jit(crowd):
    own_points = POINTS[None] + crowd.ball[:, None]
    mapped = jax.jit(jax.vmap(pitch_control))(crowd, own_points)
    np.testing.assert_allclose(pitch_control(crowd, own_points), mapped, atol=1e-5)


def test_gradients_are_finite_at_every_corner_and_zero_for_the_absent(crowd):
    crowd.attackers[0, 0] = crowd.defenders[0, 0] = crowd.ball[0] = POINTS[0]
    crowd.attacker_velocities[0] = crowd.defender_velocities[0] = 0
    crowd.ball[1], crowd.defenders[2, 1] = np.nan, 900

    def total(snapshot, points, model):
        return jnp.nansum(pitch_control(snapshot, points, model)) + onside(snapshot).sum()

    slopes = jax.jit(jax.grad(total, (0, 1, 2)))(crowd, POINTS, FITTED)
    for path, part in jax.tree.leaves_with_path(slopes):
        assert np.isfinite(part).all() and part.any(), path
    assert not slopes[0].attackers[:, -1].any() and not slopes[0].defenders[:, -1].any()


def test_gradients_match_finite_differences(crowd):
    def kept(attackers, defenders, points):
        first = Snapshot(*(part[0] for part in crowd))
        return pitch_control(first._replace(attackers=attackers, defenders=defenders), points)

    arguments = crowd.attackers[0], crowd.defenders[0], POINTS
    check_grads(kept, arguments, order=1, modes=["rev"], eps=1e-2, atol=2e-4, rtol=0.01)


def test_the_unrolled_twin_equals_the_plain_loops(crowd):
    tuned = pitch_control(crowd, POINTS)
    plain, _ = jax.jvp(lambda points: pitch_control(crowd, points), (POINTS,), (POINTS,))
    np.testing.assert_allclose(tuned, plain, atol=1e-5)


def test_the_numpy_opponent_is_the_same_model():
    (ours,), (theirs,) = (side() for side in control_pair(quick=True))
    assert theirs.dtype == np.float32 and ours.std() > 0.1
    np.testing.assert_allclose(ours, theirs, atol=1e-4)


@pytest.mark.parametrize(
    ("defender", "ball", "line"),
    [((30, 0), (0, 0), 30), ((30, 0), (40, 9), 40), ((-9, 0), (-20, 0), 0)],
)
def test_the_offside_line(defender, ball, line):
    assert offside_line(scene((0, 0), defender, ball=ball)) == line
    level, beyond = (onside(scene((x, 20), defender, ball=ball))[0] for x in (line, line + 2))
    assert level > 0.9 and beyond < 0.05


def test_the_best_pass_leads_a_runner_but_not_one_who_is_offside():
    timed, early = (best_pass(scene((x, 0), (25, 8), (7, 0))) for x in (24, 28))
    assert timed.target[0, 0] > 32 and timed.control[0] > 0.3 and early.control[0] < 0.01
    assert timed.threat == pytest.approx(threat(timed.target))


def test_wrong_shapes_are_refused(crowd):
    with pytest.raises(JaxfootError, match="for x and y"):
        threat([1, 2, 3])
    with pytest.raises(JaxfootError, match="places"):
        pitch_control(crowd, [1, 2])
    with pytest.raises(JaxfootError, match="batch axes"):
        pitch_control(crowd, np.zeros((2, 5, 2)))
    with pytest.raises(JaxfootError, match="A Snapshot needs"):
        pitch_control(crowd._replace(attackers=crowd.defenders), POINTS)
