import os
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from gdvm.data import own
from gdvm.runs.shelf import Shelf
from gdvm.runs.store import Store
from gdvm.studies.verdict import verdict_runner
from tests.harness import markup
from tests.harness.browser import drag, idle, play_to_end
from tests.harness.markup import control

QUICK = "?data=blobs&n_train=300"
LATENT = ".panel .stage:last-child canvas"  # A toy has its inputs beside it.


def points(page, panel=-1):
    """Where a panel's points are on its canvas."""
    script = "(k) => [...view.panels.list.at(k).scatter.pixels]"
    return np.reshape(page.evaluate(script, panel), (-1, 2))


def latents(page, panel=-1):
    """The same in the latent space, whatever the canvas's size."""
    return page.evaluate("(k) => [...view.panels.list.at(k).scatter.scene.xy]", panel)


def ink(page, panel=-1):
    return page.locator(LATENT).nth(panel).evaluate("(canvas) => canvas.toDataURL()")


def shown_run(page, server):
    return Store(server.home).run(page.locator(".live").get_attribute("data-run"))


def change(page, action):
    before = page.locator(".live").get_attribute("data-run")
    action()
    expect(page.locator(".live")).not_to_have_attribute("data-run", before)


def slide(page, name, stop):
    before = page.url
    drag(page, f"lab-{name}", stop)
    change(page, page.mouse.up)
    expect(page).not_to_have_url(before)


def scrub(page, frame):
    page.get_by_label("Frame", exact=True).fill(str(frame))
    expect(page.locator(".live")).to_have_attribute("data-frame", str(frame))


def rival(page, name):
    button = page.get_by_role("button", name=name, exact=True)
    if not button.is_visible():
        page.get_by_text("Compare with").click()
    button.click()


@pytest.fixture
def lab(page, server):
    page.goto(server.url + QUICK)
    play_to_end(page)
    return page


def test_digits_pull_apart_and_the_sliders_change_what_is_seen(page, server):
    page.goto(f"{server.url}?live=true")
    play_to_end(page)
    expect(page.locator(".findings")).to_contain_text("CNN is overfitting")
    expect(page.locator(".caption").first).to_contain_text("times GDVM’s")
    run, cnn, gdvm, picture = shown_run(page, server), latents(page, 0), points(page), ink(page)
    mu = Store(server.home).frame(run.arms[1], 400).mu
    assert np.corrcoef(gdvm[:, 0], mu[:, 0])[0, 1] > 0.9999
    assert np.corrcoef(gdvm[:, 1], mu[:, 1])[0, 1] < -0.9999
    scrub(page, 0)
    assert gdvm.std(axis=0).min() > 3 * points(page).std(axis=0).max()

    slide(page, "beta", 18)
    play_to_end(page)
    expect(page.locator(".sentence")).to_contain_text("GDVM has collapsed")
    expect(page).to_have_url(re.compile("beta=20$"))
    assert shown_run(page, server).arms[0].id == run.arms[0].id
    assert latents(page, 0) == cnn
    assert points(page).std(axis=0).max() < 5
    assert ink(page) != picture

    slide(page, "latent_dim", 7)
    expect(page).to_have_url(re.compile("beta=640&latent_dim=64"))
    expect(control(page, "lab-beta")).to_contain_text("KL weight 10640")
    slide(page, "beta", 11)
    play_to_end(page)
    expect(page.locator(".caption").last).to_contain_text("64-D μ, plane through")
    assert np.nanstd(points(page), axis=0).min() > 15


@pytest.mark.smooth
def test_points_glide_on_one_canvas_that_never_blanks(lab):
    lab.get_by_label("Speed").select_option("0.25")
    lab.evaluate("""() => {
      const canvas = view.panels.list[1].scatter.surface.canvas;
      Object.assign(window, { places: new Set(), frames_: new Set(), blanks: 0 });
      const look = () => {
        const row = canvas.getContext("2d").getImageData(0, canvas.height >> 1, canvas.width, 1);
        blanks += !canvas.isConnected || new Set(row.data).size < 4;
        places.add(view.panels.list[1].scatter.pixels[0]);
        frames_.add(view.reel.run.id + view.index);
        requestAnimationFrame(look);
      };
      look();
    }""")
    slide(lab, "beta", 13)
    expect(lab).to_have_url(re.compile("beta=1"))
    lab.wait_for_function("view.index >= 2")
    assert lab.evaluate("blanks") == 0
    assert lab.evaluate("places.size > 2 * frames_.size")


def test_the_transport_works_by_keyboard_and_a_reload_rejoins(lab):
    live = lab.locator(".live")
    scrub(lab, 10)
    expect(lab.locator(".panel footer").first).to_have_text("The test score comes at the end.")
    lab.get_by_label("Step").press("Enter")
    expect(live).to_have_attribute("data-frame", "11")
    lab.get_by_label("Frame", exact=True).press("ArrowRight")
    expect(live).to_have_attribute("data-frame", "12")
    before = latents(lab)
    lab.reload()
    expect(live).to_have_attribute("data-frame", "12")
    lab.wait_for_function("window.view?.panels.list[1]?.scatter.scene")
    assert latents(lab) == before
    lab.get_by_label("Play").press("Space")
    lab.wait_for_function("view.index > 12")
    lab.get_by_label("Speed").select_option("0.25")
    lab.get_by_label("Restart").press("Enter")
    lab.get_by_label("Pause").press("Enter")
    lab.wait_for_function("view.index < 12 && !view.moving")


def test_quick_key_presses_end_on_the_last_value(lab, server):
    slider = control(lab, "lab-beta").locator("input")
    for key in ["ArrowRight"] * 3 + ["ArrowLeft"] * 5:
        slider.press(key, delay=90)
    expect(lab).to_have_url(re.compile("beta=0.1$"))
    expect(lab.locator(".panel .detail").last).to_have_text("β = 0.1")
    play_to_end(lab)
    expect(slider).to_have_attribute("aria-valuetext", "0.1")
    assert shown_run(lab, server).recipe.beta == 0.1


def test_zoom_survives_new_frames_and_a_new_beta(lab):
    lab.locator(".panel canvas").last.hover()
    lab.mouse.wheel(0, -100)
    expect(lab.get_by_role("button", name="Reset zoom")).to_be_visible()
    field = "view.panels.list[1].scatter.view"
    zoomed = lab.evaluate(field)
    slide(lab, "beta", 9)
    play_to_end(lab)
    assert lab.evaluate(field) == zoomed
    lab.locator(".panel canvas").last.press("0")
    assert lab.evaluate(field) != zoomed


def test_hovering_one_panel_shows_the_point_in_the_other(lab):
    before, (x, y) = ink(lab, 1), points(lab, 0)[7]
    lab.locator(LATENT).first.hover(position={"x": x, "y": y})
    lab.wait_for_function("view.shared.hovered !== null && !view.stale")
    assert np.hypot(*(points(lab, 0)[lab.evaluate("view.shared.hovered")] - (x, y))) < 2
    assert ink(lab, 1) != before


def test_the_shading_agrees_with_the_predictions(lab, server):
    script = """async (module) => {
      const { decisionCells, contains } = await import(module);
      const { head, xy, predicted } = view.reel.frames.at(-1).arms[1];
      const cells = decisionCells(head, [[-99, -99], [99, -99], [99, 99], [-99, 99]]);
      const holds = (k, i) => contains(cells[k], xy[2 * i], xy[2 * i + 1]);
      const owners = (i) => [...cells.keys()].filter((k) => holds(k, i));
      return predicted.filter((k, i) => String(owners(i)) === String(k)).length;
    }"""
    assert lab.evaluate(script, f"{server.url}/api/web/core/geometry.js") == 1000


def test_steering_keeps_the_past_and_goes_into_the_link(lab, server):
    control(lab, "lab-steer").get_by_text("Steer β").click()
    expect(lab).to_have_url(re.compile("steer=true"))
    scrub(lab, 20)
    before, step = latents(lab), shown_run(lab, server).steps[20]
    slide(lab, "beta", 18)
    expect(lab.locator(".live")).to_have_attribute("data-frame", "20")
    assert latents(lab) == before
    run = shown_run(lab, server)
    assert (run.recipe.beta, run.recipe.beta_events) == (0.3, ((step, 20),))
    lab.get_by_label("Play").click()
    play_to_end(lab)
    expect(lab.locator(".sentence")).to_contain_text("collapsed")
    slide(lab, "beta", 11)  # At the end: both networks train on.
    expect(lab.locator(".epoch")).to_have_text("epoch 60 of 60")
    expect(lab.locator(".sentence")).not_to_contain_text("β is so high")
    run = shown_run(lab, server)
    lab.reload()
    expect(lab.locator(".live")).to_have_attribute("data-run", run.id)
    change(lab, lab.go_back)
    assert shown_run(lab, server).recipe.beta_events == ((step, 20),)


def test_steering_follows_the_playhead_while_a_new_arm_catches_up(page, server):
    page.goto(f"{server.url}?data=moons&beta=0.3&steer=true&seed=4")
    play_to_end(page)
    rival(page, "GSNN")
    expect(page).to_have_url(re.compile("arms=cnn%2Cgsnn%2Cgdvm"))
    scrub(page, 12)
    control(page, "lab-beta").locator("input").press("ArrowRight")
    expect(page).to_have_url(re.compile("_60~0.5$"))
    expect(page.locator(".panel .detail")).to_have_text(["(dense)", "β = 0", "β = 0.5"])
    expect(page.locator(".live")).to_have_attribute("data-frame", "12")


def test_folded_controls_and_gsnn_reach_the_recipe(lab, server):
    change(lab, lambda: rival(lab, "GSNN"))
    expect(lab.locator(".panel strong")).to_have_text(["CNN", "GSNN", "GDVM"])
    lab.get_by_text("More", exact=True).click()
    change(lab, lambda: control(lab, "lab-dropout").locator("input").press("ArrowRight"))
    lab.get_by_text("More", exact=True).click()
    change(lab, lambda: control(lab, "lab-latent_dim").locator("input").press("Home"))
    expect(lab).to_have_url(re.compile("latent_dim=1&dropout=0.1&arms=cnn%2Cgsnn%2Cgdvm"))
    recipe = shown_run(lab, server).recipe
    assert (recipe.dropout, recipe.latent_dim) == (0.1, 1)


def test_a_rival_replaces_a_panel_and_has_settings_of_its_own(lab, server):
    names = lab.locator(".panel header strong")
    rival(lab, "Another dimension")
    expect(names).to_have_text(["CNN", "GDVM (β 1.2, 8-D)", "GDVM"])
    rival(lab, "CNN")
    expect(names).to_have_text(["GDVM (β 1.2, 8-D)", "GDVM"])
    idle(lab)
    menu = control(lab, "lab-edited").get_by_role("combobox")
    menu.scroll_into_view_if_needed()  # Scrolling later would close the menu.
    play_to_end(lab)
    menu.click()
    lab.get_by_role("option", name="GDVM (β 1.2, 8-D)").click()
    control(lab, "lab-own-beta").locator("input").press("ArrowRight")
    expect(names).to_have_text(["GDVM (β 2, 8-D)", "GDVM"])
    control(lab, "lab-own-beta").locator("input").press("ArrowRight")
    expect(names).to_have_text(["GDVM (β 4, 8-D)", "GDVM"])
    lab.reload()
    expect(names).to_have_text(["GDVM (β 4, 8-D)", "GDVM"])
    assert [(r.beta, r.latent_dim) for r in shown_run(lab, server).comparison] == [
        (4, 8),
        (0.3, 2),
    ]


def test_the_chosen_measure_of_separation_is_shown_and_kept_in_the_link(lab, server):
    run = shown_run(lab, server)
    share = Store(server.home).frame(run.arms[0], run.steps[-1]).metrics["knn_accuracy"]
    lab.get_by_label("Measure of separation").select_option("neighbours")
    expect(lab).to_have_url(re.compile("measure=neighbours"))
    lab.reload()
    expect(lab.locator(".panel .scores").first).to_contain_text(f"neighbours {share:.1%}")
    assert shown_run(lab, server) == run


def test_back_returns_to_the_settings_before(lab, server):
    slide(lab, "beta", 12)
    expect(lab).to_have_url(re.compile("beta=0.5"))
    change(lab, lab.go_back)
    assert shown_run(lab, server).recipe.beta == 0.3
    expect(control(lab, "lab-beta").locator("input")).to_have_attribute("aria-valuetext", "0.3")


def test_a_link_is_read_exactly_or_the_fault_is_named_as_plain_text(page, server):
    text = "**x**$a$:smile:www.a.invalid"
    page.goto(f"{server.url}{QUICK}&beta=0.25&seed={text}&latent_dim=0")
    play_to_end(page)
    assert shown_run(page, server).recipe.beta == 0.25
    seed, dimension = page.locator(markup.ALERT).all_inner_texts()
    assert text in seed.replace("\u2060", "")
    assert "latent_dim must be a whole number from 1" in dimension
    expect(page.locator(markup.ALERT).locator("a")).to_have_count(0)


@pytest.mark.parametrize(("scheme", "bright"), [("light", True), ("dark", False)])
def test_the_lab_fits_a_small_screen_in_either_theme(page, server, scheme, bright):
    page.emulate_media(color_scheme=scheme)
    page.goto(f"{server.url}?data=fashion-small&gsnn=true&latent_dim=128&epochs=1")
    play_to_end(page)
    overflow = (
        "(node) => node.scrollHeight - node.clientHeight + node.scrollWidth - node.clientWidth"
    )
    for part in (markup.MAIN, markup.SIDEBAR_CONTENT):
        assert page.locator(part).evaluate(overflow) == 0
    corner = "(canvas) => canvas.getContext('2d').getImageData(1, 1, 1, 1).data[0]"
    assert (page.locator(".panel canvas").first.evaluate(corner) > 128) == bright


@pytest.fixture
def slow_data(server, monkeypatch):
    """An upload whose arrays are a pipe, so that loading it waits. Call the fixture to end that."""
    monkeypatch.setenv("GDVM_HOME", str(server.home))
    rows = "".join(f"\n{n}.5,{n % 7}.5,{'ab'[n % 2]}" for n in range(600))
    name = own.keep(own.read({"slow.csv": f"x,y,class{rows}".encode()}), "host")
    arrays = server.home / "own" / name / "arrays.npz"
    real = arrays.rename(arrays.with_name("real"))
    os.mkfifo(arrays)

    def let_it_load():
        if real.exists():
            pipe = os.open(arrays, os.O_RDWR)
            real.replace(arrays)
            os.close(pipe)

    yield let_it_load
    let_it_load()
    verdict_runner.discard(name, Shelf(Store(server.home)))


def test_results_never_stand_under_the_name_of_a_data_set_that_is_loading(slow_data, lab):
    cover = "([node, opacity]) => getComputedStyle(node, '::after').opacity === opacity"
    view = lab.locator(".live").element_handle()
    idle(lab)
    lab.route("**/frames?*", lambda route: route.abort())
    control(lab, "lab-data").get_by_role("combobox").click()
    lab.keyboard.type("slow")
    lab.get_by_role("option", name="slow").click()
    lab.wait_for_function(cover, arg=[view, "1"])
    slow_data()
    lab.wait_for_function(cover, arg=[view, "0"])
    expect(lab.locator(".panels")).to_have_css("opacity", "0")
    lab.unroute_all(behavior="ignoreErrors")
    expect(lab.locator(".panels")).to_have_css("opacity", "1")
    play_to_end(lab)
