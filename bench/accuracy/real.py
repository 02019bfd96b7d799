"""Table 2 and Figure 4: every model, trained for the same time on the same matches."""

import time
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

import jaxfoot
from bench.speed.tables import table
from jaxfoot.errors import JaxfootError
from jaxfoot.forecast import TASKS
from jaxfoot.kernels.devices import tuning
from jaxfoot.models import Protocol, build
from jaxfoot.models.registry import BASELINES
from jaxfoot.scenes.origins import scoring_origins
from jaxfoot.training.data import prepare
from jaxfoot.training.dispatch import Recipe
from jaxfoot.training.settings import Settings, given_settings, settings_from
from jaxfoot.training.sharding import Parts, make_mesh, on_every_device

ROWS = {
    **{
        arch: (arch, "mp")
        for arch in (*BASELINES, "lstm", "paper-ns", "baller2vec", "simlpe", "paper")
    },
    **{f"paper-{task}": ("paper", task) for task in TASKS[1:]},
    "fast": ("fast", "all"),
}


def inputs(name: str, options: Namespace) -> list[Any]:
    config = options.configs / f"{ROWS[name][0]}.toml"
    matches = [
        [path.name for path in paths] for paths in (options.train, options.val, options.test)
    ]
    return [matches, options.seconds, config.read_text() if config.exists() else ""]


def measure(name: str, options: Namespace) -> dict[str, Any]:
    arch, task = ROWS[name]
    jaxfoot.setup()
    if arch in BASELINES:
        model = jaxfoot.load(arch)
    else:
        settings = settings_from(given_settings(options.configs / f"{arch}.toml", {"task": task}))
        per_dispatch = tuning().steps_per_dispatch
        dispatches = max(round(options.seconds / dispatch_seconds(settings, options.train)), 1)
        model = jaxfoot.train(
            options.train,
            options.out / name,
            val=options.val,
            config=settings,
            steps=dispatches * per_dispatch,
            validate_every=-(-dispatches // 10) * per_dispatch,
            overwrite=True,
        )
    scores = model.evaluate(options.test, task)
    if scores["trained_on"]:
        raise JaxfootError(f"{scores['trained_on'][0]} is in both --train and --test.")
    origin = _shown(options)
    forecast = model.forecast_frames(*origin) if "mp" in model.tasks else None
    drawn = forecast and [forecast.who.tolist(), forecast.positions.round(2).tolist()]
    return {"scores": scores, "training": model.training, "forecast": drawn}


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


def markdown(rows: dict[str, Any]) -> str:
    first = next(iter(rows.values()))["scores"]
    header = ["Model", "Task", "ADE (95%)", "Players", "Ball", "MaxErr", "FDE", "Miss"]
    header += ["Over velocity (95%)", "Over coast (95%)", "Scenes seen", "Best at"]
    lines = []

    def ranged(value: float, ends: list[float | None]) -> str:
        return f"{value:.2f}" + ("" if None in ends else " ({:.2f} to {:.2f})".format(*ends))

    for name, row in rows.items():
        settings = row["training"].get("settings")
        effort = ["", ""]
        if settings:
            effort = [
                f"{settings['steps'] * settings['batch']:,}",
                f"{row['training']['step'] / settings['steps']:.0%}",
            ]
        for task, groups in row["scores"]["tasks"].items():
            scores = groups["predicted"]
            cells = [
                f"`{ROWS[name][0]}`",
                task.upper(),
                ranged(scores["ade"], scores["ade_interval"]),
                *(f"{groups[g]['ade']:.2f}" if g in groups else "" for g in ("players", "ball")),
                *(f"{scores[metric]:.2f}" for metric in ("max_error", "fde")),
                f"{scores['miss_rate']:.0%}",
                *(
                    ""
                    if other == name
                    else ranged(scores[other]["ratio"], scores[other]["interval"])
                    for other in BASELINES
                ),
                *effort,
            ]
            lines.append(cells)
    about = f"{first['windows']:,} windows in {first['stretches']} stretches of play."
    return f"{about}\n\n{table(header, lines)}"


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
