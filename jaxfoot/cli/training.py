"""`jaxfoot train`."""

import logging
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

app = typer.Typer()
_HOSTS = "Several hosts"


@app.command()
def train(
    matches: Annotated[list[Path], Argument(help="Tracking tables to learn from.")],
    output: Annotated[Path, Option("--output", "-o", help="The model's folder.")],
    arch: Annotated[
        str | None, Option(help="fast (default), paper, paper-ns, lstm, simlpe or baller2vec.")
    ] = None,
    task: Annotated[str | None, Option(help="all (default), mp, or cmp1 to cmp4.")] = None,
    config: Annotated[Path | None, Option(help="Settings in TOML; options override it.")] = None,
    steps: Annotated[int | None, Option(help="Optimiser steps.")] = None,
    batch: Annotated[int | None, Option(help="Scenes in a step, over all devices.")] = None,
    seed: Annotated[int | None, Option(help="Decides every random draw.")] = None,
    val: Annotated[
        list[Path] | None,
        Option(help="A match to validate on; may be repeated. By default, the matches' ends."),
    ] = None,
    init: Annotated[str | None, Option(help="A model folder, or `bundled`, to fine-tune.")] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace a finished model or another run.")
    ] = False,
    distributed: Annotated[
        bool,
        Option("--distributed", help="Join the Slurm job or TPU slice.", rich_help_panel=_HOSTS),
    ] = False,
    coordinator: Annotated[
        str | None, Option(help="HOST:PORT of process 0.", rich_help_panel=_HOSTS)
    ] = None,
    processes: Annotated[
        int | None, Option(help="How many there are.", rich_help_panel=_HOSTS)
    ] = None,
    process: Annotated[int | None, Option(help="This one, from 0.", rich_help_panel=_HOSTS)] = None,
) -> None:
    """Train a forecaster. The same command resumes a run that was stopped."""
    from jaxfoot.training import loop, run, sharding

    _hush_failed_saves()
    if distributed or (coordinator, processes, process) != (None, None, None):
        sharding.connect(coordinator, processes, process)
    settings = {"arch": arch, "task": task, "steps": steps, "batch": batch, "seed": seed}
    try:
        model = run.train(
            matches,
            output,
            val=val or [],
            config=config,
            init=init,
            overwrite=overwrite,
            **settings,
        )
    except loop.Interrupted as stopped:
        print(stopped, file=sys.stderr)
        raise typer.Exit(stopped.exit_status) from None
    step, score = model.training["step"], model.training["validation_ade"]
    outcome = (
        "the matches were too short to validate on"
        if score is None
        else f"validation ADE {score:.3f} m"
    )
    print(f"Saved {model.arch} in {output}: step {step}, {outcome}.")


def _hush_failed_saves() -> None:
    """Orbax's threads print a traceback for each array of a failed save; we give one message."""

    def hook(failure: Any) -> None:
        if "Event loop is closed" not in str(failure.exc_value):
            sys.__unraisablehook__(failure)

    sys.unraisablehook = hook
    logging.getLogger("absl").setLevel(logging.CRITICAL)
