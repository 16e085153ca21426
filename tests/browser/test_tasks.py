import os
import re
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect
from sklearn.metrics import confusion_matrix, f1_score

from gdvm import Recipe
from gdvm.data import catalogue
from gdvm.runs.store import Store
from gdvm.training import examples, presets
from gdvm.training.comparison import Comparison
from tests.harness import markup
from tests.harness.browser import play_to_end
from tests.harness.markup import control
from tests.harness.server import ROOT, serve

SHORT = "n_train=300&epochs=4"
ODD_NAME = "<b>*odd*</b>"

# For each point, the colours of the regions that hold it, by the code that draws them.
SHADES = """async (module) => {
  const { contains } = await import(module);
  const { head, xy } = view.panels.list[1].scatter.scene;
  const regions = view.shared.samples.regions(head, [[-99, -99], [99, -99], [99, 99], [-99, 99]]);
  const holding = (i) => regions.filter(([cell]) => contains(cell, xy[2 * i], xy[2 * i + 1]));
  return Array.from({ length: xy.length / 2 }, (_, i) => holding(i).map(([, colour]) => colour));
}"""
IS_COLOURED = """(canvas) => {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  return data.some((red, i) => i % 4 === 0 && Math.abs(red - data[i + 1]) > 20);
}"""
# Run by the server and its workers as they start: a set of feature vectors with 300 labels.
TAGS = f"""
import numpy as np
from gdvm.data import catalogue, dataset

rng = np.random.default_rng(0)
split = dataset.Split(rng.random((150, 5), np.float32), rng.random((150, 300)) < 0.02)
split.y[:, 0] = split.x[:, 0] > 0.5
names = ({ODD_NAME!r}, *(f"tag{{k}}" for k in range(1, 300)))
data = dataset.from_train_and_test(names, split, split)
catalogue.CATALOGUE["tags"] = catalogue.Entry("Tags", lambda: data)
"""


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    """It has the bundled sets and "tags", and no others."""
    home, site = tmp_path_factory.mktemp("home"), tmp_path_factory.mktemp("site")
    (site / "sitecustomize.py").write_text(TAGS)
    path = os.pathsep.join(map(str, [site, ROOT, os.environ.get("PYTHONPATH", site)]))
    with serve(home, env={"GDVM_DATA": "", "PYTHONPATH": path}) as started:
        yield started


def choose(page, name, title):
    before = page.locator(".live").get_attribute("data-run")
    control(page, f"lab-{name}").get_by_role("combobox").click()
    page.get_by_role("option", name=title).click()
    expect(page.locator(".live")).not_to_have_attribute("data-run", before)


def ending(page, server):
    """The Lab's run and GDVM's last frame, once that is on screen."""
    play_to_end(page)
    store = Store(server.home)
    run = store.run(page.locator(".live").get_attribute("data-run"))
    return run, store.frame(run.arms[1], run.steps[-1])


def inks(page):
    page.wait_for_function("!view.request")
    return page.locator(".panel canvas").evaluate_all("(all) => all.map((c) => c.toDataURL())")


def counts(cells):
    return [int(text or 0) for text in cells.all_inner_texts()]


def test_multi_label_points_follow_the_chosen_label_from_the_lab_to_explore(page, server):
    page.goto(f"{server.url}?data=blobs&{SHORT}")
    expect(page.locator(".panel .scores").last).to_contain_text("accuracy")
    choose(page, "data", catalogue.title("fashion-shelves"))
    run, frame = ending(page, server)
    assert run.recipe.beta == presets.preset("live", "fashion-shelves")["beta"] != Recipe().beta
    data = catalogue.load("fashion-shelves")
    y, predicted = data.validation.y, frame.mu @ frame.weight.T + frame.bias > 0
    micro = f1_score(y, predicted, average="micro")
    expect(page.locator(".panel .scores").last).to_contain_text(f"micro-F1 {micro:.1%}")
    for part in (".sentence", ".curves", ".panel footer"):
        expect(page.locator(part).last).to_contain_text("micro-F1", ignore_case=True)

    before, bag = inks(page), data.classes.index("Bag")
    page.get_by_label("Colour by").press("b")
    assert page.evaluate("view.shared.samples.groupOf") == (~y[:, bag]).tolist()
    assert not set(inks(page)) & set(before)
    shades = page.evaluate(SHADES, f"{server.url}/api/web/core/geometry.js")
    assert [bool(colours) for colours in shades] == predicted[:, bag].tolist()
    expect(page.locator(".colouring")).to_contain_text(
        f"GDVM {f1_score(y[:, bag], predicted[:, bag]):.1%}"
    )
    lines = page.evaluate(
        "view.shared.samples.describe(0, view.panels.list[1].scatter.scene.predicted)"
    )
    for line, flags in zip(lines, (y[0], predicted[0]), strict=True):
        assert [name in line for name in data.classes] == flags.tolist()

    expect(page).to_have_url(re.compile("label=Bag"))
    page.reload()
    expect(page.locator(".live")).to_have_attribute("data-run", run.id)
    expect(page.get_by_label("Colour by")).to_have_value(str(bag))

    page.get_by_role("link", name="Explore").click()
    row = page.locator(".labels tbody tr", has_text="Trouser")
    (_, alarms), (misses, hits) = confusion_matrix(y[:, 0], predicted[:, 0])
    expect(row.locator(".f1").last).to_have_text(f"{f1_score(y[:, 0], predicted[:, 0]):.1%}")
    expect(page.get_by_label("Colour by")).to_have_value(str(bag))
    assert counts(row.locator("button"))[3:] == [hits, misses, alarms]
    row.locator("button").nth(4).click()
    expect(page).to_have_url(re.compile("label=Trouser"))
    expect(page.locator(".gallery canvas")).to_have_count(int(misses))
    missed = np.flatnonzero(y[:, 0] & ~predicted[:, 0]).tolist()
    assert page.evaluate("[...view.shared.selected]") == missed != []


def test_zero_shot_is_shaded_and_scored_among_the_unseen_classes(page, server, until):
    page.goto(f"{server.url}?data=fashion-dyed&beta=0.03&{SHORT}")
    run, frame = ending(page, server)
    task, y = examples.task(run.recipe), examples.shown(run.recipe).y
    scored, outputs = task.graded(y), frame.mu @ frame.weight.T + frame.bias
    unseen, predicted = np.unique(y[scored]), task.decide(outputs, y)[scored]
    accuracy = (predicted == y[scored]).mean()
    expect(page.locator(".panel .scores").last).to_contain_text(f"unseen acc. {accuracy:.1%}")
    groups = "view.shared.samples.groupOf.map((k) => view.shared.samples.groups[k].plain)"
    assert page.evaluate(groups) == (~scored).tolist()
    colours = np.array(page.evaluate("view.shared.samples.groups.map((group) => group.colour)"))
    shades = np.array(page.evaluate(SHADES, f"{server.url}/api/web/core/geometry.js"))
    assert shades[scored, 0].tolist() == colours[np.searchsorted(unseen, predicted)].tolist()
    stars = np.linalg.lstsq(frame.weight, (task.vectors[unseen] - frame.bias).T)[0].T
    drawn = page.evaluate("[...view.panels.list[1].scatter.scene.stars]")
    np.testing.assert_allclose(drawn, stars.ravel(), atol=1e-3)
    for part in (markup.MAIN, markup.SIDEBAR_CONTENT):
        assert page.locator(part).evaluate("(n) => n.scrollHeight - n.clientHeight") == 0

    choose(page, "head", "ReLU")
    expect(page.locator(".key")).to_contain_text("No decision regions with a ReLU head")
    assert ending(page, server)[0].recipe.head == "relu"
    assert page.evaluate("view.panels.list[1].scatter.scene.head") is None

    page.goto(f"{server.url}/explore?run={run.id}&method=pca")
    cells = page.locator(".matrices table").nth(1).locator("button")
    expect(cells).to_have_count(16)
    matrix = confusion_matrix(y[scored], predicted).ravel()
    assert counts(cells) == matrix.tolist()
    cells.nth(int(matrix.argmax())).click()
    until(lambda: page.locator(".gallery canvas").first.evaluate(IS_COLOURED))
    mean, vector = outputs[y == unseen[0]].mean(axis=0), task.vectors[unseen[0]]
    cosine = f"GDVM, cosine {mean @ vector / np.linalg.norm(mean):.2f}".replace("-", "−")
    expect(page.locator(".js-plotly-plot .ytick text").nth(2)).to_have_text(cosine)


def test_features_have_no_images_and_their_many_labels_stay_text(page, server):
    page.goto(f"{server.url}?data=tags&epochs=1&latent_dim=1")
    run, _ = ending(page, server)
    slider = control(page, "lab-n_train").locator("input")
    expect(slider).to_have_attribute("aria-valuetext", "120")
    assert (run.recipe.n_train, slider.input_value()) == (120, slider.get_attribute("max"))
    expect(page.get_by_label("Colour by").locator("option:checked")).to_contain_text(ODD_NAME)
    page.goto(f"{server.url}/explore?run={run.id}&label=tag299")
    expect(page.get_by_label("Colour by")).to_have_value("299")
    rows = page.locator(".labels tbody tr")
    expect(rows).to_have_count(300)
    expect(rows.first.locator("th")).to_have_text(ODD_NAME)
    cells = rows.first.locator("button")
    cells.nth(int(np.argmax(counts(cells)[:2]))).click()
    expect(page.locator(".gallery span").first).to_contain_text(ODD_NAME)
    expect(page.locator(".gallery canvas")).to_have_count(0)


@pytest.mark.parametrize(
    ("stage", "note"), [("search", "study’s search"), ("refit", "test points")]
)
def test_a_studys_run_trains_and_shows_each_arm_at_its_own_end(page, server, cpu, stage, note):
    store, recipe = Store(server.home), Recipe(data="blobs", stage=stage, frames_at=(2,), seed=5)
    arms = [replace(recipe, variant="cnn", epochs=5), replace(recipe, epochs=3)]
    run, y = store.join([store.add_arm(arm, cpu) for arm in arms]), examples.shown(recipe).y
    page.goto(f"{server.url}/explore?run={run.id}&method=pca")
    expect(page.locator(".panel .scores")).to_have_text(
        [f"{len(y)} points · epoch {n}" for n in (5, 3)]
    )
    expect(page.locator(markup.ALERT)).to_contain_text(note)
    expect(page.get_by_text("still training")).to_have_count(0)
    frame = store.frame(run.arms[1], 30)
    expected = confusion_matrix(y, (frame.mu @ frame.weight.T + frame.bias).argmax(axis=1))
    assert (
        counts(page.locator(".matrices table").last.locator("button")) == expected.ravel().tolist()
    )
    control(page, "explore-epoch").locator("input").press("Home")
    expect(page.locator(".panel .scores")).to_have_text([f"{len(y)} points · epoch 0"] * 2)


def test_missing_data_is_explained_and_the_menus_go_on(page, server, cpu, monkeypatch):
    blobs = catalogue.load("blobs")
    with monkeypatch.context() as patch:
        patch.setattr(catalogue, "load", lambda _: blobs)
        run = Store(server.home).add_run(Comparison.of(Recipe(data="corel5k"), ["gdvm"]), cpu)
    page.goto(f"{server.url}/explore?run={run.id}")
    expect(page.locator(markup.ALERT)).to_contain_text("gdvm fetch corel5k")
    expect(control(page, "explore-run").get_by_role("combobox")).to_have_value(
        re.compile("Corel5k")
    )
    page.goto(f"{server.url}?data=corel5k&epochs=1")
    expect(page.locator(markup.ALERT)).to_contain_text("gdvm fetch corel5k")
    control(page, "lab-data").get_by_role("combobox").click()
    expect(page.get_by_role("option", name="Tags")).to_be_visible()
    expect(page.get_by_role("option", name=catalogue.title("awa-surf"))).to_have_count(0)
    page.get_by_role("option", name=catalogue.title("moons")).click()
    assert ending(page, server)[0].recipe.data == "moons"
