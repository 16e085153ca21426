"""Caches on disk and in memory, with limits in bytes. For a limit in entries, use `lru_cache`."""

import math
import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Generic, Self, TypeVar

import numpy as np

from gdvm.storage import files
from gdvm.storage.reader import Format, StoredFileError

T = TypeVar("T")

FOLDER = "cache"
_MEGABYTES = {
    "checkpoints": 400,
    "projections": 20,
    "live-maps": 100,
    "probes": 100,
    "score-spaces": 50,
}
"""The limit of each section of a store's cache."""

_ENTRY = Format(files.Record)


def _checksum(arrays: files.Arrays) -> int:
    checksum = 0
    for name in sorted(arrays):
        checksum = zlib.crc32(arrays[name].ravel().view(np.uint8).data, checksum)
    return checksum


class Cache:
    """Arrays and a JSON record under each name. An entry that cannot be read counts as absent."""

    def __init__(self, folder: Path, limit: float = math.inf) -> None:
        """Once the folder holds more than `limit` bytes, its oldest files are deleted."""
        self._folder = folder
        self._limit = limit

    @classmethod
    def section(cls, root: Path, name: str) -> Self:
        """One section of the cache of the store at `root`."""
        return cls(root / FOLDER / name, _MEGABYTES[name] * 2**20)

    def path(self, name: str) -> Path:
        return self._folder / f"{name}.safetensors"

    def get(self, name: str) -> tuple[files.Arrays, files.Record] | None:
        try:
            arrays, record = _ENTRY.read_safetensors(self.path(name))
        except (OSError, StoredFileError):
            return None
        if "checksum" in record and record.pop("checksum") != _checksum(arrays):
            return None
        texts = record.pop("texts", {})
        return arrays | {key: np.array(text, str) for key, text in texts.items()}, record

    def record(self, name: str) -> files.Record | None:
        """An entry's record alone, which is quick however large its arrays are."""
        try:
            return _ENTRY.read_safetensors(self.path(name), with_arrays=False)[1]
        except (OSError, StoredFileError):
            return None

    def put(self, name: str, arrays: files.Arrays, record: files.Record) -> None:
        # Safetensors holds only numbers, so arrays of text go into the header.
        texts = {key: array.tolist() for key, array in arrays.items() if array.dtype.kind == "U"}
        numbers = {key: array for key, array in arrays.items() if key not in texts}
        header = record | {"texts": texts, "checksum": _checksum(numbers)}
        files.write_arrays(self.path(name), numbers, header)
        if self._limit < math.inf:
            self._trim()

    def _trim(self) -> None:
        """Every file counts, including those of a killed writer or of an earlier release."""
        used = 0
        for path, stat in files.newest_first(self._folder, ""):
            used += stat.st_size
            if used > self._limit:
                with suppress(OSError):
                    path.unlink()


class MemoryCache(Generic[T]):
    """Values in memory. Those used longest ago go first, but the latest always stays."""

    def __init__(self, limit: int, size: Callable[[T], int]) -> None:
        self._limit, self._size = limit, size
        self._values: dict[str, T] = {}
        self._lock = threading.Lock()

    def get(self, key: str, make: Callable[[], T]) -> T:
        """The cached value, or else what `make` returns. Other threads do not wait for `make`."""
        if (value := self._values.get(key)) is None:
            value = make()
        with self._lock:
            self._values.pop(key, None)
            self._values[key] = value
            while (
                len(self._values) > 1 and sum(map(self._size, self._values.values())) > self._limit
            ):
                del self._values[next(iter(self._values))]
        return value
