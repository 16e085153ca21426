"""A recipe keeps its id, or stored arms would be trained again and links to runs would break."""

import pytest

from gdvm import Recipe
from gdvm.runs.store import Store
from gdvm.training.comparison import Comparison
from gdvm.training.devices import Device
from tests.harness.samples import sample, stored_run

IDS = sample("ids-1.json")


def add_run(settings, variants, device):
    """Store a run without training it, and return its id."""
    return Store().add_run(Comparison.of(Recipe(**settings), variants), Device(*device)).id


@pytest.mark.parametrize("case", IDS.values(), ids=IDS)
def test_a_run_and_its_arms_keep_their_ids(case, tmp_path):
    run_id = add_run(case["settings"], case["variants"], case["device"])
    assert list(stored_run(tmp_path / "home", run_id)) == case["arms"]
    assert run_id == case["run"]
