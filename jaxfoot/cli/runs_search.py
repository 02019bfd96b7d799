"""`jaxfoot runs search`, `profile` and `similar`: asking questions of runs."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from jaxfoot import runtime
from jaxfoot.cli import runs_options as shared
from jaxfoot.cli.outputs import Overwrite
from jaxfoot.cli.runs_inputs import Inputs, claim_output, show
from jaxfoot.errors import JaxfootError
from jaxfoot.files import kinds, write_table

if TYPE_CHECKING:
    import pandas as pd

app = typer.Typer()
SHOWN = """run match period start team_name player_name name type distance targeted received shot
threat value difference"""
NEAREST, COMMONEST = 10, 5
Kinds = Literal["type", "sided_type", "name"]
OF = typer.Option(help="What to count.", show_default="type, or name if there are no types")


@app.command()
def search(
    context: typer.Context,
    sources: shared.Sources,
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
    count: Annotated[
        int | None, typer.Option(min=1, help="How many runs.", show_default="all, or 10 nearest")
    ] = None,
    all_runs: shared.AllRuns = False,
    rules: shared.Rules = None,
    output: shared.MaybeTableFile = None,
    overwrite: Overwrite = False,
) -> None:
    """List the runs that pass the filters, or those most like a run or a drawn path."""
    from jaxfoot.runs import RunIndex, save_runs

    if like is not None and points is not None:
        raise JaxfootError("Give --like or --points, not both.")
    file = output and claim_output(output, kinds.RUNS, sources, overwrite)
    drawn, filters = None if points is None else _parse_points(points), shared.filters(context)
    inputs = Inputs(sources, shared.parse_rules(rules, None, None))
    runs = inputs.runs
    if not all_runs:
        runs = runs.take(runs.table.off_ball | (runs.table.run == like))
    if like is not None:
        found = RunIndex(runs).like_run(like, count or NEAREST, frame or "team", **filters)
    elif drawn is not None:
        found = RunIndex(runs).like_path(drawn, count or NEAREST, frame or "pitch", **filters)
    else:
        found = runs.select(**filters)
    found = found.best(count, sort)
    if file:
        save_runs(found, file)
    asked = [*(filters["at_least"] or ()), *(filters["at_most"] or ()), *filter(None, [sort])]
    columns = dict.fromkeys([*SHOWN.split(), *asked])
    show(_rounded(found.table.filter(list(columns))), "No run passes these filters.")
    inputs.finish()


@app.command()
def profile(
    context: typer.Context,
    sources: shared.Sources,
    by: Annotated[Literal["player", "position", "team"], typer.Option(help="Whose.")] = "player",
    of: Annotated[Literal[Kinds, "all"] | None, OF] = None,
    player: Annotated[str | None, typer.Option(help="Only this player's five commonest.")] = None,
    team: Annotated[str | None, typer.Option(help="Only this team.")] = None,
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
    count: Annotated[int | None, typer.Option(min=1, help="At most this many rows.")] = None,
    plot: Annotated[
        Path | None, typer.Option(help="Draw the player's types, from a folder of `cluster`.")
    ] = None,
    same_teams: shared.SameTeams = False,
    rules: shared.Rules = None,
    output: shared.MaybeTableFile = None,
    overwrite: Overwrite = False,
) -> None:
    """Count and value off-ball runs by player, position or team, in all and as rates."""
    from jaxfoot.runs import profiles

    file = output and claim_output(output, kinds.PROFILE, sources, overwrite)
    picture = plot and claim_output(plot, kinds.PICTURE, sources, overwrite)
    if plot and (player is None or len(sources) > 1 or not sources[0].is_dir()):
        raise JaxfootError("--plot needs --player, and one folder that `cluster` wrote.")
    if player is not None and by != "player":
        raise JaxfootError(f"Give --player or --by {by}, not both.")
    filters = shared.filters(context)
    inputs = Inputs(sources, shared.parse_rules(rules, None, None), same_teams)
    runs = inputs.runs.off_ball().select(**filters)
    of = of or ("type" if "type" in runs.table else "name")
    if player is None:
        table = profiles.profile(runs, by, of, team, sort=sort, count=count)
    else:
        table = profiles.top_types(runs, player, team, count or COMMONEST, of, sort=sort)
    if picture and player is not None:
        runtime.setup()
        from jaxfoot.report.pitch import save_figure
        from jaxfoot.report.type_figures import top_five
        from jaxfoot.runs import Vocabulary

        save_figure(top_five(runs, Vocabulary.load(sources[0]), player, team), picture)
    if file:
        write_table(table, file)
    show(table)
    inputs.finish()


@app.command()
def similar(
    sources: shared.Sources,
    player: Annotated[str, typer.Option(help="A name, shirt number or id.")],
    team: Annotated[str | None, typer.Option(help="The player's team, where two fit.")] = None,
    of: Annotated[Kinds | None, OF] = None,
    count: Annotated[int, typer.Option(min=1, help="How many players.")] = 10,
    min_runs: Annotated[int, typer.Option(help="Leave out players with fewer runs.")] = 5,
    same_teams: shared.SameTeams = False,
    rules: shared.Rules = None,
    output: shared.MaybeTableFile = None,
    overwrite: Overwrite = False,
) -> None:
    """Find the players whose mix of runs is most like one player's."""
    from jaxfoot.runs import similar_players

    file = output and claim_output(output, kinds.SIMILAR_PLAYERS, sources, overwrite)
    inputs = Inputs(sources, shared.parse_rules(rules, None, None), same_teams, value=False)
    of = of or ("type" if "type" in inputs.runs.table else "name")
    table = similar_players(inputs.runs, player, team, count, of, min_runs)
    if file:
        write_table(table, file)
    show(table, f"No other player made {min_runs} runs. Add matches, or lower --min-runs.")
    inputs.finish()


def _rounded(table: "pd.DataFrame") -> "pd.DataFrame":
    chances = dict.fromkeys(("threat", "control", "value", "seen"), 3)
    return table.round(dict.fromkeys(table.columns, 1) | chances)


def _parse_points(text: str) -> list[tuple[float, float]]:
    usage = '--points "10,25 30,28 42,15"'
    numbers = [shared.parse_number(part, usage) for part in re.findall(r"[^\s,;()\[\]]+", text)]
    if len(numbers) % 2 or len(numbers) < 4:
        raise JaxfootError(f"A path takes two or more points, each an x and a y. Write {usage}.")
    return list(zip(numbers[::2], numbers[1::2], strict=True))
