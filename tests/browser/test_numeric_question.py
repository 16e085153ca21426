"""A student on a phone works out numbers in a lesson on the teacher's own images."""

import csv
import io
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from gdvm import cli, paths
from gdvm.classroom.room import Room
from gdvm.data import own
from tests.harness.file_server import host
from tests.harness.server import ONE_WORKER, serve
from tests.harness.student import CLASSROOM

LESSON = """---
format: 2
title: Scans
---
## Work it out
::: number
What is $\\log P(y)$ for a uniform guess between two classes?
answer: -log(2)
tolerance: 0.01
:::
::: try
settings: data={data}, n_train=20, epochs=1
controls: augment, n_train
:::
::: number
What share of 80 scans does your run train on?
answer: n_train / 80 | percent
tolerance: 1
:::
That is all.
"""
BARE = "--quick --betas none --dimensions 2 --sizes none --rivals none --lessons scans"


@pytest.fixture
def lesson():
    scans = {}
    for k in range(40):
        pixels = np.random.default_rng(k).integers(0, 100, (12, 12)) + 120 * (k % 2)
        Image.fromarray(pixels.astype(np.uint8)).save(buffer := io.BytesIO(), "png")
        scans[f"scans/{('dark', 'light')[k % 2]}/{k}.png"] = buffer.getvalue()
    data = own.keep(own.read(scans), "host")
    (folder := paths.home() / "lessons").mkdir()
    (folder / "scans.md").write_text(LESSON.format(data=data), encoding="utf-8")


@contextmanager
def in_class(phone, tmp_path, capsys):
    with serve(paths.home(), CLASSROOM, env=ONE_WORKER) as server:
        room = Room(server.home, server.url)
        phone.goto(f"{server.url}/lessons?lesson=scans&join={room.keys.link}")
        phone.get_by_label("Name or student number").fill("Ann")
        phone.get_by_role("button", name="Go on").click()
        yield


@contextmanager
def on_a_site(phone, tmp_path, capsys):
    flags = [*BARE.split(), "--own-images", "omit"]
    assert cli.main(["publish", str(tmp_path / "site"), *flags]) == 0
    told = capsys.readouterr().err
    assert "scans.md, step 1: the site lacks a second value of augment, n_train" in told
    assert "the labels of its held-out examples" in told
    with host(tmp_path) as hosted:
        phone.goto(f"{hosted.url}/site/?lesson=scans")
        yield


@pytest.mark.parametrize("opened", [in_class, on_a_site])
def test_numbers_are_checked_handed_in_and_marked(opened, lesson, browser, tmp_path, capsys):
    context = browser.new_context(viewport={"width": 390, "height": 844}, has_touch=True)
    context.set_default_timeout(60_000)
    with context, opened(phone := context.new_page(), tmp_path, capsys):
        fields, check = phone.get_by_label("Your number"), phone.get_by_text("Check my answer")
        fields.fill("0,69")
        phone.get_by_label("Change the sign").click()
        check.click()
        phone.get_by_text("Right. The answer is -0.693 ± 0.01.").wait_for()
        phone.get_by_role("button", name="Explain what I see").click()
        phone.get_by_text("Use the run on screen").wait_for()
        fields.last.fill("30 %")
        expect(phone.get_by_text("That is all")).to_have_count(0)
        check.last.click()
        phone.get_by_text("That is all").wait_for()
        phone.reload()
        phone.get_by_text("That is not it. For the run that you used, the answer is 25").wait_for()
        expect(fields.last).not_to_be_editable()
        phone.get_by_role("button", name="Hand in", exact=True).click()
        phone.get_by_label("Your name").fill("Ann")
        with phone.expect_download() as download:
            phone.get_by_role("button", name="Download the file").click()
        download.value.save_as(handed_in := tmp_path / "class" / "ann.html")
    assert "Expected: 25 ± 1" in handed_in.read_text(encoding="utf-8")
    assert cli.main(["grade", str(handed_in)]) == 0
    (row,) = csv.DictReader(
        io.StringIO(handed_in.with_name("gradebook.csv").read_text("utf-8-sig"))
    )
    marks = [value for heading, value in row.items() if heading.endswith(("?", "(mark)"))]
    assert marks == ["-0.69", "right: -0.693 ± 0.01", "30", "wrong: 25 ± 1"]
    assert (row["notes"], row["scans: numbers right"]) == ("", "1")
