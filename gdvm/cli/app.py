"""`gdvm app`: start the Streamlit server, for this machine or for a class."""

import argparse
import os
import re
import runpy
import socket
import sys
import threading
import time
import webbrowser
from contextlib import suppress
from urllib.parse import urlsplit

from gdvm import paths
from gdvm.classroom import address, pages
from gdvm.classroom.room import URL_VARIABLE, Room, owner_link
from gdvm.cli import method_flag
from gdvm.cli.inspect import printable
from gdvm.errors import InputError, check_whole
from gdvm.workers.pool import default_workers

SUMMARY = "open the Lab in a browser"
_FIRST_PORT = 8501
_LOOPBACK = "127.0.0.1"
_LOCAL_FOR = {address.EVERY_INTERFACE: _LOOPBACK, "::": "::1"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, help=f"default: the first free one from {_FIRST_PORT}")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    method_flag.add(parser)
    room = parser.add_argument_group("for a class")
    room.add_argument(
        "--classroom", action="store_true", help="listen on the network, and ask for a join code"
    )
    room.add_argument("--address", help="the address to listen on; default: all of this machine's")
    room.add_argument(
        "--public-url", metavar="URL", help="what students open, if there is a proxy or a name"
    )
    room.add_argument(
        "--new-code", action="store_true", help="replace the join code and the teacher's key"
    )
    room.add_argument(
        "--pages",
        metavar="LIST",
        help=f"the pages that students see from now on: all, or some of {','.join(pages.TITLES)}",
    )


def _is_listening(host: str, port: int) -> bool:
    with suppress(OSError), socket.create_connection((host, port), timeout=0.2):
        return True
    return False


def _open_when_up(host: str, port: int, url: str) -> None:
    while not _is_listening(host, port):
        time.sleep(0.1)
    webbrowser.open(url)


def _listening_address(args: argparse.Namespace) -> str:
    if not args.classroom:
        for flag in ("address", "public_url", "new_code", "pages"):
            if getattr(args, flag):
                raise InputError(f"--{flag.replace('_', '-')} needs --classroom.")
        return _LOOPBACK
    host = _LOOPBACK if args.address == "localhost" else args.address or address.EVERY_INTERFACE
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.inet_pton(family, host)
        with socket.socket(family) as probe:
            probe.bind((host, 0))
    except (OSError, ValueError):
        known = ", ".join([*address.own_addresses(), _LOOPBACK])
        raise InputError(
            f"--address must be an IP address of this machine ({known}); got {host!r}."
        ) from None
    return host


def _port(chosen: int | None, host: str) -> int:
    if chosen is None:
        ports = range(_FIRST_PORT, _FIRST_PORT + 100)
        chosen = next((port for port in ports if not _is_listening(host, port)), _FIRST_PORT)
    if _is_listening(host, check_whole("--port", chosen, 1, 65535)):
        raise InputError(f"Port {chosen} is in use. Choose another with --port.")
    return chosen


def _announce(room: Room, teacher_link: str, other_urls: list[str]) -> None:
    import segno

    print(f"\nStudents open  {room.url}  and type the code  {room.code}")
    print(f"or they follow {room.join_link}\n")
    segno.make(room.join_link, error="l").terminal(compact=True, border=2)
    if other_urls:
        print(f"\nIf they cannot reach it, start again with --public-url {' or '.join(other_urls)}")
    print(f"\nThe teacher's link. Keep it off the projector:\n  {teacher_link}\n", flush=True)


def _print_notes_on_lessons() -> None:
    from gdvm.classroom import lessons
    from gdvm.lessons import library

    loaded = library.load()
    for note in (*loaded.faults.values(), *lessons.notes(loaded.lessons.values())):
        print(printable(note), flush=True)


def _open_room(args: argparse.Namespace, host: str, port: int) -> tuple[str, list[str]]:
    """Set up the classroom. Return the teacher's link, and the flags to add to Streamlit's."""
    public = address.checked_url(args.public_url) if args.public_url else ""
    base = urlsplit(public).path or os.environ.get("STREAMLIT_SERVER_BASE_URL_PATH", "")
    base, secure = base.strip("/"), bool(os.environ.get("STREAMLIT_SERVER_SSL_CERT_FILE"))
    hosts = [host]
    if public:
        public = public if urlsplit(public).path else f"{public}/{base}"
    elif host in _LOCAL_FOR and not (hosts := address.own_addresses()):
        raise InputError("This machine is on no network. Join one, or give --public-url.")
    urls = [public] if public else [address.url(name, port, base, secure=secure) for name in hosts]
    room = Room(paths.home(), urls[0])
    if args.pages:
        names = re.findall(r"[^,\s]+", args.pages.lower().replace("-", "_"))
        room.pages.choose(pages.TITLES if names == ["all"] else names)
    if args.new_code:
        room.renew(teacher_too=True)
    os.environ[URL_VARIABLE] = room.url
    # On the teacher's own machine, the key need not cross the network.
    local = address.url(_LOCAL_FOR.get(host, host), port, base, secure=secure)
    teacher_link = room.teacher_link(None if public else local)
    _announce(room, teacher_link, urls[1:])
    _print_notes_on_lessons()
    return teacher_link, [
        f"--server.address={host}",
        f"--server.baseUrlPath={base}",
        f"--browser.serverAddress={room.url}",
        "--logger.hideWelcomeMessage=true",
    ]


def run(args: argparse.Namespace) -> int:
    default_workers()  # Refuse a bad GDVM_WORKERS here, not in the server's traceback.
    host = _listening_address(args)
    method_flag.load(args)
    local = _LOCAL_FOR.get(host, host)
    port = _port(args.port, local)
    if args.classroom:
        url, flags = _open_room(args, host, port)
    else:  # A remote editor opens the link through its proxy, where it needs the key.
        url, flags = owner_link(f"http://localhost:{port}"), []
    # Without a desktop, webbrowser would take over the terminal with a text browser.
    desktop = sys.platform != "linux" or os.environ.keys() & {
        "DISPLAY",
        "WAYLAND_DISPLAY",
        "BROWSER",
    }
    if desktop and not args.no_browser:
        threading.Thread(target=_open_when_up, args=(local, port, url), daemon=True).start()
    script = str(paths.APP_ROOT / "app.py")
    sys.argv = ["streamlit", "run", script, f"--server.port={port}", *flags]
    runpy.run_module("streamlit", run_name="__main__")
    return 0
