"""Stored data keeps the splits that its arms were trained on."""

import shutil

import pytest

from gdvm import Recipe
from gdvm.data import catalogue, own
from gdvm.data.own import datasets, storage
from gdvm.paths import home
from gdvm.training import examples
from tests.harness.samples import SAMPLES, sample


@pytest.mark.parametrize("version", [1, 2])
def test_each_split_has_the_examples_that_it_had_when_it_was_stored(version):
    shutil.copytree(SAMPLES / f"own-splits-{version}", home() / "own")
    for name, expected in sample(f"own-splits-{version}.json").items():
        assert catalogue.load(name).fingerprint == expected["fingerprint"]
        assert datasets.indices(name).test.x.tolist() == expected["test"]
        validated = examples.held_out(Recipe(data=name, stage="search", n_train=16))
        assert validated.x[:, -2:].sum() == pytest.approx(expected["validated"], abs=1e-3)


def test_storing_data_of_format_1_again_leaves_the_old_copy_as_it_is():
    shutil.copytree(SAMPLES / "own-splits-1", home() / "own")
    (old,) = own.owned_by("host")
    new = own.keep(own.without(old.name, ()), "host")
    assert new != old.name
    assert (storage.load(old.name).first_splits, storage.load(new).first_splits) == (True, False)
