"""`python -m bench gaps MATCH`: hide parts of a match, fill them, and score the result."""

import argparse
from pathlib import Path

import jaxfoot
from bench.accuracy import gaps_camera, gaps_possession, gaps_runs, gaps_short
from bench.speed.tables import table
from jaxfoot.filling import is_broadcast

PARTS = ("short", "camera", "joining", "runs", "possession")


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="python -m bench gaps", description=__doc__)
    parser.add_argument("match", type=Path)
    parser.add_argument("--model")
    parser.add_argument("--only", choices=PARTS, action="append")
    parser.add_argument("--last", type=float, help="fill it all, but score only so many minutes")
    options = parser.parse_args(arguments)
    model, match, parts = (
        jaxfoot.load(options.model),
        jaxfoot.read(options.match),
        options.only or PARTS,
    )
    if "short" in parts:
        print("Gaps of up to 6 s: mean error in metres.\n")
        print(table(gaps_short.COLUMNS, gaps_short.compare(model, match, options.last)))
    if "camera" in parts:
        broadcast = is_broadcast(match)
        for name, hide in (gaps_camera.ON_BROADCAST if broadcast else gaps_camera.ON_FULL).items():
            trial = gaps_camera.Trial(model, match, hide(match), options.last)
            print(f"\n{name}, {trial.in_view:.1f} players in view: mean error in metres.\n")
            print(table(gaps_camera.PLAYER_COLUMNS, trial.players()))
            if not broadcast:
                print("\n" + table(gaps_camera.TEAM_COLUMNS, trial.teams()))
    if "joining" in parts:
        shown = match if is_broadcast(match) else gaps_camera.filmed(match)
        print("\n" + gaps_camera.joining(shown))
    if "runs" in parts and not is_broadcast(match):
        print("\nOff-ball runs in the test camera's view, against the same in the full data.\n")
        print(table(gaps_runs.COLUMNS, gaps_runs.compare(match)))
    if "possession" in parts:
        print("\nPossession with the ball taken away, in frames of play.\n")
        print(table(gaps_possession.COLUMNS, gaps_possession.compare(match, options.last)))
