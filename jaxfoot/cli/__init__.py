"""The command line: argument parsing and printing. Heavy imports stay inside the commands."""

import atexit
import gc
import io
import sys
from typing import Annotated

import typer

from jaxfoot import __version__
from jaxfoot.cli import (
    board,
    download,
    export,
    fill,
    forecasts,
    matches,
    passes,
    report,
    runs,
    scoring,
    training,
    video,
)
from jaxfoot.cli.process import log_to_console
from jaxfoot.errors import JaxfootError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for commands in (
    report,
    video,
    board,
    matches,
    download,
    passes,
    forecasts,
    fill,
    scoring,
    training,
    export,
):
    app.add_typer(commands.app)
app.add_typer(runs.app, name="runs")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"jaxfoot {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version.")
    ] = False,
) -> None:
    """Forecast players and ball, and find off-ball runs, in soccer tracking data."""


def main(arguments: list[str] | None = None) -> None:
    """Run a command. A user's mistake is one message and exit status 2."""
    if arguments is None:
        # The process is ours. Rescanning the libraries' objects as they load, and again at exit,
        # would take a fifth of a short command.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A terminal may lack a name's letters.
    try:
        with log_to_console():
            app(arguments, prog_name="jaxfoot")
    except (JaxfootError, OSError) as error:  # The system's own message names the path.
        print(f"Error: {getattr(error, 'shell', error)}", file=sys.stderr)
        sys.exit(2)
