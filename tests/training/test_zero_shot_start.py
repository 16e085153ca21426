"""Zero-shot learning with class vectors as long as a sentence encoder's."""

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize

from gdvm import Recipe, Trainer
from gdvm.data import catalogue
from gdvm.data.dataset import Dataset, Split
from gdvm.training import presets
from gdvm.views.lab_link import LabLink


@pytest.fixture(scope="module")
def long_vectors():
    """Twelve traits of a class show, with noise, in its 384 attributes and its 128 inputs."""
    rng = np.random.default_rng(0)
    traits = rng.normal(size=(30, 12)) / 12**0.5
    vectors = traits @ rng.normal(size=(12, 384)) + rng.normal(size=(30, 384))
    means = traits @ rng.normal(size=(12, 128)) + 0.5 * rng.normal(size=(30, 128))

    def examples(classes):
        y = np.tile(classes, 20)
        return Split((means[y] + rng.normal(size=(len(y), 128))).astype(np.float32), y)

    seen, unseen = examples(np.arange(24)), examples(np.arange(24, 30))
    attributes = (vectors - vectors.min(axis=0)).astype(np.float32)
    return Dataset(tuple(map(str, range(30))), seen, unseen, unseen, attributes=attributes)


def accuracy(data, name, **named):
    defaults = presets.preset(name, "long", 480, data, named.get("latent_dim"), named["head"])
    trainer = Trainer(Recipe(**defaults | named), "cpu", data=data)
    while not trainer.finished:
        trainer.step()
    return trainer.frame().metrics["accuracy"]


@pytest.mark.parametrize("head", ["linear", "relu"])
@pytest.mark.parametrize("variant", ["cnn", "gdvm"])
def test_six_unseen_classes_with_long_vectors_are_recognised(long_vectors, variant, head):
    assert accuracy(long_vectors, "auto", variant=variant, head=head) > 0.8
    assert accuracy(long_vectors, "live", variant=variant, head=head, latent_dim=16) > 0.7


@pytest.mark.parametrize("name", presets.NAMES)
def test_no_recipes_beta_collapses_the_targets_ten_main_directions(long_vectors, name):
    variances = PCA(10).fit(normalize(long_vectors.attributes[:24])).explained_variance_
    beta = presets.preset(name, "long", 480, long_vectors, latent_dim=1, head="relu")["beta"]
    assert 0 < beta / 2 < variances.min()


def test_the_labs_default_beta_follows_the_head_and_a_named_beta_stays(long_vectors, monkeypatch):
    monkeypatch.setattr(catalogue, "load", lambda name: long_vectors)
    link = LabLink()
    linear = link.require({"data": "fashion-dyed"})
    relu = link.edit(linear, "head", "relu")
    assert relu["beta"] == link.require({"data": "fashion-dyed", "head": "relu"})["beta"]
    assert relu["beta"] < linear["beta"] / 2
    assert link.edit(relu, "head", "linear")["beta"] == linear["beta"]
    named = link.edit(link.require({"data": "fashion-dyed", "beta": 0.5}), "head", "relu")
    assert link.comparison(named).recipes[-1].beta == 0.5


@pytest.mark.parametrize("head", ["linear", "relu"])
def test_short_vectors_keep_each_recipes_beta(head):
    betas = {
        name: presets.preset(name, "fashion-dyed", head=head)["beta"] for name in presets.NAMES
    }
    assert betas == {"live": 0.01, "auto": 0.01, "paper": 0.01, "best": 0.03}


@pytest.mark.parametrize("head", ["linear", "relu"])
@pytest.mark.parametrize("name", presets.NAMES)
def test_every_recipe_starts_with_one_output_for_all_inputs(long_vectors, name, head):
    settings = presets.preset(name, "long", 480, long_vectors) | {"head": head}
    outputs = Trainer(Recipe(**settings), "cpu", data=long_vectors).frame().outputs
    assert (outputs == outputs[0]).all()
