"""`info` and `import` of a table."""

import json


def test_info_shows_what_was_read_inferred_and_dropped(bare, cli, tmp_path):
    bare.assign(team=bare.team.mask(bare.player == "4", "referee")).to_parquet(
        tmp_path / "m.parquet"
    )
    status, text, _ = cli("info", tmp_path / "m.parquet")
    assert status == 0
    for fact in (
        "2,400 at 10 Hz",
        "(assumed)",
        "home attacks left",
        "in_play",
        "rows of officials",
    ):
        assert fact in text


def test_info_finishes_a_batch_before_it_fails(clip, cli, tmp_path):
    clip.to_csv(tmp_path / "m.csv")
    status, text, message = cli("info", tmp_path / "lost.csv", tmp_path / "m.csv", "--json")
    assert (status, json.loads(text)["frames"]) == (2, 61)
    assert "lost.csv" in message


def test_import_never_writes_over_its_input(clip, cli, tmp_path):
    clip.to_parquet(path := tmp_path / "m.parquet")
    assert "also an input" in cli("import", path, "-o", path)[2]
