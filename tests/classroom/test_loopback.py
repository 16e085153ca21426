"""Outside a classroom, only this machine is served. No test here opens a socket."""

import runpy

import pytest
import streamlit as st
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route, WebSocketRoute
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect

from gdvm.classroom.room import Room
from gdvm.paths import APP_ROOT
from gdvm.server import gate


@pytest.mark.parametrize("host", [None, "", "0.0.0.0", "::", "192.0.2.7", "lab.example.edu"])
def test_only_a_classroom_may_listen_beyond_loopback(host, tmp_path, monkeypatch):
    with pytest.raises(SystemExit, match="gdvm app --classroom"):
        gate.middleware("", host)
    monkeypatch.setattr(gate, "room", lambda: Room(tmp_path, "http://127.0.0.1:8501"))
    assert [each.cls for each in gate.middleware("", host)] == [gate.Gate]


def test_the_app_is_held_to_the_address_that_streamlit_is_set_to(monkeypatch):
    monkeypatch.setattr(st, "get_option", {"server.address": "::", "server.baseUrlPath": ""}.get)
    with pytest.raises(SystemExit, match=r"server\.address is ::"):
        runpy.run_path(str(APP_ROOT / "app.py"))


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "::1"])
def test_a_request_is_served_only_if_it_arrived_on_loopback(host):
    async def greet(socket):
        await socket.accept()
        await socket.send_text("inside")

    routes = [Route("/", lambda _: PlainTextResponse("inside")), WebSocketRoute("/", greet)]
    with TestClient(Starlette(routes=routes, middleware=gate.middleware("", host))) as client:
        assert client.get("http://127.0.0.1/").text == "inside"
        with client.websocket_connect("ws://127.0.0.1/") as socket:
            assert socket.receive_text() == "inside"
        assert "--classroom" in client.get("http://192.0.2.7/").json()["error"]
        with pytest.raises(WebSocketDisconnect), client.websocket_connect("ws://192.0.2.7/"):
            pass
