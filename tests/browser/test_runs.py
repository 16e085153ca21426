import csv
import io
import zipfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect

from gdvm import Recipe
from gdvm.data import catalogue
from gdvm.runs.shelf import Shelf
from gdvm.runs.store import Store
from gdvm.runs.training_job import ArmTraining
from gdvm.training.comparison import Comparison
from tests.harness import markup
from tests.harness.browser import idle, play_to_end


def download(page, label):
    with page.expect_download() as started:
        page.get_by_role("button", name=label).click()
    return Path(started.value.path()).read_bytes()


def trained(store, cpu, **settings):
    run = store.add_run(Comparison.of(Recipe(seed=41, **settings)), cpu)
    for arm in run.arms:
        job = ArmTraining(store, arm)
        while not job.advance(1):
            pass
    return run


def test_a_model_is_tried_and_exported_and_its_report_plays_offline(page, server, cpu, tmp_path):
    store = Store(server.home)
    run = trained(store, cpu, n_train=300, epochs=6, latent_dim=8)
    page.goto(f"{server.url}/runs?run={run.id}")
    expect(page.locator(".runs .list")).to_be_visible()
    idle(page)
    page.locator(".pad").hover(position={"x": 30, "y": 15})
    pad = page.locator(".pad").bounding_box()  # A short stroke in a corner is still a 1.
    page.mouse.down()
    page.mouse.move(pad["x"] + 24, pad["y"] + 70, steps=3)
    page.mouse.up()
    expect(page.locator(".trial .scores")).to_have_text(["1", "1"])
    expect(page.locator(".trial .detail")).to_contain_text(["a point", "samples of z"])

    digit = catalogue.load("mnist-small").validation.x[0, 0]
    Image.fromarray(digit).save(tmp_path / "held.png")
    page.locator("input[type=file]").set_input_files(tmp_path / "held.png")
    rows = csv.DictReader(io.StringIO(download(page, "predictions").decode("utf-8-sig")))
    frame = store.frame(run.arms[1], run.steps[-1])
    expected = (frame.weight @ frame.mu[0] + frame.bias).argmax()
    assert [(row["input"], row["prediction"]) for row in rows] == [("held.png", str(expected))]
    assert not any("libtorch" in mapping.path for mapping in server.process.memory_maps())

    page.get_by_text("Export", exact=True).click()
    with zipfile.ZipFile(io.BytesIO(download(page, "GDVM model"))) as archive:
        assert archive.read("model.safetensors") == store.weights_path(run.arms[1]).read_bytes()
    (report := tmp_path / "report.html").write_bytes(download(page, "Report"))

    page.goto("about:blank")
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.context.set_offline(True)
    page.goto(report.as_uri())
    expect(page.get_by_role("heading", level=1)).to_have_text("MNIST digits")
    page.get_by_label("Speed").select_option("8")
    expect(page.locator("footer.final")).to_have_count(2)
    assert [url for url in asked if not url.startswith("data:")] == [report.as_uri()]


def test_runs_are_named_compared_retrained_deleted_and_reopened(page, server, cpu):
    store = Store(server.home)
    run, other = (trained(store, cpu, data="moons", epochs=1, beta=beta) for beta in (1, 2))
    store.evict(other.arms[1])
    page.goto(f"{server.url}/runs?run={run.id}&tab=export")
    name = page.get_by_role("textbox", name="Name")
    name.fill("<b>*mine*")
    name.press("Enter")
    expect(page.locator(".runs .chosen .named")).to_have_text("<b>*mine*")

    page.get_by_label(f"Choose {other.id}").click()
    expect(page.locator(markup.TABLE)).to_contain_text("<b>*mine*")
    page.get_by_label(f"Choose {other.id}").click()
    expect(name).to_have_value("<b>*mine*")
    idle(page)
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Delete this run").click()
    expect(page.locator(".runs .named", has_text="*mine*")).to_have_count(0)
    assert not Shelf(store).holds(run.id)
    assert [store.weights_path(arm).exists() for arm in run.arms] == [True, False]

    page.locator(".runs").get_by_title(other.id).click()
    page.get_by_role("button", name="Train again").click()
    expect(page.get_by_role("button", name="Latent vectors")).to_be_visible()
    page.get_by_role("link", name="Open in the Lab").click()
    expect(page.locator(".live")).to_have_attribute("data-run", other.id)


def test_a_run_is_listed_once_it_has_been_watched_to_its_end(page, server, until):
    store = Store(server.home)
    page.goto(f"{server.url}?data=moons&epochs=1&seed=43")
    play_to_end(page)
    run = page.locator(".live").get_attribute("data-run")
    until(
        lambda: (
            run
            in [reference.run for reference in Shelf(store).references() if not reference.folded]
        )
    )


def test_delete_takes_no_run_that_the_filter_hides(page, server, cpu):
    store = Store(server.home)
    ticked, wanted = (trained(store, cpu, data="moons", epochs=1, beta=beta) for beta in (3, 4))
    page.goto(f"{server.url}/runs?run={ticked.id}&tab=export")
    page.get_by_label("Filter the runs").fill(wanted.id)
    expect(page.get_by_label(f"Choose {ticked.id}")).to_be_checked()  # It stays in view.
    page.get_by_label(f"Choose {wanted.id}").click()
    page.wait_for_url(f"**/runs?*run={wanted.id}*")
    idle(page)
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("button", name="Delete this run").click()
    expect(page.get_by_label(f"Choose {wanted.id}")).to_have_count(0)
    assert [Shelf(store).holds(run.id) for run in (ticked, wanted)] == [True, False]
