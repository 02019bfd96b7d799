"""`info` and `download`. Downloads are mocked: nothing here reaches the network."""

import json

import pytest
from kloppy import metrica, skillcorner, sportec

from jaxfoot.tracking import read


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


@pytest.fixture
def fetched(monkeypatch, tmp_path, vendor_files):
    """The match ids asked of kloppy, whose loaders serve its own samples; Metrica 2 is offline."""
    monkeypatch.setenv("JAXFOOT_CACHE", str(tmp_path / "cache"))
    asked = []

    def mock(module, name, load, *files):
        def loader(match_id, coordinates):
            asked.append(match_id)
            if match_id == "2":
                raise ConnectionError("no route to host")
            return load(*(vendor_files / file for file in files), coordinates=coordinates)

        monkeypatch.setattr(module, name, loader)

    mock(
        metrica, "load_open_data", metrica.load_tracking_csv, "metrica_home.csv", "metrica_away.csv"
    )
    mock(
        skillcorner,
        "load_open_data",
        skillcorner.load,
        "skillcorner_meta_data.json",
        "skillcorner_v3_raw_data.jsonl",
    )
    mock(
        sportec,
        "load_open_tracking_data",
        sportec.load_tracking,
        "sportec_meta.xml",
        "sportec_positional.xml",
    )
    return asked


def test_download_lists_matches_and_licences(fetched, cli):
    status, text, _ = cli("download")
    assert (status, fetched) == (0, [])
    assert all(word in text for word in ("MIT", "CC BY 4.0", "idsse-J03WPY", "metrica-3"))
    assert "no open match" in cli("download", "final")[2]


def test_download_fetches_once_and_mends_its_cache(fetched, cli, tmp_path):
    _, text, _ = cli("download", "J03WPY", "skillcorner-1886347", "-o", tmp_path / "open")
    assert "CC BY 4.0" in read(text.splitlines()[0]).notes[-1]
    cached = cli("download", "idsse-J03WPY")[1].strip()
    assert fetched == ["J03WPY", "1886347"]
    with open(cached, "w") as file:
        file.write("damaged")
    assert cli("download", "idsse-J03WPY")[0] == 0
    assert len(read(cached).time) == 202


def test_one_failed_download_does_not_cost_the_others(fetched, cli, tmp_path):
    status, _, message = cli("download", "metrica", "-o", tmp_path / "open")
    assert status == 2
    assert "metrica-2. If you are offline" in message
    assert sorted(path.stem for path in (tmp_path / "open").iterdir()) == ["metrica-1", "metrica-3"]
