import numpy as np
import pandas as pd
import pytest

from bench.accuracy.gaps_camera import anonymised, filmed
from jaxfoot.filling import whole_pitch
from jaxfoot.runs import WholeRules, detect, surroundings
from jaxfoot.runs.detection import runs_in
from jaxfoot.synthetic import simulate

SIGHTED = ["player", "start", "end", "distance", "seen", "off_ball"]


@pytest.fixture(scope="module")
def truth():
    return simulate(5, minutes=8, frame_rate=10).match


def test_runs_come_from_sightings_and_are_aligned_to_the_whole_team(truth):
    shown = filmed(truth)
    ours = detect(shown, value=False).table
    real, visible = (runs_in(shown, around, WholeRules(), False).table for around in (truth, shown))
    pd.testing.assert_frame_equal(ours[SIGHTED], visible[SIGHTED])
    assert (ours.teammates == 10).all()
    misses = [(table.centroid_x - real.centroid_x).abs().mean() for table in (ours, visible)]
    assert misses[0] < 0.5 * misses[1]
    pd.testing.assert_frame_equal(detect(whole_pitch(shown), value=False).table, ours)


def test_the_papers_rules_go_by_the_players_in_view(truth):
    assert detect(filmed(truth), "paper", value=False).table.teammates.mean() < 8


def test_an_anonymous_runner_keeps_his_track(truth):
    nameless = anonymised(filmed(truth), share=0.2)[0]
    seen, around = ~np.isnan(nameless.positions), surroundings(nameless)
    np.testing.assert_array_equal(
        around.positions[:, : seen.shape[1]][seen], nameless.positions[seen]
    )
    table = detect(nameless, value=False).table
    assert table.player.str.startswith("anon").any() and table.teammates.max() == 10
