"""How often our run names agree with SkillCorner's own labels.

    python -m bench names skillcorner-labelled-runs.csv

The file holds the off-ball runs among the dynamic events of SkillCorner's open data (MIT).
"""

import argparse

import numpy as np
import pandas as pd

from jaxfoot.runs.names import Situation, name_runs

DEVELOPMENT_MATCH = 2011166
OUR_NAMES = {
    "behind": "in behind",
    "run_ahead_of_the_ball": "ahead of the ball",
    "pulling_half_space": "pulling into the half-space",
}


def named(labelled: pd.DataFrame) -> pd.DataFrame:
    """Each run's `match_id`, with `theirs` and `ours` in our spelling."""

    def ends(prefix: str) -> np.ndarray:
        columns = [f"{prefix}{axis}_{end}" for end in ("start", "end") for axis in "xy"]
        return labelled[columns].to_numpy().reshape(-1, 2, 2)

    line = labelled.last_defensive_line_x_end.to_numpy()
    return labelled[["match_id"]].assign(
        theirs=labelled.event_subtype.replace(OUR_NAMES).str.replace("_", " "),
        ours=name_runs(Situation(ends(""), ends("player_in_possession_"), line)),
    )


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="python -m bench names")
    parser.add_argument("labels", help="SkillCorner's labelled runs, as CSV")
    for match, runs in named(pd.read_csv(parser.parse_args(arguments).labels)).groupby("match_id"):
        agreed = runs.ours == runs.theirs
        role = "development" if match == DEVELOPMENT_MATCH else "held out"
        print(f"Match {match} ({role}): {agreed.mean():.1%} of {len(runs)} runs")
        print(agreed.groupby(runs.theirs).agg(runs="size", agreed="sum").to_string(), end="\n\n")
