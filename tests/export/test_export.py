"""An exported model forecasts as `model.apply` does, or no file is written."""

import json
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import onnx
import pytest

import jaxfoot
from jaxfoot import JaxfootError
from jaxfoot.forecast.export.translation import RULES
from jaxfoot.models import Baller2vec, Lstm, Network, Paper, Prediction, Scene, Simlpe, last_seen
from jaxfoot.scenes.units import Units
from jaxfoot.testing import random_model, random_scene

MILLIMETRE = 1e-3
SHORT = {"history": 6, "horizon": 4}


class Assorted(Network):
    """The layers that a researcher reaches for, with state and with draws."""

    @nn.compact
    def __call__(self, scene, train=False):
        positions, known = (part[:, : self.history] for part in scene.zeroed()[:2])
        now, _ = jax.vmap(last_seen)(positions, known)
        x = nn.BatchNorm(not train)(nn.Conv(8, (3,), padding="CAUSAL")(positions / 20))
        x = nn.RNN(nn.GRUCell(8))(nn.gelu(x))
        x = nn.RNN(nn.OptimizedLSTMCell(8), reverse=True)(x)[:, -1] + nn.Embed(5, 8)(scene.role)
        x += nn.MultiHeadDotProductAttention(2)(x, mask=known.any(axis=1)[None, None])
        _, nearest = jax.lax.top_k(-jnp.square(now[:, None] - now[None]).sum(-1), 3)
        x += x[nearest].mean(1) + jax.random.normal(self.make_rng("sample"), x.shape)
        y = nn.Dense(3 * self.horizon)(nn.LayerNorm()(x)).reshape(len(x), -1, 3)
        return Prediction(now[:, None] + y[..., :2].cumsum(1), nn.softplus(y[..., 2]))


class Through(Network):
    """The observed positions, after a step of the test's choice."""

    step: object = jnp.tanh

    def __call__(self, scene, train=False):
        return self.step(scene.zeroed().positions[:, : self.horizon])


def scenes_for(model, agents=None):
    """With gaps, absent agents, given futures, and NaN wherever a position is unknown."""
    sizes = model.protocol.history, model.protocol.horizon
    each = [
        random_scene(seed, agents or model.protocol.usual_agents, task, *sizes, absent=seed)
        for seed, task in enumerate(["mp", "cmp1", "cmp2", "cmp4"])
    ]
    positions, known, role = map(np.stack, zip(*each, strict=True))
    positions = model.units.restored(np.where(known[..., None], positions, np.nan))
    return Scene(positions.astype(np.float32), known, role)


def assert_agrees(model, run, agents=None):
    scenes, horizon = scenes_for(model, agents), model.protocol.horizon
    each = [Scene(*map(jnp.asarray, scene)) for scene in zip(*scenes, strict=True)]
    expected = [np.stack([model.apply(model.params, scene) for scene in each])]
    radii = [model.outputs(model.params, scene).radius for scene in each]
    expected += [] if radii[0] is None else [np.stack(radii)[..., -horizon:]]
    for batch in (slice(None), slice(2, 3)):
        results = run({name: x[batch] for name, x in scenes._asdict().items()})
        for found, wanted in zip(results, expected, strict=True):
            tolerance = MILLIMETRE * model.units.metre
            np.testing.assert_allclose(found, wanted[batch], 0, tolerance, equal_nan=False)


def in_jax(path):
    exported = jax.export.deserialize(bytearray(path.read_bytes()))
    return lambda inputs: exported.call(*inputs.values())


@pytest.fixture(scope="module")
def fast_file(bundled, tmp_path_factory):
    return bundled.export(tmp_path_factory.mktemp("exported") / "fast.onnx").path


@pytest.mark.parametrize("runtime", ["in_onnx_runtime", "in_openvino"])
def test_the_bundled_model_agrees(bundled, fast_file, runtime, request):
    assert_agrees(bundled, request.getfixturevalue(runtime)(fast_file))


def test_the_file_describes_its_inputs_and_protocol(fast_file):
    model = onnx.load(fast_file)
    onnx.checker.check_model(model, full_check=True)
    assert [onnx.helper.printable_value_info(x) for x in model.graph.input] == [
        "%positions[FLOAT, batchx23x60x2]",
        "%known[BOOL, batchx23x60]",
        "%role[INT32, batchx23]",
    ]
    assert [x.name for x in model.graph.output] == ["forecast", "radius"]
    facts = {entry.key: json.loads(entry.value) for entry in model.metadata_props}
    assert [facts[key] for key in ("rate", "history", "horizon", "skipped")] == [6.25, 35, 25, 15]
    assert facts["roles"].index("defender") == jaxfoot.models.scene.DEFENDER


def test_a_users_network_agrees_in_its_own_units(tmp_path, in_onnx_runtime):
    model = random_model(Assorted(**SHORT))
    state = jax.tree.map(lambda x: x + 0.5, model.state)
    model = replace(model, state=state, radius_scale=(2, 3), units=Units((900, -400), 30))
    written = model.export(tmp_path / "own.onnx", agents=7)
    assert written.outputs == ("forecast", "radius")
    assert_agrees(model, in_onnx_runtime(written.path), 7)


@pytest.mark.slow
@pytest.mark.parametrize(
    "network",
    [
        Paper(),
        Assorted(**SHORT),
        Lstm(**SHORT, width=16, hidden=32),
        Simlpe(**SHORT, width=32, blocks=3),
        Baller2vec(**SHORT, width=16, heads=2, hidden=32, layers=2),
        Baller2vec(**SHORT, width=16, heads=2, layers=1, memory=2, trail=2, averaged_pairs=1),
        jaxfoot.models.build("coast", {}),
    ],
    ids=lambda network: type(network).__name__,
)
def test_every_network_agrees_everywhere(network, tmp_path, in_onnx_runtime, in_openvino):
    model = random_model(network)
    file = model.export(tmp_path / "model.onnx").path
    for run in in_onnx_runtime(file), in_openvino(file):
        assert_agrees(model, run)
    assert_agrees(model, in_jax(model.export(tmp_path / "model.stablehlo").path))


def test_stablehlo_runs_without_jaxfoot_and_is_for_every_platform(bundled, tmp_path):
    bundled.export(tmp_path / "fast.stablehlo")
    scenes = scenes_for(bundled)
    np.savez(tmp_path / "scenes.npz", *scenes)
    code = """
import sys; sys.modules["jaxfoot"] = sys.modules["flax"] = None
import jax, numpy as np
exported = jax.export.deserialize(bytearray(open("fast.stablehlo", "rb").read()))
assert exported.platforms == ("cpu", "cuda", "tpu")
assert "custom_call @" not in exported.mlir_module().replace("custom_call @shape_assertion", "")
np.save("forecast.npy", exported.call(*np.load("scenes.npz").values())[0])
"""
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    for found, *scene in zip(np.load(tmp_path / "forecast.npy"), *scenes, strict=True):
        np.testing.assert_allclose(found, bundled.apply(bundled.params, Scene(*scene)), 0, 1e-3)


def test_a_wrong_conversion_is_an_error_and_keeps_the_old_file(tmp_path, monkeypatch):
    model = jaxfoot.Model(Through(**SHORT), {})
    before = model.export(path := tmp_path / "model.onnx").path.read_bytes()
    monkeypatch.setitem(RULES, "tanh", RULES["logistic"])
    with pytest.raises(JaxfootError, match=r"does not agree .* forecast is out by"):
        model.export(path)
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


def through_the_host(x):
    return jax.pure_callback(np.sin, x, x, vmap_method="expand_dims")


@pytest.mark.parametrize(
    ("network", "name", "agents", "message"),
    [
        (Through(step=jax.lax.lgamma), "m.onnx", None, r"operation `lgamma`, at .*test_export"),
        (Through(step=through_the_host), "m.stablehlo", None, "JAX cannot export"),
        (Through(step=jnp.log), "m.onnx", None, "not finite"),
        (Through(dtype=jnp.bfloat16), "m.onnx", None, "computes in bfloat16"),
        (Through(agents=5), "m.onnx", 7, "exactly 5 agents"),
        (Through(), "m.onnx", 0, "must be from 1 to"),
        (Through(), "m.pt", None, r"\.onnx or \.stablehlo"),
    ],
)
def test_refusals(network, name, agents, message, tmp_path):
    with pytest.raises(JaxfootError, match=message):
        jaxfoot.Model(network, {}).export(tmp_path / name, agents=agents)
    assert not list(tmp_path.iterdir())


def test_onnx_without_its_extra_is_refused_before_the_model_is_read(cli, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    status, _, message = cli("export", "--model", tmp_path / "none", "-o", tmp_path / "m.onnx")
    assert status == 2
    assert "jaxfoot[onnx]" in message


@pytest.mark.parametrize("name", ["m.onnx", "m.stablehlo"])
def test_the_command_replaces_only_an_exported_model(name, cli, tmp_path):
    command = "export", "--model", "velocity", "--horizon", 3, "-o", tmp_path / name
    (tmp_path / name).write_text("somebody else's model")
    assert "--overwrite" in cli(*command)[2]
    assert cli(*command, "--overwrite")[0] == 0
    assert "23 agents and 35 + 3 frames" in cli(*command)[1]


def test_the_manual_prepares_a_scene_as_jaxfoot_does(
    bundled, fast_file, short_match, tmp_path, monkeypatch
):
    page = (Path(__file__).parents[2] / "docs" / "export.md").read_text("utf-8")
    example = re.search(r"```python\n(import csv.*?)```", page, re.DOTALL)[1]
    monkeypatch.chdir(tmp_path)
    Path("fast.onnx").symlink_to(fast_file)
    jaxfoot.write(short_match, "match.csv")
    exec(example, names := {})
    for period, at in (1, 30), (1, 45), (2, short_match.time[-1] - 10):
        table = bundled.forecast(short_match, period=period, at=at).to_frame()
        paths = names["forecast"](period, table.origin[0])
        assert len(paths) == 23
        for agent, rows in table.groupby(["team", "player"], observed=True):
            np.testing.assert_allclose(paths[agent], rows[["x", "y"]], 0, 5 * MILLIMETRE)
