import os
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import jaxfoot
from bench.accuracy.gaps_camera import filmed
from jaxfoot.report.page import write_report
from jaxfoot.synthetic import simulate

HOSTILE = ("</script><script>document.title='run'</script>", "=1+1", '<img src=x onerror="a()">')


@pytest.fixture(scope="session", autouse=True)
def few_futures():
    """Sampling is slow where XLA does not optimise, and three runs show as much as twenty."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("jaxfoot.report.contents.SAMPLED_RUNS", 3)
        yield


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


@pytest.fixture(scope="session")
def season(tmp_path_factory):
    """The report on three matches in a ring of three teams, with too few replays for all runs."""
    teams = ["Borussia Mönchengladbach", "Wolverhampton Wanderers", "Ajax"]
    matches = [
        replace(
            simulate(302 + n, 3, 12.5).match,
            name=f"2026_league_tracking_export_round_{n}_final",
            team_names=(teams[n], teams[(n + 1) % 3]),
        )
        for n in range(3)
    ]
    path = tmp_path_factory.mktemp("season") / "season.html"
    return path, write_report(matches, path, model=jaxfoot.load("velocity"), replays=30)


@pytest.fixture(scope="session")
def broadcast(tmp_path_factory):
    """The report on a filmed match with long identifiers, whose ball is lost for 2 s in 6."""
    match = filmed(simulate(5, minutes=8, frame_rate=10).match)
    players = [
        replace(player, id=str(8800 + 7 * n), name=None, number=None)
        for n, player in enumerate(match.players)
    ]
    ball = np.where(match.time[:, None] % 6 < 2, np.nan, match.ball)
    match = replace(match, players=tuple(players), ball=ball)
    path = tmp_path_factory.mktemp("broadcast") / "broadcast.html"
    return path, write_report(match, path, types=2)


@pytest.fixture(scope="session")
def layout_faults():
    """A script that lists what is clipped, broken, too small or off the screen."""
    return Path(__file__).with_name("layout_faults.js").read_text("utf-8")


@pytest.fixture(scope="session")
def screens():
    return [(390, 844), (844, 390), (820, 1180), (1366, 650)]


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

    def open_page(path, address="", **options):
        page = browser.new_page(viewport={"width": 1600, "height": 1000}, **options)
        pages.append(page)
        page.on("pageerror", faults.append)
        page.on("console", lambda message: faults.append(message.text))
        own = path.as_uri(), "data:"
        page.on("request", lambda request: request.url.startswith(own) or faults.append(request))
        page.goto(f"{path.as_uri()}#{address}")
        if options.get("java_script_enabled", True):
            page.locator("section.current").wait_for()
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not faults
