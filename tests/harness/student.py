"""A browser's part without the browser: Streamlit's websocket, and the routes of the views."""

import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from http.client import HTTPConnection
from typing import Any, NamedTuple, Self
from urllib.parse import urlencode, urlsplit

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import ClientConnection, connect
from websockets.typing import Origin, Subprotocol

Json = dict[str, Any]

_ROOM = ("--classroom", "--address", "127.0.0.1")
CLASSROOM = (sys.executable, "-m", "gdvm", "app", "--no-browser", *_ROOM, "--port")
_PATIENCE = 300


class RefusedError(Exception):
    """What a view would show as a notice."""


class Shown(NamedTuple):
    """A page, after a rerun."""

    seconds: float
    views: dict[str, Json]
    """The data of each view, by its name."""
    elements: list[Any]

    @property
    def alerts(self) -> list[str]:
        bodies = (element.alert.body for element in self.elements if element.HasField("alert"))
        return [body.replace("\\", "") for body in bodies]


class Student:
    """Joins with `key`, or comes back with the `cookie` of an earlier visit."""

    def __init__(self, url: str, key: str = "", cookie: str = "") -> None:
        self._url, self.cookie = urlsplit(url), cookie
        self._http = HTTPConnection(self._url.netloc, timeout=_PATIENCE)
        self._open = ExitStack()
        self._open.callback(self._http.close)
        self._socket: ClientConnection | None = None
        self._cached: dict[str, ForwardMsg] = {}
        self._last_request = 0.0
        if key:
            self.request("GET", f"/?join={key}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()

    def request(self, method: str, path: str, content: str | None = None) -> bytes:
        if time.monotonic() - self._last_request > 3:
            self._http.close()  # The server is about to drop an idle connection.
        headers = {"Cookie": self.cookie, "Content-Type": "application/json"}
        self._http.request(method, self._url.path + path, content, headers)
        response = self._http.getresponse()
        body, self._last_request = response.read(), time.monotonic()
        if response.status >= 400:
            in_json = response.headers.get_content_type() == "application/json"
            raise RefusedError(json.loads(body)["error"] if in_json else response.status)
        if "join=" in path:
            self.cookie = response.headers["Set-Cookie"].partition(";")[0]
        return body

    def ask(self, path: str, method: str = "GET", /, **parameters: object) -> Json:
        query = urlencode(
            {k: v if isinstance(v, str) else json.dumps(v) for k, v in parameters.items()}
        )
        answer: Json = json.loads(self.request(method, f"/api/{path}?{query}"))
        return answer

    def send(self, path: str, order: Json, method: str = "POST") -> Json:
        answer: Json = json.loads(self.request(method, f"/api/{path}", json.dumps(order)))
        return answer

    def open(
        self, page: str = "", mount: Callable[[str, Json], None] | None = None, /, **query: object
    ) -> Shown:
        """Have the page run, with this query in its address.

        `mount` gets each view's name and data on their arrival, which is when a browser starts it.
        """
        if self._socket is None:
            self._socket = self._open.enter_context(self._connect())
        order = BackMsg()
        order.rerun_script.page_name, order.rerun_script.query_string = page, urlencode(query)
        order.rerun_script.cached_message_hashes.extend(self._cached)
        began, elements, views = time.perf_counter(), [], {}
        self._socket.send(order.SerializeToString())
        while True:
            message = ForwardMsg.FromString(self._socket.recv(_PATIENCE, decode=False))
            if message.metadata.cacheable:
                self._cached[message.hash] = message
            message = self._cached[message.ref_hash] if message.ref_hash else message
            if message.delta.HasField("new_element"):
                elements.append(message.delta.new_element)
                if sent := elements[-1].bidi_component.json:
                    (data,) = json.loads(sent)
                    views[name := data["view"].rpartition("/")[2]] = data
                    if mount:
                        mount(name, data)
            if message.HasField("script_finished"):
                if message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                    break
                elements, views = [], {}
        return Shown(time.perf_counter() - began, views, elements)

    def slide(self, view: Json, **changes: object) -> Json:
        """Start a run as a released slider does, ahead of the page's rerun."""
        order = {"settings": view["settings"] | changes, "after": view["run"]["id"]}
        return view | self.ask("runs", "POST", order=order, viewer=view["viewer"])

    def follow(self, view: Json) -> Iterator[Json]:
        """Each answer that the live view gets, to the run's end."""
        start, complete = 0, False
        while not complete:
            answer = self.ask(
                f"runs/{view['run']['id']}/frames", start=start, viewer=view["viewer"]
            )
            start, complete = start + len(answer["frames"]), answer["complete"]
            yield answer | {"received": start}

    def _connect(self) -> ClientConnection:
        return connect(
            f"ws://{self._url.netloc}{self._url.path}/_stcore/stream",
            origin=Origin(f"http://{self._url.netloc}"),
            subprotocols=[Subprotocol("streamlit")],
            additional_headers={"Cookie": self.cookie},
            proxy=None,
            open_timeout=_PATIENCE,
            ping_interval=None,
            max_size=None,
            max_queue=None,
        )
