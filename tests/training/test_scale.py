import os
import socket

import chex
import jax
import pandas as pd
import pytest

import jaxfoot
from jaxfoot.kernels import devices
from jaxfoot.models import build
from jaxfoot.training import Settings
from jaxfoot.training.dispatch import Recipe, _compiled
from jaxfoot.training.sharding import Parts, make_mesh
from jaxfoot.training.timeline import from_match


def assert_follows(tiny, folder):
    ours, single = (
        pd.read_csv(f / "metrics.csv").drop(columns="seconds") for f in (folder, tiny.folder)
    )
    pd.testing.assert_frame_equal(ours[:2], single[:2], rtol=1e-4)
    # Rounding differences grow as training goes on.
    pd.testing.assert_frame_equal(ours, single, rtol=1e-2)


def finished(process):
    output, _ = process.communicate(timeout=240)
    assert process.returncode == 0, output


@pytest.mark.slow
def test_four_devices_follow_one(tiny, tmp_path):
    finished(
        tiny.start(tmp_path, env=os.environ | {"JAX_PLATFORMS": "cpu", "JAX_NUM_CPU_DEVICES": "4"})
    )
    assert_follows(tiny, tmp_path)


@pytest.mark.slow
def test_two_processes_on_loopback_follow_one(tiny, tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    options = ["--coordinator", address, "--processes", "2", "--process"]
    env = os.environ | {"JAX_PLATFORMS": "cpu"}
    processes = [tiny.start(tmp_path, *options, str(index), env=env) for index in range(2)]
    try:
        for process in processes:
            finished(process)
    finally:
        for process in processes:
            process.kill()
    assert_follows(tiny, tmp_path)
    learnt = jaxfoot.load(tmp_path).learnt
    assert all(0.75 < learnt.frames(jaxfoot.read(path)).mean() < 0.85 for path in tiny.matches)


@pytest.fixture
def as_accelerator(monkeypatch):
    jax.clear_caches()
    monkeypatch.setattr(devices, "CPU", devices.ACCELERATOR)
    yield
    jax.clear_caches()
    _compiled.cache_clear()


@pytest.mark.slow
def test_accumulation_and_an_accelerators_choices_change_only_rounding(
    tiny, tmp_path, as_accelerator
):
    jaxfoot.train(tiny.matches, tmp_path, config=tiny.config, accumulate=2, precision="float32")
    ours, single = (
        pd.read_csv(f / "metrics.csv").validation_ade.dropna() for f in (tmp_path, tiny.folder)
    )
    assert ours.iloc[0] == pytest.approx(single.iloc[0], rel=1e-3)
    assert ours.tolist() == pytest.approx(single.tolist(), rel=1e-2)


@pytest.mark.parametrize("arch", ["fast", "paper"])
def test_the_bfloat16_step_lowers_for_cuda_and_tpu(short_match, arch, as_accelerator):
    network, settings = build(arch), Settings(batch=4)
    mesh = make_mesh(settings)
    state = jax.eval_shape(Recipe(network, settings).first_state)
    part = Parts([from_match(short_match, network.protocol)], network.protocol, 2048, mesh).placed(
        0
    )
    traced = Recipe(network, settings).compiled(mesh, 2).trace(state, part)
    for platform in ("cuda", "tpu"):
        text = traced.lower(lowering_platforms=(platform,)).as_text()
        assert "bf16" in text and ("buffer_donor" in text or "aliasing_output" in text)
    after, figures = traced.out_info
    chex.assert_type([*jax.tree.leaves(after.train.params), figures["loss"]], "float32")


@pytest.mark.parametrize(
    ("address", "bound"), [("node0:1234", None), ("127.0.0.1:9", "127.0.0.1:9")]
)
def test_the_coordinator_shuts_no_other_machine_out(address, bound, monkeypatch):
    from jaxfoot.cli.distributed import connect

    calls = []
    monkeypatch.setattr(jax.config, "update", lambda *setting: None)
    monkeypatch.setattr(jax.distributed, "initialize", lambda *_, **options: calls.append(options))
    connect(address, 2, 0)
    assert calls[0]["coordinator_bind_address"] == bound
