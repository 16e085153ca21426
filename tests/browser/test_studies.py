import csv
import re

from playwright.sync_api import expect

from tests.harness.browser import idle
from tests.harness.markup import control

STUDY = b"""title = "*Mine* <b>"
data = "blobs"
seeds = 2
validation = "fixed"
settings = { epochs = 8, learning_rate = 0.01 }
vary = { n_train = [40, 200], latent_dim = [1, 2] }
search.beta = [0.1, 100]
"""


def choose_own(page):
    page.get_by_role("button", name="Choose a study").click()
    page.get_by_role("menuitem", name="My own study").click()


def upload(page, content):
    choose_own(page)
    file = {"name": "mine.toml", "mimeType": "text/plain", "buffer": content}
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_label("Or edit this template")).to_have_count(0)
    idle(page)


def test_the_page_opens_on_the_claims_and_nus_wide_leads_to_its_stand_ins(page, server):
    page.goto(f"{server.url}/studies")
    expect(page.get_by_text(re.compile(r"^Based on .+ published results"))).to_have_count(3)
    expect(page.locator(".js-plotly-plot")).to_have_count(1)
    row = page.get_by_role("row").filter(has_text="90.56 ± 1.30")
    expect(row).to_contain_text(re.compile(r"GDVM.*\d\d\.\d\d ± .*\(\w\)"))
    page.get_by_role("tab", name="NUS-WIDE LITE").click()
    expect(page.get_by_role("row").filter(has_text="62.38")).to_be_visible()
    page.get_by_role("button", name="Open this study").click()
    expect(page).to_have_url(re.compile("study=multilabel-miml"))


def test_a_study_fills_in_and_its_cells_open_their_runs(page, server):
    page.goto(f"{server.url}/studies")
    upload(page, STUDY)
    page.get_by_role("button", name="Start").click()
    table = control(page, "test")
    expect(table.get_by_role("button")).to_have_count(8, timeout=180_000)
    expect(page.get_by_role("button", name="Stop")).to_have_count(0)
    expect(page.get_by_label("Show")).to_have_value(re.compile(r"Yours, \w{6}: \*Mine\* <b>"))
    expect(page.locator(".js-plotly-plot")).to_have_count(3)
    idle(page)

    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert {(row["chosen"], row["chosen_beta"]) for row in rows} == {("", ""), ("beta=0.1", "0.1")}
    expect(table.get_by_role("button").last).to_contain_text(f"{float(rows[-1]['mean']):.2f}")

    heat = control(page, "heat").get_by_role("button")
    expect(heat).to_have_count(6)
    heat.last.click()
    expect(page).to_have_url(re.compile(r"explore\?run="))
    expect(page.get_by_text("latent has collapsed").first).to_be_visible()
    page.go_back()
    table.get_by_role("button").first.click()
    expect(page.locator(".panel .detail")).to_have_text(["1-D μ"] * 2)


def test_a_study_is_timed_first_and_once_stopped_can_be_resumed_or_deleted(page, server):
    page.goto(f"{server.url}/studies")
    upload(page, b'data = "moons"\nsettings.epochs = 2000')
    expect(page.get_by_text(re.compile("^10 runs: about"))).to_be_visible(timeout=120_000)
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_text(re.compile("0 of 10 runs done, about"))).to_be_visible()
    page.get_by_role("button", name="Stop").click()
    expect(page.get_by_role("button", name="Resume")).to_be_enabled()
    assert server.workers("gdvm.workers study training") == []
    address = page.url
    page.get_by_role("button", name="Delete…").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.get_by_text("Do the paper’s claims hold?")).to_be_visible()
    idle(page)
    expect(page.get_by_label("Show")).to_have_value("The paper’s claims")
    expect(page.get_by_text("There is no study")).to_have_count(0)
    page.goto(address)
    expect(page.get_by_text("There is no study")).to_be_visible()


def test_a_bad_file_is_explained(page, server):
    page.goto(f"{server.url}/studies?study=nothing")
    expect(page.get_by_text("There is no study nothing here")).to_be_visible()
    upload(page, b'data = "moons"\nbeta = [1, 2]')
    expect(page.get_by_text("Put beta under [settings]")).to_be_visible()
