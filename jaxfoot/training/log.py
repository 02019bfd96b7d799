"""What a run reports: figures for a callback, the metrics log and the loss curve."""

import csv
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from jaxfoot.files import atomic

COLUMNS = ("step", "seconds", "loss", "validation_ade")


@dataclass(frozen=True)
class Progress:
    """What `train`'s callback is given, for each step and for each validation."""

    step: int
    steps: int
    """In the whole run."""
    figures: dict[str, float]
    """`loss` and `gradient_norm`, or `validation_ade` and `validation_NAME` for each metric."""
    teacher: int | None = None
    """The teacher that is being trained, from 1, or None for the final model."""


@dataclass
class Log:
    """A row of `COLUMNS` and the user's metrics for each dispatch. `seconds` counts steps alone."""

    rows: list[dict[str, Any]] = field(default_factory=list)

    @property
    def seconds(self) -> float:
        return self.rows[-1]["seconds"] if self.rows else 0.0

    @property
    def best(self) -> tuple[float, int] | None:
        """The lowest validation ADE, and its step."""
        scored = (row for row in self.rows if "validation_ade" in row)
        return min(((row["validation_ade"], row["step"]) for row in scored), default=None)

    def add(self, step: int, seconds: float, loss: float | None) -> None:
        self.rows.append({"step": step, "seconds": round(self.seconds + seconds, 3), "loss": loss})

    def add_scores(self, step: int, scores: dict[str, float]) -> None:
        if not self.rows or self.rows[-1]["step"] != step:
            self.add(step, 0.0, None)
        self.rows[-1] |= scores

    def write(self, path: Path) -> None:
        columns = dict.fromkeys([*COLUMNS, *(name for row in self.rows for name in row)])
        with atomic(path) as scratch, scratch.open("w", newline="") as file:
            writer = csv.DictWriter(file, list(columns))
            writer.writeheader()
            writer.writerows(self.rows)

    def draw(self, path: Path) -> None:
        from matplotlib.figure import Figure

        figure = Figure(figsize=(9, 3.2), layout="constrained")
        titles = {"loss": "Training loss", "validation_ade": "Validation ADE"}
        for axes, column in zip(figure.subplots(1, 2, sharex=True), titles, strict=True):
            rows = [row for row in self.rows if row.get(column) is not None]
            steps, values = ([row[name] for row in rows] for name in ("step", column))
            axes.plot(steps, values, ".-" if len(rows) < 60 else "-", lw=1)
            axes.set(title=titles[column], xlabel="step")
            axes.grid(alpha=0.3)
        with atomic(path) as scratch:
            figure.savefig(scratch, dpi=120)
