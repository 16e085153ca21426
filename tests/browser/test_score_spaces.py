import re

from playwright.sync_api import expect

from tests.harness import markup
from tests.harness.browser import idle, touch
from tests.harness.markup import control

STAND_APART = """() => {
  const labels = document.querySelectorAll(".st-key-scores-chart-components .xtick text");
  const boxes = [...labels].map((label) => label.getBoundingClientRect());
  return boxes.length && boxes.slice(1).every((box, i) => box.left >= boxes[i].right - 1);
}"""


def test_a_walk_through_the_score_spaces_page(server, page):
    page.goto(f"{server.url}/score_spaces?model=ergodic&components=5")
    expect(page.get_by_text("Part of the link was left out")).to_have_count(2)
    table = control(page, "scores-table")
    expect(table.get_by_role("row", name="Posterior-weighted")).to_contain_text("%")

    control(page, "scores-data").get_by_role("combobox").click()
    page.get_by_role("option", name="Pen strokes").click()
    expect(page.get_by_text("GDVM needs inputs of one size")).to_be_visible()
    expect(control(page, "scores-chart-components")).to_contain_text("figure of eight")
    idle(page)

    # The third trace holds the third class. Its last point is drawn on top of all others.
    traces = control(page, "scores-chart-concatenated").locator(".scatterlayer .trace")
    expect(traces).to_have_count(4)
    traces.nth(2).locator(".point").last.click(force=True, delay=200)
    expect(page).to_have_url(re.compile(r"data=strokes&example=299"))
    expect(page.get_by_text("Example 299, of class “figure of eight”")).to_be_visible()
    idle(page)
    main = page.locator(markup.MAIN)
    assert main.evaluate("element => element.scrollHeight <= element.clientHeight")

    page.goto(f"{server.url}/score_spaces?data=moons")
    expect(table.get_by_role("row", name="GDVM")).to_contain_text("%")


def test_the_labels_of_eight_states_stand_apart_on_a_phone(server, page):
    page.set_viewport_size({"width": 390, "height": 700})
    page.goto(f"{server.url}/score_spaces?data=bases&components=8")
    labels = control(page, "scores-chart-components").locator(".xtick text")
    expect(labels).to_have_count(8)
    page.wait_for_function(STAND_APART)


def test_a_tap_chooses_its_own_point_and_a_swipe_scrolls_the_page(server, browser):
    phone = {"viewport": {"width": 390, "height": 700}, "has_touch": True, "is_mobile": True}
    with browser.new_context(**phone) as context:
        page = context.new_page()
        page.goto(f"{server.url}/score_spaces?data=strokes")
        traces = control(page, "scores-chart-concatenated").locator(".scatterlayer .trace")
        expect(traces).to_have_count(4, timeout=30_000)
        for trace, example in ((2, 299), (0, 297)):  # The three classes take turns.
            idle(page)
            traces.nth(trace).locator(".point").last.tap(force=True)
            expect(page).to_have_url(re.compile(f"example={example}"))
        idle(page)
        main, point = page.locator(markup.MAIN), traces.first.locator(".point").last
        box, before = point.bounding_box(), main.evaluate("element => element.scrollTop")
        touch(page, *((box["x"], box["y"] + 10 * step) for step in range(10)))
        page.wait_for_function(f"document.querySelector('{markup.MAIN}').scrollTop < {before - 50}")
