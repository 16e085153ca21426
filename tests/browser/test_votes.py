"""A teacher at the projector, and students on their own browsers."""

import csv
import io
import re
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from playwright.sync_api import expect

from gdvm import cli
from gdvm.classroom.room import Room
from gdvm.lessons import entries
from tests.harness.server import ONE_WORKER, serve
from tests.harness.student import CLASSROOM, RefusedError, Student

LESSON = """---
format: 1
title: Voting
---
## Guess
::: predict
Which is $2^2$?
- [ ] Three
- [x] Four
:::
Now say why.
::: ask
Why?
:::
## Further
::: link runs
Your runs
:::
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    (folder := tmp_path_factory.mktemp("home") / "lessons").mkdir()
    (folder / "vote.md").write_text(LESSON)
    with serve(folder.parent, CLASSROOM, env=ONE_WORKER) as started:
        yield started


@pytest.fixture
def room(server):
    return Room(server.home, server.url)


@pytest.fixture
def phone(browser):
    with browser.new_context(viewport={"width": 390, "height": 844}) as context:
        context.set_default_timeout(60_000)
        yield context.new_page()


def button(page, name):
    return page.get_by_role("button", name=name)


def downloaded(page, name):
    with page.expect_download() as download:
        button(page, name).click()
    return download.value.path()


def reach(student, lesson, number):
    """Tell the server what the lesson view does when it shows a step."""
    student.ask("answers")
    step = student.ask("lessons", lesson=lesson)["steps"][number - 1]["key"]
    reached = entries.new("reached", lesson=lesson, step=step)
    student.send("answers", {"entries": [reached]}, "PUT")


def table(path):
    rows = csv.DictReader(io.StringIO(path.read_text("utf-8-sig")))
    return [{k: v for k, v in row.items() if k not in ("time", "files")} for row in rows]


def test_a_vote_from_the_name_to_the_gradebook(server, room, page, phone, tmp_path):
    phone.goto(f"{server.url}/lessons?lesson=vote&step=2&join={room.keys.link}")
    phone.get_by_text("has not opened the Runs page").wait_for()
    page.goto(f"{room.teacher_link()}&show=votes&lesson=vote")
    button(page, "Start the vote").click()
    button(page, "End the vote").wait_for()

    phone.get_by_text("Your teacher sees your answers and results").wait_for()
    phone.get_by_label("Name or student number").fill("007")
    button(phone, "Go on").click()
    phone.get_by_role("link", name="2. Further").click()
    phone.get_by_role("link", name="Go to the class’s vote").click()
    figures = page.locator(".options .figure")
    for option, bars in {"Four": ["0 · 0%", "1 · 100%"], "Three": ["1 · 100%", "0 · 0%"]}.items():
        phone.get_by_text(option).click()
        expect(figures).to_have_text(bars)
    phone.get_by_text("Your vote is in").wait_for()
    expect(phone.get_by_text("Now say why")).to_have_count(0)
    expect(page.locator(".mark:visible")).to_have_count(0)
    with Student(server.url, room.keys.link) as other:
        reach(other, "vote", 1)
        with pytest.raises(RefusedError, match="only the teacher"):
            other.ask("votes", lesson="vote")
    expect(page.locator(".steps .figure")).to_have_text(["2", "1"])
    expect(page.locator(".turnout")).to_have_text("Votes: 1 of 2 students")

    button(page, "Reveal the answer").click()
    expect(page.locator(".options .right .label")).to_have_text("Four")
    phone.get_by_text("You predicted: Three").wait_for()
    expect(button(phone, "Four")).to_be_disabled()
    phone.get_by_label("Your answer").fill("=2*2")
    with phone.expect_response(lambda answer: "=2*2" in (answer.request.post_data or "")):
        phone.get_by_role("link", name="✓ Guess").wait_for()

    button(page, "Gradebook").click()
    (row,) = table(downloaded(page, "Download the gradebook"))
    assert list(row.values()) == ["'007", "", "2", "0", "Three", "'=2*2"]
    phone.get_by_role("button", name="Hand in", exact=True).click()
    handed_in, again = downloaded(phone, "Download the file"), tmp_path / "again.csv"
    assert cli.main(["grade", str(handed_in), "--out", str(again)]) == 0
    assert table(again) == [row]


def test_a_lesson_opens_the_page_of_its_experiment(server, room):
    with Student(server.url, room.keys.link) as student:
        reach(student, "6-pictures-and-seeds", 1)
        assert "has not opened the Score spaces" in student.open("score_spaces").alerts[0]
        reach(student, "vote", 2)
        assert "has not opened the Runs" in student.open("runs").alerts[0]
        reach(student, "7-score-spaces", 1)
        assert "The models alone" in str(student.open("score_spaces", components=1).elements)


def test_the_teacher_opens_and_closes_pages(server, room, page, until):
    def seen(name):
        with Student(server.url, room.keys.link) as student:
            return student.open(name)

    assert "has not opened the Data page" in seen("data").alerts[0]
    page.goto(room.teacher_link())
    button(page, "Students’ pages").click()
    for title in ("Data", "Lab"):
        page.get_by_role("dialog").get_by_text(title, exact=True).click()
    until(lambda: Room(server.home, "").pages.names == ["explore", "lessons", "data"])
    assert "Does GDVM help" in str(seen("data").elements)
    assert "live" not in seen("").views


def test_a_frame_in_another_site_offers_a_tab_that_joins(server, room, phone, tmp_path):
    link = f"{server.url}/lessons?lesson=vote&join={room.keys.link}"
    (tmp_path / "index.html").write_text(f'<iframe width=370 height=600 src="{link}"></iframe>')
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as course:
        Thread(target=course.serve_forever, daemon=True).start()
        phone.goto(f"http://localhost:{course.server_port}/")
        course.shutdown()
    frame = phone.frame_locator("iframe")
    expect(frame.get_by_text("cannot run inside another site")).to_be_visible()
    with phone.context.expect_page() as opened:
        frame.get_by_role("link", name="Open in a new tab").click()
    (tab := opened.value).get_by_label("Name or student number").fill("Ada")
    assert tab.url == f"{server.url}/lessons?lesson=vote"

    button(tab, "Go on").click()
    button(tab, "Four").click()
    button(tab, "Show the answer").click()
    expect(button(tab, "Four")).to_be_disabled()
    expect(button(tab, "Four")).to_have_attribute("aria-pressed", "true")


def test_a_voter_may_go_on_alone_and_gets_their_work_back_on_another_device(
    server, room, page, phone
):
    link = f"{server.url}/lessons?lesson=vote&join={room.keys.link}"
    page.goto(room.teacher_link())
    page.goto(f"{server.url}/lessons?lesson=vote")
    button(page, "Hide the answer").or_(button(page, "Start the vote")).wait_for()
    if button(page, "Hide the answer").is_visible():
        button(page, "Hide the answer").click()
    button(page, "Start the vote").click()
    expect(button(page, "Four")).to_be_hidden()

    phone.goto(link)
    phone.get_by_label("Name or student number").fill("Bo")
    button(phone, "Go on").click()
    button(phone, "Three").click()
    phone.get_by_role("button", name="Hand in", exact=True).click()
    handed_in = downloaded(phone, "Download the file").read_text("utf-8")
    assert "<blockquote>Three" in handed_in and "Expected" not in handed_in
    button(phone, "Close").click()
    button(phone, "Go on without waiting").click()
    with phone.expect_response(lambda answer: "shown" in (answer.request.post_data or "")):
        button(phone, "Show the answer").click()
    expect(phone.get_by_text("You predicted: Three")).to_contain_text("The answer: Four")
    button(page, "End the vote").click()

    code = re.search(r"code is (.+?)\.", phone.get_by_text("You are Bo").inner_text())[1]
    phone.context.clear_cookies()
    phone.goto(link)
    phone.get_by_text("Worked here before").click()
    phone.get_by_label("Your earlier return code").fill(code)
    button(phone, "Get my work back").click()
    phone.get_by_text("You predicted: Three").wait_for()


def test_a_draft_outlasts_a_refusal_and_a_shown_choice_outlasts_an_edit(server, room, phone):
    (path := server.home / "lessons" / "edited.md").write_text(LESSON)
    phone.goto(f"{server.url}/lessons?lesson=edited&join={room.keys.link}")
    phone.get_by_label("Name or student number").fill("Cy")
    for name in ("Go on", "Three", "Show the answer"):
        button(phone, name).click()
    phone.route("**/api/answers", lambda route: route.fulfill(status=403, json={"error": "New."}))
    phone.get_by_label("Your answer").fill("A draft")
    phone.get_by_label("Your answer").blur()
    phone.get_by_text("not saved yet").wait_for()
    path.write_text(LESSON.replace("Three", "Five"))
    phone.goto("about:blank")
    phone.unroute("**/api/answers")
    phone.goto(f"{server.url}/lessons?lesson=edited")
    phone.get_by_text("You chose “Three”").wait_for()
    expect(button(phone, "Five")).to_have_attribute("aria-pressed", "false")
    expect(phone.get_by_label("Your answer")).to_have_value("A draft")


def test_a_student_on_another_page_is_called_to_a_vote_and_shares_their_own_run(
    server, room, page, phone
):
    tried = "::: try\nsettings: data=moons, n_train=20, epochs=1\ncontrols: gsnn\n:::\n"
    own = LESSON.replace("Voting", "Own\nseed: own").replace("Now say why.", tried)
    (server.home / "lessons" / "own.md").write_text(own)
    phone.goto(f"{server.url}/explore?join={room.keys.link}")
    page.goto(f"{room.teacher_link()}&show=votes&lesson=own")
    button(page, "Start the vote").click()
    phone.get_by_role("link", name="Go to the class’s vote").click()
    phone.get_by_label("Name or student number").fill("Di")
    for name in ("Go on", "Four", "Go on without waiting"):
        button(phone, name).click()
    button(page, "End the vote").click()

    seed = phone.get_by_text("a seed of your own").inner_text().split()[-1].rstrip(".")
    with phone.expect_response("**/lessons/run"):
        phone.get_by_role("switch").check()
    button(phone, "Share").click()
    with page.expect_response("**/lessons/run") as opened:
        page.goto(phone.get_by_label("Link").input_value())
    settings = opened.value.json()["view"]["settings"]
    assert (settings["seed"], settings["gsnn"]) == (int(seed), True)
