"""The tuned parts of the blocks, against their plain counterparts."""

import chex
import jax
import jax.numpy as jnp
import numpy as np
import pytest

from jaxfoot import devices
from jaxfoot.models import blocks
from jaxfoot.models.dropout import Dropout


@pytest.mark.parametrize("visible", [[True, False, True, True, False], [False] * 5])
def test_both_devices_attention_gives_the_same_values_and_gradients(visible, monkeypatch):
    block = blocks.MABD(heads=4, hidden=8, dropout=0.3, train=True, interleaved=True)
    random = np.random.default_rng(0)
    x, context, aim = (random.normal(size=(n, 8)).astype(np.float32) for n in (3, 5, 3))
    visible, keys = np.array(visible), {"params": jax.random.key(0), "dropout": jax.random.key(1)}
    variables = jax.jit(block.init)(keys, x, context, visible)

    def on(device):
        monkeypatch.setattr(blocks, "tuning", lambda: device)

        def loss(*inputs):
            return jnp.vdot(block.apply(*inputs, visible, rngs=keys), aim)

        return jax.jit(jax.value_and_grad(loss, (0, 1, 2)))(variables, x, context)

    assert devices.CPU.heads_in_lanes != devices.ACCELERATOR.heads_in_lanes
    chex.assert_trees_all_close(on(devices.CPU), on(devices.ACCELERATOR), atol=1e-5)


def test_dropout_keeps_the_mean_and_its_masks_are_independent():
    first, second = Dropout(0.1, jax.random.key(0)), Dropout(0.1, jax.random.key(1))
    ones = jnp.ones((200, 30, 16))
    a, b, c = (np.asarray(drop(ones)) for drop in (first, first, second))
    assert a.mean() == pytest.approx(1, abs=0.004)
    assert (a == 0).mean() == pytest.approx(0.1, abs=0.004)
    others = [b, c, *(np.roll(a, 1, axis) for axis in range(3))]
    assert max(abs(np.corrcoef(a.ravel(), other.ravel())[0, 1]) for other in others) < 0.012
