import io
import re
import zipfile
from dataclasses import replace
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect

from gdvm.studies.verdict.result import Verdict
from tests.harness.markup import control

SAMPLE = Path(__file__).parents[1] / "samples" / "verdict-format-1.json"
ROWS = [
    f"{n};{n % 7},5;{'red' if n % 3 else 'blue'};{'<b>up</b>' if n % 2 else 'NA'}"
    for n in range(24)
]


def upload(page, name, content):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.locator("input[type=file]").set_input_files(file)


def test_an_upload_gets_a_verdict_and_can_then_be_deleted(server, page):
    page.goto(f"{server.url}/data")
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for shade in range(12):
            with archive.open(f"{'dark' if shade < 6 else 'light'}/{shade}.png", "w") as file:
                Image.new("L", (12, 12), 20 * shade).save(file, "PNG")
        archive.writestr("dark/broken.png", b"\x89PNG")
    upload(page, "shades.zip", buffer.getvalue())
    expect(page.locator(".classes img")).to_have_count(2)
    expect(page.get_by_text("dark/broken.png")).to_be_visible()

    page.get_by_role("button", name="A table").click()
    expect(page.locator(".classes")).to_contain_text("malignant")
    upload(page, "few rows.csv", "\n".join(["id;size;colour;class", *ROWS]).encode())
    expect(page.locator(".classes")).to_contain_text("<b>up</b>")
    page.get_by_role("combobox", name="Label column").click()
    page.get_by_role("option", name="colour").click()
    expect(page.locator(".classes")).to_contain_text("blue8")

    page.get_by_role("button", name="Does GDVM help here?").click()
    expect(control(page, "verdict")).to_contain_text("too little data to tell", timeout=180_000)
    expect(page.get_by_role("link", name="Try the final model")).to_be_visible()

    expect(page.get_by_text("few rows.csv")).to_have_count(0)  # The uploader is free for the next.

    # A whole verdict would take too long here, so a stored one stands in.
    name = re.search("own-[0-9a-f]+", page.url)[0]
    replace(Verdict.read(SAMPLE), data=name).write(
        server.home / f"verdicts/host/{name}/{name}.json"
    )
    page.reload()
    expect(page.get_by_role("row", name="logistic regression")).to_contain_text("73.8 ± 6.7")
    expect(page.get_by_text("over the CNN")).to_be_visible()

    control(page, f"data-rename-{name}").get_by_role("button").first.click()
    page.get_by_role("textbox", name="Name").fill("*Colours*")
    page.get_by_role("textbox", name="Name").press("Enter")
    expect(page.get_by_text("*Colours*: 24 examples")).to_be_visible()

    control(page, f"data-delete-{name}").get_by_role("button").first.click()
    control(page, "data-delete").get_by_role("button").click()
    expect(page.get_by_text("Does GDVM help on your data?")).to_be_visible()
    assert not list(server.home.rglob(f"{name}*"))
