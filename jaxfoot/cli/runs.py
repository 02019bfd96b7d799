"""`jaxfoot runs`: finding runs and learning their types."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from jaxfoot import runtime
from jaxfoot.cli import runs_clips, runs_search
from jaxfoot.cli.outputs import Overwrite
from jaxfoot.cli.runs_inputs import Inputs, claim_output, counted, show
from jaxfoot.cli.runs_options import (
    Rule,
    Rules,
    SameTeams,
    Seed,
    Smoothing,
    Sources,
    TableFile,
    Value,
    parse_rules,
)
from jaxfoot.files import kinds

app = typer.Typer(no_args_is_help=True, help="Find, type, search and clip off-ball runs.")
app.add_typer(runs_search.app)
app.add_typer(runs_clips.app)
SWEPT = (2, 3, 5, 7, 10, 15, 20, 30, 40, 50, 60, 70, 80, 100)


@app.command()
def detect(
    sources: Sources,
    output: TableFile,
    rules: Rules = None,
    smoothing: Smoothing = None,
    rule: Rule = None,
    same_teams: SameTeams = False,
    value: Value = True,
    overwrite: Overwrite = False,
) -> None:
    """Write every run, with a name, an outcome and a value for those off the ball."""
    from jaxfoot.runs import save_runs

    table = claim_output(output, kinds.RUNS, sources, overwrite)
    inputs = Inputs(sources, parse_rules(rules, smoothing, rule), same_teams, value)
    save_runs(inputs.runs, table)
    print(f"Wrote {counted(inputs.runs)}, to {output}")
    inputs.finish()


@app.command()
def cluster(
    sources: Sources,
    output: Annotated[Path, typer.Option("--output", "-o", help="A folder.")],
    k: Annotated[int, typer.Option("--k", "-k", help="How many types. One match suits 10.")] = 70,
    init: Annotated[
        Literal["k-means++", "random"], typer.Option(help="The paper starts at random.")
    ] = "k-means++",
    restarts: Annotated[int, typer.Option(help="Starts to try; the best is kept.")] = 4,
    control_points: Annotated[int, typer.Option(help="Of each Bézier curve.")] = 4,
    seed: Seed = 0,
    figures: Annotated[bool, typer.Option(help="Draw the figures.")] = True,
    rules: Rules = None,
    smoothing: Smoothing = None,
    rule: Rule = None,
    same_teams: SameTeams = False,
    value: Value = True,
    overwrite: Overwrite = False,
) -> None:
    """Learn types of off-ball run. Writes the vocabulary, labelled runs, profiles and figures."""
    runtime.setup()
    from jaxfoot.report.run_folder import check_folder, write_folder
    from jaxfoot.runs import ClusterSettings, learn

    settings = ClusterSettings(k, control_points, init, restarts, seed=seed)
    check_folder(output, overwrite)
    inputs = Inputs(sources, parse_rules(rules, smoothing, rule), same_teams, value, figures)
    vocabulary = learn(inputs.runs, settings)
    write_folder(output, inputs.runs, vocabulary, inputs.first_match, figures, overwrite)
    show(vocabulary.to_frame())
    count, metres = inputs.runs.table.off_ball.sum(), vocabulary.objective
    print(f"\nWrote {k} types to {output}. Their {count} runs lie {metres:.1f} m off on average.")
    inputs.finish()


@app.command()
def label(
    sources: Sources,
    vocabulary: Annotated[
        Path, typer.Option(help="A folder that `cluster` wrote, or its vocabulary.json.")
    ],
    output: TableFile,
    same_teams: SameTeams = False,
    value: Value = True,
    overwrite: Overwrite = False,
) -> None:
    """Give new matches' off-ball runs the types of a saved vocabulary."""
    runtime.setup()
    from jaxfoot.runs import Vocabulary, save_runs

    table = claim_output(output, kinds.RUNS, [*sources, vocabulary], overwrite)
    types = Vocabulary.load(vocabulary)
    inputs = Inputs(sources, types.rules, same_teams, value)
    labelled = types.label(inputs.runs)
    save_runs(labelled, table)
    print(f"Wrote {len(labelled)} off-ball runs, labelled with {len(types)} types, to {output}")
    inputs.finish()


@app.command()
def sweep(
    sources: Sources,
    k: Annotated[
        list[int] | None, typer.Option("--k", "-k", help="A k to try.", show_default="2 to 100")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Draw a .png, .svg or .pdf file.")
    ] = None,
    seed: Seed = 0,
    rules: Rules = None,
    smoothing: Smoothing = None,
    rule: Rule = None,
    overwrite: Overwrite = False,
) -> None:
    """Show how closely the types fit their runs as their number grows."""
    runtime.setup()
    from jaxfoot import runs
    from jaxfoot.report.pitch import save_figure
    from jaxfoot.report.type_figures import objective_by_k

    picture = output and claim_output(output, kinds.PICTURE, sources, overwrite)
    inputs = Inputs(sources, parse_rules(rules, smoothing, rule), value=False)
    ks = k or [each for each in SWEPT if each <= inputs.runs.table.off_ball.sum() / 3] or [1]
    table = runs.sweep(inputs.runs, ks, runs.ClusterSettings(seed=seed))
    if picture:
        save_figure(objective_by_k(table), picture)
    show(table.round(3))
    inputs.finish()
