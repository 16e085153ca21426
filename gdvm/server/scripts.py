"""Serving assets/web, so that a browser never mixes the scripts of two versions."""

import hashlib
import mimetypes
from functools import cache
from typing import Any

from starlette.responses import Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from gdvm.paths import ASSETS
from gdvm.server import gate

_WEB = ASSETS / "web"


class _Scripts(StaticFiles):
    def __init__(self, caching: str) -> None:
        super().__init__(directory=_WEB)
        self._caching = caching

    def file_response(self, *args: Any, **kwargs: Any) -> Response:
        response = super().file_response(*args, **kwargs)
        response.headers["Cache-Control"] = self._caching
        return response


@cache
def _versioned() -> str:
    content = b"".join(path.read_bytes() for path in sorted(_WEB.rglob("*.js")))
    return f"web-{hashlib.sha256(content).hexdigest()[:12]}"


def folder() -> str:
    """Where under /api the views are loaded from.

    At "web", an edit shows on reloading, but each page asks about dozens of modules before its
    first frame. A class gets an address that changes with the scripts, and so may keep them.
    """
    return _versioned() if gate.room() else "web"


def routes() -> list[Mount]:
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say otherwise.
    lasting = _Scripts("private, max-age=31536000, immutable")
    return [Mount("/web", _Scripts("no-cache")), Mount(f"/{_versioned()}", lasting)]
