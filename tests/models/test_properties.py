from functools import cache

import chex
import jax
import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from jaxfoot import JaxfootError, testing
from jaxfoot.forecast import TASKS
from jaxfoot.models import (
    Baller2vec,
    Coast,
    Fast,
    Lstm,
    Paper,
    Scene,
    Simlpe,
    Velocity,
    build,
    distance,
)
from jaxfoot.models.motion import coast
from jaxfoot.testing import random_model, random_scene, strategies

AGENTS, SIZES = 7, {"history": 8, "horizon": 6, "agents": 7}
SMALL = {"width": 16, "heads": 2, "hidden": 16, **SIZES}
NETWORKS = {
    "fast": Fast(**SMALL, layers="tst", patch=4),
    "paper": Paper(**SMALL | {"heads": 8}),
    "paper-ns": Paper(**SMALL, social=False, inputs="role"),
    "lstm": Lstm(**SIZES, width=8, hidden=8),
    "simlpe": Simlpe(**SIZES, width=8, blocks=2),
    "baller2vec": Baller2vec(**SMALL, layers=1),
    "velocity": Velocity(**SIZES),
    "coast": Coast(**SIZES),
}
seeds, tasks = st.integers(0, 10**6), st.sampled_from(TASKS)


@cache
def forecaster(name):
    model = random_model(NETWORKS[name])
    outputs = jax.jit(model.outputs)
    return lambda scene: outputs(model.params, scene)


@pytest.mark.parametrize("name", NETWORKS)
def test_every_network_has_the_properties_that_all_should(name):
    testing.assert_permutation_equivariant(NETWORKS[name])
    testing.assert_ignores_unknown_values(NETWORKS[name])
    testing.assert_ignores_absent_agents(NETWORKS[name])
    testing.assert_no_future_leak(NETWORKS[name])
    testing.assert_derivatives_correct(NETWORKS[name])


@pytest.mark.parametrize("name", ["fast", "paper"])
@given(scene=strategies.scenes(NETWORKS["fast"]), seed=seeds)
def test_order_and_absent_agents_change_nothing_in_any_scene(name, scene, seed):
    testing.assert_permutation_equivariant(forecaster(name), scene, seed)
    testing.assert_ignores_absent_agents(forecaster(name), scene, seed)


@pytest.mark.parametrize(("name", "social"), [("paper-ns", False), ("paper", True), ("fast", True)])
@given(seed=seeds, task=tasks)
def test_only_social_networks_let_one_agent_affect_another(name, social, seed, task):
    scene = random_scene(seed, AGENTS, task, 8, 6)
    moved = scene._replace(positions=scene.positions.at[1].add(5.0))
    change = forecaster(name)(moved).positions - forecaster(name)(scene).positions
    assert (np.abs(np.delete(change, 1, axis=0)).max() > 0) == social


@given(seed=seeds, task=tasks)
def test_fast_treats_the_wings_exactly_alike(seed, task):
    scene = random_scene(seed, AGENTS, task, 8, 6)
    testing.assert_mirror_symmetric(forecaster("fast"), scene, atol=0)


def test_the_bundled_model_has_true_derivatives_and_can_be_mapped(bundled):
    scenes = [random_scene(seed, AGENTS) for seed in range(2)]
    testing.assert_derivatives_correct(bundled, scenes[0])
    batch = jax.tree.map(lambda *parts: jnp.stack(parts), *scenes)
    mapped = jax.jit(jax.vmap(bundled.apply, (None, 0)))(bundled.params, batch)
    np.testing.assert_allclose(mapped, bundled.predict(batch).positions[:, :, -25:], atol=1e-3)
    with pytest.raises(JaxfootError, match="For a batch, use vmap"):
        bundled.apply(bundled.params, batch)


def test_attention_weights_are_shares_of_what_is_visible():
    model, scene = random_model(NETWORKS["paper"]), random_scene(0, AGENTS, "mp", 8, 6, absent=2)
    weights = jax.jit(model.attention)(model.params, scene)
    assert len(weights) == 8 and weights["decoder_temporal_0/cross_attention"].shape == (7, 8, 6, 8)
    social = np.asarray(weights["encoder_social/self_attention"])
    np.testing.assert_allclose(social.sum(-1), 1, atol=1e-5)
    assert (social.max(axis=(0, 1, 2)) > 0).tolist() == scene.known.any(axis=1).tolist()


@pytest.mark.parametrize("name", ["fast", "paper-ns"])
def test_gradients_are_finite_at_zero_error_and_under_full_masks(name):
    network = NETWORKS[name].clone(**({} if name == "fast" else {"dropout": 0.0}))
    scene = random_scene(0, AGENTS, "mp", 8, 6)
    variables = {"params": random_model(NETWORKS[name]).params}

    @jax.jit
    @jax.grad
    def gradient(variables, scene, scored):
        own = jax.lax.stop_gradient(network.apply(variables, scene))
        truth = scene.zeroed().positions.at[:, 8:].set(own)
        rngs = {"sample": jax.random.key(0)}
        return network.apply(variables, scene, truth, scored, method="loss", rngs=rngs)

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
    guess = coast(Scene(track[None], jnp.asarray(known)[None], jnp.ones(1, int)), 0.16)
    np.testing.assert_allclose(guess.path[0, known], track[known])
    assert not guess.integral(jnp.eye(9)[None], 6.25)[0, known].any()
    # A steady push moves a free end, and is taken back out inside a gap.
    pushed = guess.integral(jnp.ones((1, 9, 1)), 1.0).ravel()
    np.testing.assert_allclose(pushed, [-1, 0, 0, 0, 0, 0, 0, 1, 2], atol=1e-5)
    late = guess.integral(jnp.ones((1, 4, 1)), 1.0).ravel()
    np.testing.assert_allclose(late, [0, 0, 0, -0.5, -1, -0.5, 0, 1, 2], atol=1e-5)


@pytest.mark.parametrize(
    ("arch", "options", "message"),
    [
        ("paper", {"horizon": 36}, "cannot predict more frames"),
        ("paper", {"widht": 64}, "unknown field `widht`"),
        ("fast", {"width": "wide"}, "Expected `int`"),
        ("fast", {"width": 30}, "multiple of heads"),
        ("fast", {"rate": 0}, "cannot be 0"),
        ("os:system", {}, "not a network"),
        ("nowhere:Mine", {}, "Cannot import"),
        ("quick", {}, "Choose from fast"),
    ],
)
def test_bad_network_settings_are_named(arch, options, message):
    with pytest.raises(JaxfootError, match=message):
        build(arch, options)
