"""The options that name a model or a network, which several commands share."""

import os
import sys
from typing import TYPE_CHECKING, Annotated

from typer import Option

from jaxfoot import runtime

if TYPE_CHECKING:
    from jaxfoot.forecast import Model

ModelName = Annotated[
    str | None,
    Option("--model", help="A model folder, `velocity` or `coast`. By default, the bundled model."),
]
OwnClass = Annotated[
    str | None,
    Option("--arch", metavar="MODULE:CLASS", help="The class of a model of your own."),
]
_SIZES = "Protocol"
Rate = Annotated[float | None, Option(help="Frames a second.", rich_help_panel=_SIZES)]
History = Annotated[int | None, Option(help="Observed frames.", rich_help_panel=_SIZES)]
Horizon = Annotated[int | None, Option(help="Predicted frames.", rich_help_panel=_SIZES)]
Agents = Annotated[int | None, Option(help="Agents in each scene.", rich_help_panel=_SIZES)]


def find_modules_here() -> None:
    """Let `module:Class` name a file in the working folder, though never in place of a library."""
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())


def load_model(
    name: str | None,
    arch: str | None = None,
    rate: float | None = None,
    history: int | None = None,
    horizon: int | None = None,
) -> "Model":
    """Set JAX up, and load what `--model` and `--arch` name."""
    runtime.setup()
    from jaxfoot.forecast import load

    if arch:
        find_modules_here()
    return load(name, arch=arch, rate=rate, history=history, horizon=horizon)
