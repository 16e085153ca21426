import gzip
import hashlib
import io
import os
import random
import sys
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.request import ProxyHandler, build_opener

import pytest

from gdvm.cli import main
from gdvm.data import catalogue, download
from gdvm.data.sources import PublishedSource, SourceFile
from gdvm.paths import home

PLAIN = random.Random(0).randbytes(600_000)
BODY = gzip.compress(PLAIN, 1)
MD5 = f"md5:{hashlib.md5(PLAIN).hexdigest()}"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, asked = self.server, self.headers["Range"]
        start = int(asked[6:-1]) if asked else 0
        server.starts.append(start)
        if server.body is None or (server.ranges and start >= len(server.body)):
            self.send_error(404 if server.body is None else 416)
            return
        start, size = start * server.ranges, len(server.body)
        self.send_response(206 if start else 200)
        if start:
            self.send_header("Content-Range", f"bytes {start}-{size - 1}/{size}")
        self.send_header("Content-Length", str(size - start))
        self.end_headers()
        self.wfile.write(server.body[start:][: server.limit])

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """Serves the data set `remote`. No other address can be opened."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.body, server.ranges, server.limit, server.starts = BODY, True, None, []
    server.address = f"http://127.0.0.1:{server.server_port}/"
    server.handle_error = lambda *_: None  # An interrupted client hangs up.

    def only_here(request, timeout, context):
        server.context = context
        assert request.full_url.startswith(server.address)
        return build_opener(ProxyHandler({})).open(request, timeout=timeout)

    def offer(name, checksum):
        source = PublishedSource("remote", (SourceFile(name, server.address + name, checksum),))
        entry = catalogue.Entry("Remote", lambda _: catalogue.load("moons"), source)
        monkeypatch.setitem(catalogue.CATALOGUE, "remote", entry)
        server.target = home() / "data/remote" / name
        server.partial = server.target.with_name(f"{name}.partial")

    monkeypatch.setattr(download, "urlopen", only_here)
    monkeypatch.delenv("GDVM_DATA", raising=False)
    monkeypatch.delenv("GDVM_OFFLINE", raising=False)
    server.offer = offer
    offer("set.gz", MD5)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()
    catalogue.load.cache_clear()


def test_a_file_is_downloaded_once_with_progress(server, capsys):
    assert not catalogue.is_present("remote")
    assert [main(["fetch", "remote"]), main(["fetch", "remote", "moons"])] == [0, 0]
    out, err = capsys.readouterr()
    assert "remote is ready: 3,000 training" in out and "moons is ready" in out
    assert "Downloading set.gz: 100%" in err
    assert (server.target.read_bytes(), server.starts) == (BODY, [0])
    assert not server.partial.exists()


def test_a_mac_with_no_certificates_gets_some_and_keeps_any_that_it_has(
    server, monkeypatch, tmp_path
):
    monkeypatch.setattr(download, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setenv("SSL_CERT_FILE", str(own := tmp_path / "cert.pem"))
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path / "certs"))
    assert main(["fetch", "remote"]) == 0
    assert len(server.context.get_ca_certs()) > 50 and server.context.check_hostname

    own.touch()
    monkeypatch.setenv("SSL_CERT_FILE", str(own))
    download.find_certificates()
    assert os.environ["SSL_CERT_FILE"] == str(own)


def test_loading_never_downloads(server):
    with pytest.raises(ValueError, match="gdvm fetch remote"):
        catalogue.load("remote")
    assert server.starts == []


def test_a_terminal_gets_one_line_that_is_wiped(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    main(["fetch", "remote"])
    err = capsys.readouterr().err
    assert "100%" in err and "\n" not in err and not err.split("\r")[-2].strip()


@pytest.mark.parametrize("ranges", [True, False])
def test_an_interrupted_download_goes_on(server, ranges):
    def interrupt(text, done, total):
        assert total == len(BODY)
        if done:
            raise KeyboardInterrupt

    server.ranges = ranges
    with pytest.raises(KeyboardInterrupt):
        catalogue.ensure("remote", interrupt)
    have = server.partial.stat().st_size
    assert 0 < have < len(BODY) and not catalogue.is_present("remote")
    assert main(["fetch", "remote"]) == 0
    assert (server.target.read_bytes(), server.starts) == (BODY, [0, have])


def test_a_connection_that_keeps_breaking_is_tried_while_that_helps(server, capsys):
    server.limit, server.ranges = 250_000, False
    assert main(["fetch", "remote"]) == 2
    assert "the connection broke" in capsys.readouterr().err
    server.ranges = True
    assert main(["fetch", "remote"]) == 0
    assert (server.target.read_bytes(), server.starts) == (BODY, [0, 250_000, 250_000, 500_000])


@pytest.mark.parametrize(
    ("left", "statuses"), [(BODY, [0]), (b"rubbish", [2, 0])], ids=["all", "bad"]
)
def test_what_an_earlier_download_left_is_checked(server, left, statuses):
    server.partial.parent.mkdir(parents=True)
    server.partial.write_bytes(left)
    assert [main(["fetch", "remote"]) for _ in statuses] == statuses
    assert server.target.read_bytes() == BODY


def test_a_wrong_checksum_leaves_nothing(server, capsys):
    server.body = gzip.compress(b"other")
    assert main(["fetch", "remote"]) == 2
    assert "wrong checksum" in capsys.readouterr().err
    assert not list(server.target.parent.iterdir())


def test_an_archives_checksum_is_of_its_compressed_bytes(server):
    server.offer("set.tar.gz", f"sha256:{hashlib.sha256(BODY).hexdigest()}")
    assert main(["fetch", "remote"]) == 0


def test_a_zip_without_a_published_checksum_is_checked_by_its_crc(server, capsys):
    with zipfile.ZipFile(raw := io.BytesIO(), "w") as archive:
        archive.writestr("a.txt", "the content")
    server.offer("set.zip", None)
    for server.body in (b"<html>Sign in", raw.getvalue().replace(b"content", b"contest")):
        assert main(["fetch", "remote"]) == 2
        assert "not a whole archive" in capsys.readouterr().err
    server.body = raw.getvalue()
    assert main(["fetch", "remote"]) == 0


@pytest.mark.parametrize("cause", ["404", "refused", "GDVM_OFFLINE"])
def test_a_failure_says_which_file_to_put_where(server, capsys, monkeypatch, cause):
    server.body = None
    if cause == "refused":
        server.shutdown()
        server.server_close()
    monkeypatch.setenv("GDVM_OFFLINE", str(int(cause == "GDVM_OFFLINE")))
    assert main(["fetch", "remote"]) == 2
    err = capsys.readouterr().err
    assert cause in err
    assert f"{server.target.parent}:\n • set.gz from {server.address}set.gz" in err


def test_an_unwritable_home_is_explained(capsys):
    home().touch()
    assert main(["fetch", "remote"]) == 2
    assert "set GDVM_HOME" in capsys.readouterr().err


def test_the_listing_says_which_data_sets_are_present(capsys):
    main(["fetch", "remote"])
    assert main(["fetch"]) == 0
    rows = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    for start in ("moons bundled", "remote present", "mnist to download", "awa1 to add by hand"):
        assert any(row.startswith(start) for row in rows)
