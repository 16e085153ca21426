"""The landscape, in the app and on a published site."""

import re
import shutil
from pathlib import Path

from playwright.sync_api import expect

from gdvm.cli import main
from gdvm.studies.landscape import results
from tests.harness.file_server import host

SAMPLE = Path(__file__).parents[1] / "samples" / "landscape-1.json"  # Moons, 100 examples, 2-D.
BUTTON = "Where does GDVM help?"


def cells(page):
    return page.get_by_role("dialog").get_by_role("table").get_by_role("button")


def add_sample(home):
    (folder := home / "landscapes" / "moons").mkdir(parents=True)
    shutil.copy(SAMPLE, folder / "moons.json")


def open_the_last_cell_against_dropout(page):
    page.get_by_label("Against", exact=True).select_option("dropout")
    cells(page).first.press("ArrowRight")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".cell-detail")).to_contain_text(re.compile("β 3 in 2-D.*collapsed"))
    page.keyboard.press("Enter")
    expect(page.locator(".panel header").last).to_contain_text("β = 3")
    expect(page.locator(".panel header").first).to_contain_text("dropout 0.3")
    expect(page.get_by_role("dialog")).to_be_hidden()


def test_the_lab_says_how_to_get_a_landscape_and_then_opens_its_cells(page, server):
    page.goto(f"{server.url}/?data=moons&n_train=100&landscape=true")
    expect(page.get_by_role("dialog")).to_contain_text("gdvm study moons --landscape")
    page.keyboard.press("Escape")
    expect(page).not_to_have_url(re.compile("landscape"))
    add_sample(server.home)
    page.get_by_role("button", name=BUTTON).click()
    expect(cells(page)).to_have_count(3)
    expect(page.locator(".track span")).to_have_count(3)
    expect(page).to_have_url(re.compile("landscape=true"))
    open_the_last_cell_against_dropout(page)
    page.go_back()
    expect(cells(page)).to_have_count(3)


def test_a_site_plays_the_cells_that_it_includes_and_says_which_it_lacks(page, store, tmp_path):
    add_sample(store.root)
    grid = ["--quick", "--sizes", "none", "--rivals", "none", "--betas", "none", "--dimensions=2"]
    flags = ["--data", "moons", "--lessons", "none", "--landscape-runs", "include"]
    assert main(["publish", str(tmp_path / "www" / "site"), *grid, *flags]) == 0
    with host(tmp_path / "www") as hosted:
        page.goto(f"{hosted.url}/site/")
        page.get_by_role("button", name=BUTTON).click()
        open_the_last_cell_against_dropout(page)
        page.reload()
        expect(page.locator(".panel header").last).to_contain_text("β = 3")
        page.go_back()
        page.get_by_label("Data", exact=True).select_option(results.SHIPPED_DATA[0])
        expect(cells(page)).to_have_count(28)
        expect(page.get_by_role("dialog")).to_contain_text("does not include these runs")
