"""Caches with a limit in bytes, on disk and in memory. For a limit in entries, use `lru_cache`."""

import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

from gdvm.storage import files
from gdvm.storage.reader import Format, StoredFileError

T = TypeVar("T")

_ENTRY = Format(files.Record)


class Cache:
    """Arrays on disk. The oldest go first, and an entry that cannot be read counts as absent."""

    def __init__(self, folder: Path, limit: float) -> None:
        self._folder = folder
        self._limit = limit

    def get(self, key: str) -> tuple[files.Arrays, files.Record] | None:
        try:
            return _ENTRY.read_safetensors(self._folder / f"{key}.safetensors")
        except (OSError, StoredFileError):
            return None

    def put(self, key: str, arrays: files.Arrays, record: files.Record) -> None:
        files.write_arrays(self._folder / f"{key}.safetensors", arrays, record)
        used = 0
        for path, stat in files.newest_first(self._folder, ""):  # A killed writer's too.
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
