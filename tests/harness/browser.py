"""A real browser, and what a person does in it, for the benchmarks and the browser tests."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, Page, ViewportSize, sync_playwright

from tests.harness.markup import IDLE, control

SCREEN: ViewportSize = {"width": 1366, "height": 768}
_THUMB = 14
_AT_END = """() => {
  const { reel, next, change, transport } = window.view ?? {};
  return reel?.complete && !reel.failed && !next && !change && transport.atEnd;
}"""
# Each view announces itself whenever it has drawn. What it drew is read from there.
WATCH = "addEventListener('gdvm-drawn', (event) => (window.view = event.detail))"
# For timing settings that are not trained yet, on a machine that is otherwise idle.
NO_TRAINING_AHEAD = """{
  const ask = fetch;
  window.fetch = (address, options) =>
    String(address).includes("/api/ahead?") ? Promise.reject() : ask(address, options);
}"""


def _find_chromium() -> str | None:
    """The path of the machine's Chromium. Without one, Playwright starts its own."""
    # The headless shell is the same engine without the cost of a browser's windows.
    known = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    names = (os.environ.get("GDVM_CHROMIUM", ""), *known)
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium(*flags: str) -> Iterator[Browser]:
    with sync_playwright() as playwright:
        quiet = ["--disable-gpu", "--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=_find_chromium(), args=[*quiet, *flags])


def new_page(browser: Browser) -> Page:
    page = browser.new_page(viewport=SCREEN)
    page.add_init_script(WATCH)
    return page


def drag(page: Page, name: str, stop: int) -> None:
    """Drag one of the Lab's main sliders to the stop with this index, and leave the button down."""
    slider = control(page, name).locator("input")
    slider.scroll_into_view_if_needed()
    last, now = int(slider.get_attribute("max") or 1), int(slider.input_value())
    box = slider.bounding_box()
    assert box
    left, span, y = box["x"] + _THUMB / 2, box["width"] - _THUMB, box["y"] + box["height"] / 2
    page.mouse.move(left + span * now / last, y)
    page.mouse.down()
    page.mouse.move(left + span * stop / last, y, steps=4)


def touch(page: Page, *path: tuple[float, float]) -> None:
    """Put a finger down, move it along the path, and lift it."""
    session = page.context.new_cdp_session(page)
    for index, (x, y) in enumerate(path):
        kind = "touchMove" if index else "touchStart"
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def play_to_end(page: Page) -> None:
    page.get_by_label("Speed").select_option("8")
    page.locator("footer.final").last.wait_for(timeout=120_000)
    # The first to end may be another arm, or the run that this one replaces.
    page.wait_for_function(_AT_END, timeout=120_000, polling=50)


def idle(page: Page) -> None:
    """Wait until the rerun is over: till then, parts of the page before may still be there."""
    page.locator(IDLE).wait_for()
