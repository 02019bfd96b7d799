"""Timing contenders in turns, so that a machine's changing moods fall on all of them alike."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

ROUNDS = 5
SETTLE_SECONDS = 0.02
"""For the last contender's threads to stop spinning."""


@dataclass
class Side:
    """One way to do a job. `call` returns only when its result is ready."""

    label: str
    call: Callable[[], object]
    repeats: int = 1
    """Times that one call does the job."""
    working_bytes: Callable[[], int] | None = None
    first_s: float | None = None
    samples: list[float] = field(default_factory=list)

    def warm(self) -> "Side":
        """Make the first call, which compiles, unless it has been made."""
        if self.first_s is None:
            self.first_s = _seconds(self.call)
        return self

    def turn(self, seconds: float) -> list[float]:
        """The time of each call, of as many as start within `seconds`, and at least one."""
        times = [_seconds(self.call)]
        deadline = time.perf_counter() + seconds - times[0]
        while time.perf_counter() < deadline:
            times.append(_seconds(self.call))
        return times

    @property
    def median_s(self) -> float:
        return float(np.median(self.samples))

    @property
    def p95_s(self) -> float:
        return float(np.percentile(self.samples, 95))

    @property
    def compile_s(self) -> float:
        """What the first call took beyond a usual one."""
        return max((self.first_s or 0) - self.median_s * self.repeats, 0)


def take_turns(sides: Sequence[Side], seconds: float, rounds: int = ROUNDS) -> None:
    """Give each side about `seconds` of calls, and at least one a round, as its `samples`."""
    for side in sides:
        side.warm().samples = []
    for _ in range(rounds):
        for side in sides:
            time.sleep(SETTLE_SECONDS)
            turn = side.turn(seconds / rounds)
            # A turn's first call finds the caches full of the other side's data.
            side.samples += [taken / side.repeats for taken in turn[1:] or turn]


def _seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start
