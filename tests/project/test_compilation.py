"""A match of a new length, frame rate or squad size compiles nothing, whatever the command."""

from dataclasses import replace

import numpy as np

import jaxfoot
from jaxfoot.scenes.windows import cut_in_batches
from jaxfoot.synthetic import simulate

COMMANDS = [
    "forecast MATCH --at 30 -o out.csv",
    "forecast MATCH --at 30 --scenarios -o out.csv",
    "forecast MATCH --every 5 -o out.csv",
    "evaluate MATCH",
    "fill MATCH -o out.parquet --overwrite",
    "fill MATCH --whole -o out.parquet --overwrite",
    "runs cluster MATCH --no-figures --k K -o types",
    "runs label MATCH --vocabulary types -o runs.csv",
    "report MATCH -o out.html",
]


def with_gaps(match, players):
    """So many players, each unseen for 2 s of every minute."""
    unseen = (match.time[:, None] + 2.5 * np.arange(players)) % 60 < 2
    positions = np.where(unseen[..., None], np.nan, match.positions[:, :players])
    keepers = match.goalkeeper[:, :players]
    return replace(match, players=match.players[:players], positions=positions, goalkeeper=keepers)


def test_only_the_first_match_compiles(short_match, cli, compilations, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    jaxfoot.write(with_gaps(short_match, len(short_match.players)), "first.parquet")
    jaxfoot.write(with_gaps(simulate(7, minutes=5, frame_rate=10).match, 19), "second.parquet")

    def compiled_by(line, match, k):
        compilations.clear()
        status, _, message = cli(*line.replace("MATCH", match).replace(" K", f" {k}").split())
        assert status == 0, message
        return list(compilations)

    for line in COMMANDS:
        compiled_by(line, "first.parquet", k=2)
    anew = {line: compiled_by(line, "second.parquet", k=3) for line in COMMANDS}
    assert anew == {line: [] for line in COMMANDS}


def test_no_window_is_left_to_a_batch_of_its_own(bundled, short_match):
    batches = cut_in_batches(short_match, np.arange(100, 613), bundled.protocol)
    assert [len(windows.origin) for windows in batches] == [257, 256]
