"""Who is served at all.

In a classroom, only a browser that has given the code or a key. Otherwise only this machine, since
every visitor is then the teacher and may name its files.
"""

import html
import math
import os
from functools import cache
from string import Template
from urllib.parse import quote, urlencode, urlsplit

from starlette.middleware import Middleware
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from gdvm import paths
from gdvm.classroom import limits, pages
from gdvm.classroom.address import is_loopback
from gdvm.classroom.limits import Allowance
from gdvm.classroom.room import URL_VARIABLE, Room

NOT_JOINED = "You have not joined this class, or its code has changed. Reload the page to join."

_NEEDS_A_CLASSROOM = (
    "Without a classroom, every visitor may read this machine’s files, so GDVM Lab serves only "
    "127.0.0.1. To let others in, run `gdvm app --classroom`."
)
_PASS_LIFE = 180 * 24 * 3600
_GUESSES, _ALL_GUESSES = 30, 600  # Wrong codes in a minute: from one address, and from all.
_LARGEST_BODY = (limits.UPLOAD_MEGABYTES + 1) * limits.MEGABYTE
_PRIVATE = {"Cache-Control": "no-store", "Referrer-Policy": "no-referrer"}
_COOKIE_CHECK = "joined"
# The addresses that take work or data, with the pages that use each.
_USED_BY = {
    "PUT /_stcore/upload_file/": ("data", "runs"),
    "PUT /api/answers": ("lessons",),
    **dict.fromkeys(("POST /api/runs", "POST /api/luck", "POST /api/ahead"), ("lab", "lessons")),
}


@cache
def room() -> Room | None:
    url = os.environ.get(URL_VARIABLE)
    return Room(paths.home(), url) if url else None


def cookie_name(of: Room) -> str:
    return f"gdvm-{of.name}"


def middleware(base_path: str, host: str | None) -> list[Middleware]:
    """`host` is the address that the server is set to listen on; None is every address."""
    if guarded := room():
        return [Middleware(Gate, guarded, base_path)]
    if not is_loopback(host):
        raise SystemExit(f"server.address is {host or 'not set'}. {_NEEDS_A_CLASSROOM}")
    return [Middleware(LoopbackGate)]


def _other_parameters(request: HTTPConnection) -> list[tuple[str, str]]:
    pairs = request.query_params.multi_items()
    return [pair for pair in pairs if pair[0] not in ("join", _COOKIE_CHECK)]


def _wants_page(request: HTTPConnection) -> bool:
    return "text/html" in request.headers.get("accept", "")


def _form(request: HTTPConnection, message: str = "", status: int = 403, key: str = "") -> Response:
    """It asks for the same address again, so that a link to a lesson still leads there.

    With the `key`, which the browser gave without keeping its cookie, it only offers a new tab.
    """
    query = urlencode(_other_parameters(request) + [("join", key)] * bool(key))
    kept = "".join(
        f'<input type="hidden" name="{html.escape(name)}" value="{html.escape(value)}">'
        for name, value in _other_parameters(request)
    )
    page = Template((paths.ASSETS / "web" / "pages" / "join.html").read_text(encoding="utf-8"))
    state = "no-cookie" if key else "asking"
    filled = page.substitute(kept=kept, message=message, query=html.escape(query), state=state)
    return HTMLResponse(filled, status, _PRIVATE)


def _refusal(message: str, status: int = 403) -> Response:
    return JSONResponse({"error": message}, status, _PRIVATE)


class LoopbackGate:
    """For servers that ignore Streamlit's address, such as `uvicorn app:app --host`."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        host, _ = scope.get("server") or (None, None)
        if scope["type"] == "lifespan" or is_loopback(host):
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await _refusal(_NEEDS_A_CLASSROOM)(scope, receive, send)


class Gate:
    def __init__(self, app: ASGIApp, guarded: Room, base: str) -> None:
        self._app, self._room, self._base = app, guarded, base
        self._cookie = cookie_name(guarded)
        self._guesses, self._all_guesses = Allowance(_GUESSES, 60), Allowance(_ALL_GUESSES, 60)
        self._sent = Allowance(3 * _LARGEST_BODY, 300)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket" and not self._may_connect(HTTPConnection(scope)):
            await send({"type": "websocket.close", "code": 1008})
        elif scope["type"] == "http" and (answer := self._answer(HTTPConnection(scope))):
            await answer(scope, receive, send)
        else:
            await self._app(scope, receive, send)

    def _may_connect(self, request: HTTPConnection) -> bool:
        # Faced with a strange origin, Streamlit would ask an outside service for its own address.
        ours = (request.headers.get("host"), urlsplit(self._room.url).netloc)
        origin = request.headers.get("origin")
        if origin is not None and origin.partition("://")[2] not in ours:
            return False
        return self._room.holder(request.cookies.get(self._cookie, "")) is not None

    def _answer(self, request: HTTPConnection) -> Response | None:
        """None lets the request through."""
        path, method = request.scope["path"], request.scope["method"]
        if path == f"{self._base}/_stcore/health":
            return None
        shown = request.cookies.get(self._cookie, "")
        if method == "GET" and "join" in request.query_params:
            return self._join(request, shown)
        who = self._room.holder(shown)
        if who is None:
            return _form(request) if _wants_page(request) else _refusal(NOT_JOINED)
        if who.is_teacher:
            return None
        asked = f"{method} {path.removeprefix(self._base)}"
        for address, users in _USED_BY.items():
            if asked.startswith(address) and set(users).isdisjoint(self._room.pages.names):
                return _refusal(pages.closed(users[0]))
        return self._weigh(request, who.id)

    def _weigh(self, request: HTTPConnection, student: str) -> Response | None:
        """Streamlit holds uploads in memory, and its widget limits each file but not their sum."""
        length = int(request.headers.get("content-length", "0"))
        if length > _LARGEST_BODY or "transfer-encoding" in request.headers:
            return _refusal(f"In class, an upload may have {limits.UPLOAD_MEGABYTES} MB.", 413)
        if length and (wait := self._sent.spend(student, object(), length)):
            return _refusal(f"That is too much at once. Try again in {math.ceil(wait)} s.", 429)
        return None

    def _join(self, request: HTTPConnection, shown: str) -> Response:
        given = request.query_params["join"]
        address = request.client.host if request.client else ""
        # A whole class may share one address. Its link is never held up, only the short code.
        wait = max(self._guesses.wait(address), self._all_guesses.wait(""))
        if wait and not self._room.is_key(given):
            message = f"Too many wrong codes. Scan the QR code, or try in {math.ceil(wait)} s."
            return _form(request, message, 429)
        granted = self._room.admit(given, shown)
        if granted is None:
            self._guesses.spend(address, object())
            self._all_guesses.spend("", object())
            return _form(request, "That is not this class’s code. Check it, and try again.")
        onward = _other_parameters(request)
        # A browser first shows that it keeps the cookie. In another site's frame it does not.
        if _wants_page(request) and not self._room.holder(shown):
            if _COOKIE_CHECK in request.query_params:
                return _form(request, key=given)
            onward += [("join", given), (_COOKIE_CHECK, "1")]
        # A relative address holds behind any proxy, and cannot lead to another site.
        page = quote(request.scope["path"].rpartition("/")[2], safe="")
        answer = RedirectResponse(f"./{page}?{urlencode(onward)}".removesuffix("?"), 303, _PRIVATE)
        secure = request.scope["scheme"] == "https"
        path = self._base or "/"
        answer.set_cookie(
            self._cookie, granted, _PASS_LIFE, path=path, secure=secure, httponly=True
        )
        return answer
