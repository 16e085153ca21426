"""How long a published site takes to build, how large it is, and what a visitor fetches.

    python -m benchmarks.site [FOLDER] [--built]

It builds the quick site and then the default one, each from an empty store, and keeps the default
one in FOLDER. With `--built` it only measures the site that is in FOLDER already.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

from playwright.sync_api import Page

from benchmarks.common import report
from gdvm.runs.store import folder_bytes
from tests.harness.browser import chromium, new_page
from tests.harness.file_server import Hosted, host

_MOVING = "() => window.view?.transport.position > 0"
_SHOWS_ANOTHER = "(before) => window.view.reel.run.id !== before"


def _minutes(folder: Path, *flags: str) -> float:
    with TemporaryDirectory() as home:
        command = [sys.executable, "-m", "gdvm", "publish", str(folder), *flags]
        began = time.perf_counter()
        subprocess.run(command, env={**os.environ, "GDVM_HOME": home}, check=True)
        return (time.perf_counter() - began) / 60


def _bytes_for(page: Page, hosted: Hosted, slider: str, key: str) -> int:
    """Move a slider by a key, and count until its run is on screen. 0 if it was there already."""
    control = page.get_by_role("slider", name=slider)
    place, run = control.input_value(), page.evaluate("window.view.reel.run.id")
    hosted.sent.clear()
    control.press(key)
    if control.input_value() == place:
        return 0
    page.wait_for_function(_SHOWS_ANOTHER, arg=run)
    return sum(size for _, size in hosted.sent)


def _visit(folder: Path) -> tuple[int, int]:
    """The bytes up to the first moving picture, and the most for a new β at any dimension."""
    with host(folder.parent) as hosted, chromium() as browser:
        page = new_page(browser)
        page.goto(f"{hosted.url}/{quote(folder.name)}/")
        page.wait_for_function(_MOVING)
        page.wait_for_load_state("networkidle")  # The images are counted, though nothing waits.
        first, betas = sum(size for _, size in hosted.sent), []
        _bytes_for(page, hosted, "Latent dimension", "Home")
        while True:
            betas.append(_bytes_for(page, hosted, "β", "Home"))
            beta = page.get_by_role("slider", name="β")
            for _ in range(int(beta.get_attribute("max") or 0)):
                betas.append(_bytes_for(page, hosted, "β", "ArrowRight"))
            dimension = page.get_by_role("slider", name="Latent dimension")
            if dimension.input_value() == dimension.get_attribute("max"):
                return first, max(betas)
            _bytes_for(page, hosted, "Latent dimension", "ArrowRight")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", nargs="?", type=Path, help="where to keep the default site")
    parser.add_argument("--built", action="store_true", help="measure FOLDER as it is")
    args, met = parser.parse_args(), []
    with TemporaryDirectory() as scratch:
        folder = (args.folder or Path(scratch, "site")).resolve()
        if args.built != folder.exists():
            parser.error("Name a FOLDER that does not exist yet, or a site with --built.")
        if not args.built:
            quick, default = _minutes(Path(scratch, "quick"), "--quick"), _minutes(folder)
            print(f"{os.cpu_count()} cores")
            met.append(report("Minutes to build with --quick", quick, most=2))
            met.append(report("Minutes to build the default site", default, most=30))
        first, beta = _visit(folder)
        met.append(report("The site, MB", folder_bytes(folder) / 1e6, most=150))
        met.append(report("Before the first moving picture, MB", first / 1e6, most=1.5))
        met.append(report("The dearest new β, kB", beta / 1e3, most=400))
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
