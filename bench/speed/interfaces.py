"""`python -m bench interfaces`: what a user waits for, from the shell and from Python.

Every job runs in a child process. This one stays small, since a child's peak memory starts at its
parent's.
"""

import argparse
import json
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory, TemporaryFile
from time import perf_counter
from typing import Any

Row = dict[str, Any]
SIZES = ("clip", "match", "ten")
# A word with @ names a file among the inputs, and MATCHES stands for all their matches.
WITHOUT_INPUT = {"--help": "--help", "download": "download", "demo": "demo", "latency": "latency"}
WITHOUT_INPUT["board --help"] = "board --help"  # It never ends: `python -m bench board` times it.
WITHOUT_INPUT["export"] = "export -o out.onnx"
ON_ONE_MATCH = {
    "import, from CSV": "import @match.csv -o out.parquet",
    "forecast --at": "forecast MATCHES --at 5 -o out.csv",
    "forecast --at --plot": "forecast MATCHES --at 5 -o out.csv --plot out.png",
    "forecast --at --samples 20": "forecast MATCHES --at 5 --samples 20 -o out.csv",
    "forecast --at --seconds 20": "forecast MATCHES --at 5 --samples 20 --seconds 20 -o out.csv",
    "forecast --every 1": "forecast MATCHES --every 1 -o out.parquet",
    "forecast --every 1, to CSV": "forecast MATCHES --every 1 -o out.csv",
    "fill": "fill @gaps.parquet -o out.parquet",
    "fill --whole": "fill @broadcast.parquet --whole -o out.parquet",
    "runs detect, broadcast": "runs detect @broadcast.parquet -o out.csv",
    "runs clips": "runs clips @runs.parquet -o out.xml",
    "video --at": "video MATCHES --at 5 -o out.mp4",
    "video --at, broadcast": "video @broadcast.parquet --at 5 -o out.mp4",
    "video --run": "video MATCHES --run 0 -o out.mp4",
}
ON_ANY_NUMBER = {
    "scenes": "scenes MATCHES -o scenes.npz",
    "passes": "passes MATCHES -o passes.csv",
    "info": "info MATCHES",
    "evaluate": "evaluate MATCHES",
    "evaluate --samples 20": "evaluate MATCHES --samples 20",
    "runs detect": "runs detect MATCHES -o out.csv",
    "runs cluster": "runs cluster MATCHES --k TYPES -o out",
    "runs label": "runs label MATCHES --vocabulary @vocabulary.json -o out.csv",
    "runs sweep": "runs sweep @runs.parquet",
    "runs profile": "runs profile @runs.parquet",
    "runs similar": "runs similar @runs.parquet PLAYER",
    "runs search": "runs search @runs.parquet --points 10,25;35,28",
    "report": "report MATCHES -o out.html",
    "report, as PDF": "report MATCHES -o out.pdf",
    "train --steps 20": "train MATCHES --steps 20 -o out",
}
KLOPPY = "from kloppy import tracab; tracab.load(*sys.argv[1:], coordinates='tracab')"
QUICK = r"^(--help|info|kloppy.*|import --provider|read|model.forecast\(at=\)|Live.push)$"
REPEAT_UNDER_SECONDS = 1


def run(arguments: list[Any], cache: Path) -> tuple[float, float, str]:
    """Seconds, peak megabytes and output of a Python process, started in an empty folder."""
    path = os.pathsep.join([str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH", "")])
    environment = os.environ | {"JAXFOOT_CACHE": str(cache), "PYTHONPATH": path}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.
    with TemporaryDirectory() as cwd, TemporaryFile("w+") as out, TemporaryFile("w+") as err:
        start, command = perf_counter(), [sys.executable, *map(str, arguments)]
        child = subprocess.Popen(command, cwd=cwd, env=environment, stdout=out, stderr=err)
        _, status, usage = os.wait4(child.pid, 0)
        seconds, child.returncode = perf_counter() - start, os.waitstatus_to_exitcode(status)
        out.seek(0), err.seek(0)
        if child.returncode:
            raise RuntimeError(f"{' '.join(command)} failed:\n{err.read()}")
        unit = 1 if sys.platform == "darwin" else 1024
        return seconds, usage.ru_maxrss * unit / 1e6, out.read()


def commands(inputs: Path, pattern: str) -> Iterator[Row]:
    """Each command as a whole process: with an empty cache, and then with what that run left."""
    lines = {
        "clip": WITHOUT_INPUT | ON_ONE_MATCH | ON_ANY_NUMBER,
        "match": ON_ONE_MATCH | ON_ANY_NUMBER,
        "ten": ON_ANY_NUMBER,
    }
    for name, line in lines[inputs.name].items():
        if not re.search(pattern, name):
            continue
        arguments = ["-m", "jaxfoot", *expand(line, inputs)]
        with TemporaryDirectory() as cache:
            cold, warm = (run(arguments, Path(cache)) for _ in range(2))
            repeats = 2 * (warm[0] < REPEAT_UNDER_SECONDS)
            seconds = [warm[0], *(run(arguments, Path(cache))[0] for _ in range(repeats))]
        peak = max(cold[1], warm[1])
        yield {"name": name, "cold_s": cold[0], "warm_s": median(seconds), "peak_mb": peak}


def expand(line: str, inputs: Path) -> Iterator[Any]:
    """A command's arguments, with the inputs in place of the words that stand for them."""
    team, player = (inputs / "player.txt").read_text().split()
    words = {
        "MATCHES": sorted(inputs.glob("?.parquet")),
        "PLAYER": ["--team", team, "--player", player],
        "TYPES": [len(json.loads((inputs / "vocabulary.json").read_bytes())["types"])],
    }
    for word in line.split():
        yield from [inputs / word[1:]] if word.startswith("@") else words.get(word, [word])


def vendor(inputs: Path, pattern: str) -> Iterator[Row]:
    """`import` beside a process that only parses with kloppy, in the vendor's own coordinates."""
    files = [inputs / "tracab.xml", inputs / "tracab.dat"]
    sides = {
        "kloppy, collector paused": ["-c", f"import gc, sys; gc.disable(); {KLOPPY}"],
        "import --provider": ["-m", "jaxfoot", "import", "--provider=tracab", "-o", "out.parquet"],
    }
    for name, arguments in sides.items():
        if inputs.name != "ten" and re.search(pattern, name):
            seconds, peak, _ = run([*arguments, *files], inputs / "cache")
            yield {"name": name, "seconds": seconds, "peak_mb": peak}


def functions(inputs: Path, pattern: str) -> Iterator[Row]:
    """The public functions, all in one process."""
    output = run(
        ["-m", "bench.speed.interfaces_functions", inputs, ".", pattern], inputs / "cache"
    )[2]
    return map(json.loads, output.splitlines())


PARTS = {"commands": commands, "vendor": vendor, "functions": functions}


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="python -m bench interfaces", description=__doc__)
    parser.add_argument("--size", nargs="+", choices=SIZES, default=SIZES)
    parser.add_argument("--part", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--only", default="", metavar="REGEX", help="the rows to time, by name")
    parser.add_argument("--quick", action="store_true", help="a few rows, on the clip")
    parser.add_argument("--inputs", type=Path, help="keep the simulated files in this folder")
    parser.add_argument("--json", type=Path, help="also write the rows to this file")
    options = parser.parse_args(arguments)
    sizes, pattern = (["clip"], QUICK) if options.quick else (options.size, options.only)
    rows = []
    with TemporaryDirectory() as scratch:
        for size in sizes:
            inputs = Path(options.inputs or scratch, size).resolve()
            if not (inputs / "player.txt").exists():
                run(["-m", "bench.speed.interfaces_inputs", inputs], inputs / "cache")
            for part in options.part:
                for row in PARTS[part](inputs, pattern):
                    rows.append({"part": part, "size": size, **row})
                    figures = (f"{key} {row[key]:<8.4g}" for key in row if key != "name")
                    print(f"{size:<6}{row['name']:<28}", *figures, flush=True)
    if options.json:
        options.json.write_text(json.dumps(rows, indent=2) + "\n")
