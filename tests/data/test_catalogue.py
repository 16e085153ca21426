import gzip
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neighbors import KNeighborsClassifier

from gdvm.data import catalogue
from gdvm.data.sampling import stratified_order, with_label_noise

SOURCES = {
    "mnist-small": Path(__file__).parents[3] / "shared/data/mnist",
    "fashion-small": Path("/usr/share/datasets/fashion-mnist"),
}


@pytest.mark.parametrize("name", ["mnist-small", "fashion-small", "moons", "spirals", "blobs"])
def test_splits_are_balanced_and_share_no_example(name):
    data = catalogue.load(name)
    splits = data.pool, data.validation, data.test
    assert [len(split.y) for split in splits] == [3000, 1000, 1000]
    assert len({x.tobytes() for split in splits for x in split.x}) == 5000
    for split in splits:
        assert np.ptp(np.bincount(split.y, minlength=len(data.classes))) <= 1


@pytest.mark.parametrize("name", SOURCES)
def test_bundled_images_and_labels_are_the_originals(name):
    if not SOURCES[name].is_dir():
        pytest.skip(f"The full data set is not at {SOURCES[name]}.")
    images, labels = (
        gzip.decompress((SOURCES[name] / file).read_bytes())
        for file in ("train-images-idx3-ubyte.gz", "train-labels-idx1-ubyte.gz")
    )
    originals = {(images[16 + 784 * i : 16 + 784 * (i + 1)], y) for i, y in enumerate(labels[8:])}
    data = catalogue.load(name)
    for x, y in (data.pool, data.validation, data.test):
        assert {(image.tobytes(), label) for image, label in zip(x, y, strict=True)} <= originals


@pytest.mark.parametrize(
    ("name", "low", "high"), [("moons", 0.93, 1), ("spirals", 0.95, 1), ("blobs", 0.75, 0.9)]
)
def test_toys_can_be_learnt_and_the_blobs_overlap(name, low, high):
    data = catalogue.load(name)
    assert low < KNeighborsClassifier(15).fit(*data.pool).score(*data.test) <= high


@given(st.integers(2, 10), st.integers(1, 20), st.integers(0, 99))
def test_every_prefix_of_a_stratified_order_is_balanced(classes, each, seed):
    y = np.repeat(np.arange(classes), each)
    order = stratified_order(y, np.random.default_rng(seed))
    assert sorted(order) == list(range(len(y)))
    assert np.ptp(np.eye(classes)[y[order]].cumsum(axis=0), axis=1).max() <= 1


def test_unequal_classes_keep_their_proportions():
    y = np.repeat([0, 1], [900, 100])
    assert np.bincount(y[stratified_order(y, np.random.default_rng(0))[:50]]).tolist() == [45, 5]


@pytest.mark.parametrize(("share", "wrong"), [(0, 0), (0.2, 40), (1, 200)])
def test_label_noise_makes_exactly_its_share_wrong(share, wrong):
    y = np.arange(200) % 3
    noisy = with_label_noise(y, share, 3, np.random.default_rng(0))
    assert (noisy != y).sum() == wrong
    assert set(noisy) == {0, 1, 2}


@pytest.mark.parametrize(("name", "entry"), catalogue.CATALOGUE.items())
def test_a_data_sets_task_is_known_without_loading_it(name, entry):
    in_title = {"(multi-label)": "multilabel", "(zero-shot)": "zeroshot"}
    assert catalogue.task(name) == in_title.get(entry.title.split()[-1], "multiclass")
    if catalogue.is_bundled(name):
        assert catalogue.task(name) == catalogue.load(name).task
