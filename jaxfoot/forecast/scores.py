"""From each window's totals to the scores that users read."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from jaxtyping import Bool

from jaxfoot.forecast.metrics import METRICS, SAMPLE_METRICS, mean, paired_interval
from jaxfoot.models.registry import BASELINES

if TYPE_CHECKING:
    import pandas as pd

GROUPS = ("predicted", "players", "attack", "defence", "home", "away", "ball")
COMPARED = (*BASELINES, "mp", "against")
_PARTIAL = ("at_", "sprinting_", "speed_", "next_", "nearest_", "scenario_")
"""Scores that not every group has."""
Totals = Mapping[str, np.ndarray]
"""One task's totals and counts by name. Rows are windows, and the next axis is `GROUPS`."""


class Scores(dict[str, Any]):
    """The scores as plain numbers, laid out as `jaxfoot evaluate --json` prints them."""

    def __init__(
        self,
        about: dict[str, Any],
        places: Mapping[str, np.ndarray],
        starts_stretch: Bool[np.ndarray, " windows"],
        totals: Mapping[str, Totals],
    ) -> None:
        starts = np.flatnonzero(starts_stretch)
        tasks = {
            task: _summary({name: np.add.reduceat(rows, starts) for name, rows in sums.items()})
            for task, sums in totals.items()
        }
        super().__init__(about, windows=len(starts_stretch), stretches=len(starts), tasks=tasks)
        self._places = {**places, "stretch": np.cumsum(starts_stretch) - 1}
        self._totals = totals

    def to_frame(self) -> "pd.DataFrame":
        """The errors of each window: a row for each task and group that has agents to score."""
        import pandas as pd

        tables = []
        for task, sums in self._totals.items():
            window, group = np.nonzero(sums["model"][:, :, 0, 1])
            columns: dict[str, Any] = {name: at[window] for name, at in self._places.items()}
            columns |= {"task": task, "group": np.take(GROUPS, group)}
            columns["positions"] = sums["model"][window, group, 0, 1].astype(int)
            columns |= dict(zip(METRICS, mean(sums["model"][window, group]).T, strict=True))
            for name, rows in sums.items():
                if name in COMPARED:
                    columns[f"{name}_ade"] = mean(rows[window, group, 0])
                elif name.startswith("metric:") or name in SAMPLE_METRICS:
                    columns[name.removeprefix("metric:")] = mean(rows[window, group])
            tables.append(pd.DataFrame(columns))
        return pd.concat(tables, ignore_index=True)


def _number(value: Any) -> float | None:
    return float(value) if np.isfinite(value) else None


def _ratio(ours: np.ndarray, theirs: np.ndarray) -> dict[str, Any]:
    return {
        "ratio": _number(mean(np.array([ours.sum(), theirs.sum()]))),
        "interval": [_number(end) for end in paired_interval(ours, theirs)],
    }


def _errors(sums: np.ndarray) -> dict[str, Any]:
    return dict(zip(METRICS, map(_number, mean(sums.sum(axis=0))), strict=True))


def _summary(stretches: Totals) -> dict[str, Any]:
    summary: dict[str, Any] = {}
    for index, group in enumerate(GROUPS):
        sums = {name: rows[:, index] for name, rows in stretches.items()}
        totals, counts = sums["model"][:, 0].T
        if not counts.sum():
            continue
        scores = summary[group] = _errors(sums["model"])
        scores["ade_interval"] = _ratio(totals, counts)["interval"]
        for name, rows in sums.items():
            if name in COMPARED:
                ours = sums["paired"][:, 0, 0] if name == "against" else totals
                theirs, count = rows[:, 0].T
                difference = _ratio(ours - theirs, count)
                scores[name] = _errors(rows) | _ratio(ours, theirs)
                scores[name]["difference"] = difference["ratio"]
                scores[name]["difference_interval"] = difference["interval"]
            elif name == "best_scenario":
                scores |= {name: _ratio(rows, totals)} if group == "predicted" else {}
            elif name in SAMPLE_METRICS:
                scores[name] = _number(mean(rows.sum(axis=0)))
                scores[f"{name}_interval"] = _ratio(*rows.T)["interval"]
            elif name not in ("model", "paired") and (rows.any() or not name.startswith(_PARTIAL)):
                scores[name.removeprefix("metric:")] = _number(mean(rows.sum(axis=0)))
    return summary
