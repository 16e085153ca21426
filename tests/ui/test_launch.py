import json

import pytest
from starlette.applications import Starlette
from starlette.testclient import TestClient

from gdvm import InputError
from gdvm.classroom.wall import Wall
from gdvm.data import catalogue
from gdvm.runs.shelf import Shelf
from gdvm.server import routes
from gdvm.server.access import Visitor
from gdvm.server.launch import launch
from gdvm.views.lab_link import LabLink


def test_a_run_that_a_student_is_refused_is_listed_for_nobody(shared):
    ann, link = Visitor("ann", False), LabLink()
    small, large = (link.require({"n_train": 3000, "epochs": n}) for n in (1, 500))
    run = launch(link, small, ann, "tab", None)
    with pytest.raises(InputError, match="limit in class"):
        launch(link, large, ann, "tab", run)
    assert [reference.run for reference in Shelf(shared.store, "ann").references()] == [run.id]
    assert Shelf(shared.store).references() == []


def slide(changes=(), **settings):
    order = json.dumps({"settings": settings, "changes": dict(changes), "after": None})
    client = TestClient(Starlette(routes=routes.build("")))
    return client.post("/api/runs", params={"order": order}, json={}).json()


def test_the_sliders_route_and_the_page_read_a_link_alike(opened):
    page = opened("lab", data="moons", beta="2", gsnn="true")
    assert (
        slide(data="moons", beta=2, gsnn=True)["run"]["id"]
        == page.session_state["lab shown"].run.id
    )
    problem = slide(beta="0,5")["error"]
    assert problem.startswith("beta must be a number")
    assert problem in opened("lab", beta="0,5").warning[0].value.replace("\\", "")


def test_a_slider_loads_its_data_set_once(shared, monkeypatch):
    slide(data="moons")
    loads, load = [], catalogue.load
    monkeypatch.setattr(catalogue, "load", lambda name: loads.append(name) or load(name))
    assert slide(data="moons", beta=5)["run"]["arms"][-1]["course"] == [[0, 5]]
    assert loads == ["moons"]


def test_a_slider_moves_what_follows_it_as_the_page_would(shared):
    link = LabLink()
    moved = link.comparison(link.edit(link.require({}), "n_train", 100))
    run = shared.store.run(slide(changes={"n_train": 100})["run"]["id"])
    assert run.comparison == moved.resolved()
    assert run.recipe.learning_rate < link.require({})["learning_rate"]


def test_a_cleared_wall_is_refilled_by_new_choices_and_not_by_open_pages(shared):
    def on_the_wall():
        return json.loads((shared.store.root / "wall.json").read_text())["runs"]

    shared.wall = Wall(shared.store.root, shared.scheduler)
    ann, link = Visitor("ann", False), LabLink()
    first, second = (link.require({"data": "moons", "beta": beta}) for beta in (1, 2))
    run = launch(link, first, ann, "tab", None)
    assert on_the_wall() == [run.id]
    shared.wall.clear()
    ann.follow(run, "tab")
    launch(link, first, ann, "tab", run)
    launch(link, first, ann, "reloaded tab", None)
    assert on_the_wall() == []
    other = launch(link, second, ann, "tab", run)
    launch(link, first, ann, "tab", other)
    assert on_the_wall() == [other.id, run.id]
