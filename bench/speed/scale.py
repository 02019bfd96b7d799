"""`python -m bench scale FOLDER`: memory and start-up time of training on 243 matches."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.accuracy.runs_study import season
from bench.speed.interfaces import run
from bench.speed.tables import table


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="python -m bench scale", description=__doc__)
    parser.add_argument("folder", type=Path, help="where the simulated matches are kept")
    parser.add_argument("--matches", type=int, default=243)
    options = parser.parse_args(arguments)
    season(options.folder, options.matches)
    matches, rows = (
        [options.folder.resolve() / f"{seed}.parquet" for seed in range(options.matches)],
        [],
    )
    with TemporaryDirectory() as scratch:
        for start in ("first", "second"):
            command = [
                "-m",
                "jaxfoot",
                "train",
                *matches,
                "--steps",
                10,
                "-o",
                Path(scratch, start),
            ]
            seconds, megabytes, _ = run(command, Path(scratch, "cache"))
            rows.append([start, f"{seconds:.0f} s", f"{megabytes / 1000:.1f} GB"])
    print(table(["Start", "Ten steps, validated and saved", "Peak memory"], rows))
