"""`import` and `info`: getting matches in, and seeing what is in them."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from jaxfoot.cli import options
from jaxfoot.cli.outputs import Overwrite, write_match
from jaxfoot.cli.process import collector_paused
from jaxfoot.errors import JaxfootError, as_options
from jaxfoot.files import claim, kinds

app = typer.Typer()


@app.command("import")
def import_(
    context: typer.Context,
    files: Annotated[
        list[Path], typer.Argument(help="One table, or a vendor's files for one match.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The .parquet file to write.")],
    provider: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="hawkeye, metrica, pff, secondspectrum, signality, skillcorner, sportec, "
            "statsperform or tracab. Leave it out for a table.",
        ),
    ] = None,
    units: options.Units = None,
    origin: options.Origin = None,
    pitch: options.PitchSize = None,
    frame_rate: options.FrameRate = None,
    home: options.Home = None,
    home_players: options.HomePlayers = None,
    ball: options.Ball = None,
    columns: options.Columns = None,
    direction: options.Direction = None,
    encoding: options.Encoding = "utf-8",
    overwrite: Overwrite = False,
) -> None:
    """Convert a vendor's files, or a table, to a match that every command reads."""
    from jaxfoot.tracking import read, read_provider, summarise
    from jaxfoot.tracking.io.conventions import Conventions

    claimed = claim(output, kinds.MATCH, files, overwrite=overwrite, command="import")
    given = options.reading_options(context)
    if provider:
        pitch_size = given.get("pitch")
        if Conventions(**given) != Conventions(pitch=pitch_size, direction=direction):
            raise JaxfootError(
                "A vendor's files give their own units, clock and teams. "
                "With --provider, give only --pitch and --direction."
            )
        with collector_paused():
            match = read_provider(
                files, provider, name=output.stem, pitch=pitch_size, direction=direction
            )
    elif len(files) == 1:
        match = read(files[0], name=output.stem, **given)
    else:
        raise JaxfootError("Give --provider NAME with a vendor's files, or give a single table.")
    write_match(match, claimed)
    print(_describe(summarise(match)))
    print(f"Wrote {output}", file=sys.stderr)


@app.command()
def info(
    context: typer.Context,
    matches: Annotated[list[Path], typer.Argument(help="CSV or Parquet tracking tables.")],
    as_json: Annotated[
        bool, typer.Option("--json", help="Print a line of JSON for each match.")
    ] = False,
    units: options.Units = None,
    origin: options.Origin = None,
    pitch: options.PitchSize = None,
    frame_rate: options.FrameRate = None,
    home: options.Home = None,
    home_players: options.HomePlayers = None,
    ball: options.Ball = None,
    columns: options.Columns = None,
    direction: options.Direction = None,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Show what was read from a match, what was inferred and what was dropped."""
    from jaxfoot.tracking import read_many, summarise

    batch = read_many(matches, **options.reading_options(context))
    for summary in map(summarise, batch):
        print(json.dumps(summary) if as_json else _describe(summary))
    batch.raise_if_failed()


def _describe(summary: dict[str, Any]) -> str:
    rate = f"{summary['frame_rate']:g} Hz" if summary["frame_rate"] else "no steady rate"
    assumed = " (assumed)" if "pitch" in summary["inferred"] else ""
    estimates = "{estimates:,} of {positions:,} positions were not seen, and never train or score"
    rows = [
        (
            "Frames",
            "{frames:,} at {}: {minutes:.1f} minutes, {breaks:,} breaks".format(rate, **summary),
        ),
        ("Pitch", "{length:g} x {width:g} m".format(**summary["pitch"]) + assumed),
        *(
            (
                f"Period {p['period']}",
                "{start:.2f} to {end:.2f} s, home attacks {home_attacks}".format(**p),
            )
            for p in summary["periods"]
        ),
        *((side.title(), _describe_team(side, team)) for side, team in summary["teams"].items()),
        (
            "In view",
            "{players_in_view:.1f} players; the ball in {ball_seen:.0%} of frames".format(
                **summary
            ),
        ),
        *[("Estimates", estimates.format(**summary))] * bool(summary["estimates"]),
        ("In play", f"{summary['in_play']:.0%} of frames"),
        ("Jumps", f"{summary['jumps']:,} impossible steps, at which tracks are cut"),
        ("Inferred", ", ".join(summary["inferred"]) or "nothing"),
        (
            "Dropped",
            ", ".join(f"{n:,} {what}" for what, n in summary["dropped"].items()) or "nothing",
        ),
        *(("Note", as_options(note)) for note in summary["notes"]),
    ]
    lines = [summary["name"], *(f"  {label:<10}{text}" for label, text in rows)]
    return "\n".join("".join(filter(str.isprintable, line)) for line in lines)


def _describe_team(side: str, team: dict[str, Any]) -> str:
    name = "" if team["name"] == side else f"{team['name']}: "
    anonymous = f" and {team['anonymous']} anonymous" if team["anonymous"] else ""
    keepers = " and ".join(team["goalkeepers"]) or "unknown"
    return (
        f"{name}{team['players']} players{anonymous}, goalkeeper {keepers}, "
        f"{team['possession']:.0%} possession"
    )
