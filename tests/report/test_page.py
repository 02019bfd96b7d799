import csv
import re
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

from bench.accuracy.gaps_camera import filmed
from jaxfoot import load
from jaxfoot.report.page import write_report
from jaxfoot.runs import measure_pull
from jaxfoot.runs.pull import origins, runners
from jaxfoot.synthetic import simulate


def column(page, number):
    return page.locator(f"#runs td:nth-child({number})").all_inner_texts()


def places(page, selector):
    """The (x, y) of each shown group that holds the selector, in the match's sense of y."""
    groups = page.locator(f"#stage g:has(> {selector}):visible").all()
    moves = [
        re.findall(r"-?[\d.]+(?:e-\d+)?", group.get_attribute("transform")) for group in groups
    ]
    return np.array(moves, float) * (1, -1)


def watch_row(page, row):
    page.get_by_role("button", name="Clear").click()
    page.locator("#runs tbody tr").nth(row).click()
    expect(page.locator("#play")).to_have_text("Pause")


def test_team_cards_count_the_runs_and_lead_to_them(open_page, written):
    page, table = open_page(written[0]), written[1].runs.table
    for card, team in zip(page.locator(".team").all(), ("home", "away"), strict=True):
        expect(card.locator(".figures b").first).to_have_text(str((table.team == team).sum()))
    counts = table[table.team == "away"]["name"].value_counts()
    page.locator(".team").last.locator(".bar").first.click()
    expect(page.locator("#count")).to_contain_text(f"of {counts.max()} run")
    (name,) = set(column(page, 3))
    assert counts[name.lower()] == counts.max()


def test_players_and_types_lead_to_their_runs(open_page, written):
    page, table = open_page(written[0]), written[1].runs.table
    page.get_by_role("button", name="Watch the runs of").first.click()
    (name,) = set(column(page, 2))
    assert len(column(page, 2)) == (table.player_name == name).sum()
    assert len(column(page, 2)) == table.player_name.value_counts().max()
    page.locator(".kind").nth(1).click()
    expect(page.locator("#count")).to_contain_text(f"of {(table['type'] == 1).sum()} run")
    expect(page.locator("#run-facts")).to_contain_text("type 1")


def test_sorting_paging_and_filters_that_leave_nothing(open_page, written):
    page, table = open_page(written[0]), written[1].runs.table
    page.locator("th[data-sort=distance] button").click()
    longest = table.distance.sort_values(ascending=False).to_numpy()
    np.testing.assert_allclose(np.array(column(page, 4), float), longest[:15], atol=0.5)
    page.get_by_label("Next page").click()
    assert float(column(page, 4)[0]) == pytest.approx(longest[15], abs=0.5)
    page.locator("th[data-sort=distance] button").click()
    assert float(column(page, 4)[0]) == pytest.approx(longest[-1], abs=0.5)

    rarest = table["name"].value_counts().idxmin()
    other_type = min(set(table["type"]) - set(table["type"][table["name"] == rarest]))
    page.select_option("[name=kind]", rarest.capitalize())
    page.select_option("[name=type]", str(other_type))
    expect(page.locator("#count")).to_have_text("No run fits these filters.")
    expect(page.locator("#play")).to_be_disabled()
    page.get_by_role("button", name="Clear").click()
    expect(page.locator("#count")).to_contain_text(f"of {len(table)} runs")


def test_a_replay_plays_pauses_and_scrubs_by_keyboard(open_page, written):
    page = open_page(written[0])
    scrub, play = page.locator("#scrub"), page.locator("#play")
    scrub.press("Home")
    first, start = scrub.input_value(), places(page, ".halo")
    play.press("Enter")
    expect(scrub).not_to_have_value(first)
    play.press("Space")
    expect(play).to_have_text("Play")
    paused = float(scrub.input_value())
    page.wait_for_timeout(150)
    scrub.press("ArrowRight")
    assert float(scrub.input_value()) == paused + 0.25
    scrub.press("End")
    assert np.linalg.norm(places(page, ".halo") - start) > 5
    page.locator("[value=off]").focus()
    page.keyboard.press("ArrowRight")
    expect(page.locator("#explanation")).to_contain_text("expected everyone")


def test_the_replay_shows_the_real_play_and_the_models_forecasts(
    open_page, written, match, bundled
):
    page, runs = open_page(written[0]), written[1].runs
    table = runs.table.head(15)
    row = table[table.forecast & (table.direction == -1)].index[0]
    run = runs.take([row])
    origin, runner = origins(match, run.table), runners(match, run.table)
    watch_row(page, row)
    page.locator("#scrub").fill("10")
    later = origin[0] + 20  # Ten steps of 0.16 s at 12.5 Hz.
    np.testing.assert_allclose(
        places(page, ".halo"), -match.positions[later, runner - 1], atol=0.06
    )
    for task in bundled.tasks:
        page.check(f"[value={task}]")
        forecast = bundled.forecast_frames(match, origin, task)
        np.testing.assert_allclose(places(page, ".ghost"), -forecast.positions[:, 9], atol=0.06)
    page.check("[value=cmp2]")
    page.check("#all-ranges")
    radii = [float(region.get_attribute("r")) for region in page.locator("#stage .range").all()]
    expected = bundled.forecast_frames(match, origin, "cmp2").radius[:, 9]
    np.testing.assert_allclose(radii, expected, atol=0.06)
    page.check("[value=off]")
    expect(page.locator("#stage .ghost")).to_have_count(0)


def test_the_most_drawn_defender_is_named(open_page, written, match):
    page = open_page(written[0])
    page.locator("th[data-sort=pull] button").click()
    watch_row(page, 0)
    most = measure_pull(match).table.nlargest(1, "metres").iloc[0]
    expect(page.locator("#explanation")).to_contain_text(f"to draw {most.player_name} by")
    assert float(column(page, 6)[0].removesuffix(" m")) == pytest.approx(most.metres, abs=0.06)


def test_names_stay_text_in_the_page_and_its_csv(open_page, written, match):
    page, table = open_page(written[0]), written[1].runs.table
    expect(page.locator("h1")).to_have_text(" v ".join(match.team_names))
    expect(page.locator("#data")).to_contain_text(match.notes[0])
    assert page.locator("script").count() == 3 and page.locator("img").count() == 0
    with page.expect_download() as download:
        page.get_by_role("button", name="Save CSV").click()
    with open(download.value.path(), encoding="utf-8-sig", newline="") as file:
        saved = [row["player"] for row in csv.DictReader(file)]
    assert saved == ["'" * name.startswith("=") + name for name in table.player_name]
    assert any(name.startswith("'=1+1") for name in saved)


@pytest.mark.parametrize("width", [390, 768, 1024])
def test_a_small_screen_needs_no_sideways_scrolling(open_page, written, width):
    page = open_page(written[0], width, has_touch=True)
    page.locator("#runs tbody tr").first.tap()
    expect(page.locator("#play")).to_have_text("Pause")
    expect(page.locator("#stage")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_a_season_says_which_replays_it_left_out(open_page, tmp_path):
    matches = [simulate(seed, 3, 12.5).match for seed in (302, 303, 304)]
    table = write_report(matches, tmp_path / "season.html", replays=6).runs.table
    assert table.groupby("match").replay.count().tolist() == [2, 2, 2]
    page = open_page(tmp_path / "season.html")
    expect(page.locator("#left-out")).to_contain_text(f"{len(table) - 6} replays of {len(table)}")
    page.select_option("[name=has]", "replay")
    page.select_option("[name=match]", label="simulated-303")
    expect(page.locator("#count")).to_contain_text("of 2 runs")
    page.get_by_role("button", name="Clear").click()
    page.locator("#runs tbody tr", has_not_text="▶").first.click()
    expect(page.locator("#explanation")).to_contain_text("left out")
    expect(page.locator("#play")).to_be_disabled()


def test_a_match_without_runs_says_so(open_page, match, tmp_path):
    still = replace(match, positions=match.positions / 4, inferred=frozenset({"possession"}))
    write_report(still, tmp_path / "still.html")
    page = open_page(tmp_path / "still.html")
    expect(page.locator("#teams .notice")).to_contain_text("No off-ball run was found")
    expect(page.locator(".team")).to_have_count(2)
    expect(page.locator("#data")).to_contain_text("Possession")


def test_players_out_of_view_are_drawn_as_estimates(open_page, tmp_path):
    match = filmed(simulate(5, minutes=8, frame_rate=10).match)
    write_report(match, tmp_path / "page.html", model=load("velocity"), types=2, pull=False)
    page = open_page(tmp_path / "page.html")
    watch_row(page, 0)
    expect(page.locator("#estimated-key")).to_be_visible()
    assert page.locator("#stage .agent:not(.ball)").count() == 22
    assert 0 < page.locator("#stage .agent.estimated").count() < 20
