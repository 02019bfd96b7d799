"""`jaxfoot evaluate`, `latency` and `scenes`: measuring a model, and cutting scenes to do it on."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from jaxfoot import runtime
from jaxfoot.cli import networks
from jaxfoot.cli.outputs import Overwrite
from jaxfoot.errors import JaxfootError
from jaxfoot.files import TABLE_SUFFIXES, Kind, claim, write_table

app = typer.Typer()
WINDOW_ERRORS = Kind(
    "table of errors", TABLE_SUFFIXES, r"match,(scene|period,origin),stretch,task,group,.*"
)
AsJson = Annotated[bool, Option("--json", help="Print every figure as JSON.")]


@app.command()
def evaluate(
    matches: Annotated[list[Path], Argument(help="Tracking tables, or .npz files of scenes.")],
    model: networks.ModelName = None,
    arch: networks.OwnClass = None,
    task: Annotated[
        str | None,
        Option(help="mp, cmp1 to cmp4, or all. By default mp, or the model's only task."),
    ] = None,
    against: Annotated[
        str | None, Option(metavar="DIR", help="Another model to compare with, window by window.")
    ] = None,
    against_arch: Annotated[
        str | None, Option(metavar="MODULE:CLASS", help="That model's class, if --arch is not.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write each window's errors: .csv or .parquet.")
    ] = None,
    samples: Annotated[
        int | None, Option(help="Also score this many joint futures of each window.")
    ] = None,
    seed: Annotated[int, Option(help="Decides the samples.")] = 0,
    as_json: AsJson = False,
    overwrite: Overwrite = False,
    rate: networks.Rate = None,
    history: networks.History = None,
    horizon: networks.Horizon = None,
) -> None:
    """Score a model beside the velocity and coast baselines, on the same windows."""
    table = claim(output, WINDOW_ERRORS, matches, overwrite=overwrite) if output else None
    from jaxfoot.cli.score_table import print_scores
    from jaxfoot.forecast.storage import is_own_network
    from jaxfoot.scenes.arrays import is_arrays
    from jaxfoot.tracking import read_many

    shared = arch if against and is_own_network(against) else None
    ours = networks.load_model(
        model, None if shared and not is_own_network(model) else arch, rate, history, horizon
    )
    theirs = networks.load_model(against, against_arch or shared) if against else None
    batch = None if any(map(is_arrays, matches)) else read_many(matches)
    sources = batch or list(dict.fromkeys(matches))
    scores = ours.evaluate(sources, task, against=theirs, seed=seed, samples=samples)
    if table:
        write_table(scores.to_frame(), table)
    if as_json:
        print(json.dumps(scores, indent=2))
    else:
        print_scores(scores, in_metres=batch is not None)
    if batch:
        batch.raise_if_failed()


@app.command()
def latency(
    model: networks.ModelName = None,
    arch: Annotated[
        str | None,
        Option(help="A network's name or MODULE:CLASS. Without --model it gets random weights."),
    ] = None,
    batch: Annotated[str, Option(metavar="N,N", help="Scenes in a call.")] = "1,4",
    agents: Annotated[
        str | None, Option(metavar="N,N", help="Agents in a scene. By default 11 and a full scene.")
    ] = None,
    seconds: Annotated[float, Option(min=0, max=600, help="Of calls for each side of a row.")] = 1,
    as_json: AsJson = False,
    rate: networks.Rate = None,
    history: networks.History = None,
    horizon: networks.Horizon = None,
) -> None:
    """Time a network beside a jitted baller2vec++, by batch size and number of agents."""
    batches, counts = _numbers(batch, "--batch"), _numbers(agents, "--agents") if agents else None
    runtime.setup()
    from jaxfoot.cli.score_table import print_latency
    from jaxfoot.models.registry import build, given_sizes, name_of
    from jaxfoot.testing import measure_latency

    networks.find_modules_here()
    if arch and not model:
        network = build(arch, given_sizes(rate, history, horizon))
        name, rows = name_of(network), measure_latency(network, batches, counts, seconds=seconds)
    else:
        ours = networks.load_model(model, arch, rate, history, horizon)
        name, rows = ours.arch, measure_latency(ours, batches, counts, seconds=seconds)
    if as_json:
        print(json.dumps([asdict(row) for row in rows], indent=2))
    else:
        print_latency(name, rows)


@app.command()
def scenes(
    matches: Annotated[list[Path], Argument(help="Tracking tables to cut.")],
    output: Annotated[Path, Option("--output", "-o", help="An .npz file.")],
    every: Annotated[
        float | None, Option(help="Seconds between scenes. By default they do not overlap.")
    ] = None,
    complete: Annotated[
        bool, Option("--complete", help="Only scenes in which every agent is always seen.")
    ] = False,
    as_filmed: Annotated[
        bool, Option("--as-filmed", help="Do not turn the attack to the right; role 1 is home.")
    ] = False,
    overwrite: Overwrite = False,
    rate: networks.Rate = None,
    history: networks.History = None,
    horizon: networks.Horizon = None,
    agents: networks.Agents = None,
) -> None:
    """Cut matches into scenes of equal size, as plain arrays."""
    from jaxfoot.models.registry import given_sizes
    from jaxfoot.scenes import Protocol, cut_scenes
    from jaxfoot.scenes.arrays import SCENES
    from jaxfoot.tracking import read_many

    file, batch = claim(output, SCENES, matches, overwrite=overwrite), read_many(matches)
    protocol = Protocol(**given_sizes(rate, history, horizon), agents=agents)
    found = cut_scenes(batch, protocol, every=every, complete=complete, as_filmed=as_filmed)
    found.save(file)
    print(
        "Wrote {:,} scenes of {} agents and {} frames".format(*found.positions.shape), f"to {file}."
    )
    batch.raise_if_failed()


def _numbers(text: str, option: str) -> list[int]:
    try:
        return [int(word) for word in text.replace(",", " ").split()]
    except ValueError:
        raise JaxfootError(f"{option} takes whole numbers, such as 1,8, not {text!r}.") from None
