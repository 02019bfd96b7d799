"""`jaxfoot download`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from jaxfoot.cli.process import collector_paused
from jaxfoot.errors import Failures, JaxfootError

app = typer.Typer()


@app.command()
def download(
    names: Annotated[
        list[str] | None, typer.Argument(help="Matches, collections or all. None lists them.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A folder to copy the matches to.")
    ] = None,
) -> None:
    """List the open SkillCorner, IDSSE and Metrica matches, or fetch and import them."""
    from jaxfoot.tracking import write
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
        with failed.skipping(name, alone=len(chosen) == 1), collector_paused():
            match, path = open_data.download(name), open_data.cached_path(name)
            if output:
                write(match, path := output / path.name)
            print(path)
    if failed:
        names_failed = ", ".join(map(str, failed))
        raise JaxfootError(f"Could not download {names_failed}. The causes are given above.")
