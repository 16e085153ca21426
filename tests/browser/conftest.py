from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.harness.browser import SCREEN, WATCH, chromium
from tests.harness.server import serve

expect.set_options(timeout=60_000)

# Without a GPU, sixty pictures a second would take a whole core from the training.
FEW_FRAMES = """{
  const [ask, cancel] = [requestAnimationFrame, cancelAnimationFrame];
  const [waiting, gap] = [new Map(), 120];
  window.requestAnimationFrame = (draw) => {
    const run = (now) => (waiting.delete(id), draw(now));
    const id = setTimeout(() => waiting.set(id, ask(run)), gap);
    return id;
  };
  window.cancelAnimationFrame = (id) => (clearTimeout(id), cancel(waiting.get(id)));
}"""


@pytest.fixture(scope="package")
def browser():
    with chromium("--process-per-site") as launched:
        yield launched


@pytest.fixture(scope="package")
def server(browser, tmp_path_factory):
    # Compiling UMAP is slow, and tests/analysis does it. A few points need no compiling.
    env = {"NUMBA_DISABLE_JIT": "1"}
    with serve(tmp_path_factory.mktemp("home"), env=env) as started:
        yield started


@pytest.fixture(scope="package")
def context(browser):
    """Shared, so that Streamlit's scripts are fetched and compiled once."""
    with browser.new_context(viewport=SCREEN) as shared:
        # Compiled scripts last as long as the site's process, which this made-up page keeps alive.
        keeper = shared.new_page()
        keeper.route("**", lambda route: route.fulfill(content_type="text/html", body="<p>"))
        keeper.goto("http://127.0.0.1/")
        yield shared


@pytest.fixture
def page(context, request):
    """A page that fails its test on a script error, a traceback or a request to another host."""
    page, faults = context.new_page(), []

    def check_host(request):
        address = urlsplit(request.url)
        if address.scheme.startswith("http") and address.hostname != "127.0.0.1":
            faults.append(request.url)

    page.set_default_timeout(60_000)
    page.add_init_script(WATCH)
    if not request.node.get_closest_marker("smooth"):
        page.add_init_script(FEW_FRAMES)
    page.on("pageerror", lambda error: faults.append(error.stack))
    page.on("request", check_host)
    yield page
    faults += page.get_by_text("unexpected error").all_inner_texts()
    page.close()
    context.set_offline(False)
    context.clear_cookies()
    assert faults == []
