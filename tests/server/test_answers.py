import json
from types import SimpleNamespace

import pytest
from starlette.applications import Starlette
from starlette.testclient import TestClient

from gdvm.classroom.room import Room
from gdvm.lessons import entries
from gdvm.server import gate, routes, services, worksheets
from gdvm.storage import files
from tests.harness.logs import rows, worksheet

LESSON = b"---\nformat: 2\ntitle: Mine\n---\n## One\n::: predict q\nWhich?\n- [x] A\n- [ ] B\n:::"
ASKED = {"lesson": "mine", "step": "One", "number": 1, "question": "q", "words": "Which?"}


def answer(text, options=()):
    return entries.new("answer", **ASKED, options=[*options], seed=None, answer=text, after=[])


def put(client, *added):
    return client.put("/api/answers", json={"entries": added})


@pytest.fixture
def room(store, monkeypatch):
    files.write_bytes(store.root / "lessons" / "mine.md", LESSON)
    opened = Room(store.root, "http://testserver")
    monkeypatch.setattr(services, "current", lambda: SimpleNamespace(store=store))
    monkeypatch.setattr(gate, "room", lambda: opened)
    return opened


@pytest.fixture
def browser(room):
    """Makes browsers without a cookie, as each is at a new address, and lets them join."""
    app = gate.Gate(Starlette(routes=routes.build("")), room, "")

    def joined(key=""):
        client = TestClient(app)
        client.get("/", params={"join": key or room.code})
        return client

    return joined


def test_what_is_added_is_stored_whole_and_loaded_once(store, browser):
    teacher = browser(gate.room().keys.teacher)
    (begun, *_, last) = teacher.get("/api/answers").json()["entries"]
    long = answer("σ" * 50_000)
    assert put(teacher, long, long).json() == {"saved": True, "problem": ""}
    assert teacher.get("/api/answers", params={"after": last["id"]}).json()["entries"] == [long]
    stored = worksheet(store.root, "host")
    assert (stored.work.id, stored.entries[-1]) == (begun["id"], long)


@pytest.mark.parametrize(
    "fault", [{"answer": 1}, {"kind": "other"}, {"time": 10**18}, {"id": None}]
)
def test_a_malformed_entry_is_refused_with_its_cause(store, browser, fault):
    reply = put(browser(), answer("A") | fault)
    assert reply.status_code == 400 and "entries[0]" in reply.json()["error"]
    assert not [*store.root.glob("answers/student*")]


def test_half_an_emoji_spoils_neither_the_log_nor_the_gradebook(browser):
    ann, half = browser(), answer("Good \ud83d")
    ann.put("/api/answers", content=json.dumps({"entries": [half]}))
    assert half in ann.get("/api/answers").json()["entries"]
    assert rows(worksheets.gradebook())[0]["mine, step 1: Which?"].startswith("Good")


def test_a_student_hears_of_a_vote_and_its_answer_by_loading(room, browser):
    ann, teacher = browser(), browser(room.keys.teacher)

    def steer(action, client=teacher):
        return client.put("/api/votes", json={"action": action, "lesson": "mine", "question": "q"})

    assert ann.get("/api/answers").json()["vote"] is None
    assert steer("reveal", ann).status_code == 400
    steer("start")
    assert ann.get("/api/answers").json()["vote"] == {
        "lesson": "mine",
        "number": 1,
        "question": "q",
    }
    put(ann, vote := answer("B", "AB"))
    tally = teacher.get("/api/votes", params={"lesson": "mine", "question": "q"}).json()
    assert (tally["counts"], tally["right"], tally["open"]) == ([0, 1], None, True)
    assert steer("reveal").json()["right"] == 0
    loaded = ann.get("/api/answers", params={"after": vote["id"]}).json()
    (shown,) = loaded["entries"]
    assert (loaded["vote"], shown["answer"], shown["right"]) == (None, vote["id"], "A")


def test_a_new_join_code_loses_nothing_and_the_votes_start_afresh(room, browser):
    ann, teacher = browser(), browser(room.keys.teacher)
    ann.get("/api/answers")
    put(ann, vote := answer("B", "AB"))
    room.renew()
    draft = answer("A", "AB")
    assert put(ann, draft).status_code == 403
    assert teacher.get("/api/votes?lesson=mine&question=q").json()["counts"] == [0, 0]
    assert rows(worksheets.gradebook())[0]["mine, step 1: Which?"] == "B"
    ann.get("/", params={"join": room.code})
    put(ann, draft)
    log = ann.get("/api/answers").json()["entries"]
    assert vote in log and draft in log


def test_a_return_code_leads_back_to_the_work_from_a_new_address(room, browser):
    before = browser()
    code = before.get("/api/answers").json()["returnCode"]
    put(before, written := answer("Mine"))
    room.renew()
    after, teacher = browser(), browser(room.keys.teacher)
    assert written not in after.get("/api/answers").json()["entries"]
    wrong = after.put("/api/answers/return", params={"code": "2222 2222"})
    assert "Nobody has that return code" in wrong.json()["error"]
    after.put("/api/answers/return", params={"code": code.lower().replace(" ", "-")})
    assert written in after.get("/api/answers").json()["entries"]
    assert teacher.get("/api/votes?lesson=mine").json()["students"] == 1
