"""Training ahead, in Chromium: what ten idle seconds give, and what a slider loses by it."""

import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from playwright.sync_api import Page

from benchmarks.common import report
from gdvm.runs.shelf import Shelf
from gdvm.runs.store import Store
from gdvm.spec.recipe import DEFAULTS, SETTINGS
from tests.harness.browser import chromium, drag, new_page
from tests.harness.server import serve

IDLE_SECONDS = 10
STOPS = list(SETTINGS["beta"].stops)
# No two are neighbours, so each has to be trained when it is asked for.
FAR_STOPS = [(7, 15), (4, 20)]

# From the release to the arrival of the new run's first trained frame, and of its last.
TIME_RELEASE = """() => {
  const before = view.reel.run.id;
  let released, trained;
  addEventListener("pointerup", (event) => (released ??= event.timeStamp), true);
  window.waits = new Promise((resolve) => {
    const timer = setInterval(() => {
      const { run, frames, complete } = view.next?.reel ?? view.reel;
      if (run.id === before) return;
      const seconds = (performance.now() - released) / 1000;
      if (frames.length > 1) trained ??= seconds;
      if (complete) clearInterval(timer), resolve([trained, seconds]);
    }, 5);
  });
}"""


class Wait(NamedTuple):
    first: float
    whole: float
    stored: float
    """The share of the run's frames that were there when the slider was let go."""


def move(page: Page, store: Store, stop: int, idle: float, *, playing: bool = False) -> Wait:
    """Let go of β at this stop after `idle` seconds. Playing takes much of a core."""
    began = time.monotonic()
    if not playing:
        page.evaluate("view.transport.playing = false")
    page.wait_for_timeout(1000 * max(0, idle - 1))
    drag(page, "lab-beta", stop)
    page.evaluate(TIME_RELEASE)
    page.wait_for_timeout(1000 * max(0, idle - (time.monotonic() - began)))
    counts = {arm.id: store.frame_count(arm) for arm in map(store.arm, store.arm_ids())}
    page.mouse.up()
    first, whole = page.evaluate("window.waits")
    run = store.run(page.evaluate("(view.next?.reel ?? view.reel).run.id"))
    stored = min(counts.get(arm.id, 0) / len(arm.steps) for arm in run.arms)
    print(
        f"β {STOPS[stop]:g} after {idle:g} s {'playing' if playing else 'paused'}: "
        f"{stored:.0%} stored, "
        f"first trained frame {first:.2f} s, whole run {whole:.2f} s"
    )
    return Wait(first, whole, stored)


def main() -> int:
    with TemporaryDirectory() as folder, chromium() as browser:
        with serve(Path(folder), env={"GDVM_WARM_UP": "1"}) as server:
            store, page = Store(server.home), new_page(browser)
            page.set_default_timeout(300_000)
            page.goto(server.url)
            page.wait_for_function("window.view?.reel?.complete")
            while not store.arm_ids():  # The workers are not idle until they have started.
                page.wait_for_timeout(100)
            recorded = move(page, store, STOPS.index(DEFAULTS["beta"]) + 1, IDLE_SECONDS)
            busy, quiet, nearby = [], [], []
            for (while_ahead, after_it), playing in zip(FAR_STOPS, (False, True), strict=True):
                busy.append(move(page, store, while_ahead, 1.5))
                quiet.append(move(page, store, after_it, IDLE_SECONDS))
                nearby.append(move(page, store, after_it + 1, IDLE_SECONDS, playing=playing))
            page.close()
        listed = len(Shelf(store).entries())
    (live, played), usual = nearby, median(wait.whole for wait in quiet)
    first_delay = median(wait.first for wait in busy) - median(wait.first for wait in quiet)
    met = [
        report("from a live run: share of the next stop's run stored", live.stored, least=1),
        report("its wait for the whole run ÷ an untrained stop's", live.whole / usual, most=0.2),
        report("the share stored if the page plays meanwhile", played.stored, least=1),
        report("from the recording: share stored", recorded.stored, least=1),
        report("its wait ÷ an untrained stop's", recorded.whole / usual, most=0.2),
        report("delay of a first frame by training ahead ÷ a run", first_delay / usual, most=0.05),
        report("runs listed that nobody asked for", listed - 3 * len(FAR_STOPS) - 1, most=0),
    ]
    return int(not all(met))


if __name__ == "__main__":
    raise SystemExit(main())
