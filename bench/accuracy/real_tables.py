"""Table 2's rows as Markdown: errors, training, samples, and each model against each other."""

from typing import Any

import numpy as np

from bench.speed.tables import table
from jaxfoot.forecast.metrics import paired_interval

Rows = dict[str, Any]
_SAMPLED = ("players", "ball")


def markdown(rows: Rows) -> str:
    first = next(iter(rows.values()))["scores"]
    about = f"{first['windows']:,} windows in {first['stretches']} stretches of play."
    tables = [_training(rows), _errors(rows), between(rows, "predicted", "ade"), _samples(rows)]
    tables += [between(rows, group, "energy") for group in _SAMPLED]
    return "\n\n".join(filter(None, [about, *tables]))


def _ranged(value: float, ends: Any) -> str:
    known = np.isfinite(np.array(ends, float)).all()
    return f"{value:.2f}" + (" ({:.2f} to {:.2f})".format(*ends) if known else "")


def _training(rows: Rows) -> str:
    lines = [
        (
            f"`{name}`",
            f"{training['seconds'] / 60:.1f}",
            f"{settings['steps'] * settings['batch']:,}",
            f"{training['step'] / settings['steps']:.0%}",
        )
        for name, row in rows.items()
        if (settings := (training := row["training"]).get("settings"))
    ]
    return table(["Model", "Minutes of training", "Scenes seen", "Best on validation at"], lines)


def _errors(rows: Rows) -> str:
    header = ["Model", "Task", "ADE (95%)", "Players", "Ball", "MaxErr", "FDE", "Miss"]
    lines = []
    for name, row in rows.items():
        for task, groups in row["scores"]["tasks"].items():
            if task != "mp" and not row["training"]:
                continue
            scores = groups["predicted"]
            cells = [
                f"`{name}`",
                task.upper(),
                _ranged(scores["ade"], scores["ade_interval"]),
                *(f"{groups[g]['ade']:.2f}" if g in groups else "" for g in _SAMPLED),
                *(f"{scores[metric]:.2f}" for metric in ("max_error", "fde")),
                f"{scores['miss_rate']:.0%}",
                _ranged(scores["coast"]["ratio"], scores["coast"]["interval"]),
            ]
            lines.append(cells)
    lines.sort(key=lambda cells: (cells[1] != "MP", cells[1]))
    return table([*header, "Over `coast` (95%)"], lines)


def _samples(rows: Rows) -> str:
    lines = [
        (
            f"`{name}`",
            group,
            *(f"{scores[metric]:.2f}" for metric in ("min_ade", "min_sade")),
            _ranged(scores["energy"], scores["energy_interval"]),
        )
        for group in _SAMPLED
        for name, row in rows.items()
        if "energy" in (scores := row["scores"]["tasks"].get("mp", {}).get(group, {}))
    ]
    return table(["Model", "Agents", "minADE", "minSADE", "Energy (95%)"], lines)


def between(rows: Rows, group: str, score: str) -> str:
    """Each model's MP score over that of every worse one, with the paired 95% interval."""
    totals = {
        name: np.array([stretches[score], stretches["positions"]])
        for name, row in rows.items()
        if score in (stretches := row["stretches"].get(group, {}))
    }
    names = sorted(totals, key=lambda name: -np.divide(*totals[name].sum(axis=1)))

    def ratio(*pair: np.ndarray) -> str:
        # In a crowd, networks with fewer slots are scored on fewer agents.
        ours, theirs = (total / count * pair[0][1] for total, count in pair)
        return _ranged(ours.sum() / theirs.sum(), paired_interval(ours, theirs))

    lines = [
        [f"`{name}`", *(ratio(totals[name], totals[other]) for other in names[:place])]
        + [""] * (len(names) - 1 - place)
        for place, name in enumerate(names)
    ]
    corner = "ADE over" if score == "ade" else f"Energy of the {group}, over"
    return table([corner, *(f"`{name}`" for name in names[:-1])], lines[1:])
