"""`jaxfoot export`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from jaxfoot.cli.networks import History, Horizon, ModelName, OwnClass, Rate, load_model
from jaxfoot.cli.outputs import Overwrite

app = typer.Typer()


@app.command()
def export(
    output: Annotated[Path, Option("--output", "-o", help="A .onnx or .stablehlo file.")],
    model: ModelName = None,
    arch: OwnClass = None,
    agents: Annotated[
        int | None,
        Option(help="Agents in each scene. By default 23, or 21 without goalkeepers."),
    ] = None,
    rate: Rate = None,
    history: History = None,
    horizon: Horizon = None,
    overwrite: Overwrite = False,
) -> None:
    """Write a model's forecast as ONNX or StableHLO, to run without jaxfoot."""
    from jaxfoot.forecast.export import claim_export

    file = claim_export(output, overwrite)
    loaded = load_model(model, arch, rate, history, horizon)
    written, protocol = loaded.export(file, agents=agents), loaded.protocol
    print(
        f"Wrote {output}, which gives {' and '.join(written.outputs)} for scenes of "
        f"{written.agents} agents and {protocol.history} + {protocol.horizon} frames at "
        f"{protocol.rate:g} Hz. It is within {written.difference:.1g} of the model on trial scenes."
    )
