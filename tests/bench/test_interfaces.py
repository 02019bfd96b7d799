import json

import pytest

from bench.__main__ import main
from bench.speed.interfaces import ON_ANY_NUMBER, ON_ONE_MATCH, WITHOUT_INPUT


@pytest.mark.slow
def test_the_quick_suite_times_commands_kloppy_and_functions(tmp_path):
    main(["interfaces", "--quick", "--json", str(tmp_path / "rows.json")])
    rows = {row["name"]: row for row in json.loads((tmp_path / "rows.json").read_text())}
    assert {row["part"] for row in rows.values()} == {"commands", "vendor", "functions"}
    assert all(rows[name]["warm_s"] > 0 for name in ("--help", "info", "model.forecast(at=)"))
    assert rows["import --provider"]["peak_mb"] > 10
    assert 0 < rows["Live.push"]["median_ms"] <= rows["Live.push"]["p99_ms"]


def test_every_command_has_a_row():
    from typer.main import get_command

    from jaxfoot.cli import app

    commands = get_command(app).commands
    names = [*commands.keys() - {"runs"}, *(f"runs {name}" for name in commands["runs"].commands)]
    lines = (WITHOUT_INPUT | ON_ONE_MATCH | ON_ANY_NUMBER).values()
    assert not [name for name in names if not any(line.startswith(name) for line in lines)]
