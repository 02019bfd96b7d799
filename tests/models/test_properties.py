from functools import cache

import chex
import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jaxfoot import JaxfootError
from jaxfoot.forecast import TASKS
from jaxfoot.models import Fast, Paper, Scene, Velocity, build
from jaxfoot.models.interface import distance
from jaxfoot.models.motion import coast
from jaxfoot.testing import assert_permutation_equivariant, random_scene, with_random_weights

SMALL = {"width": 16, "heads": 2, "hidden": 16}
NETWORKS = {
    "fast": Fast(**SMALL, layers="tst"),
    "paper": Paper(**SMALL),
    "paper-ns": Paper(**SMALL, social=False, inputs="role"),
    "velocity": Velocity(),
}
AGENTS = 7
seeds, tasks = st.integers(0, 10**6), st.sampled_from(TASKS)


@cache
def forecaster(name):
    return with_random_weights(NETWORKS[name])


@pytest.mark.parametrize("name", NETWORKS)
@pytest.mark.parametrize("task", TASKS)
@given(seed=seeds)
def test_permuting_agents_permutes_the_output(name, task, seed):
    assert_permutation_equivariant(forecaster(name), random_scene(seed, AGENTS, task), seed)


def test_the_permutation_check_rejects_a_model_that_reads_the_order():
    def by_slot(scene):
        return scene.positions + jnp.arange(len(scene.role))[:, None, None] / 100

    with pytest.raises(AssertionError, match="Reordering agents"):
        assert_permutation_equivariant(by_slot)


@pytest.mark.parametrize("name", NETWORKS)
@given(seed=seeds, task=tasks)
def test_absent_agents_and_unknown_positions_change_nothing(name, seed, task):
    scene = random_scene(seed, AGENTS, task)
    crowd = Scene(*(np.concatenate([array, array[:3]]) for array in scene))
    crowd.known[AGENTS:] = False
    crowd.positions[~crowd.known] = np.nan
    chex.assert_trees_all_close(
        forecaster(name)(crowd)[:AGENTS], forecaster(name)(scene), atol=1e-3
    )


@pytest.mark.parametrize(("name", "social"), [("paper-ns", False), ("paper", True), ("fast", True)])
@given(seed=seeds, task=tasks)
def test_only_social_networks_let_one_agent_affect_another(name, social, seed, task):
    scene = random_scene(seed, AGENTS, task)
    moved = scene._replace(positions=scene.positions.at[1].add(5.0))
    change = np.delete(forecaster(name)(moved) - forecaster(name)(scene), 1, axis=0)
    assert (np.abs(change).max() > 0) == social


@given(seed=seeds, task=tasks)
def test_fast_treats_the_wings_exactly_alike(seed, task):
    scene, flip = random_scene(seed, AGENTS, task), np.float32([[[1, -1]]])
    mirrored = forecaster("fast")(scene._replace(positions=scene.positions * flip))
    chex.assert_trees_all_equal(mirrored * flip, forecaster("fast")(scene))


@pytest.mark.parametrize("name", ["fast", "paper"])
def test_gradients_are_finite_at_zero_error_and_under_full_masks(name):
    network = NETWORKS[name].clone(**({"dropout": 0.0} if name == "paper" else {}))
    scene = random_scene(0, AGENTS)
    variables = jax.jit(network.init)(jax.random.key(0), scene)

    @jax.jit
    @jax.grad
    def gradient(variables, scene, scored):
        own = jax.lax.stop_gradient(network.apply(variables, scene))
        truth = scene.zeroed().positions.at[:, 35:].set(own)
        return network.apply(variables, scene, truth, scored, method="loss")

    nothing = jnp.zeros_like(scene.known)
    blind = Scene(scene.positions * jnp.nan, nothing, scene.role)
    for case, scored in [(scene, ~scene.known), (scene, nothing), (blind, ~nothing)]:
        chex.assert_tree_all_finite(gradient(variables, case, scored))


def test_distance_has_a_zero_gradient_where_points_coincide():
    assert jax.grad(distance)(jnp.ones(2), jnp.ones(2)).tolist() == [0, 0]


def test_velocity_repeats_the_last_displacement_past_unseen_frames():
    track = np.float32([[[0, 0], [1, 0], [3, 1], [9, 9], [0, 0], [0, 0]]])
    scene = Scene(track, np.array([[1, 1, 1, 0, 0, 0]], bool), np.array([1]))
    assert Velocity(history=4, horizon=2).apply({}, scene).tolist() == [[[7, 3], [9, 4]]]


def test_corrections_to_the_first_guess_vanish_at_known_frames():
    known = np.array([0, 1, 1, 0, 0, 0, 1, 0, 0], bool)
    track = jnp.arange(18.0).reshape(9, 2) ** 2
    guess = coast(track, jnp.asarray(known), jnp.float32(2))
    np.testing.assert_allclose(guess.path[known], track[known])
    assert not guess.integral[known].any()
    # A steady push moves a free end, and is taken back out inside a gap.
    pushed = guess.integral @ jnp.ones(9) / 0.16
    np.testing.assert_allclose(pushed, [-1, 0, 0, 0, 0, 0, 0, 1, 2], atol=1e-5)


@pytest.mark.parametrize(
    ("arch", "options", "message"),
    [
        ("paper", {"horizon": 36}, "cannot predict more frames"),
        ("paper", {"widht": 64}, "unknown field `widht`"),
        ("fast", {"width": "wide"}, "Expected `int`"),
        ("fast", {"width": 30}, "multiple of heads"),
        ("fast", {"patch": 7}, "whole number"),
        ("quick", {}, "Choose from fast"),
    ],
)
def test_bad_network_settings_are_named(arch, options, message):
    with pytest.raises(JaxfootError, match=message):
        build(arch, options)
