import re

from playwright.sync_api import expect

from tests.harness.browser import drag, play_to_end

# In one call, since the view puts the bands back whenever it draws.
WITH_AND_WITHOUT_BANDS = """() => {
  const picture = () => view.curves.surfaces[1].canvas.toDataURL();
  const banded = picture();
  view.curves.bands = null;
  view.curves.draw();
  return [banded, picture()];
}"""


def test_is_it_luck_draws_bands_survives_a_reload_and_ends_with_the_settings(page, server):
    with page.expect_response("**/api/ahead?*") as ahead:
        page.goto(f"{server.url}?data=moons&n_train=100&epochs=1")
        play_to_end(page)
    assert ahead.value.json() == {"more": False}  # The tests' servers work nothing ahead.
    button, words = page.get_by_role("button", name="Is it luck?"), page.locator(".luck")
    expect(words).to_be_hidden()
    button.click()
    expect(words).to_contain_text("Against CNN, GDVM’s accuracy")
    expect(page).to_have_url(re.compile("luck=true"))
    (banded, plain), text = page.evaluate(WITH_AND_WITHOUT_BANDS), words.inner_text()
    assert plain != banded

    page.reload()
    expect(words).to_have_text(text, use_inner_text=True)
    page.get_by_label("Measure of separation").select_option("cosine")
    expect(words).to_contain_text("Separation by cosine")
    expect(page).to_have_url(re.compile("measure=cosine"))

    drag(page, "lab-beta", 13)
    page.mouse.up()
    expect(words).to_be_hidden()
    expect(page).to_have_url(re.compile("beta=1&(?!.*luck)"))
    page.go_back()
    expect(words).to_contain_text("Separation by cosine")
    button.click()
    expect(words).to_be_hidden()
    expect(page).not_to_have_url(re.compile("luck"))
