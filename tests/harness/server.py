"""A real server, for the benchmarks and the browser tests."""

import os
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

ROOT = Path(__file__).resolve().parents[2]
GDVM_APP = (sys.executable, "-m", "gdvm", "app", "--no-browser", "--port")
STREAMLIT_RUN = (sys.executable, "-m", "streamlit", "run")
ONE_WORKER = {"GDVM_WORKERS": "1"}


class Server(NamedTuple):
    url: str
    process: psutil.Process
    home: Path

    def workers(self, module: str = "") -> list[psutil.Process]:
        workers = []
        for child in self.process.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                if module in " ".join(child.cmdline()):
                    workers.append(child)
        return workers


@contextmanager
def serve(
    home: Path,
    command: Sequence[str] = GDVM_APP,
    *,
    cwd: Path = ROOT,
    prefix: str = "",
    env: Mapping[str, str] | None = None,
    port: int = 0,
) -> Iterator[Server]:
    """Run `command`, followed by `port` or a free one, until the block ends."""
    with socket.create_server(("127.0.0.1", port)) as probe:
        port = probe.getsockname()[1]
    settings = {"GDVM_HOME": str(home), "STREAMLIT_SERVER_BASE_URL_PATH": prefix, **(env or {})}
    process = subprocess.Popen(
        [*command, str(port)], cwd=cwd, env=os.environ | settings, stdout=subprocess.DEVNULL
    )
    url = f"http://127.0.0.1:{port}/{prefix}".rstrip("/")
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        for _ in range(600):
            with suppress(OSError), direct.open(f"{url}/_stcore/health", timeout=5):
                break
            if process.poll() is not None:
                raise RuntimeError(f"The server ended with status {process.returncode}.")
            time.sleep(0.1)
        else:
            raise RuntimeError("The server did not answer within a minute.")
        yield Server(url, psutil.Process(process.pid), home)
    finally:
        process.terminate()
        try:
            process.wait(20)
        finally:
            process.kill()
