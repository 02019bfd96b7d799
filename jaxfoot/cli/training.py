"""`jaxfoot train`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from jaxfoot import runtime
from jaxfoot.cli import networks

app = typer.Typer()
_HOSTS = "Several hosts"


@app.command()
def train(
    matches: Annotated[list[Path], Argument(help="Tracking tables, or .npz files of scenes.")],
    output: Annotated[Path, Option("--output", "-o", help="The model's folder.")],
    arch: Annotated[
        str | None,
        Option(help="fast (default), paper, paper-ns, lstm, simlpe, baller2vec or MODULE:CLASS."),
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
    rate: networks.Rate = None,
    history: networks.History = None,
    horizon: networks.Horizon = None,
    agents: networks.Agents = None,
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
    if distributed or (coordinator, processes, process) != (None, None, None):
        from jaxfoot.cli.distributed import connect

        runtime.cache_compilation()
        connect(coordinator, processes, process)
    else:
        runtime.setup()
    from jaxfoot import training
    from jaxfoot.cli.training_console import training_console

    networks.find_modules_here()
    with training_console() as watchers:
        model = training.train(
            matches,
            output,
            arch=arch,
            val=val or [],
            config=config,
            init=init,
            overwrite=overwrite,
            task=task,
            steps=steps,
            batch=batch,
            seed=seed,
            rate=rate,
            history=history,
            horizon=horizon,
            agents=agents,
            **watchers,
        )
    step, score = model.training["step"], model.training["validation_ade"]
    outcome = "there was nothing to validate on" if score is None else f"validation ADE {score:.4g}"
    print(f"Saved {model.arch} in {output}: step {step}, {outcome}.")
