"""What a report says, and its PDF."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader

import jaxfoot
from jaxfoot.report import wording
from jaxfoot.report.document import Document
from jaxfoot.report.document.roster import distinguishing
from jaxfoot.report.page import write_report
from jaxfoot.report.page_html import render
from jaxfoot.report.pdf import write_pdf
from jaxfoot.report.ranking import best_lists
from jaxfoot.runs import NAMES


def with_stretches(contents, *stretches):
    """The contents, had its match been tracked in these (period, first minute, last minute)."""
    seconds = np.array(stretches, float) * (1, 60, 60)
    periods = pd.DataFrame(seconds, columns=["period", "start", "end"]).astype({"period": int})
    periods = periods.groupby("period", as_index=False).agg({"start": "min", "end": "max"})
    periods = periods.assign(**contents.runs.periods.iloc[0].drop(["period", "start", "end"]))
    summary = contents.matches[0] | {
        "stretches": seconds,
        "minutes": np.diff(seconds[:, 1:]).sum() / 60,
    }
    runs = contents.runs.take(contents.runs.table.period.isin(periods.period))
    return Document(
        replace(contents, matches=[summary], runs=replace(runs, periods=periods)), None, None
    )


@pytest.mark.parametrize(
    ("stretches", "missing"),
    [
        ([(1, 0, 10), (1, 35, 46), (2, 0, 48)], "25 minutes: 10:00 to 35:00"),
        ([(1, 0, 46), (2, 25, 48)], "25 minutes: 45:00 to 70:00"),
        ([(1, 0, 46), (2, 45, 65)], "25 minutes: 65:00 to 90:00"),
        ([(1, 0, 46)], "45 minutes: the second half"),
    ],
)
def test_lost_minutes_are_counted_timed_and_weighed(written, stretches, missing):
    document = with_stretches(written[1], *stretches)
    facts, runs = dict(document.coverage[0].facts), len(document.roster.listing)
    assert document.warning == f"{missing[:10]} were not tracked"
    assert facts["Missing"].startswith(missing)
    more = int(re.search(r"about (\d+) runs", facts["Counts"])[1])
    assert more == pytest.approx(runs * int(missing[:2]) * 60 / document.coverage[0].tracked, abs=1)


@pytest.mark.parametrize(
    "stretches",
    [
        [(1, 0, 46), (2, 0, 48)],
        [(1, 0, 49), (2, 49, 96)],
        [(1, 0, 40), (2, 40, 81)],
        [(1, 0, 80)],
    ],
)
def test_a_whole_match_or_session_has_no_warning(written, stretches):
    assert not with_stretches(written[1], *stretches).warning


def test_a_match_with_no_ball_makes_no_claim_that_needs_one(short_match, tmp_path):
    no_ball = replace(
        short_match, ball=short_match.ball * np.nan, inferred=frozenset({"possession"})
    )
    contents = write_report(no_ball, tmp_path / "r.html", model=jaxfoot.load("velocity"))
    words = (tmp_path / "r.html").read_text("utf-8").partition("<main>")[2].partition("<footer>")[0]
    words = re.sub(r'<section id="watch".*?</section>|<[^>]*>', " ", words, flags=re.DOTALL).lower()
    assert len(contents.runs) and "longest runs" in words and "never seen" in words
    assert not re.search(
        r"behind\b(?! the team)|dangerous|ignored|\d+ +found|value \d|ball=", words
    )


def test_the_importers_notes_are_put_in_plain_words(written):
    notes = [
        "in_play was inferred for the 1,745 frames that lack it.",
        "possession was debounced, which changed 353 frames.",
        "Broadcast tracking: positions out of view may be estimates, which kloppy does not mark.",
        "With so few players the direction is a guess. Give it with `direction=`.",
    ]
    contents = replace(written[1], matches=[written[1].matches[0] | {"notes": notes}])
    plain = dict(Document(contents, None, None).coverage[0].facts)["Notes"]
    assert plain.count(".") == 3 and plain.endswith("the direction is a guess.")
    assert not re.search("in_play|debounced|kloppy|`", plain)


def test_every_kind_and_position_has_its_words():
    assert {name.capitalize() for name in NAMES} < set(wording.KINDS)
    positions = map(wording.position_words, ("LCB", "RB", "CAM", "GK", "winger"))
    assert ", ".join(positions) == (
        "Left centre back, Right back, Central attacking midfielder, Goalkeeper, Winger"
    )


def test_long_file_names_keep_what_tells_them_apart():
    names = [f"2026_league_tracking_export_{part}_final" for part in ("round_1", "round_12", "cup")]
    assert list(distinguishing(names).values()) == ["round 1", "round 12", "cup"]
    assert list(distinguishing(["match_1", "match_2"]).values()) == ["match 1", "match 2"]


def test_best_runs_that_were_all_ignored_are_not_listed_twice():
    table = pd.DataFrame({"value": np.arange(8)[::-1], "distance": 1, "received": False})
    lists = best_lists(table.assign(targeted=table.index == 6))
    assert [rows.tolist() for rows in lists.values()] == [[0, 1, 2, 3, 4], [6]]
    lists = best_lists(table.assign(targeted=table.index == 1))
    assert [rows.tolist() for rows in lists.values()] == [[0, 1, 2, 3, 4], [0, 2, 3, 4, 5]]


def test_the_pdf_holds_every_run_and_player_with_names_as_text(written, match, tmp_path):
    document = Document(written[1], "Łódź v 浦和 <b>", None)
    write_pdf(document, tmp_path / "r.pdf")
    pages = [page.extract_text() for page in PdfReader(tmp_path / "r.pdf", strict=True).pages]
    assert "".join(document.title.split()) in "".join(pages[0].split())
    assert all(team in pages[0] for team in match.team_names) and "dangerous runs" in pages[0]
    text, table = "\n".join(pages), written[1].runs.table
    listed = text[text.index(f"All {len(table)} runs") :]
    times = re.findall(r"^\d+:\d\d\b", listed, re.MULTILINE)
    assert sorted(times) == sorted(document.roster.listing.time)
    assert text.count(" in view\n") == len(table.drop_duplicates(["team", "player"]))
    assert render(document).count("Łódź v 浦和 &lt;b&gt;") == 2


def test_a_pdf_replaces_only_a_report(cli, short_match_file, tmp_path):
    command = "report", short_match_file, "--model", "velocity", "-o", (path := tmp_path / "r.pdf")
    path.write_bytes(b"%PDF-1.4 mine")
    assert cli(*command)[0] == 2 and path.read_bytes() == b"%PDF-1.4 mine"
    assert cli(*command, "--overwrite")[0] == cli(*command, "--title", "Again")[0] == 0
    assert PdfReader(path).metadata.title == "Again: off-ball runs"
