"""From the file on: a forecast depends on nothing that it is scored against."""

import numpy as np
import pandas as pd
import pytest

import jaxfoot
from jaxfoot.scenes.tasks import GIVEN_ROLES

ORIGIN = 40.0
REQUIRED = ["period", "time", "team", "player", "x", "y"]


@pytest.fixture(scope="module", params=[25, 10])
def table(request):
    from jaxfoot.synthetic import simulate

    frame = simulate(seed=101, minutes=2, frame_rate=request.param).match.to_frame()
    frame.attrs = {}
    return frame.query("period == 1")


def forecast(model, table, tmp_path, **options):
    table.to_csv(tmp_path / "match.csv", index=False)
    match = jaxfoot.read(tmp_path / "match.csv")
    result = model.forecast(match, period=1, at=ORIGIN + 0.03, **options).to_frame()
    return result.sort_values(["team", "player", "time"], ignore_index=True)


@pytest.mark.parametrize("inferred", [True, False])
def test_mp_ignores_everything_after_the_origin(bundled, table, tmp_path, inferred):
    table = table[REQUIRED] if inferred else table
    expected, later = forecast(bundled, table, tmp_path), table.time > ORIGIN
    assert set(expected.origin) == {ORIGIN}
    for changed in (
        table[~later],
        table.assign(x=table.x + 0.7 * later, y=table.y - 4 * later),
        table.assign(time=table.time + 0.3 * later),
    ):
        pd.testing.assert_frame_equal(forecast(bundled, changed, tmp_path), expected)


@pytest.mark.parametrize("task", list(GIVEN_ROLES)[1:])
def test_cmp_reads_the_given_futures_and_no_others(bundled, table, tmp_path, task):
    table = table[REQUIRED]
    expected, later = forecast(bundled, table, tmp_path, task=task), table.time > ORIGIN
    predicted = (table.team + table.player).isin(expected.team + expected.player)
    for changed in (
        table[~(later & predicted)],
        table.assign(y=table.y + 0.5 * (later & predicted)),
    ):
        pd.testing.assert_frame_equal(forecast(bundled, changed, tmp_path, task=task), expected)
    drifted = table.assign(y=table.y + (table.time - ORIGIN).clip(0, 4) * ~predicted)
    assert np.abs(forecast(bundled, drifted, tmp_path, task=task).y - expected.y).max() > 0.3


def test_a_half_turn_of_the_pitch_turns_the_forecast(bundled, table, tmp_path):
    table = table[REQUIRED]
    turned = forecast(bundled, table.assign(x=-table.x, y=-table.y), tmp_path)
    expected = forecast(bundled, table, tmp_path)
    pd.testing.assert_frame_equal(turned.assign(x=-turned.x, y=-turned.y), expected)
