"""Links that people hold keep their meaning. The routes under /api are not released."""

import pytest

from tests.harness.links import classroom, visit
from tests.harness.samples import sample
from tests.harness.student import Student

LINKS = sample("links.json")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with classroom(tmp_path_factory.mktemp("home")) as started:
        yield started


@pytest.mark.parametrize("link", LINKS)
def test_a_link_gives_the_same_settings_and_arms(link, server):
    # CHANGELOG.md asks for β to be named where a link relied on the default of the live recipe.
    relied_on_beta = "recipe=live" in link and "data=moons" in link
    then, now = LINKS[link], visit(server, f"{link}&beta=0.3" if relied_on_beta else link)
    widgets = "\n".join(now["widgets"]).replace("\\", "")
    assert len(now["problems"]) == then.get("problems", 0), now["problems"]
    assert [text for text in then.get("shows", []) if text not in widgets] == [], widgets
    assert [text for text in then.get("hides", []) if text in widgets] == []
    if "arms" in then:
        assert list(now["arms"]) == then["arms"]
    # A link without a recipe and a learning rate follows the defaults, which may change.
    if "settings" in then:
        (recipe,) = (arm for arm in now["arms"].values() if arm["variant"] == "gdvm")
        assert {name: recipe[name] for name in then["settings"]} == then["settings"]


def test_the_health_check_needs_no_code(server):
    with Student(server.url) as stranger:
        assert stranger.request("GET", "/_stcore/health") == b"ok"


@pytest.mark.parametrize("key", ["ABC234", "sample-link", "sample-teacher"])
def test_a_rooms_code_and_links_lead_to_every_page(key, server):
    with Student(server.url, key) as visitor:
        for page in {link.partition("?")[0] for link in LINKS}:
            assert b"<html" in visitor.request("GET", page)
