"""Each tuned twin against its plain function."""

from contextlib import nullcontext

import chex
import jax
import jax.numpy as jnp
import numpy as np
import pytest

from jaxfoot import kernels
from jaxfoot.kernels import devices
from jaxfoot.kernels.fusion import unfused
from jaxfoot.models.attention import attend, keep_mask

SOME, NONE = [True, False, True, True, False], [False] * 5
CAUSAL = np.tri(3, 5, 2, dtype=bool)


@pytest.mark.parametrize(
    ("twin", "heads", "visible"),
    [
        ("narrow_heads", 8, SOME),
        ("narrow_heads_gradient", 8, SOME),
        ("narrow_heads_gradient", 8, NONE),
        ("summed_attention", 2, SOME),
        ("summed_attention", 2, NONE),
        ("cached_attention", 2, CAUSAL),
    ],
)
def test_attention_gives_the_same_values_and_gradients(twin, heads, visible, monkeypatch):
    device = devices.ACCELERATOR if twin == "summed_attention" else devices.CPU
    monkeypatch.setattr(kernels.attention, "tuning", lambda: device)
    random = np.random.default_rng(0)
    *parts, aim = (jnp.float32(random.normal(size=(n, heads, 4))) for n in (3, 5, 5, 3))
    bias = jnp.float32(random.normal(size=(heads, 3, 5))) if twin == "summed_attention" else None
    kept = None if twin == "cached_attention" else jnp.asarray(random.random((heads, 3, 5)) > 0.3)

    def traced(switch):
        def both(*parts):
            with switch(), kernels.reverse_mode_only() if "gradient" in twin else nullcontext():
                result = attend(*parts, jnp.asarray(visible), bias, kept)
                _, pull = jax.vjp(lambda *x: attend(*x, jnp.asarray(visible), bias, kept), *parts)
            return result, pull(aim)

        return jax.jit(both)

    tuned, plain = traced(nullcontext), traced(lambda: kernels.without(twin, "narrow_heads"))
    assert str(tuned.trace(*parts).jaxpr) != str(plain.trace(*parts).jaxpr)
    chex.assert_trees_all_close(tuned(*parts), plain(*parts), atol=1e-5)


@pytest.mark.parametrize("switch", [nullcontext, kernels.without])
def test_dropout_keeps_its_share_and_its_masks_are_independent(switch):
    with switch():
        a, b = (np.asarray(keep_mask(jax.random.key(seed), 0.1, (200, 30, 16))) for seed in (0, 1))
    assert a.mean() == pytest.approx(0.9, abs=0.004)
    others = [b, *(np.roll(a, 1, axis) for axis in range(3))]
    assert max(abs(np.corrcoef(a.ravel(), other.ravel())[0, 1]) for other in others) < 0.012


def test_unfused_changes_neither_a_value_nor_its_gradient():
    value, slope = jax.jit(jax.value_and_grad(lambda x: unfused(x**2).sum()))(jnp.arange(3.0))
    assert (value, slope.tolist()) == (5, [0, 2, 4])
