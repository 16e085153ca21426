import re

import numpy as np
from playwright.sync_api import expect

from gdvm.runs import live_projections
from gdvm.runs.store import Store
from gdvm.views import replay
from tests.harness.browser import play_to_end

MIXED = "?data=blobs&n_train=100&epochs=3&latent_dim=8&arms=cnn:latent_dim=2,gdvm&view=tsne"


def assert_shows(page, xy):
    page.wait_for_function("!view.request")
    drawn = np.reshape(page.evaluate("[...view.panels.list[1].scatter.scene.xy]"), (-1, 2))
    assert min(np.corrcoef(drawn[:, axis], xy[:, axis])[0, 1] for axis in (0, 1)) > 0.999


def test_a_wide_panel_plays_its_tsne_in_the_lab_and_in_a_replay(page, server, tmp_path):
    page.goto(f"{server.url}{MIXED}")
    play_to_end(page)
    captions, switch = page.locator(".caption"), page.get_by_label("Projection")
    expect(captions).to_contain_text(["Held-out μ", "t-SNE of 8-D μ"])
    store = Store(server.home)
    run = store.run(page.locator(".live").get_attribute("data-run"))
    maps = live_projections.read(store, run.arms[1], "tsne")
    assert_shows(page, maps[-1])
    page.get_by_label("Frame", exact=True).fill("1")
    assert_shows(page, maps[1])

    switch.select_option("pca")
    expect(captions.last).to_contain_text("PCA of 8-D μ")
    expect(page).to_have_url(re.compile("view=pca"))
    page.go_back()
    expect(switch).to_have_value("tsne")
    expect(page.locator(".live")).to_have_attribute("data-run", run.id)

    saved, fragment = (
        tmp_path / "saved.html",
        replay.html(replay.bundle(store, run), autoplay=False),
    )
    saved.write_text(f"<!doctype html><meta charset=utf-8>{fragment}", encoding="utf-8")
    page.goto(saved.as_uri())
    switch.select_option("tsne")
    expect(captions.last).to_contain_text("t-SNE of 8-D μ")
    assert_shows(page, maps[-1])
    switch.select_option("umap")
    expect(captions.last).to_have_text(re.compile("PCA of 8-D μ .* no UMAP was saved"))
