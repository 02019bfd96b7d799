"""A side whose calls are made and timed in a worker."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple
from uuid import uuid4

import numpy as np

from bench.opponents.processes import StillWorker
from jaxfoot.testing.timing import Side

TOLERANCE = 1e-3
"""Metres. float32 stays within a fiftieth of this, and bfloat16 is far outside it."""


class Job(NamedTuple):
    """In `worker`, `maker(problem, **settings)` gives the call to time."""

    worker: StillWorker
    maker: str
    problem: str
    settings: dict[str, Any]
    spent_s: float = 0
    """On exporting, which counts as compiling."""
    keeps_buffers: bool = False
    """Its working memory is allocated in preparing, so one call's rise would not show it."""


class RemoteSide(Side):
    """`job` is asked for at the first call, whose result has to match `expected`."""

    def __init__(
        self, label: str, job: Callable[[], Job], expected: np.ndarray | None = None
    ) -> None:
        super().__init__(label, self._result, working_bytes=self._bytes)
        self.find_job, self.expected = job, expected
        self.name = uuid4().hex  # Rows share workers, and their candidates share labels.

    def warm(self) -> Side:
        if self.first_s is None:
            job = self.job = self.find_job()
            preparing_s = self._ask("prepare", job.maker, job.problem, job.settings)
            result, calling_s = self._ask("call")
            if self.expected is not None:
                _check(np.array(result), self.expected)
            self.first_s = job.spent_s + preparing_s + calling_s
        return self

    def turn(self, seconds: float) -> list[float]:
        worker = self.job.worker
        with worker.running():
            (first,) = worker.ask("time", self.name, 1)
            more = max(math.ceil(seconds / first) - 1, 0)
            return [first, *worker.ask("time", self.name, more)]

    def _result(self) -> np.ndarray:
        self.warm()
        return np.array(self._ask("call")[0])

    def _bytes(self) -> int | None:
        each = self._ask("memory", self.job.keeps_buffers)
        return each and each * self.job.settings.get("processes", 1)

    def _ask(self, request: str, *arguments: Any) -> Any:
        with self.job.worker.running():
            return self.job.worker.ask(request, self.name, *arguments)


def _check(theirs: np.ndarray, ours: np.ndarray) -> None:
    if theirs.shape != ours.shape:
        raise ValueError(f"Its forecast has the shape {theirs.shape}, and ours {ours.shape}.")
    if not (gap := np.abs(theirs - ours).max()) <= TOLERANCE:
        raise ValueError(f"Its forecast is {gap:.2g} m from ours.")
