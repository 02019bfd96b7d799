"""Printing a model's scores and its latency."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Column, Table

if TYPE_CHECKING:
    from jaxfoot.testing.latency import Latency

_REALISM = {
    "at_pace": ("Ball over 11 m/s", ".0%"),
    "at_feet": ("Ball within 1.5 m of a player", ".0%"),
    "sprinting": ("Players over 5 m/s", ".1%"),
    "speed": ("Players' mean speed", ".2f"),
}


def print_scores(scores: dict[str, Any], in_metres: bool = True) -> None:
    """A row for each task and group of agents, with what its columns mean."""
    console = Console(markup=False, highlight=False)
    extent = f"windows in {scores['stretches']:,} stretches of play" if in_metres else "scenes"
    console.print(
        f"{scores['model']} on {', '.join(scores['matches'])}: {scores['windows']:,} {extent}"
    )
    table = _table("ADE", "FDE", "MaxErr", "Miss", "/Velocity (95%)", "/Coast (95%)", "/MP")
    for task, group, row in _rows(scores):
        table.add_row(
            task,
            group,
            *(_shown(row[metric]) for metric in ("ade", "fde", "max_error")),
            _shown(row["miss_rate"], ".0%"),
            *(_ranged(row[name]["ratio"], row[name]["interval"]) for name in ("velocity", "coast")),
            _shown(row.get("mp", {}).get("ratio")),
        )
    console.print(table, crop=False)
    console.print(
        f"Errors are in {'metres' if in_metres else 'the units of the scenes'}. The last three "
        "columns divide the ADE by that of constant velocity, of a velocity that fades, and of "
        "this model when no future is given."
    )
    if remarks := _remarks(scores["tasks"].get("mp", {})):
        console.print(remarks)
    if "samples" in scores:
        _print_samples(console, scores)
    if "against" in scores:
        console.print(f"\nAgainst {scores['against']}, on the same windows:")
        console.print(_comparison(scores))
        console.print("Below 0, and below 1, the first model is the better one.")
    if trained_on := ", ".join(scores["trained_on"]):
        who = "one of the models" if "against" in scores else "the model"
        console.print(
            f"{scores['windows_left_out']:,} windows of {trained_on} are left out, since {who} was "
            "trained on them."
            if scores["is_test"]
            else f"This is no test: {who} was trained on {trained_on}. Score it on other play.",
            style="bold",
        )


def print_latency(name: str, rows: Iterable["Latency"]) -> None:
    console = Console(markup=False, highlight=False)
    headings = "Batch", "Agents", "Median", "95th percentile", "Compiling", "baller2vec++", "Ratio"
    table = _table(*headings, labels=())
    for row in rows:
        median, p95, theirs = (
            f"{1e3 * x:,.2f} ms" for x in (row.median_s, row.p95_s, row.baller2vec_s)
        )
        cells = median, p95, f"{row.compile_s:.1f} s", theirs, f"{row.ratio:,.1f}x"
        table.add_row(str(row.batch), str(row.agents), *cells)
    console.print(f"{name}, from scenes on the host to forecasts on the host:", table)
    console.print(
        "Times are for the whole batch. baller2vec++ has `paper`'s number of weights, and "
        "generates step by step from a cache in one compiled scan."
    )


def _table(*numbers: str, labels: tuple[str, ...] = ("Task", "Agents")) -> Table:
    columns = [Column(name, no_wrap=True) for name in labels]
    columns += [Column(name, justify="right", no_wrap=True) for name in numbers]
    return Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, padding=0, show_edge=False)


def _rows(scores: dict[str, Any]) -> Iterable[tuple[str, str, dict[str, Any]]]:
    for task, groups in scores["tasks"].items():
        # Of groups that hold the same agents, only the last and most exact name is shown.
        names = {row["ade"]: name for name, row in groups.items() if name not in ("home", "away")}
        yield from ((task, name, row) for name, row in groups.items() if name in names.values())


def _print_samples(console: Console, scores: dict[str, Any]) -> None:
    table = _table("minADE", "minFDE", "minSADE", "Energy (95%)", "Coverage")
    for task, group, row in _rows(scores):
        table.add_row(
            task,
            group,
            *(_shown(row[metric]) for metric in ("min_ade", "min_fde", "min_sade")),
            _ranged(row.get("energy"), row.get("energy_interval", [None])),
            _shown(row.get("sample_coverage"), ".0%"),
        )
    console.print(f"\nWith {scores['samples']:,} sample(s):", table)
    console.print(
        "minADE takes each agent's best sample, and minSADE the best whole scene. Energy is the "
        "mean ADE less half that between two samples: lower is better, and scattering does not "
        "help. Coverage should be 90%."
    )
    task, groups = next(iter(scores["tasks"].items()))
    row, realism = groups["predicted"], _table("Sampled", "Real", labels=(f"Later half, {task}",))
    for name, (label, form) in _REALISM.items():
        if f"{name}_real" in row:
            realism.add_row(label, *(_shown(row[f"{name}_{x}"], form) for x in ("sampled", "real")))
    console.print("", realism)
    if "next_receiver" in row:
        console.print(
            f"The samples' first choice of next receiver is right in {row['next_receiver']:.0%} of "
            f"the windows that have one, and the nearest team-mate in "
            f"{row.get('nearest_team_mate', 0):.0%}."
        )
    if "scenario_gain" in row:
        console.print(
            f"The likeliest scenario is given {row['scenario_claimed']:.0%}, and is the closest in "
            f"{row['scenario_right']:.0%}."
        )


def _comparison(scores: dict[str, Any]) -> Table:
    table = _table("Its ADE", "Difference (95%)", "Ratio (95%)")
    for task, group, row in _rows(scores):
        other = row["against"]
        difference = _ranged(other["difference"], other["difference_interval"], "+.3f", " to ")
        table.add_row(
            task,
            group,
            _shown(other["ade"]),
            difference,
            _ranged(other["ratio"], other["interval"]),
        )
    return table


def _remarks(free: dict[str, Any]) -> str:
    """What else was measured when nothing is given."""
    players, sentences = free.get("players", {}), []
    row = {k: _shown(v, ".1%") for k, v in players.items() if k.startswith(("off", "too", "cov"))}
    if "off_pitch_real" in row:
        sentences.append(
            f"Players are off the pitch in {row['off_pitch_forecast']} of forecast steps (real: "
            f"{row['off_pitch_real']}) and over 11 m/s in {row['too_fast_forecast']} (real: "
            f"{row['too_fast_real']})."
        )
    if "coverage" in row:
        sentences.append(f"The players' 90% regions cover {row['coverage']}.")
    if best := free.get("predicted", {}).get("best_scenario"):
        sentences.append(
            f"The best scenario has {_shown(best['ratio'])} of the single forecast's ADE."
        )
    return " ".join(sentences)


def _shown(value: float | None, form: str = ".2f") -> str:
    return "-" if value is None else format(value, form)


def _ranged(value: float | None, ends: list[float | None], form: str = ".2f", to: str = "-") -> str:
    interval = "" if None in ends else f" ({to.join(_shown(end, form) for end in ends)})"
    return _shown(value, form) + interval
