import os

import numpy as np

from gdvm.storage.cache import Cache, MemoryCache


def test_the_values_used_longest_ago_go_first_and_the_latest_stays_however_large():
    cache, computed = MemoryCache(4, len), []
    for key in ("aa", "bb", "aa", "cc", "aa", "bb", "enormous", "enormous", "bb"):
        assert cache.get(key, lambda key=key: computed.append(key) or key.upper()) == key.upper()
    assert computed == ["aa", "bb", "cc", "bb", "enormous", "bb"]


def test_a_cache_keeps_within_its_limit(tmp_path):
    cache = Cache(tmp_path, 20_000)
    for key in range(6):
        cache.put(str(key), {"x": np.zeros(1000)}, {})
    assert sum(cache.get(str(key)) is not None for key in range(6)) == 2


def test_what_a_killed_writer_left_in_a_cache_counts_against_its_limit(tmp_path):
    (left := tmp_path / ".0123.partial").write_bytes(bytes(15_000))
    os.utime(left, (0, 0))
    Cache(tmp_path, 20_000).put("new", {"x": np.zeros(1000)}, {})
    assert [path.name for path in tmp_path.iterdir()] == ["new.safetensors"]


def test_arrays_of_any_layout_come_back_as_they_were_put(tmp_path):
    arrays = {
        "transposed": np.arange(6.0).reshape(2, 3).T,
        "strided": np.arange(6)[::2],
        "empty": np.zeros((3, 0), np.float32),
        "scalar": np.array(7),
        "flags": np.array([True, False]),
        "text": np.array([["a", "long"], ["", "β"]]),
    }
    Cache(tmp_path).put("entry", arrays, {"note": 1})
    read, record = Cache(tmp_path).get("entry")
    assert record == {"note": 1} and read.keys() == arrays.keys()
    for name, array in arrays.items():
        np.testing.assert_array_equal(read[name], array, strict=True)
