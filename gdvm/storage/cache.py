"""Arrays that can be computed again, kept within a size limit."""

from contextlib import suppress
from pathlib import Path

from gdvm.errors import InputError
from gdvm.storage import files


class Cache:
    """The oldest entries go first. An entry that cannot be read counts as absent."""

    def __init__(self, folder: Path, limit: int) -> None:
        self._folder = folder
        self._limit = limit

    def get(self, key: str) -> tuple[files.Arrays, files.Record] | None:
        try:
            return files.read_arrays(self._folder / f"{key}.safetensors")
        except (OSError, InputError):
            return None

    def put(self, key: str, arrays: files.Arrays, record: files.Record) -> None:
        files.write_arrays(self._folder / f"{key}.safetensors", arrays, record)
        used = 0
        for path, stat in files.newest_first(self._folder, ""):  # A killed writer's too.
            used += stat.st_size
            if used > self._limit:
                with suppress(OSError):
                    path.unlink()
