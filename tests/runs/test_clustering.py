import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bench.accuracy.runs_study import planted_agreement
from bench.speed.runs import assign_pair, cluster_pair, random_runs
from jaxfoot import JaxfootError
from jaxfoot.runs import (
    ClusterSettings,
    Paths,
    RunRules,
    Vocabulary,
    assign,
    cluster,
    combine,
    detect,
    fit_runs,
    learn,
    load_runs,
    profile,
    save_runs,
    sweep,
)
from jaxfoot.synthetic import simulate

FIXTURES = Path(__file__).parent / "fixtures"


def test_planted_types_are_recovered(simulation, labelled):
    found, rand_index = planted_agreement(labelled, simulation.planted)
    assert found > 0.95
    assert rand_index >= 0.9


@pytest.mark.parametrize("signs", [(1, -1), (-1, 1), (-1, -1)])
def test_a_mirrored_or_turned_match_gives_the_same_types(simulation, vocabulary, labelled, signs):
    match, flip = simulation.match, np.array(signs, np.float32)
    ways = {period: way * signs[0] for period, way in match.home_direction.items()}
    runs = detect(
        replace(
            match, positions=match.positions * flip, ball=match.ball * flip, home_direction=ways
        )
    )
    again = learn(runs, ClusterSettings(k=len(vocabulary)))
    assert again == vocabulary
    table = again.label(runs).table
    assert table[["type", "name"]].equals(labelled.table[["type", "name"]])
    assert ((table.side == labelled.table.side) == (signs[0] == signs[1])).all()


def test_sided_types_lie_on_their_own_wing(vocabulary, labelled):
    curves = vocabulary.curves(sided=True)[labelled.table.sided_type]
    assert (np.sign(curves[:, 0, 1]) == np.where(labelled.table.side == "left", 1, -1)).all()


def test_faster_matches_weigh_no_more(scene):
    slow, fast = scene(rate=10), replace(scene(rate=50), name="fast")
    fast.positions[:, 0, 1] += 9  # which moves the centroid by 3
    centre = learn(detect([slow, fast]), ClusterSettings(k=1)).centres[0]
    np.testing.assert_allclose(centre[:, 1], 20 - 16 / 3 + 6 / 2, atol=0.2)


@pytest.mark.parametrize("init", ["k-means++", "random"])
def test_clustering_is_seeded_and_its_result_consistent(init):
    paths, settings = random_runs(300), ClusterSettings(k=12, init=init, restarts=1)
    found = cluster(paths, settings)
    np.testing.assert_array_equal(cluster(paths, settings).centres, found.centres)
    assert cluster(paths, replace(settings, seed=1)).objective != found.objective
    assert cluster(paths, replace(settings, restarts=8)).objective < found.objective
    labels, metres = assign(paths, found.centres)
    np.testing.assert_array_equal(labels, found.labels)
    assert metres.mean() == pytest.approx(found.objective)


def test_the_best_state_is_kept_when_the_objective_rises():
    # The median is nearer in L1 than the mean that least squares moves to.
    paths = Paths.of(np.full((10, 2), (0, y)) for y in (0, 0, 0, 12))
    found = cluster(paths, ClusterSettings(k=1), start=np.zeros((1, 4, 2)))
    assert (found.objective, found.iterations) == (pytest.approx(3), 3)
    assert not found.centres.any()


def test_empty_clusters_are_reseeded():
    paths = random_runs(200)
    start = fit_runs(paths)[:6]
    start[3:] += 500
    assert set(cluster(paths, ClusterSettings(k=6), start=start).labels) == set(range(6))


def test_identical_and_tiny_runs_do_no_harm():
    paths = Paths.of([[(0, 0), (4, 2)]] * 5)
    found = cluster(paths, ClusterSettings(k=3, restarts=1, max_iterations=5))
    assert np.isfinite(found.centres).all()
    assert found.objective < 1e-4


def test_too_few_runs_says_which_k_would_do():
    with pytest.raises(JaxfootError, match=r"50 runs cannot fill 70 types.*`k=5` "):
        cluster(random_runs(50))


def test_sweep_falls_with_k(runs):
    table = sweep(runs, [8, 1, 3])
    assert table.k.tolist() == [1, 3, 8]
    assert (np.diff(table.objective) < 0).all()


@pytest.mark.parametrize("bounds", [True, False])
def test_the_scipy_opponent_agrees(bounds):
    for pair in (assign_pair, cluster_pair):
        ours, theirs = pair(True, bounds)
        for mine, other in zip(ours(), theirs(), strict=True):
            np.testing.assert_allclose(mine, other, atol=2e-3)


def test_a_saved_vocabulary_labels_alike(vocabulary, runs, labelled, tmp_path):
    vocabulary.save(tmp_path / "types.json")
    loaded = Vocabulary.load(tmp_path / "types.json")
    assert loaded == vocabulary
    assert loaded.label(runs).table.equals(labelled.table)
    assert labelled.table["type"].value_counts(sort=False).sort_index().tolist() == [
        kind.runs for kind in loaded.types
    ]


def test_saved_runs_come_back_whole(labelled, tmp_path):
    save_runs(labelled, tmp_path / "runs.parquet")
    loaded = load_runs(tmp_path / "runs.parquet")
    pd.testing.assert_frame_equal(loaded.table, labelled.table)
    pd.testing.assert_frame_equal(loaded.players, labelled.players, check_dtype=False)
    np.testing.assert_array_equal(loaded.aligned().points, labelled.aligned().points)


def test_stored_version_1_still_loads():
    stored = load_runs(FIXTURES / "runs-v1.parquet")
    labelled = Vocabulary.load(FIXTURES / "vocabulary-v1.json").label(stored)
    assert labelled.table["type"].tolist() == stored.table["type"].tolist()
    assert labelled.table["type"].nunique() == 3
    assert stored.rules == RunRules()
    minutes = (stored.periods.end - stored.periods.start).sum() / 60
    assert profile(stored, "team").minutes.unique() == pytest.approx(minutes, abs=0.05)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 3}, "Upgrade"),
        ({"types": []}, "control points"),
        ({"rules": 3}, "Cannot read"),
        ({"rules": {"kind": "new"}}, "Cannot read"),
        ({"types": [{"description": "", "runs": 1, "controls": []}]}, "control points"),
        (
            {"types": [{"description": "", "runs": 1, "controls": [[0, 1e39], [1, 1]]}]},
            "not a place",
        ),
        ({"types": [{"description": "", "runs": -1, "controls": [[0, 0], [1, 1]]}]}, "not a count"),
    ],
)
def test_a_newer_or_damaged_vocabulary_is_refused(tmp_path, change, message):
    stored = json.loads((FIXTURES / "vocabulary-v1.json").read_text())
    (tmp_path / "vocabulary.json").write_text(json.dumps(stored | change))
    with pytest.raises(JaxfootError, match=message):
        Vocabulary.load(tmp_path)


def test_runs_cut_by_other_rules_are_not_mixed(vocabulary, runs):
    other = detect(simulate(minutes=1, frame_rate=10).match, RunRules(smoothing=1))
    with pytest.raises(JaxfootError, match="other rules"):
        vocabulary.label(other)
    with pytest.raises(JaxfootError, match="different rules"):
        combine([runs, other])
