"""`jaxfoot demo` and `report`."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from jaxfoot import runtime
from jaxfoot.cli import runs_options as shared
from jaxfoot.cli.networks import ModelName, OwnClass, load_model
from jaxfoot.cli.outputs import Overwrite
from jaxfoot.cli.process import collector_paused
from jaxfoot.cli.runs_inputs import claim_output
from jaxfoot.errors import JaxfootError
from jaxfoot.files import kinds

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
    context: typer.Context,
    sources: Annotated[
        list[Path],
        Argument(
            metavar="MATCH...",
            help="Matches. Add saved runs to report on those alone, with the matches' replays.",
        ),
    ],
    output: Annotated[Path, Option("--output", "-o", help="An .html or .pdf file.")],
    team: Annotated[
        list[str] | None,
        Option(help="Write an opposition report on this team: home, away or a name."),
    ] = None,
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
    rules: shared.Rules = None,
    smoothing: shared.Smoothing = None,
    rule: shared.Rule = None,
    player: shared.Players = None,
    position: shared.Positions = None,
    name: shared.Names = None,
    types: shared.Types = None,
    match: shared.Matches = None,
    targeted: shared.Targeted = None,
    received: shared.Received = None,
    shot: shared.Shot = None,
    at_least: shared.AtLeast = None,
    at_most: shared.AtMost = None,
    same_teams: shared.SameTeams = False,
    title: Annotated[str | None, Option(help="The report's heading.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Write an offline page or a PDF: who makes the dangerous runs, with replays and forecasts."""
    page = claim_output(output, kinds.REPORT, sources, overwrite)
    if k is not None and vocabulary:
        raise JaxfootError("A saved vocabulary has its own number of types. Leave out --k.")
    filters, chosen_rules = shared.filters(context), shared.parse_rules(rules, smoothing, rule)
    from jaxfoot.report.page import MOST_REPLAYS, write_report
    from jaxfoot.runs import Vocabulary, combine, load_runs
    from jaxfoot.runs.store import holds_runs
    from jaxfoot.tracking import read_many

    runtime.setup()
    stored = [source for source in sources if holds_runs(source)]
    batch = read_many(source for source in sources if source not in stored)
    contents = write_report(
        batch if batch.paths else [],
        page,
        runs=combine(map(load_runs, stored), same_teams) if stored else None,
        rules=chosen_rules,
        model=None if model in (None, "bundled") else load_model(model, arch),
        types=Vocabulary.load(vocabulary) if vocabulary else k,
        pull=pull,
        same_teams=same_teams,
        replays=MOST_REPLAYS if replays is None else replays,
        title=title,
        **filters,
    )
    size, count = max(output.stat().st_size / 1e6, 0.1), len(contents.runs)
    playable = f", {contents.replays:,} with a replay" * (output.suffix.lower() != ".pdf")
    print(f"Wrote {output} ({size:.1f} MB): {count:,} off-ball run{'s' * (count != 1)}{playable}.")
    if stored and not batch.paths:
        print("To show the play around the runs, give their matches too.", file=sys.stderr)
    batch.raise_if_failed()
