import os
import shutil
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import pytest

from gdvm import Recipe, cli
from gdvm.classroom.preparation import Preparation, PreparedArms
from gdvm.lessons.grid import Grid
from gdvm.runs import disk_cap, live_projections
from gdvm.runs.projections import ProjectionClient
from gdvm.runs.scheduler import Scheduler
from gdvm.runs.shelf import Shelf
from gdvm.runs.store import Store
from gdvm.training.comparison import Comparison

SAMPLES = Path(__file__).parents[1] / "samples"
FLAGS = "prepare --data moons --dimensions 2,3 --betas 1 --sizes none --rivals none --lessons none"
SHORT = {"epochs": 1, "n_train": 100}


@pytest.fixture(scope="module")
def scheduler(tmp_path_factory):
    with Scheduler(Store(tmp_path_factory.mktemp("store")), workers=1) as started:
        yield started


@pytest.fixture
def command(scheduler, monkeypatch):
    """`gdvm prepare` with short runs, in a worker that is warm already."""
    listed = Grid.comparisons
    monkeypatch.setattr(Grid, "comparisons", lambda g: [c.changed(**SHORT) for c in listed(g)])
    monkeypatch.setattr(cli.prepare, "Scheduler", lambda *_: nullcontext(scheduler))
    monkeypatch.setenv("GDVM_HOME", str(scheduler.store.root))
    return lambda flags=FLAGS: cli.main(flags.split())


def test_prepared_runs_are_whole_unlisted_and_kept_until_forgotten(scheduler, command, cpu, capsys):
    store = scheduler.store
    disk_cap.set_cap_mb(store, 1)
    assert command() == 2
    assert "the cap on runs is 1 MB. Raise the cap on the Runs page" in capsys.readouterr().err
    assert PreparedArms.of(store).asked == 0

    disk_cap.set_cap_mb(store, 100)
    assert [command(), command()] == [0, 0]
    lines = capsys.readouterr().out.splitlines()
    assert lines[0] == "Settings ready: 4. Networks trained for them now: 6."
    assert lines[2] == "Settings ready: 4. Networks trained for them now: 0."
    assert Shelf(store).references() == []

    values = Grid().link.require({"data": "moons", "latent_dim": 3, "beta": 1.5, **SHORT})
    run, student = store.add_run(Grid().link.comparison(values), cpu), Shelf(store, "student")
    student.add(run, "named")
    assert disk_cap.fit_quota(student, run.arms, 0)
    student.remove([run.id])
    shutil.rmtree(store.root / "cache")
    for path in store.root.rglob("*"):
        os.utime(path, (0, 0))
    disk_cap.set_cap_mb(store, 0)
    assert disk_cap.enforce(store, [cpu]) == 0
    assert [scheduler.status(arm).state for arm in run.arms] == ["done", "done"]
    with ProjectionClient(store) as projections:
        maps, complete, _ = projections.follow("tab", run.arms, "tsne")
    assert complete and [len(by_frame) for by_frame in maps] == [len(run.steps)] * 2

    assert command("prepare --forget") == 0
    disk_cap.enforce(store, [cpu])
    assert [store.outcome(arm) for arm in run.arms] == [None, None]
    assert live_projections.read(store, run.arms[0], "tsne") == []


def test_the_pages_preparation_gives_way_to_a_student_and_can_be_stopped(scheduler, cpu, until):
    endless = Comparison.of(Recipe(data="moons", epochs=2000), ["gdvm"])
    disk_cap.set_cap_mb(scheduler.store, 100)
    preparation = Preparation()
    preparation.start(scheduler, SimpleNamespace(comparisons=lambda: [endless]))
    (prepared,) = until(lambda: list(scheduler.lane.progress))
    theirs = scheduler.store.add_run(endless.changed(seed=1), cpu).arms
    scheduler.request("tab", theirs, 600, "student")
    assert list(scheduler.lane.wanted) == [theirs[0].id]
    scheduler.request("tab", [], 0, "student")
    until(lambda: prepared in scheduler.lane.progress)
    preparation.stop()
    until(lambda: preparation.progress is None)
    assert (scheduler.lane.wanted, preparation.failure) == ({}, None)


def test_the_sample_still_keeps_its_arm(store):
    for sample in ("format-1", "prepared-1"):
        shutil.copytree(SAMPLES / sample, store.root, dirs_exist_ok=True)
    Shelf(store).remove(["d47f75844f9340b0"])
    assert PreparedArms.of(store)[:2] == (1, 1)
    assert "9c1346c6a07791be" not in store.arm_ids()
