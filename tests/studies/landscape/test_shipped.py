import pytest

from gdvm.data import catalogue
from gdvm.runs.arm import TRAINING_VERSION
from gdvm.studies.landscape import design, results
from gdvm.views import landscape as view
from gdvm.views.lab_link import LabLink


@pytest.mark.parametrize("name", results.SHIPPED_DATA)
def test_a_shipped_landscape_is_whole_and_of_todays_data_and_training(name, store):
    """If this fails, run `gdvm study NAME --landscape --results FILE` for the shipped file."""
    landscape = results.find(store, name, catalogue.load(name).fingerprint)
    assert landscape.training_version == TRAINING_VERSION
    assert (landscape.sizes, landscape.dimensions) == ([100, 300, 1000], [2, 4, 8, 64])
    assert landscape.weights == list(design.WEIGHTS)
    assert landscape.opponents == ["cnn", "dropout", "label_smoothing"]
    assert {len(arm.by_seed("accuracy")) for arm in landscape.arms} == {5}


def test_the_track_is_shown_only_for_the_landscapes_own_network_and_training():
    link = LabLink()
    cell = view.links(results.shipped("mnist-small"), 100, 64, "dropout")[0]
    assert view.applies_to(link, link.require(cell))
    assert view.applies_to(link, link.require({"n_train": 300, "beta": 3}))
    for other in ({"epochs": 10}, {"augment": True}, {"recipe": "best"}, {"network": "mlp"}):
        assert not view.applies_to(link, link.require(other))
