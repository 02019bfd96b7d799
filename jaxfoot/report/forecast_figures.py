"""History, truth and forecast on a pitch, in the manner of FootBots' Figure 1."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from jaxfoot.errors import JaxfootError
from jaxfoot.files import PathLike, claim, kinds
from jaxfoot.forecast import Forecast
from jaxfoot.report.pitch import BALL_COLOUR, GREY, TEAM_COLOURS, pitch_grid, plain, save_figure
from jaxfoot.scenes.windows import attacking_team, cut

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_REGION_SECONDS = (1.0, 2.05)
"""The times ahead whose regions are drawn; later ones would hide the pitch."""


def plot_forecast(
    forecasts: Forecast | Mapping[str, Forecast], path: PathLike, *, overwrite: bool = False
) -> None:
    """Draw a forecast from one origin, or several under their titles, and save the picture."""
    from matplotlib.lines import Line2D

    path = claim(path, kinds.PICTURE, overwrite=overwrite)
    if isinstance(forecasts, Forecast):
        forecasts = _panels(forecasts)
    if any(np.ptp(forecast.origin) for forecast in forecasts.values()):
        raise JaxfootError("A picture shows a forecast from one time. Choose it with `at=`.")
    first = next(iter(forecasts.values()))
    match, origin = first.match, first.origin[0]
    columns = min(len(forecasts), 2 if len(forecasts) == 4 else 3)
    rows = -(-len(forecasts) // columns)
    figure, panels = pitch_grid(rows, columns, match.pitch, width=11 if columns == 1 else 6)
    for axes, (title, forecast) in zip(panels, forecasts.items(), strict=False):
        draw_forecast(axes, forecast, numbers=columns == 1)
        axes.set_title(plain(title), fontsize=11)
    for axes in panels[len(forecasts) :]:
        axes.remove()

    attack = int(attacking_team(match, first.origin[:1])[0])
    rightwards = match.attack_direction(attack, int(origin)) > 0
    figure.suptitle(
        plain(
            f"{match.name}, period {match.period[origin]}, {match.time[origin]:.1f} s: "
            f"{match.team_names[attack]} attacking to the {'right' if rightwards else 'left'}"
        )
    )
    keys = [
        *(
            Line2D([], [], c=c, marker="o", ls="", label=plain(name))
            for name, c in zip(
                (*match.team_names, "ball"), (*TEAM_COLOURS, BALL_COLOUR), strict=True
            )
        ),
        Line2D([], [], c=GREY, ls=":", label="history"),
        Line2D([], [], c=GREY, lw=1, marker="s", mfc="white", label="what happened"),
        Line2D([], [], c=GREY, lw=2, marker="X", ms=8, label="forecast"),
    ]
    if first.radius is not None:
        keys.append(
            Line2D(
                [],
                [],
                c=GREY,
                alpha=0.3,
                marker="o",
                ms=13,
                ls="",
                label="90% region at 1 s and 2 s",
            )
        )
    figure.legend(handles=keys, loc="outside lower center", ncols=len(keys), frameon=False)
    save_figure(figure, path)


def _panels(forecast: Forecast) -> dict[str, Forecast]:
    if forecast.scenarios is None or forecast.probabilities is None:
        return {f"Forecast of {forecast.description}": forecast}
    return {
        f"Scenario {index + 1}: {probability:.0%}": replace(
            forecast, positions=forecast.scenarios[:, index], radius=None
        )
        for index, probability in enumerate(forecast.probabilities[0])
    }


def draw_forecast(axes: "Axes", forecast: Forecast, numbers: bool = True) -> None:
    """One origin's forecast over what really happened, on axes that hold a pitch."""
    from matplotlib.patches import Circle

    match = forecast.match
    real = cut(
        match,
        forecast.origin[:1],
        replace(forecast.protocol, agents=None, goalkeepers=True, skipped=0),
    )
    tracks = np.where(real.seen[0, ..., None], real.truth[0] * real.turn[0], np.nan)
    for who, track in zip(real.who[0, real.current[0]], tracks[real.current[0]], strict=True):
        colour = TEAM_COLOURS[match.team[who - 1]] if who else BALL_COLOUR
        past, future = track[: real.history], track[real.history - 1 :]
        now = past[~np.isnan(past[:, 0])][-1]
        axes.plot(*past.T, c=colour, ls=":", lw=1, alpha=0.6)
        axes.plot(*future.T, c=colour, lw=0.9, alpha=0.8)
        axes.plot(*future[-1], c=colour, marker="s", ms=5, mfc="white")
        labelled = numbers and who and len(match.players[who - 1].id) <= 2
        axes.plot(
            *now,
            c=colour,
            marker="o",
            ms=12 if labelled else 7 if who else 5,
            mec="white",
            zorder=4 + (who == 0) * 2,
        )
        if labelled:
            axes.text(
                now[0],
                now[1],
                plain(match.players[who - 1].id),
                c="white",
                size=7,
                ha="center",
                va="center_baseline",
                zorder=5,
            )
        for row in np.flatnonzero(forecast.who == who):
            path = np.vstack([now, forecast.positions[row]])
            axes.plot(
                *path.T,
                c=colour,
                lw=2,
                marker="X",
                ms=8,
                mec="white",
                mew=0.5,
                markevery=[-1],
                zorder=3,
            )
            for step in (max(round(x * forecast.protocol.rate) - 1, 0) for x in _REGION_SECONDS):
                if forecast.radius is not None and step < forecast.radius.shape[1]:
                    centre, radius = forecast.positions[row, step], forecast.radius[row, step]
                    axes.add_patch(Circle(centre, radius, color=colour, alpha=0.08, lw=0))
