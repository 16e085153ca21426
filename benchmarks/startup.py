"""From `gdvm app` to a moving picture, against a bare Streamlit page and one `import torch`."""

import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser

from benchmarks.common import report
from tests.harness.browser import chromium, new_page
from tests.harness.server import GDVM_APP, STREAMLIT_RUN, serve

ROUNDS = 3
BARE = 'import streamlit as st\n\nst.write("A bare page")\n'
BARE_SHOWN = "document.body.innerText.includes('A bare page')"


def seconds_until(browser: Browser, command: Sequence[str], shown: str) -> float:
    """From the command, with an empty store and browser cache, until `shown` is true."""
    page = new_page(browser)
    with TemporaryDirectory() as folder:
        began = time.perf_counter()
        with serve(Path(folder), command) as server:
            page.goto(server.url, wait_until="commit")
            page.wait_for_function(shown, timeout=120_000)
            seconds = time.perf_counter() - began
            page.close()
    return seconds


def import_seconds() -> float:
    """The import alone, without the interpreter's start and end."""
    code = "from time import perf_counter as now; t = now(); import torch; print(now() - t)"
    return float(subprocess.check_output([sys.executable, "-c", code]))


def main() -> int:
    with TemporaryDirectory() as folder, chromium() as browser:
        script = Path(folder) / "bare.py"
        script.write_text(BARE)
        # Run from the checkout, it has the app's own Streamlit settings.
        bare = (*STREAMLIT_RUN, str(script), "--server.port")
        rounds = [
            (
                seconds_until(browser, bare, f"document.body && {BARE_SHOWN}"),
                import_seconds(),
                seconds_until(browser, GDVM_APP, "window.view?.transport.position > 0"),
            )
            for _ in range(ROUNDS)
        ]
    page, torch, app = map(median, zip(*rounds, strict=True))
    print(f"bare page {page:.2f} s, import torch {torch:.2f} s, moving picture {app:.2f} s")
    met = [
        report("moving picture ÷ (bare page + import torch)", app / (page + torch), most=1.5),
        report("(moving picture − import torch) ÷ bare page", (app - torch) / page, most=1.5),
    ]
    return int(not all(met))


if __name__ == "__main__":
    raise SystemExit(main())
