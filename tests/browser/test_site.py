"""A published site, from a plain file server and under a sub-path."""

import csv
import gzip
import io
import re
import shutil

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from gdvm.cli import main
from gdvm.lessons import library, quantities
from gdvm.lessons.lesson import Question, Result
from gdvm.runs.store import Store
from gdvm.views import history
from gdvm.views.lab_link import LabLink
from tests.harness.file_server import host

# The lesson on t-SNE would train, and compile UMAP.
RECORDED = [*library.COURSE, "3-noise-alone", "7-score-spaces", "8-regularisation", "related"]
SMALL = ["--quick", "--sizes", "none", "--rivals", "none", "--betas", "none"]
HOMEWORK = """---
format: 1
title: Moons
seed: own
answers: withheld
---

## Try

::: predict
Which is wider?
- [ ] The first
- [x] The second
:::

::: try
settings: data=moons, n_train=20, epochs=1
table: gdvm.accuracy
:::

::: result
With seed {{ seed }}, GDVM reached {{ gdvm.accuracy | percent }}.
:::

::: claim
A giveaway.
check: gdvm.kl > 0
:::

## Map

::: maps
settings: data=moons, n_train=20, epochs=1, seed=1
controls: mapped
table: tsne.separation
:::

::: ask
What did you see?
:::
"""


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("www")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("teacher")


def command(home, *arguments):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GDVM_HOME", str(home))
        patch.setenv("GDVM_WORKERS", "1")
        return main(list(map(str, arguments)))


@pytest.fixture(scope="module")
def hosted(root):
    with host(root) as started:
        yield started


@pytest.fixture(scope="module")
def site(root, home, hosted):
    """Shipped recordings have all its arms."""
    grid = ["--betas", "0.001", "--dimensions", "2", "--rivals", "dropout"]
    lessons = ["--lessons", ",".join(RECORDED)]
    assert command(home, "publish", root / "ml 101" / "gdvm", *SMALL, *grid, *lessons) == 0
    assert not (home / "arms").exists()
    return f"{hosted.url}/ml%20101/gdvm/"


@pytest.fixture(scope="module")
def own_flags(home):
    for k in range(40):
        (folder := home / "scans" / ("dark", "light")[k % 2]).mkdir(parents=True, exist_ok=True)
        pixels = np.random.default_rng(k).integers(0, 100, (12, 12)) + 120 * (k % 2)
        Image.fromarray(pixels.astype(np.uint8)).save(folder / f"{k}.png")
    return [*SMALL, "--dimensions", "3", "--data", home / "scans", "--backbone", "none"]


@pytest.fixture(scope="module")
def homework(root, home, hosted, own_flags):
    """The teacher's own lesson and images, trained here."""
    (home / "lessons").mkdir()
    (home / "lessons" / "moons.md").write_text(HOMEWORK, encoding="utf-8")
    flags = [*own_flags, "--lessons", "moons", "--own-images", "omit"]
    assert command(home, "publish", root / "homework", *flags) == 0
    return f"{hosted.url}/homework/"


def shows(page, text):
    expect(page.locator(".panel header").filter(has_text=text).last).to_be_visible()


def test_the_lab_plays_and_a_new_beta_fetches_one_arm(page, site, hosted):
    page.goto(site)
    page.wait_for_function("window.view?.transport.position > 0")
    expect(page.get_by_text("replays real training runs")).to_be_visible()
    expect(page.get_by_role("slider", name="Latent dimension")).to_be_hidden()
    page.wait_for_function("window.view.reel.samples.sheet.naturalWidth > 0")
    hosted.sent.clear()
    page.get_by_role("slider", name="β").press("ArrowLeft")
    shows(page, "β = 0.001")
    assert [re.search(r"files/(\w+)", path)[1] for path, _ in hosted.sent] == ["run", "arm"]
    page.get_by_label("Compare with").select_option(label="Dropout")
    page.get_by_label("Measure of separation").select_option("cosine")
    page.reload()
    shows(page, "CNN (dropout 0.3)")
    shows(page, "β = 0.001")
    expect(page.get_by_label("Measure of separation")).to_have_value("cosine")
    page.get_by_role("button", name="Start the lessons").click()
    expect(page.get_by_role("heading", name="Two losses")).to_be_focused()
    page.go_back()
    shows(page, "β = 0.001")


def test_the_tour_plays_and_leads_on_to_the_landscape(page, site):
    page.goto(site)
    page.get_by_role("button", name="Take the tour").click()
    for _ in range(4):
        page.keyboard.press("Enter")
    page.reload()
    expect(page.locator(".tour")).to_contain_text("Where it loses")
    shows(page, "CNN (dropout 0.5)")
    page.get_by_role("button", name="See all settings").click()
    expect(page.get_by_role("dialog", name="Where does GDVM help?")).to_be_visible()


def test_it_plays_where_the_server_unzips_and_says_what_a_link_lacks(page, site, root):
    with host(root, marks_gzip=True) as other:
        page.goto(f"{other.url}/ml%20101/gdvm/index.html?beta=0.002&epochs=9&view=umap&playhead=40")
        shows(page, "β = 0.001")
        expect(page.get_by_text("what the link asks for (β, epochs, UMAP)")).to_be_visible()
        expect(page.locator("footer.final")).to_have_count(2)


def test_a_file_that_does_not_come_is_reported_and_can_be_tried_again(page, site):
    page.route("**/arm-*", lambda route: route.abort())
    page.goto(site)
    expect(page.get_by_role("alert")).to_contain_text("could not be loaded")
    page.unroute("**/arm-*")
    page.get_by_role("button", name="Try again").click()
    shows(page, "β = 0.3")


def test_a_run_is_explained_as_the_app_explains_it(page, site):
    link, step = LabLink(), library.load(library.SHIPPED).find("4").steps[1]
    settings = link.require({})
    played = history.of_run(Store(), link.recording(settings))
    values = quantities.of_settings(settings) | quantities.of_history(played, {"cnn": 0, "gdvm": 1})
    page.goto(f"{site}?lesson=4&step=2&beta=0.001")
    expect(page.locator(".option").first).to_be_visible()
    expect(page.locator(".experiment")).to_have_count(0)
    page.locator(".option").first.press("Enter")
    page.get_by_label("Speed").select_option("8")
    expect(page.locator(".verdict")).to_contain_text("What usually happens")
    page.get_by_role("slider", name="β").press("ArrowRight")
    sentence = step.all(Result)[0].explain(values, [values]).replace("**", "").partition(". ")[0]
    expect(page.get_by_text(sentence)).to_be_visible()
    page.reload()
    expect(page.get_by_text(sentence)).to_be_visible()
    expect(page.locator(".trials td:first-child")).to_have_text(["0.001", "0.3"])
    expect(page.locator(".plot circle")).to_have_count(2)
    page.get_by_role("button", name="Share").click()
    expect(page.get_by_label("Link", exact=True)).to_have_value(re.compile("step=2&beta=0.3$"))
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Hand in", exact=True).click()
    page.get_by_text("Start this lesson again").click()
    page.get_by_role("button", name="Erase my answers").click()
    expect(page.get_by_text("Choose one to go on")).to_be_visible()


def test_a_wide_run_shows_the_plane_and_its_classes_can_be_picked(page, site):
    page.goto(f"{site}?lesson=5&step=2")
    page.locator(".option").first.press("Enter")
    caption = page.locator(".caption").last
    expect(caption).to_contain_text("plane through 4, 7 and 9")
    page.get_by_role("button", name="Classes").click()
    page.get_by_label("Top").select_option(label="4")
    expect(caption).to_contain_text("plane through 9, 7 and 4")
    page.evaluate("localStorage.clear()")


def test_every_step_of_the_shipped_lessons_can_be_finished(page, site):
    page.set_viewport_size({"width": 390, "height": 500})
    page.goto(f"{site}?lesson=1")
    for lesson in map(library.load(library.SHIPPED).find, RECORDED):
        for step in lesson.steps:
            expect(page.get_by_role("heading", level=1)).to_have_text(step.title)
            for block in step.blocks:
                if isinstance(block, Question) and block.options:
                    right = block.options.index(block.right)
                    page.locator(".question").last.locator(".option").nth(right).press("Enter")
                    if not step.experiment:
                        page.get_by_role("button", name="Show the answer").press("Enter")
                elif isinstance(block, Question) and block.number:
                    page.get_by_label("Your number").fill("0")
                    page.get_by_role("button", name="Check my answer").click()
                elif block is step.experiment:
                    page.get_by_role("button", name="Explain what I see").dispatch_event("click")
                    expect(page.locator(".trials, .arrangements")).to_be_visible()
            expect(page.locator(".question")).to_have_count(len(step.all(Question)))
            predictions = sum(bool(question.options) for question in step.all(Question))
            expect(page.locator(".verdict.right")).to_have_count(predictions)
            assert page.evaluate("document.documentElement.scrollWidth") == 390, step.title
            if lesson.name == "7-score-spaces":
                expect(page.get_by_text("This needs the app")).to_be_visible()
            if (onward := page.locator(".way-on a")).count():
                onward.press("Enter")
    page.evaluate("localStorage.clear()")


def test_a_step_works_in_a_sandboxed_frame_whose_storage_is_blocked(page, site, root, hosted):
    page.goto(f"{site}?lesson=2&step=2")
    page.get_by_role("button", name="Share").click()
    sandbox = 'sandbox="allow-scripts allow-same-origin allow-downloads allow-popups"'
    html = page.get_by_label("For your own page").input_value()
    (root / "slide.html").write_text(html.replace("<iframe", f"<iframe {sandbox}"), "utf-8")
    page.add_init_script(
        "Object.defineProperty(window, 'localStorage', {get() { throw new DOMException('no') }})"
    )
    page.goto(f"{hosted.url}/slide.html")
    frame = page.frame_locator("iframe")
    expect(frame.get_by_role("alert")).to_contain_text("does not let the page keep your answers")
    expect(frame.get_by_label("Lesson", exact=True)).to_be_hidden()
    frame.locator(".option").first.click()
    frame.get_by_role("button", name="Explain what I see").click()
    frame.get_by_role("button", name="Far apart").click()
    expect(frame.get_by_text("a large μ costs a lot of KL")).to_be_visible()
    frame.get_by_role("button", name="Back to my clouds").click()
    expect(frame.get_by_text("Only the distance from the boundary")).to_be_visible()
    frame.get_by_role("button", name="Save my work").click()
    frame.get_by_label("Your name").fill("Bo")
    expect(frame.get_by_role("button", name="Download the file")).to_be_enabled()
    with page.expect_download() as download:
        frame.get_by_label("Your name").press("Enter")
    assert download.value.suggested_filename == "Bo-gdvm-lessons.html"
    expect(frame.get_by_text("This browser may forget")).to_be_hidden()


def test_own_images_go_in_only_if_the_teacher_agrees(
    page, homework, root, home, own_flags, capsys, monkeypatch
):
    page.goto(homework)
    expect(page.get_by_text(re.compile("PCA of 3-D μ"))).to_have_count(2)
    assert page.evaluate("window.view.reel.samples.sheet") is None
    folder = shutil.copytree(root / "homework", root / "again")
    flags = ["publish", folder, *own_flags, "--lessons", "none"]
    monkeypatch.setattr("sys.stdin", io.StringIO("include\n"))
    assert command(home, *flags) == 2
    assert "--own-images include" in capsys.readouterr().err
    for answer, images in {"yes\ninclude\n": 1, "omit\n": 0}.items():
        monkeypatch.setattr("sys.stdin", terminal := io.StringIO(answer))
        terminal.isatty = lambda: True
        assert command(home, *flags) == 0
        assert "could then see and copy them" in capsys.readouterr().err
        assert len(list(folder.glob("files/images-*"))) == images


def test_homework_goes_from_a_phone_to_the_gradebook(page, browser, homework, root, home, tmp_path):
    editions = [gzip.decompress(p.read_bytes()) for p in root.glob("homework/files/lesson-*")]
    assert len(editions) == 3
    assert not any(re.search(rb'"right":"[^"]|giveaway', text) for text in editions)
    page.set_viewport_size({"width": 390, "height": 844})
    page.goto(f"{homework}?lesson=moons")
    page.get_by_role("button", name="The second").click()
    page.get_by_role("button", name="Explain what I see").dispatch_event("click")
    sentence = page.get_by_text("GDVM reached").inner_text()
    seed, percent = re.fullmatch(r"With seed ([123]), GDVM reached ([\d.]+)%\.", sentence).groups()
    expect(page.locator(".verdict")).to_have_count(0)
    page.get_by_role("link", name="Next: Map").click()
    page.get_by_label("Network").select_option(label="GDVM")
    expect(page.get_by_text("The truth: GDVM’s μ itself")).to_be_visible()
    page.get_by_role("button", name="Explain what I see").click()
    words = '=1+1, "β" <img src=x onerror=alert(1)>\n</body>'
    page.get_by_label("Your answer").fill(words)
    page.reload()
    expect(page.get_by_label("Your answer")).to_have_value(words)
    page.get_by_role("button", name="Hand in my work").click()
    page.get_by_label("Your name").fill(" Zoë  <7> ")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the file").click()
    assert download.value.suggested_filename == "Zoë-7-gdvm-lessons.html"
    download.value.save_as(handed := tmp_path / "in" / download.value.suggested_filename)

    page.goto(handed.as_uri())
    expect(page.locator("blockquote")).to_have_text(["The second", words])
    expect(page.get_by_text(sentence)).to_be_visible()
    expect(page.locator(".maps svg")).to_have_count(4)
    link = page.get_by_role("link", name="Open this run").first.get_attribute("href")
    with browser.new_context() as other_device:
        elsewhere = other_device.new_page()
        for edition in "123":  # Whichever seed this browser is dealt.
            elsewhere.goto(link.replace(f"seed={seed}", f"seed={edition}"))
            expect(elsewhere.get_by_text(f"With seed {edition}, GDVM reached")).to_be_visible()
        elsewhere.get_by_role("link", name="Do this step yourself").click()
        elsewhere.get_by_role("button", name="Hand in", exact=True).click()
        elsewhere.get_by_text("Go on from a saved file").click()
        elsewhere.get_by_label("Your file").set_input_files(handed)
        expect(elsewhere.get_by_text(sentence)).to_be_visible()
    assert f"seed={seed}" in link

    shutil.copytree(root / "homework", root / "revision 2")
    page.goto(homework.replace("homework", "revision%202") + "?lesson=moons&step=2")
    expect(page.get_by_label("Your answer")).to_have_value(words)
    assert command(home, "grade", handed.parent) == 0
    with (handed.parent / "gradebook.csv").open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    assert (row["student"], row["moons: own seed"]) == ("Zoë <7>", seed)
    assert row["moons: predictions right"] == "1"
    assert row["moons, step 2: What did you see?"] == f"'{words}"
    assert float(row["moons, step 1: GDVM accuracy"]) == pytest.approx(float(percent) / 100)
