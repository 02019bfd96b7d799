"""Starting workers, speaking to them over pipes, and keeping them still between their turns."""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

ENVIRONMENT = {
    # ONNX Runtime would otherwise upload usage data, and exporting may import it too.
    "ORT_DISABLE_TELEMETRY": "1",
    # glibc then reuses freed activations, where it would fault their pages in at every call.
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**32),
}


class WorkerError(RuntimeError):
    """A request failed in the worker, or the worker has ended."""


class Worker:
    """A process that runs `bench.opponents.worker`, and ends when its pipe closes."""

    def __init__(self, **options: Any) -> None:
        paths = [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH")]
        self.process = subprocess.Popen(
            [sys.executable, "-m", "bench.opponents.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | ENVIRONMENT | {"PYTHONPATH": os.pathsep.join(filter(None, paths))},
            **options,
        )

    def ask(self, *request: Any) -> Any:
        self.send(*request)
        return self.receive()

    def send(self, *request: Any) -> None:
        with suppress(BrokenPipeError):  # `receive` says that it has ended.
            print(json.dumps(request), file=self.process.stdin, flush=True)

    def receive(self) -> Any:
        line = self.process.stdout.readline()
        if not line:
            raise WorkerError(f"The worker ended with status {self.process.wait()}.")
        answer = json.loads(line)
        if "error" in answer:
            raise WorkerError(answer["error"])
        return answer["result"]


class StillWorker(Worker):
    """A worker that is stopped, with all that it has started, except inside `running()`.

    It leads a process group, which the system hangs up on if this process dies without `close()`.
    """

    def __init__(self) -> None:
        super().__init__(process_group=0)

    @contextmanager
    def running(self) -> Iterator[None]:
        self._signal(signal.SIGCONT)
        try:
            yield
        finally:
            self._signal(signal.SIGSTOP)

    def close(self) -> None:
        self._signal(signal.SIGKILL)
        with suppress(BrokenPipeError), self.process:
            pass

    def _signal(self, number: int) -> None:
        if self.process.returncode is None:  # Once it is reaped, its number may be another's.
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, number)
