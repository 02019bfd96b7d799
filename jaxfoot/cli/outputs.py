"""What the commands that write files share."""

from typing import TYPE_CHECKING, Annotated

import typer

from jaxfoot.files import Output, write_table

if TYPE_CHECKING:
    from jaxfoot.tracking import Match

Overwrite = Annotated[
    bool,
    typer.Option("--overwrite", help="Replace an output even if this command did not make it."),
]


def write_match(match: "Match", output: Output) -> None:
    """Write a command's match, as Parquet or CSV, to a path that it claimed with `command=`."""
    from jaxfoot.tracking import write

    if not output.check():
        raise output.holds_another_match()
    if output.path.suffix.lower() == ".parquet":
        write(match, output)
    else:
        write_table(match.to_frame(), output)
