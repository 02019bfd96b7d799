"""`jaxfoot video`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from jaxfoot import runtime
from jaxfoot.cli import runs_options as shared
from jaxfoot.cli.networks import ModelName, OwnClass, load_model
from jaxfoot.cli.outputs import Overwrite
from jaxfoot.cli.runs_inputs import Inputs, claim_output
from jaxfoot.errors import JaxfootError
from jaxfoot.files import kinds

if TYPE_CHECKING:
    from jaxfoot.runs import Runs
    from jaxfoot.runs.rules import Rules
    from jaxfoot.tracking import Match

app = typer.Typer()


def _look(help: str, *names: str, default: bool | str = True) -> Any:
    return Option(*names, help=help, show_default=default, rich_help_panel="How it looks")


@app.command()
def video(
    context: typer.Context,
    sources: Annotated[
        list[Path], Argument(metavar="MATCH...", help="Matches, and any runs saved from them.")
    ],
    output: Annotated[Path, Option("--output", "-o", help="An .mp4 or .gif file.")],
    at: Annotated[
        str | None, Option(help="A moment on the match clock, such as 81:23 or 45+1:10.")
    ] = None,
    period: Annotated[int | None, Option(help="Read --at on this period's own clock.")] = None,
    run: Annotated[list[int] | None, Option(help="The run with this number.")] = None,
    before: Annotated[
        float | None, Option(help="Seconds of play before it.", show_default="5, or 3 for a run")
    ] = None,
    after: Annotated[
        float | None, Option(help="Seconds of play after it.", show_default="5, or 2 for a run")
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
    count: Annotated[int | None, Option(min=1, help="At most this many runs.")] = None,
    all_runs: shared.AllRuns = False,
    rules: shared.Rules = None,
    smoothing: shared.Smoothing = None,
    rule: shared.Rule = None,
    names: Annotated[bool, _look("Write the players' names.")] = True,
    control: Annotated[bool, _look("Shade the pitch by pitch control.", "--control")] = False,
    samples: Annotated[int, _look("Show this many sampled futures with the play.")] = 0,
    model: ModelName = None,
    arch: OwnClass = None,
    seed: Annotated[int, Option(help="The same seed gives the same futures.")] = 0,
    speed: Annotated[float, _look("0.5 is slow motion.")] = 1.0,
    width: Annotated[int | None, _look("In pixels.", default="1280, or 960 for a GIF")] = None,
    credit: Annotated[str, _look("A line on the data's source.", default=False)] = "",
    overwrite: Overwrite = False,
) -> None:
    """Write an MP4 or GIF of a moment, a run, or a reel of the runs that pass the filters."""
    from jaxfoot.report.video.matches import check_options, write_video
    from jaxfoot.runs.store import holds_runs
    from jaxfoot.tracking import read_many

    file = claim_output(output, kinds.VIDEO, sources, overwrite)
    check_options(before, after, samples, width, speed)
    saved = [source for source in sources if holds_runs(source)]
    filters, cut_by = shared.filters(context), shared.parse_rules(rules, smoothing, rule)
    filtered = any(each not in (None, {}) for each in filters.values())
    _check_choice(at, period, bool(run or saved or filtered or sort or count or all_runs))
    if (model or arch) and not samples:
        raise JaxfootError("A model is used only to sample futures. Add --samples 20.")
    if not (files := [source for source in sources if source not in saved]):
        raise JaxfootError("Saved runs hold no play. Give their match as well.")

    batch = read_many(files, distinct=True)
    matches: Any = batch
    runs, inputs = None, None
    if len(batch.paths) == 1:
        (matches,) = batch
    if at is None or control or len(batch.paths) > 1 or _is_broadcast(matches):
        runtime.setup()
    if at is None:
        if saved or len(batch.paths) > 1:
            runs = (inputs := Inputs(saved or files, cut_by)).runs
        else:
            matches, runs = _with_runs(matches, cut_by, value=filtered or bool(sort))
        runs = (runs if all_runs or run else runs.off_ball()).select(run=run or None, **filters)
        if run:
            runs = runs.take(runs.table.run.map(run.index).argsort())
        runs = runs.best(count, sort)
    made = write_video(
        matches,
        file,
        at=at,
        period=period,
        runs=runs,
        before=before,
        after=after,
        names=names,
        control=control,
        samples=samples,
        model=load_model(model, arch) if samples else None,
        seed=seed,
        speed=speed,
        width=width,
        credit=credit,
    )
    what = "" if runs is None else f"{made.clips} run{'s' * (made.clips != 1)} in "
    print(f"Wrote {what}{made.seconds:.1f} s of video to {output}")
    if inputs:
        inputs.finish()
    batch.raise_if_failed()


def _check_choice(at: str | None, period: int | None, wants_runs: bool) -> None:
    if at is not None and wants_runs:
        raise JaxfootError("Give --at for a moment, or else choose runs, not both.")
    if at is None and not wants_runs:
        raise JaxfootError(
            "Choose what to show: --at 12:30, --run 7, or runs such as --sort value --count 5."
        )
    if at is None and period is not None:
        raise JaxfootError("--period goes with --at. For its runs, use --at-least period=2.")


def _is_broadcast(match: "Match") -> bool:
    """Otherwise a moment needs no JAX, which takes a second to load."""
    from jaxfoot.filling import is_broadcast

    return is_broadcast(match)


def _with_runs(match: "Match", rules: "Rules | None", value: bool) -> tuple["Match", "Runs"]:
    """The whole pitch and its runs, so that the players out of view are estimated only once."""
    from jaxfoot.runs.detection import check_usable, runs_in, surroundings
    from jaxfoot.runs.rules import as_rules

    check_usable(match, chosen := as_rules(rules))
    around = surroundings(match, chosen)
    return around, runs_in(match, around, chosen, value)
