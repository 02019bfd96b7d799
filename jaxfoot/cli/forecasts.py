"""`jaxfoot forecast`."""

from collections import defaultdict
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from jaxfoot import clock
from jaxfoot.cli.networks import ModelName, OwnClass, load_model
from jaxfoot.cli.outputs import Overwrite
from jaxfoot.errors import JaxfootError
from jaxfoot.files import claim, kinds, write_table

app = typer.Typer()
MatchFile = Annotated[Path, Argument(help="A tracking table, as CSV or Parquet.")]
Table = Annotated[Path, Option("--output", "-o", help="A .csv or .parquet file.")]


@app.command()
def forecast(
    match: MatchFile,
    output: Table,
    at: Annotated[
        str | None, Option(help="The last observed time: 125.6, 2:05.6 or 1:01:52.")
    ] = None,
    period: Annotated[int | None, Option(help="By default, the first that has that time.")] = None,
    every: Annotated[float | None, Option(help="Forecast at this interval in seconds.")] = None,
    model: ModelName = None,
    arch: OwnClass = None,
    task: Annotated[
        str, Option(help="mp: everyone. cmp1: players. cmp2: defence. cmp3: attack. cmp4: ball.")
    ] = "mp",
    given: Annotated[
        list[str] | None, Option(help="Give this real path too: ball, home, away or a player.")
    ] = None,
    waypoint: Annotated[
        list[str] | None,
        Option(help="AGENT,SECONDS,X,Y: send an agent through a point, as in home:7,2,30,-10."),
    ] = None,
    scenarios: Annotated[
        bool, Option("--scenarios", help="Alternative joint futures with their probabilities.")
    ] = False,
    plot: Annotated[Path | None, Option(help="Draw it in a .png, .svg or .pdf file.")] = None,
    seed: Annotated[int, Option(help="For a network that draws random numbers.")] = 0,
    overwrite: Overwrite = False,
) -> None:
    """Forecast the next few seconds, freely or given some agents' futures."""
    table = claim(output, kinds.FORECAST, [match], overwrite=overwrite)
    picture = claim(plot, kinds.PICTURE, [match], overwrite=overwrite) if plot else None
    if picture and every is not None:
        raise JaxfootError("--plot shows a forecast from one time. Use --at, not --every.")
    seconds, waypoints = None if at is None else clock.seconds(at), _waypoints(waypoint or [])

    result = load_model(model, arch).forecast(
        match,
        period=period,
        at=seconds,
        every=every,
        task=task,
        given=given or [],
        waypoints=waypoints,
        scenarios=scenarios,
        seed=seed,
    )
    write_table(result.to_frame(scenarios), table)
    if picture:
        from jaxfoot.report.forecast_figures import plot_forecast

        plot_forecast(result, picture)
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
