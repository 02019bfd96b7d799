"""A training run in a terminal: its progress bar, its signals and its last words."""

import logging
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import jax
import typer
from rich.console import Console
from rich.progress import MofNCompleteColumn
from rich.progress import Progress as Bar

from jaxfoot.training import Progress
from jaxfoot.training.loop import Interrupted


@contextmanager
def training_console() -> Iterator[dict[str, Any]]:
    """The `callback` and `stop` of `train`. Ctrl-C and SIGTERM save, and end with 130 and 143."""
    _hush_failed_saves()
    console, stop, caught = Console(stderr=True), threading.Event(), [signal.SIGINT]
    bar = Bar(*Bar.get_default_columns(), MofNCompleteColumn(), console=console)
    task, latest, previous = bar.add_task("Compiling", total=None), {}, dict[int, Any]()

    def note(number: int, _: object) -> None:
        caught.append(signal.Signals(number))
        stop.set()

    def show(progress: Progress) -> None:
        # Until the first step there is nothing to save, and a signal may end the process at once.
        if not previous and threading.current_thread() is threading.main_thread():
            previous.update({n: signal.signal(n, note) for n in (signal.SIGINT, signal.SIGTERM)})
        if jax.process_index():
            return
        latest.update(progress.figures)
        names = {"loss": "loss", "validation_ade": "validation ADE"}
        words = [f"teacher {progress.teacher}"] * bool(progress.teacher)
        words += [f"{name} {latest[key]:.3f}" for key, name in names.items() if key in latest]
        bar.update(
            task, completed=progress.step, total=progress.steps, description=", ".join(words)
        )
        if "validation_ade" in progress.figures and not console.is_terminal:
            console.print(f"step {progress.step}/{progress.steps}: {', '.join(words)}")

    try:
        if console.is_terminal:
            bar.start()
        yield {"callback": show, "stop": stop}
    except Interrupted as stopped:
        print(stopped, file=sys.stderr)
        raise typer.Exit(128 + caught[-1]) from None
    finally:
        if console.is_terminal:
            bar.stop()
        for number, handler in previous.items():
            signal.signal(number, handler)


def _hush_failed_saves() -> None:
    """Orbax's threads print a traceback for each array of a failed save; we give one message."""

    def hook(failure: Any) -> None:
        if "Event loop is closed" not in str(failure.exc_value):
            sys.__unraisablehook__(failure)

    sys.unraisablehook = hook
    logging.getLogger("absl").setLevel(logging.CRITICAL)
