from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from gdvm.data import cache, catalogue
from gdvm.data.published import locations
from gdvm.errors import InputError
from gdvm.paths import home

SOURCES = [
    source for source in vars(locations).values() if isinstance(source, locations.PublishedSource)
]


@pytest.mark.parametrize("name", [n for n, entry in catalogue.CATALOGUE.items() if entry.source])
def test_missing_files_are_named_with_their_place(name, root):
    source = catalogue.CATALOGUE[name].source
    assert not catalogue.is_present(name)
    with pytest.raises(InputError) as caught:
        catalogue.load(name)
    places = (root / source.folder, home() / "data" / source.folder)
    for part in (f"gdvm fetch {name}", *places, *(f.url or f.name for f in source.files)):
        assert str(part) in str(caught.value)


def test_every_download_can_be_checked():
    files = [file for source in SOURCES for file in source.files if file.url]
    assert files and all(file.checksum or file.name.endswith(".zip") for file in files)


def test_gdvm_data_is_looked_in_first_and_never_written(pack, root, cifar_files):
    pack(home() / "data/cifar10", {"cifar10-jpeg.tar.xz": "not this one"})
    archive = pack(root / "cifar10/cifar10-jpeg.tar.xz", cifar_files)
    assert len(catalogue.load("cifar10-jpeg").test.y) == 20
    assert sorted(root.rglob("*")) == [archive.parent, archive]


@pytest.mark.parametrize(
    ("name", "message"),
    [("nope", "no data set"), ("mnist+", "no backbone"), ("moons+alexnet", "needs images")],
)
def test_a_wrong_name_is_absent_and_its_own_title(name, message):
    assert (catalogue.title(name), catalogue.is_present(name)) == (name, False)
    with pytest.raises(InputError, match=message):
        catalogue.load(name)


def test_provided_data_needs_no_files(monkeypatch):
    monkeypatch.setattr(catalogue, "_provided", {})
    catalogue.provide("scene", moons := catalogue.load("moons"))
    assert catalogue.is_present("scene") and catalogue.load("scene") is moons


@pytest.fixture
def makings(pack, root):
    """Read through the cache, and say how often the arrays have had to be made."""
    pack(root, {"a/b.txt": "1"})
    calls = []

    def read():
        arrays = cache.read_or_make(
            "set", [root], lambda: calls.append(1) or {"x": np.arange(9999)}
        )
        assert arrays["x"].tolist() == list(range(9999))
        return len(calls)

    return read


def test_the_cache_follows_its_source_and_its_version(makings, pack, root, monkeypatch):
    assert [makings(), makings()] == [1, 1]
    pack(root, {"a/b.txt": "12"})
    assert [makings(), makings()] == [2, 2]
    monkeypatch.setattr(cache, "VERSION", cache.VERSION + 1)
    assert makings() == 3


@pytest.mark.parametrize("harm", [lambda b: b[:5000], lambda b: b[:5000] + b"xy" + b[5002:]])
def test_a_damaged_cache_is_made_again(makings, harm):
    makings()
    cache.path("set").write_bytes(harm(cache.path("set").read_bytes()))
    assert [makings(), makings()] == [2, 2]


def test_a_cache_that_cannot_be_written_is_no_error(makings, pack):
    pack(home(), {"cache": "a file in the folder's place"})
    assert [makings(), makings()] == [1, 2]


def test_writers_at_once_leave_one_whole_file(makings):
    with ThreadPoolExecutor(8) as pool:
        count = max(pool.map(lambda _: makings(), range(8)))
    assert makings() == count
    assert list(cache.path("set").parent.iterdir()) == [cache.path("set")]


def test_what_an_earlier_release_cached_as_npz_is_taken_over_and_its_file_deleted():
    (folder := home() / "cache").mkdir(parents=True)
    np.savez(folder / "set.npz", key=np.array("k"), x=np.eye(2), classes=np.array(["a", "β"]))
    (folder / "damaged.npz").write_bytes(b"PK")
    arrays = cache.read("set", "k")
    assert (arrays["x"].tolist(), arrays["classes"].tolist()) == ([[1, 0], [0, 1]], ["a", "β"])
    assert cache.read("set", "another key") is None and cache.read("damaged", "k") is None
    assert list(folder.iterdir()) == [cache.path("set")]
