import numpy as np
import pandas as pd
import pytest

from bench.accuracy.runs_names import DEVELOPMENT_MATCH, named
from jaxfoot.runs import NAMES, detect
from jaxfoot.runs.descriptions import describe
from jaxfoot.runs.names import Situation, name_runs

# The runner's start and end, where the carrier stands, and the defensive line.
CASES = {
    "cross receiver": ((32, 3), (44, 1), (42, 27), 46),
    "overlap": ((16, 26), (32, 30), (25, 23), 38),
    "underlap": ((20, 20), (37, 20), (30, 29), 41),
    "pulling wide": ((12, 16), (14, 29), (0, 10), 25),
    "in behind": ((20, 5), (33, 8), (5, 0), 30),
    "pulling into the half-space": ((15, 4), (16, 14), (2, 20), 22),
    "coming short": ((10, 5), (3, 8), (-6, 12), 20),
    "dropping off": ((-15, 10), (-25, 14), (-10, 28), 15),
    "support": ((-10, 5), (2, 6), (8, 10), 25),
    "ahead of the ball": ((0, 10), (14, 11), (-3, 0), 25),
}


@pytest.mark.parametrize("wing", [1, -1])
def test_each_name_by_hand(wing):
    start, end, carrier, line = (np.array(part) for part in zip(*CASES.values(), strict=True))
    runner, carrier = np.stack([start, end], 1), np.stack([carrier, carrier], 1)
    names = name_runs(Situation(runner * (1, wing), carrier * (1, wing), line))
    assert tuple(names) == tuple(CASES) == NAMES


def test_names_come_from_the_tracking(scene):
    def name(match):
        return detect(match).table["name"].fillna("none").item()

    match = scene()  # The run ends at x = 16, and the ball is at x = 10.
    assert name(match) == "ahead of the ball"
    match.positions[:, 4, 0] = 14
    assert name(match) == "in behind"
    match.goalkeeper[:, 4] = True  # who is not part of the line
    assert name(match) == "ahead of the ball"
    match.ball[:] = (30, 0)  # with nobody near, so that it stands in for the carrier
    assert name(match) == "support"
    match.ball[:] = np.nan
    assert name(match) == "none"


def test_agreement_with_skillcorner(real_data):
    labelled = pd.read_csv(real_data / "skillcorner-labelled-runs.csv")
    runs = named(labelled[labelled.match_id == DEVELOPMENT_MATCH])
    assert (runs.ours == runs.theirs).mean() > 0.8


def test_a_description_by_hand():
    members = pd.DataFrame({"name": ["overlap"] * 3 + [None], "position": ["LB", "LB", "LW", "RB"]})
    members["distance"] = [12, 16, 17, 30]
    assert describe(np.array([(-8, 24), (4, 15)]), members) == (
        "Mostly overlap: 16 m forward and inwards, from wide, behind the team; often LB"
    )
    # The mean of runs that go different ways is far shorter than any of them.
    assert "16 m in various directions" in describe(np.array([(0, 0), (3, 0)]), members)
