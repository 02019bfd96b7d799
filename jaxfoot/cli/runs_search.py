"""`jaxfoot runs`: asking questions of runs, and taking the answers to the video."""

import re
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from jaxfoot import runtime
from jaxfoot.cli.runs_inputs import (
    AllRuns,
    Inputs,
    Matches,
    MaybeTableFile,
    Names,
    Players,
    Positions,
    SameTeams,
    Sources,
    Teams,
    Types,
    check_table,
    parse_number,
    show,
)
from jaxfoot.errors import JaxfootError
from jaxfoot.files import PICTURE_SUFFIXES, check_output, write_table

app = typer.Typer()
SHOWN = "run match period start team_name player_name name type distance difference"
Team = Annotated[str | None, typer.Option(help="The player's team, where two share the id.")]
Of = Annotated[
    Literal["type", "sided_type", "name"] | None,
    typer.Option(help="What to count.", show_default="type, or name if there are no types"),
]


@app.command()
def search(
    sources: Sources,
    like: Annotated[int | None, typer.Option(help="Runs like the one with this number.")] = None,
    points: Annotated[
        str | None,
        typer.Option(help='Runs along "x,y x,y ...": metres from the centre spot, attacking +x.'),
    ] = None,
    frame: Annotated[
        Literal["team", "pitch"] | None,
        typer.Option(
            help="Compare relative to the team's centroid, mirrored, or by place on the pitch.",
            show_default="team for --like, pitch for --points",
        ),
    ] = None,
    count: Annotated[int, typer.Option(min=1, help="How many of the nearest runs.")] = 10,
    player: Players = None,
    team: Teams = None,
    position: Positions = None,
    name: Names = None,
    types: Types = None,
    match: Matches = None,
    all_runs: AllRuns = False,
    output: MaybeTableFile = None,
) -> None:
    """Find the runs most like a run or a drawn path; with neither, all that pass the filters."""
    from jaxfoot.runs import RunIndex, save_runs

    if like is not None and points is not None:
        raise JaxfootError("Give --like or --points, not both.")
    check_table(output, sources)
    drawn = None if points is None else _parse_points(points)
    inputs = Inputs(sources)
    runs = inputs.runs
    if not all_runs:
        runs = runs.take(runs.table.off_ball | (runs.table.run == like))
    filters = dict(player=player, team=team, position=position, name=name, type=types, match=match)
    if like is not None:
        found = RunIndex(runs).like_run(like, count, frame or "team", **filters)
    elif drawn is not None:
        found = RunIndex(runs).like_path(drawn, count, frame or "pitch", **filters)
    else:
        found = runs.select(**filters)
    if output:
        save_runs(found, output)
    show(found.table.filter(SHOWN.split()).round(1), "No run passes these filters.")
    inputs.finish()


@app.command()
def profile(
    sources: Sources,
    by: Annotated[Literal["player", "position", "team"], typer.Option(help="Whose.")] = "player",
    player: Annotated[str | None, typer.Option(help="Only this player's five commonest.")] = None,
    team: Annotated[str | None, typer.Option(help="Only this team.")] = None,
    of: Of = None,
    plot: Annotated[
        Path | None, typer.Option(help="Draw the player's types, from a folder of `cluster`.")
    ] = None,
    same_teams: SameTeams = False,
    output: MaybeTableFile = None,
) -> None:
    """Count off-ball runs by player, position or team, in all and per 90 minutes."""
    from jaxfoot.runs import profiles

    check_table(output, sources)
    if plot:
        check_output(plot, PICTURE_SUFFIXES)
        if player is None or len(sources) > 1 or not sources[0].is_dir():
            raise JaxfootError("--plot needs --player, and one folder that `cluster` wrote.")
    if player is not None and by != "player":
        raise JaxfootError(f"Give --player or --by {by}, not both.")
    inputs = Inputs(sources, same_teams=same_teams)
    runs = inputs.runs.off_ball()
    of = of or ("type" if "type" in runs.table else "name")
    if player is None:
        table = profiles.profile(runs, by, of, team)
    else:
        table = profiles.top_types(runs, player, team, of=of)
    if plot and player is not None:
        runtime.setup()
        from jaxfoot.report.pitch import save_figure
        from jaxfoot.report.type_figures import top_five
        from jaxfoot.runs import Vocabulary

        save_figure(top_five(runs, Vocabulary.load(sources[0]), player, team), plot)
    if output:
        write_table(table, output)
    show(table)
    inputs.finish()


@app.command()
def similar(
    sources: Sources,
    player: Annotated[str, typer.Option(help="An id or a name.")],
    team: Team = None,
    of: Of = None,
    count: Annotated[int, typer.Option(min=1, help="How many players.")] = 10,
    min_runs: Annotated[int, typer.Option(help="Leave out players with fewer runs.")] = 5,
    same_teams: SameTeams = False,
    output: MaybeTableFile = None,
) -> None:
    """Find the players whose mix of runs is most like one player's."""
    from jaxfoot.runs import similar_players

    check_table(output, sources)
    inputs = Inputs(sources, same_teams=same_teams)
    of = of or ("type" if "type" in inputs.runs.table else "name")
    table = similar_players(inputs.runs, player, team, count, of, min_runs)
    if output:
        write_table(table, output)
    show(table, f"No other player made {min_runs} runs. Add matches, or lower --min-runs.")
    inputs.finish()


@app.command()
def clips(
    sources: Sources,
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
        Literal["name", "player", "team", "position", "type"],
        typer.Option(help="What the timeline's rows are."),
    ] = "name",
    player: Players = None,
    team: Teams = None,
    position: Positions = None,
    name: Names = None,
    types: Types = None,
    match: Matches = None,
    run: Annotated[list[int] | None, typer.Option(help="Only the run with this number.")] = None,
    all_runs: AllRuns = False,
) -> None:
    """Export runs, such as those that `search` saved, as Sportscode XML."""
    from jaxfoot.report.clips import video_offsets, write_clips

    check_output(output, (".xml",), sources)
    given = dict(map(_parse_offset, offset or ()))
    inputs = Inputs(sources)
    runs = inputs.runs if all_runs or run else inputs.runs.off_ball()
    runs = runs.select(
        player=player, team=team, position=position, name=name, type=types, match=match, run=run
    )
    offsets = video_offsets(runs, given)
    write_clips(runs, output, before, after, offsets, rows)
    if not given:
        taken = " ".join(f"--offset {period}={seconds:g}" for period, seconds in offsets.items())
        print(f"Took the video to show the periods back to back: {taken}", file=sys.stderr)
    print(f"Wrote {len(runs)} clips to {output}")
    inputs.finish()


def _parse_points(text: str) -> list[tuple[float, float]]:
    usage = '--points "10,25 30,28 42,15"'
    numbers = [parse_number(part, usage) for part in re.findall(r"[^\s,;()\[\]]+", text)]
    if len(numbers) % 2 or len(numbers) < 4:
        raise JaxfootError(f"A path takes two or more points, each an x and a y. Write {usage}.")
    return list(zip(numbers[::2], numbers[1::2], strict=True))


def _parse_offset(text: str) -> tuple[int, float]:
    usage = "--offset 2=3712.5 or --offset 2=1:01:52.5"
    period, _, time = (part.strip() for part in text.partition("="))
    if not period.isdecimal() or not time:
        raise JaxfootError(f"Cannot read the offset {text!r}. Write {usage}.")
    parts = time.removeprefix("-").split(":")[::-1]
    seconds = sum(60**place * parse_number(part, usage) for place, part in enumerate(parts))
    return int(period), -seconds if time.startswith("-") else seconds
