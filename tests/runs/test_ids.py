"""A recipe keeps its id, or stored arms would be trained again and links to runs would break."""

import pytest

from gdvm import Recipe
from gdvm.runs import arm
from gdvm.runs.store import Store
from gdvm.training.comparison import Comparison
from gdvm.training.devices import Device
from tests.harness.samples import sample, stored_run

IDS = dict(sample("ids-1.json"))
ZERO_SHOT = IDS.pop("fashion-dyed")


def add_run(settings, variants, device):
    """Store a run without training it, and return its id."""
    return Store().add_run(Comparison.of(Recipe(**settings), variants), Device(*device)).id


def test_a_zero_shot_arm_whose_head_started_at_random_opens_but_is_not_reused(monkeypatch, store):
    case = ZERO_SHOT
    with monkeypatch.context() as released:
        released.setitem(arm.TRAINING_VERSIONS, "zeroshot", 1)
        assert add_run(case["settings"], case["variants"], case["device"]) == case["run"]
    old = store.run(case["run"]).arms
    new = store.run(add_run(case["settings"], case["variants"], case["device"])).arms
    assert [(a.id, a.is_outdated) for a in old] == [(name, True) for name in case["arms"]]
    assert not any(a.is_outdated or a.id in case["arms"] for a in new)


@pytest.mark.parametrize("case", IDS.values(), ids=IDS)
def test_a_run_and_its_arms_keep_their_ids(case, tmp_path):
    run_id = add_run(case["settings"], case["variants"], case["device"])
    assert list(stored_run(tmp_path / "home", run_id)) == case["arms"]
    assert run_id == case["run"]
