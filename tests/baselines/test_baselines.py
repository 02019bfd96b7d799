import chex
import jax
import numpy as np
import optax
import pytest

from jaxfoot.models import Scene
from jaxfoot.testing import assert_permutation_equivariant

each = pytest.mark.parametrize("name", ["lstm", "simlpe", "baller2vec"])


def random_weights(network, scene):
    """Not the initial ones, with which siMLPe's output hardly depends on its input."""
    rng = np.random.default_rng(0)
    shapes = jax.eval_shape(network.init, jax.random.key(0), scene)
    return jax.tree.map(lambda leaf: rng.normal(0, 0.3, leaf.shape).astype(np.float32), shapes)


@each
def test_order_absent_agents_and_unknown_positions_change_nothing(name, small, scene):
    network = small[name]
    variables, forecast = random_weights(network, scene), jax.jit(network.apply)
    present = np.flatnonzero(scene.known.any(axis=1))[::-1]
    hidden = scene._replace(positions=np.where(scene.known[..., None], scene.positions, np.nan))
    fewer = Scene(*(part[present] for part in hidden))
    expected = np.asarray(forecast(variables, scene))[present]
    assert np.ptp(expected, axis=1).min() > 1e-3
    np.testing.assert_allclose(forecast(variables, fewer), expected, atol=1e-4)


@each
def test_the_loss_falls_and_survives_an_empty_scene(name, small, scene):
    network, optimiser = small[name], optax.adam(3e-3)
    scored = scene.known.any(axis=1)[:, None] & (np.arange(10) >= network.history)[None]

    @jax.jit
    def step(variables, moments, known, scored):
        arguments = scene._replace(known=known), scene.positions, scored
        loss, slope = jax.value_and_grad(network.apply)(variables, *arguments, method="loss")
        updates, moments = optimiser.update(slope, moments)
        return optax.apply_updates(variables, updates), moments, loss

    variables = jax.jit(network.init)(jax.random.key(0), scene)
    state, losses = (variables, jax.jit(optimiser.init)(variables)), []
    for _ in range(60):
        *state, loss = step(*state, scene.known, scored)
        losses.append(loss)
    assert losses[-1] < 0.5 * losses[0]
    chex.assert_tree_all_finite(step(*state, scene.known & False, scored & False))


def test_simlpe_has_a_slot_for_every_agent_once_their_number_is_set(small, scene):
    network = small["simlpe"].clone(agents=6)
    one_team = scene._replace(role=np.ones(6, np.int32))
    forecast = jax.jit(network.apply)(random_weights(network, scene), one_team)
    assert np.ptp(forecast, axis=1)[scene.known.any(axis=1)].min() > 1e-3


def test_simlpe_leaves_a_player_without_a_slot_in_place(small, scene):
    network = small["simlpe"].clone(team_size=1)
    forecast = jax.jit(network.apply)(random_weights(network, scene), scene)
    still = (forecast == scene.positions[:, network.history - 1, None]).all(axis=(1, 2))
    assert sorted(scene.role[np.asarray(still)]) == [1, 2]


def test_the_permutation_check_passes_the_lstm(small):
    assert_permutation_equivariant(small["lstm"])


@pytest.mark.parametrize("name", ["simlpe", "baller2vec"])
def test_the_permutation_check_rejects_the_bare_networks(name, small, scene):
    with pytest.raises(AssertionError, match="Reordering agents"):
        assert_permutation_equivariant(small[name].clone(ordered=False), scene)
