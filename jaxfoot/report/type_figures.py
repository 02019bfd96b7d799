"""Pictures of run types and who makes them: Figures 6 to 14 of Ready Player Run."""

from textwrap import fill
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from jaxfoot.errors import JaxfootError
from jaxfoot.report.pitch import (
    BLUE,
    INK,
    PALETTE,
    VERMILION,
    draw_pitch,
    new_figure,
    pitch_grid,
    plain,
)
from jaxfoot.report.run_figures import draw_path, player_label
from jaxfoot.runs.collection import Runs
from jaxfoot.runs.profiles import profile, top_types
from jaxfoot.runs.vocabulary import Vocabulary
from jaxfoot.tracking.match import Pitch

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

TEAM_FRAME = "Attack to the right; the centre spot is the team's centroid"
MOST_DRAWN, MOST_POSITIONS = 400, 16


def objective_by_k(sweep: pd.DataFrame) -> "Figure":
    """The table that `jaxfoot.runs.sweep` gives, as a curve."""
    figure = new_figure(6.5, 4)
    axes = figure.subplots()
    axes.plot(sweep.k, sweep.objective, "o-", color=BLUE)
    axes.set(xlabel="Number of types (k)", ylabel="Mean distance to the type (m)", ylim=(0, None))
    axes.locator_params(axis="x", integer=True)
    axes.spines[["top", "right"]].set_visible(False)
    figure.suptitle("How closely the types fit their runs")
    return figure


def centres(vocabulary: Vocabulary, sided: bool = False) -> "Figure":
    """Every type, thicker where it is commoner. If `sided`, each beside its mirror image."""
    curves = vocabulary.curves(sided=sided)
    counts = np.resize([kind.runs for kind in vocabulary.types], len(curves))
    figure, (axes,) = pitch_grid(width=11, margin=_margin(curves))
    for number, (curve, count) in enumerate(zip(curves, counts, strict=True)):
        colour = BLUE if curve[-1, 0] > curve[0, 0] else VERMILION
        _draw_type(axes, curve, number, colour, 0.8 + 1.8 * count / max(counts.max(), 1))
    figure.suptitle(f"{len(curves)} run types", fontsize=15)
    axes.set_title(TEAM_FRAME, fontsize=10)
    return figure


def one_type(runs: Runs, vocabulary: Vocabulary, number: int) -> "Figure":
    """The runs of one type, relative to their team and where they really happened."""
    from matplotlib.collections import LineCollection

    members = runs.select(type=number)
    drawn = members.take(np.arange(0, len(members), -(-len(members) // MOST_DRAWN)))
    figure, panels = pitch_grid(1, 2, width=6, margin=_margin(drawn.aligned().points))
    titles = "Mirrored, and relative to the team's centroid", "On the pitch, attacking to the right"
    both = drawn.aligned("team"), drawn.aligned("pitch")
    alpha = float(np.clip(4 / np.sqrt(len(drawn)), 0.2, 0.7))
    for axes, paths, title in zip(panels, both, titles, strict=True):
        axes.add_collection(LineCollection(list(paths), color=BLUE, linewidth=1, alpha=alpha))
        axes.plot(*paths.points[paths.starts].T, ".", color=BLUE, alpha=alpha)
        axes.set_title(title, fontsize=10)
    draw_path(panels[0], vocabulary.curves()[number], VERMILION, 3)
    description = plain(vocabulary.types[number].description)
    figure.suptitle(f"Type {number}, {len(members)} runs. {description}")
    return figure


def typical_runs(runs: Runs, vocabulary: Vocabulary, count: int = 3) -> "Figure":
    """The commonest types of each position, for the sixteen positions that run most."""
    table, curves = profile(runs, "position"), vocabulary.curves()
    totals = table.groupby("position").runs.sum().nlargest(MOST_POSITIONS)
    columns = int(np.clip(np.ceil(np.sqrt(len(totals))), 2, 4))
    rows = max(1, -(-len(totals) // columns))
    figure, panels = pitch_grid(rows, columns, width=3.8, margin=_margin(curves))
    for axes, (position, total) in zip(panels, totals.items(), strict=False):
        _draw_ranked(axes, curves, table[table.position == position].head(count))
        axes.set_title(f"{plain(position)}: {total} run{'s' * (total != 1)}", fontsize=11)
    for axes in panels[len(totals) :]:
        axes.remove()
    figure.suptitle(f"Each position's commonest run types\n{TEAM_FRAME}")
    return figure


def top_five(runs: Runs, vocabulary: Vocabulary, player: str, team: str | None = None) -> "Figure":
    """A player's five commonest types, with how often and what they are."""
    top, curves = top_types(runs, player, team), vocabulary.curves()
    if top.empty:
        raise JaxfootError(f"Player {player!r} made no off-ball run to draw. Add matches.")
    figure = new_figure(11.5, 5.8)
    axes, key = figure.subplots(1, 2, width_ratios=(2, 1))
    draw_pitch(axes, margin=_margin(curves))
    _draw_ranked(axes, curves, top)
    key.axis("off")
    for place, (row, colour) in enumerate(zip(top.itertuples(), PALETTE, strict=False)):
        y = 0.95 - 0.19 * place
        heading = f"Type {row.type}: {row.runs} run{'s' * (row.runs != 1)}, {row.per_90:.1f} per 90"
        key.plot([0, 0.06], [y, y], color=colour, linewidth=4, transform=key.transAxes)
        key.text(0.1, y, heading, va="center", weight="bold", transform=key.transAxes)
        words = plain(fill(vocabulary.types[row.type].description, 46))
        key.text(0.1, y - 0.035, words, va="top", fontsize=9, transform=key.transAxes)
    figure.suptitle(f"The commonest runs of {player_label(top.iloc[0])}\n{TEAM_FRAME}")
    return figure


def _draw_ranked(axes: "Axes", curves: np.ndarray, top: pd.DataFrame) -> None:
    for number, count, colour in zip(top["type"], top.runs, PALETTE, strict=False):
        _draw_type(axes, curves[number], number, colour, 1 + 2 * count / top.runs.max())


def _draw_type(axes: "Axes", curve: np.ndarray, number: int, colour: str, width: float) -> None:
    draw_path(axes, curve, colour, width)
    badge = {"boxstyle": "circle,pad=0.2", "facecolor": "white", "edgecolor": colour}
    x, y = curve[0]
    axes.text(
        x, y, str(number), ha="center", va="center", fontsize=7, color=INK, bbox=badge, zorder=4
    )


def _margin(points: np.ndarray) -> float:
    """Room for these points: relative to the centroid, a run may leave the pitch."""
    beyond = np.abs(points).reshape(-1, 2).max(0) - (Pitch.length / 2, Pitch.width / 2)
    return float(max(3, beyond.max() + 2))
