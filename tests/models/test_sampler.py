from functools import cache

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from jaxfoot.forecast import TASKS
from jaxfoot.models import Fast, Network, Scene, who_has_ball
from jaxfoot.models.chain import Chain, Start, ball_path, observe
from jaxfoot.models.losses import energy_loss
from jaxfoot.models.passing import Duration
from jaxfoot.models.response import within_lines
from jaxfoot.models.touches import Cast
from jaxfoot.testing import assert_samples_equivariant, random_model, random_scene

AGENTS, HISTORY, HORIZON, RATE = 7, 8, 20, 6.25
NETWORK = Fast(HISTORY, HORIZON, width=16, heads=2, hidden=16, layers="s", patch=7, agents=AGENTS)


@cache
def sampler():
    params = {"params": random_model(NETWORK).params}
    compiled = jax.jit(lambda scene, noise: NETWORK.apply(params, scene, noise, method="sample"))
    return lambda scene, noise: jax.tree.map(np.asarray, compiled(scene, noise))


def noise_of(seed):
    return NETWORK.apply({}, jax.random.key(seed), AGENTS, method="noise")


def scene_of(seed, task="mp"):
    return Scene(*map(np.array, random_scene(seed, AGENTS, task, HISTORY, HORIZON, absent=1)))


class Ordered(Network):
    """Gives the first agent the most noise."""

    def noise(self, key, agents):
        return noise_of(0)

    def __call__(self, scene, train=False):
        return jnp.zeros((AGENTS, self.horizon, 2))

    def sample(self, scene, noise=None):
        return self(scene) + np.arange(AGENTS, 0, -1.0)[:, None, None]


def test_permuting_agents_and_their_noise_permutes_the_sample():
    assert_samples_equivariant(NETWORK)
    with pytest.raises(AssertionError, match="Reordering agents changed"):
        assert_samples_equivariant(Ordered(agents=AGENTS))


@pytest.mark.parametrize(("seed", "task"), list(enumerate(TASKS)))
def test_a_sample_keeps_what_is_given_ignores_what_is_hidden_and_mirrors(seed, task):
    scene, noise, flip = scene_of(seed, task), noise_of(seed), np.float32([1, -1])
    expected = sampler()(scene, noise).positions
    given = scene.known[:, HISTORY:]
    np.testing.assert_allclose(expected[given], scene.positions[:, HISTORY:][given], atol=1e-3)
    hidden = np.where(scene.known[..., None], scene.positions, np.float32("nan"))
    assert np.isfinite(expected).all()
    np.testing.assert_array_equal(sampler()(scene._replace(positions=hidden), noise)[0], expected)
    mirrored = sampler()(scene._replace(positions=scene.positions * flip), noise).positions
    np.testing.assert_array_equal(mirrored, expected * flip)


def test_the_ball_is_at_the_feet_of_the_one_present_player_who_has_it():
    held = 0
    for seed in range(10):
        scene = scene_of(seed)
        positions, has_ball = sampler()(scene, noise_of(seed))
        assert has_ball.sum(axis=0).max() <= 1 and not has_ball[0].any()
        assert not has_ball[~scene.known.any(axis=1)].any()
        metres = np.linalg.norm(positions - positions[:1], axis=-1)[has_ball]
        held += (metres < 1).sum()
    assert held > 20


def test_the_players_react_to_the_chain_and_need_no_ball():
    scene, noise = scene_of(0), noise_of(0)
    chains = [noise._replace(choice=noise_of(seed).choice) for seed in range(4)]
    assert np.ptp([sampler()(scene, each).positions[1:] for each in chains], axis=0).max() > 0.01
    scene.known[0] = False
    futures = [sampler()(scene, each) for each in chains]
    assert not futures[0].has_ball.any()
    np.testing.assert_array_equal(futures[0].positions, futures[3].positions)


def test_a_models_sample_maps_over_keys_and_has_a_derivative():
    model, scene = random_model(NETWORK), scene_of(0)

    def spread(positions):
        keys, moved = jax.random.split(jax.random.key(0), 2), scene._replace(positions=positions)
        return jax.vmap(model.sample, (None, 0, None))(model.params, keys, moved).var(0).mean()

    value, slope = jax.jit(jax.value_and_grad(spread))(scene.positions)
    assert value > 0.1 and np.isfinite(slope).all() and np.any(slope)


def test_a_chain_is_read_back_from_the_ball_that_it_draws():
    places = np.float32([[0, 0], [0, 0], [14, 0], [14, 18], [-20, -20]])
    paths = jnp.asarray(places[:, None].repeat(26, axis=1))
    scene = Scene(paths, jnp.ones((5, 26), bool), jnp.array([0, 1, 1, 2, 2]))
    cast, start = Cast.of(scene), Start(jnp.int32(0), jnp.zeros(2), jnp.zeros(2))
    chain = Chain(*jnp.array([[1, 2, 3, 1], [1, 11, 29, 50], [4, 20, 40, 60]]))
    ball = ball_path(chain, start, paths, cast, RATE)
    played = scene._replace(positions=paths.at[0].set(ball.positions))
    has_ball = who_has_ball(played, RATE)
    np.testing.assert_array_equal(has_ball[:, 1:], ball.has_ball[:, 1:])

    real, until = observe(played.positions, scene.known, has_ball, cast, start.frame, 4, RATE)
    # The last pass is still in the air, so its receiver is told by its direction.
    assert (real.receiver.tolist(), int(until)) == ([1, 2, 3, -1], 25)
    assert real.arrives[:2].tolist() == [1, 11] and real.leaves[:2].tolist() == [4, 20]


def test_a_sample_keeps_to_the_pitch_unless_the_single_forecast_leaves_it():
    paths = jnp.array([[[0, 20], [60, -40], [5, 37], [5, 50.0]]])
    expected = jnp.array([[[9, 9], [40, 35], [5, 37], [5, 37.0]]])
    kept = within_lines(paths, expected, (105, 68))
    np.testing.assert_allclose(kept, [[[0, 20], [52.5, -34], [5, 37], [5, 37.3]]], atol=0.02)


def test_a_duration_is_drawn_as_often_as_its_likelihood_says():
    duration = Duration(jnp.log(5.0), jnp.float32(0.4))
    drawn = np.asarray(duration.draw(jnp.linspace(0, 1, 4000)))
    for frames in (1, 5, 9):
        chance = np.exp(-duration.surprise(jnp.int32(frames), jnp.int32(20)))
        assert (drawn == frames).mean() == pytest.approx(chance, abs=2e-3)
    censored = np.exp(-duration.surprise(jnp.int32(99), jnp.int32(8)))
    assert (drawn > 8).mean() == pytest.approx(censored, abs=2e-3)
    assert duration.draw(jnp.linspace(0, 1, 9), 8).min() == 9


def test_the_energy_loss_is_lowest_for_the_true_spread():
    random = np.random.default_rng(0)
    pairs, truths = (random.normal(size=s).cumsum(-2) for s in [(400, 2, 3, 6, 2), (400, 3, 6, 2)])
    scored, expected = np.ones((3, 6), bool), jnp.zeros((3, 6, 2))
    loss = jax.jit(jax.vmap(lambda pair, truth: energy_loss(pair, truth, scored, expected, RATE)))
    narrow, right, wide = (loss(pairs * spread, truths).mean() for spread in (0.6, 1, 1.6))
    assert right < min(narrow, wide)
