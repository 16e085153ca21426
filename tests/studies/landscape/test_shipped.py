from collections import Counter
from itertools import product
from statistics import fmean

import pytest

from gdvm.data import catalogue
from gdvm.runs.arm import TRAINING_VERSIONS
from gdvm.studies.landscape import design, findings, results
from gdvm.studies.landscape.measures import measures
from gdvm.views import landscape as view
from gdvm.views.lab_link import LabLink


@pytest.mark.parametrize("name", results.SHIPPED_DATA)
def test_a_shipped_landscape_is_whole_and_of_todays_data_and_training(name, store):
    """If this fails, run `gdvm study NAME --landscape --results FILE` for the shipped file."""
    landscape = results.find(store, name, catalogue.load(name).fingerprint)
    assert landscape.training_version == TRAINING_VERSIONS[landscape.task]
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


def tuned_cells(names, kind, measure, sizes=(100, 300, 1000), dimensions=(2, 4, 8, 64)):
    return [
        findings.tuned(findings.row(results.shipped(name), size, dimension, kind, measure))
        for name, size, dimension in product(names, sizes, dimensions)
    ]


def outcomes(*arguments, **keywords):
    return Counter(cell.outcome for cell in tuned_cells(*arguments, **keywords))


def test_the_landscapes_bear_out_the_readme_and_when_to_use():
    both = digits, clothes = results.SHIPPED_DATA
    accuracy, loss, separation, _, neighbours = measures("multiclass")
    for measure in (loss, separation):
        against_the_cnn = outcomes(both, "cnn", measure)
        assert against_the_cnn["better"] > 18
        assert not against_the_cnn["worse"]
    for kind in ("cnn", "dropout", "label_smoothing"):
        assert outcomes(both, kind, separation, dimensions=[64]) == {"better": 6}
        by_neighbours = outcomes(both, kind, neighbours)
        assert by_neighbours["better"] <= by_neighbours["worse"]

    gains = tuned_cells([digits], "cnn", accuracy, sizes=[300, 1000], dimensions=[4, 8, 64])
    assert min(cell.difference.mean for cell in gains) > 0.01
    assert max(cell.difference.mean for cell in gains) == pytest.approx(0.036, abs=0.0005)
    on_clothes = outcomes([clothes], "cnn", accuracy)
    assert on_clothes["better"] < on_clothes["worse"]
    assert outcomes(both, "dropout", accuracy) == {"worse": 13, "unclear": 11}
    dropouts = [cell.opponent.settings["dropout"] for cell in tuned_cells(both, "dropout", loss)]
    assert dropouts.count(0.5) == 16

    usual_beta = LabLink().require({})["beta"]
    (cnn,), gdvms = (results.shipped(digits).select(kind, 1000, 2) for kind in ("cnn", "gdvm"))
    (usual,) = (arm for arm in gdvms if arm.settings["beta"] == usual_beta)
    gap = fmean(cnn.test["accuracy"]) - fmean(usual.test["accuracy"])
    assert gap == pytest.approx(0.028, abs=0.0005)
