"""Outside a classroom, only this machine and the owner are served. No test here opens a socket."""

import re
import runpy

import pytest
import streamlit as st
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route, WebSocketRoute
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect

from gdvm.classroom.room import Room, owner_keyring
from gdvm.paths import APP_ROOT
from gdvm.server import gate

PROXIED = [
    {"Host": "lab.example"},
    {"Host": "localhost.lab.example:8501"},
    {"Host": "lab.example@localhost"},
    {"Host": "127.0.0.1.lab.example"},
    {"Host": ""},
    {"Origin": "https://lab.example"},
    {"Forwarded": "for=192.0.2.7;host=lab.example"},
    {"X-Forwarded-For": "127.0.0.1"},
    {"X-Forwarded-Host": "lab.example"},
    {"X_Forwarded_Proto": "https"},
    {"X-Real-IP": "192.0.2.7"},
    {"Via": "1.1 proxy"},
    {"CF-Connecting-IP": "192.0.2.7"},
    {"True-Client-IP": "192.0.2.7"},
    {"X-Original-URL": "/"},
]


def gated(host="127.0.0.1"):
    async def greet(socket):
        await socket.accept()
        await socket.send_text("inside")

    routes = [Route("/", lambda _: PlainTextResponse("inside")), WebSocketRoute("/", greet)]
    app = Starlette(routes=routes, middleware=gate.middleware("", host, 8501))
    return TestClient(app, "http://127.0.0.1", follow_redirects=False)


def admitted(client, headers):
    """Whether a page is served, and whether the websocket opens."""
    is_served = client.get("/", headers=headers).text == "inside"
    try:
        with client.websocket_connect("ws://127.0.0.1/", headers=dict(headers)):
            return is_served, True
    except WebSocketDisconnect:
        return is_served, False


def cookie_for(client, key):
    cookie = client.get(f"/?join={key}").headers.get("set-cookie", "")
    client.cookies.clear()
    return {"Cookie": cookie.partition(";")[0]}


@pytest.mark.parametrize("host", [None, "", "0.0.0.0", "::", "192.0.2.7", "lab.example.edu"])
def test_only_a_classroom_may_listen_beyond_loopback(host, tmp_path, monkeypatch):
    with pytest.raises(SystemExit, match="gdvm app --classroom"):
        gate.middleware("", host, 8501)
    monkeypatch.setattr(gate, "room", lambda: Room(tmp_path, "http://127.0.0.1:8501"))
    assert [layer.cls for layer in gate.middleware("", host, 8501)] == [gate.Gate]


def test_the_app_is_held_to_the_address_that_streamlit_is_set_to(monkeypatch):
    monkeypatch.setattr(
        st,
        "get_option",
        {"server.address": "::", "server.baseUrlPath": "", "server.port": 8501}.get,
    )
    with pytest.raises(SystemExit, match=r"server\.address is ::"):
        runpy.run_path(str(APP_ROOT / "app.py"))


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "::1"])
def test_a_request_is_served_only_if_it_arrived_on_loopback(host):
    with gated(host) as client:
        assert client.get("http://127.0.0.1/").text == "inside"
        with client.websocket_connect("ws://127.0.0.1/") as socket:
            assert socket.receive_text() == "inside"
        assert "--classroom" in client.get("http://192.0.2.7/").json()["error"]
        with pytest.raises(WebSocketDisconnect), client.websocket_connect("ws://192.0.2.7/"):
            pass


@pytest.mark.parametrize("host", ["localhost:9000", "LOCALHOST", "127.0.0.1:8501", "[::1]:8501"])
def test_this_machine_needs_no_key(host):
    with gated() as client:
        assert admitted(client, {"Host": host, "Origin": f"http://{host}"}) == (True, True)


@pytest.mark.parametrize("headers", PROXIED, ids=str)
def test_a_proxied_request_needs_the_key_that_was_printed(headers, capsys):
    with gated() as client:
        assert admitted(client, headers) == (False, False)
        refusal = client.get("/", headers=headers | {"Accept": "text/html"})
        assert refusal.status_code == 403
        assert "?join=" in refusal.text
        assert "--classroom" in refusal.text
        key = re.search(r"http://localhost:8501/\?join=(\w+)", capsys.readouterr().out)[1]
        assert key not in refusal.text
        assert (
            client.get(f"/?beta=1&join={key}", headers=headers).headers["location"] == "./?beta=1"
        )
        assert admitted(client, headers | cookie_for(client, key)) == (True, True)


def test_no_other_key_admits_without_a_classroom():
    keyring, proxied = owner_keyring(), {"Via": "1.1 proxy"}
    with gated() as client:
        for key in ("", "wrong", keyring.keys.code, keyring.keys.link):
            assert client.get(f"/?join={key}", headers=proxied).status_code == 403
            cookie = {"Cookie": f"gdvm-owner-8501={keyring.admit(key)}"}
            assert admitted(client, proxied | cookie) == (False, False)


@pytest.mark.parametrize(
    "proxied",
    [
        {"Host": "lab.example"},
        {"X-Forwarded-Host": "lab.example"},
        {"Forwarded": "host=lab.example"},
    ],
    ids=str,
)
def test_another_sites_page_cannot_use_the_owners_cookie(proxied):
    with gated() as client:
        headers = proxied | cookie_for(client, owner_keyring().keys.teacher)
        assert admitted(client, headers | {"Origin": "https://lab.example:8443"}) == (True, True)
        assert admitted(client, headers | {"Origin": "https://other.example"}) == (False, False)
