"""The board in Chromium, as a coach uses it."""

from contextlib import contextmanager
from functools import partialmethod

import pytest
from playwright.sync_api import expect

from jaxfoot.report.board import serving
from jaxfoot.tactics import Moment
from tests.report.conftest import browser  # noqa: F401

WAIT = 120_000
expect.set_options(timeout=WAIT)


@pytest.fixture
def open_board(browser, bundled, moment, monkeypatch):  # noqa: F811
    """Opens the board at `moment`, and fails the test if the page throws or asks another host."""
    # One call of the sampler, but not the number that a drag has.
    monkeypatch.setattr("jaxfoot.report.board.questions.SAMPLES", 19)
    monkeypatch.setattr(Moment, "suggest_run", partialmethod(Moment.suggest_run, directions=4))

    @contextmanager
    def open_board(match, width, height, **options):
        faults = []
        with serving(match, port=0, model=bundled) as address:
            page = browser.new_page(viewport={"width": width, "height": height}, **options)
            page.set_default_timeout(WAIT)
            page.on("pageerror", faults.append)
            page.on(
                "request", lambda r: address in r.url or r.url[:4] != "http" or faults.append(r)
            )
            page.goto(f"{address}#period=1&time={match.time[moment.frame]}")
            expect(page.locator("#suggest")).to_be_enabled()
            yield page
            assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
            assert not page.locator("img").count()
            page.close()
        assert not faults

    return open_board


def centre(page, who):
    box = page.locator(f'#board .agent[data-id="{who}"]:visible').bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def settled(page):
    expect(page.locator("#threat")).to_have_attribute("data-samples", "19")
    return page.inner_text("#status"), page.inner_text("aside")


def test_with_mouse_and_keys_on_a_full_pitch(open_board, full, cast):
    with open_board(full, 1366, 768) as page:
        status, blank = page.locator("#status"), page.url
        expect(page.locator("aside")).to_contain_text("not proof of cause")
        expect(page.locator("#learnt")).to_contain_text("did not train")
        x, y = centre(page, cast[1])
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x + (400 if x < 500 else -400), y, steps=2)
        expect(status).to_contain_text("as far as is possible")
        assert page.locator("#board .average").count() == 21  # Before the button is let go.
        page.mouse.up()
        figures, drawn = settled(page), page.url
        assert "run=sprint" in drawn
        page.reload()
        assert settled(page) == figures

        before = centre(page, cast[2])
        page.keyboard.press(" ")
        expect(page.locator("#clock")).not_to_have_text("+0.0 s")
        page.locator("#scrub").fill("4")
        assert centre(page, cast[2]) != before
        page.locator("#board").focus()
        page.keyboard.press("Escape")
        assert centre(page, cast[2]) == before

        page.check("#shade")
        page.locator("#scrub").fill("2")
        expect(page.locator("#board image")).to_be_visible()
        page.uncheck("#shade")

        page.click("#reset")
        assert page.url == blank
        page.keyboard.press("Control+z")
        assert page.url == drawn
        page.locator("#board").focus()
        page.keyboard.press("Delete")
        page.keyboard.press("Shift+ArrowUp")
        expect(page).not_to_have_url(blank)
        expect(status).not_to_contain_text("as far as is possible")
        by_keys = page.url
        page.keyboard.press("s")
        expect(page).not_to_have_url(by_keys)
        expect(status).to_contain_text("onside")

        expect(page.locator("#passes")).to_be_enabled()
        page.select_option("#passes", index=2)
        expect(page.locator('[data-view="real"]')).to_have_attribute("aria-pressed", "true")
        expect(page.locator("#reset")).to_be_disabled()
        page.fill("#moment", "200:00")
        page.press("#moment", "Enter")
        expect(status).to_contain_text("Nothing is tracked")


def test_with_a_finger_on_a_broadcast(open_board, broadcast, cast):
    with open_board(broadcast, 820, 1180, has_touch=True, is_mobile=True) as page:
        assert page.locator("#board .agent.estimated:visible").count() > 2
        expect(page.locator("#unseen")).to_contain_text("estimated from earlier play")
        screen, (x, y) = page.context.new_cdp_session(page), centre(page, "ball")
        for kind, points in (
            ("touchStart", [{"x": x, "y": y}]),
            ("touchMove", [{"x": x + 20, "y": y + 30}]),
            ("touchMove", [{"x": x + 50, "y": y + 70}]),
            ("touchEnd", []),
        ):
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        assert "It comes off" in settled(page)[0]
        assert "pass=" in page.url
        assert page.evaluate("scrollY") == 0
        with page.expect_download() as download:
            page.select_option("#save", "png")
        assert download.value.path().read_bytes()[:4] == b"\x89PNG"
        time = page.url
        page.tap("#later")
        expect(page).not_to_have_url(time)
        page.tap("#undo")
        expect(page).to_have_url(time)
