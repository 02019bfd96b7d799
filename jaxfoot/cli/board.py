"""`jaxfoot board`."""

import time
import webbrowser
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import Annotated

import typer
from typer import Argument, Option

from jaxfoot.cli.networks import ModelName, OwnClass, load_model

app = typer.Typer()


@app.command()
def board(
    match: Annotated[Path, Argument(metavar="MATCH", help="A match.")],
    port: Annotated[
        int | None,
        Option(min=0, max=65535, help="0 is any free one.", show_default="8642, or else any"),
    ] = None,
    open_page: Annotated[bool, Option("--open/--no-open", help="Open it in your browser.")] = True,
    model: ModelName = None,
    arch: OwnClass = None,
) -> None:
    """Open a tactics board on this machine: drag a run or a pass, and see everyone respond."""
    with suppress(KeyboardInterrupt):
        chosen = load_model(model, arch)
        from jaxfoot.report.board import serving

        with serving(match, port=port, model=chosen) as address:
            print(f"The board is at {address} until you press Ctrl+C.", flush=True)
            if open_page:  # Some browsers do not return until they are closed.
                Thread(target=webbrowser.open, args=[address], daemon=True).start()
            _wait_for_interrupt()


def _wait_for_interrupt() -> None:
    while True:  # Unlike a wait on a lock, this ends at Ctrl+C on Windows too.
        time.sleep(3600)
