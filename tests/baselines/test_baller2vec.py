from functools import partial
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest

import jaxfoot
from bench.speed.workload import Workload
from jaxfoot.models import Baller2vec, Paper, Scene, baller2vec, bins, causal
from jaxfoot.testing.latency import with_timing_weights

ADAPTED = {"context": 4, "memory": 1, "trail": 3, "rate": 3.0}


@pytest.mark.parametrize("options", [{}, ADAPTED], ids=["published", "adapted"])
def test_cached_and_uncached_sampling_agree(options, small, scene, monkeypatch):
    monkeypatch.setattr(causal, "BAND", 70)
    monkeypatch.setattr(baller2vec, "STAGES", 2)
    network = small["baller2vec"].clone(ordered=False, **options)
    variables = {"params": with_timing_weights(network).params}
    one_pass = jax.jit(lambda whole: network.apply(variables, whole, method="teacher_forced"))
    draws = np.random.default_rng(0).random((6, network.horizon, 2), np.float32)
    draw = jax.jit(bins.sample_of)

    read = slice(network.history - network.frames_read, None)
    positions, known = np.array(scene.zeroed().positions)[:, read], scene.known[:, read].copy()
    present, outermost = known.any(axis=1), np.asarray(network.outermost(scene.role))
    for turn, frame in enumerate(range(network.frames_read, known.shape[1])):
        for agent in np.flatnonzero(present):
            logits = np.asarray(one_pass(Scene(positions, known, scene.role)))[agent, frame - 1]
            step = np.asarray(draw(logits, draws[agent, turn])) * outermost[agent]
            if network.trail:
                step += positions[agent, frame - 1] - positions[agent, frame - 2]
            positions[agent, frame], known[agent, frame] = positions[agent, frame - 1] + step, True

    cached = jax.jit(partial(network.apply, method="rolled_out"))(variables, scene, draws)
    np.testing.assert_allclose(cached[present], positions[present, -network.horizon :], atol=1e-4)


def test_moves_are_drawn_from_their_bins_in_proportion_and_fill_them():
    chances = np.zeros(25, np.float32)
    chances[[0, 8, 24]] = 0.2, 0.5, 0.3
    draws = np.random.default_rng(0).random((4000, 2), np.float32)

    @jax.jit
    def drawn(draws):
        moves = jax.vmap(bins.sample_of, (None, 0))(jnp.log(chances), draws)
        return moves, bins.bin_of(moves, 5)

    moves, cells = map(np.asarray, drawn(draws))
    np.testing.assert_allclose(np.bincount(cells) / len(cells), chances, atol=0.02)
    np.testing.assert_allclose(moves[cells == 24].mean(axis=0), 1, atol=0.02)
    np.testing.assert_allclose(np.ptp(moves[cells == 8], axis=0), 0.5, atol=0.01)


def test_a_key_gives_one_future_however_the_agents_are_listed(small, scene):
    network = small["baller2vec"].clone(layers=1, **ADAPTED)
    variables = {"params": with_timing_weights(network).params}

    @jax.jit
    def sample(scene, seed):
        rngs = {"sample": jax.random.key(seed)}
        return network.apply(variables, scene, method="sample", rngs=rngs).positions

    first, reversed_scene = np.asarray(sample(scene, 0)), Scene(*(part[::-1] for part in scene))
    np.testing.assert_array_equal(sample(reversed_scene, 0), first[::-1])
    assert np.abs(sample(scene, 1) - first).max(axis=(1, 2))[scene.known.any(axis=1)].min() > 0.1


def test_opposite_samples_cancel_where_moves_are_even(small, scene):
    network = small["baller2vec"].clone(layers=1, averaged_pairs=2, **ADAPTED)
    params = jax.tree.map(
        np.zeros_like, with_timing_weights(network.clone(averaged_pairs=None)).params
    )
    forecast = jax.jit(network.apply)({"params": params}, scene, rngs={"sample": jax.random.key(0)})
    before, now = scene.positions[:, network.history - 2 : network.history].swapaxes(0, 1)
    straight = now[:, None] + (now - before)[:, None] * np.arange(1, network.horizon + 1)[:, None]
    present = scene.known.any(axis=1)
    np.testing.assert_allclose(forecast[present], straight[present], atol=1e-3)


def test_a_version_1_model_still_gives_the_forecast_that_it_gave():
    stored = Path(__file__).with_name("baller2vec-v1")
    with np.load(stored / "expected.npz") as kept:
        prediction = jaxfoot.load(stored).predict(Scene(*(kept[name] for name in Scene._fields)))
        np.testing.assert_allclose(prediction.positions, kept["forecast"], atol=1e-3)


def test_a_step_sees_the_moves_of_earlier_agents_only(small, scene):
    network = small["baller2vec"]
    whole = scene._replace(known=np.ones_like(scene.known))
    variables = {"params": with_timing_weights(network).params}
    one_pass = jax.jit(lambda whole: network.apply(variables, whole, method="teacher_forced"))
    moved = whole.positions.copy()
    moved[2, 5] += 1
    changed = np.abs(one_pass(whole._replace(positions=moved)) - one_pass(whole)).max(-1) > 1e-6
    # Step 4 leads into frame 5.
    assert changed.T.ravel().tolist() == (np.arange(changed.size) > 4 * 6 + 2).tolist()


def test_look_ahead_learns_two_agents_that_move_alike():
    """Without look-ahead the loss cannot go under ln 9 = 2.20; with it, it can reach 1.10."""
    network = Baller2vec(2, 2, width=32, heads=2, hidden=64, layers=2, embedding=4, ordered=False)
    known = jnp.tile(jnp.arange(4) < 2, (2, 1))

    def draw(key):
        moves = jax.random.randint(key, (1, 4, 2), -1, 2).at[:, 0].set(0)
        return Scene(1.0 * moves.cumsum(1).repeat(2, 0), known, jnp.array([1, 2]))

    def loss(variables, key, count):
        def one(scene):
            return network.apply(variables, scene, scene.positions, ~known, method="loss") / 4

        return jax.vmap(one)(jax.vmap(draw)(jax.random.split(key, count))).mean()

    optimiser = optax.adam(optax.cosine_decay_schedule(4e-3, 900))

    def step(state, key):
        variables, moments = state
        updates, moments = optimiser.update(jax.grad(loss)(variables, key, 24), moments)
        return (optax.apply_updates(variables, updates), moments), None

    @jax.jit
    def learn(key):
        variables = network.init(key, draw(key))
        state = variables, optimiser.init(variables)
        (variables, _), _ = jax.lax.scan(step, state, jax.random.split(key, 900))
        return loss(variables, jax.random.key(1), 512)

    assert np.log(9) / 2 - 0.02 < learn(jax.random.key(0)) < 1.2


def shapes_of(network):
    scene = Scene(np.zeros((3, 60, 2), np.float32), np.ones((3, 60), bool), np.arange(3))
    method = "teacher_forced" if isinstance(network, Baller2vec) else None
    return jax.eval_shape(partial(network.init, method=method), jax.random.key(0), scene)["params"]


def test_the_default_size_is_the_papers():
    trees = (jax.tree.leaves(shapes_of(network)) for network in (Baller2vec(), Paper()))
    ours, theirs = (sum(leaf.size for leaf in leaves) for leaves in trees)
    assert abs(ours / theirs - 1) < 0.02


def test_the_published_token_mlps_widen_from_128_to_512():
    layers = shapes_of(Workload().published.clone(layers=1))["embed_location"].values()
    assert [layer["kernel"].shape for layer in layers] == [(22, 128), (128, 256), (256, 512)]
