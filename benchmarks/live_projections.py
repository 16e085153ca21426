"""The Lab's live t-SNE at 64 dimensions: its cost, its truth, its steadiness and its first picture.

Then whether the page goes on playing while UMAP compiles.
"""

import time
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Page
from scipy.spatial import procrustes
from sklearn.manifold import trustworthiness
from threadpoolctl import threadpool_limits

from benchmarks.common import report
from benchmarks.live import COUNT_FRAMES, wait_until_trained
from gdvm.analysis.embeddings import embed
from gdvm.analysis.projection import Settings, project
from gdvm.runs import live_projection_job, live_projections, training_job
from gdvm.runs.arm import Arm
from gdvm.runs.store import Store
from gdvm.spec.recipe import SETTINGS
from gdvm.training import devices
from gdvm.views.lab_link import LabLink
from tests.harness.browser import NO_TRAINING_AHEAD, chromium, drag, new_page
from tests.harness.server import serve

DIMENSIONS = 64
LATE = 8  # Frames: the last third of the epochs.
ROUNDS = 4

# From the release to the new run's first picture, and to the first with the chosen projection.
TIME_RELEASE = """(method) => {
  const before = view.reel.run.id;
  let released, first;
  addEventListener("pointerup", (event) => (released ??= event.timeStamp), true);
  window.waits = new Promise((resolve) =>
    addEventListener("gdvm-drawn", ({ detail: { reel, panels } }) => {
      if (reel.run.id === before) return;
      const seconds = (performance.now() - released) / 1000;
      first ??= seconds;
      const isChosen = ({ scatter }) => scatter.scene.method === method;
      if (panels.list.every(isChosen)) resolve([first, seconds]);
    }),
  );
}"""


def follow(store: Store, arm: Arm) -> tuple[float, float, float]:
    """The projections' cost over the training's, their lost trustworthiness and late disparity."""
    began = time.process_time()
    for _ in training_job.train(store, arm):
        pass
    trained, began = time.process_time() - began, time.process_time()
    for _ in live_projection_job.follow(store, arm, "tsne"):
        pass
    mapped = time.process_time() - began
    projections, mu = live_projections.read(store, arm, "tsne"), store.frame(arm, arm.steps[-1]).mu
    fresh = project(mu, Settings(), embed, lambda *_: None).xy
    ours, best = (trustworthiness(mu, xy, n_neighbors=10) for xy in (projections[-1], fresh))
    disparities = [procrustes(*pair)[2] for pair in pairwise(projections)]
    print(
        f"{arm.name}: training {trained:.1f} s, t-SNE {mapped:.1f} s; trustworthiness {ours:.4f}, "
        f"fresh {best:.4f}; largest disparity of all frames {max(disparities):.3f}"
    )
    return mapped / trained, best - ours, max(disparities[-LATE:])


def first_pictures(page: Page, url: str) -> dict[str, tuple[float, ...]]:
    """Median seconds for each method. Each round moves a new seed's run to 64 dimensions."""
    waits: dict[str, list[list[float]]] = {"pca": [], "tsne": []}
    for seed, method in enumerate([*waits] * ROUNDS, 1):
        page.goto(f"{url}/?epochs=1&seed={seed}&view={method}")
        wait_until_trained(page)
        drag(page, "lab-latent_dim", SETTINGS["latent_dim"].stops.index(DIMENSIONS))
        page.evaluate(TIME_RELEASE, method)
        page.mouse.up()
        waits[method].append(page.evaluate("window.waits"))
    return {method: tuple(map(median, zip(*pairs, strict=True))) for method, pairs in waits.items()}


def frame_rate(page: Page, method: str) -> float:
    """Over six seconds of play, beginning with the switch."""
    page.get_by_label("Projection").select_option(method)
    page.get_by_label("Restart").click()
    return float(page.evaluate(COUNT_FRAMES, [6, False]))


def main() -> int:
    link = LabLink()
    comparison = link.comparison(link.require({"latent_dim": DIMENSIONS}))
    with TemporaryDirectory() as folder:
        store, device = Store(Path(folder)), devices.choose(training_job.warm_up(), "cpu")
        import_module("openTSNE")  # As the worker does at its start.
        with threadpool_limits(1):
            arms = [follow(store, arm) for arm in store.add_run(comparison, device).arms]
        with chromium() as browser, serve(store.root, env={"GDVM_DEVICE": "cpu"}) as server:
            page = new_page(browser)
            page.add_init_script(NO_TRAINING_AHEAD)
            waits = first_pictures(page, server.url)
            page.goto(f"{server.url}/?latent_dim={DIMENSIONS}&live=true")
            wait_until_trained(page)
            usual, compiling = frame_rate(page, "pca"), frame_rate(page, "umap")
    cost, lost, disparity = map(max, zip(*arms, strict=True))
    (pca, _), (first, mapped) = waits["pca"], waits["tsne"]
    print(f"first picture: PCA {pca:.2f} s; t-SNE's start {first:.2f} s, its end {mapped:.2f} s")
    met = [
        report("live t-SNE ÷ the arm's training", cost, most=1.2),
        report("trustworthiness below a fresh fit's", lost, most=0.015),
        report("Procrustes disparity of late frames", disparity, most=0.02),
        report("first picture ÷ the PCA's", first / pca, most=1.5),
        report("frames a second while UMAP compiles ÷ usual", compiling / usual, least=0.7),
    ]
    return int(not all(met))


if __name__ == "__main__":
    raise SystemExit(main())
