import torch
from playwright.sync_api import expect

import gdvm

LONG = "with a Gaussian layer of two dimensions, and more epochs"
NOTHING_STICKS_OUT = "(nodes) => nodes.every((node) => node.scrollWidth <= node.clientWidth)"


def test_the_page_follows_a_loop_from_its_first_frame_to_its_end(page, server, monkeypatch):
    monkeypatch.setenv("GDVM_HOME", str(server.home))
    page.goto(f"{server.url}/watch")
    expect(page.get_by_text("Add these two lines")).to_be_visible()
    model, x = torch.nn.Sequential(torch.nn.Linear(2, 3), torch.nn.Linear(3, 2)), torch.rand(40, 2)
    points, view = (x, x[:, 0] > 0.5), page.locator(".live")
    with gdvm.watch(model, points, "<i>mine</i>") as first:
        expect(view).to_have_attribute("data-run", first.run_id)
        expect(view.locator(".training")).to_have_text("Your loop · running")
        for epoch in (1, 2):
            first.frame(**{"<b>rate</b>": -epoch})
            expect(view.locator(".epoch")).to_have_text(f"epoch {epoch} of {epoch}")
        # Two classes have no plane through three means.
        expect(view.locator(".caption")).to_contain_text("PCA of 3-D features")
        page.get_by_label("Projection").select_option("tsne")
        expect(view.locator(".caption")).to_contain_text("t-SNE of 3-D features")
        expect(view.locator(".key")).not_to_contain_text("prior")
    expect(view.locator("footer")).to_have_text("Its loop ended at epoch 2.")
    expect(view.locator(".curve strong")).to_have_text(
        ["Loss", "Accuracy", "Separation", "<b>rate</b>"]
    )

    with gdvm.watch(gdvm.with_gaussian_layer(model, 2), points, LONG, beside=first) as other:
        for _ in range(3):
            other.frame()
    expect(view.locator("header strong")).to_have_text(["<i>mine</i> (3-D)", LONG])
    expect(view.locator(".epoch")).to_have_text("epoch 3 of 3")
    assert view.locator("header").evaluate_all(NOTHING_STICKS_OUT)
    view.get_by_label("Frame").fill("1")
    expect(view.locator(".epoch")).to_have_text("epoch 1 of 3")
    page.reload()
    expect(view.locator(".epoch")).to_have_text("epoch 1 of 3")
    view.get_by_role("button", name="Save").click()
    with page.expect_download() as saved:
        view.get_by_role("button", name="The whole run as GIF", exact=True).click()
    assert saved.value.path().read_bytes().startswith(b"GIF89a")

    page.get_by_role("link", name="Name, export or delete").click()
    expect(page.get_by_role("link", name="Open in Watch")).to_be_visible()
    page.go_back()
    expect(view.locator("header strong")).to_have_text(["<i>mine</i> (3-D)", LONG])
