"""What a page shows when the user comes to it from another, also after a reload."""

from urllib.parse import urlencode

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from gdvm.paths import APP_ROOT
from gdvm.runs.shelf import Shelf
from gdvm.studies.verdict import verdict_runner


def clicked_page(root):
    import runpy

    import streamlit as st

    runpy.run_path(f"{root}/pages/{st.session_state['clicked']}.py")


class Tab:
    """A browser's tab. Its cookie outlasts its session."""

    def __init__(self, monkeypatch):
        self.app, self.cookies = None, {}
        monkeypatch.setattr(type(st.context), "cookies", self.cookies)

    def load(self, page, **query):
        self.app = AppTest.from_function(clicked_page, args=(APP_ROOT,), default_timeout=60)
        return self.click(page, **query)

    def click(self, page, **query):
        self.app.session_state["clicked"], self.app.query_params = page, query
        assert not self.app.run().exception
        self.cookies["gdvm-addresses"] = urlencode(self.app.session_state["addresses"])
        return self.app.session_state[f"{page} form"]["values"]


@pytest.fixture
def tab(shared, monkeypatch):
    return Tab(monkeypatch)


@pytest.mark.parametrize("reloads", [False, True])
def test_explore_shows_the_labs_run_after_a_detour(tab, recorded, reloads):
    tab.load("lab", data="moons", beta="20")
    in_lab, newer = tab.app.session_state["lab shown"].run.id, recorded()
    (tab.load if reloads else tab.click)("runs")
    assert tab.click("explore")["run"] == in_lab

    tab.click("explore", run=newer.id)
    (tab.load if reloads else tab.click)("runs")
    assert tab.click("explore")["run"] == newer.id


def test_the_lab_and_data_keep_their_choices_when_another_page_is_reloaded(tab, upload):
    tab.load("data", data=(name := upload()))
    tab.load("lab", data="moons", beta="20", poke="true")
    tab.load("explore", run=tab.click("explore")["run"])
    assert tab.click("lab").items() >= {"data": "moons", "beta": 20, "poke": True}.items()
    assert tab.click("data")["data"] == name
    assert tab.load("lab")["beta"] == 0.3


@pytest.mark.parametrize("reloads", [False, True])
def test_a_deleted_run_does_not_come_back_with_the_lab(tab, store, reloads):
    tab.load("lab", data="moons", beta="20")
    (tab.load if reloads else tab.click)("runs")
    next(button for button in tab.app.button if button.label == "Delete this run").click().run()
    assert tab.click("explore")["run"] == ""
    assert tab.click("lab")["data"] == "mnist-small"
    assert Shelf(store).references() == []


@pytest.mark.parametrize("reloads", [False, True])
def test_no_page_is_left_with_a_deleted_data_set(tab, store, upload, reloads):
    tab.load("lab", data=(name := upload()))
    assert tab.click("explore")["run"] == tab.click("runs")["run"] != ""
    (tab.load if reloads else tab.click)("data", data=name)
    verdict_runner.discard(name, Shelf(store))
    for page in ("runs", "explore", "lab", "data"):
        assert name not in tab.click(page).values()
        assert [alert.value for alert in (*tab.app.error, *tab.app.warning)] == []
    assert Shelf(store).references() == []


def test_a_lab_whose_data_is_deleted_in_another_tab_says_so(tab, store, upload):
    tab.load("lab", data=(name := upload()))
    verdict_runner.discard(name, Shelf(store))
    assert not tab.app.run().exception
    assert "not here any more" in tab.app.error[0].value
    assert "still shown" not in tab.app.error[0].value
