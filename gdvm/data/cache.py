"""Decoded data sets and backbone features in the disk cache, for as long as their sources last."""

import hashlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from gdvm.data import fileio
from gdvm.paths import home
from gdvm.storage.cache import FOLDER, Cache
from gdvm.storage.files import Arrays
from gdvm.storage.reader import Format, StoredFileError

VERSION = 1
"""Raise it when a reader or a backbone would give other arrays from the same files."""


def _cache() -> Cache:
    """The data cache has no limit, since some of its entries take hours to make."""
    return Cache(home() / FOLDER)


def _entry(name: str) -> str:
    return name.replace("/", "--")  # The name of a hub model has a slash, and never two hyphens.


def path(name: str) -> Path:
    return _cache().path(_entry(name))


def key(sources: Iterable[Path], *settings: object) -> str:
    """A hash that changes with the name, size or time of any source file, also in a folder."""
    digest = hashlib.sha256(repr((VERSION, settings)).encode())
    for source in sources:
        with fileio.explaining_errors(source):
            for file in sorted(source.rglob("*")) if source.is_dir() else [source]:
                if file.is_file() and not file.name.startswith("."):
                    stat, name = file.stat(), file.relative_to(source.parent).as_posix()
                    digest.update(repr((name, stat.st_size, stat.st_mtime_ns)).encode())
    return digest.hexdigest()


def exists(name: str) -> bool:
    """Whether there is an entry of this name, under whatever key it was made."""
    _convert_npz(name)
    return path(name).exists()


def holds(name: str, key: str) -> bool:
    """Whether there is an entry that was made under this key. Its arrays are not read."""
    return exists(name) and (_cache().record(_entry(name)) or {}).get("key") == key


def read(name: str, key: str) -> Arrays | None:
    """The cached arrays, or None if they are absent, damaged or were made under another key."""
    entry = _cache().get(_entry(name)) if holds(name, key) else None
    return entry[0] if entry else None


def write(name: str, key: str, arrays: Arrays) -> None:
    _cache().put(_entry(name), arrays, {"key": key})


def _convert_npz(name: str) -> None:
    """Take over an entry that an earlier release wrote as .npz, and delete that file."""
    npz = path(name).with_suffix(".npz")
    with suppress(OSError):
        with suppress(StoredFileError):
            arrays = Format(dict, arrays=("key",)).read_npz(npz, lambda _: True)
            write(name, str(arrays.pop("key")), arrays)
        npz.unlink()


def read_or_make(name: str, sources: Iterable[Path], make: Callable[[], Arrays]) -> Arrays:
    """What `make` reads from the sources, from the cache if they have not changed since."""
    current = key(sources)
    if (arrays := read(name, current)) is None:
        arrays = make()
        with suppress(OSError):
            write(name, current, arrays)
    return arrays
