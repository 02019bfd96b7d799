"""Table 2 and Figure 4: every model, trained on the same matches and scored on the same windows."""

import time
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

import jaxfoot
from bench.accuracy.real_tables import markdown as markdown
from jaxfoot.errors import JaxfootError
from jaxfoot.forecast import Model
from jaxfoot.forecast.storage import DESCRIPTION
from jaxfoot.kernels.devices import tuning
from jaxfoot.models import Protocol, build
from jaxfoot.models.registry import BASELINES
from jaxfoot.scenes.origins import scoring_origins
from jaxfoot.training.data import prepare
from jaxfoot.training.dispatch import Recipe
from jaxfoot.training.settings import Settings, given_settings, settings_from
from jaxfoot.training.sharding import Parts, make_mesh, on_every_device

ROWS = (*BASELINES, "lstm", "paper-ns", "baller2vec", "simlpe", "paper", "fast")
SAMPLES = 20


def inputs(name: str, options: Namespace) -> list[Any]:
    matches = [
        [path.name for path in paths] for paths in (options.train, options.val, options.test)
    ]
    if name in options.trained:
        return [matches[-1], (options.trained[name] / DESCRIPTION).read_text()]
    config = options.configs / f"{name}.toml"
    return [matches, options.seconds, config.read_text() if config.exists() else ""]


def measure(name: str, options: Namespace) -> dict[str, Any]:
    jaxfoot.setup()
    if name in BASELINES or name in options.trained:
        model = jaxfoot.load(options.trained.get(name, name))
    else:
        model = _train(name, options)
    if model.arch != name:
        raise JaxfootError(f"The model given for the row {name} is a `{model.arch}`.")
    samples = SAMPLES if model.network.has_sampler else None
    scores = model.evaluate(options.test, "all", samples=samples)
    if scores["trained_on"]:
        raise JaxfootError(f"{name} was trained on {scores['trained_on'][0]}, which is in --test.")
    forecast = model.forecast_frames(*_shown(options)) if "mp" in model.tasks else None
    drawn = forecast and [forecast.who.tolist(), forecast.positions.round(2).tolist()]
    row = {"scores": scores, "stretches": _by_stretch(scores.to_frame())}
    return row | {"training": model.training, "forecast": drawn}


def _train(name: str, options: Namespace) -> Model:
    settings = settings_from(given_settings(options.configs / f"{name}.toml"))
    if options.seconds:
        per_dispatch = tuning().steps_per_dispatch
        dispatches = max(round(options.seconds / dispatch_seconds(settings, options.train)), 1)
        every = -(-dispatches // 10) * per_dispatch
        settings = replace(settings, steps=dispatches * per_dispatch, validate_every=every)
    folder = options.out / name
    return jaxfoot.train(options.train, folder, val=options.val, config=settings, overwrite=True)


def _by_stretch(windows: Any) -> dict[str, dict[str, list[float]]]:
    """MP's totals in each stretch of play, from which the intervals between models are drawn."""
    windows = windows[windows["task"] == "mp"]
    totals = windows.filter(["ade", "energy"]).mul(windows["positions"], axis=0)
    totals["positions"] = windows["positions"]
    return {
        group: totals.loc[rows.index].groupby(rows["stretch"]).sum().to_dict("list")
        for group, rows in windows.groupby("group")
    }


def dispatch_seconds(settings: Settings, matches: list[Path]) -> float:
    """What one dispatch of training steps takes once it is compiled."""
    network, mesh = build(settings.arch, settings.network), make_mesh(settings)
    recipe, shares = (
        Recipe(network, settings),
        prepare(matches, [], network.protocol, settings).shares,
    )
    steps = recipe.compiled(mesh, tuning().steps_per_dispatch)
    part = Parts(shares, network.protocol, settings.device_megabytes, mesh).placed(0)
    state, times = on_every_device(recipe.first_state(), mesh), []
    while len(times) < 2 or sum(times[1:]) < 0.5:
        began = time.perf_counter()
        state, figures = steps(state, part, None)
        figures["loss"].block_until_ready()
        times.append(time.perf_counter() - began)
    return min(times[1:])


def _shown(options: Namespace) -> tuple[jaxfoot.Match, np.ndarray]:
    """The middle window of the first test match, whatever happens in it."""
    match = jaxfoot.read(options.test[0])
    origins = scoring_origins(match, Protocol())
    return match, origins[len(origins) // 2 :][:1]


def draw(rows: dict[str, Any], options: Namespace, path: Path) -> None:
    from jaxfoot.report.forecast_figures import plot_forecast

    blank = jaxfoot.load("velocity").forecast_frames(*_shown(options))
    drawn = {name: row["forecast"] for name, row in rows.items() if row["forecast"]}
    panels = {
        name: replace(blank, who=np.array(who), positions=np.array(positions))
        for name, (who, positions) in drawn.items()
    }
    if panels:
        plot_forecast(panels, path)
