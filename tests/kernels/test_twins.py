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
from jaxfoot.models import Lstm
from jaxfoot.models.attention import attend, keep_mask
from jaxfoot.models.scene import Example
from jaxfoot.testing.latency import complete_scenes, with_timing_weights
from jaxfoot.training.objective import Objective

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


@pytest.mark.parametrize("queries", [3, 9])
@pytest.mark.parametrize(("visible", "biased"), [(SOME, True), (SOME, False), (NONE, True)])
def test_few_heads_give_the_same_values_and_gradients(queries, visible, biased):
    random = np.random.default_rng(0)
    parts = [jnp.float32(random.normal(size=(n, 2, 4))) for n in (queries, 5, 5)]
    bias = jnp.float32(random.normal(size=(2, queries, 5))) if biased else None

    def traced(switch):
        def both(parts, bias):
            def result(parts, bias):
                with switch():
                    return attend(*parts, jnp.asarray(visible), bias)

            return result(parts, bias), jax.grad(lambda *x: result(*x).var(), (0, 1))(parts, bias)

        return jax.jit(both)

    tuned, plain = traced(nullcontext), traced(lambda: kernels.without("few_heads"))
    assert "attend_few_heads" in str(tuned.trace(parts, bias).jaxpr)
    assert "attend_few_heads" not in str(plain.trace(parts, bias).jaxpr)
    chex.assert_trees_all_close(tuned(parts, bias), plain(parts, bias), atol=1e-5)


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


def test_turned_weights_give_the_same_gradient():
    network = Lstm(history=3, horizon=2, agents=2, width=4, hidden=6)
    params, scenes = with_timing_weights(network).params, complete_scenes(network, 2, 2)
    batch = Example(scenes, scenes.positions + 1, ~scenes.known)
    keys = jax.random.split(jax.random.key(0))

    def traced(on):
        def gradient(params):
            with devices.tuned(turned_weights=on):
                return Objective(network).summed_gradient(params, {}, batch, keys)

        return jax.jit(gradient)

    assert str(traced(True).trace(params).jaxpr) != str(traced(False).trace(params).jaxpr)
    chex.assert_trees_all_close(traced(True)(params), traced(False)(params), atol=1e-4)
