"""Times the public functions on one folder of inputs, and prints a line of JSON for each.

`python -m bench.speed.interfaces_functions FOLDER SCRATCH PATTERN`, in a process of its own.
"""

import json
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

import jax
import numpy as np

import jaxfoot
from jaxfoot import runs
from jaxfoot.report.clips import write_clips
from jaxfoot.report.forecast_figures import plot_forecast
from jaxfoot.report.page import write_report
from jaxfoot.tracking import TEAMS, Match, read_many, summarise

FEED_FRAMES = 15_000
"""Ten minutes at 25 Hz."""


def calls(folder: Path, out: Path) -> dict[str, Callable[[], object]]:
    """Each function, on loaded inputs. Those that take one match are left out for a season."""
    paths = sorted(folder.glob("?.parquet"))
    matches, model = list(read_many(paths)), jaxfoot.load()
    labelled, types = runs.load_runs(folder / "runs.parquet"), runs.Vocabulary.load(folder)
    (team, player), match = (folder / "player.txt").read_text().split(), matches[0]
    many = {
        "read": lambda: sum(len(each.time) for each in read_many(paths)),
        "model.evaluate": lambda: model.evaluate(matches),
        "pass_table": lambda: [jaxfoot.tracking.pass_table(each) for each in matches],
        "runs.detect": lambda: runs.detect(matches),
        "runs.learn": lambda: runs.learn(labelled, runs.ClusterSettings(k=len(types))),
        "vocabulary.label": lambda: types.label(labelled),
        "runs.profile": lambda: runs.profile(labelled),
        "runs.similar_players": lambda: runs.similar_players(labelled, player, team),
        "RunIndex.like_path": lambda: runs.RunIndex(labelled).like_path([(10, 25), (35, 28)]),
        "runs.save_runs": lambda: runs.save_runs(labelled, out / "runs.parquet"),
        "runs.load_runs": lambda: runs.load_runs(folder / "runs.parquet"),
        "write_report": lambda: write_report(matches, out / "report.html"),
    }
    if len(matches) > 1:
        return many
    broadcast = jaxfoot.read(folder / "broadcast.parquet")
    return many | {
        "read, from CSV": lambda: jaxfoot.read(folder / "match.csv"),
        "write": lambda: jaxfoot.write(match, out / "match.parquet"),
        "match.to_frame": match.to_frame,
        "summarise": lambda: summarise(match),
        "load": jaxfoot.load,
        "model.forecast(at=)": lambda: model.forecast(match, at=5).to_frame(),
        "model.forecast(samples=20)": lambda: model.forecast(match, at=5, samples=20).to_frame(),
        "model.forecast(every=1)": lambda: model.forecast(match, every=1).to_frame(),
        "plot_forecast": lambda: plot_forecast(model.forecast(match, at=5), out / "forecast.png"),
        "model.fill": partial(model.fill, jaxfoot.read(folder / "gaps.parquet")),
        "model.fill(whole=True)": partial(model.fill, broadcast, whole=True),
        "runs.detect, broadcast": partial(runs.detect, broadcast),
        "runs.measure_pull": lambda: runs.measure_pull(match, labelled),
        "write_clips": lambda: write_clips(labelled, out / "clips.xml"),
    }


def measure(call: Callable[[], object]) -> dict[str, float]:
    """Seconds with nothing compiled, then the median of repeats for a quarter of a second."""
    jax.clear_caches()
    with suppress(OSError):
        Path("/proc/self/clear_refs").write_text("5")  # Linux then counts the peak afresh.
    before, seconds = megabytes("VmRSS"), []
    while sum(seconds[1:]) < 0.25:
        start = perf_counter()
        call()
        seconds.append(perf_counter() - start)
    extra = max(megabytes("VmHWM") - before, 0)
    return {"cold_s": seconds[0], "warm_s": float(np.median(seconds[1:])), "peak_mb": extra}


def megabytes(field: str) -> float:
    """A figure from Linux's account of this process; NaN on other systems."""
    status = Path("/proc/self/status")
    found = re.findall(rf"{field}:\s*(\d+)", status.read_text()) if status.exists() else []
    return int(found[0]) * 1024 / 1e6 if found else np.nan


def feed(match: Match) -> Iterator[tuple[Any, ...]]:
    """The arguments of `Live.push` for the match's last frames."""
    names = np.array([f"{TEAMS[player.team]}:{player.id}" for player in match.players])
    for row in range(len(match.time))[-FEED_FRAMES:]:
        seen = dict(zip(names.tolist(), match.positions[row].tolist(), strict=True))
        possession = (*TEAMS, None)[match.possession[row]]
        keepers = names[match.goalkeeper[row]].tolist()
        seen["ball"] = match.ball[row].tolist()
        yield int(match.period[row]), float(match.time[row]), seen, possession, keepers


def measure_live(match: Match) -> dict[str, float]:
    """The delay of each push that forecasts, and the growth in memory after the first tenth."""
    live, seconds = jaxfoot.Live(jaxfoot.load(), match.home_direction), []
    for number, frame in enumerate(feed(match)):
        if number == min(len(match.time), FEED_FRAMES) // 10:
            settled = megabytes("VmRSS")
        start = perf_counter()
        if live.push(*frame):
            seconds.append(perf_counter() - start)
    median, p99, worst = (1000 * np.percentile(seconds, [50, 99, 100])).tolist()
    delays = {"median_ms": median, "p99_ms": p99, "worst_ms": worst}
    return {"pushes": len(seconds), **delays, "growth_mb": megabytes("VmRSS") - settled}


def main(folder: Path, out: Path, pattern: str) -> None:
    jax.config.update("jax_enable_compilation_cache", False)
    jobs = {name: partial(measure, call) for name, call in calls(folder, out).items()}
    if folder.name != "ten":
        jobs["Live.push"] = lambda: measure_live(jaxfoot.read(folder / "0.parquet"))
    for name, job in jobs.items():
        if re.search(pattern, name):
            print(json.dumps({"name": name, **job()}), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3])
