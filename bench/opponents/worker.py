"""A process that prepares calls and times them itself. It never imports JAX.

It reads one request a line as JSON, and answers each with one line.
"""

import json
import os
import sys
import time
import timeit
from collections.abc import Callable
from pkgutil import resolve_name
from typing import Any

import numpy as np

from bench.memory import host_bytes, resident_bytes
from bench.opponents.problem import Problem


class Calls:
    """The requests that a worker answers."""

    def __init__(self) -> None:
        self.calls: dict[str, Callable[[], Any]] = {}
        self.bytes_before: dict[str, int | None] = {}

    def prepare(self, name: str, maker: str, problem: str, settings: dict[str, Any]) -> float:
        """Keep the call that `maker(problem, **settings)` gives. Imports are not in the seconds."""
        make, given = resolve_name(maker), Problem.load(problem)
        self.bytes_before[name] = resident_bytes()
        start = time.perf_counter()
        self.calls[name] = make(given, **settings)
        return time.perf_counter() - start

    def call(self, name: str) -> tuple[Any, float]:
        """One call's result, and its seconds."""
        start = time.perf_counter()
        result = self.calls[name]()
        seconds = time.perf_counter() - start
        return np.asarray(result).tolist(), seconds

    def time(self, name: str, count: int) -> list[float]:
        return timeit.repeat(self.calls[name], number=1, repeat=count)

    def memory(self, name: str, with_preparation: bool) -> int | None:
        return host_bytes(self.calls[name], self.bytes_before[name] if with_preparation else None)


def serve() -> None:
    calls = Calls()
    with os.fdopen(os.dup(1), "w") as answers:
        os.dup2(2, 1)  # Whatever a library prints must not pass for an answer.
        for line in sys.stdin:
            request, *arguments = json.loads(line)
            try:
                answer = {"result": getattr(calls, request)(*arguments)}
            except Exception as error:
                answer = {"error": f"{type(error).__name__}: {error}"}
            print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    serve()
