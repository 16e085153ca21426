"""Fetch a program that the checks need, unless the machine has one that works.

python -m scripts.fetch_tool node|chromium
"""

import asyncio
import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from playwright.sync_api import Error as PlaywrightError

from tests.harness.browser import chromium

# The Makefile puts this folder's bin/ first on PATH.
NODE_FOLDER = Path(sys.prefix) / "node"
OLDEST_NODE = 20


def _has_node() -> bool:
    if not (shutil.which("node") and shutil.which("npm")):
        return False
    version = subprocess.check_output(["node", "--version"], text=True)
    return int(version.lstrip("v").partition(".")[0]) >= OLDEST_NODE


def fetch_node() -> None:
    """conda-forge builds Node and npm for macOS and Linux, and installing them needs no root."""
    if _has_node():
        return
    import rattler

    print(f"Fetching Node from conda-forge into {NODE_FOLDER}.", flush=True)
    machine = rattler.VirtualPackage.detect()
    packages = asyncio.run(
        rattler.solve(["conda-forge"], ["nodejs 24.*"], virtual_packages=machine)
    )
    asyncio.run(rattler.install(packages, NODE_FOLDER, show_progress=False))


def _why_chromium_fails() -> str | None:
    try:
        with chromium():
            return None
    except PlaywrightError as error:
        return error.message


def _chromium_installers() -> Iterator[list[str]]:
    """The commands that may give this machine a working Chromium, in the order to try them."""
    with suppress(OSError):  # Only Linux names its distribution.
        if platform.freedesktop_os_release()["ID"] == "debian":
            install = "apt-get update -qq; apt-get install -y -qq chromium-headless-shell"
            sudo = ["sudo"] if os.geteuid() else []
            yield [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "sh", "-c", install]
    playwright = [sys.executable, "-m", "playwright"]
    yield [*playwright, "install", "--only-shell", "chromium"]
    yield [*playwright, "install-deps", "chromium"]  # A Linux without a desktop lacks libraries.


def fetch_chromium() -> None:
    installers = _chromium_installers()
    while reason := _why_chromium_fails():
        if not (command := next(installers, None)):
            sys.exit(f"{reason}\nInstall Chromium or Chrome, and set GDVM_CHROMIUM to its path.")
        print("Fetching Chromium:", *command, flush=True)
        with suppress(FileNotFoundError):  # The machine may have no sudo.
            subprocess.run(command, check=False)


if __name__ == "__main__":
    {"node": fetch_node, "chromium": fetch_chromium}[sys.argv[1]]()
