import jax
import jax.numpy as jnp
import numpy as np
import optax

from jaxfoot.models import Baller2vec, Paper, Scene, causal
from jaxfoot.models.baller2vec import mean_step


def test_cached_and_uncached_generation_agree(small, scene, monkeypatch):
    monkeypatch.setattr(causal, "BAND", 50)
    network = small["baller2vec"].clone(ordered=False)
    variables = jax.jit(network.init)(jax.random.key(0), scene)
    one_pass = jax.jit(lambda whole: network.apply(variables, whole, method="teacher_forced"))

    positions, known = np.array(scene.zeroed().positions), scene.known.copy()
    present, outermost = known.any(axis=1), np.asarray(network.outermost(scene.role))
    for frame in range(network.history, network.history + network.horizon):
        for agent in np.flatnonzero(present):
            logits = one_pass(Scene(positions, known, scene.role))[agent, frame - 1]
            step = mean_step(logits) * outermost[agent]
            positions[agent, frame], known[agent, frame] = positions[agent, frame - 1] + step, True

    cached = jax.jit(network.apply)(variables, scene)
    np.testing.assert_allclose(cached[present], positions[present, network.history :], atol=2e-5)


def test_a_step_sees_the_moves_of_earlier_agents_only(small, scene):
    network = small["baller2vec"]
    whole = scene._replace(known=np.ones_like(scene.known))
    variables = jax.jit(network.init)(jax.random.key(0), scene)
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


def test_the_default_size_is_the_papers():
    scene = Scene(np.zeros((3, 60, 2), np.float32), np.ones((3, 60), bool), np.arange(3))
    shapes = (jax.eval_shape(net.init, jax.random.key(0), scene) for net in (Baller2vec(), Paper()))
    ours, theirs = (sum(leaf.size for leaf in jax.tree.leaves(tree)) for tree in shapes)
    assert abs(ours / theirs - 1) < 0.02
