"""The metrics log and the loss curve."""

import csv
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from jaxfoot.files import atomic

COLUMNS = ("step", "seconds", "loss", "validation_ade")


@dataclass
class Log:
    """A row of `COLUMNS` for each dispatch; `seconds` counts training steps alone."""

    rows: list[Any] = field(default_factory=list)

    @property
    def seconds(self) -> float:
        return self.rows[-1][1] if self.rows else 0.0

    @property
    def best(self) -> tuple[float, int] | None:
        """The lowest validation ADE, and its step."""
        return min(((ade, step) for step, _, _, ade in self.rows if ade is not None), default=None)

    def write(self, path: Path) -> None:
        with atomic(path) as scratch, scratch.open("w", newline="") as file:
            csv.writer(file).writerows([COLUMNS, *self.rows])

    def draw(self, path: Path) -> None:
        from matplotlib.figure import Figure

        figure = Figure(figsize=(9, 3.2), layout="constrained")
        titles = {2: "Training loss", 3: "Validation ADE (m)"}
        for axes, (column, title) in zip(
            figure.subplots(1, 2, sharex=True), titles.items(), strict=True
        ):
            rows = [row for row in self.rows if row[column] is not None]
            axes.plot(
                [row[0] for row in rows],
                [row[column] for row in rows],
                ".-" if len(rows) < 60 else "-",
                lw=1,
            )
            axes.set(title=title, xlabel="step")
            axes.grid(alpha=0.3)
        with atomic(path) as scratch:
            figure.savefig(scratch, dpi=120)
