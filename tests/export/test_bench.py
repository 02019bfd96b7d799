import json

import pytest

from bench.__main__ import main


@pytest.mark.slow
def test_the_suite_times_every_runtime(tmp_path):
    pytest.importorskip("openvino")
    rows = tmp_path / "rows.json"
    main(["exported", "--only", "fast", "--batch", "2", "--seconds", "0.05", "--json", str(rows)])
    (row,) = json.loads(rows.read_text())
    assert len(row["seconds"]) == 4
    assert all(0 < seconds < 1 for seconds in row["seconds"].values())
