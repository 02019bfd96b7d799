"""`jaxfoot forecast`."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from jaxfoot.cli.networks import ModelName, OwnClass, load_model
from jaxfoot.cli.outputs import Overwrite
from jaxfoot.errors import JaxfootError
from jaxfoot.files import claim, kinds, write_table

if TYPE_CHECKING:
    from jaxfoot.forecast import Forecast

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
    samples: Annotated[
        int | None, Option(help="Draw this many joint futures, with who has the ball.")
    ] = None,
    seconds: Annotated[
        float | None, Option(help="How long each sample lasts. It may be past the horizon.")
    ] = None,
    passes: Annotated[
        Path | None, Option(help="Write each sample's passes to a .csv or .parquet file.")
    ] = None,
    plot: Annotated[Path | None, Option(help="Draw it in a .png, .svg or .pdf file.")] = None,
    seed: Annotated[int, Option(help="Decides the samples.")] = 0,
    overwrite: Overwrite = False,
) -> None:
    """Forecast the next few seconds, freely or given some agents' futures."""
    table = claim(output, kinds.FORECAST, [match], overwrite=overwrite)
    picture = claim(plot, kinds.PICTURE, [match], overwrite=overwrite) if plot else None
    if picture and every is not None:
        raise JaxfootError("--plot shows a forecast from one time. Use --at, not --every.")
    sampled = samples is not None or seconds is not None
    if sampled and scenarios:
        raise JaxfootError("One table holds either --scenarios or --samples. Choose one.")
    if passes and not sampled:
        raise JaxfootError("Only samples have passes. Add --samples 20.")
    pass_table = (
        claim(passes, kinds.PASSES, [match, output], overwrite=overwrite) if passes else None
    )
    waypoints = _waypoints(waypoint or [])

    from jaxfoot.tracking import read

    # The match is read while JAX starts, and pandas is imported while the program loads.
    with ThreadPoolExecutor(1) as thread:
        reading = thread.submit(read, match)
        forecast_with = partial(
            load_model(model, arch).forecast,
            reading.result(),
            period=period,
            at=at,
            every=every,
            task=task,
            seed=seed,
            samples=samples,
            seconds=seconds,
        )
        thread.submit(import_module, "pandas")
        result = forecast_with(given=given or [], waypoints=waypoints, scenarios=scenarios)
    write_table(result.to_frame(scenarios), table)
    if pass_table:
        write_table(result.passes(), pass_table)
    if picture:
        from jaxfoot.report.forecast_figures import plot_forecast

        # With both, the waypoints are the change, and the given paths stay.
        kept = given if given and waypoints else []
        plot_forecast(result, picture, forecast_with(given=kept) if given or waypoints else None)
    paths = f"{len(result.who):,} paths from {len(set(result.origin)):,} origin(s)"
    each = "" if result.samples is None else f"{result.samples.shape[1]:,} sample(s) of "
    print(f"Wrote {each}{paths} to {output}.")
    if result.samples is not None and result.samples.shape[1] > 1 and every is None:
        _print_answers(result)


def _print_answers(result: "Forecast") -> None:
    likeliest = result.next_receiver().head(3).to_dict("records")
    chances = [
        f"{row['name'] if isinstance(row['name'], str) else row['player']} ({row['team']}) "
        f"{row['probability']:.0%}"
        for row in likeliest
    ]
    if chances:
        print(f"Next to get the ball: {', '.join(chances)}.")
    for team, chance in result.final_third()[["team", "probability"]].to_numpy():
        print(f"The ball is in the {team} team's attacking third in {chance:.0%} of the samples.")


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
