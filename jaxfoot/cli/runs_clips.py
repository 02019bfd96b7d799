"""`jaxfoot runs clips`: taking runs to the video."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from jaxfoot import clock
from jaxfoot.cli import runs_options as shared
from jaxfoot.cli.outputs import Overwrite
from jaxfoot.cli.runs_inputs import Inputs, claim_output
from jaxfoot.errors import JaxfootError
from jaxfoot.files import kinds

app = typer.Typer()


@app.command()
def clips(
    context: typer.Context,
    sources: shared.Sources,
    output: Annotated[Path, typer.Option("--output", "-o", help="An .xml file.")],
    before: Annotated[float, typer.Option(help="Seconds of video before each run.")] = 3.0,
    after: Annotated[float, typer.Option(help="Seconds of video after each run.")] = 2.0,
    offset: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PERIOD=TIME",
            help="Where in the video a period's clock reads zero: 2=3712.5 or 2=1:01:52.5.",
            show_default="periods back to back",
        ),
    ] = None,
    rows: Annotated[
        Literal["name", "player", "team", "position", "type", "outcome"],
        typer.Option(help="What the timeline's rows are."),
    ] = "name",
    player: shared.Players = None,
    team: shared.Teams = None,
    position: shared.Positions = None,
    name: shared.Names = None,
    types: shared.Types = None,
    match: shared.Matches = None,
    targeted: shared.Targeted = None,
    received: shared.Received = None,
    shot: shared.Shot = None,
    at_least: shared.AtLeast = None,
    at_most: shared.AtMost = None,
    sort: shared.Sort = None,
    count: Annotated[int | None, typer.Option(min=1, help="At most this many clips.")] = None,
    run: Annotated[list[int] | None, typer.Option(help="Only the run with this number.")] = None,
    all_runs: shared.AllRuns = False,
    rules: shared.Rules = None,
    overwrite: Overwrite = False,
) -> None:
    """Export runs, such as those that `search` saved, as Sportscode XML."""
    from jaxfoot.report.clips import video_offsets, write_clips

    timeline = claim_output(output, kinds.CLIPS, sources, overwrite)
    given, filters = dict(map(_parse_offset, offset or ())), shared.filters(context)
    inputs = Inputs(sources, shared.parse_rules(rules, None, None))
    runs = inputs.runs if all_runs or run else inputs.runs.off_ball()
    runs = runs.select(run=run or None, **filters).best(count, sort)
    offsets = video_offsets(runs, given)
    write_clips(runs, timeline, before, after, offsets, rows)
    if not given:
        taken = " ".join(f"--offset {period}={seconds:g}" for period, seconds in offsets.items())
        print(f"Took the video to show the periods back to back: {taken}", file=sys.stderr)
    print(f"Wrote {len(runs)} clip{'s' * (len(runs) != 1)} to {output}")
    inputs.finish()


def _parse_offset(text: str) -> tuple[int, float]:
    period, _, time = (part.strip() for part in text.partition("="))
    if not period.isdecimal() or not time:
        raise JaxfootError(
            f"Cannot read the offset {text!r}. Write --offset 2=3712.5 or --offset 2=1:01:52.5."
        )
    return int(period), clock.seconds(time)
