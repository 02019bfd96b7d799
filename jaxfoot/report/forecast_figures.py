"""History, truth and forecast on a pitch, in the manner of FootBots' Figure 1, and what-ifs."""

import textwrap
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from jaxfoot.errors import JaxfootError
from jaxfoot.files import PathLike, claim, kinds
from jaxfoot.forecast import Forecast
from jaxfoot.report.forecast_parts import (
    NOT_CAUSE,
    WAYPOINT,
    RealPlay,
    add_key,
    colour_of,
    draw_agents,
    draw_waypoints,
    heading,
    name_of,
    view_of,
)
from jaxfoot.report.pitch import GREY, draw_pitch, new_figure, plain, save_figure
from jaxfoot.report.sample_figures import samples_figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_REGION_SECONDS = (1.0, 2.05)
"""The times ahead whose regions are drawn; later ones would hide the pitch."""
_LEAST_CHANGE, _CHANGES_NAMED = 0.5, 3
_HISTORY: dict[str, Any] = {"ls": ":", "lw": 1, "alpha": 0.6}
_HAPPENED: dict[str, Any] = {"lw": 0.9, "alpha": 0.8, "marker": "D", "ms": 4, "mfc": "white"}
_FORECAST: dict[str, Any] = {"lw": 2, "marker": "X", "ms": 8, "mec": "white", "mew": 0.5}
_UNCHANGED: dict[str, Any] = {"c": GREY, "lw": 1.2, "ls": "--", "marker": "x", "ms": 5}
_REGION: dict[str, Any] = {"alpha": 0.3, "marker": "o", "ms": 13, "ls": ""}


def plot_forecast(
    forecasts: Forecast | Mapping[str, Forecast],
    path: PathLike,
    unchanged: Forecast | None = None,
    *,
    overwrite: bool = False,
) -> None:
    """Draw a forecast from one time, with its scenarios or samples if it has any.

    Args:
        forecasts: A forecast, or several from the same time, each under its title.
        path: A `.png`, `.svg` or `.pdf` file.
        unchanged: For a what-if, the forecast without it, which is drawn beside it.
        overwrite: Whether to replace a file other than a picture that jaxfoot drew.

    >>> model = jaxfoot.load()
    >>> what_if = model.forecast(match, at=30, given="ball")
    >>> plot_forecast(what_if, "what-if.png", unchanged=model.forecast(match, at=30))
    """
    path = claim(path, kinds.PICTURE, overwrite=overwrite)
    panels = _panels(forecasts) if isinstance(forecasts, Forecast) else dict(forecasts)
    if any(np.ptp(forecast.origin) for forecast in panels.values()):
        raise JaxfootError("A picture shows a forecast from one time. Choose it with `at=`.")
    if unchanged and (unchanged.origin != next(iter(panels.values())).origin[0]).any():
        raise JaxfootError("The `unchanged=` forecast must be from the same time as the what-if.")
    if isinstance(forecasts, Forecast) and forecasts.samples is not None:
        save_figure(samples_figure(forecasts, unchanged), path)
    else:
        save_figure(_figure(panels, unchanged), path)


def _panels(forecast: Forecast) -> dict[str, Forecast]:
    if forecast.scenarios is None or forecast.probabilities is None:
        return {f"Forecast of {forecast.description}": forecast}
    return {
        f"Scenario {index + 1}: {probability:.0%}": replace(
            forecast, positions=forecast.scenarios[:, index], radius=None
        )
        for index, probability in enumerate(forecast.probabilities[0])
    }


def _figure(panels: dict[str, Forecast], unchanged: Forecast | None) -> "Figure":
    shown = list(panels.items())
    if unchanged:
        shown.insert(0, (f"Unchanged: {unchanged.description}", unchanged))
    first = shown[0][1]
    reals = [RealPlay.around(each, each.positions.shape[1]) for _, each in shown]
    view = view_of(first.match, [reals[0].future, *(each.positions for _, each in shown)], 0.75)
    columns = min(len(shown), 2 if len(shown) == 4 else 3)
    rows, inches = -(-len(shown) // columns), {1: 11, 2: 8}.get(columns, 6)
    across, up = view[1] - view[0]
    figure = new_figure(columns * inches, rows * (inches * up / across + 0.5) + 0.8)
    for place, ((title, forecast), real) in enumerate(zip(shown, reals, strict=True), 1):
        axes = figure.add_subplot(rows, columns, place)
        draw_pitch(axes, first.match.pitch)
        axes.set(xlim=view[:, 0], ylim=view[:, 1])
        lines = textwrap.wrap(title, 10 * inches, max_lines=2)
        if not unchanged:
            _draw_history_and_regions(axes, forecast, real)
        if unchanged and place > 1:
            lines.append(_draw_changes(axes, forecast, unchanged, real))
        # Beside a what-if, the real paths that matter are those that it was given.
        given = ~np.isin(real.who, forecast.who)
        _draw_paths(axes, forecast, real, given | (not unchanged or place == 1))
        draw_waypoints(axes, forecast)
        size, steered = 16 if columns < 3 else 13, list(forecast.waypoints)
        draw_agents(axes, first.match, real.who, real.future[:, 0], size, inches, steered)
        axes.set_title(plain("\n".join(lines)), fontsize=11)

    figure.suptitle(plain(heading(first) + f"\n{NOT_CAUSE}" * bool(unchanged)), wrap=True)
    key = {
        "what happened": _HAPPENED,
        f"forecast for {first.protocol.horizon_seconds:g} s": _FORECAST,
    }
    if unchanged:
        key["unchanged forecast, where it differs"] = _UNCHANGED
    else:
        key = {"history": _HISTORY} | key
        key |= {"90% region at 1 s and 2 s": _REGION} if first.radius is not None else {}
    key |= {"waypoint": WAYPOINT} if any(each.waypoints for _, each in shown) else {}
    add_key(figure, first.match, {label: {"c": GREY} | style for label, style in key.items()})
    return figure


def _draw_paths(axes: "Axes", forecast: Forecast, real: RealPlay, happened: np.ndarray) -> None:
    """The forecast, and the real paths of the agents under the mask `happened`."""
    paths = real.with_paths(forecast.who, forecast.positions)
    for row, who in enumerate(real.who):
        colour = colour_of(forecast.match, who)
        if happened[row]:
            axes.plot(*real.future[row].T, c=colour, markevery=[-1], **_HAPPENED)
        if who in forecast.who:
            axes.plot(*paths[row].T, c=colour, markevery=[-1], zorder=3, **_FORECAST)


def _draw_history_and_regions(axes: "Axes", forecast: Forecast, real: RealPlay) -> None:
    from matplotlib.patches import Circle

    for who, past in zip(real.who, real.past, strict=True):
        axes.plot(*past.T, c=colour_of(forecast.match, who), **_HISTORY)
    for step in (max(round(x * forecast.protocol.rate) - 1, 0) for x in _REGION_SECONDS):
        if forecast.radius is not None and step < forecast.radius.shape[1]:
            regions = forecast.who, forecast.positions[:, step], forecast.radius[:, step]
            for who, centre, radius in zip(*regions, strict=True):
                colour = colour_of(forecast.match, who)
                axes.add_patch(Circle(centre, radius, color=colour, alpha=0.08, lw=0))


def _draw_changes(axes: "Axes", forecast: Forecast, unchanged: Forecast, real: RealPlay) -> str:
    """The unchanged paths of those who now end elsewhere. Returns words for the most moved."""
    before = RealPlay.around(unchanged, unchanged.positions.shape[1])
    old = before.with_paths(unchanged.who, unchanged.positions)
    new = real.with_paths(forecast.who, forecast.positions)
    metres = np.linalg.norm(new[:, -1] - old[:, -1], axis=1).round(1)
    metres *= np.isin(real.who, forecast.who) & np.isin(real.who, unchanged.who)
    moved = [row for row in np.argsort(-metres) if metres[row] >= _LEAST_CHANGE]
    for row in moved:
        axes.plot(*old[row].T, markevery=[-1], **_UNCHANGED)
    words = [
        f"{name_of(forecast.match, real.who[row])} ({metres[row]:.1f} m)"
        for row in moved
        if real.who[row] and real.who[row] not in forecast.waypoints
    ]
    if not words:
        return f"No other player moves by {_LEAST_CHANGE:g} m"
    return f"Most moved: {', '.join(words[:_CHANGES_NAMED])}"
