import re

import numpy as np
from playwright.sync_api import expect

from tests.harness.browser import drag, play_to_end

SCENES = "view.panels.list.map(({ scatter }) => scatter.scene)"


def landed(page):
    """In each panel, where the poked input has come to rest."""
    page.wait_for_function(f"""window.view?.reel && !view.request && !view.poke.reply.busy
        && {SCENES}.every((scene) => scene?.poked)""")
    return np.array(page.evaluate(f"{SCENES}.map((scene) => scene.poked.xy)"))


def drawn(page):
    """In each panel, where the point of the picked example is."""
    at = "2 * view.poke.input.example"
    return np.array(page.evaluate(f"{SCENES}.map(({{ xy }}) => [xy[{at}], xy[{at} + 1]])"))


def test_the_opening_recording_answers_an_example_a_drawing_and_unfamiliar_inputs(page, server):
    page.goto(server.url)
    page.locator(".panel").first.wait_for()
    page.get_by_role("button", name="Test an input").click()
    before, answers = landed(page), page.locator(".answer")
    expect(page.locator(".answers")).to_contain_text("The answers are from epoch 40.")
    expect(answers).to_contain_text(["CNN: 6 (", "GDVM: 6 ("])
    page.get_by_label("Rotate").fill("180")
    expect(answers.last).not_to_contain_text("GDVM: 6 (")
    assert (landed(page) != before).all()

    pad = page.locator(".pad").bounding_box()
    page.mouse.move(pad["x"] + 75, pad["y"] + 20)
    page.mouse.down()
    page.mouse.move(pad["x"] + 68, pad["y"] + 130, steps=3)
    page.mouse.up()
    expect(answers).to_contain_text(["CNN: 1 (", "GDVM: 1 ("])
    page.get_by_label("Show unfamiliar inputs").check()
    expect(page.locator(".answers")).to_contain_text("Unfamiliar inputs: clothes")
    page.get_by_label("Colours").select_option("error")
    expect(page).to_have_url(re.compile(r"\?poke=true&strangers=true&colour=error$"))
    page.wait_for_function(f"{SCENES}[0].tint")
    accuracy = page.evaluate("view.reel.frames.at(-1).arms[0].metrics.accuracy")
    assert page.evaluate(f"{SCENES}[0].tint.legend[0]") == f"{1000 * accuracy:.0f} right"
    expect(page.locator(".recorded")).to_be_visible()

    page.get_by_label("Frame", exact=True).fill("3")
    page.wait_for_function(f"{SCENES}.every((s) => s.tint && !s.poked && !s.strangers)")
    page.get_by_role("button", name="Go there").click()
    expect(page.locator(".epoch")).to_have_text("epoch 40 of 40")
    drag(page, "lab-latent_dim", 7)
    expect(page.locator(".poke .diagram")).to_contain_text("64-D")


def test_a_clicked_example_lands_on_its_own_point_in_a_strip_a_pca_and_a_map(page, server):
    arms = "cnn:latent_dim=1,gdvm:latent_dim=8"
    page.goto(f"{server.url}?data=blobs&n_train=300&epochs=3&arms={arms}&view=pca&poke=true")
    play_to_end(page)
    expect(page.locator(".answer")).to_have_count(2)
    expect(page.locator(".pad")).to_be_hidden()
    first = landed(page)
    x, y = page.evaluate("[...view.panels.list[1].scatter.pixels.slice(14, 16)]")
    page.locator(".panel canvas").last.click(position={"x": x, "y": y})
    assert (landed(page)[1] != first[1]).all()
    np.testing.assert_allclose(landed(page), drawn(page), atol=1e-4)
    answer = f"{server.url}/api/runs/{page.evaluate('view.reel.run.id')}/poke/answer"
    for query, refusal in [
        ("example=1000&rotation=0&noise=0", "example must be a whole number from 0 to 999"),
        ("example=0&rotation=0&noise=NaN", "noise must be a number from 0 to 2"),
        ("strokes=[[[1,1]]]&rotation=0&noise=0", "These networks do not read digits"),
    ]:
        assert refusal in page.request.get(f"{answer}?{query}").json()["error"]
    page.get_by_label("Projection").select_option("tsne")
    expect(page.locator(".answers")).to_contain_text("among its five nearest points")
    off = np.linalg.norm(landed(page)[1] - drawn(page)[1])
    assert off < 0.05 * page.evaluate(f"{SCENES}[1].view.half")
