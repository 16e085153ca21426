"""Saving a frame or a run for a lecture, and the layout of four panels."""

import io
import re
from xml.etree import ElementTree

import numpy as np
from PIL import Image, ImageSequence
from playwright.sync_api import expect

from tests.harness import markup
from tests.harness.browser import drag, play_to_end

SVG = "{http://www.w3.org/2000/svg}"
SIZES = "view.panels.list.map(({ spaces }) => spaces.getBoundingClientRect().toJSON())"


def choose(page, kind):
    page.get_by_role("button", name="Save", exact=True).click()
    page.get_by_role("button", name=f"as {kind}").click()


def saved(page, kind):
    with page.expect_download() as download:
        choose(page, kind)
    return download.value


def pixels(picture):
    return np.asarray(picture.convert("RGB"), float)


def test_a_zoomed_frame_is_saved_as_shapes_and_as_the_same_picture_in_pixels(page, server):
    page.goto(server.url)
    play_to_end(page)
    page.locator(".panel canvas").last.press("+")
    page.locator(".panel canvas").last.press("ArrowLeft")
    png, svg = saved(page, "PNG"), saved(page, "SVG")
    assert png.suggested_filename == "gdvm-mnist-small-epoch-40.png"

    tree = ElementTree.parse(svg.path())
    assert not list(tree.iter(f"{SVG}image"))
    text = " ".join(node.text for node in tree.iter(f"{SVG}text"))
    for shown in page.locator(".sentence, .panel :is(strong, .scores, footer)").all_inner_texts():
        assert shown in text
    assert "Dashed circle: the prior" in text
    # Relative to the middle of its panel, each point lies where it does on screen.
    marks = tree.findall(f"{SVG}g")[1].iter(f"{SVG}use")
    places = np.array([[float(mark.get(axis)) for axis in "xy"] for mark in marks])
    outline = tree.findall(f".//{SVG}clipPath/{SVG}path")[1]
    zoom, *_, left, top = map(float, re.findall(r"[\d.]+", outline.get("transform")))
    sides = np.reshape(re.findall(r"[\d.]+", outline.get("d")), (-1, 2)).astype(float).max(axis=0)
    half_marker = 5 * 1.5 * zoom
    on_slide = places + half_marker - (left, top) - zoom * sides / 2
    scatter = "view.panels.list[1].scatter"
    on_screen = np.reshape(page.evaluate(f"[...{scatter}.pixels]"), (-1, 2))
    box = np.array(page.evaluate(f"{scatter}.surface.box"))
    np.testing.assert_allclose(on_slide, (on_screen - box / 2) * min(zoom * sides / box), atol=1.5)

    page.set_viewport_size({"width": 1920, "height": 1080})
    page.goto("about:blank")
    page.set_content(f"<body style='margin: 0'>{svg.path().read_text('utf-8')}")
    vector, raster = Image.open(io.BytesIO(page.screenshot())), Image.open(png.path())
    assert raster.size == (1920, 1080)
    assert np.abs(pixels(vector.reduce(8)) - pixels(raster.reduce(8))).max() < 60


def test_a_recordings_gif_survives_a_failure_a_new_run_and_leaving_the_page(page, server):
    page.goto(server.url)
    play_to_end(page)
    last, held = Image.open(saved(page, "PNG").path()), []
    page.route("**/gif?*", lambda route: route.abort(), times=1)
    choose(page, "GIF")
    expect(page.locator(".save")).to_contain_text("Not saved. The server does not answer.")

    page.route("**/gif?*", lambda route: held.append(route))
    with page.expect_download() as download:
        with page.expect_request("**/gif?*"):
            page.get_by_role("button", name="as GIF").click()
            drag(page, "lab-latent_dim", 0)
            page.mouse.up()
        expect(page).to_have_url(re.compile("latent_dim=1"))
        page.get_by_role("button", name="Your own work").click()
        page.get_by_role("menuitem", name="Runs").click()
        expect(page.locator(".live")).to_have_count(0)
        held[0].continue_()
    gif = Image.open(download.value.path())
    assert gif.size == (1280, 720)
    frames = [pixels(frame.convert("RGB").reduce(8)) for frame in ImageSequence.Iterator(gif)]
    errors = [np.abs(frame - pixels(last.reduce(12))).mean() for frame in frames]
    assert len(frames) > 20
    assert errors[-1] == min(errors) < errors[0] / 4


def test_four_panels_stand_in_a_row_that_no_text_moves(page, server):
    page.goto(f"{server.url}?data=blobs&epochs=2&arms=cnn,cnn:label_smoothing=0.1,pull,gdvm")
    play_to_end(page)
    before = page.evaluate(SIZES)
    assert len({(box["top"], box["height"]) for box in before}) == 1
    assert min(min(box["width"], box["height"]) for box in before) > 220
    page.evaluate("""() => {
      view.reel.frames[0].sentence = "A clause that goes on and on. ".repeat(6);
      view.transport.seek(0, false);
      view.refresh();
    }""")
    expect(page.locator(".sentence")).to_contain_text("A clause")
    assert page.evaluate(SIZES) == before
    cut = "(n) => n.scrollWidth > n.clientWidth || n.scrollHeight > n.clientHeight + 2"
    texts = page.locator(f".sentence, .panel :is(strong, .caption, footer), {markup.MAIN}")
    assert not any(text.evaluate(cut) for text in texts.all())


def test_a_slide_can_have_a_curve_and_no_sentence(page, server):
    page.goto(f"{server.url}?playhead=40")
    expect(page.locator("footer.final")).to_have_count(2)
    page.get_by_role("button", name="Save", exact=True).click()
    page.get_by_label("With the sentence").uncheck()
    page.get_by_label("Curve on the slide").select_option(label="Mean σ")
    with page.expect_download() as download:
        page.get_by_role("button", name="as SVG").click()
    texts = [node.text for node in ElementTree.parse(download.value.path()).iter(f"{SVG}text")]
    assert {"MNIST digits · 1,000 training examples", "Mean σ", "epoch"} <= set(texts)
    assert page.locator(".sentence").inner_text() not in " ".join(texts)
