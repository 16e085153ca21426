"""Middleware that decides who is served at all.

A classroom serves only browsers that have given the code or a key. Otherwise every visitor is the
teacher and may name this machine's files, so a request must come from here or with the owner's key.
"""

import html
import math
import os
from functools import cache
from string import Template
from urllib.parse import quote, urlencode, urlsplit

from starlette.middleware import Middleware
from starlette.requests import HTTPConnection
from starlette.responses import (
    HTMLResponse,
    JSONResponse,
    PlainTextResponse,
    RedirectResponse,
    Response,
)
from starlette.types import ASGIApp, Receive, Scope, Send

from gdvm import paths
from gdvm.classroom import limits, pages
from gdvm.classroom.address import is_loopback, url
from gdvm.classroom.limits import Allowance
from gdvm.classroom.room import TEACHER, URL_VARIABLE, Room, owner_keyring, owner_link
from gdvm.server import forwarding

NOT_JOINED = "You have not joined this class, or its code has changed. Reload the page to join."

_NEEDS_A_CLASSROOM = (
    "Without a classroom, every visitor may read this machine’s files, so GDVM Lab serves only "
    "127.0.0.1. To let others in, run `gdvm app --classroom`."
)
_NEEDS_THE_KEY = (
    "This request came through a proxy or under another name than localhost, so GDVM Lab needs "
    "its key. If you started the app, find the link with ?join= that it printed, add that part to "
    "this address, and open it in a tab of its own. The key changes at each start. "
    "To let others in, run `gdvm app --classroom`."
)
_COOKIE_SECONDS = 180 * 24 * 3600
_GUESSES, _ALL_GUESSES = 30, 600  # Wrong codes in a minute: from one address, and from all.
_LARGEST_BODY = (limits.UPLOAD_MEGABYTES + 1) * limits.MEGABYTE
_PRIVATE = {"Cache-Control": "no-store", "Referrer-Policy": "no-referrer"}
_COOKIE_CHECK = "joined"
# The addresses that take work or data, with the pages that use each.
_USED_BY = {
    "PUT /_stcore/upload_file/": ("data", "runs"),
    **dict.fromkeys(("PUT /api/answers", "GET /api/lessons", "POST /api/lessons"), ("lessons",)),
    **dict.fromkeys(("POST /api/runs", "POST /api/luck", "POST /api/ahead"), ("lab", "lessons")),
}


@cache
def room() -> Room | None:
    public_url = os.environ.get(URL_VARIABLE)
    return Room(paths.home(), public_url) if public_url else None


def cookie_name(classroom: Room) -> str:
    return f"gdvm-{classroom.name}"


def middleware(base_path: str, host: str | None, port: int) -> list[Middleware]:
    """The gate for this server. `host` is the address that it listens on, or None for all."""
    if classroom := room():
        return [Middleware(Gate, classroom, base_path)]
    if not is_loopback(host):
        raise SystemExit(f"server.address is {host or 'not set'}. {_NEEDS_A_CLASSROOM}")
    return [Middleware(OwnerGate, base_path, port)]


def _other_parameters(request: HTTPConnection) -> list[tuple[str, str]]:
    pairs = request.query_params.multi_items()
    return [pair for pair in pairs if pair[0] not in ("join", _COOKIE_CHECK)]


def _wants_page(request: HTTPConnection) -> bool:
    return "text/html" in request.headers.get("accept", "")


def _join_page(
    request: HTTPConnection, message: str = "", status: int = 403, key: str = ""
) -> Response:
    """The page that asks for the join code, and then goes on to the address that was asked for.

    `key` is given if the browser sent it but did not keep its cookie. The page then only offers a
    new tab.
    """
    query = urlencode(_other_parameters(request) + ([("join", key)] if key else []))
    hidden_fields = "".join(
        f'<input type="hidden" name="{html.escape(name)}" value="{html.escape(value)}">'
        for name, value in _other_parameters(request)
    )
    page = Template((paths.ASSETS / "web" / "pages" / "join.html").read_text(encoding="utf-8"))
    state = "no-cookie" if key else "asking"
    filled = page.substitute(
        kept=hidden_fields, message=message, query=html.escape(query), state=state
    )
    return HTMLResponse(filled, status, _PRIVATE)


def _refusal(message: str, status: int = 403) -> Response:
    return JSONResponse({"error": message}, status, _PRIVATE)


def set_pass(
    answer: Response, request: HTTPConnection, cookie: str, granted: str, base: str
) -> None:
    secure = request.scope["scheme"] == "https"
    answer.set_cookie(
        cookie, granted, _COOKIE_SECONDS, path=base or "/", secure=secure, httponly=True
    )


def _redirect_with_pass(
    request: HTTPConnection, query: list[tuple[str, str]], cookie: str, granted: str, base: str
) -> Response:
    """Set the pass as a cookie, and go on to the page that was asked for."""
    # A relative address holds behind any proxy, and cannot lead to another site.
    page = quote(request.scope["path"].rpartition("/")[2], safe="")
    answer = RedirectResponse(f"./{page}?{urlencode(query)}".removesuffix("?"), 303, _PRIVATE)
    set_pass(answer, request, cookie, granted, base)
    return answer


class OwnerGate:
    """Admits a browser on this machine, and one elsewhere that has opened the owner's link."""

    def __init__(self, app: ASGIApp, base: str, port: int) -> None:
        self._app, self._keyring = app, owner_keyring()
        self._cookie = f"gdvm-owner-{port}"  # Cookies ignore the port.
        link = owner_link(url("localhost", port, base.lstrip("/")))
        print(
            f"\n  Through a forwarded port or a proxy, use this private link:\n  {link}", flush=True
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
        elif (answer := self._answer(HTTPConnection(scope))) is None:
            # Streamlit would refuse a proxy's origin, after asking an outside service about it.
            headers = [header for header in scope["headers"] if header[0] != b"origin"]
            await self._app({**scope, "headers": headers}, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await answer(scope, receive, send)

    def _answer(self, request: HTTPConnection) -> Response | None:
        """The gate's own response to a request, or None to let it through."""
        # A server such as uvicorn may ignore the address that Streamlit is set to.
        arrived_at, _ = request.scope.get("server") or (None, None)
        if not is_loopback(arrived_at):
            return _refusal(_NEEDS_A_CLASSROOM)
        granted = self._keyring.admit(request.query_params.get("join", ""))
        if granted and self._is_owners(granted):
            query = _other_parameters(request)
            # A proxy may put a prefix of its own before the path, so the cookie names none.
            return _redirect_with_pass(request, query, self._cookie, granted, base="")
        if forwarding.is_direct(request.headers):
            return None
        has_pass = self._is_owners(request.cookies.get(self._cookie, ""))
        if has_pass and not forwarding.is_from_another_site(request.headers):
            return None
        if _wants_page(request):
            return PlainTextResponse(_NEEDS_THE_KEY, 403, _PRIVATE)
        return _refusal(_NEEDS_THE_KEY)

    def _is_owners(self, given_pass: str) -> bool:
        return self._keyring.holder(given_pass) == TEACHER


class Gate:
    """Admits browsers that have joined the class, and enforces the limits on students."""

    def __init__(self, app: ASGIApp, classroom: Room, base: str) -> None:
        self._app, self._room, self._base = app, classroom, base
        self._cookie = cookie_name(classroom)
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
        """The gate's own response to a request, or None to let it through."""
        path, method = request.scope["path"], request.scope["method"]
        if path == f"{self._base}/_stcore/health":
            return None
        cookie = request.cookies.get(self._cookie, "")
        if method == "GET" and "join" in request.query_params:
            return self._join(request, cookie)
        person = self._room.holder(cookie)
        if person is None:
            return _join_page(request) if _wants_page(request) else _refusal(NOT_JOINED)
        if person.is_teacher:
            return None
        asked = f"{method} {path.removeprefix(self._base)}"
        for address, page_names in _USED_BY.items():
            if asked.startswith(address) and set(page_names).isdisjoint(self._room.pages.names):
                return _refusal(pages.closed(page_names[0]))
        return self._limit_upload(request, person.id)

    def _limit_upload(self, request: HTTPConnection, student: str) -> Response | None:
        """Refuse a request that is too large, or that follows too much data.

        Streamlit holds uploads in memory, and its widget limits each file but not their sum.
        """
        length = int(request.headers.get("content-length", "0"))
        if length > _LARGEST_BODY or "transfer-encoding" in request.headers:
            return _refusal(f"In class, an upload may have {limits.UPLOAD_MEGABYTES} MB.", 413)
        if length and (wait := self._sent.spend(student, object(), length)):
            return _refusal(f"That is too much at once. Try again in {math.ceil(wait)} s.", 429)
        return None

    def _join(self, request: HTTPConnection, cookie: str) -> Response:
        given = request.query_params["join"]
        address = request.client.host if request.client else ""
        # A whole class may share one address. Its link is never held up, only the short code.
        wait = max(self._guesses.wait(address), self._all_guesses.wait(""))
        if wait and not self._room.is_key(given):
            message = f"Too many wrong codes. Scan the QR code, or try in {math.ceil(wait)} s."
            return _join_page(request, message, 429)
        granted = self._room.admit(given, cookie)
        if granted is None:
            self._guesses.spend(address, object())
            self._all_guesses.spend("", object())
            return _join_page(request, "That is not this class’s code. Check it, and try again.")
        onward = _other_parameters(request)
        # A browser first shows that it keeps the cookie. In another site's frame it does not.
        if _wants_page(request) and not self._room.holder(cookie):
            if _COOKIE_CHECK in request.query_params:
                return _join_page(request, key=given)
            onward += [("join", given), (_COOKIE_CHECK, "1")]
        return _redirect_with_pass(request, onward, self._cookie, granted, self._base)
