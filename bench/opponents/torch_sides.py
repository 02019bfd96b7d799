"""The ways PyTorch could do each row. The suite tries all and keeps the fastest."""

from collections.abc import Callable
from functools import cache

import jax
import torch
import torch._inductor.config
from torch import Tensor

from bench.opponents.torch_paper import TorchPaper
from bench.speed.ours import on_cpu, steps_per_call, weights_for
from jaxfoot.errors import JaxfootError
from jaxfoot.kernels.devices import tuning
from jaxfoot.models import Paper
from jaxfoot.testing.latency import complete_scenes
from jaxfoot.testing.timing import Side
from jaxfoot.training.settings import Settings

EAGER, COMPILED, GRAPHED = "eager", "compiled", "compiled into a CUDA graph"


@cache
def device() -> str:
    """The one JAX uses, with the same precision of float32 products."""
    if on_cpu():
        return "cpu"
    if not torch.cuda.is_available():
        raise JaxfootError(
            f"JAX runs on {jax.default_backend()}, but this PyTorch has no CUDA. "
            "Install a CUDA build, or set JAX_PLATFORMS=cpu."
        )
    torch.set_float32_matmul_precision("high")  # TF32, which is JAX's default.
    return "cuda"


def forecasting(network: Paper, count: int, agents: int, compiled: bool) -> list[Side]:
    """From scenes on the host to forecasts on the host."""
    scenes = [torch.from_numpy(part) for part in complete_scenes(network, count, agents)]

    def prepare(mode: str, chunk: int) -> Callable[[], object]:
        forward = _forward(network, mode == EAGER)
        inputs = [part.to(device()) for part in scenes]

        @torch.no_grad()
        def work() -> Tensor:
            # The fused eager kernel would hide its layer from the compiler.
            torch.backends.mha.set_fastpath_enabled(mode == EAGER)
            pieces = zip(*(part.split(chunk) for part in inputs), strict=True)
            return torch.cat([forward(*piece) for piece in pieces])

        with torch._inductor.config.patch(freezing=True):
            work()
            run = _graphed(work) if mode == GRAPHED else work

        def call() -> object:
            for target, source in zip(inputs, scenes, strict=True):
                target.copy_(source)
            return run().cpu().numpy()

        return call

    return _candidates(prepare, count, (1, 4), compiled)


def training(network: Paper, batch: int, agents: int, compiled: bool) -> list[Side]:
    """Gradient, clipping and fused AdamW, on a batch that is already on the device."""
    scenes = [
        torch.tensor(part, device=device()) for part in complete_scenes(network, batch, agents)
    ]
    settings, mixed = Settings(), tuning().precision == "bfloat16"

    def prepare(mode: str, chunk: int) -> Callable[[], object]:
        model = TorchPaper(network, weights_for(network), masked=False).to(device()).train()
        weights = list(model.parameters())
        optimizer = torch.optim.AdamW(weights, 1e-4, fused=True, capturable=mode == GRAPHED)

        def loss_of(positions: Tensor, known: Tensor, role: Tensor) -> Tensor:
            errors = model(positions, known, role) - positions[:, :, network.history :]
            return torch.linalg.vector_norm(errors, dim=-1).mean() * (len(role) / batch)

        loss = loss_of if mode == EAGER else torch.compile(loss_of, dynamic=False)

        def step() -> Tensor:
            optimizer.zero_grad()
            for piece in zip(*(part.split(chunk) for part in scenes), strict=True):
                with torch.autocast(device(), torch.bfloat16, mixed, cache_enabled=False):
                    value = loss(*piece)
                value.backward()
            torch.nn.utils.clip_grad_norm_(weights, settings.clip, foreach=True)
            optimizer.step()
            return value.detach()

        run = _graphed(step) if mode == GRAPHED else step
        return lambda: [run() for _ in range(steps_per_call())][-1].item()

    return _candidates(prepare, batch, (4,), compiled, steps_per_call())


@cache
def _forward(network: Paper, eager: bool) -> Callable[..., Tensor]:
    model = TorchPaper(network, weights_for(network), masked=False).to(device()).eval()
    return model if eager else torch.compile(model, dynamic=False)


def _candidates(
    prepare: Callable[[str, int], Callable[[], object]],
    count: int,
    chunks: tuple[int, ...],
    compiled: bool,
    repeats: int = 1,
) -> list[Side]:
    """Each mode on the whole batch and, on a CPU, in chunks that stay in cache as ours do."""
    modes = [EAGER, COMPILED, GRAPHED][: 1 if not compiled else 2 if on_cpu() else 3]
    sizes = [*(chunk for chunk in chunks if chunk < count and on_cpu()), count]

    def side(mode: str, chunk: int) -> Side:
        used = []

        @cache
        def prepared() -> Callable[[], object]:
            if on_cpu():
                return prepare(mode, chunk)
            # A graph's replay allocates nothing, so memory is read from its preparation.
            torch.cuda.reset_peak_memory_stats()
            before, call = torch.cuda.memory_allocated(), prepare(mode, chunk)
            call()
            used.append(torch.cuda.max_memory_allocated() - before)
            return call

        label = f"PyTorch, {mode}" + (f", {chunk} at a time" if chunk < count else "")
        return Side(label, lambda: prepared()(), repeats, None if on_cpu() else lambda: used[0])

    return [side(mode, chunk) for mode in modes for chunk in sizes]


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
