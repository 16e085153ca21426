"""What a student's runs may cost the server, in work and on disk."""

import os
from types import SimpleNamespace

import pytest

from gdvm import InputError, Recipe
from gdvm.classroom import limits
from gdvm.runs.shelf import Shelf
from gdvm.server import launch, luck, services
from gdvm.server.access import Visitor
from gdvm.training.comparison import Comparison
from gdvm.views.lab_link import LabLink
from tests.harness.logs import logged_run, worksheet

ANN = Visitor("ann", False)
MOONS = {"data": "moons", "arms": "gdvm", "beta": Recipe.beta}


@pytest.fixture
def requested(store, cpu, monkeypatch):
    """The arms that Ann's viewers ask for. Nothing trains them."""
    viewers = {}
    scheduler = SimpleNamespace(
        devices=lambda: (cpu,),
        request=lambda viewer, arms, **_: viewers.update({viewer: list(arms)}),
        requested_by=lambda owner: dict(viewers) if owner == ANN.id else {},
        retry=lambda _: None,
        status=lambda _: SimpleNamespace(ended=False),
    )
    shared = SimpleNamespace(store=store, scheduler=scheduler, wall=None)
    monkeypatch.setattr(services, "current", lambda: shared)
    return viewers


@pytest.fixture
def stored(store, cpu):
    """Makes a finished run whose weights are a sparse file of so many megabytes."""

    def add(owner, seed, megabytes, name=""):
        run = store.add_run(Comparison.of(Recipe(data="moons", seed=seed), ["gdvm"]), cpu)
        Shelf(store, owner).add(run, name)
        with store.weights_path(run.arms[0]).open("wb") as file:
            file.truncate(megabytes * 10**6)
        store.finish(run.arms[0], {"test": {}})
        return run

    return add


def start(viewer="tab", who=ANN, **settings):
    return launch.launch(LabLink(), LabLink().require(MOONS | settings), who, viewer, None)


def test_frames_and_dimensions_count_towards_the_size_of_a_run(requested, store):
    for dimensions, epochs in [(1024, 40), (1024, 1), (256, 200)]:
        with pytest.raises(InputError, match="fewer epochs or dimensions"):
            start(latent_dim=dimensions, epochs=epochs)
    assert store.arm_ids() == []
    assert ANN.shelf.holds(start(latent_dim=128, epochs=500).id)
    assert limits.run_size(Recipe(latent_dim=128).resolved()) <= 3  # It is still trained ahead.


def test_named_runs_fill_the_quota_until_one_is_deleted(requested, stored, store):
    first, _ = (stored("ann", seed, 149, f"run {seed}") for seed in (1, 2))
    with pytest.raises(InputError, match="300 MB for runs"):
        start()
    values = LabLink().require(MOONS | {"seed": 1})
    with pytest.raises(InputError, match="300 MB for runs"):
        luck.check(LabLink(), values, first.id, ANN, "tab")
    assert len(store.arm_ids()) == 2
    assert start(seed=1).id == first.id
    assert start(who=Visitor("bob", False))
    ANN.shelf.remove([first.id])
    assert ANN.shelf.holds(start().id)


def test_runs_in_training_count_at_their_full_size(requested):
    for seed in (1, 2):
        start(f"tab {seed}", seed=seed, latent_dim=128, epochs=500)
    with pytest.raises(InputError, match="300 MB for runs"):
        start("tab 3", seed=3, latent_dim=128, epochs=500)
    assert start("tab 2", seed=3, latent_dim=128, epochs=500)


def test_a_students_own_unnamed_runs_make_room_and_nobody_elses(requested, stored, store):
    bobs, shared = stored("bob", 1, 100), stored("bob", 2, 100)
    ANN.shelf.add(shared)
    named, old = stored("ann", 3, 100, "kept"), stored("ann", 4, 100)
    latest = stored("ann", 5, 99)
    os.utime(store.root / "shelves" / "ann" / f"{old.id}.json", (1, 1))
    start()
    evicted = [run for run in (bobs, shared, named, old, latest) if store.evicted(run.arms[0])]
    assert evicted == [old]


def test_runs_in_a_students_answers_neither_make_room_nor_fill_the_quota(requested, stored, store):
    runs = [stored("ann", seed, 200) for seed in (1, 2, 3)]
    for seed, run in enumerate(runs):
        worksheet(store.root, "ann").add("run", **logged_run(run.id, seed))
    assert ANN.shelf.holds(start().id)
    assert [store.evicted(run.arms[0]) for run in runs] == [None] * 3
