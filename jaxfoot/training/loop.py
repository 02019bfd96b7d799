"""The training loop, which can be stopped at any moment and resumed."""

import math
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import jax
import numpy as np
from jax.sharding import Mesh
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from jaxfoot.devices import tuning
from jaxfoot.errors import JaxfootError
from jaxfoot.forecast.model import Model
from jaxfoot.forecast.windows import Windows
from jaxfoot.models import Network
from jaxfoot.training.checkpoints import Checkpoints
from jaxfoot.training.log import Log
from jaxfoot.training.settings import Settings
from jaxfoot.training.sharding import Parts, gathered, on_every_device, on_host
from jaxfoot.training.step import compiled_part, initial_state, make_step
from jaxfoot.training.validation import validation_ade

STEPS_PER_PART = 50


class Interrupted(KeyboardInterrupt):
    """A signal stopped training, and its state is saved."""

    def __init__(self, number: int, step: int) -> None:
        super().__init__(f"Stopped and saved at step {step}. Run the same command to resume.")
        self.exit_status = 128 + number


@contextmanager
def _deferred_signals() -> Iterator[list[int]]:
    """Note Ctrl-C and SIGTERM, to act on them between dispatches."""
    caught: list[int] = []
    numbers = (signal.SIGINT, signal.SIGTERM) * (
        threading.current_thread() is threading.main_thread()
    )
    previous = {n: signal.signal(n, lambda number, _: caught.append(number)) for n in numbers}
    try:
        yield caught
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def compiled_steps(
    network: Network, settings: Settings, mesh: Mesh, per_dispatch: int
) -> Callable[..., Any]:
    """The step that `fit` dispatches: on every device, in the precision that suits them."""
    precision = tuning().precision if settings.precision == "auto" else settings.precision
    network = network.clone(dtype=precision)
    return make_step(network, compiled_part(settings), mesh, per_dispatch)


def fit(
    start: Model,
    settings: Settings,
    parts: Parts,
    validation: list[Windows],
    folder: Path,
    teachers: Sequence[Model] = (),
) -> Model:
    """Train from the folder's latest checkpoint, or from `start`; return the best weights."""
    mesh, leader = parts.mesh, jax.process_index() == 0
    every = settings.validate_every or min(-(-settings.steps // 500) * 50, 2000)
    per_dispatch = min(math.gcd(tuning().steps_per_dispatch, every), settings.steps)
    several_steps = compiled_steps(start.network, settings, mesh, per_dispatch)
    weights = [teacher.params for teacher in teachers]
    lessons = (
        on_every_device(jax.tree.map(lambda *x: np.stack(x), *weights), mesh) if weights else None
    )

    def with_weights(state: Any) -> Model:
        return replace(start, params=jax.device_put(state.params), radius_scale=(1.0, 1.0))

    checkpoints = Checkpoints(folder / "checkpoints")
    saved, log = on_host(initial_state(start.network, settings, start.params or None)), Log()

    def keep(state: Any, loss: float | None, seconds: float, validate: bool) -> None:
        score = validation_ade(with_weights(state), validation) if validate else None
        # Processes must agree on the best checkpoint, whatever their rounding.
        micrometres = gathered(0 if score is None else np.clip(score * 1e6, 1, 4e9))[0]
        score = float(micrometres / 1e6) or None
        log.rows.append([int(state.step), seconds, loss, score])
        checkpoints.save(int(state.step), state._replace(diverged=np.array(False)), log, score)
        if leader:
            log.write(folder / "metrics.csv")

    if checkpoints.latest is not None:
        saved, log = checkpoints.restore(checkpoints.latest, saved)
    elif start.params:
        keep(saved, None, 0.0, validate=True)  # Fine-tuning must beat the model it starts from.

    step, state = int(saved.step), on_every_device(saved, mesh)
    placed: dict[int, Any] = {}
    console = Console(stderr=True, quiet=not leader)
    progress = Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=console)
    with _deferred_signals() as caught, progress:
        bar = progress.add_task(
            "Resuming" if step else "Compiling", total=settings.steps, completed=step
        )
        while step < settings.steps:
            began, turn = time.perf_counter(), step // STEPS_PER_PART
            placed = {turn: placed.get(turn) or parts.placed(turn), turn + 1: placed.get(turn + 1)}
            state, losses = several_steps(state, placed[turn], lessons)
            placed[turn + 1] = placed[turn + 1] or parts.placed(turn + 1)
            reached, diverged, losses = on_host((state.step, state.diverged, losses))
            loss = round(float(losses[: reached - step].mean()), 5) if reached > step else None
            step, seconds = int(reached), round(log.seconds + time.perf_counter() - began, 3)

            stop = int(gathered(max(caught, default=0)).max())
            due = not diverged and (step % every == 0 or step == settings.steps)
            if due or stop or diverged:
                keep(on_host(state), loss, seconds, validate=due)
            else:
                log.rows.append([step, seconds, loss, None])
            if stop or diverged:
                checkpoints.wait()
                if stop:
                    raise Interrupted(stop, step)
                raise JaxfootError(
                    f"The loss was not finite at step {step + 1}. The last good state is kept in "
                    f"{folder}. Lower `learning_rate` and start again with --overwrite."
                )
            status = f"loss {loss:.3f}" + (f", best ADE {log.best[0]:.3f} m" if log.best else "")
            progress.update(bar, completed=step, description=status)
            if due and not console.is_terminal:
                console.print(f"step {step}/{settings.steps}: {status}")
        checkpoints.wait()

    score, best_step = log.best or (None, step)
    best = with_weights(
        on_host(state) if best_step == step else checkpoints.restore(best_step, saved)[0]
    )
    if leader:
        log.write(folder / "metrics.csv")
        log.draw(folder / "loss.png")
    outcome = {"step": best_step, "validation_ade": score, "seconds": log.seconds}
    return replace(best, training=outcome)
