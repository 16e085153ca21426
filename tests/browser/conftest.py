import os
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from benchmarks import harness

expect.set_options(timeout=60_000)

# Each view announces itself whenever it has drawn. Tests read what it drew from there.
WATCH = "addEventListener('gdvm-drawn', (event) => (window.view = event.detail))"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"CI must run this test: {report.longrepr}"
    return report


@pytest.fixture(scope="package")
def browser():
    if not harness.find_chromium():
        pytest.skip("Install Chromium, or set GDVM_CHROMIUM to its path.")
    with harness.chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    with harness.serve(tmp_path_factory.mktemp("home")) as started:
        yield started


@pytest.fixture
def page(browser):
    """A page that fails its test on a script error, a traceback or a request to another host."""
    page, faults = browser.new_page(viewport=harness.SCREEN), []

    def check_host(request):
        address = urlsplit(request.url)
        if address.scheme.startswith("http") and address.hostname != "127.0.0.1":
            faults.append(request.url)

    page.set_default_timeout(60_000)
    page.add_init_script(WATCH)
    page.on("pageerror", lambda error: faults.append(error.stack))
    page.on("request", check_host)
    yield page
    faults += page.get_by_text("unexpected error").all_inner_texts()
    page.close()
    assert faults == []
