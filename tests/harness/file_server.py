"""A plain file server, as a published site is hosted on, which notes what it has sent."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, NamedTuple


class Hosted(NamedTuple):
    url: str
    sent: list[tuple[str, int]]
    """The path and the bytes of each answer."""


@contextmanager
def host(root: Path, *, marks_gzip: bool = False) -> Iterator[Hosted]:
    """With `marks_gzip` it sets Content-Encoding for .gz files, as Apache often does."""
    sent: list[tuple[str, int]] = []

    class Handler(SimpleHTTPRequestHandler):
        def send_header(self, keyword: str, value: str) -> None:
            super().send_header(keyword, value)
            if keyword == "Content-Length":
                sent.append((self.path, int(value)))
            if keyword == "Last-Modified" and marks_gzip and self.path.endswith(".gz"):
                super().send_header("Content-Encoding", "gzip")

        def log_message(self, *_: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=str(root))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield Hosted(f"http://127.0.0.1:{server.server_port}", sent)
        finally:
            server.shutdown()
