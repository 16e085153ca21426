"""The plane and the histograms at 64 dimensions: their cost, and the frame rate with them."""

import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Page
from threadpoolctl import threadpool_limits

from benchmarks.common import report
from benchmarks.live import COUNT_FRAMES, FOUR_ARMS, wait_until_trained
from gdvm.runs import training_job
from gdvm.runs.arm import Arm
from gdvm.runs.store import Store
from gdvm.training import devices
from gdvm.views import class_planes, histograms, points
from gdvm.views.lab_link import LabLink
from tests.harness.browser import NO_TRAINING_AHEAD, chromium, new_page
from tests.harness.server import serve

DIMENSIONS = 64
ROUNDS, SECONDS = 3, 5
# The plane has fewer points to draw, so the histograms are also timed over the PCA.
CASES = (("plane", True), ("pca", True), ("pca", False))

# The view to compare with is the PCA alone. Frames keep their histograms under another name.
SET_HISTOGRAMS = """(shown) => {
  for (const arm of view.reel.frames.flatMap(({ arms }) => arms)) {
    arm.histograms ??= { distances: arm.distances, klByDimension: arm.klByDimension };
    Object.assign(arm, shown ? arm.histograms : { distances: null, klByDimension: null });
  }
}"""


def cost(store: Store, arm: Arm) -> float:
    """The server's time for all the arm's planes and histograms, over the time of its training."""
    began = time.process_time()
    for _ in training_job.train(store, arm):
        pass
    training = time.process_time() - began
    held_out, frames = points.of(arm), [store.frame(arm, step) for step in arm.steps]
    began = time.process_time()
    planes = class_planes.of(held_out)
    assert planes
    histograms.draw(held_out, frames[0])
    preparing, began = time.process_time() - began, time.process_time()
    for frame in frames:
        planes.draw(frame)
        histograms.draw(held_out, frame)
    drawing = time.process_time() - began
    print(
        f"{arm.name}: training {training:.2f} s, planes and histograms {drawing:.3f} s; "
        f"{preparing:.3f} s once for the data set"
    )
    return drawing / training


def frame_rate(page: Page, view: str, with_histograms: bool) -> float:
    page.get_by_label("Projection").select_option(view)
    page.evaluate(SET_HISTOGRAMS, with_histograms)
    page.get_by_label("Restart").click()
    return float(page.evaluate(COUNT_FRAMES, [SECONDS, False]))


def main() -> int:
    link = LabLink()
    comparison = link.comparison(link.require({"latent_dim": DIMENSIONS}))
    with TemporaryDirectory() as folder:
        store, device = Store(Path(folder)), devices.choose(training_job.warm_up(), "cpu")
        with threadpool_limits(1):
            costs = [cost(store, arm) for arm in store.add_run(comparison, device).arms]
        with chromium() as browser, serve(store.root, env={"GDVM_DEVICE": "cpu"}) as server:
            page = new_page(browser)
            page.add_init_script(NO_TRAINING_AHEAD)
            page.goto(f"{server.url}/?{FOUR_ARMS}&latent_dim={DIMENSIONS}&live=true")
            wait_until_trained(page)
            page.wait_for_function("view.reel.complete")
            rates = [[frame_rate(page, *case) for case in CASES] for _ in range(ROUNDS)]
    plane, pca, usual = map(median, zip(*rates, strict=True))
    print(
        f"frames a second in four panels: plane {plane:.1f}, PCA {pca:.1f}, PCA alone {usual:.1f}"
    )
    met = [
        report("planes and histograms ÷ the arm's training", max(costs), most=0.1),
        report(
            "frames a second with histograms ÷ the PCA's alone", min(plane, pca) / usual, least=0.9
        ),
    ]
    return int(not all(met))


if __name__ == "__main__":
    raise SystemExit(main())
