"""`python -m bench board MATCH`: what a coach waits for on the board, in Chromium.

The command runs as a process of its own. A time runs from a pointer's event to the frame after the
one that shows its response. It needs the `dev` extra, and `chromium` on the path.
"""

import argparse
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter
from typing import Any

import numpy as np

# A step is one movement and its picture. A sweep moves in every frame for a third of a second, and
# is timed from its last movement, which may have to wait for an answer that is under way.
DRAG = """async ([x, y, count, moves]) => {
  const board = document.getElementById("board");
  const frame = () => new Promise(requestAnimationFrame);
  const [times, plainFetch] = [[], window.fetch];
  let [asked, answered, wake] = [0, 0, undefined];
  window.fetch = (...request) => (asked++, plainFetch(...request));
  const watcher = new MutationObserver(() => (answered++, setTimeout(wake)));
  watcher.observe(document.getElementById("threat"), { childList: true });
  for (let turn = 0, angle = 0; turn < count; turn++) {
    let start;
    for (let move = 0; move < moves; move++) {
      await frame();
      angle += 0.05;
      start = performance.now();
      const at = { clientX: x + 90 * Math.cos(angle), clientY: y + 60 * Math.sin(angle) };
      board.dispatchEvent(new PointerEvent("pointermove", { pointerId: 1, ...at }));
    }
    do await new Promise((resolve) => (wake = resolve));
    while (answered < asked);
    await frame();
    await new Promise(setTimeout);
    times.push(performance.now() - start);
  }
  watcher.disconnect();
  window.fetch = plainFetch;
  return times;
}"""
SETTLED = '#threat[data-samples="100"]'


@contextmanager
def started(match: str) -> Iterator[str]:
    """The address of a running `jaxfoot board`."""
    command = [sys.executable, "-m", "jaxfoot", "board", match, "--port", "0", "--no-open"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        assert server.stdout is not None
        try:
            yield next(word for word in server.stdout.readline().split() if word.startswith("http"))
        finally:
            server.terminate()


def timings(page: Any, drags: int) -> Iterator[tuple[str, list[float]]]:
    """Each kind of wait, in milliseconds, on a page that has just been opened."""

    def waited(action: Any, selector: str) -> float:
        start = perf_counter()
        action()
        page.wait_for_selector(selector, state="attached")
        return 1000 * (perf_counter() - start)

    page.wait_for_selector("#passes:not(:has-text('Finding'))")
    page.wait_for_selector("#suggest:enabled")
    marker = page.locator("#board .agent:not(.ball, .keeper, .estimated):visible").last
    page.select_option("#player", marker.get_attribute("data-id"))
    box = marker.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 90, y)
    page.wait_for_selector('#threat[data-samples="20"]')
    yield "a step of a drag", page.evaluate(DRAG, [x, y, drags, 1])
    yield "the end of a sweep", page.evaluate(DRAG, [x, y, max(drags // 5, 1), 20])
    yield "exact figures, on letting go", [waited(page.mouse.up, SETTLED)]
    page.click("#reset")
    yield "a suggestion", [waited(lambda: page.click("#suggest"), f"{SETTLED}, .problem")]


def main(arguments: list[str]) -> None:
    from playwright.sync_api import sync_playwright

    parser = argparse.ArgumentParser("python -m bench board", description=__doc__)
    parser.add_argument("match")
    parser.add_argument("--drags", type=int, default=100)
    given, start = parser.parse_args(arguments), perf_counter()
    with started(given.match) as address:
        print(f"{'start':<30}{perf_counter() - start:.1f} s")
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            page.set_default_timeout(120_000)
            page.goto(address)
            for name, times in timings(page, given.drags):
                slow = f", 95% within {np.quantile(times, 0.95):.0f} ms" * (len(times) > 1)
                print(f"{name:<30}{np.median(times):.0f} ms{slow}", flush=True)
