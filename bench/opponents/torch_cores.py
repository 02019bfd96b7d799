"""PyTorch's training step with a process for each core.

The weights lie in shared memory, beside a gradient for each process. Every process has one thread
and takes the gradient of its share of the batch. The first then sums them, clips and updates.
"""

import mmap
import os
import tempfile
from pathlib import Path

import torch
from torch import Tensor

from bench.opponents.problem import Problem
from bench.opponents.processes import Worker
from bench.opponents.torch_calls import gradient, update
from bench.opponents.torch_paper import TorchPaper


class Share:
    """One process's part of a step. Calling it fills its own gradient, and gives its loss."""

    def __init__(
        self, problem: Problem, mode: str, chunk: int, processes: int, rank: int, memory: int
    ) -> None:
        torch.set_num_threads(1)
        torch.manual_seed(rank)  # Each share has dropout masks of its own.
        self.model = TorchPaper(problem, masked=False).train()
        weights = list(self.model.parameters())
        sizes = [weight.numel() for weight in weights]
        os.ftruncate(memory, 4 * (1 + processes) * sum(sizes))
        rows = torch.frombuffer(mmap.mmap(memory, 0), dtype=torch.float32).view(1 + processes, -1)
        self.gradients, self.own = rows[1:], rows[1 + rank]
        places = zip(weights, rows[0].split(sizes), self.own.split(sizes), strict=True)
        for weight, shared, slope in places:
            weight.data = shared.view_as(weight).copy_(weight.data)
            weight.grad = slope.view_as(weight)
        scenes = [torch.tensor(part).tensor_split(processes)[rank] for part in problem.scenes]
        self.add_gradient = gradient(self.model, scenes, problem.count, mode, chunk)

    def __call__(self) -> float:
        self.own.zero_()
        return self.add_gradient().item()


class Training:
    """Calling it takes a step, and gives the loss."""

    def __init__(
        self, problem: Problem, mode: str, chunk: int, clip: float, processes: int
    ) -> None:
        memory = _nameless_file()
        settings = {"mode": mode, "chunk": chunk, "processes": processes, "memory": memory}
        self.others = [Worker(pass_fds=[memory]) for _ in range(1, processes)]
        with tempfile.TemporaryDirectory() as folder:
            problem.save(path := str(Path(folder, "problem.npz")))
            for rank, other in enumerate(self.others, 1):
                other.send("prepare", "share", f"{__name__}:Share", path, settings | {"rank": rank})
            self.share = Share(problem, rank=0, **settings)
            for other in self.others:
                other.receive()
        os.close(memory)
        self.weights: list[Tensor] = list(self.share.model.parameters())
        self.apply = update(self.weights, clip)

    def __call__(self) -> float:
        for other in self.others:
            other.send("call", "share")
        loss = self.share() + sum(other.receive()[0] for other in self.others)
        for theirs in self.share.gradients[1:]:
            self.share.own += theirs
        self.apply()
        return loss


def _nameless_file() -> int:
    if hasattr(os, "memfd_create"):
        return os.memfd_create("training")
    with tempfile.TemporaryFile() as file:
        return os.dup(file.fileno())
