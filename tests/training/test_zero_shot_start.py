"""Zero-shot learning with class vectors as long as a sentence encoder's."""

import numpy as np
import pytest

from gdvm import Recipe, Trainer
from gdvm.data.dataset import Dataset, Split
from gdvm.training import presets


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


@pytest.mark.parametrize("head", ["linear", "relu"])
@pytest.mark.parametrize("variant", ["cnn", "gdvm"])
def test_six_unseen_classes_with_long_vectors_are_recognised(long_vectors, variant, head):
    settings = presets.preset("auto", "long", 480, long_vectors)
    trainer = Trainer(Recipe(**settings, variant=variant, head=head), "cpu", data=long_vectors)
    while not trainer.finished:
        trainer.step()
    assert trainer.frame().metrics["accuracy"] > 0.8


@pytest.mark.parametrize("head", ["linear", "relu"])
@pytest.mark.parametrize("name", presets.NAMES)
def test_every_recipe_starts_with_one_output_for_all_inputs(long_vectors, name, head):
    settings = presets.preset(name, "long", 480, long_vectors) | {"head": head}
    outputs = Trainer(Recipe(**settings), "cpu", data=long_vectors).frame().outputs
    assert (outputs == outputs[0]).all()
