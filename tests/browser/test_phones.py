"""The Lab and Explore in a narrow window, under a finger."""

import re

from playwright.sync_api import expect

from tests.harness import markup
from tests.harness.browser import SCREEN, idle, play_to_end, touch

PHONE = {"width": 390, "height": 700}
# The place on the page of the point that is nearest to the middle of the last panel.
CENTRAL_POINT = """() => {
  const { pixels, surface } = view.panels.list.at(-1).scatter;
  const { x, y, width, height } = surface.canvas.getBoundingClientRect();
  const off = (i) => Math.hypot(pixels[i] - width / 2, pixels[i + 1] - height / 2);
  const [i] = [...pixels.keys()].filter((i) => i % 2 === 0).sort((a, b) => off(a) - off(b));
  return [x + pixels[i], y + pixels[i + 1]];
}"""


def test_a_narrow_window_shows_what_is_touched(page, server):
    page.goto(f"{server.url}?data=blobs&n_train=50&epochs=1")
    play_to_end(page)
    page.set_viewport_size(PHONE)
    sliders = page.locator(markup.MAIN).locator(".slider")
    expect(sliders).to_have_count(2)
    expect(sliders.first).to_be_in_viewport()
    expect(page.get_by_label("GDVM", exact=True)).to_be_in_viewport(ratio=0.9)
    idle(page)
    page.get_by_label("GDVM", exact=True).locator("canvas").last.hover(trial=True)
    page.wait_for_function("!view.request")

    x, y = page.evaluate(CENTRAL_POINT)
    page.evaluate("addEventListener('touchend', () => (window.lifts = (window.lifts ?? 0) + 1))")
    touch(page, (x, y))
    page.wait_for_function("window.lifts === 1 && !view.request")
    assert page.evaluate("view.shared.hovered") is not None
    touch(page, *((x, y - 4 * step) for step in range(8)))
    page.wait_for_function("window.lifts === 2")
    assert page.evaluate("view.panels.list.map(({ scatter }) => scatter.zoomed)") == [None, None]

    page.set_viewport_size(SCREEN)
    expect(sliders).to_have_count(0)
    idle(page)
    page.get_by_role("link", name="Explore").click()
    expect(page).to_have_url(re.compile(r"explore\?run="))
    expect(page.locator(".js-plotly-plot")).to_have_count(2)
    idle(page)
    page.set_viewport_size({"width": 390, "height": 400})
    cell = page.locator(".matrices button").last
    cell.evaluate("(cell) => (cell.scrollIntoView({ block: 'end' }), cell.click())")
    expect(page.locator(".gallery")).to_be_in_viewport(ratio=0.9)
