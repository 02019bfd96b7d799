"""Printing a model's scores."""

from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column, Table


def _shown(value: float | None, form: str = ".2f") -> str:
    return "-" if value is None else format(value, form)


def print_scores(scores: dict[str, Any]) -> None:
    """A row for each task and group of agents, with what its columns mean."""
    console = Console(markup=False, highlight=False)
    console.print(
        f"{scores['model']} on {', '.join(scores['matches'])}: {scores['windows']:,} windows in "
        f"{scores['stretches']:,} stretches of play"
    )
    numbers = ("ADE", "FDE", "MaxErr", "Miss", "Velocity", "Ratio (95%)", "/MP")
    columns = (Column(name, justify="right", no_wrap=True) for name in numbers)
    table = Table(
        "Task", "Agents", *columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True
    )
    for task, groups in scores["tasks"].items():
        # Of groups that hold the same agents, only the last and most exact name is shown.
        names = {row["ade"]: name for name, row in groups.items() if name not in ("home", "away")}
        for group in (name for name in groups if name in names.values()):
            row = groups[group]
            low, high = map(_shown, row["velocity"]["interval"])
            table.add_row(
                task,
                group,
                *(_shown(row[metric]) for metric in ("ade", "fde", "max_error")),
                _shown(row["miss_rate"], ".0%"),
                _shown(row["velocity"]["ade"]),
                f"{_shown(row['velocity']['ratio'])} ({low}-{high})",
                _shown(row.get("mp", {}).get("ratio")),
            )
    console.print(table)
    console.print(
        "Errors are in metres. Ratio is the ADE over constant velocity's, and /MP over this "
        "model's when no future is given."
    )
    free = scores["tasks"].get("mp", {})
    if "players" in free:
        row = {
            name: _shown(value, ".1%")
            for name, value in free["players"].items()
            if name.startswith(("off", "too", "cov"))
        }
        console.print(
            f"Players are off the pitch in {row['off_pitch_forecast']} of forecast steps (real: "
            f"{row['off_pitch_real']}) and over 11 m/s in {row['too_fast_forecast']} (real: "
            f"{row['too_fast_real']})."
        )
        if "coverage" in row:
            best = _shown(free["predicted"]["best_scenario"]["ratio"])
            console.print(
                f"Their 90% regions cover {row['coverage']}. The best scenario has {best} of the "
                "single forecast's ADE."
            )
    if scores["trained_on"]:
        console.print(
            f"This is no test: the model was trained on {', '.join(scores['trained_on'])}. "
            "Score it on other matches.",
            style="bold",
        )
