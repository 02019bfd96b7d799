import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from bench.measuring import fastest
from bench.opponents import peers as candidates
from bench.opponents.peers import RUNTIMES, Peers
from bench.opponents.problem import EAGER
from bench.opponents.processes import WorkerError
from bench.opponents.remote import Job, RemoteSide
from bench.opponents.translation import problem_for
from jaxfoot.models import Paper

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
NETWORK = Paper(width=8, heads=2, hidden=8, dropout=0.0)
MAKERS = """
import os, sys, time
def sleeping(problem): return lambda: [print(end="noise"), time.sleep(0.01)] and 1
def dying(problem): os._exit(3)
def imported(problem, names): return lambda: [bool(sys.modules.get(name)) for name in names]
"""


@pytest.fixture
def peers(tmp_path, monkeypatch):
    (tmp_path / "makers.py").write_text(MAKERS)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    with Peers(NETWORK, agents=3, compiled=False, cores=2) as opened:
        yield opened


def made_by(peers, maker, expected=None, worker=None, **settings):
    job = Job(worker or peers._worker(maker), f"makers:{maker}", peers._problem(1), settings)
    return RemoteSide(maker, lambda: job, expected)


def reaches(pid, states):
    """Whether a process is soon in one of /proc's states, where X is gone."""
    for _ in range(500):
        try:
            state = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]
        except OSError:
            state = "X"
        if state in states:
            return True
        time.sleep(0.01)
    return False


def test_a_worker_times_itself_is_stopped_between_turns_and_ends_on_an_interrupt(peers):
    with pytest.raises(KeyboardInterrupt), peers:
        side = made_by(peers, "sleeping").warm()
        assert min(side.turn(0.05)) >= 0.01 and side.first_s >= 0.01
        assert reaches(side.job.worker.process.pid, "T")
        raise KeyboardInterrupt
    assert reaches(side.job.worker.process.pid, "X") and not peers.folder.exists()


def test_a_stopped_worker_ends_when_its_parent_is_killed():
    script = """
from bench.opponents.processes import StillWorker
worker = StillWorker()
with worker.running():
    pass
print(worker.process.pid, flush=True)
input()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    root = Path(__file__).parents[2]
    command = [sys.executable, "-c", script]
    with subprocess.Popen(command, cwd=root, start_new_session=True, **pipes) as parent:
        pid = int(parent.stdout.readline())
        assert reaches(pid, "T")
        parent.kill()
    if not reaches(pid, "XZ"):
        os.kill(pid, signal.SIGKILL)
        pytest.fail("The worker was left behind.")


def test_a_wrong_dead_or_missing_candidate_is_listed_with_its_reason(peers, monkeypatch):
    monkeypatch.setattr(candidates, "find_spec", lambda name: None)
    right, wrong = (made_by(peers, "sleeping", np.array(value)) for value in (1, 1.01))
    wrong.label = "wrong"
    missing = peers.exported(np.zeros(1), "OpenVINO", 1)
    best, trials = fastest([wrong, made_by(peers, "dying"), missing, right], seconds=0)
    assert best is right
    assert "0.01 m from ours" in trials["wrong"] and "status 3" in trials["dying"]
    assert "openvino is missing" in trials["OpenVINO"]
    with pytest.raises(WorkerError, match="no attribute 'absent'"):
        made_by(peers, "absent").warm()


@pytest.mark.slow
@pytest.mark.parametrize("runtime", RUNTIMES)
def test_an_exported_network_gives_our_forecasts_without_jax_or_telemetry(peers, runtime):
    for package in "torch", "onnxscript":
        pytest.importorskip(package)
    if not candidates.find_spec(RUNTIMES[runtime][0]):  # Importing it here would report usage.
        pytest.skip(f"{runtime} is missing")
    ours = peers.our_forecasts(5)
    for streams, stock in (1, False), (2, False), (2, True):
        side = peers.exported(ours, runtime, streams, stock=stock)
        np.testing.assert_allclose(side.call(), ours, atol=1e-4)
    assert len(peers.export_seconds) == 2
    names = [RUNTIMES[runtime][0], "jax", "torch", "openvino_telemetry"]
    loaded = made_by(peers, "imported", worker=side.job.worker, names=names).call()
    assert loaded.tolist() == [True, False, False, False]
    started_with = Path(f"/proc/{side.job.worker.process.pid}/environ").read_bytes()
    assert b"ORT_DISABLE_TELEMETRY=1" in started_with


@pytest.mark.slow
def test_a_process_for_each_core_gives_the_single_process_update(request):
    torch = pytest.importorskip("torch")
    from bench.opponents import torch_calls, torch_cores

    threads = torch.get_num_threads()
    request.addfinalizer(lambda: torch.set_num_threads(threads))
    problem, clip = problem_for(NETWORK, 5, 3), 0.5
    shared = torch_cores.Training(problem, EAGER, 2, clip, processes=2)
    model = torch_calls.TorchPaper(problem, masked=False).train()
    scenes, weights = [torch.tensor(part) for part in problem.scenes], list(model.parameters())
    add, apply = torch_calls.gradient(model, scenes, 5, EAGER, 5), torch_calls.update(weights, clip)
    with shared.others[0].process:
        for _ in range(3):
            model.zero_grad()
            loss = add().item()
            apply()
            assert shared() == pytest.approx(loss, rel=1e-5)
            for alone, together in zip(weights, shared.weights, strict=True):
                torch.testing.assert_close(together.grad, alone.grad, rtol=1e-3, atol=1e-6)
                # Adam makes a full step of a gradient that is only rounding, as a key's bias has.
                real = alone.grad.abs() > 1e-6
                torch.testing.assert_close(together[real], alone[real], rtol=0, atol=1e-5)
