"""Streamlit's markup is still what our selectors expect."""

import re

import pytest

from gdvm.paths import ASSETS
from tests.harness import markup
from tests.harness.browser import idle, play_to_end
from tests.harness.markup import control
from tests.harness.server import ONE_WORKER, serve

STYLES = (ASSETS / "web" / "pages" / "streamlit.css").read_text(encoding="utf-8")
SELECTORS_OF = """(styles) => {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(styles);
  const of = (rule) => rule.selectorText ?? [...rule.cssRules].flatMap(of);
  return of(sheet);
}"""
# Some match only for a moment, as during a rerun, so the page is searched whenever it changes.
STRIKE_OFF = """(selectors) => {
  const unmatched = new Set(selectors);
  new MutationObserver(() => {
    for (const selector of unmatched) {
      if (document.querySelector(selector) && unmatched.delete(selector)) matched(selector);
    }
  }).observe(document, { subtree: true, childList: true, attributes: true });
}"""


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    """One with an empty lesson's file, whose error is shown."""
    home = tmp_path_factory.mktemp("home")
    (home / "lessons").mkdir()
    (home / "lessons" / "empty.md").touch()
    with serve(home, env=ONE_WORKER) as started:
        yield started


def selectors(page):
    """The app's and the tests' selectors, and their parts, since one may be an alternative."""
    whole = page.evaluate(SELECTORS_OF, STYLES)
    parts = re.findall(r"\[[^]]+\]|\.[\w-]+", " ".join(whole))
    return {*whole, *parts, *(value for name, value in vars(markup).items() if name.isupper())}


def test_every_selector_into_streamlits_markup_matches_on_some_page(page, server):
    unmatched = selectors(page)
    page.expose_function("matched", lambda selector: unmatched.discard(selector))
    page.add_init_script(f"({STRIKE_OFF})({sorted(unmatched)})")

    # Streamlit fetches the code of some elements late, so each visit waits for those that it needs.
    page.goto(f"{server.url}?data=moons&n_train=50&epochs=1")
    control(page, "advanced").get_by_text("Advanced").click()
    control(page, "lab-recipe").get_by_role("combobox").wait_for()
    control(page, "lab-latent_dim").locator("input").press("ArrowLeft")
    page.get_by_text("β moved to 0.015").wait_for()
    control(page, "lab-projector").get_by_role("button").click()
    play_to_end(page)

    page.get_by_role("link", name="Explore").click()
    page.get_by_role("table").filter(has_text="Separation").wait_for()

    page.goto(f"{server.url}?controls=seed&projector=true")
    page.get_by_text("Seed", exact=True).wait_for()

    page.goto(f"{server.url}/lessons")
    page.locator(".lesson > h1").wait_for()

    page.get_by_role("button", name="Your own work").click()
    page.get_by_role("menuitem", name="Runs").click()
    page.wait_for_url("**/runs*")
    idle(page)

    page.goto(f"{server.url}/score_spaces?data=moons")
    control(page, "scores-table").get_by_role("table").wait_for()
    idle(page)

    assert not unmatched, "\n".join(sorted(unmatched))
