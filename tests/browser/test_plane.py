import re

import numpy as np
from playwright.sync_api import expect
from scipy.spatial.distance import pdist

from gdvm.runs.store import Store
from gdvm.views import points, replay
from tests.harness.browser import play_to_end

WIDE_TOY = "?data=blobs&n_train=100&epochs=3&latent_dim=8"
SCENE = "view.panels.list[1].scatter.scene"


def assert_true_distances(page, mu, y, classes):
    page.wait_for_function("!view.request")
    xy = np.reshape(page.evaluate(f"[...{SCENE}.xy]"), (-1, 2))
    assert set(y[~np.isnan(xy[:, 0])]) == set(classes)
    true, drawn = (np.array([z[y == k].mean(axis=0) for k in classes]) for z in (mu, xy))
    np.testing.assert_allclose(pdist(drawn), pdist(true), rtol=0.02)
    return xy


def test_a_wide_latent_opens_on_a_plane_whose_classes_the_reader_picks(page, server, tmp_path):
    page.goto(f"{server.url}{WIDE_TOY}&classes=A~B~C")
    play_to_end(page)
    captions = page.locator(".caption")
    expect(captions).to_contain_text(["plane through A, B and C"] * 2)
    store = Store(server.home)
    run = store.run(page.locator(".live").get_attribute("data-run"))
    mu, y = store.frame(run.arms[1], run.steps[-1]).mu, points.of(run).shown.y
    assert_true_distances(page, mu, y, [0, 1, 2])
    assert page.evaluate(f"[{SCENE}.inputs.grid.size, {SCENE}.klByDimension.length]") == [4, 8]

    page.get_by_role("button", name="Classes").click()
    page.get_by_label("Right").select_option(label="D")
    page.keyboard.press("Escape")
    expect(page).to_have_url(re.compile("classes=A(~|%7E)D(~|%7E)C"))
    expect(captions.last).to_contain_text("plane through A, D and C")
    xy = assert_true_distances(page, mu, y, [0, 3, 2])

    page.get_by_role("button", name="Test an input").click()
    page.wait_for_function(f"{SCENE}.poked && !view.request")
    example = page.evaluate("view.poke.input.example")
    np.testing.assert_allclose(page.evaluate(f"{SCENE}.poked.xy"), xy[example], atol=0.01)

    saved = tmp_path / "saved.html"
    fragment = replay.html(replay.bundle(store, run), autoplay=False)
    saved.write_text(f"<!doctype html><meta charset=utf-8>{fragment}", encoding="utf-8")
    page.goto(saved.as_uri())
    expect(captions.last).to_contain_text("plane through")
    assert_true_distances(page, mu, y, page.evaluate("view.reel.planes.chosen"))
