from dataclasses import replace

import jax
import numpy as np
import pytest

import jaxfoot
from jaxfoot.models import Fast, Lstm
from jaxfoot.scenes.tasks import GIVEN_ROLES
from jaxfoot.scenes.windows import cut
from jaxfoot.training import Augment, Settings, data, resampled
from jaxfoot.training.examples import draw_example
from jaxfoot.training.sharding import Parts, make_mesh
from jaxfoot.training.timeline import from_match

PLAIN = Augment(mirror=0, speed=0, crop=0, noise=0, distort=0)
PROTOCOL = Fast().protocol


def drawn(timeline, origins, task, augment, network=None):
    timeline = jax.device_put(timeline)
    draw = jax.vmap(
        lambda key, origin: draw_example(key, timeline, origin, network or Fast(), task, augment)
    )
    return jax.device_get(jax.jit(draw)(jax.random.split(jax.random.key(0), len(origins)), origins))


def test_the_device_cuts_the_same_windows_as_a_forecast(short_match):
    match = replace(short_match.between(2), inferred=frozenset({"in_play"}))
    origins = np.arange(6, 360, 3)
    examples = drawn(from_match(match, PROTOCOL), origins, "cmp2", PLAIN)
    windows = cut(match, 4 * origins, PROTOCOL)
    expected = windows.scenes(GIVEN_ROLES["cmp2"][windows.role])
    for scene in (0, 1):
        ours, theirs = (
            np.sort((s.positions[..., scene] + 200 * s.role[..., None] + 200) * s.known, axis=1)
            for s in (examples.scene, expected)
        )
        np.testing.assert_allclose(ours, theirs, atol=0.003)


def test_nothing_scored_is_shown_and_every_kind_of_task_is_drawn(short_match):
    timeline = from_match(short_match, PROTOCOL)
    examples = drawn(timeline, timeline.origins, "all", Augment(smooth=0.5))
    known = examples.scene.known
    assert not (known & examples.scored).any() and not examples.scene.positions[~known].any()
    assert 0.3 < (~known[..., 35:].any((1, 2))).mean() < 0.5
    assert 0.03 < examples.scored[..., :35].any((1, 2)).mean() < 0.15


def test_the_end_of_a_match_is_held_out_from_training(short_match):
    start, end = data.held_out(short_match)
    assert len(start.time) + len(end.time) == len(short_match.time)
    assert np.ptp(end.time) == pytest.approx(24, abs=0.1) and start.time[-1] < end.time[0]
    prepared = data.prepare([short_match], [], PROTOCOL, Settings())
    np.testing.assert_array_equal(
        prepared.shares[0].positions, from_match(start, PROTOCOL).positions
    )
    assert data.held_out(short_match.between(1, 0, 20))[1] is None


def test_validation_play_is_never_training_play(short_match, short_match_file):
    excerpt = replace(short_match.between(1, 10, 40), name="excerpt")
    for same in (
        short_match,
        replace(excerpt, time=excerpt.time + 500, positions=-excerpt.positions),
    ):
        with pytest.raises(jaxfoot.JaxfootError, match="also training play"):
            data.prepare([short_match_file], [same], PROTOCOL, Settings())
    always_in_play = replace(short_match.between(1), inferred=frozenset({"in_play"}))
    prepared = data.prepare([short_match.between(1, 0, 30)], [always_in_play], PROTOCOL, Settings())
    starts = short_match.time[prepared.validation[0].origin] - PROTOCOL.history_seconds
    assert 30 < starts.min() < 33


def test_a_match_under_two_names_counts_once(short_match, short_match_file):
    once, twice = (
        data.prepare(sources, [], PROTOCOL, Settings())
        for sources in ([short_match], [short_match_file, replace(short_match, name="copy")])
    )
    assert data.digest(once) == data.digest(twice) and len(twice.validation) == 1


def test_a_held_out_end_that_is_also_given_for_training_validates_nothing(short_match):
    sources = [short_match, data.held_out(short_match)[1]]
    assert data.prepare(sources, [], PROTOCOL, Settings()).validation == []


def test_a_long_history_never_joins_play_across_a_stoppage(short_match):
    match = short_match.between(1)
    match = replace(match, in_play=(match.time < 10) | (match.time > 50), inferred=frozenset())
    network = Lstm(history=80, horizon=5)
    timeline = from_match(match, network.protocol)
    scene = drawn(timeline, timeline.origins, "mp", PLAIN, network).scene
    steps = np.linalg.norm(np.diff(scene.positions, axis=2), axis=-1)
    both = scene.known[..., 1:] & scene.known[..., :-1] & (scene.role > 0)[..., None]
    assert both[-1, :, 0].any() and steps[both].max() < 2


def test_resampled_files_are_cached_until_they_change(short_match, tmp_path, monkeypatch):
    path, reads = tmp_path / "match.parquet", []
    monkeypatch.setattr(
        resampled, "read", lambda source: reads.append(source) or jaxfoot.read(source)
    )

    def origins():
        return len(
            data.prepare([path], [short_match.between(2)], PROTOCOL, Settings()).shares[0].origins
        )

    jaxfoot.write(short_match.between(1), path)
    first = origins()
    assert origins() == first and reads.count(path) == 1
    jaxfoot.write(short_match.between(1, 0, 30), path)
    assert origins() < first


def test_every_bad_file_is_named(short_match, tmp_path):
    with pytest.raises(jaxfoot.JaxfootError, match=r"(?s)one\.csv.*two\.csv"):
        data.prepare(
            [tmp_path / "one.csv", short_match, tmp_path / "two.csv"], [], PROTOCOL, Settings()
        )


def test_simulated_play_takes_its_share(short_match):
    real, mixed = (
        len(data.prepare([short_match], [], PROTOCOL, Settings(simulated=share)).shares[0].origins)
        for share in (0, 0.25)
    )
    assert real / mixed == pytest.approx(0.75, abs=0.01)


def test_data_too_large_for_the_device_streams_through_in_parts_of_one_shape():
    from jaxfoot.synthetic import simulate

    whole = from_match(simulate(seed=1, minutes=20, frame_rate=10).match, PROTOCOL)
    parts = Parts([whole], PROTOCOL, 0.5, make_mesh(Settings()))
    placed = [jax.device_get(parts.placed(turn)) for turn in range(len(parts))]
    sizes = {sum(array.nbytes for array in part.timeline) for part in placed}
    assert len(parts) > 2 and len(sizes) == 1 and 2 * sizes.pop() < 0.6 * 2**20
    seen = [part.timeline.positions[part.timeline.origins[: part.size[0]] + 5] for part in placed]
    np.testing.assert_array_equal(np.concatenate(seen), whole.positions[whole.origins + 5])
