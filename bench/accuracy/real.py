"""Table 2 and Figure 4: every model, trained for the same time on the same matches."""

import time
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import structs

import jaxfoot
from jaxfoot.devices import tuning
from jaxfoot.errors import JaxfootError
from jaxfoot.forecast import TASKS
from jaxfoot.forecast.origins import scoring_origins
from jaxfoot.models import Velocity, build, options_of
from jaxfoot.runtime import cache_compilation
from jaxfoot.training.data import Data, prepare
from jaxfoot.training.loop import compiled_steps
from jaxfoot.training.settings import Settings, settings_from
from jaxfoot.training.sharding import Parts, make_mesh, on_every_device
from jaxfoot.training.step import initial_state

ROWS = {
    **{
        arch: (arch, "mp")
        for arch in ("velocity", "lstm", "paper-ns", "baller2vec", "simlpe", "paper")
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
    if arch == "velocity":
        model = jaxfoot.load(arch)
    else:
        cache_compilation()
        settings = settings_from(options.configs / f"{arch}.toml", {"task": task})
        network = build(arch, settings.network)
        data = prepare(options.train, options.val, network, settings)
        per_dispatch = tuning().steps_per_dispatch
        dispatches = max(round(options.seconds / dispatch_seconds(settings, data)), 1)
        model = jaxfoot.train(
            data,
            options.out / name,
            config=settings,
            steps=dispatches * per_dispatch,
            validate_every=-(-dispatches // 10) * per_dispatch,
            overwrite=True,
        )
    scores = model.evaluate(options.test, task if arch != "velocity" else "mp")
    if scores["trained_on"]:
        raise JaxfootError(f"{scores['trained_on'][0]} is in both --train and --test.")
    origin = _shown(options)
    forecast = model.forecast_frames(*origin) if "mp" in model.tasks else None
    drawn = forecast and [forecast.who.tolist(), forecast.positions.round(2).tolist()]
    return {"scores": scores, "training": model.training, "forecast": drawn}


def dispatch_seconds(settings: Settings, data: Data) -> float:
    """What one dispatch of training steps takes once it is compiled."""
    network, mesh = build(settings.arch, settings.network), make_mesh(settings)
    settings = structs.replace(settings, network=options_of(network))
    steps = compiled_steps(network, settings, mesh, tuning().steps_per_dispatch)
    part = Parts(list(data.shares), settings.device_megabytes, mesh).placed(0)
    state, times = on_every_device(initial_state(network, settings), mesh), []
    while len(times) < 2 or sum(times[1:]) < 0.5:
        began = time.perf_counter()
        state, losses = steps(state, part, None)
        losses.block_until_ready()
        times.append(time.perf_counter() - began)
    return min(times[1:])


def _shown(options: Namespace) -> tuple[jaxfoot.Match, np.ndarray]:
    """The middle window of the first test match, whatever happens in it."""
    match = jaxfoot.read(options.test[0])
    origins = scoring_origins(match, Velocity())
    return match, origins[len(origins) // 2 :][:1]


def markdown(rows: dict[str, Any]) -> str:
    first = next(iter(rows.values()))["scores"]
    lines = [
        f"{first['windows']:,} windows in {first['stretches']} stretches of play.",
        "",
        "| Model | Task | ADE (95%) | Players | Ball | MaxErr | FDE | Miss | "
        "Over velocity (95%) | Scenes seen | Best at |",
        "|---|---|" + "--:|" * 9,
    ]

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
            scores, velocity = groups["predicted"], groups["predicted"]["velocity"]
            cells = [
                f"`{ROWS[name][0]}`",
                task.upper(),
                ranged(scores["ade"], scores["ade_interval"]),
                *(f"{groups[g]['ade']:.2f}" if g in groups else "" for g in ("players", "ball")),
                *(f"{scores[metric]:.2f}" for metric in ("max_error", "fde")),
                f"{scores['miss_rate']:.0%}",
                ranged(velocity["ratio"], velocity["interval"]) if settings else "",
                *effort,
            ]
            lines.append("| " + " | ".join(cells) + " |")
    return "\n".join(lines)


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
