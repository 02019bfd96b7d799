"""Each property check passes a sound network, and fails one that has just that fault."""

import jax
import jax.numpy as jnp
import pytest
from hypothesis import find, settings

from jaxfoot import testing
from jaxfoot.models import ATTACKING_KEEPER, Network, Prediction, last_seen
from jaxfoot.testing import strategies


class Still(Network):
    """Everyone stays where last seen, but for one `fault`."""

    fault: str = ""
    history: int = 6
    horizon: int = 3

    def __call__(self, scene, train=False):
        known, role, slot = scene.known[:, : self.history], scene.role, jnp.arange(len(scene.role))
        positions, present = scene.positions[:, : self.history], known.any(axis=1)
        now, _ = jax.vmap(last_seen)(positions, known)
        faults = {
            "slots of goalkeepers": lambda: jnp.sum(slot * (role >= ATTACKING_KEEPER)),
            "slots of the absent": lambda: jnp.sum(slot * ~present),
            "roles of the absent": lambda: jnp.sum(role * ~present),
            "number of agents": lambda: len(role),
            "multiplies by the mask": lambda: (positions * known[..., None]).mean(),
            "hidden future": lambda: scene.positions[:, -1],
            "given future": lambda: scene.zeroed().positions[:, -1],
            "leans left": lambda: 1.0,
            "stopped gradient": lambda: jax.lax.stop_gradient(now),
        }
        path = (now + faults.get(self.fault, lambda: 0)())[:, None].repeat(self.horizon, axis=1)
        by_slot = slot[:, None] * jnp.ones((1, self.horizon))
        return Prediction(
            path,
            1 + by_slot * (self.fault == "radius by slot"),
            jnp.stack([path, path + by_slot[..., None] * (self.fault == "scenarios by slot")]),
            jnp.stack([0, now[0, 0] * (self.fault == "odds by slot")]),
        )


FAULTS = {
    testing.assert_permutation_equivariant: [
        "slots of goalkeepers",
        "slots of the absent",
        "radius by slot",
        "scenarios by slot",
        "odds by slot",
    ],
    testing.assert_ignores_absent_agents: ["roles of the absent", "number of agents"],
    testing.assert_ignores_unknown_values: ["multiplies by the mask", "hidden future"],
    testing.assert_no_future_leak: ["hidden future", "given future"],
    testing.assert_mirror_symmetric: ["leans left"],
    testing.assert_derivatives_correct: ["stopped gradient"],
}


@pytest.mark.parametrize("check", FAULTS)
def test_a_sound_network_passes(check):
    check(Still())


@pytest.mark.parametrize(("check", "fault"), [(c, f) for c in FAULTS for f in FAULTS[c]])
def test_a_faulty_network_fails(check, fault):
    with pytest.raises(AssertionError, match=r"changed the forecaster's|differs from"):
        check(Still(fault=fault))


def test_a_plain_function_is_checked_too():
    def by_slot(scene):
        return scene.positions + jnp.arange(len(scene.role))[:, None, None] / 100

    with pytest.raises(AssertionError, match="Reordering agents"):
        testing.assert_permutation_equivariant(by_slot)
    with pytest.raises(AssertionError, match="hidden future"):
        testing.assert_no_future_leak(lambda scene: scene.positions[:, 35:])
    testing.assert_no_future_leak(lambda scene: scene.zeroed().positions[:, 10:35])


def test_the_strategy_reaches_absent_agents_and_nan_under_the_mask():
    def hard(scene):
        return not scene.known.any(axis=1).all() and bool(jnp.isnan(scene.positions).any())

    scene = find(strategies.scenes(Still(), 3), hard, settings=settings(max_examples=100))
    assert scene.positions.shape == (3, 9, 2)
