"""The speed suite's results as Markdown."""

from collections.abc import Iterable, Sequence
from typing import Any

Results = dict[str, Any]


def markdown(results: Results) -> str:
    versions = dict(results["machine"])
    heading = f"Measured on {versions.pop('hardware')}; "
    heading += ", ".join(f"{name} {number}" for name, number in versions.items())
    heading += f". A batch or a training step has {results['batch']} scenes."
    if results["runs"] > 1:
        heading += f" A ratio is the median of {results['runs']} runs, with the lowest and highest."
    if results["quick"]:
        heading += " This is a quick run, whose figures mean nothing."
    tables = (_ratios, _details, _trials, _shares, _sweeps)
    return "\n\n".join(filter(None, [heading, *(table(results) for table in tables)]))


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A Markdown table, or nothing if it has no rows."""
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines) if lines[2:] else ""


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1e3:.3g} ms"


def times(ratio: float) -> str:
    return f"{ratio:,.{0 if ratio >= 100 else 1 if ratio >= 10 else 2}f}x"


def outcome(row: Results) -> str:
    """The ratio, both times and the opponent that was fastest."""
    both = f"{duration(row['ours_s'])} against {duration(row['theirs_s'])}"
    return f"{times(row['ratio'])}{_spread(row)}   {both}: {row['theirs']}"


def _spread(row: Results) -> str:
    return f" ({times(row['lowest'])} to {times(row['highest'])})" if row["ratios"][1:] else ""


def _ratios(results: Results) -> str:
    def goal(row: Results) -> str:
        missed = row["goal"] and row["ratio"] < row["goal"]
        return f"{row['goal']}x{', missed' if missed else ''}" if row["goal"] else ""

    rows = [
        (
            f"`{row['name']}`",
            duration(row["ours_s"]),
            row["theirs"],
            duration(row["theirs_s"]),
            f"**{times(row['ratio'])}**{_spread(row)}",
            goal(row),
        )
        for row in results["rows"]
    ]
    return table(["Row", "Ours", "Fastest opponent", "Theirs", "Ratio", "Goal"], rows)


def _details(results: Results) -> str:
    def megabytes(size: int | None) -> str:
        return "not measured" if size is None else f"{size / 1e6:,.1f} MB"

    def seconds(taken: float | None) -> str:
        return "not measured" if taken is None else f"{taken:.1f} s"

    columns = {"p95_s": duration, "samples": str, "compile_s": seconds, "peak_bytes": megabytes}

    def both(row: Results, key: str) -> str:
        return " / ".join(columns[key](row[f"{who}_{key}"]) for who in ("ours", "theirs"))

    rows = [(f"`{row['name']}`", *(both(row, key) for key in columns)) for row in results["rows"]]
    return table(["Ours / theirs", "95th percentile", "Samples", "Compiling", "Peak memory"], rows)


def _trials(results: Results) -> str:
    trials = {
        (row["job"], label): taken if isinstance(taken, str) else duration(taken)
        for row in results["rows"]
        if len(row["trials"]) > 1 and row["goal"]
        for label, taken in row["trials"].items()
    }
    rows = [(*key, " ".join(taken.split()[:20])) for key, taken in trials.items()]
    return table(["Job", "Opponent tried", "Time in the trial"], rows)


def _shares(results: Results) -> str:
    rows = []
    for row in filter(lambda row: row["operations"], results["rows"]):
        rate, peak = row["operations"] / row["ours_s"], results["peaks"][row["precision"]]
        figures = f"{row['operations'] / 1e9:,.3g}", f"{rate / 1e9:,.0f}", f"{peak / 1e9:,.0f}"
        rows.append((f"`{row['name']}`", row["precision"], *figures, f"{rate / peak:.0%}"))
    return table(["Row", "Precision", "GFLOP", "GFLOP/s", "Peak GFLOP/s", "Share of peak"], rows)


def _sweeps(results: Results) -> str:
    archs = list(dict.fromkeys(point["arch"] for point in results["sweeps"]))
    lines: dict[str, dict[str, str]] = {}
    for point in results["sweeps"]:
        line = lines.setdefault(f"{point['axis']} {point['value']}", {})
        line[point["arch"]] = duration(point["seconds"])
    rows = [(name, *(line.get(arch, "") for arch in archs)) for name, line in lines.items()]
    return table(["Sweep", *(f"`{arch}`" for arch in archs)], rows)
