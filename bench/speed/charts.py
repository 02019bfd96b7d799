"""The speed suite's results as pictures."""

from pathlib import Path
from typing import Any

from bench.speed.tables import Results, outcome
from jaxfoot.files import atomic
from jaxfoot.report.pitch import BLUE, GREEN, GREY, VERMILION, new_figure

COLOURS = {"paper": BLUE, "fast": VERMILION, "jaxfoot": GREEN, "baller2vec": GREY}
PANELS = {
    "The same network in JAX, against its best peer": (
        "latency-paper",
        "batch-paper",
        "train-paper",
    ),
    "A smaller network, against FootBots in the best peer": ("latency-fast", "train-fast"),
    "Against baller2vec++ in JAX": ("paper-vs-baller2vec", "fast-vs-baller2vec"),
    "Joint futures, against baller2vec++'s": ("sample-vs-baller2vec",),
    "Clustering runs, against SciPy": ("assign", "cluster"),
}
AXES = {"batch": "Scenes in a batch", "agents": "Agents", "horizon": "Frames predicted"}


def draw_ratios(results: Results, path: Path) -> None:
    """A panel for each kind of comparison, each with its own scale from zero."""
    measured = {row["name"]: row for row in results["rows"]}
    panels = {
        title: [measured[name] for name in names if name in measured]
        for title, names in PANELS.items()
        if measured.keys() & names
    }
    heights = [len(rows) for rows in panels.values()]
    figure = new_figure(8, 0.5 + 0.42 * sum(heights) + 0.4 * len(heights))
    grid = figure.subplots(len(panels), squeeze=False, height_ratios=heights)
    for axes, (title, rows) in zip(grid[:, 0], panels.items(), strict=True):
        ratios = [row["ratio"] for row in rows]
        names = [f"{row['ours']}: {row['job']}".removeprefix("jaxfoot: ") for row in rows]
        # After a comma, a label may name the tuning that won.
        colours = [COLOURS[row["ours"].partition(",")[0]] for row in rows]
        bars = axes.barh(names, ratios, 0.7, color=colours)
        notes = [outcome(row).replace(": ", "\n", 1) for row in rows]
        axes.bar_label(bars, notes, padding=5, fontsize=8)
        axes.set(xlim=(0, 2.1 * max(ratios)), ylim=(len(rows) - 0.5, -0.5), xticks=[])
        axes.set_title(title, loc="left", fontsize=10, fontweight="bold")
        axes.tick_params(length=0)
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    _save(figure, "Times faster, each panel on its own scale", results, path)


def draw_sweeps(results: Results, path: Path) -> None:
    figure = new_figure(9, 3.4)
    grid = figure.subplots(1, len(AXES), sharey=True)
    for axes, (axis, label) in zip(grid, AXES.items(), strict=True):
        points = [point for point in results["sweeps"] if point["axis"] == axis]
        for arch, marker in {"baller2vec": "^", "paper": "s", "fast": "o"}.items():
            line = {p["value"]: 1e3 * p["seconds"] for p in points if p["arch"] == arch}
            axes.loglog(list(line), list(line.values()), marker=marker, c=COLOURS[arch], label=arch)
        values = sorted({point["value"] for point in points})
        axes.set_xticks(values, map(str, values))
        axes.set_xticks([], minor=True)
        axes.set_xlabel(label)
        axes.grid(alpha=0.25)
        axes.spines[["top", "right"]].set_visible(False)
    grid[0].set_ylabel("Milliseconds a call")
    grid[0].yaxis.set_major_formatter("{x:g}")
    grid[0].legend(frameon=False, loc="upper left")
    _save(figure, "Latency", results, path)


def _save(figure: Any, what: str, results: Results, path: Path) -> None:
    figure.supxlabel(f"{what}. {results['machine']['hardware']}.", fontsize=8, color="#555555")
    with atomic(path) as scratch:
        figure.savefig(scratch, dpi=150)
