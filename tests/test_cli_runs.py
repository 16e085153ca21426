"""`gdvm runs`, on runs that are recorded but not trained."""

import json

import pytest

from gdvm.runs.recordings import shipped
from gdvm.runs.shelf import Shelf
from gdvm.training.comparison import Comparison
from gdvm.training.devices import Device
from gdvm.training.recipe import Recipe
from tests.harness.command import gdvm


def shelve(store, beta, name="", owner="host", folded=False):
    run = store.add_run(Comparison.of(Recipe(data="moons", beta=beta)), Device("cpu", "float32"))
    Shelf(store, owner).add(run, name, folded=folded)
    return run


def listed(flags=""):
    return {run["run_id"]: run["name"] for run in json.loads(gdvm(f"runs --json {flags}")[1])}


def test_the_list_has_the_hosts_runs_with_their_settings_and_scores(store):
    assert gdvm("runs")[:2] == (0, "")
    passed, _ = shelve(store, 0.5, folded=True), shelve(store, 3, owner="student")
    mine = shelve(store, 2, "strong")
    store.finish(mine.arms[0], {"test": {"accuracy": 0.875}})
    heading, settings, scores = gdvm("runs")[1].splitlines()
    assert heading.startswith(mine.id) and heading.endswith("strong")
    assert settings.strip() == "Two moons, 2-D, β 2"
    assert scores.strip() == "CNN 87.5%, GDVM has no score"
    assert listed("--all") == {mine.id: "strong", passed.id: ""}


def test_a_run_is_named_by_the_start_of_its_id_and_deleted_by_its_name(store):
    first, second = shelve(store, 1), shelve(store, 2, "taken")
    for arm in first.arms:
        store.finish(arm, {"test": {}})
    status, _, errors = gdvm(f"runs name {first.id} taken")
    assert status == 2 and "Another of your runs" in errors
    assert gdvm(f"runs name {first.id[:6]} weak")[0] == 0
    assert listed() == {first.id: "weak", second.id: "taken"}
    assert gdvm("runs delete weak")[0] == 0
    assert listed() == {second.id: "taken"}
    shared_cnn, its_own = first.arms
    assert store.has_arm(shared_cnn.id) and not store.has_arm(its_own.id)


@pytest.mark.parametrize("other", ["misspelt", "a student's", "a recording"])
def test_nothing_is_deleted_if_one_of_the_runs_is_not_yours(store, other):
    mine, students = shelve(store, 1), shelve(store, 2, owner="student")
    ids = {"a student's": students.id, "a recording": next(iter(shipped.index()["runs"]))}
    assert gdvm(f"runs delete {mine.id} {ids.get(other, other)}")[0] == 2
    assert list(listed()) == [mine.id] and Shelf(store, "student").holds(students.id)


def test_a_damaged_run_can_be_deleted(store):
    run = shelve(store, 1)
    (store.root / "runs" / f"{run.id}.json").write_text("{")
    assert gdvm(f"runs delete {run.id}")[0] == 0
    assert not Shelf(store).holds(run.id)
