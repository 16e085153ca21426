import pytest

from gdvm.server import access
from gdvm.ui import shell
from gdvm.views.lab_link import LabLink


def shared_link(opened, monkeypatch, address, place=None):
    """The page after a click on Share, in a browser whose playhead is at `place`."""

    def mount(view, /, *_, **handlers):
        if view == "live/playhead":
            handlers["place"](place)

    monkeypatch.setattr(shell, "mount", mount)
    monkeypatch.setattr(access, "public_url", lambda: address)
    return opened("lab", data="moons").button("lab-share").click().run()


@pytest.mark.parametrize(
    ("address", "local"),
    [("http://127.0.0.1:8501", True), ("http://localhost", True), ("http://lab.example", False)],
)
def test_share_says_when_its_link_works_only_here(opened, monkeypatch, address, local):
    page = shared_link(opened, monkeypatch, address)
    assert page.code[0].value == f"{address}/?data=moons"
    assert any("only on this computer" in note.value for note in page.info) == local


@pytest.mark.parametrize(("playing", "ending"), [(False, "&playhead=2.5"), (True, "")])
def test_share_keeps_the_playhead_of_a_paused_run(opened, monkeypatch, playing, ending):
    place = {"epoch": 2.5, "playing": playing}
    page = shared_link(opened, monkeypatch, "http://lab.example", place)
    assert page.code[0].value == f"http://lab.example/?data=moons{ending}"


def test_a_links_playhead_lasts_until_the_run_changes():
    link = LabLink()
    values = link.require({"data": "moons", "playhead": 3})
    assert link.write(link.edit(values, "view", "pca"))["playhead"] == ["3"]
    assert "playhead" not in link.write(link.edit(values, "beta", 1))


def test_projector_mode_names_the_data_set(opened):
    page = opened("lab", data="moons", projector="true")
    assert "**Two moons**" in [text.value for text in page.markdown]


def test_own_data_opens_in_two_dimensions_with_a_way_to_a_usable_model(opened, upload):
    page = opened("lab", data=upload())
    assert any("can cost" in caption.value for caption in page.caption)
    page.button("lab-usable").click().run()
    values = page.session_state["lab form"]["values"]
    assert (values["recipe"], values["latent_dim"], values["network"]) == ("auto", 16, "wide")
    for shown in (page, opened("lab", data="moons")):
        assert not any("can cost" in caption.value for caption in shown.caption)
