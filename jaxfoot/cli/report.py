"""`jaxfoot demo` and `report`."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from jaxfoot import runtime
from jaxfoot.cli.networks import ModelName, OwnClass, load_model
from jaxfoot.cli.outputs import Overwrite
from jaxfoot.cli.process import collector_paused
from jaxfoot.cli.runs_options import SameTeams
from jaxfoot.errors import JaxfootError
from jaxfoot.files import claim, kinds

app = typer.Typer()


@app.command()
def demo(
    output: Annotated[
        Path, Option("--output", "-o", help="A folder. Nothing in it is replaced.")
    ] = Path("demo"),
    train: Annotated[
        bool, Option("--train", help="Train a fresh model first, which takes some minutes.")
    ] = False,
    steps: Annotated[int | None, Option(min=1, help="Optimiser steps for --train.")] = None,
) -> None:
    """Import a real match, score and draw a forecast, and write the report."""
    if output.exists() and not output.is_dir():
        raise JaxfootError(f"Cannot write into {output}: it is a file. Give a folder.")
    if steps and not train:
        raise JaxfootError("--steps says how long --train trains. Give both, or neither.")
    print("Importing a match...", file=sys.stderr)
    import jaxfoot
    from jaxfoot.cli.score_table import print_scores
    from jaxfoot.report.demo import SKILLCORNER, add_file, demo_match, free_name, showcase
    from jaxfoot.report.forecast_figures import plot_forecast
    from jaxfoot.report.page import write_report
    from jaxfoot.scenes.splits import held_out

    runtime.setup()
    with collector_paused():
        match, credit = demo_match()
    written = {"The match": add_file(output / "match.parquet", lambda to: jaxfoot.write(match, to))}
    print(f"{' v '.join(match.team_names)}. {credit}")
    start, end = held_out(match)
    assert end is not None, "the demo's match is long enough to split"
    if train:
        written["The model"] = free_name(output / "model")
        from jaxfoot.cli.training_console import training_console

        with training_console() as watchers:
            model = jaxfoot.train(start, written["The model"], val=end, steps=steps, **watchers)
    else:
        model = jaxfoot.load()

    minutes = (end.time[-1] - end.time[0]) / 60
    use = "validated on, but not" if train or credit == SKILLCORNER else "not"
    print(f"\nScores on the last {minutes:.0f} minutes, which the model was {use} trained on:")
    # Recognition errs towards "trained on" for a moment after the cut.
    print_scores(model.evaluate(end.between(int(end.period[0]), end.time[0] + 1), "all"))
    print("\nDrawing a forecast and writing the report...", file=sys.stderr)
    written["A forecast"] = add_file(
        output / "forecast.png", lambda to: plot_forecast(showcase(end, model), to)
    )
    written["The report"] = add_file(
        output / "report.html",
        lambda to: write_report(match, to, model=model if train else None, credit=credit),
    )
    print("", *(f"{what + ':':<12}{path}" for what, path in written.items()), sep="\n")
    print(f"Open {written['The report'].resolve().as_uri()} in a browser.")


@app.command()
def report(
    matches: Annotated[list[Path], Argument(help="Tracking tables, as CSV or Parquet.")],
    output: Annotated[Path, Option("--output", "-o", help="An .html file.")],
    model: ModelName = None,
    arch: OwnClass = None,
    k: Annotated[
        int | None, Option("--k", "-k", help="Run types. By default, what suits the runs found.")
    ] = None,
    vocabulary: Annotated[
        Path | None, Option(help="Use the types that `runs cluster` saved in this folder.")
    ] = None,
    pull: Annotated[
        bool | None,
        Option(help="Show which defenders each run draws. By default, with the bundled model."),
    ] = None,
    replays: Annotated[
        int | None, Option(min=0, help="At most this many replays.", show_default="1000")
    ] = None,
    same_teams: SameTeams = False,
    title: Annotated[str | None, Option(help="The page's heading.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Write one offline HTML page: teams, players, run types and replays with forecasts."""
    page = claim(output, kinds.REPORT, matches, overwrite=overwrite)
    if k is not None and vocabulary:
        raise JaxfootError("A saved vocabulary has its own number of types. Leave out --k.")
    from jaxfoot.report.page import MOST_REPLAYS, write_report
    from jaxfoot.runs import Vocabulary
    from jaxfoot.tracking import read_many

    runtime.setup()
    batch = read_many(matches)
    contents = write_report(
        batch,
        page,
        model=None if model in (None, "bundled") else load_model(model, arch),
        types=Vocabulary.load(vocabulary) if vocabulary else k,
        pull=pull,
        same_teams=same_teams,
        replays=MOST_REPLAYS if replays is None else replays,
        title=title,
    )
    print(
        f"Wrote {output} ({output.stat().st_size / 1e6:.1f} MB): {len(contents.runs):,} off-ball "
        f"runs, {contents.replays:,} with a replay."
    )
    batch.raise_if_failed()
