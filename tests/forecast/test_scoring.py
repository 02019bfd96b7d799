import json

import numpy as np
import pandas as pd
import pytest

import jaxfoot
from jaxfoot.forecast.metrics import error_sums, mean, paired_interval


def test_metrics_worked_by_hand():
    errors = np.array([[0.5, 3.0, 2.0], [1.0, 4.0, np.nan], [9.0, 9.0, 9.0]])
    scored = np.array([[1, 1, 1], [1, 1, 0], [0, 0, 0]], bool)
    assert mean(error_sums(errors, scored).sum(0)).tolist() == [10.5 / 5, 2.0, 3.5, 3 / 5]


def test_the_interval_is_paired():
    theirs = np.random.default_rng(0).uniform(1, 100, 30)
    assert paired_interval(0.7 * theirs, theirs) == pytest.approx((0.7, 0.7))
    low, high = paired_interval(theirs[::-1], theirs)
    assert low < 0.9 and high > 1.1


def test_constant_velocity_has_its_known_errors_on_real_data(real_data):
    scores = jaxfoot.load("velocity").evaluate(real_data / "tracab.parquet")
    assert scores["windows"] == 187
    assert scores["tasks"]["mp"]["players"]["ade"] == pytest.approx(3.51, abs=0.005)
    assert scores["tasks"]["mp"]["ball"]["ade"] == pytest.approx(12.85, abs=0.005)


def test_the_bundled_model_on_real_minutes_that_it_never_saw(bundled):
    from jaxfoot.scenes.splits import held_out
    from jaxfoot.tracking import sample_match

    tasks = bundled.evaluate(held_out(sample_match())[1], "all")["tasks"]
    assert tasks["mp"]["players"]["velocity"]["interval"][1] < 0.75
    assert tasks["mp"]["ball"]["velocity"]["interval"][1] < 0.7
    assert 0.85 < tasks["mp"]["players"]["coverage"] < 0.95
    assert tasks["mp"]["predicted"]["best_scenario"]["ratio"] < 0.88
    for task in ("cmp1", "cmp2", "cmp3", "cmp4"):
        assert tasks[task]["predicted"]["mp"]["interval"][1] < 1


def test_evaluate_prints_each_tasks_own_agents(cli, short_match_file):
    status, out, _ = cli("evaluate", short_match_file, "--task", "all", "--json")
    tasks = json.loads(out)["tasks"]
    assert status == 0
    assert set(tasks["cmp4"]) == {"predicted", "ball"}
    assert "attack" not in tasks["cmp2"] and "defence" not in tasks["cmp3"]
    assert tasks["cmp2"]["defence"]["mp"]["ade"] == pytest.approx(tasks["mp"]["defence"]["ade"])
    assert f"{tasks['mp']['ball']['ade']:.2f}" in cli("evaluate", short_match_file)[1]


def test_coast_has_its_known_errors_on_real_data(real_data):
    scores = jaxfoot.load("velocity").evaluate(real_data / "tracab.parquet")["tasks"]["mp"]
    assert scores["players"]["coast"]["ade"] == pytest.approx(3.13, abs=0.005)
    assert scores["ball"]["coast"]["ade"] == pytest.approx(8.96, abs=0.005)


def test_each_windows_errors_add_up_to_the_scores(bundled, short_match):
    def late(forecast, truth, scored):
        return np.linalg.norm(forecast - truth, axis=-1)[:, -1]

    scores = bundled.evaluate(short_match, metrics={"late": late})
    ball = scores.to_frame().query("group == 'ball'")
    assert len(ball) == scores["windows"] and ball.origin.iloc[0] == pytest.approx(5.44)
    expected = scores["tasks"]["mp"]["ball"]
    assert np.average(ball.ade, weights=ball.positions) == pytest.approx(expected["ade"])
    assert ball.coast_ade.mean() == pytest.approx(expected["coast"]["ade"])
    assert ball.late.mean() == pytest.approx(expected["fde"]) == expected["late"]


def test_two_models_are_compared_on_the_same_positions(bundled, short_match):
    from jaxfoot.models import Coast

    class Outfield(Coast):
        models_goalkeepers = False

    players = bundled.evaluate(short_match, against=jaxfoot.Model(Outfield(), {}))
    players = players["tasks"]["mp"]["players"]
    assert players["against"]["ade"] == pytest.approx(players["coast"]["ade"], rel=1e-3)
    assert players["against"]["interval"] == pytest.approx(players["coast"]["interval"], rel=1e-3)
    low, high = players["against"]["difference_interval"]
    assert low < players["ade"] - players["against"]["ade"] < high < 0
    with pytest.raises(jaxfoot.JaxfootError, match="cannot be compared"):
        bundled.evaluate(short_match, against=jaxfoot.Model(Coast(horizon=5), {}))


def test_the_command_compares_and_writes_each_window(cli, short_match_file, tmp_path):
    command = "evaluate", short_match_file, "--model", "coast", "--against", "velocity", "-o"
    for _ in range(2):
        status, out, _ = cli(*command, tmp_path / "errors.csv")
        assert status == 0 and "Against velocity" in out and "…" not in out
    table = pd.read_csv(tmp_path / "errors.csv")
    np.testing.assert_allclose(table.against_ade, table.velocity_ade)
    np.testing.assert_allclose(table.ade, table.coast_ade)


def test_a_bad_file_does_not_cost_the_others_scores(cli, short_match_file, tmp_path):
    status, out, err = cli("evaluate", tmp_path / "no.csv", short_match_file, "--model", "velocity")
    assert status == 2 and "no.csv" in err and "windows" in out
