"""`python -m bench speed`: every speed claim, measured beside its opponent in one run."""

import argparse
import json
from collections.abc import Collection
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from bench import machine
from bench.measuring import progress
from bench.speed import charts, tables
from bench.speed.operations import matrix_peak
from bench.speed.rows import ROWS, Table
from bench.speed.sweeps import sweep
from bench.speed.workload import QUICK, Workload
from jaxfoot.files import atomic
from jaxfoot.files.outputs import check_output
from jaxfoot.runtime import tune_cpu

GOALS = [name for name, row in ROWS.items() if row.goal]
GROUPS = {"goals": GOALS, "context": [name for name in ROWS if name not in GOALS]}
PARTS = [*ROWS, "sweeps"]


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="python -m bench speed", description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only show that the suite works")
    parser.add_argument(
        "--only",
        nargs="+",
        choices=[*PARTS, *GROUPS],
        default=PARTS,
        metavar="NAME",
        help=f"some of: {', '.join([*PARTS, *GROUPS])}",
    )
    parser.add_argument(
        "--runs", type=int, default=1, metavar="N", help="report each row's median of N runs"
    )
    parser.add_argument("--json", type=Path, metavar="FILE", help="write the rows with a goal")
    parser.add_argument(
        "-o", "--out", type=Path, metavar="DIR", help="write the tables, charts and all figures"
    )
    options = parser.parse_args(arguments)
    if options.runs < 1:
        parser.error(f"--runs takes 1 or more, not {options.runs}.")
    if options.json:
        check_output(options.json, [".json"])

    names = {name for chosen in options.only for name in GROUPS.get(chosen, [chosen])}
    workload = (QUICK if options.quick else Workload())._replace(runs=options.runs)
    tune_cpu()
    results = measure(workload, names)
    print(tables.markdown(results))
    if options.json:
        _write(options.json, [row for row in results["rows"] if row["goal"]])
    if options.out:
        save(results, options.out)


def measure(
    workload: Workload, names: Collection[str] = PARTS, table: Table | None = None
) -> dict[str, Any]:
    """The named rows and sweeps, with the machine and its matrix-product peak."""
    table, rows, peaks = table or Table(workload), [], {}
    with closing(table):
        for name in (name for name in ROWS if name in names):
            if ROWS[name].needs_torch and not find_spec("torch"):
                progress(f"{name}: skipped, as PyTorch is missing. Install jaxfoot[bench].")
                continue
            progress(f"{name}...")
            row = table.measure(name)
            progress(f"  {tables.outcome(row)}")
            rows.append(row)
            if row["operations"] and row["precision"] not in peaks:
                peaks[row["precision"]] = matrix_peak(row["precision"], workload.seconds / 4)
    if "sweeps" in names:
        progress("sweeps...")
    sweeps = sweep(workload) if "sweeps" in names else []
    about = {"machine": machine.describe(), "quick": workload.quick, "batch": workload.batch}
    return about | {"runs": workload.runs, "rows": rows, "peaks": peaks, "sweeps": sweeps}


def save(results: dict[str, Any], folder: Path) -> None:
    """Write speed.json, speed.md, speed.png and sweeps.png, as far as there are figures."""
    _write(folder / "speed.json", results)
    with atomic(folder / "speed.md") as scratch:
        scratch.write_text(tables.markdown(results) + "\n")
    if any(row["goal"] for row in results["rows"]):
        charts.draw_ratios(results, folder / "speed.png")
    if results["sweeps"]:
        charts.draw_sweeps(results, folder / "sweeps.png")


def _write(path: Path, content: Any) -> None:
    with atomic(path) as scratch:
        scratch.write_text(json.dumps(content, indent=1) + "\n")
