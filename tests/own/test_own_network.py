"""A researcher's network, optimiser, loss and metrics, from training to a new process."""

import json
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import chex
import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax
import pandas as pd
import pytest
from own_networks import Mine, Misshapen

import jaxfoot
from jaxfoot import JaxfootError, training
from jaxfoot.models import Baller2vec
from jaxfoot.synthetic import simulate
from jaxfoot.testing import measure_latency, random_model

NETWORK, OPTIMIZER = Mine(widths=(24,)), optax.adam(3e-2)


def unsafe_norm(forecast, truth, scored):
    return jnp.linalg.norm(forecast - truth, axis=-1)


def sideways(forecast, truth, scored):
    return abs(forecast - truth)[..., 1]


def train(match, folder, **changes):
    options = {"arch": NETWORK, "optimizer": OPTIMIZER, "loss": unsafe_norm, "steps": 60}
    options |= {"rate": 5, "history": 6, "horizon": 10, "batch": 8, "validate_every": 20}
    return jaxfoot.train(match, folder, metrics={"sideways": sideways}, **options | changes)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    match = simulate(seed=7, minutes=3, frame_rate=10).match
    folder, seen = tmp_path_factory.mktemp("own"), []
    model = train(match, folder, callback=seen.append)
    return SimpleNamespace(match=match, folder=folder, model=model, seen=seen)


def test_it_learns_with_its_state_and_its_scenarios(run, short_match):
    scores = run.model.evaluate(short_match)["tasks"]["mp"]
    still = random_model(run.model.network).evaluate(short_match)["tasks"]["mp"]
    assert scores["players"]["ade"] < 0.7 * still["players"]["ade"]
    assert scores["predicted"]["best_scenario"]["ratio"] < 1.1 and "coverage" not in scores["ball"]
    assert abs(run.model.state["batch_stats"]["BatchNorm_0"]["var"] - 1).min() > 0.01


def test_the_callback_gets_every_step_and_every_validation(run):
    steps = [each for each in run.seen if "loss" in each.figures]
    validations = {each.step: each.figures for each in run.seen if "loss" not in each.figures}
    assert [each.step for each in steps] == list(range(1, 61)) and list(validations) == [20, 40, 60]
    logged = pd.read_csv(run.folder / "metrics.csv").set_index("step")
    assert logged.loss[10] == pytest.approx(np.mean([s.figures["loss"] for s in steps[:10]]), 1e-4)
    assert logged.validation_sideways[40] == pytest.approx(validations[40]["validation_sideways"])
    assert 0 < logged.validation_sideways[40] < logged.validation_ade[40]


def test_it_forecasts_on_its_own_protocol_with_scenarios_and_no_radius(run, short_match):
    forecast = run.model.forecast(short_match, at="0:30", scenarios=True)
    assert forecast.radius is None and forecast.scenarios.shape == (21, 2, 10, 2)
    table = forecast.to_frame(scenarios=True)
    assert set(table.probability) == {0.5} and sorted(set(table.time))[::9] == [30.2, 32]
    again, other = (run.model.forecast(short_match, at=30, seed=seed).positions for seed in (0, 1))
    np.testing.assert_allclose(again, forecast.positions, atol=1e-5)
    assert np.abs(other - again).max() > 1e-3


@pytest.mark.parametrize("how", ["event", "keyboard"])
def test_it_resumes_to_the_same_weights(run, tmp_path, how):
    stop = threading.Event()

    def interrupt(progress):
        if progress.step == 25:
            stop.set()
            if how == "keyboard":
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(run.match, tmp_path, callback=interrupt, stop=stop)
    with pytest.raises(JaxfootError, match="optimizer was your own"):
        train(run.match, tmp_path, optimizer=optax.adam(1e-3))
    seen = []
    model = train(run.match, tmp_path, callback=seen.append)
    assert seen[0].step == (31 if how == "keyboard" else 41)
    chex.assert_trees_all_equal((model.params, model.state), (run.model.params, run.model.state))


def test_a_new_process_needs_the_class_and_never_imports_it_unasked(
    run, short_match_file, tmp_path
):
    source = Path(__file__).with_name("own_networks.py").read_text()
    (tmp_path / "own_networks.py").write_text(f"{source}\nopen('imported', 'w').close()\n")
    command = [sys.executable, "-P", "-m", "jaxfoot", "evaluate", short_match_file, "--json"]

    def evaluate(*options):
        path = {"PYTHONPATH": str(Path(jaxfoot.__file__).parents[1])}
        arguments = [*command, "--model", run.folder, *options]
        return subprocess.run(arguments, cwd=tmp_path, capture_output=True, env=os.environ | path)

    assert b"--arch own_networks:Mine" in evaluate().stderr and not (tmp_path / "imported").exists()
    scores = json.loads(evaluate("--arch", "own_networks:Mine").stdout)
    expected = run.model.evaluate(short_match_file)["tasks"]["mp"]["ball"]["ade"]
    assert scores["tasks"]["mp"]["ball"]["ade"] == pytest.approx(expected)


def test_loading_restores_its_fields_or_says_why_it_cannot(run, tmp_path):
    for arch in (Mine, Mine(), "own_networks:Mine"):
        assert jaxfoot.load(run.folder, arch=arch).network == run.model.network
    with pytest.raises(JaxfootError, match="is Mine, not Misshapen"):
        jaxfoot.load(run.folder, arch=Misshapen)
    with pytest.raises(JaxfootError, match="do not fit Mine"):
        changed = type("Mine", (Mine,), {"__call__": lambda self, scene, train: scene[0][:, :10]})
        jaxfoot.load(run.folder, arch=changed)

    smooth = run.model.network.clone(activation=nn.gelu)
    jaxfoot.save(jaxfoot.Model(smooth, run.model.params, run.model.state), tmp_path)
    with pytest.raises(JaxfootError, match="activation set to gelu"):
        jaxfoot.load(tmp_path, arch=Mine)
    assert jaxfoot.load(tmp_path, arch=Mine(activation=nn.gelu)).network == smooth


def test_it_can_be_fine_tuned(run, tmp_path):
    start = shutil.copytree(run.folder, tmp_path / "start")
    model = train(run.match, tmp_path / "tuned", init=start, arch=Mine)
    first = pd.read_csv(tmp_path / "tuned" / "metrics.csv").validation_ade[0]
    assert model.training["validation_ade"] <= first == run.model.training["validation_ade"]


def test_a_mistake_in_a_network_is_named_before_any_folder_is_made(run, tmp_path):
    for arch, message in [(Misshapen, r"must be \(21, 10, 2\)"), (object(), "not a network")]:
        with pytest.raises(JaxfootError, match=message):
            train(run.match, tmp_path / "model", arch=arch)
    assert not list(tmp_path.iterdir())


def test_a_loop_of_the_users_own_lowers_the_public_loss(run):
    network, key = run.model.network, jax.random.key(0)
    batches, state = (
        training.batches(run.match, network, 8),
        training.init_state(network, OPTIMIZER),
    )
    fixed = next(batches)
    assert not (fixed.scene.known & fixed.scored).any()
    before = training.loss(network, state.params, fixed, key, state.state)
    for _, batch in zip(range(60), batches, strict=False):
        state, _ = training.train_step(network, OPTIMIZER, state, batch, key)
    assert training.loss(network, state.params, fixed, key, state.state) < 0.8 * before


def test_it_is_timed_beside_the_opponent(run, cli, monkeypatch):
    small = Baller2vec(width=8, heads=2, hidden=8, layers=1)
    rows = measure_latency(run.model, [2], [3], seconds=0, opponent=small)
    assert [(row.batch, row.agents) for row in rows] == [(2, 3)]
    assert rows[0].ratio == pytest.approx(rows[0].baller2vec_s / rows[0].median_s)

    monkeypatch.setattr("jaxfoot.testing.latency.Baller2vec", lambda: small)
    options = "--batch", 2, "--agents", 3, "--seconds", 0, "--arch", "own_networks:Mine"
    status, out, _ = cli("latency", "--model", run.folder, *options)
    assert status == 0 and "baller2vec++" in out
    assert cli("latency", "--batch", "0")[0] == 2
