from dataclasses import replace
from xml.etree import ElementTree

import pytest
from kloppy import sportscode

from jaxfoot import JaxfootError
from jaxfoot.report.clips import video_offsets, write_clips
from jaxfoot.runs import detect, save_runs
from jaxfoot.tracking import Player


def clips(runs, tmp_path, **options):
    write_clips(runs, tmp_path / "clips.xml", **options)
    return sportscode.load(str(tmp_path / "clips.xml")).codes


def test_padding_and_offsets(labelled, tmp_path):
    codes = clips(labelled, tmp_path, before=4, after=1, offsets={1: 30, 2: "33:20"})
    assert len(codes) == len(labelled)
    for code, run in zip(codes, labelled.table.itertuples(), strict=True):
        shift = {1: 30, 2: 2000}[run.period]
        assert code.timestamp.total_seconds() == pytest.approx(run.start + shift - 4)
        assert code.end_timestamp.total_seconds() == pytest.approx(run.end + shift + 1)
        assert (code.code, code.labels["Type"]) == (run.name, run.type)
        assert (code.labels["Outcome"] == "received") == run.received


def test_rows_have_an_order_and_a_colour(labelled, tmp_path):
    def rows(runs, kind):
        codes = {code.code for code in clips(runs, tmp_path, rows=kind)}  # Replaces the last.
        file = ElementTree.parse(tmp_path / "clips.xml")
        assert file.findtext("SORT_INFO/sort_type") == "sort order"
        found = file.findall("ROWS/row")
        assert [int(row.findtext("sort_order")) for row in found] == [*range(1, len(codes) + 1)]
        colours = {row.findtext("code"): [int(row.findtext(x)) for x in "RGB"] for row in found}
        assert set(colours) == codes
        return colours

    blue, orange = [0, 0x7272, 0xB2B2], [0xC7C7, 0x5353, 0]
    assert list(rows(labelled, "team").items()) == [("home", blue), ("away", orange)]
    players = rows(labelled, "player")
    assert list(players.values()) == sorted(players.values())  # Home's first.
    assert all(colour == (blue if "home" in code else orange) for code, colour in players.items())
    assert list(rows(labelled, "type")) == [f"type {x}" for x in sorted(set(labelled.table.type))]
    assert next(iter(rows(labelled, "outcome"))) == "received"
    names = rows(labelled, "name")
    assert len({tuple(colour) for colour in names.values()}) == len(names) > 3
    last = list(names)[-1]
    assert rows(labelled.select(name=last), "name") == {last: names[last]}


def test_by_default_periods_follow_each_other(runs):
    assert video_offsets(runs) == {1: 0, 2: 1199.9}
    # The first half has 2:30 of added time, and the second is tracked from 4 s after kick-off.
    for start, offset in [(4, 2850), (2704, 150), (3750, 0)]:
        periods = runs.periods.assign(start=[0, start], end=[2850, start + 2800])
        assert video_offsets(replace(runs, periods=periods)) == {1: 0, 2: offset}


def test_a_clip_starts_no_earlier_than_the_video(scene, tmp_path):
    (code,) = clips(detect(scene()), tmp_path, before=10)
    assert code.timestamp.total_seconds() == 0


def test_names_stay_text(scene, tmp_path):
    match = scene()
    players = Player(0, "=1+1", "<script>&\x01"), *match.players[1:]
    runs = detect(replace(match, players=players))
    (code,) = clips(runs, tmp_path, rows="player")
    assert code.code == "<script>&  (home)"
    save_runs(runs, tmp_path / "runs.csv")
    assert "'=1+1" in (tmp_path / "runs.csv").read_text()


def test_mistakes_write_nothing(scene, runs, tmp_path):
    for selection, options, message in [
        (runs, {"offsets": {1: 5}}, "Period 2"),
        (runs, {"offsets": {1: -900, 2: 0}}, "before the video starts"),
        (runs, {"before": -1}, "Padding"),
        (runs, {"rows": "type"}, "Cannot make rows"),
        (detect(scene({0: 1})), {}, "no runs"),
        (detect([scene(), replace(scene(), name="next")]), {}, "`match=`: scene, next"),
    ]:
        with pytest.raises(JaxfootError, match=message):
            write_clips(selection, tmp_path / "clips.xml", **options)
    assert not list(tmp_path.iterdir())
