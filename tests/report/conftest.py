import os
import shutil
from dataclasses import replace

import pytest

from jaxfoot.report.page import write_report
from jaxfoot.synthetic import simulate

HOSTILE = ("</script><script>document.title='run'</script>", "=1+1", '<img src=x onerror="a()">')


@pytest.fixture(scope="session")
def simulation():
    return simulate(seed=301, minutes=8, frame_rate=12.5)


@pytest.fixture(scope="session")
def match(simulation):
    """Eight simulated minutes, in which teams and players have names that look like code."""
    players = simulation.match.players
    named = [replace(p, name=f"{HOSTILE[n % 3]} {n}") for n, p in enumerate(players)]
    return replace(
        simulation.match, players=tuple(named), team_names=HOSTILE[:2], notes=HOSTILE[2:]
    )


@pytest.fixture(scope="session")
def written(match, tmp_path_factory):
    """The report on `match`: its path and its contents."""
    path = tmp_path_factory.mktemp("report") / "report.html"
    return path, write_report(match, path)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("chromium is not on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@pytest.fixture
def open_page(browser):
    """Opens a report, and fails the test if it logs an error or asks for anything but itself."""
    faults, pages = [], []

    def open_page(path, width=1440, **options):
        page = browser.new_page(viewport={"width": width, "height": 1000}, **options)
        pages.append(page)
        page.on("pageerror", faults.append)
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda request: request.url == path.as_uri() or faults.append(request))
        page.goto(path.as_uri())
        page.locator("#loading").wait_for(state="detached")
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not faults
