"""What a newcomer sees first: the scatters' room, the curves, the findings and the tour."""

import re

import pytest
from playwright.sync_api import expect

from gdvm.lessons import tour

TWO, FOUR = "cnn,gdvm", "cnn,cnn:label_smoothing=0.1,pull,gdvm"
SCATTERS = """view.panels.list.map(
  ({ scatter }) => scatter.surface.canvas.getBoundingClientRect().toJSON())"""


def check_room(page, least):
    """The scatters and the menu of measures are whole on the screen, without scrolling."""
    page.wait_for_function("!view.request")
    for box in page.evaluate(SCATTERS):
        assert box["height"] >= least
        assert box["bottom"] <= page.viewport_size["height"]
    expect(page.get_by_label("Measure of separation")).to_be_in_viewport(ratio=1, timeout=3000)


@pytest.mark.parametrize("latent_dim", [2, 64])
@pytest.mark.parametrize(("arms", "least"), [(FOUR, 220), (TWO, 300)])
def test_the_scatters_keep_their_room_beside_is_it_luck(page, server, arms, least, latent_dim):
    page.set_viewport_size({"width": 1366, "height": 650})
    page.goto(f"{server.url}?n_train=20&epochs=1&latent_dim={latent_dim}&arms={arms}&luck=true")
    expect(page.locator(".luck [role=status] p")).to_have_count(arms.count(","))
    check_room(page, least)
    for name in ("Projector", "Share"):
        expect(page.get_by_role("button", name=name)).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="Projector").click()
    expect(page.get_by_role("button", name="Leave projector")).to_be_visible()
    for width, height in ((1280, 720), (1024, 768)):
        page.set_viewport_size({"width": width, "height": height})
        expect(page.locator(".large .luck [role=status] p")).to_have_count(arms.count(","))
        check_room(page, least)
        row, button = (page.locator(part).bounding_box() for part in (".transport", ".play"))
        assert row["height"] < 2 * button["height"]


def test_the_reader_chooses_the_curves_and_unfolds_the_findings(page, server):
    page.goto(f"{server.url}?playhead=40&curves=kl")
    titles = page.locator(".curve strong")
    expect(titles).to_have_text(["KL"])
    page.get_by_role("button", name="Details").click()
    expect(page.get_by_text("Another seed could move that gap")).to_be_visible()
    page.get_by_role("button", name="Curves").click()
    page.get_by_role("checkbox", name="Loss").check()
    expect(titles).to_have_text(["Loss", "KL"])
    for name in ("Loss", "KL"):
        page.get_by_role("checkbox", name=name).uncheck()
    expect(page).to_have_url(re.compile("curves=none"))
    expect(titles).to_have_count(0)
    expect(page.get_by_label("Measure of separation")).to_be_in_viewport()


def test_the_tour_plays_recordings_and_leads_on_to_the_landscape_and_the_lessons(page, server):
    page.goto(server.url)
    expect(page.get_by_text("generative-discriminative variational model")).to_be_visible()
    for stop in tour.stops():
        page.locator(".intro .forward:visible").click()
        expect(page.locator(".tour")).to_contain_text(stop.title)
        expect(page.locator(".recorded")).to_be_visible()
    page.reload()
    page.get_by_role("button", name="See all settings").click()
    page.get_by_role("dialog", name="Where does GDVM help?").get_by_text("Close").click()
    page.get_by_role("button", name="Leave the tour").click()
    page.get_by_role("button", name="Start the lessons").click()
    expect(page).to_have_url(re.compile("/lessons"))
