"""Debian's Firefox and WebKit, driven over WebDriver. Playwright drives only its own builds."""

import base64
import json
import os
import socket
import subprocess
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from shutil import which
from typing import Any
from urllib.error import HTTPError

import psutil

PROGRAMS = {"firefox": ("geckodriver", "firefox-esr"), "webkit": ("WebKitWebDriver", "xvfb-run")}
_ELEMENT = "element-6066-11e4-a52e-4f735466cecf"  # The standard's name for an element's id.
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def missing(engine: str) -> list[str]:
    return [program for program in PROGRAMS[engine] if not which(program)]


def _until(attempt: Callable[[], Any], seconds: float = 60) -> Any:
    """The first true result. An element may be absent, covered or replaced for a while."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError):
            if result := attempt():
                return result
        time.sleep(0.2)
    result = attempt()
    assert result, f"Nothing came of {seconds} s of waiting."
    return result


class Window:
    """The window of a browser with an empty profile."""

    def __init__(self, driver: str, capabilities: dict[str, Any]) -> None:
        self._url = driver
        _until(lambda: self.command("status"))
        session = self.command("session", {"capabilities": {"alwaysMatch": capabilities}})
        self._url = f"{driver}/session/{session['sessionId']}"

    def command(self, path: str, order: dict[str, Any] | None = None) -> Any:
        body = None if order is None else json.dumps(order).encode()
        headers = {"Content-Type": "application/json"}
        request = urllib.request.Request(f"{self._url}/{path}", body, headers)
        try:
            with _DIRECT.open(request, timeout=120) as reply:
                return json.load(reply)["value"]
        except HTTPError as error:
            raise OSError(f"{path}: {error.read().decode()}") from None

    def open(self, url: str) -> None:
        self.command("url", {"url": url})

    def run(self, script: str) -> Any:
        return self.command("execute/sync", {"script": script, "args": []})

    def wait_for(self, expression: str) -> Any:
        return _until(lambda: self.run(f"return {expression}"))

    def wait_for_text(self, text: str) -> None:
        self.wait_for(f"document.body.innerText.includes({json.dumps(text)})")

    def _act(self, xpath: str, action: str, order: dict[str, Any]) -> None:
        def attempt() -> bool:
            element = self.command("element", {"using": "xpath", "value": xpath})[_ELEMENT]
            self.command(f"element/{element}/{action}", order)
            return True

        _until(attempt)

    def click(self, words: str) -> None:
        """Click the button, link or summary that begins with these words."""
        clickable = "self::button[not(@disabled)] or self::a or self::summary"
        self._act(f'//*[{clickable}][starts-with(normalize-space(), "{words}")]', "click", {})

    def type(self, xpath: str, text: str) -> None:
        """Type into a field. A file's field takes a path."""
        self._act(xpath, "value", {"text": text})

    def screenshot(self, path: Path) -> None:
        path.write_bytes(base64.b64decode(self.command("screenshot")))


@contextmanager
def window(engine: str, home: Path) -> Iterator[Window]:
    """`home` is the browser's home folder, where it puts its downloads."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    capabilities: dict[str, Any] = {}
    command = ["xvfb-run", "--auto-servernum", "WebKitWebDriver"]
    if engine == "firefox":
        command = ["geckodriver", "--websocket-port=0"]
        downloads = {"browser.download.folderList": 2, "browser.download.dir": str(home)}
        options = {"binary": which("firefox-esr"), "args": ["-headless"], "prefs": downloads}
        capabilities = {"moz:firefoxOptions": options}
    home.mkdir(parents=True, exist_ok=True)
    env = os.environ | {"HOME": str(home), "TMPDIR": str(home)}
    quiet = subprocess.DEVNULL
    driver = psutil.Popen([*command, f"--port={port}"], env=env, stdout=quiet, stderr=quiet)
    try:
        yield Window(f"http://127.0.0.1:{port}", capabilities)
    finally:
        for process in [*driver.children(recursive=True), driver]:
            with suppress(psutil.NoSuchProcess):
                process.terminate()
        driver.wait(20)
