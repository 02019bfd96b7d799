"""Pictures of pitch control, and of the best pass to a run."""

from typing import TYPE_CHECKING

import numpy as np

from jaxfoot.errors import JaxfootError
from jaxfoot.report.clips import outcome_words
from jaxfoot.report.pitch import BALL_COLOUR, INK, TEAM_COLOURS, pitch_grid, plain
from jaxfoot.report.run_figures import draw_path, player_label
from jaxfoot.runs.collection import Runs
from jaxfoot.runs.detection import surroundings
from jaxfoot.runs.value import best_offers, passes_on_offer, run_frames
from jaxfoot.space import Surface, offside_line, take_snapshots
from jaxfoot.space.surface import surface_at
from jaxfoot.tracking.infer.passes import ball_actions
from jaxfoot.tracking.match import Match

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.image import AxesImage

MOST_PANELS = 24


def control_figure(surface: Surface) -> "Figure":
    """The players and the ball over a map of where a pass would be kept.

    Args:
        surface: From `jaxfoot.space.control_surface`.

    >>> from jaxfoot.space import control_surface
    >>> control_figure(control_surface(match, at="0:30")).savefig("control.png")
    """
    match = surface.match
    figure, (axes,) = pitch_grid(pitch=match.pitch, width=10)
    label = f"Chance that a pass by {match.team_names[surface.team]} is kept"
    figure.colorbar(_draw_surface(axes, surface), shrink=0.7, label=plain(label))
    when = f"period {match.period[surface.frame]}, {match.time[surface.frame]:.1f} s"
    axes.set_title(plain(f"{match.name}, {when}"))
    return figure


def value_figure(match: Match, runs: Runs) -> "Figure":
    """Each off-ball run at its best moment, with the pass that gave it its value.

    Args:
        match: The match in which the runs were detected.
        runs: Up to 24 of its runs, with their values.

    >>> runs = jaxfoot.runs.detect(match).off_ball()
    >>> value_figure(match, runs.take(runs.table.value.nlargest(2).index)).savefig("best.png")
    """
    if "value" not in runs.table or (runs.table["match"] != match.name).any():
        raise JaxfootError(f"Give runs that were detected in {match.name}, with their values.")
    runs = runs.take(runs.table.value.notna())
    if not 0 < len(runs) <= MOST_PANELS:
        raise JaxfootError(f"Choose 1 to {MOST_PANELS} runs that have a value, not {len(runs)}.")
    actions, match = ball_actions(match), surroundings(match, runs.rules)
    runner = run_frames(match, runs.table)[0]
    best = best_offers(passes_on_offer(match, runs.table, actions))
    words = outcome_words(runs.table).fillna("outcome not seen").tolist()
    columns = min(len(runs), 3)
    figure, panels = pitch_grid(-(-len(runs) // columns), columns, match.pitch, width=6)
    for axes in panels[len(runs) :]:
        axes.remove()
    for run, offer, axes in zip(runs.table.itertuples(), best.itertuples(), panels, strict=False):
        team = int(match.team[runner[offer.row]])
        ball, target = run.direction * np.array([[offer.ball_x, offer.ball_y], [offer.x, offer.y]])
        _draw_surface(axes, surface_at(match, offer.frame, team, ball))
        draw_path(axes, runs.paths[offer.row], INK)
        axes.plot(
            *np.transpose([ball, target]), c=INK, ls=":", marker="*", ms=11, markevery=[1], zorder=6
        )
        axes.plot(*match.positions[offer.frame, runner[offer.row]], "o", ms=12, c=INK, mfc="none")
        title = (
            f"{player_label(run)}, period {run.period}, {run.start:.1f} s: {words[offer.row]}\n"
            f"value {run.value:.2%}, control {run.control:.0%}, space {run.space:.0f} m²"
        )
        axes.set_title(title, fontsize=10)
    return figure


def _draw_surface(axes: "Axes", surface: Surface) -> "AxesImage":
    from matplotlib.colors import LinearSegmentedColormap

    match, frames, teams = surface.match, np.array([surface.frame]), np.array([surface.team])
    colours = TEAM_COLOURS[surface.team], TEAM_COLOURS[1 - surface.team]
    x, y = match.pitch.length / 2, match.pitch.width / 2
    limits = {"xlim": axes.get_xlim(), "ylim": axes.get_ylim()}
    image = axes.imshow(
        surface.control,
        LinearSegmentedColormap.from_list("control", [colours[1], "white", colours[0]]),
        vmin=0,
        vmax=1,
        alpha=0.5,
        origin="lower",
        extent=(-x, x, -y, y),
        interpolation="bilinear",
    )
    scene, lineup = take_snapshots(match, frames, teams, surface.ball[None])
    turn = match.attack_direction(teams, frames)[0]
    seen = (
        np.ones(len(match.players), bool)
        if match.filled is None
        else ~match.filled[surface.frame, 1:]
    )
    for positions, velocities, who, colour in zip(
        scene[1:3], scene[3:], lineup, colours, strict=True
    ):
        where, velocity = turn * positions[0], turn * velocities[0]
        axes.plot(*np.stack([where, where + velocity]).transpose(2, 0, 1), c=colour, lw=1.2)
        real = seen[who[0]] & (who[0] >= 0)
        axes.plot(*where[real].T, "o", c=colour, mec="white", ms=7, zorder=4)
        axes.plot(*where[~real].T, "o", c="white", mec=colour, mew=1.5, ms=6, zorder=4)
    line = turn * offside_line(scene)[0]
    axes.plot([line, line], [-y, y], c=INK, ls="--", lw=0.6, alpha=0.6)
    axes.plot(*surface.ball, "o", c=BALL_COLOUR, mec="white", ms=6, zorder=7)
    axes.text(
        0,
        y + 0.3,
        "attack →" if turn > 0 else "← attack",
        c=colours[0],
        ha="center",
        va="bottom",
        size=8,
    )
    axes.set(**limits)
    return image
