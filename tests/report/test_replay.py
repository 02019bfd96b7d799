"""The replay, in a browser: it shows what its words say."""

import re
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

from jaxfoot.report.page import write_report
from jaxfoot.runs import measure_pull
from jaxfoot.runs.pull import origins, runners


def places(page, selector):
    """The (x, y) of each marker that is shown, in the match's sense of y."""
    moves = page.locator(f"#stage {selector}:visible").evaluate_all(
        "all => all.map((each) => each.getAttribute('transform'))"
    )
    numbers = [re.findall(r"-?[\d.]+(?:e-\d+)?", move)[:2] for move in moves]
    return np.array(numbers, float).reshape(-1, 2) * (1, -1)


def watch(page, run, view="play"):
    page.evaluate(f"location.hash = 'watch?run={run}&view={view}'")
    expect(page.locator("#run-facts")).to_have_text(re.compile(f"run {run}$"))


def seek(page, seconds):
    page.locator("#scrub").evaluate(
        "(slider, to) => { slider.value = to; slider.dispatchEvent(new Event('input')) }", seconds
    )


def test_playback_goes_on_from_where_it_is_and_stays_at_the_end(open_page, written):
    page = open_page(written[0], "watch")
    scrub, play = page.locator("#scrub"), page.locator("#play")
    expect(play).to_be_enabled()
    opening, end = float(scrub.input_value()), float(scrub.get_attribute("max"))
    play.press("Enter")
    play.press("Space")
    expect(play).to_have_text("Play")
    paused = float(scrub.input_value())
    assert opening <= paused < end
    scrub.press("ArrowLeft")
    assert float(scrub.input_value()) == pytest.approx(paused - 0.04, abs=1e-3)
    seek(page, end - 0.1)
    play.click()
    expect(play).to_have_text("Replay")
    assert float(scrub.input_value()) == pytest.approx(end, abs=1e-3)
    play.click()
    assert float(scrub.input_value()) < opening


def test_the_replay_shows_the_real_play_and_the_models_forecasts(
    open_page, written, match, bundled
):
    page, table = open_page(written[0]), written[1].runs.table
    run = table[table.forecast & (table.direction == -1)].head(1)
    origin, runner = origins(match, run), runners(match, run)
    watch(page, run.run.item())
    seek(page, 1.6)
    later = origin[0] + 20  # At 12.5 Hz.
    real = places(page, "g:has(> .halo)")
    np.testing.assert_allclose(real, -match.positions[later, runner - 1], atol=0.06)
    for task in bundled.tasks:
        page.check(f"#views [value={task}]")
        seek(page, 1.6)
        forecast = bundled.forecast_frames(match, origin, task)
        np.testing.assert_allclose(places(page, ".ghost"), -forecast.positions[:, 9], atol=0.06)
    page.check("#views [value=cmp2]")
    page.check("#all-ranges")
    seek(page, 1.6)
    radii = [float(region.get_attribute("r")) for region in page.locator("#stage .range").all()]
    expected = bundled.forecast_frames(match, origin, "cmp2").radius[:, 9]
    np.testing.assert_allclose(radii, expected, atol=0.06)

    seek(page, 99)
    expect(page.locator("#status")).to_contain_text("Forecast ended at")
    assert len(places(page, ".ghost")) == len(radii)
    page.check("#views [value=play]")
    expect(page.locator("#stage .ghost")).to_have_count(0)


def test_only_the_most_valuable_runs_have_futures_and_they_are_the_models(
    open_page, written, match, bundled
):
    page, table = open_page(written[0]), written[1].runs.table
    ranked = table[table.forecast].sort_values("value", ascending=False, kind="stable")
    assert ["futures" in views for views in ranked.views] == [n < 3 for n in range(len(ranked))]
    run = ranked.head(1)
    watch(page, run.run.item(), "futures")
    seek(page, 99)
    futures = bundled.forecast_frames(match, origins(match, run), samples=20)
    ends = futures.samples[np.isin(futures.who, (0, *runners(match, run))), :, -1].reshape(-1, 2)
    drawn = places(page, ".dot")
    np.testing.assert_allclose(drawn, ends * run.direction.item(), atol=0.07)
    chances = futures.next_receiver().set_index(["team", "player"]).probability
    count = round(20 * chances.get((run.team.item(), run.player.item()), 0))
    expect(page.locator("#explanation")).to_contain_text(f"next in {count or 'none'} of 20")
    watch(page, ranked.run.iloc[-1], "futures")
    expect(page.locator("#explanation")).to_contain_text("only for the most valuable")


def test_the_pass_to_a_run_and_the_best_pass_are_drawn(open_page, written):
    page, table = open_page(written[0]), written[1].runs.table
    run = table[table.received.eq(True).fillna(False)].nlargest(1, "value").iloc[0]
    watch(page, run.run)
    expect(page.locator("#explanation")).to_contain_text("Found: a pass reached the runner.")
    expect(page.locator("#explanation")).to_contain_text(f"{run.value:.1%}")
    assert len(places(page, "g:has(> .target)")) == 1
    seek(page, 99)
    assert page.locator("#stage .pass:not([d=''])").count()
    seek(page, -99)
    assert not len(places(page, "g:has(> .target)"))


def test_the_defence_is_the_runners_opponents_whoever_had_the_ball(
    open_page, written, match, tmp_path
):
    table = written[1].runs.table
    run = written[1].runs.take(table.index[table.forecast & (table.team == "home")][:1])
    theirs = replace(match, possession=np.ones_like(match.possession))
    write_report(theirs, tmp_path / "r.html", runs=run)
    page = open_page(tmp_path / "r.html", "watch")
    for view, team in (("cmp2", 1), ("cmp3", 0)):
        page.check(f"#views [value={view}]")
        ghosts = [int(each.get_attribute("data-id")) for each in page.locator(".ghost").all()]
        assert len(ghosts) == 11 and set(match.team[np.array(ghosts) - 1]) == {team}


def test_drawn_defenders_are_named_in_sight_and_with_an_arrow_on_top(open_page, written, match):
    page, pull = open_page(written[0]), measure_pull(match).strongest()
    page.set_viewport_size({"width": 390, "height": 844})
    shown = pull.assign(metres=pull.metres.round(1))
    # The strongest pull, the weakest that is named, and the strongest that is not.
    named, unnamed = shown[shown.metres >= 0.5], shown[shown.metres < 0.5]
    for run in named.sort_values("metres").iloc[[-1, 0]].itertuples():
        watch(page, run.run, "pull")
        finding = f"to draw {re.escape(run.player_name)} .* by {run.metres} m"
        expect(page.locator("#explanation")).to_contain_text(re.compile(finding))
        stage, ghost = page.locator("#stage").bounding_box(), page.locator(".ghost").first
        defender = page.locator(f".agent[data-id='{ghost.get_attribute('data-id')}']")
        arrow = page.locator("#stage .agent:last-child").locator(
            "xpath=following::*[@class='drawn']"
        )
        boxes = [part.first.bounding_box() for part in (arrow, ghost, defender)]
        assert np.hypot(boxes[0]["width"], boxes[0]["height"]) > 20
        for box in boxes:
            assert 0 <= box["x"] - stage["x"] <= stage["width"] - box["width"]
            assert 0 <= box["y"] - stage["y"] <= stage["height"] - box["height"]
    watch(page, unnamed.nlargest(1, "metres").run.item(), "pull")
    expect(page.locator("#explanation")).to_contain_text("draw nobody")


def test_a_broadcast_says_who_is_out_of_view_and_why_a_view_is_lacking(open_page, broadcast):
    page, table = open_page(broadcast[0]), broadcast[1].runs.table
    run = table[table.forecast & table.pull.isna()].iloc[0]
    watch(page, run.run, "pull")
    expect(page.locator("#views [value=pull]")).to_be_checked()
    expect(page.locator("#explanation")).to_contain_text("no pull: the runner or the defenders")
    expect(page.locator("[data-key=estimated]")).to_be_visible()
    labels = page.locator("#stage .agent:not(.ball) text").all_text_contents()
    assert len(set(labels)) == 22 and all(label.isdecimal() for label in labels)
    assert 0 < page.locator("#stage .agent.estimated").count() < 20
    said = set()
    for seconds in np.arange(-1.5, 4.5, 0.5):
        seek(page, seconds)
        status = page.locator("#status").inner_text().lower()
        assert ("ball out of view" in status) == page.locator(".agent.ball").is_hidden()
        assert ("runner" in status) == bool(page.locator(".agent.estimated + .agent.ball").count())
        said |= {word for word in ("ball", "runner") if word in status}
    assert said == {"ball", "runner"}


def test_each_team_keeps_its_colour_and_is_named_in_the_key(open_page, season):
    page, table = open_page(season[0]), season[1].runs.table
    colours = set()
    for run in table[table.replay.notna()].drop_duplicates(["match", "team"]).itertuples():
        watch(page, run.run)
        ours, theirs = page.locator("#sides > span").all()
        expect(ours).to_contain_text(f"{run.team_name} attack")
        runner = page.locator(".agent:has(+ .agent.ball)").get_attribute("style")
        colours |= {(run.team_name, runner)}
        colours |= {(theirs.inner_text(), theirs.locator(".badge").get_attribute("style"))}
    assert len(colours) == len(dict(colours)) == len(set(dict(colours).values())) == 3
