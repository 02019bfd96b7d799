"""`jaxfoot fill`."""

from typing import Annotated

import typer
from typer import Option

from jaxfoot.cli.forecasts import MatchFile, Table
from jaxfoot.cli.networks import ModelName, OwnClass, load_model
from jaxfoot.cli.outputs import Overwrite, write_match
from jaxfoot.files import claim, kinds

app = typer.Typer()


@app.command()
def fill(
    match: MatchFile,
    output: Table,
    whole: Annotated[
        bool,
        Option("--whole", help="Place every player on the pitch in every frame, with a radius."),
    ] = False,
    model: ModelName = None,
    arch: OwnClass = None,
    overwrite: Overwrite = False,
) -> None:
    """Restore players and ball that were unseen for up to 6 s, or with --whole all 22 players."""
    import numpy as np

    file = claim(output, kinds.MATCH_TABLE, [match], overwrite=overwrite, command="fill")
    result = load_model(model, arch).fill(match, whole=whole)
    write_match(result, file)
    count = 0 if result.filled is None else result.filled.sum()
    placed = np.isfinite(result.positions[..., 0]).sum(1).mean()
    print(
        f"Wrote {output}, with {count:,} positions marked as filled: {placed:.1f} players a frame."
    )
