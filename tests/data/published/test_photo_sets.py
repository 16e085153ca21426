"""The sets of photographs that come as GitHub repositories: CIFAR-10, CIFAR-100 and MIML."""

import io

import numpy as np
import pytest
from PIL import Image

from gdvm.data import catalogue
from gdvm.data.backbones import class_vectors
from gdvm.data.published.cifar import CLASSES
from gdvm.errors import InputError

MIML_HEADER = "Filenames,desert,mountains,sea,sunset,trees"


def png(pixels):
    Image.fromarray(np.broadcast_to(np.uint8(pixels), (32, 32, 3))).save(raw := io.BytesIO(), "PNG")
    return raw.getvalue()


def test_the_png_copy_of_cifar10_keeps_every_pixel(pack, root):
    images = np.random.default_rng(0).integers(256, size=(10, 32, 32, 3))
    files = {
        f"CIFAR-10-dataset-a828d74/{part}/{name}/{number}.png": png(images[label])
        for part in ("train", "test")
        for label, name in enumerate(CLASSES)
        for number in range(2)
    }
    pack(root / "cifar10/CIFAR-10-dataset.zip", files)
    x, y = catalogue.load("cifar10-png").test
    assert len(y) == 20 and (x.transpose(0, 2, 3, 1) == images[y]).all()


def test_cifar100_tests_on_twenty_unseen_classes_with_their_names_vectors(pack, root, monkeypatch):
    def encode(names):
        return np.float32([[int(name[-2:]), -1] for name in names])

    monkeypatch.setattr(class_vectors, "of", encode)
    files = {
        f"{part}/thing_{label:02}/{number}.png": png(label)
        for part, count in (("train", 5), ("test", 1))
        for label in range(100)
        for number in range(count)
    }
    pack(root / "cifar100/CIFAR-100-dataset.zip", files)
    data = catalogue.load("cifar100-zeroshot")
    assert len(set(data.test.y)) == 20 and not set(data.test.y) & set(data.whole.y)
    assert len(set(data.validation.y) - set(data.pool.y)) == 16
    assert data.classes[7] == "thing 07" and data.attributes[7].tolist() == [7, 0]
    assert (data.test.x[:, 0, 0, 0] == data.test.y).all()


@pytest.fixture
def miml_files(jpeg):
    """Twenty photographs. The number's five bits are the labels, and its red is ten times it."""
    files = {f"miml_dataset/images/{n}.jpg": jpeg((10 * n, 0, 0), (60, 40)) for n in range(20)}
    rows = (f"{n}.jpg,{','.join(f'{n:05b}')}" for n in range(20))
    return files | {"miml_dataset/miml_labels_1.csv": "\r\n".join([MIML_HEADER, *rows])}


@pytest.mark.parametrize("place", ["miml-classification", "miml-classification.zip"])
def test_miml_gives_each_photograph_its_labels_and_holds_a_quarter_out(
    pack, root, miml_files, place
):
    pack(root / "miml" / place, miml_files)
    data = catalogue.load("miml")
    assert (data.task, len(data.whole.y), len(data.test.y)) == ("multilabel", 15, 5)
    for x, y in (data.whole, data.test):
        np.testing.assert_allclose(x[:, 0, 9, 9], y @ [160, 80, 40, 20, 10], atol=3)


@pytest.mark.parametrize(
    ("table", "reason"),
    [("3.jpg,1,0,0,0,0", "lacks the image or labels of 0.jpg"), ("3.jpg,1,0", "0 or 1 for each")],
)
def test_a_miml_table_that_is_cut_short_is_refused(pack, root, miml_files, table, reason):
    miml_files["miml_dataset/miml_labels_1.csv"] = f"{MIML_HEADER}\n{table}"
    pack(root / "miml/miml-classification.zip", miml_files)
    with pytest.raises(InputError, match=reason):
        catalogue.load("miml")
