"""Real processes, real signals."""

import signal
import time

import chex
import pandas as pd
import pytest

import jaxfoot


def wait_for(process, folder, pattern):
    while not any(folder.glob(pattern)):
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.001)


def assert_ends_as_the_unbroken_run(tiny, folder):
    chex.assert_trees_all_equal(
        jaxfoot.train(tiny.matches, folder, config=tiny.config).params, tiny.model.params
    )
    ours, unbroken = (
        pd.read_csv(f / "metrics.csv").drop(columns="seconds") for f in (folder, tiny.folder)
    )
    pd.testing.assert_frame_equal(ours, unbroken)


@pytest.mark.slow
def test_killed_during_a_save_and_between_saves_it_ends_with_the_same_weights(tiny, tmp_path):
    for moment in ("40.orbax-checkpoint-tmp*/state*", "80"):
        process = tiny.start(tmp_path)
        wait_for(process, tmp_path, f"checkpoints/{moment}")
        process.kill()
        process.communicate()
        assert process.returncode == -signal.SIGKILL and not (tmp_path / "model.json").exists()

    with pytest.raises(jaxfoot.JaxfootError, match="seed was 0 and is now 1"):
        jaxfoot.train(tiny.matches, tmp_path, config=tiny.config, seed=1)
    with pytest.raises(jaxfoot.JaxfootError, match="the matches differ"):
        jaxfoot.train(tiny.matches[::-1], tmp_path, config=tiny.config)
    assert_ends_as_the_unbroken_run(tiny, tmp_path)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_and_exits(tiny, tmp_path, number):
    process = tiny.start(tmp_path)
    wait_for(process, tmp_path, "checkpoints/20*")
    process.send_signal(number)
    output, _ = process.communicate()
    step = pd.read_csv(tmp_path / "metrics.csv").step.max()
    assert process.returncode == 128 + number and f"saved at step {step}" in output
    assert (tmp_path / "checkpoints" / str(step)).is_dir()
    assert_ends_as_the_unbroken_run(tiny, tmp_path)


# Once the second checkpoint is due, the kernel refuses this process any file over 8 kB.
FULL_DISK = """
import resource
from jaxfoot.training.checkpoints import Checkpoints
save = Checkpoints.save
def save_until_full(self, step, *arguments):
    if step == 40:
        self.wait()
        resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192))
    save(self, step, *arguments)
Checkpoints.save = save_until_full
"""


def test_a_full_disk_damages_no_earlier_checkpoint(tiny, tmp_path):
    process = tiny.start(tmp_path, prelude=FULL_DISK)
    output, _ = process.communicate()
    assert process.returncode == 2 and "Cannot write a checkpoint" in output
    assert "File too large" in output and "Traceback" not in output
    assert (tmp_path / "checkpoints" / "20").is_dir()
    assert_ends_as_the_unbroken_run(tiny, tmp_path)
