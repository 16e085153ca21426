import re
import shutil
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from gdvm.lessons import library
from gdvm.lessons.lesson import Claim, Question, Result
from tests.harness import markup
from tests.harness.browser import idle
from tests.harness.server import ONE_WORKER, serve

LESSONS = library.load(library.SHIPPED).lessons
NAMES = list(LESSONS)
ON_CLOUDS = re.compile(r"he error is \d")
PHONE = {"width": 390, "height": 800}
SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.fixture
def offline(page):
    """The page, with every request beyond this computer cut off. `page` fails on any it sees."""

    def is_outside(url):
        return url.startswith("http") and urlsplit(url).hostname != "127.0.0.1"

    page.route(is_outside, lambda route: route.abort())
    return page


def figure(page, name):
    return float(page.locator(f".clouds strong.{name}").inner_text().rstrip("%"))


def middle(page, selector):
    page.locator(".clouds .plane").scroll_into_view_if_needed()
    return page.locator(selector).evaluate(
        "(node) => [node.getScreenCTM().e, node.getScreenCTM().f]"
    )


def move_the_clouds(page):
    expect(page.locator(".clouds strong.kl")).not_to_be_empty()
    error, kl = figure(page, "error"), figure(page, "kl")
    x, y = middle(page, ".clouds .a .centre")
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x - 100, y, steps=2)
    page.mouse.up()
    assert figure(page, "error") < error and figure(page, "kl") > kl

    error, kl = figure(page, "error"), figure(page, "kl")
    x, y = middle(page, ".clouds .b .corner")
    finger = page.context.new_cdp_session(page)
    for kind, at in [("Start", [x]), ("Move", [x - 20]), ("Move", [x - 40]), ("End", [])]:
        points = [{"x": position, "y": y} for position in at]
        finger.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    assert figure(page, "error") < error and figure(page, "kl") > kl


def predict(box, question, step):
    expect(box.get_by_text("Choose one to go on")).to_be_visible()
    assert box.locator(".live, .clouds, .maps").count() == 0
    right = question.options.index(question.right)
    box.locator(".question").last.locator(".option").nth(right).press("Enter")
    if not step.experiment:
        box.get_by_role("button", name="Show the answer").press("Enter")


def try_it(page, box, experiment):
    if experiment.kind == "try":
        box.locator(".live[data-frames]").wait_for()
        box.get_by_label("Step", exact=True).dispatch_event("click")  # Paused, it costs less.
    elif experiment.kind == "maps":
        expect(box.locator(".maps svg")).to_have_count(2)
    else:
        move_the_clouds(page)
    box.get_by_text("Explain what I see").dispatch_event("click")


def take(page, step):
    """Predict, try, and read to the end of the step."""
    box = page.locator(".step")
    for block in step.blocks:
        if isinstance(block, Question) and block.options:
            predict(box, block, step)
        elif isinstance(block, Question) and block.number:
            box.get_by_label("Your number").fill("0")
            box.get_by_role("button", name="Check my answer").click()
        elif block is step.experiment:
            try_it(page, box, block)
    predictions = sum(bool(question.options) for question in step.all(Question))
    expect(box.get_by_text("You predicted rightly")).to_have_count(predictions)
    expect(box.get_by_text("Over several seeds.", exact=True)).to_have_count(len(step.all(Claim)))
    if step.all(Result) and step.experiment.table:
        expect(box.locator(".trials [aria-current]").first).to_be_visible()
    if step.experiment and step.experiment.kind == "clouds":
        # The sentence is computed in Python, and the reading by the view.
        expect(box.get_by_text(ON_CLOUDS)).to_contain_text(f"{figure(page, 'error')}%")
    assert "{{" not in box.inner_text()
    assert page.locator(f".notice:visible, {markup.ERROR}").count() == 0


def walk(page, server, names):
    """Take these lessons, which follow one another, from a link to the first."""
    page.goto(f"{server.url}/lessons?lesson={names[0]}")
    for name in names:
        for number, step in enumerate(LESSONS[name].steps, 1):
            if (name, number) != (names[0], 1):
                page.locator(".way-on a").press("Enter")
                step_parameter = f"&step={number}" if number > 1 else ""
                page.wait_for_url(f"**/lessons?lesson={name}{step_parameter}")
            expect(page.locator(".lesson > h1")).to_have_text(step.title)
            take(page, step)


def hand_in(page, folder):
    """Download the file, and open it with no network at all."""
    page.get_by_role("button", name="Hand in", exact=True).click()
    page.get_by_label("Your name").fill("A <student>")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the file").click()
    assert download.value.suggested_filename == "A-student-gdvm-lessons.html"
    download.value.save_as(folder / "handed.html")
    page.context.set_offline(True)
    page.goto((folder / "handed.html").as_uri())
    expect(page.locator("h1")).to_have_text("A <student>")


def test_the_first_lessons_pass_offline_and_are_handed_in(server, offline, tmp_path):
    walk(offline, server, NAMES[:3])
    hand_in(offline, tmp_path)
    expect(offline.locator(".maps")).to_have_count(5)
    assert (tmp_path / "handed.html").stat().st_size < 200_000
    expect(offline.locator("blockquote").first).to_have_text("It will fall, and then rise again")
    expect(offline.get_by_text(ON_CLOUDS)).to_contain_text(f"{figure(offline, 'error')}%")


def test_the_later_lessons_pass_offline_with_their_equations_typeset(server, offline):
    walk(offline, server, NAMES[3:7])
    offline.goto(f"{server.url}/lessons?lesson=4")
    expect(offline.locator(".step math").first).to_be_visible()


def test_the_optional_lessons_pass_offline_and_answers_outlast_a_reload(server, offline, tmp_path):
    page, answer = offline, "More seeds & <b>no</b> maps"
    walk(page, server, NAMES[7:])

    page.set_viewport_size(PHONE)
    page.goto(f"{server.url}/lessons?lesson=6-pictures-and-seeds&step=3")
    page.get_by_text("From one run, there is no telling").wait_for()
    page.get_by_label("Your answer").fill(answer)
    page.get_by_role("link", name="✓ One seed").wait_for()
    page.get_by_role("spinbutton").fill("1")
    page.get_by_role("spinbutton").press("Enter")
    page.get_by_text("Over your 2 seeds").wait_for()
    assert page.locator(markup.MAIN).evaluate("(main) => main.scrollWidth") == PHONE["width"]

    hand_in(page, tmp_path)
    expect(page.locator("blockquote", has_text=answer)).to_be_visible()
    expect(page.locator(".maps figure", has_text="of the same points")).to_have_count(2)
    caption = page.get_by_text("Trained live:").last
    expect(caption).to_contain_text("seed 1")
    page.context.set_offline(False)
    caption.get_by_role("link").click()
    expect(page.get_by_text("the run that the link names")).to_be_visible()
    expect(page.get_by_role("spinbutton")).to_have_value("1")


def test_typed_words_and_own_clouds_are_kept_and_handed_in(server, page, tmp_path):
    (folder := server.home / "lessons").mkdir(exist_ok=True)
    text = "## Step\n::: ask\nWhy?\n:::\n::: clouds\n:::"
    (lesson := folder / "kept.md").write_text(f"---\nformat: 1\ntitle: Kept\n---\n{text}")
    try:
        page.goto(f"{server.url}/lessons?lesson=kept")
        kl, field = page.locator(".clouds strong.kl"), page.get_by_label("Your answer")
        expect(kl).not_to_be_empty()
        own = kl.inner_text()
        page.get_by_role("button", name="Train with KL").dispatch_event("click")
        expect(kl).not_to_have_text(own)
        page.evaluate("new Promise((done) => setTimeout(done, 2500))")  # Until training has ended.
        field.fill("A wide margin")
        page.reload()
        expect(field).to_have_value("A wide margin")
        expect(kl).to_have_text(own)

        page.get_by_role("button", name="Train without KL").dispatch_event("click")
        expect(kl).not_to_have_text(own)
        page.get_by_role("button", name="Back to my clouds").dispatch_event("click")
        expect(kl).to_have_text(own)
        hand_in(page, tmp_path)
        expect(page.locator("blockquote", has_text="A wide margin")).to_be_visible()
    finally:
        lesson.unlink()


def test_a_guess_is_final_once_shown_and_back_returns_to_a_step_as_it_was_left(server, page):
    def write(question, option):
        guess = f"::: predict\n{question}\n- [x] {option}\n- [ ] That\n:::\nOnwards"
        tried = "::: try\nsettings: data=moons, n_train=20, epochs=1\ncontrols: seed\n:::"
        lesson.write_text(f"---\nformat: 2\ntitle: Guess\n---\n## One\n{guess}\n## Two\n{tried}")

    (folder := server.home / "lessons").mkdir(exist_ok=True)
    lesson = folder / "guess.md"
    write("Wich?", "This")
    try:
        page.goto(f"{server.url}/lessons?lesson=guess")
        this = page.get_by_role("button", name="This", exact=True)
        page.get_by_role("button", name="That").click()
        this.click()
        expect(page.get_by_text("Onwards")).to_have_count(0)
        page.get_by_role("button", name="Show the answer").click()
        expect(page.get_by_role("button", name="That")).to_be_disabled()
        page.get_by_role("link", name="Next: Two").click()
        page.get_by_role("spinbutton").fill("7")
        with page.expect_request(lambda sent: '"seed":7' in (sent.post_data or "")):
            page.get_by_role("spinbutton").press("Enter")
        page.wait_for_url(re.compile("step=2"))
        write("Which?", "This")
        page.reload()
        expect(page.get_by_role("spinbutton")).to_have_value("7")
        idle(page)
        page.go_back()
        expect(page.get_by_text("Which?")).to_be_visible()
        expect(this).to_have_attribute("aria-pressed", "true")

        page.get_by_role("button", name="Hand in", exact=True).click()
        page.get_by_text("Start this lesson again").click()
        page.get_by_role("button", name="Erase my answers").click()
        expect(page.get_by_text("Choose one to go on")).to_be_visible()
    finally:
        lesson.unlink()


def test_the_first_releases_answers_are_handed_in_though_their_run_and_question_are_gone(
    page, tmp_path
):
    for folder, sample, name in [
        ("answers", "lesson-answers-1.json", "host.json"),
        ("lessons", "lesson-1.md", "lesson-1.md"),
    ]:
        (tmp_path / folder).mkdir()
        shutil.copy(SAMPLES / sample, tmp_path / folder / name)
    with serve(tmp_path, env=ONE_WORKER) as server:
        page.goto(f"{server.url}/lessons?lesson=7")
        hand_in(page, tmp_path)
        expect(page.locator("blockquote").first).to_have_text("It lowers it")
        for words in ("Expected: It raises it", "It ended at 0.25.", "no longer stored", "75.0%"):
            expect(page.get_by_text(words)).to_be_visible()
        expect(page.locator(".question math", has_text="p=")).to_be_visible()

        (tmp_path / "lessons" / "lesson-1.md").write_text("A mistake")
        page.context.set_offline(False)
        page.goto(f"{server.url}/lessons?lesson=7")
        hand_in(page, tmp_path)
        expect(page.locator("blockquote").first).to_have_text("It lowers it")
