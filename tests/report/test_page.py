"""The summary, the cards and the list of runs, in a browser."""

import csv
import io
import re
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from jaxfoot.report.page import write_report
from jaxfoot.report.wording import counted
from jaxfoot.tracking.match_clock import MatchClock


def column(page, key):
    return page.locator(f"#runs td.{key}").all_inner_texts()


def section(page, name):
    page.locator("nav").get_by_text(name).click()


def expect_listed(page, count):
    expect(page.locator("#count")).to_contain_text(f"of {count} run")


def test_the_summary_leads_with_each_teams_best_runs_and_plays_them(open_page, written):
    page, table = open_page(written[0]), written[1].runs.table
    for summary, team in zip(page.locator(".summary").all(), ("home", "away"), strict=True):
        own = table[table.team == team].sort_values("value", ascending=False)
        dangerous = own[own.value >= 0.0195]
        headline = f"{counted(len(dangerous), 'dangerous run')} of {len(own)} off-ball runs"
        expect(summary.locator(".headline")).to_have_text(headline)
        expect(summary).to_contain_text(f"{dangerous.received.sum()} of {len(dangerous)}")
        links = [link.get_attribute("href") for link in summary.locator("li a").all()]
        listed = [int(link.rpartition("=")[2]) for link in links]
        assert listed[:5] == own.run[:5].tolist()
        assert set(own.run[own.targeted.eq(False).fillna(False)][:5]) <= set(listed)
    page.locator(".summary li a").last.click()
    expect(page.locator("#run-facts")).to_contain_text(f"run {listed[-1]}")
    expect(page.locator("#play")).to_have_text("Pause")


def test_cards_count_the_runs_add_up_and_lead_to_them(open_page, written):
    page, table = open_page(written[0], "teams"), written[1].runs.table
    for card, team in zip(page.locator("#teams .card").all(), ("home", "away"), strict=True):
        expect(card.locator(".figures b").first).to_have_text(str((table.team == team).sum()))
    away = table[table.team == "away"]
    bar = page.locator("#teams .card").last.locator(".bar").nth(3)
    kind = away[away["name"] == bar.locator("span").first.inner_text().lower()]
    bar.click()
    expect_listed(page, len(kind))

    section(page, "Players")
    counts = page.locator("#players .card:visible .bar.chosen b").all_inner_texts()
    assert list(map(int, counts)) == kind.player.value_counts().tolist()
    card = page.locator("#players .card:visible").first
    total = int(card.locator(".figures b").first.inner_text())
    assert sum(map(int, card.locator(".bar b").all_inner_texts())) == total
    card.locator("h3 a").click()
    expect_listed(page, total)

    section(page, "Types")
    lengths = table.distance[table["type"] == 1]
    card = page.locator("#types .card").nth(1)
    assert int(re.search(r"(\d+) m", card.inner_text())[1]) in set(lengths.round())
    card.locator("h3 a").click()
    expect_listed(page, len(lengths))


def test_the_address_keeps_the_view_through_a_reload_and_back(open_page, written):
    page = open_page(written[0], "types")
    expect(page.locator("#types")).to_be_in_viewport()
    section(page, "Watch")
    first = page.locator("#run-facts").inner_text()
    page.select_option("#filters [name=team]", "1")
    page.locator("[data-sort=metres]").click()
    page.locator("#runs tbody tr").nth(4).click()
    page.check("[value=cmp2]")
    page.check("#whole-pitch")
    run = re.search(r"run=(\d+)", page.url)[1]
    expect(page.locator("#run-facts")).to_contain_text(f"run {run}")
    before = page.locator("#listing").inner_text(), page.locator("#explanation").inner_text()
    page.reload()
    expect(page.locator("#run-facts")).to_contain_text(f"run {run}")
    expect(page.locator("#whole-pitch")).to_be_checked()
    assert (
        page.locator("#listing").inner_text(),
        page.locator("#explanation").inner_text(),
    ) == before
    page.go_back()
    page.go_back()
    expect(page.locator("#run-facts")).to_have_text(first)
    page.go_back()
    expect(page.locator("#types")).to_be_visible()
    page.goto(f"{page.url.partition('#')[0]}#watch?team=99&has=constructor&view=%&sort=-x&run=y")
    expect(page.locator("#count")).to_have_text("No run fits these filters.")
    expect(page.locator("#play")).to_be_disabled()


def test_sorting_paging_and_the_keyboard(open_page, season):
    page, table = open_page(season[0], "watch"), season[1].runs.table
    page.locator("[data-sort=metres]").click()
    longest = table.distance.sort_values(ascending=False).to_numpy()
    np.testing.assert_allclose(np.array(column(page, "metres"), float), longest[:30], atol=0.5)
    page.get_by_label("Next page").click()
    assert float(column(page, "metres")[0]) == pytest.approx(longest[30], abs=0.5)
    page.locator("[data-sort=metres]").click()
    assert float(column(page, "metres")[0]) == pytest.approx(longest[-1], abs=0.5)

    page.select_option("#filters [name=has]", "replay")
    page.locator("#runs tbody button").first.press("ArrowDown")
    expect(page.locator("#runs tbody tr").nth(1)).to_have_attribute("aria-current", "true")
    for key, label in (("Enter", "Pause"), ("Space", "Play")):
        page.keyboard.press(key)
        expect(page.locator("#play")).to_have_text(label)


def test_names_stay_text_and_the_csv_is_the_screen(open_page, written, match):
    page, table = open_page(written[0], "watch?sort=time"), written[1].runs.table
    expect(page.locator("h1")).to_have_text(" v ".join(match.team_names))
    expect(page.locator("#data")).to_contain_text(match.notes[0])
    assert page.locator("script").count() == 3 and page.locator("img").count() == 0
    with page.expect_download() as download:
        page.get_by_role("button", name="Save CSV").click()
    with open(download.value.path(), encoding="utf-8-sig", newline="") as file:
        saved = list(csv.DictReader(file))
    assert list(saved[0])[2:-2] == page.locator("#runs th button").all_inner_texts()
    names = [row["Player"] for row in saved]
    assert names == ["'" * name.startswith("=") + name for name in table.player_name]
    assert any(name.startswith("'=1+1") for name in names)
    times = [row["Time"] for row in saved]
    assert times == list(map(MatchClock.of(match).text, table.period, table.start))
    assert times[-1].startswith("48:") and column(page, "time")[0].endswith(times[0])


def test_pull_has_a_column_only_where_most_runs_have_one(open_page, broadcast):
    table = broadcast[1].runs.table
    share = table.pull.notna().groupby(table.player).mean()
    assert share.min() < 0.5
    page = open_page(broadcast[0], "watch?has=pull")
    assert len(column(page, "pull")) and "\N{EN DASH}" not in column(page, "pull")
    page.get_by_role("button", name="Clear").click()
    options = page.locator("#filters [name=player] option")
    player = options.filter(has_text=share.idxmin()).get_attribute("value")
    page.select_option("#filters [name=player]", player)
    assert not column(page, "pull")


def test_several_matches_are_named_on_one_scale_and_narrow_together(open_page, season):
    page, table = open_page(season[0], "teams"), season[1].runs.table
    bars = page.locator("#teams .bar")
    widths = [bar.bounding_box()["width"] for bar in bars.locator("i").all()]
    ratios = np.array(widths) / np.array(bars.locator("b").all_inner_texts(), float)
    assert np.ptp(ratios) < 0.1 * ratios.mean()
    expect(page.locator("#teams .card").first).to_contain_text("v Wolverhampton Wanderers; v Ajax")

    section(page, "Watch")
    expect(page.locator("#left-out")).to_contain_text(f"{len(table) - 30} replays of {len(table)}")
    page.select_option("#filters [name=match]", "1")
    own = table[table["match"].str.contains("round_1")]
    teams = page.locator("#filters [name=team] option").all_inner_texts()
    counts = own.team_name.value_counts()
    assert set(teams) == {"All", *(f"{team} ({count})" for team, count in counts.items())}
    assert all(re.search("v (Ajax|Wolver)", cell) for cell in column(page, "who"))
    page.locator("#runs tbody tr", has_not_text="▶").first.click()
    expect(page.locator("#explanation")).to_contain_text("left out")
    expect(page.locator("#play")).to_be_disabled()


def test_without_scripts_the_summary_and_pitches_are_there(open_page, season, layout_faults):
    page, table = open_page(season[0], java_script_enabled=False), season[1].runs.table
    assert page.locator(".summary li:visible").count() >= 15
    assert page.locator(".gallery .sketch:visible").count() >= 15
    players = table.groupby(["team_name", "player"])
    assert page.locator("#players .sketch:visible").count() == len(players)
    expect(page.locator("#watch")).to_be_hidden()
    expect(page.locator(".unscripted")).to_be_visible()
    page.set_viewport_size({"width": 820, "height": 1180})
    assert not page.evaluate(layout_faults)


def test_printing_keeps_every_run_and_player(open_page, season):
    page, table = open_page(season[0]), season[1].runs.table
    text = " ".join(sheet.extract_text() for sheet in PdfReader(io.BytesIO(page.pdf())).pages)
    listed = text[text.index(f"All {len(table)} runs") : text.index("How each team ran")]
    assert 30 < len(table) == len(re.findall(r"\d+:\d\d", listed))
    assert len(re.findall(r"minutes?\s+in\s+view(?! of)", text)) == len(
        table.groupby(["team_name", "player"])
    )
    assert page.locator("#runs tbody tr").count() == 30


def test_every_view_fits_every_screen(open_page, season, screens, layout_faults):
    page = open_page(season[0], has_touch=True)
    for width, height in screens:
        page.set_viewport_size({"width": width, "height": height})
        for name in ("Summary", "Teams", "Players", "Types", "Data", "Watch"):
            page.locator("nav").get_by_text(name).dispatch_event("click")
            page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
            assert not page.evaluate(layout_faults), (width, name)
        page.locator("#runs tbody tr", has_text="▶").last.tap()
        page.locator("#play").tap()
        assert not page.evaluate(layout_faults), width


def test_a_match_without_runs_says_so(open_page, match, tmp_path):
    still = replace(match, positions=match.positions / 4, inferred=frozenset({"possession"}))
    write_report(still, tmp_path / "still.html")
    page = open_page(tmp_path / "still.html")
    expect(page.locator("#summary .notice")).to_contain_text("No off-ball run was found")
    section(page, "Data")
    expect(page.locator("#data")).to_contain_text("who has possession")
