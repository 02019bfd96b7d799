"""A forecast and a training step in PyTorch, each as a call to time."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
import torch._inductor.config
from torch import Tensor

from bench.opponents.problem import EAGER, GRAPHED, Problem
from bench.opponents.torch_paper import TorchPaper


def forecasting(
    problem: Problem, mode: str, chunk: int, device: str = "cpu"
) -> Callable[[], np.ndarray]:
    """From scenes on the host to forecasts on the host, `chunk` scenes at a time."""
    scenes = [torch.from_numpy(part) for part in problem.scenes]
    forward = _forward(problem, mode == EAGER, device)
    inputs = [part.to(device) for part in scenes]

    @torch.no_grad()
    def work() -> Tensor:
        # The fused eager kernel would hide its layer from the compiler.
        torch.backends.mha.set_fastpath_enabled(mode == EAGER)
        pieces = zip(*(part.split(chunk) for part in inputs), strict=True)
        return torch.cat([forward(*piece) for piece in pieces])

    with torch._inductor.config.patch(freezing=True):
        work()
        run = _graphed(work) if mode == GRAPHED else work

    def call() -> np.ndarray:
        for target, source in zip(inputs, scenes, strict=True):
            target.copy_(source)
        return run().cpu().numpy()

    return call


def training(
    problem: Problem,
    mode: str,
    chunk: int,
    clip: float,
    device: str = "cpu",
    mixed: bool = False,
    steps: int = 1,
) -> Callable[[], float]:
    """Gradient, clipping and fused AdamW, on a batch that is already on the device."""
    model = TorchPaper(problem, masked=False).to(device).train()
    scenes = [torch.tensor(part, device=device) for part in problem.scenes]
    add_gradient = gradient(model, scenes, problem.count, mode, chunk, mixed)
    apply = update(list(model.parameters()), clip, capturable=mode == GRAPHED)

    def step() -> Tensor:
        model.zero_grad()
        loss = add_gradient()
        apply()
        return loss

    run = _graphed(step) if mode == GRAPHED else step
    return lambda: [run() for _ in range(steps)][-1].item()


def gradient(
    model: TorchPaper,
    scenes: Sequence[Tensor],
    batch: int,
    mode: str,
    chunk: int,
    mixed: bool = False,
) -> Callable[[], Tensor]:
    """A call that adds these scenes' part of a batch's gradient, and gives that of its loss."""

    def loss_of(positions: Tensor, known: Tensor, role: Tensor) -> Tensor:
        errors = model(positions, known, role) - positions[:, :, model.history :]
        return torch.linalg.vector_norm(errors, dim=-1).mean() * (len(role) / batch)

    loss = loss_of if mode == EAGER else torch.compile(loss_of, dynamic=False)

    def add() -> Tensor:
        values = []
        for piece in zip(*(part.split(chunk) for part in scenes), strict=True):
            with torch.autocast(piece[0].device.type, torch.bfloat16, mixed, cache_enabled=False):
                value = loss(*piece)
            value.backward()
            values.append(value.detach())
        return sum(values[1:], values[0])

    return add


def update(weights: list[Tensor], clip: float, capturable: bool = False) -> Callable[[], None]:
    """A call that clips the weights' gradient and takes a step of fused AdamW."""
    optimizer = torch.optim.AdamW(weights, 1e-4, fused=True, capturable=capturable)

    def apply() -> None:
        torch.nn.utils.clip_grad_norm_(weights, clip, foreach=True)
        optimizer.step()

    return apply


_FORWARDS: dict[tuple, Callable[..., Tensor]] = {}


def _forward(problem: Problem, eager: bool, device: str) -> Callable[..., Tensor]:
    """One for all numbers of scenes, so that a batch in chunks reuses what a scene compiled."""
    key = problem.sizes, eager, device
    if key not in _FORWARDS:
        model = TorchPaper(problem, masked=False).to(device).eval()
        _FORWARDS[key] = model if eager else torch.compile(model, dynamic=False)
    return _FORWARDS[key]


def _graphed(work: Callable[[], Tensor]) -> Callable[[], Tensor]:
    """Record all of `work` as one CUDA graph, so that Python launches no kernel."""
    stream = torch.cuda.Stream()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for _ in range(3):
            work()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    # JAX's threads may call CUDA meanwhile, which the default mode would take for an error.
    with torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local"):
        result = work()

    def replay(keep_alive: object = work) -> Tensor:
        graph.replay()
        return result

    return replay
