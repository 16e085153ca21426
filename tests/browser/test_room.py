"""Recordings, projector mode, shared links and saved replays."""

import re

import numpy as np
from playwright.sync_api import expect

from gdvm.runs.status import Status
from gdvm.runs.store import Store
from gdvm.spec.recipe import SETTINGS
from gdvm.views import replay
from tests.harness import markup
from tests.harness.browser import drag, idle, play_to_end
from tests.harness.markup import control

SPREAD = "Math.max(...view.panels.list[1].scatter.scene.xy.map(Math.abs))"


def test_a_recording_plays_follows_the_dragged_beta_and_gives_way_to_training(page, server):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(server.url)
    page.wait_for_function("window.view?.index > 1")
    expect(page.locator(".recorded")).to_have_text("RecordingTrain it live")

    drag(page, "lab-beta", SETTINGS["beta"].stops.index(0.01))
    expect(page.locator(".panel .detail").last).to_have_text("β = 0.01")
    page.wait_for_function(f"{SPREAD} > 3")
    page.mouse.move(250, control(page, "lab-beta").locator("input").bounding_box()["y"] + 8)
    expect(page.locator(".recorded")).to_contain_text("Recorded sweep")
    expect(page.locator(".sentence")).to_contain_text("collapsed")
    page.wait_for_function(f"{SPREAD} < 0.2")
    assert not [url for url in asked if "/api/runs?" in url]
    recording = page.locator(".live").get_attribute("data-run")
    page.mouse.up()
    expect(page.locator(".live")).not_to_have_attribute("data-run", recording)
    expect(page.locator(".recorded")).to_be_hidden()
    run = Store(server.home).run(page.locator(".live").get_attribute("data-run"))
    expect(page).to_have_url(re.compile(f"beta={run.recipe.beta:g}$"))

    page.go_back()
    waiting = [Status("waiting", 0, place=place)._asdict() for place in (3, 4)]
    queued = {"frames": [], "statuses": waiting, "complete": False}
    page.route("**/frames?*", lambda route: route.fulfill(json=queued))
    page.get_by_role("button", name="Train it live").click()
    expect(page.locator(".queue")).to_contain_text("number 4 in the queue")
    expect(page.locator(".panels")).to_have_css("opacity", "0.35")
    page.unroute_all(behavior="ignoreErrors")
    expect(page).to_have_url(re.compile("live=true$"))
    expect(page.locator(".queue")).to_be_hidden()
    expect(page.locator(".panels")).to_have_css("opacity", "1")
    page.go_back()
    expect(page.locator(".recorded")).to_be_visible()
    page.get_by_role("link", name="Explore").click()
    expect(page).to_have_url(re.compile(rf"explore\?run={recording}"))


def test_a_teachers_link_opens_large_with_its_controls_and_the_run_replays_from_a_file(
    page, server, tmp_path
):
    page.goto(f"{server.url}?data=blobs&n_train=300&epochs=5")
    page.get_by_role("button", name="Share").click()
    control(page, "share-controls").get_by_text("β", exact=True).click()
    link = page.get_by_role("dialog").locator("code").first
    expect(link).to_contain_text("controls=beta")
    page.get_by_text("Open in projector mode").click()
    expect(link).to_contain_text("projector=true")
    page.goto(link.inner_text())
    live = page.locator(".live")
    expect(page.locator(".shortcuts")).to_be_visible()
    expect(page.locator(".slider strong")).to_have_text(["β"])
    expect(page.locator(".panel .detail").last).to_have_text("β = 0.3")
    page.keyboard.press("ArrowUp")
    expect(page).to_have_url(re.compile("beta=0.5"))
    expect(page.locator(".panel .detail").last).to_have_text("β = 0.5")
    play_to_end(page)
    last = int(live.get_attribute("data-frame"))
    page.keyboard.press("ArrowLeft")
    expect(live).to_have_attribute("data-frame", str(last - 1))
    page.locator(".panel canvas").last.press("ArrowLeft")
    expect(live).to_have_attribute("data-frame", str(last - 2))
    page.keyboard.press("p")
    expect(page.locator(markup.SIDEBAR).locator(".slider strong")).to_have_text(["β"])
    expect(page).not_to_have_url(re.compile("projector"))

    store = Store(server.home)
    run = store.run(live.get_attribute("data-run"))
    bundle, saved = replay.bundle(store, run), tmp_path / "saved.html"
    both = replay.html(bundle, height=400) + replay.html(bundle, autoplay=False)
    saved.write_text(f"<!doctype html><meta charset=utf-8>{both}", encoding="utf-8")
    page.context.set_offline(True)
    page.goto(saved.as_uri())
    expect(live.last).to_have_attribute("data-frame", str(last))
    page.get_by_label("Speed").first.select_option("8")
    expect(live.first).to_have_attribute("data-frame", str(last))
    assert live.first.locator(".panel canvas").first.bounding_box()["height"] >= 220
    drawn = page.evaluate("view.reel.frames.at(-1).arms[1]")
    frame = store.frame(run.arms[1], run.steps[-1])
    xy, variances = np.reshape(drawn["xy"], (-1, 2)), np.reshape(drawn["covariance"], (-1, 3))
    np.testing.assert_allclose(xy, frame.mu, atol=np.abs(frame.mu).max() / 300)
    np.testing.assert_allclose(np.sqrt(variances[:, ::2]), frame.sigma, rtol=0.04)
    assert drawn["predicted"] == (frame.mu @ frame.weight.T + frame.bias).argmax(1).tolist()


def test_on_a_phone_beta_stands_above_the_view_and_a_recipe_moves_the_controls(browser, server):
    with browser.new_page(viewport={"width": 390, "height": 844}) as page:
        page.set_default_timeout(60_000)
        page.goto(f"{server.url}?data=moons&n_train=50&epochs=1&controls=beta,recipe,latent_dim")
        main = page.locator(markup.MAIN)
        expect(main.locator(".slider .value")).to_have_text(["0.03", "2"])
        expect(main.locator(".panel")).to_have_count(2)
        assert main.evaluate("(node) => node.scrollWidth - node.clientWidth") == 0
        control(page, "lab-recipe").locator("input").click()
        page.get_by_role("option", name="The paper’s").click()
        expect(main.locator(".slider .value")).to_have_text(["1", "64"])
        expect(page).to_have_url(re.compile(r"\?recipe=paper&data=moons&n_train=50&controls="))


def test_a_shared_link_opens_at_the_playhead_and_explore_can_leave_the_projector(page, server):
    page.goto(f"{server.url}?data=blobs&n_train=50&epochs=4&playhead=2")
    expect(page.locator(".transport .epoch")).to_have_text("epoch 2 of 4")
    expect(page.get_by_label("Play", exact=True)).to_be_visible()
    page.get_by_role("button", name="Share").click()
    expect(page.get_by_role("dialog").locator("code").first).to_contain_text("playhead=2")
    page.goto(f"{server.url}?data=blobs&n_train=50&epochs=4&projector=true")
    expect(page.locator(".live.large .panel")).to_have_count(2)
    idle(page)
    page.get_by_role("link", name="Explore").click()
    expect(page.locator(".explore.large")).to_be_visible()
    control(page, "corner-projector").get_by_role("button").click()
    expect(page.locator(".explore:not(.large)")).to_be_visible()
