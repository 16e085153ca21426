import re

import numpy as np
from playwright.sync_api import expect

SCENE = "view.panels.list[1].scatter.scene"


def at_rest(page):
    page.wait_for_function("window.view?.panes.open?.arms.every(Boolean) && !view.request")
    return np.array(page.evaluate(f"Array.from({SCENE}.xy)"))


def test_an_attack_moves_all_points_into_the_regions_that_its_accuracy_counts(page, server):
    page.goto(server.url)
    page.get_by_label("Beside the panels").select_option("robustness")
    page.get_by_label("How the inputs are altered").select_option("attack")
    expect(page.get_by_label("Strength", exact=True)).to_be_enabled()
    unaltered = at_rest(page)
    page.get_by_label("Strength", exact=True).fill("2")
    expect(page).to_have_url(re.compile(r"\?show=robustness&perturb=attack&strength=0.03$"))
    scores = page.locator(".panel .scores").last
    expect(scores).to_contain_text("at ε = 0.03")
    attacked = at_rest(page)
    assert (attacked != unaltered).mean() > 0.7

    head = np.array(page.evaluate(f"Array.from({SCENE}.head)")).reshape(-1, 3)
    regions = (attacked.reshape(-1, 2) @ head[:, :2].T + head[:, 2]).argmax(axis=1)
    in_own_region = 100 * (regions == page.evaluate("view.reel.samples.labels")).mean()
    assert abs(in_own_region - float(re.search(r"([\d.]+)%", scores.inner_text())[1])) < 2

    page.reload()
    expect(scores).to_contain_text("at ε = 0.03")
    page.get_by_label("Beside the panels").select_option("uncertainty")
    expect(page.get_by_role("img", name=re.compile("GDVM, KL: AUROC"))).to_be_visible()
    assert (at_rest(page) == unaltered).all()
    assert page.evaluate(f"{SCENE}.strangers.places.length") == 100
