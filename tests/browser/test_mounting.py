"""mount.js, called as Streamlit calls it."""

import pytest

SPY = """export default class {
  update({ name }, send) { log.push(name); send("choose", 1); send("choose", 1); }
  destroy() { log.push("destroyed"); }
}"""
SET_UP = """async () => {
  const { default: mount } = await import("/api/web/core/mount.js");
  await import("/api/web/spy.js");
  const parentElement = document.body.appendChild(document.createElement("div"));
  const setStateValue = (name, state) => sent.push(state);
  const call = (name) =>
    mount({ parentElement, data: [{ view: "spy", scripts: "web", name }], setStateValue });
  Object.assign(window, { log: [], sent: [], parentElement, call });
}"""


@pytest.fixture
def blank(page, server):
    page.route(f"{server.url}/", lambda route: route.fulfill(content_type="text/html", body="<p>"))
    page.route("**/spy.js", lambda route: route.fulfill(content_type="text/javascript", body=SPY))
    page.goto(server.url)
    page.evaluate(SET_UP)
    return page


def test_a_call_that_was_overtaken_neither_shows_its_data_nor_ends_the_view(blank):
    # The newer call was the first to have its script. Streamlit cleans up after the older.
    blank.evaluate("() => { window.cleanUp = call('new'); call('old')(); }")
    blank.wait_for_function("log.length")
    assert blank.evaluate("log") == ["new"]
    blank.evaluate("() => { parentElement.remove(); cleanUp(); }")
    assert blank.evaluate("log") == ["new", "destroyed"]


def test_a_message_that_is_sent_twice_changes_the_state_twice(blank):
    blank.evaluate("() => { call('any'); }")
    blank.wait_for_function("sent.length")
    first, second = blank.evaluate("sent")
    assert first != second
    assert first["value"] == second["value"] == 1
