"""The files that pages offer, each made when the browser asks for it.

Streamlit's download button gets a new address with every rerun, and a click that crosses one is
lost. An address here stays the same for as long as the page's session lasts.
"""

import secrets
from collections.abc import Callable
from mimetypes import MimeTypes
from typing import NamedTuple
from urllib.parse import quote
from weakref import WeakValueDictionary

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from gdvm.errors import InputError
from gdvm.server.access import Visitor
from gdvm.storage.files import name_for

_TYPES = MimeTypes()  # Python's own table, which no system's settings change.


class Download(NamedTuple):
    label: str
    file_name: str
    make: Callable[[], bytes]
    """Makes the file. It is called outside the page's thread, so it cannot use Streamlit."""
    disabled: bool = False
    activity: Callable[[], str] = lambda: "Making the file"
    """What `make` is doing now. The browser asks when it has waited for a second."""


class Offers:
    """One session's downloads. They are served for as long as the session holds this object."""

    def __init__(self, person: str) -> None:
        self.person, self._id = person, secrets.token_hex(16)
        self.downloads: dict[str, Download] = {}
        _sessions[self._id] = self

    def address(self, key: str, download: Download) -> str:
        """Offer a download in place of any with its key and label. Return its path under /api."""
        name = name_for(key, download.label)
        self.downloads[name] = download
        return f"downloads/{self._id}/{name}"


_sessions: WeakValueDictionary[str, Offers] = WeakValueDictionary()


def _download(request: Request) -> Response:
    visitor, offers = Visitor.of(request.cookies), _sessions.get(request.path_params["session"])
    offered = offers.downloads if offers and offers.person == visitor.id else {}
    download = offered.get(request.path_params["name"])
    if not download or download.disabled:
        raise InputError("This file is no longer on offer. Reload the page.")
    if "activity" in request.query_params:
        return JSONResponse(download.activity(), headers={"Cache-Control": "no-store"})
    headers = {
        "Content-Disposition": f"attachment; filename*=utf-8''{quote(download.file_name, safe='')}",
        "Cache-Control": "no-store",
    }
    media_type = _TYPES.guess_type(download.file_name)[0] or "application/octet-stream"
    return Response(download.make(), 200, headers, media_type)


ROUTE = Route("/downloads/{session}/{name}", _download)
