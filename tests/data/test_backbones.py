import subprocess
import sys
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest
from torch import nn

from gdvm.data import cache, catalogue
from gdvm.data.backbones import BACKBONES, features, networks
from gdvm.errors import InputError

NAME = "cifar10-jpeg+resnet-50"


def quiet(*_):
    pass


@pytest.fixture
def seen(monkeypatch):
    """Put the mean colour in a backbone's place. Lists the shape of each image that it sees."""
    shapes = []

    def mean_colour(pixels):
        shapes.extend(image.shape for image in pixels)
        return pixels[:, ::16, ::16].mean(axis=(1, 2), dtype=np.float32)

    monkeypatch.setattr(networks, "load", lambda _: mean_colour)
    return shapes


@pytest.fixture
def archive(pack, root, cifar_files):
    return pack(root / "cifar10/cifar10-jpeg.tar.xz", cifar_files)


def test_features_keep_the_splits_and_only_ensure_computes_them(seen, archive):
    assert not catalogue.is_present(NAME)
    with pytest.raises(InputError, match=r"gdvm fetch cifar10-jpeg\+resnet-50"):
        catalogue.load(NAME)
    catalogue.ensure(NAME, quiet)
    catalogue.ensure(NAME, quiet)
    assert catalogue.is_present(NAME) and seen == [(224, 224, 3)] * 120
    assert catalogue.title(NAME) == "CIFAR-10, JPEG copy through ResNet-50"
    data, base = catalogue.load(NAME), catalogue.load("cifar10-jpeg")
    assert (data.classes, data.pool.x.dtype) == (base.classes, np.float32)
    for split in ("pool", "validation", "test"):
        (x, y), (images, labels) = getattr(data, split), getattr(base, split)
        np.testing.assert_allclose(x, images.mean(axis=(2, 3)), atol=1)
        assert (y == labels).all()


def test_features_that_an_earlier_release_cached_as_npz_are_present(seen, archive):
    catalogue.ensure(NAME, quiet)
    arrays, record = cache._cache().get(NAME)
    np.savez(cache.path(NAME).with_suffix(".npz"), key=np.array(record["key"]), **arrays)
    cache.path(NAME).unlink()
    assert catalogue.is_present(NAME)


def test_changed_images_are_not_served_stale(seen, archive, pack, cifar_files, jpeg):
    catalogue.ensure(NAME, quiet)
    pack(archive, dict.fromkeys(cifar_files, jpeg((0, 0, 0))))
    assert not catalogue.is_present(NAME)
    catalogue.ensure(NAME, quiet)
    assert not catalogue.load(NAME).pool.x.any()


def test_an_interruption_loses_only_the_unfinished_part(seen, archive, monkeypatch):
    def interrupt(text, done, total):
        if done == 75:
            raise KeyboardInterrupt

    monkeypatch.setattr(features, "_PART", 50)
    with pytest.raises(KeyboardInterrupt):
        catalogue.ensure(NAME, interrupt)
    assert not catalogue.is_present(NAME)
    catalogue.ensure(NAME, quiet)
    assert len(seen) == 120 + 25
    data = catalogue.load(NAME)
    np.testing.assert_allclose(data.pool.x[:, 0], 25 * data.pool.y, atol=3)
    assert list(cache.path(NAME).parent.glob(f"{NAME}*")) == [cache.path(NAME)]


def test_awa2_photographs_keep_their_attributes(seen, pack, root, awa_base, jpeg):
    pack(root / "awa2/AwA2-base.zip", awa_base)
    images = {
        f"Animals_with_Attributes2/JPEGImages/beast+{y}/{n}.jpg": jpeg((25 * y, 0, 0), (60, 40))
        for y in range(10)
        for n in range(6)
    }
    pack(root / "awa2/AwA2-data.zip", images)
    catalogue.ensure("awa2+googlenet", quiet)
    data = catalogue.load("awa2+googlenet")
    assert (data.task, data.attribute_names) == ("zeroshot", ("black", "white"))
    np.testing.assert_allclose(data.test.x[:, 0], 25 * data.test.y, atol=3)


def test_nuswide_photographs_follow_the_lists(seen, pack, root, nuswide_truth, jpeg):
    lists = "NUS-WIDE-Lite/image list/{}_imageOutPutFileList.txt"
    files = {f"Flickr/actor/{n}.jpg": jpeg((10 * n, 0, 0), (30, 50)) for n in range(20)}
    files[lists.format("Train")] = "".join(f"actor\\{n}.jpg\r\n" for n in range(20))
    files[lists.format("Test")] = "..\\Concepts81.txt\n"
    pack(root / "nuswide_lite", nuswide_truth | files)
    with pytest.raises(InputError, match=r"Concepts81\.txt, which is not in"):
        catalogue.ensure("nuswide-lite+alexnet", quiet)
    test = "".join(f"actor\\{n}.jpg\n" for n in range(5))
    pack(root / "nuswide_lite", {lists.format("Test"): test})
    catalogue.ensure("nuswide-lite+alexnet", quiet)
    x, y = catalogue.load("nuswide-lite+alexnet").pool
    np.testing.assert_allclose(x[:, 0], 10 * y.argmax(axis=1), atol=3)


def test_grey_images_reach_a_backbone_in_colour(seen):
    data = catalogue.load("mnist-small")
    few = type(data)(data.classes, *[data.test.take(slice(3))] * 3)
    features.compute("few", "key", few, 112, networks.load(None), quiet)
    assert seen == [(112, 112, 3)] * 9 and features.read("few", "key").pool.x.any()


def test_cached_features_load_without_torch_or_pillow(seen, archive):
    catalogue.ensure(NAME, quiet)
    code = (
        "import sys, gdvm.cli, gdvm.training.examples; from gdvm.data import catalogue; "
        f"catalogue.ensure({NAME!r}, lambda *_: None); catalogue.load('cifar10-jpeg'); "
        "print({'torch', 'transformers', 'PIL'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("name", ["alexnet", "resnet-50"])
@pytest.mark.parametrize("error", [ImportError("absent"), RuntimeError("no operator nms")])
def test_a_missing_or_broken_library_is_named(monkeypatch, name, error):
    def fail(_):
        raise error

    monkeypatch.setattr(networks, "import_module", fail)
    with pytest.raises(InputError, match=f"needs {BACKBONES[name].library}.*{error}.*Install"):
        networks.load(BACKBONES[name])


def test_offline_torchvision_says_where_its_weights_go(monkeypatch, tmp_path):
    weights = SimpleNamespace(IMAGENET1K_V1=SimpleNamespace(url="http://127.0.0.1/net.pth"))
    models = SimpleNamespace(get_model_weights=lambda _: weights, get_model=nn.Identity)
    monkeypatch.setattr(networks, "import_module", lambda _: SimpleNamespace(models=models))
    monkeypatch.setenv("TORCH_HOME", str(tmp_path))
    with pytest.raises(InputError, match=r"weights of GoogLeNet.*checkpoints.net\.pth"):
        networks.load(BACKBONES["googlenet"])


@pytest.mark.parametrize(
    ("on_gpu", "scale", "warning"),
    [
        (lambda x: 1.001 * x, 1.001, ""),
        (lambda x: -x, 1, "Net runs on the CPU. The GPU failed: its features differ"),
        (Mock(side_effect=RuntimeError("no kernel image")), 1, "failed: no kernel image."),
    ],
)
def test_a_backbone_leaves_a_gpu_that_fails_or_disagrees(
    monkeypatch, caplog, on_gpu, scale, warning
):
    def extractor(_model, device, _statistics):
        return lambda pixels: pixels / 1 if device == "cpu" else on_gpu(pixels / 1)

    monkeypatch.setattr(networks, "_device", lambda: "cuda")
    monkeypatch.setattr(networks, "_extractor", extractor)
    assert networks._on_best_device(nn.Identity(), "Net", None)(np.ones(1)) == [scale]
    assert warning in caplog.text and bool(warning) == bool(caplog.text)


def test_dinov2_puts_similar_items_together(monkeypatch):
    pytest.importorskip("transformers", reason="The extra `backbones` is not installed.")
    monkeypatch.delenv("GDVM_OFFLINE")
    try:
        extract = networks.load(BACKBONES["dinov2-small"])
    except InputError as error:
        pytest.skip(str(error))
    data = catalogue.load("fashion-small")
    kinds = [data.classes.index(name) for name in ("Trouser", "Sneaker")]
    items = data.test.take(np.concatenate([np.flatnonzero(data.test.y == k)[:2] for k in kinds]))
    pixels = items.x.transpose(0, 2, 3, 1).repeat(4, 1).repeat(4, 2).repeat(3, 3)
    x = extract(pixels)
    assert (x.shape, x.dtype) == ((4, 384), np.float32)
    distances = np.linalg.norm(x[:, None] - x, axis=2)
    assert distances.argsort(axis=1)[:, 1].tolist() == [1, 0, 3, 2]
