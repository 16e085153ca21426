import shutil

import pytest
from playwright.sync_api import expect

from tests.harness import markup
from tests.harness.browser import play_to_end
from tests.harness.markup import control
from tests.harness.server import ONE_WORKER, serve


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    """One that these tests may damage."""
    with serve(tmp_path_factory.mktemp("home"), env=ONE_WORKER) as started:
        yield started


def test_a_killed_worker_keeps_the_frames_and_trying_again_finishes(page, server, until):
    page.goto(f"{server.url}?data=blobs&epochs=150", wait_until="commit")
    # The store tells at once. A cold browser could show the run only after its end.
    until(lambda: len(list(server.home.glob("arms/*/frames/00000020.*"))) == 2)
    for worker in server.workers("gdvm.workers training"):
        worker.kill()
    expect(page.locator(".live > .notice")).to_contain_text("stopped unexpectedly")
    page.wait_for_function("window.view?.reel?.frames.length > 4")
    page.get_by_role("button", name="Try again").click()
    play_to_end(page)
    expect(page.locator(".live > .notice")).to_be_hidden()
    assert page.evaluate("view.reel.frames.every((frame) => frame.arms.every(Boolean))")


def test_a_diverged_loss_is_explained_and_the_app_goes_on(page, server):
    page.goto(f"{server.url}?learning_rate=10&schedule=constant&epochs=2")
    expect(page.locator(".live > .notice")).to_contain_text("Lower the learning rate")
    expect(page.locator(".panel footer").last).to_have_text("Stopped early: no test score.")
    page.get_by_text("Advanced", exact=True).click()
    control(page, "lab-learning_rate").locator("input").press("Home")
    play_to_end(page)
    expect(page.locator(".live > .notice")).to_be_hidden()


def test_a_store_that_cannot_be_written_keeps_the_run_on_screen(page, server):
    page.goto(f"{server.url}?data=moons&epochs=2")
    play_to_end(page)
    runs = server.home / "runs"
    shutil.rmtree(runs)
    runs.write_text("in the way")
    control(page, "lab-beta").locator("input").press("ArrowRight")
    expect(page.locator(markup.ALERT)).to_contain_text("Cannot write to")
    expect(page.locator(".panel .detail").last).to_have_text("β = 0.03")
    runs.unlink()
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(".panel .detail").last).to_have_text("β = 0.05")


@pytest.mark.parametrize(
    ("method", "path"),
    [
        ("GET", "runs/nonsense/frames?start=0"),
        ("GET", "runs/0123456789abcdef/frames?start=0"),
        ("GET", "runs/0123456789abcdef/frames?start=-1"),
        ("GET", "runs/0123456789abcdef/projections"),
        ("GET", "runs/nonsense/thumbnails.png"),
        ("POST", "runs?order={}"),
    ],
)
def test_a_bad_request_gets_a_reason(context, server, method, path):
    response = context.request.fetch(f"{server.url}/api/{path}", method=method)
    assert response.status == 400
    assert response.json()["error"]
