import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from kloppy import sportscode

from jaxfoot.report import run_figures, run_folder, type_figures
from jaxfoot.report.pitch import save_figure
from jaxfoot.runs import RunRules, Vocabulary, detect, load_runs
from jaxfoot.tracking import Player, write


@pytest.fixture
def folder(cli, match_files, tmp_path):
    status, *_ = cli(
        "runs", "cluster", match_files[0], "--k", 4, "--no-figures", "-o", tmp_path / "out"
    )
    assert status == 0
    return tmp_path / "out"


def test_detect_skips_a_bad_match_and_says_so(cli, match_files, scene, tmp_path):
    write(scene(rate=2), tmp_path / "sparse.parquet")
    sources = *match_files, tmp_path / "sparse.parquet", tmp_path / "absent.csv"
    status, _, err = cli("runs", "detect", *sources, "-o", tmp_path / "runs.csv")
    table = pd.read_csv(tmp_path / "runs.csv")
    assert (status, err.count("Skipped")) == (2, 2)
    assert set(table["match"]) == {"first", "second"}
    assert {"period", "start", "end", "team", "player", "in_possession", "off_ball"} < set(table)


def test_a_match_without_runs(cli, scene, folder, tmp_path):
    still, saved = tmp_path / "still.parquet", tmp_path / "runs.parquet"
    write(scene({0: 1}), still)
    assert cli("runs", "detect", still, "-o", saved)[0] == 0
    assert cli("runs", "label", saved, "--vocabulary", folder, "-o", tmp_path / "none.csv")[0] == 0
    assert cli("runs", "search", saved, "--points", "0,0 9,9")[1].startswith("No run")
    assert cli("runs", "profile", saved)[1].startswith("No run")
    assert "no off-ball runs" in cli("runs", "cluster", saved, "-o", tmp_path / "none")[2]


def test_cluster_writes_everything_and_may_be_repeated(cli, match_files, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    status, out, _ = cli("runs", "cluster", *match_files, "--k", 5, "-o", tmp_path)
    assert (status, "Wrote 5 types" in out) == (0, True)
    assert all((tmp_path / name).stat().st_size for name in run_folder.FILES)
    assert cli("runs", "cluster", tmp_path, "--k", 3, "--no-figures", "-o", tmp_path)[0] == 0
    assert len(Vocabulary.load(tmp_path)) == 3
    assert not list(tmp_path.glob("*.png"))
    assert (tmp_path / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("name", ["types.csv", "track.png"], ids=["edited", "never ours"])
def test_cluster_destroys_no_file(cli, match_files, folder, name):
    (folder / name).write_text("mine")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    status, _, err = cli("runs", "cluster", match_files[0], "--k", 3, "-o", folder)
    assert (status, name in err) == (2, True)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_label_uses_the_vocabularys_rules(cli, match_files, tmp_path):
    options = "--k", 4, "--no-figures", "--smoothing", 0.8, "--rule", "min-seconds=2.5"
    cli("runs", "cluster", match_files[0], *options, "-o", tmp_path)
    cli("runs", "label", *match_files, "--vocabulary", tmp_path, "-o", tmp_path / "both.parquet")
    both = load_runs(tmp_path / "both.parquet")
    assert both.rules.smoothing == 0.8
    assert both.table.duration.min() >= 2.5
    assert both.select(match="first").table["type"].equals(load_runs(tmp_path).table["type"])


def test_only_one_vocabularys_types_are_pooled(cli, match_files, folder, tmp_path):
    same, other = tmp_path / "same.parquet", tmp_path / "other"
    cli("runs", "label", match_files[1], "--vocabulary", folder, "-o", same)
    cli("runs", "cluster", match_files[1], "--k", 4, "--no-figures", "-o", other)
    assert "second" in cli("runs", "search", folder, same, "--type", 0)[1]
    assert "different vocabularies" in cli("runs", "search", folder, other, "--type", 0)[2]
    assert "Give their .parquet" in cli("runs", "search", folder / "runs.csv")[2]


def test_from_search_to_clips(cli, folder, tmp_path):
    found, xml = tmp_path / "found.parquet", tmp_path / "clips.xml"
    run = load_runs(folder).table.run[0]
    status, out, _ = cli("runs", "search", folder, "--like", run, "--count", 3, "-o", found)
    assert (status, len(out.splitlines())) == (0, 4)
    cli(
        "runs",
        "clips",
        found,
        "-o",
        xml,
        "--offset",
        "1=1:00",
        "--offset",
        "2=1:00:00",
        "--before",
        0,
    )
    table = load_runs(found).table
    expected = sorted(table.start + table.period.map({1: 60, 2: 3600}))
    starts = [code.timestamp.total_seconds() for code in sportscode.load(str(xml)).codes]
    assert starts == pytest.approx(expected)


def test_profile_similar_and_sweep(cli, folder, tmp_path):
    run = load_runs(folder).table.iloc[0]
    who = "--player", run.player, "--team", run.team
    assert "per_90" in cli("runs", "profile", folder, *who, "--plot", tmp_path / "top.svg")[1]
    assert "similarity" in cli("runs", "similar", folder, *who, "--min-runs", 1)[1]
    assert "objective" in cli("runs", "sweep", folder, "-o", tmp_path / "sweep.svg")[1]
    assert len(list(tmp_path.glob("*.svg"))) == 2


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("cluster MATCH -o new", "cannot fill 70 types"),
        ("cluster MATCH --k 0 -o new", "--k cannot be 0"),
        ("cluster MATCH -o MATCH", "it is a file"),
        ("detect MATCH -o MATCH", "also an input"),
        ("detect MATCH -o new.csv --rule speed=1", "start_speed"),
        ("detect MATCH -o new.csv --rule start_acceleration=1", "--rules paper"),
        ("search MATCH --sort size", "Choose from: threat"),
        ("search MATCH --at-least threat", "--at-least threat=NUMBER"),
        ("label MATCH --vocabulary MATCH -o new.csv", "Cannot read a vocabulary"),
        ("search MATCH --points 1,2,3", "two or more points"),
        ("search MATCH --name zigzag", "overlap"),
        ("clips MATCH -o new.xml --offset 90", "--offset 2="),
    ],
)
def test_mistakes(cli, match_files, tmp_path, monkeypatch, command, message):
    monkeypatch.chdir(tmp_path)
    status, _, err = cli(
        "runs", *(match_files[0] if word == "MATCH" else word for word in command.split())
    )
    assert (status, message in err) == (2, True)
    assert not list(tmp_path.iterdir())


def test_the_best_runs_never_found(cli, folder, tmp_path):
    table = load_runs(folder).table
    expected = table[(table.team == "away") & ~table.received].nlargest(3, "value")
    options = "--team", "away", "--no-received", "--sort", "value", "--count", 3
    assert cli("runs", "search", folder, *options, "-o", tmp_path / "best.csv")[0] == 0
    assert pd.read_csv(tmp_path / "best.csv").run.tolist() == expected.run.tolist()
    cli("runs", "clips", folder, *options, "-o", tmp_path / "best.xml")
    codes = sportscode.load(str(tmp_path / "best.xml")).codes
    assert {code.labels["Run"] for code in codes} == set(expected.run)
    options = "--by", "team", "--of", "all", "--received", "--at-least", "distance=15"
    cli("runs", "profile", folder, *options, "--sort", "value", "-o", tmp_path / "teams.csv")
    totals = table[table.received & (table.distance >= 15)].groupby("team").value.sum()
    found = pd.read_csv(tmp_path / "teams.csv").value.tolist()
    assert found == pytest.approx(sorted(totals, reverse=True), abs=1e-4)


def test_a_vocabulary_keeps_the_papers_rules(cli, match_files, tmp_path):
    options = "--k", 2, "--no-figures", "--no-value", "--rules", "paper"
    cli("runs", "cluster", match_files[0], *options, "-o", tmp_path)
    output = "-o", tmp_path / "next.parquet"
    cli("runs", "label", match_files[1], "--no-value", "--vocabulary", tmp_path, *output)
    assert load_runs(tmp_path / "next.parquet").rules == RunRules()
    assert "without --no-value" in cli("runs", "search", tmp_path, "--received")[2]


@pytest.mark.parametrize(
    "command",
    [
        "detect FOLDER -o out.csv",
        "label FOLDER --vocabulary FOLDER -o out.parquet",
        "search FOLDER -o out.parquet",
        "profile FOLDER --of all -o out.csv",
        "similar FOLDER --player home:9 --min-runs 1 -o out.csv",
        "clips FOLDER -o out.xml",
        "sweep FOLDER --k 2 -o out.svg",
    ],
)
def test_an_output_replaces_only_its_own_kind(cli, folder, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    words = ["runs", *(folder if word == "FOLDER" else word for word in command.split())]
    (output := tmp_path / words[-1]).write_text("mine")
    assert (cli(*words)[0], output.read_text()) == (2, "mine")
    assert [cli(*words, "--overwrite")[0], cli(*words)[0]] == [0, 0]


def test_saved_runs_need_no_jax(folder, tmp_path):
    code = f"""
import sys
from jaxfoot.cli import app
for command in "search", "profile", "clips":
    output = {str(tmp_path)!r} + "/" + command + (".xml" if command == "clips" else ".csv")
    app(["runs", command, {str(folder)!r}, "--sort", "value", "-o", output], standalone_mode=False)
sys.exit("jax" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_figures_show_the_aligned_run_and_keep_names_as_text(scene, tmp_path):
    match = scene()
    players = Player(0, "7", r"$\bad{$"), *match.players[1:]
    match = replace(match, players=players, home_direction={1: -1})
    runs = detect(match)
    figure = run_figures.alignment_steps(match, runs, 0)
    np.testing.assert_allclose(figure.axes[-1].lines[-3].get_xydata(), runs.aligned()[0])
    save_figure(figure, tmp_path / "steps.svg")


def test_both_wings_can_be_drawn(vocabulary):
    (axes,) = type_figures.centres(vocabulary, sided=True).axes
    assert [text.get_text() for text in axes.texts] == [str(n) for n in range(2 * len(vocabulary))]
