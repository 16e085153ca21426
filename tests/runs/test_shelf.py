import os
import shutil
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from gdvm import InputError, Recipe
from gdvm.cli import main
from gdvm.runs import disk_cap
from gdvm.runs.arm import Arm
from gdvm.runs.shelf import Shelf
from gdvm.runs.store import Store
from gdvm.runs.training_job import ArmTraining
from gdvm.storage import files
from gdvm.training.comparison import Comparison
from gdvm.training.devices import Device
from tests.harness.logs import Tab, logged_run, worksheet

SAMPLES = Path(__file__).parents[1] / "samples"
RELEASED = "d47f75844f9340b0"
TINY = Recipe(data="moons", n_train=100, epochs=1)


def finish(store, arms):
    for arm in arms:
        job = store.outcome(arm) is None and ArmTraining(store, arm)
        while job and not job.advance(1):
            pass


@pytest.fixture
def shelve(store, cpu):
    def add(owner="host", name="", variants=("gdvm",), trained=True, **changes):
        run = store.add_run(Comparison.of(replace(TINY, **changes), variants), cpu)
        Shelf(store, owner).add(run, name)
        finish(store, run.arms if trained else ())
        return run

    return add


def listed(store, owner="host"):
    return [entry.run.id for entry in Shelf(store, owner).entries()]


def whole(store, run):
    return all(store.outcome(arm) and store.weights_path(arm).exists() for arm in run.arms)


def age(store, hours=2):
    then = time.time() - 3600 * hours
    for path in store.root.rglob("*"):
        when = then + (path.stat().st_mtime - time.time())
        os.utime(path, (when, when))


def test_each_person_sees_only_their_own_runs_and_names(store, shelve):
    shared, own = shelve("a", "mine"), shelve("a", beta=2)
    shelve("b")
    assert listed(store, "a") == [own.id, shared.id]
    assert listed(store, "b") == [shared.id]
    assert listed(store) == []
    assert Shelf(store, "b").name(shared.id) == ""
    with pytest.raises(InputError, match="no run with the id or name"):
        Shelf(store, "b").find(own.id)


def test_deleting_harms_nobody_else_and_the_last_holder_frees_the_files(store, shelve):
    both = ("cnn", "gdvm")
    run, sibling = shelve("a", variants=both), shelve("b", variants=both, beta=2)
    shelve("b", variants=both)
    Shelf(store, "a").remove([run.id, sibling.id])
    assert listed(store, "a") == []
    assert whole(store, run) and whole(store, sibling)
    Shelf(store, "b").remove([run.id])
    assert sorted(store.arm_ids()) == sorted(arm.id for arm in sibling.arms)
    assert whole(store, sibling)
    assert listed(store) == []


def test_deleting_leaves_a_studys_arms_and_those_in_training(store, shelve):
    runs = shelve(frames_at=(1,)), shelve(trained=False, seed=1)
    Shelf(store).remove([run.id for run in runs])
    assert listed(store) == []
    assert sorted(store.arm_ids()) == sorted(run.arms[0].id for run in runs)
    age(store)
    Shelf(store).remove([])
    assert store.arm_ids() == [runs[0].arms[0].id]


def test_a_released_run_is_the_hosts_even_after_a_student_has_held_it(tmp_path):
    store = Store(shutil.copytree(SAMPLES / "format-1", tmp_path / "old"))
    assert listed(store) == [RELEASED]
    assert listed(store, "a") == []
    Shelf(store, "a").add(store.run(RELEASED))
    Shelf(store, "a").remove([RELEASED])
    assert listed(store) == [RELEASED]
    assert whole(store, store.run(RELEASED))


def test_the_sample_shelf_and_cap_still_open(tmp_path):
    root = shutil.copytree(SAMPLES / "format-1", tmp_path / "old")
    store = Store(shutil.copytree(SAMPLES / "shelves-1", root, dirs_exist_ok=True))
    assert Shelf(store).find("Zwei Monde").id == RELEASED
    assert disk_cap.cap_mb(store) == 500


def test_a_run_is_found_by_its_name_or_the_start_of_its_id(store, shelve):
    first, second = shelve(name="Été", trained=False), shelve(name="été", trained=False, beta=2)
    shelf = Shelf(store)
    assert shelf.find("e\u0301te\u0301") == shelf.find(first.id[:6]) == first
    assert shelf.find("été (2)") == second
    with pytest.raises(InputError, match="Another of your runs"):
        shelf.rename(second.id, " ÉTÉ ")
    shelf.rename(first.id, "../a\nb")
    shelf.add(second, "not the user's")
    assert [entry.name for entry in shelf.entries()] == ["été (2)", "../a b"]


def test_a_limit_on_the_list_never_hides_a_named_run(store, shelve):
    runs = [shelve(name="kept" if seed == 0 else "", trained=False, seed=seed) for seed in range(3)]
    assert [entry.run for entry in Shelf(store).entries(1)] == [runs[2], runs[0]]


def test_the_cap_evicts_the_oldest_first_and_training_gives_them_back(store, shelve):
    old, middle, new = (shelve(seed=seed) for seed in range(3))
    (arm,) = old.arms
    before, figures = store.frame(arm, 1).mu, store.outcome(arm)
    on_disk = sum(p.stat().st_size for p in (store.root / "arms").rglob("*") if p.is_file())
    assert disk_cap.usage(store).runs == on_disk
    disk_cap.set_cap_mb(store, 0.8 * on_disk / 1e6)
    disk_cap.enforce(store)
    assert [whole(store, run) for run in (old, middle, new)] == [False, True, True]
    assert disk_cap.usage(store).runs < 0.8 * on_disk
    assert old.id in listed(store)
    assert store.evicted(arm) == figures
    finish(store, old.arms)
    assert np.array_equal(store.frame(arm, 1).mu, before)
    assert store.evicted(arm) is None


def test_the_cap_spares_whatever_is_named_needed_or_irreplaceable(store, shelve, monkeypatch):
    named = shelve("b", "kept", ("cnn", "gdvm"))
    sharing = shelve(variants=("cnn", "gdvm"), beta=2)
    shelve(variants=("cnn", "gdvm"))
    study, unfinished = shelve(frames_at=(1,)), shelve(trained=False, seed=1)
    (job := ArmTraining(store, unfinished.arms[0])).advance(1)
    (model,), odd = sharing.arms[1:], []
    for changes in (
        {"version": 0},
        {"fingerprint": "0" * 16},
        {"device": Device("cuda", "float32")},
        {"origin": replace(model.recipe, data="gone")},
    ):
        record = replace(model, **changes).to_record()
        name = files.name_for(*(record[k] for k in ("recipe", "fingerprint", "device", "version")))
        folder = shutil.copytree(store.root / "arms" / model.id, store.root / "arms" / name)
        files.write_record(folder / "arm.json", record)
        odd.append(Arm.from_record(name, record))
    age(store)
    job.advance(0)
    on_screen = shelve("c", seed=2)
    monkeypatch.setenv("GDVM_RUNS_CAP_MB", "0")
    disk_cap.enforce(store)
    spared = [*named.arms, *study.arms, *unfinished.arms, *on_screen.arms, *odd]
    assert all(store.frame_count(arm) for arm in spared)
    assert store.frame_count(model) == 0


def test_the_environments_cap_wins_and_a_wrong_one_is_explained(store, monkeypatch):
    disk_cap.set_cap_mb(store, 5)
    monkeypatch.setenv("GDVM_RUNS_CAP_MB", "7.5")
    assert disk_cap.cap_mb(store) == 7.5
    monkeypatch.setenv("GDVM_RUNS_CAP_MB", "2GB")
    with pytest.raises(InputError, match="GDVM_RUNS_CAP_MB, in megabytes"):
        disk_cap.cap_mb(store)


def test_the_keeper_evicts_once_the_store_has_grown(store, shelve, until, monkeypatch):
    class Reporter:
        def devices(self):
            return ()

        def follow(self, listener):
            self.report = listener

    monkeypatch.setattr(disk_cap, "_PAUSE", 0.01)
    old, new, scheduler = shelve(), shelve(seed=1), Reporter()
    scheduler.store = store
    disk_cap.set_cap_mb(store, 0)
    with disk_cap.Keeper(scheduler):
        scheduler.report(new.arms[0].id)
        until(lambda: store.evicted(old.arms[0]))
    assert whole(store, new)


def test_arms_of_no_run_are_spared_while_in_use_and_then_evicted_first(store, shelve, cpu):
    old, _ = shelve(), shelve(seed=1)
    marked, stale = (store.add_arm(replace(TINY, beta=beta), cpu) for beta in (1, 2))
    finish(store, [marked, stale])
    age(store)
    store.mark_training(marked)
    size = store.arm_bytes(stale.id)
    disk_cap.set_cap_mb(store, 3.5 * size / 1e6)
    assert disk_cap.has_room(store, size // 4) and not disk_cap.has_room(store, size)
    disk_cap.enforce(store)
    assert whole(store, old) and store.outcome(marked) and not store.outcome(stale)


def test_deleting_a_run_takes_its_other_seeds_and_the_stops_trained_ahead(store, shelve, cpu):
    run, changes = shelve(), ({"seed": 1}, {"beta": 0.5}, {"latent_dim": 3})
    arms = [store.add_arm(replace(TINY, **change), cpu) for change in changes]
    finish(store, arms)
    Shelf(store).remove([run.id])
    assert store.arm_ids() == [arms[-1].id]


def test_the_cap_spares_the_runs_that_answers_refer_to_until_they_are_cleared(store, shelve):
    earlier, last, other = (shelve("ann", seed=seed) for seed in range(3))
    tab = Tab(worksheet(store.root, "ann"))
    for seed, run in enumerate((earlier, last)):
        tab.add("run", **logged_run(run.id, seed))
    files.write_record(store.root / "answers" / "wordings.json", {"lessons": {"lesson": []}})
    age(store)
    disk_cap.set_cap_mb(store, 0)
    disk_cap.enforce(store)
    assert [whole(store, run) for run in (earlier, last, other)] == [True, True, False]
    tab.erase("lesson")
    disk_cap.enforce(store)
    assert not whole(store, earlier) and not whole(store, last)


def test_the_cap_spares_a_model_that_the_command_trained(store, shelve):
    from_the_lab = shelve(seed=5)
    assert main(["train", "moons", "--n-train", "100", "--epochs", "1", "--variant", "gdvm"]) == 0
    shelf = Shelf(store)
    run = store.run(shelf.latest())
    shelf.rename(run.id, "for a while")
    shelf.rename(run.id, "")
    age(store)
    disk_cap.set_cap_mb(store, 0)
    disk_cap.enforce(store)
    assert [whole(store, run), whole(store, from_the_lab)] == [True, False]
    shelf.remove([run.id])
    assert not whole(store, run)
