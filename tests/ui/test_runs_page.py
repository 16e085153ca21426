import json
import os
import shutil
import time
from functools import partial
from pathlib import Path

import pytest
from starlette.applications import Starlette
from starlette.testclient import TestClient

from gdvm import Recipe
from gdvm.runs.shelf import Shelf
from gdvm.runs.status import stored_status
from gdvm.server import routes
from gdvm.server.access import Visitor
from gdvm.server.launch import launch
from gdvm.training.comparison import Comparison
from gdvm.ui.runs import page
from gdvm.views.lab_link import LabLink


def test_a_name_is_tidied_or_refused_and_a_late_message_does_not_repeat_it(
    store, cpu, opened, crossed
):
    shelf = Shelf(store)
    other, run = (
        store.add_run(Comparison.of(Recipe(data="moons", seed=k), ["gdvm"]), cpu) for k in (1, 2)
    )
    shelf.add(other, "taken")
    app = opened("runs", run=run.id)
    app.text_input[0].input(" my   run ").run()
    assert app.text_input[0].value == shelf.name(run.id) == "my run"
    app.text_input[0].input("Taken").run()
    assert "Choose another name" in app.error[0].value
    assert app.text_input[0].value == "my run"

    crossed(app, next(button for button in app.button if button.label == "Delete this run").click)
    assert not app.error
    assert [reference.run for reference in shelf.references()] == [other.id]


@pytest.mark.parametrize(
    ("error", "word"), [("The loss diverged by epoch 2.", "diverged"), ("NameError: z", "failed")]
)
def test_the_list_tells_an_error_from_a_divergence(store, shared, opened, cpu, error, word):
    run = store.add_run(Comparison.of(Recipe(data="moons"), ["gdvm"]), cpu)
    Shelf(store).add(run, "mine")
    store.finish(run.arms[0], {"error": error})
    shared.scheduler.status = partial(stored_status, store)
    opened("runs")
    assert [
        row["state"] for row in shared.views["pages/runs"].data["rows"] if row["id"] == run.id
    ] == [word]


def test_runs_that_were_only_passed_are_folded_away_and_stay_reachable(store, shared, opened):
    def slide(beta):
        link = LabLink()
        return launch(link, link.require({"data": "moons", "beta": beta}), teacher, "tab", None).id

    def listed(**query):
        opened("runs", **query)
        data = shared.views["pages/runs"].data
        return {row["id"] for row in data["rows"] if row["used"]}, data["unlisted"]

    teacher, shelf = Visitor("host", True), Shelf(store)
    runs = passed, named, watched, left, right, latest = [slide(beta) for beta in range(1, 7)]
    os.utime(store.root / f"shelves/host/{latest}.json", (time.time() + 1,) * 2)
    assert listed() == ({latest}, 5)

    shelf.rename(named, "mine")
    client = TestClient(Starlette(routes=routes.build("")))
    client.post("/api/watched", params={"order": json.dumps(watched)}, json={})
    opened("runs", run=f"{left}_{right}")
    assert listed() == ({*runs} - {passed}, 1)
    assert listed(all="true") == listed(run=passed) == ({*runs}, 0)


def test_runs_of_the_release_are_listed_and_the_oldest_can_be_reached(
    store, shared, opened, recorded, monkeypatch
):
    shutil.copytree(Path(__file__).parents[1] / "samples/format-1", store.root, dirs_exist_ok=True)

    def listed(**query):
        opened("runs", **query)
        return [row["id"] for row in shared.views["pages/runs"].data["rows"]]

    os.utime(store.root / "runs/d47f75844f9340b0.json", (1, 1))
    Shelf(store).add(new := recorded())
    assert listed() == [new.id, "d47f75844f9340b0"]
    monkeypatch.setattr(page, "_LISTED", 1)
    assert (listed(), listed(all="true")) == ([new.id], [new.id, "d47f75844f9340b0"])
