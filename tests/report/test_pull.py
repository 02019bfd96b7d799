from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import jaxfoot
from bench.accuracy import pull as validation
from bench.accuracy.gaps_camera import filmed
from jaxfoot.models.scene import Prediction
from jaxfoot.runs import detect, measure_pull
from jaxfoot.runs.pull import JOG_SPEED, origins, run_batches


@pytest.fixture(scope="module")
def runs(match):
    return detect(match, value=False).off_ball()


@pytest.fixture(scope="module")
def shadowing(bundled):
    """A model in which each player copies the given movement of the nearest opponent."""

    class Shadowing(type(bundled)):
        def predict(self, scenes, scenarios=False):
            history = self.network.history
            now = scenes.positions[:, :, history - 1]
            apart = np.linalg.norm(now[:, :, None] - now[:, None], axis=-1)
            given = scenes.known[..., history:].all(-1) & (scenes.role > 0)
            nearest = np.where(given[:, None], apart, np.inf).argmin(-1)
            moves = scenes.positions[:, :, history:] - now[:, :, None]
            return Prediction(now[:, :, None] + moves[np.arange(len(now))[:, None], nearest])

    return Shadowing(bundled.network, {})


def test_a_shadow_is_drawn_as_far_as_the_run_goes_and_nobody_else_is(match, runs, shadowing):
    table = measure_pull(match, runs, shadowing).table
    (batch,) = run_batches(match, runs, shadowing)
    departure = (batch.real - batch.no_run)[np.arange(len(batch.run)), batch.last]
    expected = table.run.map(dict(zip(batch.run, np.hypot(*departure.T), strict=True)))
    drawn = table.metres != 0
    assert 0.03 < drawn.mean() < 0.3
    np.testing.assert_allclose(table.metres[drawn], expected[drawn], atol=0.01)
    assert (table.team != table.run.map(runs.table.set_index("run").team)).all()
    assert table.groupby("run").size().eq(10).all()
    assert table.groupby("run").metres.is_monotonic_decreasing.all()


def test_the_no_run_path_leaves_from_the_runner_and_slows_to_a_jog(match, runs, bundled):
    (batch,) = run_batches(match, runs, bundled)
    speed = np.linalg.norm(np.diff(batch.no_run, axis=1), axis=-1) * bundled.protocol.rate
    assert np.abs(batch.no_run - batch.real)[:, 0].max() < 0.5
    assert speed[:, 12:].max() < JOG_SPEED + 0.1


def test_the_defences_future_is_never_read(match, runs):
    run = runs.take([5])
    (origin,) = origins(match, run.table)
    moved = match.positions.copy()
    moved[origin + 1 :, match.team != (run.table.team[0] == "away")] += 0.3
    before, after = (measure_pull(m, run) for m in (match, replace(match, positions=moved)))
    assert len(before.table) == 10
    np.testing.assert_array_equal(before.with_run, after.with_run)
    np.testing.assert_array_equal(before.without_run, after.without_run)


def test_turning_the_pitch_turns_the_paths_and_keeps_the_metres(match):
    turned = replace(
        match, positions=-match.positions, ball=-match.ball, home_direction={1: -1, 2: 1}
    )
    before, after = measure_pull(match), measure_pull(turned)
    pd.testing.assert_frame_equal(before.table, after.table)
    np.testing.assert_allclose(before.with_run, -after.with_run, atol=1e-4)


def test_a_runner_out_of_view_gets_no_pull(match, runs):
    run = runs.take([5])
    hidden = match.positions.copy()
    hidden[origins(match, run.table)[0], match.team == (run.table.team[0] == "away")] = np.nan
    assert measure_pull(replace(match, positions=hidden), run).table.empty


def test_pull_alone_estimates_nobody_out_of_view(match, monkeypatch):
    monkeypatch.setattr("jaxfoot.runs.detection.whole_pitch", pytest.fail)
    assert len(measure_pull(filmed(match)).table)


def test_refusals(match, runs):
    with pytest.raises(jaxfoot.JaxfootError, match="trained for all tasks"):
        measure_pull(match, runs, jaxfoot.load("velocity"))
    for other in (replace(match, name="another"), match.between(1, 30)):
        with pytest.raises(jaxfoot.JaxfootError, match="not detected in"):
            measure_pull(other, runs)


def test_the_validation_passes_only_a_model_that_uses_the_run(match, shadowing):
    marked = match.between(1)
    positions = marked.positions.copy()
    positions[:, 12:22] = positions[:, 1:11] + 0.5
    marked = replace(marked, positions=positions)
    assert validation.verdict(validation.defender_errors(shadowing, marked))[1]
    assert not validation.verdict(validation.defender_errors(jaxfoot.load("velocity"), marked))[1]
    assert validation.marker_check(shadowing, seed=305, minutes=8).pull.mean() > 0.3
