import pytest

from gdvm.runs import disk_cap, live_projections
from gdvm.runs.shelf import Shelf
from gdvm.server import ahead, launch
from gdvm.server.access import Visitor
from gdvm.spec.recipe import SETTINGS
from gdvm.views.lab_link import LabLink

STOPS = SETTINGS["beta"].stops
QUICK = {"data": "blobs", "n_train": 100, "epochs": 1}


@pytest.fixture(autouse=True)
def _allowed(monkeypatch):
    monkeypatch.delenv("GDVM_WARM_UP")


def planned(**settings):
    return launch.plan(LabLink(), LabLink().require(settings)).arms


def test_a_value_has_the_stops_on_either_side_as_neighbours():
    assert [ahead.neighbours(beta, STOPS) for beta in (0.3, 0.4, 0, 1000)] == [
        [0.5, 0.2],
        [0.5, 0.3],
        [0.001],
        [500],
    ]


def test_the_next_stops_are_trained_whole_and_not_listed(post, scheduler, until):
    store, listed = scheduler.store, Shelf(scheduler.store).entries()
    assert post("ahead", {"settings": QUICK}) == {"more": True}
    until(lambda: post("ahead", {"settings": QUICK}) == {"more": False})
    assert Shelf(store).entries() == listed
    assert not scheduler.requested()
    for beta in (0.2, 0.5):
        run = post("runs", {"settings": QUICK | {"beta": beta}, "after": None})["run"]["id"]
        assert [scheduler.status(arm).state for arm in store.run(run).arms] == ["done", "done"]


def test_above_two_dimensions_the_next_stops_t_sne_is_made_too(post, scheduler, until):
    settings = QUICK | {"arms": "gdvm", "latent_dim": 3, "beta": 0}
    (arm,) = planned(**settings | {"beta": 0.0015})
    until(lambda: post("ahead", {"settings": settings}) == {"more": False})
    assert not live_projections.read(scheduler.store, arm, "tsne")
    until(lambda: post("ahead", {"settings": settings | {"view": "tsne"}}) == {"more": False})
    assert len(live_projections.read(scheduler.store, arm, "tsne")) == len(arm.steps)


def test_from_a_recording_the_cnn_comes_first_and_yields_to_a_slider(post, scheduler):
    assert post("ahead", {"settings": {}}) == {"more": True}
    assert list(scheduler.lane.wanted) == [planned()[0].id]
    post("runs", {"settings": {"beta": 5}, "after": None})
    assert set(scheduler.lane.wanted) == {arm.id for arm in planned(beta=5)}


@pytest.mark.parametrize(
    "settings", [{"recipe": "paper"}, {"epochs": 500}, {"network": "paper-mnist"}, {"steer": True}]
)
def test_slow_or_steered_settings_are_not_trained_ahead(post, settings):
    assert post("ahead", {"settings": settings}) == {"more": False}


def test_nothing_is_trained_ahead_for_a_student_on_a_full_disk_or_when_turned_off(
    post, scheduler, monkeypatch
):
    settings, before = QUICK | {"seed": 1}, scheduler.store.arm_ids()
    assert not ahead.train(LabLink(), LabLink().require(settings), Visitor("ann", False), "tab")
    for variable, value in [(disk_cap.VARIABLE, "1"), ("GDVM_WARM_UP", "0")]:
        with monkeypatch.context() as changed:
            changed.setenv(variable, value)
            assert post("ahead", {"settings": settings}) == {"more": False}
    assert scheduler.store.arm_ids() == before
