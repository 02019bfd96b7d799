"""The rows of the speed table: our side, the opponent's best, and the ratio of their times."""

from contextlib import ExitStack
from copy import copy
from functools import cached_property
from statistics import median_low
from typing import Any, NamedTuple

from bench.measuring import fastest
from bench.memory import host_bytes
from bench.opponents.peers import Peers
from bench.speed import ours, sampling
from bench.speed.operations import forward_operations
from bench.speed.workload import Workload
from jaxfoot.kernels.devices import tuning
from jaxfoot.testing.timing import Side, take_turns


class Row(NamedTuple):
    job: str
    ours: str
    theirs: str
    goal: float | None
    """The ratio aimed for. Rows without one put the others in context."""

    @property
    def is_kernel(self) -> bool:
        return self.theirs in ("SciPy", "NumPy")

    @property
    def needs_torch(self) -> bool:
        return self.theirs in ("PyTorch", "the best peer")


ROWS = {
    "latency-paper": Row("one scene", "paper", "the best peer", 1.6),
    "batch-paper": Row("a batch", "paper", "the best peer", 1.6),
    "train-paper": Row("a training step", "paper", "PyTorch", 3),
    "latency-fast": Row("one scene", "fast", "the best peer", 25),
    "train-fast": Row("a training step", "fast", "PyTorch", 60),
    "paper-vs-baller2vec": Row("one scene", "paper", "baller2vec++", 130),
    "fast-vs-baller2vec": Row("one scene", "fast", "baller2vec++", 2000),
    "sample-vs-baller2vec": Row("20 samples", "fast", "baller2vec++", 100),
    "assign": Row("assign", "jaxfoot", "SciPy", 4),
    "cluster": Row("cluster", "jaxfoot", "SciPy", 5),
    "control": Row("control", "jaxfoot", "NumPy", 5),
    "paper-vs-published": Row("one scene", "paper", "baller2vec++, published size", None),
    "paper-vs-teacher-forced": Row("one scene", "paper", "baller2vec++, teacher-forced", None),
    "sample-vs-small": Row("20 samples", "fast", "baller2vec++, as in Table 2", None),
    "forecast-fast": Row("match to result", "fast", "the best peer", None),
    "call-overhead": Row("no work", "packed", "plain jit", None),
}


class Table:
    """Measures rows, and keeps each compiled side for the other rows that use it."""

    def __init__(self, workload: Workload) -> None:
        self.workload = workload
        self.opponents: dict[tuple[str, str], tuple[Side, dict[str, float | str]]] = {}
        self.sides: dict[tuple[str, str], Side] = {}
        self.resources = ExitStack()

    def close(self) -> None:
        """End the opponents' processes."""
        self.resources.close()

    @cached_property
    def peers(self) -> Peers:
        work = self.workload
        return self.resources.enter_context(Peers(work.paper, work.agents, not work.quick))

    def measure(self, name: str) -> dict[str, Any]:
        row = ROWS[name]
        mine, theirs, trials = self._kernels(row) if row.is_kernel else self._networks(row)
        mine, theirs, ratios = median_run(mine, theirs, self.workload)
        precision = tuning().precision if row.job == "a training step" else "float32"
        result = {"name": name, "ours_s": mine.median_s, "theirs_s": theirs.median_s}
        result |= {"ratio": theirs.median_s / mine.median_s, "goal": row.goal, "job": row.job}
        result |= {"ratios": ratios, "lowest": min(ratios), "highest": max(ratios)}
        result |= {"precision": precision, "operations": self._operations(row), "trials": trials}
        for who, side in ("ours", mine), ("theirs", theirs):
            result |= {
                who: side.label,
                f"{who}_p95_s": side.p95_s,
                f"{who}_samples": len(side.samples),
                f"{who}_compile_s": side.compile_s,
                f"{who}_peak_bytes": _peak_bytes(side),
            }
        return result

    def _kernels(self, row: Row) -> tuple[Side, Side, dict]:
        from bench.speed.control import control_pair
        from bench.speed.runs import assign_pair, cluster_pair

        pairs = {"assign": assign_pair, "cluster": cluster_pair, "control": control_pair}
        mine, theirs = pairs[row.job](self.workload.quick)
        return Side(row.ours, mine), Side(row.theirs, theirs), {}

    def _networks(self, row: Row) -> tuple[Side, Side, dict]:
        if row.job == "no work":
            return *ours.call_overhead(), {}
        # A peer has no reader, so it starts from a scene even where we start from a match.
        against = row.job.replace("match to result", "one scene"), row.theirs
        if against not in self.opponents:
            self.opponents[against] = fastest(self._theirs(*against), self.workload.seconds / 4)
        return self.our_side(row), *self.opponents[against]

    def our_side(self, row: Row) -> Side:
        if (row.job, row.ours) not in self.sides:
            self.sides[row.job, row.ours] = self.new_side(row)
        return self.sides[row.job, row.ours]

    def new_side(self, row: Row) -> Side:
        work, job, arch = self.workload, row.job, row.ours
        network = getattr(work, arch)
        if job == "20 samples":
            return sampling.in_one_call(arch, work.sampler())
        if job == "match to result":
            return ours.forecasting_a_match(arch, network)
        if job != "a training step":
            return ours.forecasting(arch, network, self._scenes(job), work.agents)
        # `paper` does what its opponent does; `fast` trains as it does by default.
        settings = {"task": "mp", "optimizer": "adamw"} if arch == "paper" else {}
        return ours.training(arch, network, work.batch, **settings)

    def _theirs(self, job: str, name: str) -> list[Side]:
        work = self.workload
        if name == "PyTorch":
            return self.peers.training(self._scenes(job))
        if name == "the best peer":
            return self.peers.forecasting(self._scenes(job))
        if name.endswith("teacher-forced"):
            return [ours.teacher_forcing(name, work.baller2vec, work.agents)]
        network = work.published if name.endswith("published size") else work.baller2vec
        if job == "20 samples":
            return sampling.ways(name, work.small() if name.endswith("Table 2") else network)
        return [ours.forecasting(name, network, 1, work.agents)]

    def _scenes(self, job: str) -> int:
        return self.workload.batch if job in ("a batch", "a training step") else 1

    def _operations(self, row: Row) -> int | None:
        """Ours, with a training step counted as three forward passes."""
        if not row.needs_torch or row.goal is None:
            return None
        network, scenes = getattr(self.workload, row.ours), self._scenes(row.job)
        if row.job == "a training step":
            return 3 * scenes * forward_operations(network, network.protocol.usual_agents)
        return scenes * forward_operations(network, self.workload.agents)


def median_run(mine: Side, theirs: Side, work: Workload) -> tuple[Side, Side, list[float]]:
    """Both sides as in the run with the median ratio (the lower of two), and every run's ratio."""
    runs = []
    for _ in range(work.runs):
        take_turns([mine, theirs], work.seconds)
        runs.append((copy(mine), copy(theirs)))
    ratios = [other.median_s / our.median_s for our, other in runs]
    return *runs[ratios.index(median_low(ratios))], ratios


def _peak_bytes(side: Side) -> int | None:
    if side.working_bytes:
        return side.working_bytes()
    return host_bytes(side.call) if ours.on_cpu() else None
