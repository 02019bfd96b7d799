"""Threat, pitch control and the value of runs, on real play.

    python -m bench value --events wyscout-events.parquet --labels skillcorner-labelled-runs.csv
    python -m bench value --matches soccertrack.parquet tracab.parquet

Control and value are always scored on the SkillCorner match that comes with kloppy, and what is
fitted on it is then scored on `--matches`. `--fit` rewrites the constants in `jaxfoot/space`
instead: threat's if `--events` is given, and otherwise control's.
"""

import argparse

import pandas as pd

import jaxfoot
from bench.accuracy import value_control, value_runs, value_threat
from jaxfoot.errors import JaxfootError
from jaxfoot.tracking import sample_match


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(
        "python -m bench value", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--events", help="Wyscout's open events, as one Parquet table")
    parser.add_argument("--labels", help="SkillCorner's labelled runs, as CSV")
    parser.add_argument("--matches", nargs="+", default=[], help="further matches to score on")
    parser.add_argument("--fit", action="store_true", help="rewrite the shipped constants")
    options = parser.parse_args(arguments)
    if options.events:
        if not options.fit and not options.labels:
            parser.error("--events needs --labels, or --fit")
        places = value_threat.receptions(pd.read_parquet(options.events))
        if options.fit:
            return value_threat.fit(places)
        value_threat.score(places, pd.read_csv(options.labels))

    development = sample_match()
    if development is None:
        raise JaxfootError("This kloppy does not ship SkillCorner's match. Install kloppy 3.19.")
    passes = value_control.passes_of(development)
    train = passes.take(~passes.late)
    if options.fit:
        return value_control.store(value_control.fit(train))
    value_control.score("SkillCorner, fitted", train, train)
    value_control.score("SkillCorner, last 15 minutes", passes.take(passes.late), train)
    runs = value_runs.cases_of(development)
    value_runs.score("SkillCorner, cross-validated", runs)
    value_runs.score_intended("SkillCorner", development)
    if options.labels:
        value_runs.compare_kinds(runs, pd.read_csv(options.labels))
    for match in map(jaxfoot.read, options.matches):
        value_control.score(match.name, value_control.passes_of(match), train)
        value_runs.score(match.name, value_runs.cases_of(match), runs)
        value_runs.score_intended(match.name, match)
