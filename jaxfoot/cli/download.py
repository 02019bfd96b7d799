"""`jaxfoot download`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from jaxfoot.cli.outputs import Overwrite, write_match
from jaxfoot.errors import Failures, JaxfootError
from jaxfoot.files import claim, kinds

app = typer.Typer()


@app.command()
def download(
    names: Annotated[
        list[str] | None, typer.Argument(help="Matches, collections or all. None lists them.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A folder to copy the matches to.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """List the open SkillCorner, IDSSE and Metrica matches, or fetch and import them."""
    from jaxfoot.tracking.io import open_data

    if not names:
        for source, collection in open_data.COLLECTIONS.items():
            print(f"{source}: {collection.about}\n  {collection.licence}")
            for name in open_data.open_matches(source):
                print(f"    {name}{'  (cached)' if open_data.cached_path(name).exists() else ''}")
        return
    if output and output.is_file():
        raise JaxfootError(f"{output} is a file. Give -o a folder.")
    chosen = dict.fromkeys(name for choice in names for name in open_data.open_matches(choice))
    failed = Failures()
    for name in chosen:
        print(f"{name}: {open_data.COLLECTIONS[name.split('-')[0]].licence}", file=sys.stderr)
        with failed.skipping(name, alone=len(chosen) == 1):
            cached = open_data.cached_path(name)
            copy = output and claim(
                output / cached.name, kinds.MATCH, overwrite=overwrite, command=f"download {name}"
            )
            match = open_data.download(name)
            if copy:
                write_match(match, copy)
            print(copy or cached)
    if failed:
        names_failed = ", ".join(map(str, failed))
        raise JaxfootError(f"Could not download {names_failed}. The causes are given above.")
