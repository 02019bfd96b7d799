"""Play that a model was trained on is no test, in whatever form it comes back."""

from dataclasses import replace

import numpy as np
import pytest

import jaxfoot
from jaxfoot.forecast.learnt import LearntPlay
from jaxfoot.scenes.splits import held_out
from jaxfoot.tracking.facts import fingerprint


@pytest.fixture(scope="module")
def model(short_match):
    return replace(jaxfoot.load("coast"), learnt=LearntPlay.of(short_match.between(1)))


def test_only_new_play_is_scored(model, short_match):
    scores, new = model.evaluate(short_match), model.evaluate(short_match.between(2))
    assert (scores["trained_on"], new["trained_on"]) == ([short_match.name], [])
    assert scores["is_test"] and scores["windows_left_out"] > 30 and scores["tasks"] == new["tasks"]


def test_an_excerpt_under_another_name_and_clock_is_no_test(model, short_match, cli, tmp_path):
    excerpt = short_match.between(1, 20, 45)
    excerpt = replace(excerpt, name="clip", time=excerpt.time + 900, period=excerpt.period + 1)
    jaxfoot.write(replace(excerpt, home_direction={2: 1}), tmp_path / "clip.parquet")
    jaxfoot.save(model, tmp_path / "model")
    status, out, _ = cli("evaluate", tmp_path / "clip.parquet", "--model", tmp_path / "model")
    assert status == 0 and "This is no test" in out
    rival = jaxfoot.load("velocity").evaluate(tmp_path / "clip.parquet", against=tmp_path / "model")
    assert not rival["is_test"]


def test_a_filled_match_is_still_its_training_match(model, bundled, short_match):
    match = short_match.between(1)
    hidden = (match.time[:, None] + 2.5 * np.arange(len(match.players))) % 20 < 3
    filled = bundled.fill(
        replace(match, positions=np.where(hidden[..., None], np.nan, match.positions))
    )
    assert filled.filled.mean() > 0.05 and not model.evaluate(filled)["is_test"]


def test_the_same_match_under_two_names_counts_once(short_match):
    model = jaxfoot.load("coast")
    assert model.evaluate([short_match, replace(short_match, name="b")]) == model.evaluate(
        short_match
    )


def test_a_version_1_model_still_knows_its_matches_and_their_held_out_ends(short_match, tmp_path):
    start, _ = held_out(short_match)
    mark = fingerprint(short_match)
    for training, frames in [
        ({"matches": [mark]}, len(short_match.time)),
        ({"matches": [mark], "held_out": [mark]}, len(start.time)),
        ({"matches": [fingerprint(start)]}, len(start.time)),
        ({}, 0),
    ]:
        model = replace(jaxfoot.load("coast"), learnt=LearntPlay.from_version_1(training))
        jaxfoot.save(model, tmp_path)
        assert jaxfoot.load(tmp_path).learnt.frames(short_match).sum() == frames
