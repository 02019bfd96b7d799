"""Damage never reads as data, and editing is never taken for damage."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from jaxfoot import JaxfootError, runs
from jaxfoot.files import write_table
from jaxfoot.files.parquet import read_parquet

OLD_RUNS = Path(__file__).parents[1] / "runs/fixtures/runs-v1.parquet"


def flipped(path, step=1):
    """The file again and again, each time with one other bit wrong."""
    content = path.read_bytes()
    with path.open("r+b", buffering=0) as file:
        for bit in range(0, 8 * len(content), step):
            for value in (content[bit // 8] ^ 1 << bit % 8, content[bit // 8]):
                file.seek(bit // 8)
                file.write(bytes([value]))
                if value != content[bit // 8]:
                    yield path


def test_no_flipped_bit_reads_as_other_data(tmp_path):
    write_table(pd.DataFrame({"x": [1.5, 2.5]}), path := tmp_path / "a.parquet")
    whole, refusals = read_parquet(path), 0
    for damaged in flipped(path):
        try:
            assert read_parquet(damaged).equals(whole, check_metadata=True)
        except (JaxfootError, OSError, pa.ArrowException):
            refusals += 1
    assert refusals > 0.95 * 8 * path.stat().st_size


def test_other_readers_can_verify_the_pages(tmp_path):
    write_table(pd.DataFrame({"x": range(1000)}), path := tmp_path / "a.parquet")
    content = bytearray(path.read_bytes())
    content[500] ^= 1
    path.write_bytes(content)
    with pytest.raises(OSError, match="checksum"):
        pq.read_table(path, page_checksum_verification=True)


@pytest.mark.parametrize("sealed", [True, False])
def test_damaged_runs_give_a_message(sealed, tmp_path):
    path, found = tmp_path / "runs.parquet", runs.load_runs(OLD_RUNS)
    runs.save_runs(found, path) if sealed else path.write_bytes(OLD_RUNS.read_bytes())
    refusals = 0
    for damaged in flipped(path, step=1201):
        try:
            again = runs.load_runs(damaged)
            assert again.table.equals(found.table) or not sealed
        except JaxfootError as error:
            refusals += str(path) in str(error)
    assert refusals


def test_runs_edited_elsewhere_still_read(tmp_path):
    path, found = tmp_path / "runs.parquet", runs.load_runs(OLD_RUNS)
    runs.save_runs(found, path)
    pq.write_table(pq.read_table(path).slice(1), path)
    assert len(runs.load_runs(path)) == len(found) - 1
    pd.read_parquet(path).iloc[:0].to_parquet(path)
    assert len(runs.load_runs(path)) == 0
