import gzip
import struct
from pathlib import Path

import numpy as np
import pytest

from gdvm.data import catalogue
from gdvm.data.published import cifar, idx, locations, nuswide
from gdvm.errors import InputError


def splits(data):
    return data.pool, data.validation, data.test


def cut(path, share=0.6):
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])


# Stored runs and study results are named by these fingerprints.
@pytest.mark.parametrize(
    ("name", "sizes", "shape", "classes", "fingerprint"),
    [
        ("mnist", [59000, 1000, 10000], (1, 28, 28), 10, "931279fdc6808f6b"),
        ("scene", [969, 242, 1196], (294,), 6, "270411dae8ecdab8"),
        ("corel5k", [3600, 900, 500], (499,), 374, "ac3d495fd18328f2"),
        ("awa-surf", [3032, 960, 1000], (2000,), 50, "13a4fe6979bda2d2"),
    ],
)
def test_the_real_files_load_unchanged(shared, name, sizes, shape, classes, fingerprint):
    assert catalogue.is_present(name)
    data = catalogue.load(name)
    assert [len(split.y) for split in splits(data)] == sizes
    assert (data.input_shape, len(data.classes), data.fingerprint) == (shape, classes, fingerprint)


def test_the_real_fashion_mnist_loads(monkeypatch):
    if not Path("/usr/share/datasets/fashion-mnist").is_dir():
        pytest.skip("Debian's package dataset-fashion-mnist is not installed.")
    monkeypatch.setenv("GDVM_DATA", "/usr/share/datasets")
    data = catalogue.load("fashion-mnist")
    assert np.bincount(data.whole.y).tolist() == [6000] * 10
    assert (data.classes[9], data.test.x.shape) == ("Ankle boot", (10000, 1, 28, 28))


def test_the_real_nuswide_labels_load(shared):
    archive = shared / "nuswide_lite/nuswide_lite_groundtruth.tar.gz"
    concepts, (train, test) = nuswide.labels(archive, archive)
    assert (concepts[0], train.shape, test.shape) == ("airport", (27807, 81), (27808, 81))
    assert [(~y.any(axis=1)).sum() for y in (train, test)] == [1474, 1515]
    with pytest.raises(InputError, match="NUS-WIDE-Lite_features"):
        catalogue.load("nuswide-lite")


def idx_bytes(array):
    return struct.pack(f">{1 + array.ndim}I", 0x800 + array.ndim, *array.shape) + array.tobytes()


@pytest.fixture
def idx_paths(pack, root):
    labels = np.arange(10, dtype=np.uint8)
    arrays = [np.tile(labels[:, None, None], (1, 2, 3)), labels] * 2
    names = [file.others[0] for file in locations.MNIST.files]
    folder = pack(root / "mnist", dict(zip(names, map(idx_bytes, arrays), strict=True)))
    return [folder / name for name in names]


def test_idx_files_are_read_gzipped_or_not(idx_paths):
    idx_paths[0].write_bytes(gzip.compress(idx_paths[0].read_bytes()))
    for x, y in splits(idx.read(tuple("0123456789"), *idx_paths)):
        assert (x.shape[1:], x[:, 0, 1, 2].tolist()) == ((1, 2, 3), y.tolist())


def test_bad_idx_files_are_refused(idx_paths):
    with pytest.raises(InputError, match=r"train-images.*checksum differs.*gdvm fetch mnist"):
        catalogue.load("mnist")
    with pytest.raises(InputError, match="one of 2 classes"):
        idx.read(("0", "1"), *idx_paths)
    with pytest.raises(InputError, match="not a 3-D IDX file"):
        idx.array(idx_paths[1], 3)
    cut(idx_paths[0])
    with pytest.raises(InputError, match="header promises 60"):
        idx.array(idx_paths[0], 3)


@pytest.fixture
def batches():
    """Each image's red plane is its label, and its blue plane counts the rows."""
    blue = np.repeat(np.arange(32, dtype=np.uint8), 32).tobytes()
    records = b"".join(bytes([label]) * 1025 + bytes(1024) + blue for label in range(10))
    names = [*(f"data_batch_{n}" for n in range(1, 6)), "test_batch"]
    return {f"cifar-10-batches-bin/{name}.bin": records for name in names}


def test_cifar_records_are_read_from_the_archive_or_the_folder(pack, root, batches):
    archive = pack(root / "cifar10/cifar-10-binary.tar.gz", batches | {"../escape.txt": "x"})
    data = cifar.binary(archive)
    assert [len(split.y) for split in splits(data)] == [40, 10, 10]
    assert (data.pool.x[:, 0, 3, 4] == data.pool.y).all() and data.pool.x[0, 2, 3, 4] == 3
    assert not list(root.parent.rglob("escape.txt"))
    with pytest.raises(InputError, match="checksum differs"):
        catalogue.load("cifar10")
    archive.unlink()
    pack(root / "cifar10", batches)
    assert catalogue.load("cifar10").fingerprint == data.fingerprint


@pytest.mark.parametrize(("share", "message"), [(0.55, "not whole records"), (0.5, "cut short")])
def test_a_short_cifar_batch_is_refused(pack, root, batches, share, message):
    cut(pack(root / "cifar10", batches) / "cifar-10-batches-bin/data_batch_2.bin", share)
    with pytest.raises(InputError, match=rf"data_batch_2\.bin is {message}"):
        catalogue.load("cifar10")


def test_jpeg_images_are_read_from_the_archive_or_a_clone(pack, root, cifar_files):
    archive = pack(root / "cifar10/cifar10-jpeg.tar.xz", cifar_files | {"test/cat/._0.jpg": "x"})
    data = catalogue.load("cifar10-jpeg")
    for x, y in splits(data):
        np.testing.assert_allclose(x[:, 0, 0, 0], 25 * y, atol=3)
    cut(archive, 0.98)
    catalogue.load.cache_clear()
    with pytest.raises(InputError, match=r"cifar10-jpeg\.tar\.xz is damaged or cut short"):
        catalogue.load("cifar10-jpeg")
    archive.unlink()
    pack(root / "cifar10/CIFAR-10-images", cifar_files)
    assert catalogue.load("cifar10-jpeg").fingerprint == data.fingerprint


def test_a_cut_or_lost_jpeg_is_refused(pack, root, cifar_files):
    cut(image := pack(root / "cifar10/CIFAR-10-images", cifar_files) / "test/dog/0001.jpg", 0.97)
    with pytest.raises(InputError, match=r"0001\.jpg is not a whole image"):
        catalogue.load("cifar10-jpeg")
    image.unlink()
    with pytest.raises(InputError, match="lacks images in test/dog"):
        catalogue.load("cifar10-jpeg")


AWA_LABELS = np.repeat(np.arange(10), 8)


def inside(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


def awa2_features():
    files = {
        "AwA2-features.txt": "".join(f"{y} {n}\n" for n, y in enumerate(AWA_LABELS)),
        "AwA2-labels.txt": "".join(f"{y + 1}\n" for y in AWA_LABELS),
    }
    return inside("Animals_with_Attributes2/Features/ResNet101", files)


def awa1_features(kind):
    files = {f"beast+{y}/beast+{y}_{n:04}.txt": f"{y}\n{n}\n" for n, y in enumerate(AWA_LABELS)}
    return inside(f"Animals_with_Attributes/Features/{kind}", files)


@pytest.mark.parametrize("packed", [True, False])
def test_both_awa_layouts_are_divided_alike(pack, root, awa_base, packed):
    for folder, name, files in (
        ("awa", "AwA-base.tar.bz2", inside("Animals_with_Attributes", awa_base)),
        ("awa", "AwA-features-vgg19.tar.bz2", awa1_features("vgg19")),
        ("awa2", "AwA2-base.zip", inside("Animals_with_Attributes2", awa_base)),
        ("awa2", "AwA2-features.zip", awa2_features()),
    ):
        pack(root / folder / (name if packed else ""), files)
    data = catalogue.load("awa2")
    assert catalogue.load("awa1").fingerprint == data.fingerprint
    assert (data.classes[1], data.attribute_names) == ("beast 1", ("black", "white"))
    assert data.attributes[:2].tolist() == [[5, 50], [1, 50]]
    assert set(data.test.y) == {8, 9}
    assert sorted(np.bincount(data.validation.y)) == [5] * 7 + [8]
    assert all((x[:, 0] == y).all() for x, y in splits(data))
    assert sorted(n for x, _ in splits(data) for n in x[:, 1]) == list(range(80))


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"predicates.txt": "1 black\n"}, "10 classes and 1 predicates"),
        ({"classes.txt": "beast+0\n"}, r"classes\.txt is not lines of"),
        ({"testclasses.txt": "beast+8\n"}, r"testclasses\.txt must name"),
        ({"predicate-matrix-continuous.txt": "1,5 2\n"}, "could not convert string '1,5'"),
        ({"Features/ResNet101/AwA2-features.txt": "1 2\n3\n"}, "equally many numbers"),
        ({"Features/ResNet101/AwA2-features.txt": "1 nan\n"}, "not finite"),
        ({"Features/ResNet101/AwA2-features.txt": "1 2\n"}, "1 examples, 80 labels"),
    ],
)
def test_bad_awa_files_are_refused(pack, root, awa_base, changed, message):
    pack(root / "awa2", awa2_features() | inside("Animals_with_Attributes2", awa_base | changed))
    with pytest.raises(InputError, match=message):
        catalogue.load("awa2")


def test_surf_counts_are_read_from_the_archive_or_plain_arrays(pack, root, awa_base):
    folder = pack(root / "awa", awa_base)
    arrays = {"X": np.c_[AWA_LABELS, :80], "y": AWA_LABELS}
    names = np.array([f"beast+{n}" for n in range(10)])
    np.savez(folder / "awa_features_100_per_class.npz", **arrays, class_names=names.astype(object))
    with pytest.raises(InputError, match="must hold plain arrays"):
        catalogue.load("awa-surf")
    np.savez(folder / "awa_features_100_per_class.npz", **arrays, class_names=names)
    data = catalogue.load("awa-surf")
    np.testing.assert_allclose(data.whole.x.mean(axis=0), 0, atol=1e-6)
    roots = np.sqrt(arrays["X"] / np.maximum(arrays["X"].sum(axis=1, keepdims=True), 1))
    expected = np.ptp(roots[np.isin(AWA_LABELS, data.test.y)], axis=0)
    np.testing.assert_allclose(np.ptp(data.test.x, axis=0), expected, atol=1e-6)
    pack(folder / "AwA-features-surf.tar.bz2", awa1_features("surf-hist"))
    assert catalogue.load("awa-surf").fingerprint == data.fingerprint


@pytest.fixture
def nuswide_folder(pack, root, nuswide_truth):
    features = {
        f"Normalized_{kind}_Lite_{part}.dat": "".join(f"{n} {block} \r\n" for n in range(count))
        for block, kind in enumerate(("CH", "CM55", "CORR", "EDH", "WT"))
        for part, count in (("Train", 20), ("Test", 5))
    }
    files = nuswide_truth | inside("NUS-WIDE-Lite/NUS-WIDE-Lite_features", features)
    return pack(root / "nuswide_lite", files)


def test_nuswide_features_stay_with_their_labels(nuswide_folder):
    data = catalogue.load("nuswide-lite")
    assert (data.task, data.pool.x[0, 1::2].tolist()) == ("multilabel", [0, 1, 2, 3, 4])
    assert all((x[:, 0] == y.argmax(axis=1)).all() for x, y in splits(data))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("Lite_Labels_c7_Test.txt", "0\n", r"c7_Test\.txt has 1 lines"),
        ("Lite_Labels_c7_Test.txt", "2\n" * 5, "0 or 1"),
        ("Normalized_WT_Lite_Train.dat", "1 2\n", r"WT_Lite_Train\.dat has 1 lines"),
        ("Concepts81.txt", "c0\n", "81 concepts"),
    ],
)
def test_bad_nuswide_files_are_refused(nuswide_folder, name, content, message):
    next(nuswide_folder.rglob(name)).write_text(content)
    with pytest.raises(InputError, match=message):
        catalogue.load("nuswide-lite")
