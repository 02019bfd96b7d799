"""The rows of the speed table: our side, the opponent's best, and the ratio of their times."""

from collections.abc import Callable
from typing import Any, NamedTuple

from bench.measuring import fastest, host_bytes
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
        return self.theirs == "PyTorch"


ROWS = {
    "latency-paper": Row("one scene", "paper", "PyTorch", 1.6),
    "batch-paper": Row("a batch", "paper", "PyTorch", 1.6),
    "train-paper": Row("a training step", "paper", "PyTorch", 3),
    "latency-fast": Row("one scene", "fast", "PyTorch", 25),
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
    "forecast-fast": Row("match to result", "fast", "PyTorch", None),
}


class Table:
    """Measures rows, and keeps each compiled side for the other rows that use it."""

    def __init__(self, workload: Workload) -> None:
        self.workload = workload
        self.opponents: dict[tuple[str, str], tuple[Side, dict[str, float | str]]] = {}
        self.sides: dict[tuple[str, str], Side] = {}

    def measure(self, name: str) -> dict[str, Any]:
        row = ROWS[name]
        mine, theirs, trials = self._kernels(row) if row.is_kernel else self._networks(row)
        take_turns([mine, theirs], self.workload.seconds)
        precision = tuning().precision if row.job == "a training step" else "float32"
        result = {"name": name, "ours_s": mine.median_s, "theirs_s": theirs.median_s}
        result |= {"ratio": theirs.median_s / mine.median_s, "goal": row.goal, "job": row.job}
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
        # PyTorch has no reader, so it starts from a scene even where we start from a match.
        against = row.job.replace("match to result", "one scene"), row.theirs
        if against not in self.opponents:
            self.opponents[against] = fastest(self._theirs(*against), self.workload.seconds / 4)
        return self.our_side(row), *self.opponents[against]

    def our_side(self, row: Row) -> Side:
        if (row.job, row.ours) not in self.sides:
            self.sides[row.job, row.ours] = self._ours(row.job, row.ours)
        return self.sides[row.job, row.ours]

    def _ours(self, job: str, arch: str) -> Side:
        work = self.workload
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
            from bench.opponents import torch_sides

            ways: Callable[..., list[Side]]
            ways = torch_sides.training if job == "a training step" else torch_sides.forecasting
            return ways(work.paper, self._scenes(job), work.agents, compiled=not work.quick)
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


def _peak_bytes(side: Side) -> int | None:
    if side.working_bytes:
        return side.working_bytes()
    return host_bytes(side.call) if ours.on_cpu() else None
