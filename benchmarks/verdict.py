"""From an upload to the verdict, through the real page, on an empty store.

    python -m benchmarks.verdict [photos] [pretrained] [spreadsheet]

The photos are CIFAR-10's (`gdvm fetch cifar10-jpeg-small`), enlarged to 640 × 480 JPEGs.
"""

import io
import sys
import time
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from openpyxl import Workbook
from PIL import Image
from playwright.sync_api import Page

from benchmarks.common import report
from gdvm.data import catalogue
from tests.harness.browser import chromium, new_page
from tests.harness.markup import control
from tests.harness.server import serve

_LIMIT = 120  # Seconds.
_NETWORKS = {"photos": "Small CNN", "pretrained": "DINOv2-small"}
_NOTICES = {"Small CNN": "usually does far better", "DINOv2-small": "on its first use"}


def photos(folder: Path) -> Path:
    data = catalogue.load("cifar10-jpeg-small")
    chosen = data.pool.take(np.flatnonzero(np.isin(data.pool.y, (0, 3, 9)))[:200])
    with zipfile.ZipFile(path := folder / "photos.zip", "w") as archive:
        for index, (x, y) in enumerate(zip(*chosen, strict=True)):
            buffer = io.BytesIO()
            Image.fromarray(x.transpose(1, 2, 0)).resize((640, 480)).save(buffer, "JPEG")
            archive.writestr(f"photos/{data.classes[y]}/IMG_{index:04}.JPG", buffer.getvalue())
    return path


def spreadsheet(folder: Path) -> Path:
    """Made-up customers: an identifier, free text, three text columns, six of numbers, and gaps."""
    rng, book = np.random.default_rng(0), Workbook()
    sheet = book.worksheets[0]
    words = {
        "region": ("north", "south", "east", "west"),
        "plan": ("basic", "plus", "family"),
        "pays by": ("card", "transfer", "cash"),
    }
    numbers = ("age", "months", "bill", "calls", "gigabytes", "complaints")
    sheet.append(["customer id", "comment", *words, *numbers, "outcome"])
    for row in range(1000):
        picks = [rng.integers(len(choices)) for choices in words.values()]
        x = rng.normal(size=len(numbers))
        risk = x[0] * x[1] + x[2] - x[5] + (picks[1] == 0) + 0.7 * rng.normal()
        cells: list[object] = [
            choices[pick] for choices, pick in zip(words.values(), picks, strict=True)
        ]
        cells += [round(40 + 10 * float(value), 1) for value in x]
        gapped = [None if rng.random() < 0.05 else cell for cell in cells]
        comment = f"Rang on day {rng.integers(365)} about invoice {rng.integers(10**5)}"
        outcome = "left" if risk > 1.2 else "downgraded" if risk > 0 else "stayed"
        sheet.append([f"C{row:05}", comment, *gapped, outcome])
    book.save(path := folder / "customers.xlsx")
    return path


def upload_to_verdict(page: Page, path: Path, network: str | None) -> tuple[float, str]:
    field = page.locator("input[type=file]")
    field.wait_for(state="attached")
    began = time.monotonic()
    field.set_input_files(path)
    page.get_by_role("heading", name="How it was read").wait_for()
    if network:
        page.get_by_role("combobox", name="Network").click()
        page.get_by_role("option", name=network).click()
        page.get_by_text(_NOTICES[network]).wait_for()
    page.get_by_role("button", name="Does GDVM help here?").click()
    sentence = control(page, "verdict").locator("strong").inner_text()
    return time.monotonic() - began, sentence


def main(cases: list[str]) -> bool:
    met = True
    with TemporaryDirectory() as name, chromium() as browser:
        for case in cases:
            path = (spreadsheet if case == "spreadsheet" else photos)(Path(name))
            with serve(Path(name) / case) as server:
                page = new_page(browser)
                page.set_default_timeout(10 * _LIMIT * 1000)
                page.goto(f"{server.url}/data")
                seconds, sentence = upload_to_verdict(page, path, _NETWORKS.get(case))
                page.close()
            print(sentence)
            met &= report(f"{case}: seconds from upload to verdict", seconds, most=_LIMIT)
    return met


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1:] or ["photos", "spreadsheet"]))
