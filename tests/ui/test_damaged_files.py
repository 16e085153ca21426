"""A stored file that cannot be used spoils only what rests on it, and the page says why."""

import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from gdvm import InputError, Recipe
from gdvm.data import own
from gdvm.data.own import datasets
from gdvm.runs import disk_cap
from gdvm.runs.scheduler import Scheduler
from gdvm.runs.shelf import Shelf
from gdvm.runs.training_job import ArmTraining
from gdvm.training.comparison import Comparison
from gdvm.workers.pool import Lane

SAMPLES = Path(__file__).parents[1] / "samples"
NEWER = '{"format": 99}'


@pytest.fixture
def run(store, shared, monkeypatch):
    """A finished run of a CNN and GDVM, and a real scheduler that starts no worker."""
    shutil.copytree(SAMPLES / "format-1", store.root)
    monkeypatch.setattr(Lane, "keep_warm", lambda _: None)
    with Scheduler(store, 1) as scheduler:
        shared.scheduler.status = scheduler.status
        shared.projections = SimpleNamespace(warm=lambda: None)
        Shelf(store).add(run := store.run("d47f75844f9340b0"))
        yield run


def text_of(alerts):
    return " ".join(alert.value for alert in alerts).replace("\\", "").replace("\u2060", "")


def file_of(store, arm, name):
    return store.root / "arms" / arm.id / name


@pytest.mark.parametrize(
    ("content", "cause", "can_retrain"),
    [
        (NEWER, "outcome.json was written by a newer", False),
        ('{"format": 1, "test": null}', "outcome.json is damaged: test is null", True),
    ],
)
def test_runs_names_an_unreadable_outcome(store, run, opened, content, cause, can_retrain):
    file_of(store, run.arms[-1], "outcome.json").write_text(content)
    app = opened("runs", run=run.id)
    assert cause in text_of(app.error)
    assert ("Train again" in [button.label for button in app.button]) == can_retrain


def test_an_arm_with_a_newer_outcome_is_explored_and_left_alone(store, run, opened):
    arm = run.arms[-1]
    (path := file_of(store, arm, "outcome.json")).write_text(NEWER)
    app = opened("explore", run=run.id)
    assert "GDVM has no test score" in text_of(app.warning) and "newer" in text_of(app.warning)
    assert list(app.table[0].value.index) == ["CNN", "GDVM"]
    with pytest.raises(InputError, match="newer"):
        ArmTraining(store, arm)
    store.is_fresh = lambda _: False
    Shelf(store).remove([run.id])
    assert store.arm_ids() == [arm.id]
    disk_cap.set_cap_mb(store, 0)
    disk_cap.enforce(store)
    assert (path.read_text(), store.frame_count(arm)) == (NEWER, 3)


@pytest.mark.parametrize(("step", "shown"), [(0, ["CNN", "GDVM"]), (2, ["CNN"])])
def test_explore_names_a_damaged_frame_and_shows_the_rest(store, run, opened, step, shown):
    file_of(store, run.arms[-1], f"frames/{step:08}.safetensors").write_bytes(b"cut")
    app = opened("explore", run=run.id)
    assert f"{step}.safetensors is damaged" in text_of(app.error)
    assert list(app.table[0].value.index) == shown
    assert ("needs a frame of GDVM" in text_of(app.info)) == ("GDVM" not in shown)


def test_a_damaged_upload_is_named_on_each_page_and_can_be_deleted(store, cpu, opened):
    table = "x,y,kind\n" + "".join(f"{k},{k % 11},{'ab'[k % 2]}\n" for k in range(60))
    name, sound = (own.keep(own.read({f"{t}.csv": table.encode()}), "host") for t in "ab")
    run = store.add_run(Comparison.of(Recipe(data=name, n_train=20)), cpu)
    path = store.root / "own" / name / "about.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"title": None}))
    datasets._loaded._values.pop(name)  # As after a restart.
    cause = "about.json is damaged: title is null"
    assert cause in text_of(opened("lab", data=name).error)
    assert cause in text_of(opened("explore", run=run.id).error)
    assert cause in text_of(opened("runs", run=run.id).error)
    assert not opened("lab").error
    app = opened("data", data=name)
    assert cause in text_of(app.main.warning) and cause in text_of(app.sidebar.warning)
    assert not app.button(f"data-unreadable-{name}").click().run().exception
    assert [folder.name for folder in path.parents[1].iterdir()] == [sound]
