"""Whole studies, through the command and real workers."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager, suppress

import psutil
import pytest

from gdvm import Recipe, Trainer
from gdvm.cli import main
from gdvm.runs.store import Store
from gdvm.studies.executors.cluster import Cluster
from gdvm.studies.executors.local import Local
from gdvm.studies.grid import library, results
from gdvm.studies.grid.plan import Plan
from gdvm.studies.grid.runner import Runner

_REFERENCE = []


@pytest.fixture
def reference(tiny, tmp_path_factory):
    """The tiny study, undisturbed."""
    if not _REFERENCE:
        store = Store(tmp_path_factory.mktemp("reference"))
        with Local(store, "cpu") as executor:
            _REFERENCE.append(Runner(Plan(library.load(str(tiny))), store, executor).run())
    return _REFERENCE[0]


@contextmanager
def process(*arguments, **options):
    started = subprocess.Popen([sys.executable, "-m", *map(str, arguments)], **options)
    try:
        yield started
    finally:
        started.kill()
        started.wait()


def scores_of(study):
    return json.dumps([(t.cell, t.seed, t.choice, t.validation, t.test) for t in study.trials])


def test_validation_rejects_a_collapse_and_the_test_figure_is_the_recipes_own(reference):
    finals = reference.of({"variant": "gdvm", "n_train": 60}, final=True)
    assert [(trial.seed, trial.choice["beta"]) for trial in finals] == [
        (0, 0.1),
        (1, 0.1),
        (2, 0.1),
    ]
    trainer = Trainer(Recipe.from_dict(finals[2].recipe), "cpu")
    list(trainer.frames())
    assert trainer.test() == pytest.approx(finals[2].test)
    assert all(trial.test["accuracy"] > 0.6 for trial in reference.trials if trial.final)
    assert not any(trial.test for trial in reference.trials if not trial.final)


def test_a_killed_command_resumes_without_repeating_a_run(tiny, reference, store, until, capfd):
    def outcomes():
        return {path: path.stat().st_mtime_ns for path in store.root.glob("arms/*/outcome.json")}

    with process("gdvm", "study", tiny, "--workers", 1, "--device", "cpu") as first:
        until(lambda: len(outcomes()) >= 2)
        workers = psutil.Process(first.pid).children()
    until(lambda: not any(w.is_running() and w.status() != "zombie" for w in workers))
    before = outcomes()
    assert not any(stored.complete for stored in results.stored(store).values())
    capfd.readouterr()

    table = tiny.with_name("table.csv")
    assert main(["study", str(tiny), "--device", "cpu", "--json", "--csv", str(table)]) == 0
    out, err = capfd.readouterr()
    assert f"{len(before)} of them done already: about" in err
    assert before.items() < outcomes().items()
    assert scores_of(*results.stored(store).values()) == scores_of(reference)
    assert [row["variant"] for row in json.loads(out)] == ["cnn", "gdvm", "linear"]
    assert len(table.read_text(encoding="utf-8").splitlines()) == 4


def test_a_killed_local_worker_is_replaced(tiny, reference, store):
    killed = []

    def kill_one(text, done, total):
        if done >= 2 and not killed:
            children = psutil.Process().children()
            killed.append(next(c for c in children if "study training" in c.cmdline()))
            killed[0].kill()

    with Local(store, "cpu", 1) as executor:
        again = Runner(Plan(library.load(str(tiny))), store, executor).run(kill_one)
    assert killed
    assert scores_of(again) == scores_of(reference)


def test_a_cluster_that_loses_a_worker_gives_the_same_table(
    tiny, reference, store, tmp_path, until, monkeypatch
):
    pytest.importorskip("distributed", reason="The cluster extra is not installed.")
    from gdvm.data import catalogue

    def apart(name):
        (folder := tmp_path / name).mkdir()
        env = dict.fromkeys(("GDVM_HOME", "TMPDIR", "DASK_TEMPORARY_DIRECTORY"), str(folder))
        return {"cwd": folder, "env": os.environ | env, "stderr": subprocess.DEVNULL}

    # Only this process knows the data by this name, so the workers must be sent it.
    monkeypatch.setitem(catalogue.CATALOGUE, "private", catalogue.CATALOGUE["blobs"])
    plan, file = Plan(library.load(str(tiny), data="private")), tmp_path / "scheduler.json"
    local = "--host", "127.0.0.1", "--no-dashboard"
    scheduler = "distributed.cli.dask_scheduler", *local, "--port", 0, "--scheduler-file", file
    with process(*scheduler, "--dashboard-address", "127.0.0.1:0", **apart("scheduler")):

        def address():
            with suppress(OSError, ValueError):
                return json.loads(file.read_text())["address"]

        worker = (
            "distributed.cli.dask_worker",
            until(address),
            *local,
            "--no-nanny",
            "--nthreads",
            1,
        )
        with process(*worker, **apart("one")) as doomed, process(*worker, **apart("two")):
            from distributed import Client

            with Client(address(), set_as_default=False) as client:
                client.wait_for_workers(2, timeout=120)
            killed_at = []

            def kill_one(text, done, total):
                if done >= 3 and not killed_at:
                    killed_at.append(done / total)
                    doomed.kill()

            with Cluster(store, address(), "private", "cpu") as executor:
                assert executor.width == 2
                again = Runner(plan, store, executor).run(kill_one)
    assert killed_at[0] < 0.5
    assert scores_of(again) == scores_of(reference)
    assert len(list(store.root.glob("arms/*/outcome.json"))) == 12


@pytest.mark.parametrize(
    ("data", "metric", "least"),
    [("fashion-shelves", "micro_f1", 0.7), ("fashion-dyed", "accuracy", 0.45)],
)
def test_the_linear_baseline_learns_the_other_tasks(data, metric, least):
    from gdvm.studies.grid import linear

    recipe = Recipe(data=data, n_train=400)
    scores, flat = (linear.score(recipe, penalty, on_test=False) for penalty in (1.0, 1e5))
    assert scores[metric] > least
    assert scores["loss"] < flat["loss"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("nothing.toml", "or a preset: beta-sweep"),
        ("beta-sweep --data digits", "no data set"),
        ("beta-sweep --csv no/such/folder.csv", "folder that exists"),
        ("beta-sweep --workers 0", "--workers"),
        ("beta-sweep --cluster nonsense://x", "scheduler answers"),
        ("mnist-500-cpu --quick", "no quick form"),
    ],
)
def test_bad_input_exits_with_2_and_one_message(capfd, arguments, cause):
    assert main(["study", *arguments.split()]) == 2
    out, err = capfd.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert cause in err
