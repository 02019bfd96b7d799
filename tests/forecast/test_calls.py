"""The compiled call: what is packed for it, where it runs, and what is kept of it on disk."""

from dataclasses import replace

import chex
import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import pytest

from jaxfoot import Model, runtime
from jaxfoot.forecast import programs, traces
from jaxfoot.forecast.parcels import Parcel, Weights
from jaxfoot.kernels.devices import tuned
from jaxfoot.models import Lstm, Network
from jaxfoot.testing.latency import complete_scenes, with_timing_weights

SMALL = Lstm(history=3, horizon=2, agents=2, width=4, hidden=4)
SCENE = complete_scenes(SMALL, 1, 2)


class Shifted(Network):
    @nn.compact
    def __call__(self, scene, train=False):
        shift = self.param("shift", nn.initializers.zeros, (2,))
        return jnp.zeros((len(scene.role), self.horizon, 2)) + shift[None, None]


def test_a_parcel_gives_back_every_bit_on_the_host_and_on_the_device():
    arrays = {
        "floats": np.float32([[np.nan, -0.0, 1e-42], [np.inf, 1.5, -3]]),
        "flags": np.array([[[True], [False]], [[False], [True]]]),
        "words": np.uint32([2**32 - 1, 0x7FC00001]),
        "halves": np.array([0.25, -8], jnp.bfloat16),
        "nothing": None,
    }
    there_and_back = jax.jit(lambda parcel: Parcel.of(parcel.opened()))
    for parcel in Parcel.of(arrays), jax.device_get(there_and_back(Parcel.of(arrays))):
        assert len(jax.tree.leaves(parcel)) == 1
        chex.assert_trees_all_equal_shapes_and_dtypes(parcel.opened(), arrays)
        assert jax.tree.map(np.ndarray.tobytes, parcel.opened()) == jax.tree.map(
            np.ndarray.tobytes, arrays
        )


def test_the_bundled_weights_are_a_third_as_many_arrays_and_the_same(bundled):
    weights = Weights.of(bundled.params)
    assert len(jax.tree.leaves(weights)) < 0.4 * len(jax.tree.leaves(bundled.params))
    chex.assert_trees_all_equal(jax.device_get(weights).opened(), bundled.params)


@pytest.mark.parametrize("array", [jnp.array, np.float32])
def test_a_weight_that_is_replaced_or_changed_in_place_is_used(array):
    model = Model(Shifted(history=3, horizon=2), {"shift": array([1.0, 2.0])})
    assert model.predict(SCENE).positions[0, 0, 0].tolist() == [1, 2]
    model.params["shift"] *= 2
    assert model.predict(SCENE).positions[0, 0, 0].tolist() == [2, 4]


def test_a_lone_scene_of_a_small_network_goes_to_the_host(monkeypatch):
    model, devices, run = with_timing_weights(SMALL), [], programs.run
    expected = model.predict(SCENE).positions

    def noting(*arguments):
        devices.append(jax.default_device.value)
        return run(*arguments)

    monkeypatch.setattr("jaxfoot.forecast.batching.run", noting)
    with tuned(small_network_on_host=True):
        for most, scenes in (10**6, SCENE), (10, SCENE), (10**6, complete_scenes(SMALL, 2, 2)):
            monkeypatch.setattr("jaxfoot.forecast.batching.SMALL_NETWORK", most)
            np.testing.assert_allclose(model.predict(scenes).positions[:1], expected, atol=1e-4)
    assert devices == [jax.devices("cpu")[0], None, None]


@pytest.fixture
def traced_anew(tmp_path, monkeypatch):
    """Forecasts as a new process would, and says whether the network had to be traced."""
    calls, predict = [], programs.predict_scene
    monkeypatch.setattr(runtime, "program_folder", lambda: tmp_path)
    monkeypatch.setattr(programs, "predict_scene", lambda *x: calls.append(1) or predict(*x))

    def forecast(model):
        calls.clear(), programs.compiled.cache_clear()
        with tuned(keeps_traces=True):
            found, traced = model.predict(SCENE).positions[0], bool(calls)
        one = jax.tree.map(lambda x: x[0], SCENE)
        np.testing.assert_allclose(found, model.apply(model.params, one), atol=1e-4)
        return traced

    return forecast


def test_a_trace_is_kept_until_the_network_or_our_code_changes(traced_anew, monkeypatch):
    model = with_timing_weights(SMALL)
    other_weights = replace(model, params=jax.tree.map(lambda x: -x, model.params))
    assert [traced_anew(model), traced_anew(other_weights)] == [True, False]
    assert traced_anew(replace(model, network=SMALL.clone(rate=25)))
    monkeypatch.setattr(traces, "_code", lambda: "edited")
    assert traced_anew(model)


def test_a_damaged_trace_is_replaced(traced_anew, tmp_path):
    model = with_timing_weights(SMALL)
    traced_anew(model)
    (path,) = tmp_path.glob("*.traced")
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)
    assert [traced_anew(model), traced_anew(model)] == [True, False]


def test_a_users_network_is_never_taken_from_disk(traced_anew, tmp_path):
    model = Model(Shifted(history=3, horizon=2), {"shift": jnp.ones(2)})
    assert [traced_anew(model), traced_anew(model)] == [True, True]
    assert not list(tmp_path.iterdir())
