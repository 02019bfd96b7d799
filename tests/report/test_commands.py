import re
from dataclasses import replace

import numpy as np
import pytest

import jaxfoot
from jaxfoot import runs, tracking
from jaxfoot.forecast.learnt import LearntPlay
from jaxfoot.report import demo
from jaxfoot.report.page import write_report
from jaxfoot.scenes.splits import held_out
from jaxfoot.tracking.io.store import fingerprint


def test_report_goes_on_past_bad_files_and_names_them(cli, short_match, short_match_file, tmp_path):
    (tmp_path / "broken.csv").write_text("a,b\n1,2\n")
    jaxfoot.write(short_match.between(1, 0, 1), tmp_path / "blink.parquet")
    bad = tmp_path / "broken.csv", tmp_path / "blink.parquet"
    status, out, err = cli("report", *bad, short_match_file, "-o", tmp_path / "r.html")
    assert status == 2 and "off-ball runs" in out and "2 of 3 files" in err
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "broken.csv" in page and "blink is too short" in page


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-o", "r.docx"], ".pdf"),
        (["--team", "Ajax"], "There is no team"),
        (["--rule", "pace=1"], "There is no rule"),
        (["--k", "500"], "500"),
        (["--k", "2", "--vocabulary", "types"], "Leave out --k"),
        (["--model", "velocity", "--pull"], "Pull needs"),
    ],
)
def test_report_refuses_and_keeps_the_old_page(
    cli, short_match_file, tmp_path, monkeypatch, options, message
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "r.html").write_text("old")
    status, _, err = cli("report", short_match_file, "-o", "r.html", "--overwrite", *options)
    assert status == 2 and message in err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_report_replaces_only_a_report(short_match, tmp_path):
    (page := tmp_path / "r.html").write_text("mine")
    options = {"model": jaxfoot.load("velocity"), "replays": 0}
    with pytest.raises(jaxfoot.JaxfootError, match="overwrite=True"):
        write_report(short_match, page, **options)
    write_report(short_match, page, overwrite=True, **options)
    write_report(short_match, page, title="Again", **options)
    assert "Again" in page.read_text("utf-8")


def test_a_copy_counts_once_and_estimates_hide_no_warning(short_match, tmp_path):
    page, options = tmp_path / "r.html", {"model": jaxfoot.load("velocity"), "replays": 0}
    contents = write_report([short_match, replace(short_match, name="copy")], page, **options)
    assert len(contents.matches) == 1
    assert "everyone was in view" not in page.read_text("utf-8")
    estimated = np.zeros(short_match.objects().shape[:2], bool)
    estimated[:, 2:8] = True
    write_report(replace(short_match, filled=estimated), page, **options)
    assert "everyone was in view" in page.read_text("utf-8")


def test_a_saved_vocabulary_and_another_model(match, short_match, tmp_path):
    types = runs.learn(runs.detect(match), runs.ClusterSettings(k=5))
    velocity = jaxfoot.load("velocity")
    table = write_report(short_match, tmp_path / "r.html", model=velocity, types=types).runs.table
    assert table["type"].tolist() == types.label(runs.detect(short_match)).table["type"].tolist()
    assert table.forecast.any() and table.pull.isna().all()


def test_team_filters_and_rules_choose_the_runs(cli, short_match, short_match_file, tmp_path):
    options = "--model", "velocity", "-o", tmp_path / "r.html", "--team", "away"
    status, out, _ = cli(
        "report",
        short_match_file,
        *options,
        "--rule",
        "start_speed=4.5",
        "--at-least",
        "distance=9",
    )
    found = runs.detect(short_match, runs.WholeRules(start_speed=4.5), value=False).off_ball()
    count = len(found.select(team="away", at_least={"distance": 9}))
    assert status == 0 and f": {count} off-ball runs, {count} with a replay" in out
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "Opposition report" in page and "<h1>Away</h1>" in page
    assert "distance at least 9" in page and page.count('class="panel summary"') == 1


def test_saved_runs_are_reported_with_or_without_their_match(
    cli, short_match_file, example_files, tmp_path
):
    match, saved = jaxfoot.read(short_match_file), tmp_path / "runs.parquet"
    chosen = runs.detect(match, value=False).off_ball().best(4, by="distance")
    runs.save_runs(chosen, saved)
    options = "--model", "velocity", "-o", tmp_path / "r.html"
    status, out, err = cli("report", saved, *options)
    assert status == 0 and "4 off-ball runs, 0 with a replay" in out and "their matches" in err
    assert "4 off-ball runs, 4 with a replay" in cli("report", saved, short_match_file, *options)[1]
    assert (
        "not detected in other"
        in cli("report", saved, example_files / "other.parquet", *options)[2]
    )
    assert "other rules" in cli("report", saved, *options, "--rules", "paper")[2]

    velocity = jaxfoot.load("velocity")
    table = write_report(match, tmp_path / "r.html", runs=chosen, model=velocity).runs.table
    valued = runs.detect(match).table.set_index("run").loc[chosen.table.run]
    np.testing.assert_allclose(table.value, valued.value, atol=1e-4)
    assert table.targeted.tolist() == valued.targeted.tolist()


def test_minutes_that_a_model_learned_from_get_no_forecast(match, bundled, tmp_path):
    start, end = held_out(match)
    model = replace(bundled, learnt=LearntPlay.of(start))
    table = write_report(match, tmp_path / "r.html", model=model, pull=True).runs.table
    new = (table.period == 2) & (table.start > end.time[0] + 3)
    assert table.forecast[new].any() and table.replay.notna().all()
    assert not table.forecast[~new].any() and table.pull[~new].isna().all()
    assert set(runs.measure_pull(match, model=model).table.run) == set(
        table.run[table.pull.notna()]
    )


def test_the_demo_forecasts_only_the_real_matchs_last_minutes(cli, bundled, tmp_path):
    status, out, _ = cli("demo", "-o", tmp_path)
    assert status == 0 and "no test" not in out
    assert (tmp_path / "forecast.png").read_bytes().startswith(b"\x89PNG")
    if "simulated" in out:
        pytest.skip("this kloppy ships no real match")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "SkillCorner" in out and "SkillCorner" in page
    assert "35 minutes were not tracked" in page
    assert not re.search("kloppy|debounced|in_play", page.partition("<script")[0], re.IGNORECASE)
    match = jaxfoot.read(tmp_path / "match.parquet")
    unseen = ~bundled.learnt.frames(match)
    assert np.unique(match.period[unseen]) == [2] and 14 < np.ptp(match.time[unseen]) / 60 <= 15


@pytest.fixture
def no_real_match(monkeypatch, simulation):
    monkeypatch.setattr(tracking, "sample_match", lambda: None)
    monkeypatch.setattr(demo, "simulate", lambda seed, frame_rate: simulation)


def test_the_demo_twice_harms_no_file_and_adds_no_copies(cli, no_real_match, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    for _ in range(2):
        status, out, _ = cli("demo", "-o", tmp_path)
        assert status == 0 and "simulated" in out and "report-2.html" in out
    assert (tmp_path / "report.html").read_text() == "mine"
    names = {path.name for path in tmp_path.iterdir()}
    assert names == {"match.parquet", "forecast.png", "report.html", "report-2.html"}
    assert cli("demo", "-o", tmp_path / "report.html")[0] == 2


def test_the_demo_trains_on_the_rest_and_uses_that_model(
    cli, no_real_match, bundled, simulation, monkeypatch, tmp_path
):
    start, end = held_out(simulation.match)

    def train(match, output, val, steps, **watchers):
        assert (fingerprint(match), fingerprint(val)) == (fingerprint(start), fingerprint(end))
        assert (output.name, steps) == ("model-2", 7)
        return replace(jaxfoot.load("coast"), learnt=LearntPlay.of(match))

    monkeypatch.setattr(jaxfoot, "train", train)
    (tmp_path / "model").mkdir()
    status, out, _ = cli("demo", "-o", tmp_path, "--train", "--steps", 7)
    assert status == 0 and "coast on" in out
    assert "The model learned from this match" in (tmp_path / "report.html").read_text("utf-8")
