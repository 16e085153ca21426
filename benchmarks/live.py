"""The app in Chromium: frames per second, the wait after a slider moves, and memory.

python -m benchmarks.live [--panels]
"""

import argparse
import threading
from contextlib import suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psutil
from playwright.sync_api import Browser, Page

from benchmarks.common import report
from benchmarks.training import bare_seconds
from gdvm.training.recipe import Recipe
from tests.harness.browser import NO_TRAINING_AHEAD, chromium, drag, new_page, play_to_end
from tests.harness.server import STREAMLIT_RUN, Server, serve

SECONDS = 8
FOUR_ARMS = "arms=cnn,cnn:label_smoothing=0.1,pull,gdvm"

# Both sides count the screen refreshes at which all panels show something new.
COUNT_FRAMES = """async ([seconds, plotly]) => {
  let [shown, count, drawn] = [null, 0, null];
  document.addEventListener("gdvm-drawn", (event) => (drawn = event.detail.transport.position));
  const titles = () => [...document.querySelectorAll(".gtitle")].map((title) => title.textContent);
  const began = performance.now();
  while (performance.now() - began < 1000 * seconds) {
    await new Promise(requestAnimationFrame);
    const now = plotly ? titles()[1] : drawn;
    if (now && now !== shown) [shown, count] = [now, count + 1];
  }
  return (1000 * count) / (performance.now() - began);
}"""

# From the release to the new run's first drawn frame, and to its first trained frame's arrival.
TIME_RELEASE = """(view) => {
  const before = view.dataset.run;
  let released, first;
  addEventListener("pointerup", (event) => (released ??= event.timeStamp), true);
  window.waits = new Promise((resolve) =>
    document.addEventListener("gdvm-drawn", ({ detail: { reel } }) => {
      if (reel.run.id === before) return;
      first ??= performance.now() - released;
      if (reel.frames.length > 1) resolve([first / 1000, (performance.now() - released) / 1000]);
    }),
  );
}"""


class MemoryPeak(threading.Thread):
    """The largest sum of resident memory, which counts shared libraries once per process."""

    def __init__(self, server: Server) -> None:
        super().__init__(daemon=True)
        self._server, self.bytes = server, 0
        self.done = threading.Event()
        self.start()

    def run(self) -> None:
        while not self.done.wait(0.25):
            with suppress(psutil.Error):
                processes = (self._server.process, *self._server.workers())
                self.bytes = max(self.bytes, sum(p.memory_info().rss for p in processes))


def wait_until_trained(page: Page) -> None:
    page.get_by_text("· trained").wait_for(timeout=120_000)


def frame_rate(page: Page, address: str) -> float:
    page.goto(address)
    wait_until_trained(page)
    page.get_by_label("Restart").click()
    return float(page.evaluate(COUNT_FRAMES, [SECONDS, False]))


def slider_waits(page: Page, name: str, stops: list[int]) -> float:
    """The median wait in epochs. Each drag is to new settings, while the run before is playing."""
    recipe, waits = Recipe(), []
    for stop in stops:
        wait_until_trained(page)
        page.get_by_label("Frame", exact=True).fill("1")  # Paused, so that the machine is idle.
        epoch = bare_seconds(recipe) / recipe.epochs
        page.get_by_label("Restart").click()
        drag(page, name, stop)
        page.wait_for_timeout(200)
        page.locator(".live").evaluate(TIME_RELEASE)
        page.mouse.up()
        waits.append((epoch, *page.evaluate("window.waits")))
    epoch, first, trained = map(median, zip(*waits, strict=True))
    print(
        f"{name}: first frame {first:.3f} s, first trained one {trained:.3f} s, epoch {epoch:.3f} s"
    )
    return float(first / epoch)


def plotly_rate(browser: Browser, home: Path, run: str) -> float:
    """Plotly's best frame rate, over SVG and WebGL and several refresh intervals."""
    script = (*STREAMLIT_RUN, "benchmarks/plotly_baseline.py", "--server.port")
    rates = []
    with serve(home, script) as server:
        for trace in ("svg", "webgl"):
            for every in (0.1, 0.25, 0.5):
                page = new_page(browser)
                page.goto(f"{server.url}/?run={run}&trace={trace}&every={every}")
                page.wait_for_function("document.querySelector('.gtitle')", timeout=120_000)
                page.wait_for_timeout(2000)
                rates.append(float(page.evaluate(COUNT_FRAMES, [SECONDS, True])))
                print(f"st.plotly_chart, {trace}, every {every} s: {rates[-1]:.2f} frames/s")
                page.close()
    return max(rates)


def peak_memory(page: Page, server: Server) -> int:
    """Train the largest network and three 128-D arms, then compute their t-SNE and UMAP."""
    peak = MemoryPeak(server)
    page.goto(f"{server.url}/?gsnn=true&network=paper-mnist&epochs=3")
    play_to_end(page)
    page.goto(f"{server.url}/?gsnn=true&latent_dim=128&n_train=3000")
    play_to_end(page)
    for method in ("tsne", "umap"):
        page.goto(f"{server.url}/explore?method={method}")
        page.get_by_text("Cluster sizes").nth(2).wait_for(timeout=300_000)
    peak.done.set()
    return peak.bytes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--panels", action="store_true", help="only four panels against two")
    only_panels = parser.parse_args().panels
    with TemporaryDirectory() as folder, chromium() as browser:
        # As on a new install, UMAP has to compile, which is when it needs the most memory.
        with serve(Path(folder), env={"NUMBA_CACHE_DIR": folder}) as server:
            page = new_page(browser)
            page.add_init_script(NO_TRAINING_AHEAD)
            four = frame_rate(page, f"{server.url}/?{FOUR_ARMS}&live=true")
            live = frame_rate(page, f"{server.url}/?live=true")
            print(f"frames a second: {live:.1f} with two panels, {four:.1f} with four")
            keeps_up = report("four panels ÷ two, frames per second", four / live, least=0.5)
            if only_panels:
                return int(not keeps_up)
            run = page.locator(".live").get_attribute("data-run") or ""
            waits = [
                slider_waits(page, "lab-beta", [14, 8, 15, 7, 13, 6, 12, 5, 10]),
                slider_waits(page, "lab-latent_dim", [3, 6, 2, 7, 4, 8, 5]),
            ]
            memory = peak_memory(page, server)
            page.close()
        baseline = plotly_rate(browser, Path(folder), run)
    met = [
        keeps_up,
        report("live view, frames per second", live, least=30),
        report("live view ÷ st.plotly_chart", live / baseline, least=15),
        report("β: release to first frame, epochs", waits[0], most=3),
        report("dimension: release to first frame, epochs", waits[1], most=3),
        report("server and workers, GB", memory / 1e9, most=2),
    ]
    return int(not all(met))


if __name__ == "__main__":
    raise SystemExit(main())
