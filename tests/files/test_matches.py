"""A stored match is replaced only by the same play, from the same command."""

import shutil
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest

import jaxfoot
from jaxfoot import JaxfootError

OLD_MATCH = Path(__file__).parents[1] / "tracking/match-v1.parquet"


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_corrected_export_replaces_its_match_and_the_next_one_does_not(cli, short_match):
    def import_(table, *options):
        table.to_csv("export.csv")
        return cli("import", "export.csv", "-o", "match.parquet", *options)[0]

    first, second = (short_match.between(period, 0, 15).to_frame() for period in (1, 2))
    assert import_(first) == import_(first, "--pitch", "104x67") == 0
    assert import_(first.assign(x=first.x + 1)) == 0
    assert import_(second) == 2
    assert set(jaxfoot.read("match.parquet").period) == {1}
    assert import_(second, "--overwrite") == 0


def test_a_match_from_the_first_release_is_replaced_only_by_itself(cli, short_match_file):
    shutil.copy(OLD_MATCH, "match.parquet")
    assert cli("import", short_match_file, "-o", "match.parquet")[0] == 2
    assert cli("import", OLD_MATCH, "-o", "match.parquet")[0] == 0


def test_python_replaces_a_stored_match_but_no_raw_or_edited_one():
    match = jaxfoot.read(OLD_MATCH)
    jaxfoot.write(match, "match.parquet")
    jaxfoot.write(match, "match.parquet")
    pq.write_table(pq.read_table("match.parquet"), "edited.parquet")
    match.to_frame().iloc[:, :6].to_parquet("raw.parquet")
    for name in ("edited.parquet", "raw.parquet"):
        with pytest.raises(JaxfootError, match="overwrite=True"):
            jaxfoot.write(match, name)


def test_a_damaged_match_never_reads_as_another():
    match = jaxfoot.read(OLD_MATCH)
    jaxfoot.write(match, path := Path("match.parquet"))
    whole = path.read_bytes()
    for place in range(0, len(whole), 7):
        path.write_bytes(
            whole[:place] + bytes([whole[place] ^ 1 << place % 8]) + whole[place + 1 :]
        )
        try:
            again = jaxfoot.read(path)
        except JaxfootError:
            continue
        np.testing.assert_array_equal(again.objects(), match.objects())
        assert (again.players, again.pitch) == (match.players, match.pitch)
