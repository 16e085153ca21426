"""The decoder probe's cost, the frame rate while pointing, and the information plane's cost."""

import time
from collections.abc import Iterable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Page
from threadpoolctl import threadpool_limits

from benchmarks.common import report
from gdvm.probing import job
from gdvm.runs import training_job
from gdvm.runs.arm import Arm
from gdvm.runs.store import Store
from gdvm.training import devices
from gdvm.views import points
from gdvm.views.lab_link import LabLink
from tests.harness.browser import NO_TRAINING_AHEAD, chromium, new_page
from tests.harness.server import serve

DIMENSIONS = (2, 64)
ROUNDS, SECONDS = 3, 2

# Frames a second. If `isPointing`, the pointer moves across the last panel in every frame.
COUNT_FRAMES = """async ([seconds, isPointing]) => {
  const { canvas } = view.panels.list.at(-1).scatter.surface;
  const box = canvas.getBoundingClientRect();
  const began = performance.now();
  let frames = 0;
  for (; performance.now() - began < 1000 * seconds; frames++) {
    const share = 0.2 + 0.6 * ((frames / 60) % 1);
    const at = { clientX: box.x + share * box.width, clientY: box.y + share * box.height };
    if (isPointing) canvas.dispatchEvent(new PointerEvent("pointermove", { ...at, bubbles: true }));
    await new Promise(requestAnimationFrame);
  }
  return frames / seconds;
}"""


def seconds(turns: Iterable[object]) -> float:
    began = time.process_time()
    for _ in turns:
        pass
    return time.process_time() - began


def costs(store: Store, arm: Arm) -> tuple[float, float]:
    """The time of the decoder, and that of all frames' rate and distortion, over the training's."""
    training = seconds(training_job.train(store, arm))
    decoder = seconds(job.run(store, arm, "decoder"))
    frames = [store.frame(arm, step) for step in arm.steps]
    plane = seconds(map(points.of(arm).metrics, frames))
    print(
        f"{arm.name} in {arm.recipe.latent_dim}-D: training {training:.2f} s, "
        f"decoder {decoder:.2f} s, rate and distortion {plane:.3f} s"
    )
    return decoder / training, plane / training


def pointing(page: Page, address: str) -> float:
    """The frame rate while pointing over the grid of images, over that of an idle page."""
    page.goto(f"{address}&live=true&show=decoder&grid=true&playhead=40")
    page.wait_for_function("window.view?.panels.list.at(-1)?.scatter.scene?.decoded")
    rates = [
        [page.evaluate(COUNT_FRAMES, [SECONDS, is_pointing]) for is_pointing in (True, False)]
        for _ in range(ROUNDS)
    ]
    while_pointing, idle = map(median, zip(*rates, strict=True))
    print(f"frames a second: {while_pointing:.1f} while pointing, {idle:.1f} when idle")
    return float(while_pointing / idle)


def main() -> int:
    link = LabLink()
    with TemporaryDirectory() as folder:
        store, device = Store(Path(folder)), devices.choose(training_job.warm_up(), "cpu")
        job.warm_up()
        comparisons = [link.comparison(link.require({"latent_dim": d})) for d in DIMENSIONS]
        arms = [arm for wanted in comparisons for arm in store.add_run(wanted, device).arms]
        with threadpool_limits(1):
            decoders, planes = zip(*(costs(store, arm) for arm in arms), strict=True)
        with chromium() as browser, serve(store.root, env={"GDVM_DEVICE": "cpu"}) as server:
            page = new_page(browser)
            page.add_init_script(NO_TRAINING_AHEAD)
            rates = [pointing(page, f"{server.url}/?latent_dim={d}") for d in DIMENSIONS]
    met = [
        report("a decoder ÷ its arm's training", max(decoders), most=1),
        report("frames a second while pointing ÷ when idle", min(rates), least=0.9),
        report("rate and distortion of all frames ÷ the arm's training", max(planes), most=0.05),
    ]
    return int(not all(met))


if __name__ == "__main__":
    raise SystemExit(main())
