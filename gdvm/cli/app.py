"""`gdvm app`."""

import argparse
import os
import runpy
import socket
import sys
import threading
import time
import webbrowser
from contextlib import suppress

from gdvm.errors import InputError, check_whole
from gdvm.paths import APP_ROOT
from gdvm.runs.scheduler import default_workers

SUMMARY = "open the Lab in a browser"
_FIRST_PORT = 8501


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, help=f"default: the first free one from {_FIRST_PORT}")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def _is_listening(port: int) -> bool:
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=0.2):
        return True
    return False


def _open_when_up(port: int) -> None:
    while not _is_listening(port):
        time.sleep(0.1)
    webbrowser.open(f"http://localhost:{port}")


def run(args: argparse.Namespace) -> int:
    default_workers()  # Refuse a bad GDVM_WORKERS here, not in the server's traceback.
    port = args.port
    if port is None:
        free = (port for port in range(_FIRST_PORT, _FIRST_PORT + 100) if not _is_listening(port))
        port = next(free, _FIRST_PORT)
    if _is_listening(check_whole("--port", port, 1, 65535)):
        raise InputError(f"Port {port} is in use. Choose another with --port.")
    # Without a desktop, webbrowser would take over the terminal with a text browser.
    desktop = sys.platform != "linux" or os.environ.keys() & {
        "DISPLAY",
        "WAYLAND_DISPLAY",
        "BROWSER",
    }
    if desktop and not args.no_browser:
        threading.Thread(target=_open_when_up, args=(port,), daemon=True).start()
    sys.argv = ["streamlit", "run", str(APP_ROOT / "app.py"), f"--server.port={port}"]
    runpy.run_module("streamlit", run_name="__main__")
    return 0
