"""The decoder and the information plane, on the opening recording."""

import re

import numpy as np
from playwright.sync_api import expect

from gdvm.cli import main
from gdvm.data import catalogue
from gdvm.runs.status import Status
from tests.harness.file_server import host

GDVM = "view.panels.list.at(-1).scatter"
LESSON = """---
format: 2
title: Forgetting
---
## Decode
::: try
settings: show=decoder, grid=true, example=3
table: gdvm.decoder_error, gdvm.rate, gdvm.distortion
:::
"""

# Keeps the z that the card of the last panel decodes.
KEEP_Z = f"""() => {{
  const {{ panel }} = {GDVM}.scene.decoded;
  const latentAt = panel.latentAt.bind(panel);
  panel.latentAt = (...place) => (window.z = latentAt(...place));
}}"""


def nearest_class(page):
    """The class whose mean held-out image is nearest to the image at the pointer."""
    page.wait_for_function("window.z && !view.request")
    pixels = page.evaluate(f"[...{GDVM}.scene.decoded.panel.imageData(z, false).data]")[::4]
    x, y = catalogue.load("mnist-small").validation
    means = np.array([x[y == k].mean(axis=0).ravel() for k in range(10)])
    return np.square(means - pixels).sum(axis=1).argmin()


def test_pointing_at_a_class_decodes_that_class_and_the_link_keeps_the_pane(page, server):
    page.goto(server.url)
    page.get_by_label("Beside the panels").select_option("decoder")
    expect(page.locator(".decoder")).to_contain_text("no part of GDVM")
    page.wait_for_function(f"{GDVM}.scene?.decoded")
    page.evaluate(KEEP_Z)
    canvas = page.locator(".panel canvas").last
    for label in (0, 7):
        x, y = page.evaluate(f"{GDVM}.camera.toPixel(...{GDVM}.scene.centres.slice({2 * label}))")
        canvas.hover(position={"x": x, "y": y})
        assert nearest_class(page) == label
    canvas.press("ArrowUp")
    assert page.evaluate("view.panes.open.pointer.place[1]") < y - 5

    page.get_by_label("Beside the panels").select_option("information")
    expect(page).to_have_url(re.compile(r"\?show=information$"))
    page.reload()
    expect(page.locator(".information")).to_contain_text("CNN: R = ∞")
    before = page.locator(".information .by-arm").inner_text()
    page.get_by_label("Frame", exact=True).fill("3")
    expect(page.locator(".information .by-arm")).not_to_have_text(before, use_inner_text=True)


def test_a_recording_without_weights_goes_live_in_one_click_and_keeps_the_pane(page, server):
    page.goto(f"{server.url}/?gsnn=true&show=decoder")
    status = page.locator(".probe-status")
    expect(status).to_contain_text("Choose “Train it live”")
    waiting = [Status("waiting", 0)._asdict()] * 3
    queued = {"frames": [], "statuses": waiting, "complete": False}
    page.route("**/frames?*", lambda route: route.fulfill(json=queued))
    page.get_by_role("button", name="Train it live").click()
    expect(status).to_contain_text("This waits for")
    expect(page).to_have_url(re.compile("live=true.*show=decoder"))
    page.unroute_all(behavior="ignoreErrors")


def test_a_published_step_has_its_decoder_which_the_lab_does_not_fetch(page, tmp_path):
    (lessons := tmp_path / "home" / "lessons").mkdir(parents=True)
    (lessons / "forget.md").write_text(LESSON, encoding="utf-8")
    bare = ["--betas", "none", "--dimensions", "2", "--sizes", "none", "--rivals", "none"]
    assert main(["publish", str(tmp_path / "site"), "--quick", *bare, "--lessons", "forget"]) == 0
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    with host(tmp_path / "site") as hosted:
        page.goto(hosted.url)
        page.wait_for_function("window.view?.transport.position > 0")
        assert not any("probe-" in url for url in fetched)
        page.goto(f"{hosted.url}/?lesson=forget&step=1")
        page.get_by_role("button", name="Go there").click()
        page.wait_for_function(f"{GDVM}.scene?.decoded?.hasGrid")
        error = page.locator(".decoder figure").last.inner_text().split()[-1]
        expect(page.locator("table").last).to_contain_text(error)
