from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from gdvm.lessons import library
from gdvm.lessons.lesson import Claim, Question, Result
from tests.harness import markup
from tests.harness.browser import idle
from tests.harness.markup import control

LESSONS = library.load(library.SHIPPED).lessons
NAMES = list(LESSONS)
PHONE = {"width": 390, "height": 800}


@pytest.fixture
def offline(page):
    """The page, with every request beyond this computer cut off. `page` fails on any it sees."""

    def is_outside(url):
        return url.startswith("http") and urlsplit(url).hostname != "127.0.0.1"

    page.route(is_outside, lambda route: route.abort())
    return page


def click(page, button):
    idle(page)
    button.dispatch_event("click")


def figure(page, name):
    return float(page.locator(f".clouds strong.{name}").inner_text().rstrip("%"))


def middle(page, selector):
    page.locator(".clouds .plane").scroll_into_view_if_needed()
    return page.locator(selector).evaluate(
        "(node) => [node.getScreenCTM().e, node.getScreenCTM().f]"
    )


def move_the_clouds(page):
    expect(page.locator(".clouds strong.kl")).not_to_be_empty()
    idle(page)
    page.evaluate("new Promise((done) => setTimeout(done, 250))")  # After the page's own scroll.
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


def take(page, step):
    """Predict, try, and read to the end of the step."""
    box = control(page, "lesson-step")
    for number, question in enumerate(q for q in step.all(Question) if q.options):
        expect(box.locator(markup.RADIO)).to_have_count(number + 1)
        expect(box.get_by_text("Choose one to go on")).to_be_visible()
        idle(page)
        assert box.locator(".live, .clouds, .maps").count() == 0
        box.locator(markup.RADIO).last.locator("label:has(input)").nth(
            question.options.index(question.right)
        ).click()
    if step.experiment:
        if step.experiment.kind == "try":
            box.locator(".live[data-frames]").wait_for()
            box.get_by_label("Step", exact=True).dispatch_event("click")  # Paused, it costs less.
        elif step.experiment.kind == "maps":
            expect(box.locator(".maps svg")).to_have_count(2)
        else:
            move_the_clouds(page)
        click(page, box.get_by_text("Explain what I see"))
    predictions = sum(bool(question.options) for question in step.all(Question))
    expect(box.get_by_text("You predicted rightly")).to_have_count(predictions)
    expect(box.get_by_text("Over several seeds.", exact=True)).to_have_count(len(step.all(Claim)))
    if step.all(Result) and step.experiment.table:
        expect(box.locator(".trials [aria-current]").first).to_be_visible()
    if step.experiment and step.experiment.kind == "clouds":
        # The sentence is computed in Python, and the reading by the view.
        expect(box.get_by_text("Your error is")).to_contain_text(f"{figure(page, 'error')}%")
    assert "{{" not in box.inner_text()
    assert box.locator(f".katex-error, {markup.ERROR}").count() == 0


def walk(page, server, names):
    """Take these lessons, which follow one another, from a link to the first."""
    page.goto(f"{server.url}/lessons?lesson={names[0].partition('-')[0]}")
    for name in names:
        for number, step in enumerate(LESSONS[name].steps, 1):
            if (name, number) != (names[0], 1):
                click(page, control(page, "lessons-next").get_by_role("button"))
                step_parameter = f"&step={number}" if number > 1 else ""
                page.wait_for_url(f"**/lessons?lesson={name}{step_parameter}")
            control(page, f"step-{LESSONS[name].key}-{number}").wait_for()
            idle(page)
            take(page, step)


def hand_in(page, folder):
    """Download the file, and open it with no network at all."""
    page.get_by_role("button", name="Hand in").click()
    page.get_by_label("Your name").fill("A <student>")
    page.get_by_label("Your name").press("Enter")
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
    expect(offline.locator(".live[data-frames]").nth(4)).to_be_attached()
    expect(offline.locator("blockquote").first).to_have_text("Fall, then rise again")
    expect(offline.get_by_text("Your error is")).to_contain_text(f"{figure(offline, 'error')}%")


def test_the_middle_lessons_pass_offline_with_their_equations_typeset(server, offline):
    fonts = []
    offline.on("response", lambda answer: answer.ok and "KaTeX" in answer.url and fonts.append(1))
    walk(offline, server, NAMES[3:5])
    assert fonts


def test_the_last_lessons_pass_offline_and_answers_outlast_a_reload(server, offline, tmp_path):
    page, answer = offline, "More seeds & <b>no</b> maps"
    walk(page, server, NAMES[5:])

    page.set_viewport_size(PHONE)
    page.goto(f"{server.url}/lessons?lesson=6&step=3")
    page.get_by_text("From one run, there is no telling").wait_for()
    page.get_by_label("Your answer").fill(answer)
    control(page, "lessons-step-3").get_by_text("✓").wait_for()
    page.get_by_role("spinbutton").fill("1")
    page.get_by_role("spinbutton").press("Enter")
    page.get_by_text("Over your 2 seeds").wait_for()
    assert page.locator(markup.MAIN).evaluate("(main) => main.scrollWidth") == PHONE["width"]

    hand_in(page, tmp_path)
    expect(page.locator("blockquote", has_text=answer)).to_be_visible()
    expect(page.get_by_text("Trained live:").last).to_contain_text("seed 1")
    expect(page.locator(".maps svg")).to_have_count(4)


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
        with page.expect_response("**/api/answers"):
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
