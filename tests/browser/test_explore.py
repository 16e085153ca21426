import re

import pytest
from playwright.sync_api import expect
from sklearn.metrics import confusion_matrix

from gdvm import Recipe
from gdvm.data import catalogue
from gdvm.runs.store import Store
from gdvm.training.comparison import Comparison
from tests.harness import markup
from tests.harness.browser import idle, play_to_end
from tests.harness.markup import control

# A draft is soon replaced, so it is noted when it is drawn.
NOTE_DRAFTS = """addEventListener("gdvm-drawn", ({ detail: { panels } }) => {
  window.drafted ||= panels.list[0]?.detail.textContent === "t-SNE of 8-D μ…";
})"""


@pytest.fixture
def explore(page, server, cpu):
    """Open Explore on a run that is stored but not trained yet."""

    def open_run(query, variants=("cnn", "gdvm"), **recipe):
        run = Store(server.home).add_run(
            Comparison.of(Recipe(**{"epochs": 6} | recipe), variants), cpu
        )
        page.goto(f"{server.url}/explore?run={run.id}&{query}")
        return run

    return open_run


def test_an_unknown_run_is_explained(page, server):
    page.goto(f"{server.url}/explore?run=0123456789abcdef")
    expect(page.get_by_text("There is no run 0123456789abcdef")).to_be_visible()


def test_explore_follows_the_lab_and_the_lab_keeps_its_settings(page, server):
    page.goto(f"{server.url}?data=spirals&latent_dim=8&epochs=10")
    play_to_end(page)
    run = page.locator(".live").get_attribute("data-run")
    page.evaluate(NOTE_DRAFTS)
    page.get_by_role("link", name="Explore").click()
    expect(page).to_have_url(re.compile(run))
    page.wait_for_function("window.drafted")
    control(page, "explore-points").locator("input").press("Home")
    for _ in range(2):
        control(page, "explore-points").locator("input").press("ArrowRight")
    expect(page.locator(".panel .scores").last).to_contain_text("50 points")
    expect(page.locator(".panel .detail")).to_have_text(["t-SNE of 8-D μ"] * 2)
    expect(page.locator(".js-plotly-plot")).to_have_count(2)
    before = page.evaluate("view.panels.list[1].picture.xy[0]")
    control(page, "explore-perplexity").locator("input").press("Home")
    page.wait_for_function("(x) => view.panels.list[1].picture.xy[0] !== x", arg=before)
    page.get_by_role("link", name="Lab").click()
    expect(page.locator(".live")).to_have_attribute("data-run", run)
    expect(page).to_have_url(re.compile("data=spirals"))


def test_back_from_explore_returns_to_the_labs_settings(page, server):
    page.goto(f"{server.url}/?data=moons&beta=1&epochs=2")
    play_to_end(page)
    page.get_by_role("link", name="Explore").click()
    expect(page).to_have_url(re.compile(r"explore\?run="))
    page.go_back()
    expect(page.locator(".live .detail").last).to_have_text("β = 1")
    expect(page).to_have_url(f"{server.url}/?data=moons&beta=1&epochs=2")
    expect(page.locator(markup.ALERT)).to_have_count(0)


def test_explore_shows_the_recording_at_the_labs_epoch_and_one_back_leaves_it(page, server):
    page.goto(f"{server.url}/?playhead=8")
    page.wait_for_function("window.view?.reel?.complete")
    expect(page.locator(".transport .epoch")).to_contain_text("epoch 8 ")
    run = page.locator(".live").get_attribute("data-run")
    accuracy = re.search(r"[\d.]+%", page.locator(".panel .scores").last.inner_text())[0]
    page.get_by_role("link", name="Explore").click()
    expect(page).to_have_url(f"{server.url}/explore?run={run}&epoch=8")
    expect(page.get_by_role("row", name=re.compile("^GDVM"))).to_contain_text(accuracy)
    idle(page)
    page.go_back()
    expect(page).to_have_url(f"{server.url}/?playhead=8")
    expect(page.locator(".live")).to_have_attribute("data-run", run)


def test_a_cell_and_a_lasso_open_the_images_behind_them(page, server, explore):
    run = explore("method=pca", latent_dim=8)
    expect(page.locator(".panel .scores")).to_have_text(["1000 points · epoch 6"] * 2)
    expect(page.get_by_text("still training")).to_have_count(0)
    idle(page)
    page.wait_for_function("window.view")
    frame = Store(server.home).frame(run.arms[1], 60)
    predicted = (frame.mu @ frame.weight.T + frame.bias).argmax(axis=1)
    labels = catalogue.load("mnist-small").validation.y
    cells = page.locator(".matrices table").last.locator("button")
    counts = [int(text or 0) for text in cells.all_inner_texts()]
    assert counts == confusion_matrix(labels, predicted).ravel().tolist()
    cells.nth(33).click()
    expect(page.locator(".gallery canvas")).to_have_count(counts[33])
    assert (labels[page.evaluate("[...view.shared.selected]")] == 3).all()

    page.get_by_role("button", name="Clear", exact=True).click()
    first, second = page.locator(".panel canvas").all()
    first.scroll_into_view_if_needed()
    box, before = first.bounding_box(), second.evaluate("(canvas) => canvas.toDataURL()")
    left, top, middle = round(box["x"]), round(box["y"]), round(box["width"] / 2)
    page.mouse.move(left + middle, top + 3)
    page.mouse.down()
    for x, y in (
        (middle, box["height"] + 50),
        (-50, box["height"] + 50),
        (-50, -20),
        (middle, -20),
    ):
        page.mouse.move(left + x, top + y)
    page.mouse.up()
    xs = page.evaluate("[...view.panels.list[0].scatter.pixels]")[::2]
    edge = left + middle - box["x"]
    caught = page.locator(".gallery canvas").count()
    assert 0 < sum(x < edge - 1 for x in xs) <= caught <= sum(x < edge + 1 for x in xs) < 1000
    page.wait_for_function("!view.request")
    assert second.evaluate("(canvas) => canvas.toDataURL()") != before


@pytest.mark.parametrize(
    ("query", "recipe", "note"),
    [
        ("points=10&method=tsne", {}, "only 10 distinct points"),
        ("points=50&perplexity=200", {}, "Perplexity 200 is too high for 50"),
        ("", {"latent_dim": 1}, "One dimension needs no projection"),
        ("", {"beta": 500}, "The latent has collapsed"),
        ("epoch=0&method=pca", {}, "This is μ itself"),
        ("", {}, "This is μ itself"),
    ],
)
def test_awkward_cases_get_a_picture_and_an_explanation(page, explore, query, recipe, note):
    explore(query, data="blobs", **recipe)
    expect(page.locator(".panel footer").last).to_contain_text(note)
    expect(page.locator(".js-plotly-plot")).to_have_count(2)


def test_a_run_of_a_diverged_cnn_alone_opens(page, explore):
    explore("method=pca", ["cnn"], learning_rate=100)
    expect(page.get_by_text("CNN stopped early")).to_be_visible()
    expect(page.get_by_text("has no σ")).to_be_visible()
    expect(page.locator(".panel .scores")).to_have_text("1000 points · epoch 0")


def test_umap_is_computed_in_its_worker(page, explore):
    explore("method=umap&points=20&neighbours=2", data="blobs", latent_dim=8)
    expect(page.locator(".panel .detail")).to_have_text(["UMAP of 8-D μ"] * 2, timeout=300_000)


def test_explore_opens_at_the_labs_playhead_and_a_reload_keeps_the_lab(page, server):
    page.goto(f"{server.url}/?data=moons&beta=1&epochs=2")
    play_to_end(page)
    page.get_by_label("Frame", exact=True).fill("0")
    expect(page.locator(".live")).to_have_attribute("data-frame", "0")
    page.get_by_role("link", name="Explore").click()
    expect(page.locator(".explore .scores")).to_have_text(["1000 points · epoch 0"] * 2)
    expect(page).to_have_url(re.compile("epoch=0"))
    page.reload()
    expect(page.locator(".explore")).to_be_visible()
    page.get_by_role("link", name="Lab").click()
    expect(page).to_have_url(f"{server.url}/?data=moons&beta=1&epochs=2")
