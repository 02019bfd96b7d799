"""`jaxfoot forecast`, `evaluate` and `fill`."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from jaxfoot import clock
from jaxfoot.errors import JaxfootError
from jaxfoot.files import PICTURE_SUFFIXES, TABLE_SUFFIXES, atomic, check_output, write_table

app = typer.Typer()
MatchFile = Annotated[Path, Argument(help="A tracking table, as CSV or Parquet.")]
Table = Annotated[Path, Option("--output", "-o", help="A .csv or .parquet file.")]
ModelName = Annotated[
    str | None,
    Option("--model", help="A model folder, or `velocity`. By default, the bundled model."),
]


@app.command()
def forecast(
    match: MatchFile,
    output: Table,
    at: Annotated[str | None, Option(help="The last observed time: seconds, or mm:ss.")] = None,
    period: Annotated[int | None, Option(help="By default, the first that has that time.")] = None,
    every: Annotated[float | None, Option(help="Forecast at this interval in seconds.")] = None,
    model: ModelName = None,
    task: Annotated[
        str, Option(help="mp: everyone. cmp1: players. cmp2: defence. cmp3: attack. cmp4: ball.")
    ] = "mp",
    given: Annotated[
        list[str] | None, Option(help="Give this real path too: ball, home, away, or like home:7.")
    ] = None,
    waypoint: Annotated[
        list[str] | None,
        Option(help="AGENT,SECONDS,X,Y: send an agent through a point, as in home:7,2,30,-10."),
    ] = None,
    scenarios: Annotated[
        bool, Option("--scenarios", help="Six joint futures with their probabilities.")
    ] = False,
    plot: Annotated[Path | None, Option(help="Draw it in a .png, .svg or .pdf file.")] = None,
) -> None:
    """Forecast the next four seconds, freely or given some agents' futures."""
    check_output(output, TABLE_SUFFIXES, [match])
    if plot:
        check_output(plot, PICTURE_SUFFIXES)
        if every is not None:
            raise JaxfootError("--plot shows a forecast from one time. Use --at, not --every.")
    seconds, waypoints = None if at is None else clock.seconds(at), _waypoints(waypoint or [])

    from jaxfoot.forecast import load

    result = load(model).forecast(
        match,
        period=period,
        at=seconds,
        every=every,
        task=task,
        given=given or [],
        waypoints=waypoints,
        scenarios=scenarios,
    )
    if plot:
        from jaxfoot.report.forecast_figures import plot_forecast

        with atomic(plot) as picture:  # It appears only if the table does.
            plot_forecast(result, picture)
            write_table(result.to_frame(scenarios), output)
    else:
        write_table(result.to_frame(scenarios), output)
    print(
        f"Wrote {len(result.who):,} paths from {len(set(result.origin)):,} origin(s) to {output}."
    )


def _waypoints(texts: list[str]) -> dict[str, list[tuple[float, float, float]]]:
    points = defaultdict(list)
    for text in texts:
        name, *numbers = text.rsplit(",", 3)
        try:
            seconds, x, y = map(float, numbers)
        except ValueError:
            raise JaxfootError(
                f"{text!r} is not a waypoint. Write AGENT,SECONDS,X,Y, as in home:7,2,30,-10."
            ) from None
        points[name].append((seconds, x, y))
    return points


@app.command()
def evaluate(
    matches: Annotated[list[Path], Argument(help="Tracking tables to score on.")],
    model: ModelName = None,
    task: Annotated[
        str | None,
        Option(help="mp, cmp1 to cmp4, or all. By default mp, or the model's only task."),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print every figure as JSON.")] = False,
) -> None:
    """Score a model beside constant velocity on the same windows."""
    from jaxfoot.cli.scores import print_scores
    from jaxfoot.forecast import load
    from jaxfoot.tracking import read_many

    batch = read_many(matches)
    scores = load(model).evaluate(batch, task)
    if as_json:
        print(json.dumps(scores, indent=2))
    else:
        print_scores(scores)
    batch.raise_if_failed()


@app.command()
def fill(match: MatchFile, output: Table, model: ModelName = None) -> None:
    """Restore players and ball that were unseen for up to 6 s, and mark them as filled."""
    check_output(output, TABLE_SUFFIXES, [match])
    from jaxfoot.forecast import load
    from jaxfoot.tracking import write

    result = load(model).fill(match)
    if output.suffix.lower() == ".parquet":
        write(result, output)
    else:
        write_table(result.to_frame(), output)
    count = 0 if result.filled is None else result.filled.sum()
    print(f"Wrote {output}, with {count:,} positions marked as filled.")
