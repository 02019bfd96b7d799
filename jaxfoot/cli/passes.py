"""`jaxfoot passes`."""

from pathlib import Path
from typing import Annotated

import typer

from jaxfoot.cli.outputs import Overwrite
from jaxfoot.files import claim, kinds, write_table

app = typer.Typer()


@app.command()
def passes(
    matches: Annotated[list[Path], typer.Argument(metavar="MATCH...", help="Tracking files.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A .csv or .parquet file.")],
    shots: Annotated[bool, typer.Option("--shots", help="Add the shots.")] = False,
    outs: Annotated[
        bool, typer.Option("--outs", help="Add every other ball that left the pitch.")
    ] = False,
    overwrite: Overwrite = False,
) -> None:
    """Write each pass, with its passer, receiver and outcome, from positions alone."""
    import pandas as pd

    from jaxfoot.tracking import pass_table, read_many

    out = claim(output, kinds.PASSES, matches, overwrite=overwrite)
    batch, tables = read_many(matches, distinct=True), []
    for match in batch:
        with batch.failed.skipping(match.name, alone=len(batch.paths) == 1):
            tables.append(pass_table(match, shots=shots, outs=outs))
        del match  # Or it would still be in memory while the next one is read.
    if not tables:
        batch.raise_if_failed()
    table = pd.concat(tables, ignore_index=True)
    write_table(table, out)
    played = table[table.type == "pass"]
    counts = [f"{len(played):,} passes ({played.completed.sum():,} completed)"]
    if shots:
        counts.append(f"{(table.type == 'shot').sum():,} shots")
    if outs:
        counts.append(f"{(table.type == 'out').sum():,} other balls out of play")
    print(f"Wrote {', '.join(counts)} to {out}")
    batch.raise_if_failed()
