"""Recognising play in a copy that has been cut, moved or disturbed, and in nothing else."""

import io
from dataclasses import replace

import numpy as np
import pytest

import jaxfoot
from jaxfoot import JaxfootError
from jaxfoot.synthetic import simulate
from jaxfoot.tracking.recognition import DistinctMatches, Fingerprint


@pytest.fixture(scope="module")
def match():
    return simulate(seed=7, minutes=6).match


@pytest.fixture(scope="module")
def other():
    return simulate(seed=8, minutes=6).match


def moved(match, change):
    return replace(match, positions=change(match.positions).astype(np.float32))


def noisy(points):
    return points + np.random.default_rng(0).normal(0, 0.1, points.shape)


COPIES = {
    "rounded": lambda m: moved(m, lambda xy: xy.round(1)),
    "another rate": lambda m: simulate(seed=7, minutes=6, frame_rate=10).match,
    "another origin": lambda m: moved(m, lambda xy: xy + np.array([52.5, 34])),
    "another pitch": lambda m: moved(m, lambda xy: xy * [1.05, 0.95]),
    "mirrored": lambda m: moved(m, lambda xy: xy * [1, -1]),
    "half turned": lambda m: moved(m, np.negative),
    "reordered": lambda m: moved(m, lambda xy: xy[:, ::-1]),
    "another clock": lambda m: replace(
        m, period=m.period * 0 + 1, time=900 + np.arange(len(m.time)) / 25, ball=m.ball * np.nan
    ),
    "fewer players": lambda m: moved(
        m, lambda xy: np.where(np.arange(23)[:, None] % 5, xy, np.nan)
    ),
    "noisy": lambda m: moved(m, noisy),
    "smoothed": lambda m: moved(m, lambda xy: sum(np.roll(xy, i, 0) for i in range(-4, 5)) / 9),
}


@pytest.mark.parametrize("name", COPIES)
def test_a_copy_is_seen_and_counts_once(name, match, other):
    copy, distinct = COPIES[name](match), DistinctMatches()
    assert Fingerprint.of(match).seen_frames(copy).mean() > 0.99
    assert Fingerprint.of(copy).seen_frames(match).mean() > 0.99
    assert not Fingerprint.of(other).seen_frames(copy).any()
    assert [distinct.add(each) for each in (other, match, copy)] == [None, None, match.name]


def test_five_seconds_of_play_are_seen(match):
    known = Fingerprint.of(match)
    excerpts = [match.take(slice(i, i + 126)) for i in range(3, 4300, 157)]
    seen = [known.seen_frames(each).all() for each in excerpts if each.in_play.all()]
    assert len(seen) > 10
    assert all(seen)


def test_edges_are_close_and_err_towards_seen(match, other):
    start, end = 1700, 2600
    assert match.in_play[[start - 50, start + 50, end - 50, end + 50]].all()
    spliced = other.positions.copy()
    spliced[start:end] = match.positions[start:end]
    for known, new, slack in (
        (match.take(slice(start, end)), match, 8),
        (match, replace(other, positions=spliced), 38),
    ):
        seen = np.flatnonzero(Fingerprint.of(known).seen_frames(new))
        assert set(range(start, end)) <= set(seen) <= set(range(start - slack, end + slack))


def test_an_excerpt_is_another_match_and_estimates_are_not_remembered(match):
    half = match.between(1)
    assert Fingerprint.of(match).seen_share(Fingerprint.of(half)) > 0.99
    assert not Fingerprint.of(match).same_match(Fingerprint.of(half))
    guessed = replace(match, filled=np.ones((len(match.time), 24), bool))
    assert not Fingerprint.of(guessed).seen_frames(half).any()


def test_play_without_landmarks_is_seen_only_in_an_exact_copy(match):
    for plain in (match.take(slice(1)), moved(match, lambda xy: xy * 0 + xy[:1])):
        known = Fingerprint.of(plain)
        assert known.seen_frames(plain).all()
        assert not known.seen_frames(moved(plain, lambda xy: xy + 1)).any()
        assert not Fingerprint.of(match).seen_frames(plain.take(slice(500))).any()


def test_merged_fingerprints_survive_a_file(match, other):
    file, scenes = io.BytesIO(), np.random.default_rng(0).normal(size=(4, 3, 5, 2))
    parts = Fingerprint.of(other), Fingerprint.of(match.between(2)), Fingerprint.of_scenes(scenes)
    np.savez_compressed(file, **Fingerprint.merge(parts).to_arrays())
    assert file.tell() < 9 * 1000  # A kilobyte for each minute.
    arrays = dict(np.load(io.BytesIO(file.getvalue())))
    known = Fingerprint.from_arrays(arrays)
    np.testing.assert_array_equal(known.seen_frames(match), match.period == 2)
    assert known.seen_scenes(scenes).all()
    assert not Fingerprint().seen_frames(match).any()
    for change, message in ({"version": np.array(2)}, "Upgrade"), ({"tick_steps": [1]}, "damaged"):
        with pytest.raises(JaxfootError, match=message):
            Fingerprint.from_arrays(arrays | change)


def test_scenes_are_seen_if_they_copy_or_overlap():
    path = np.random.default_rng(0).normal(size=(3, 100, 2)).cumsum(axis=1)
    path[0, 25:35] = np.nan
    scenes = np.stack([path[:, start : start + 20] for start in range(0, 80, 10)])
    scenes[[2, 7], :, :3] = 0  # Padding is not play.
    known = Fingerprint.of_scenes(scenes[2:3])
    seen = known.seen_scenes(scenes[:, ::-1].astype(np.float32))
    assert np.flatnonzero(seen).tolist() == [1, 2, 3]


def test_real_play_is_seen_in_an_excerpt_and_nowhere_else(real_data):
    match = jaxfoot.read(real_data / "soccertrack.parquet")
    known = Fingerprint.of(match.between(1, 0, 600))
    assert abs(match.time[known.seen_frames(moved(match, noisy))].max() - 600) < 1
    assert all(known.seen_frames(match.between(1, t, t + 5)).all() for t in range(7, 590, 45))
