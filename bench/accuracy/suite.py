"""`python -m bench accuracy`: the paper's Table 1 on synthetic play and Table 2 on real matches."""

import argparse
import json
from pathlib import Path

from bench.accuracy import real, synthetic
from bench.measuring import progress
from jaxfoot.errors import JaxfootError
from jaxfoot.files import atomic
from jaxfoot.forecast.storage import DESCRIPTION

CONFIGS = Path(__file__).parents[2] / "configs" / "accuracy"
TABLES = {"synthetic": synthetic, "real": real}
ROWS = {name: table for table in TABLES.values() for name in table.ROWS}


def _named_model(text: str) -> tuple[str, Path]:
    name, _, folder = text.partition("=")
    if name not in real.ROWS or not Path(folder, DESCRIPTION).is_file():
        raise argparse.ArgumentTypeError(f"{text} is not a row and a model's folder, as fast=DIR")
    return name, Path(folder)


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="python -m bench accuracy", description=__doc__)
    add = parser.add_argument
    add("--train", nargs="+", type=Path, default=[], metavar="MATCH", help="for Table 2")
    add("--val", nargs="+", type=Path, default=[], metavar="MATCH", help="default: their ends")
    add("--test", nargs="+", type=Path, default=[], metavar="MATCH")
    add("--seconds", type=float, help="train each model of Table 2 so long, not for its `steps`")
    add(
        "--trained",
        nargs="+",
        type=_named_model,
        default=[],
        metavar="NAME=DIR",
        help="score these models as their rows of Table 2, without training",
    )
    add(
        "--only",
        nargs="+",
        choices=[*TABLES, *ROWS],
        metavar="NAME",
        help=", ".join([*TABLES, *ROWS]),
    )
    add("--configs", type=Path, default=CONFIGS, metavar="DIR")
    add("--no-pictures", action="store_true", help="for machines without mplsoccer")
    add(
        "-o",
        "--out",
        type=Path,
        default=Path("out/accuracy"),
        metavar="DIR",
        help="rows already there are kept",
    )
    options = parser.parse_args(arguments)
    options.trained = dict(options.trained)

    chosen = options.only or ["synthetic", *["real"] * bool(options.train or options.test)]
    names = [row for name in chosen for row in (TABLES[name].ROWS if name in TABLES else [name])]
    if set(names) & set(real.ROWS) and not (options.train and options.test):
        raise JaxfootError("Table 2 needs matches: give --train and --test.")
    for name in names:
        result = options.out / f"{name}.json"
        inputs = ROWS[name].inputs(name, options)
        if not result.exists() or json.loads(result.read_text())["inputs"] != inputs:
            progress(f"{name}...")
            row = ROWS[name].measure(name, options) | {"inputs": inputs}
            with atomic(result) as scratch:
                scratch.write_text(json.dumps(row))

    for title, table in TABLES.items():
        rows = {
            name: json.loads((options.out / f"{name}.json").read_text())
            for name in table.ROWS
            if name in names
        }
        if rows:
            print(table.markdown(rows), end="\n\n")
            if not options.no_pictures:
                table.draw(rows, options, options.out / f"{title}.png")
