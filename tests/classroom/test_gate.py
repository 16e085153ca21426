import pytest
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient
from starlette.websockets import WebSocket, WebSocketDisconnect

from gdvm import InputError
from gdvm.classroom.room import TEACHER, Room
from gdvm.server.access import Visitor
from gdvm.server.gate import Gate

PAGE = {"accept": "text/html"}


async def inside(scope, receive, send):
    if scope["type"] == "http":
        await PlainTextResponse("inside")(scope, receive, send)
    else:
        socket = WebSocket(scope, receive, send)
        await socket.accept()
        await socket.send_text("inside")


@pytest.fixture
def room(tmp_path):
    return Room(tmp_path, "https://lab.example.edu/gdvm")


@pytest.fixture
def browser(room):
    """Makes browsers that share one address, and reach the gate without a socket."""
    gate = Gate(inside, room, "/gdvm")

    def make(key=""):
        client = TestClient(gate, client=("127.0.0.1", 1))
        if key:
            assert client.get("/gdvm/", params={"join": key}).text == "inside"
        return client

    return make


def test_without_the_code_only_the_health_check_answers(browser):
    stranger = browser()
    for path in ("", "classroom", "api/web/live/live.js", "media/a.png", "api/_stcore/health"):
        assert stranger.get(f"/gdvm/{path}").status_code == 403
    assert stranger.put("/gdvm/_stcore/upload_file/a/b", content=b"x").status_code == 403
    assert "Reload the page to join" in stranger.post("/gdvm/api/runs").json()["error"]
    with pytest.raises(WebSocketDisconnect), stranger.websocket_connect("/gdvm/_stcore/stream"):
        pass
    assert stranger.get("/gdvm/_stcore/health").text == "inside"


def test_a_link_asks_for_the_code_and_then_leads_where_it_pointed(browser, room):
    student = browser()
    form = student.get("/gdvm/lessons", params={"lesson": '"<b>'}, headers=PAGE).text
    assert 'name="lesson" value="&quot;&lt;b&gt;"' in form
    answer = student.get("/gdvm/lessons", params={"lesson": "2", "join": room.code})
    assert (answer.text, str(answer.url)) == ("inside", "http://testserver/gdvm/lessons?lesson=2")
    assert {"HttpOnly", "Path=/gdvm", "SameSite=lax"} < set(
        answer.history[0].headers["set-cookie"].split("; ")
    )


def test_a_browser_that_drops_the_cookie_is_offered_a_new_tab(browser, room):
    framed, query = browser(), {"lesson": "2", "join": room.keys.link}
    sent_on = framed.get("/gdvm/lessons", params=query, headers=PAGE, follow_redirects=False)
    framed.cookies.clear()
    page = framed.get(f"/gdvm/{sent_on.headers['location']}", headers=PAGE).text
    assert f'href="?lesson=2&amp;join={room.keys.link}" target="_blank"' in page
    response = browser().get("/gdvm/lessons", params=query, headers=PAGE)
    assert (response.text, str(response.url)) == (
        "inside",
        "http://testserver/gdvm/lessons?lesson=2",
    )


def test_the_routes_of_closed_pages_are_closed_and_the_choice_is_kept(browser, room, tmp_path):
    student, teacher = browser(room.code), browser(room.keys.teacher)
    assert student.post("/gdvm/api/runs").text == student.put("/gdvm/api/answers").text == "inside"
    room.pages.choose(["runs", "explore"])
    assert "not opened the Lab page" in student.post("/gdvm/api/runs").json()["error"]
    assert "not opened the Lessons page" in student.put("/gdvm/api/answers").json()["error"]
    assert teacher.post("/gdvm/api/runs").text == "inside"
    for wrong in ([], ["labs"]):
        with pytest.raises(InputError):
            room.pages.choose(wrong)
    assert Room(tmp_path, "").pages.names == ["explore", "runs"]


def test_the_websocket_is_for_the_rooms_own_pages(browser, room):
    student, path = browser(room.code), "/gdvm/_stcore/stream"
    for origin in ("http://testserver", "https://lab.example.edu"):
        with student.websocket_connect(path, headers={"origin": origin}) as socket:
            assert socket.receive_text() == "inside"
    other = {"origin": "https://other.example.edu"}
    with pytest.raises(WebSocketDisconnect), student.websocket_connect(path, headers=other):
        pass


def test_wrong_codes_hold_up_typed_codes_but_not_the_room(browser, room):
    early, clumsy = browser(room.code), browser()
    answers = [clumsy.get("/gdvm/", params={"join": "000000"}) for _ in range(31)]
    assert [answer.status_code for answer in answers] == [403] * 30 + [429]
    assert "Scan the QR code" in clumsy.get("/gdvm/", params={"join": room.code}).text
    for client in (early, browser(room.keys.link), browser(room.keys.teacher)):
        assert client.get("/gdvm/").text == "inside"


def test_a_students_uploads_are_limited_one_by_one_and_together(browser, room):
    def upload(client, megabytes):
        size = {"content-length": str(megabytes * 2**20)}
        return client.put("/gdvm/_stcore/upload_file/a/b", headers=size).status_code

    student = browser(room.code)
    assert upload(student, 1) == 403
    room.pages.choose(["data"])
    assert [upload(student, size) for size in (22, 20, 20, 20, 20)] == [413, 200, 200, 200, 429]
    assert upload(browser(room.code), 20) == upload(browser(room.keys.teacher), 500) == 200


def test_each_limit_says_what_it_is_and_spares_the_teacher():
    student = Visitor("student-limited", False)
    for key in (1, 2, 3, 3):
        student.check_verdict(2000, key)
    for check, cause in [
        (lambda who: who.check_verdict(100, 4), "3 verdicts an hour.*in 60 min"),
        (lambda who: who.check_verdict(2001, 1), "up to 2,000 examples"),
        (lambda who: who.check_upload(25 * 2**20, 1), "has 25 MB.*is 20"),
        (lambda who: who.check_teacher("start a study"), "only the teacher can start"),
    ]:
        check(Visitor(*TEACHER))
        with pytest.raises(InputError, match=cause):
            check(student)
