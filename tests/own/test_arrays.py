"""Plain arrays from any sport, and matches cut into them."""

import json

import numpy as np
import pytest

import jaxfoot
from jaxfoot import JaxfootError
from jaxfoot.models import Fast, Protocol
from jaxfoot.scenes import cut_scenes, read_scenes
from jaxfoot.synthetic import simulate

SMALL = Fast(width=16, heads=2, hidden=16, layers="ts")
OPTIONS = {"history": 4, "steps": 100, "batch": 8, "task": "mp", "learning_rate": 0.01}


def drifters(seed, scenes=200, agents=27):
    """More agents than a match has, with no ball or teams, each at a steady velocity."""
    random = np.random.default_rng(seed)
    start, velocity = (random.normal(0, size, (scenes, agents, 1, 2)) for size in (9, 0.4))
    positions = start + velocity * np.arange(13)[:, None]
    positions[random.random(positions.shape[:3]) < 0.05] = np.nan
    return positions


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return jaxfoot.train(drifters(0), tmp_path_factory.mktemp("arrays"), arch=SMALL, **OPTIONS)


def test_it_learns_a_horizon_longer_than_the_history_for_every_agent(model):
    assert model.protocol == Protocol(history=4, horizon=9, agents=27)
    scores = model.evaluate(test := drifters(1, 40))
    assert list(scores["tasks"]["mp"]) == ["predicted", "players"] and scores["is_test"]
    assert scores["tasks"]["mp"]["players"]["coast"]["ratio"] < 0.5
    counted = scores.to_frame().query("group == 'players'").positions.sum()
    assert counted == np.isfinite(test[:, :, 4:, 0]).sum()


def test_it_samples_with_no_ball_or_pitch(model):
    scores = model.evaluate(drifters(1, 40), samples=20)["tasks"]["mp"]["players"]
    assert scores["min_ade"] < scores["ade"] > scores["energy"] and scores["sample_coverage"] > 0.5
    assert scores["speed_sampled"] == pytest.approx(scores["speed_real"], rel=0.25)


def test_units_and_origin_change_nothing_but_the_units(model, tmp_path):
    def on_a_map(positions):
        return 200 * positions + [5e8, -3e7]

    jaxfoot.train(on_a_map(drifters(0)), tmp_path, arch=SMALL, **OPTIONS)
    ours = jaxfoot.load(tmp_path).evaluate(on_a_map(drifters(1, 40)))["tasks"]["mp"]["players"]
    plain = model.evaluate(drifters(1, 40))["tasks"]["mp"]["players"]
    assert ours["ade"] == pytest.approx(200 * plain["ade"], rel=0.02)
    assert ours["coast"]["ade"] == pytest.approx(200 * plain["coast"]["ade"], rel=1e-4)


def test_apply_takes_and_gives_the_users_units(model):
    windows = read_scenes(drifters(1, 1)).windows(np.arange(1), model.protocol)
    scenes = windows.scenes(np.zeros((1, 27), bool))
    scene = scenes._make(array[0] for array in scenes)
    expected = model.predict(scenes).positions[0, :, -9:]
    np.testing.assert_allclose(model.apply(model.params, scene), expected, atol=1e-4)


def test_training_scenes_are_no_test_and_no_validation(model, tmp_path):
    scores = model.evaluate(drifters(0))
    assert (scores["windows"], scores["windows_left_out"]) == (40, 160)
    with pytest.raises(JaxfootError, match="also training play"):
        jaxfoot.train(drifters(0), tmp_path, val=drifters(0)[:9, ::-1], arch=SMALL, **OPTIONS)


def test_a_baseline_is_scored_on_a_file_in_its_own_units(cli, tmp_path):
    positions = np.full((3, 2, 4, 2), 200.0)
    positions[..., 0] += [0, 1, 2, 7]
    np.savez(tmp_path / "scenes.npz", positions=positions, role=[0, 3])
    command = "evaluate", tmp_path / "scenes.npz", "--model", "velocity"
    groups = json.loads(cli(*command, "--history", 2, "--json")[1])["tasks"]["mp"]
    assert [groups[name]["ade"] for name in ("players", "ball")] == pytest.approx([2, 2])
    assert "units of the scenes" in cli(*command, "--horizon", 2)[1]
    status, _, message = cli(*command)
    assert status == 2 and "--history" in message


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"xy": np.zeros((2, 3, 4, 2))}, "no `positions`, only xy"),
        ({"positions": np.zeros((3, 4, 2))}, "must be .scenes, agents, frames, 2."),
        ({"positions": np.full((2, 3, 4, 2), np.inf)}, "finite numbers"),
        ({"positions": np.zeros((2, 3, 4, 2), object)}, "Save arrays of numbers"),
        ({"positions": np.zeros((2, 3, 4, 2)), "role": [0, 1]}, "`role` must be"),
        ({"positions": np.zeros((2, 3, 4, 2)), "role": [0, 1, 7]}, "0 for the ball"),
    ],
)
def test_bad_arrays_are_refused_with_the_cause(arrays, message, tmp_path):
    np.savez(tmp_path / "bad.npz", **arrays)
    with pytest.raises(JaxfootError, match=message):
        read_scenes(tmp_path / "bad.npz")


def test_the_jointdiff_recipe_cuts_whole_scenes_as_they_were_filmed(cli, tmp_path):
    match = simulate(seed=9, minutes=4).match
    jaxfoot.write(match, tmp_path / "match.parquet")
    options = "--history", 10, "--horizon", 30, "--complete", "--as-filmed", "-o"
    for _ in range(2):
        assert cli("scenes", tmp_path / "match.parquet", *options, tmp_path / "all.npz")[0] == 0
    scenes = read_scenes(tmp_path / "all.npz")
    assert scenes.positions.shape[1:] == (23, 40, 2) and (scenes.rate, scenes.history) == (6.25, 10)
    assert len(scenes) > 15 and np.isfinite(scenes.positions).all()
    assert (scenes.role == [0, *[1] * 11, *[2] * 11]).all()
    for scene in scenes.positions[[0, -1]]:
        (first, *_) = np.flatnonzero(
            (match.ball == scene[0, 0]).all(axis=1)
            & (match.positions == scene[1, 0]).all(axis=2).any(axis=1)
        )
        np.testing.assert_allclose(scene[0], match.ball[first : first + 160 : 4], atol=1e-4)
    assert len(
        np.unique(scenes.positions[:, 1:].swapaxes(1, 2).reshape(-1, 44), axis=0)
    ) == 40 * len(scenes)


def test_scenes_cut_from_a_training_match_are_recognised(short_match):
    from jaxfoot.forecast.learnt import LearntPlay

    scenes, protocol = cut_scenes(short_match.between(1)), Protocol()
    everything = np.arange(len(scenes))
    assert LearntPlay.of(short_match.between(1)).touches(scenes, everything, protocol).all()
    assert not LearntPlay.of(short_match.between(2)).touches(scenes, everything, protocol).any()
    recognised = LearntPlay.of(scenes).frames(short_match.between(1)).sum() / 25
    assert recognised == pytest.approx(9.6 * len(scenes), abs=1.5)
