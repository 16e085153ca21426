"""A disk cache for decoded data sets and backbone features. Any of its files may be deleted."""

import hashlib
from collections.abc import Callable, Container, Iterable
from contextlib import suppress
from pathlib import Path

import numpy as np

from gdvm.data import fileio
from gdvm.paths import home
from gdvm.storage.atomic import replacing
from gdvm.storage.files import Arrays
from gdvm.storage.reader import Format, StoredFileError

VERSION = 1
"""Raise it when a reader or a backbone would give other arrays from the same files."""

_ENTRY = Format(dict, arrays=("key",))


def path(name: str) -> Path:
    return home() / "cache" / f"{name}.npz"


def key(sources: Iterable[Path], *settings: object) -> str:
    """Changes with the name, size or time of any of the files, or of any file in a folder."""
    digest = hashlib.sha256(repr((VERSION, settings)).encode())
    for source in sources:
        with fileio.explaining_errors(source):
            for file in sorted(source.rglob("*")) if source.is_dir() else [source]:
                if file.is_file() and not file.name.startswith("."):
                    stat, name = file.stat(), file.relative_to(source.parent).as_posix()
                    digest.update(repr((name, stat.st_size, stat.st_mtime_ns)).encode())
    return digest.hexdigest()


def read(name: str, key: str, only: Container[str] | None = None) -> Arrays | None:
    """None if the arrays are absent, damaged or were made under another key."""
    with suppress(OSError, StoredFileError):
        arrays = _ENTRY.read_npz(path(name), lambda n: only is None or n == "key" or n in only)
        if str(arrays.pop("key")) == key:
            return arrays
    return None


def write(name: str, key: str, arrays: Arrays) -> None:
    """The file appears whole or not at all."""
    with replacing(path(name)) as file:
        np.savez(file, key=np.array(key), **arrays)  # type: ignore[arg-type]


def kept(name: str, sources: Iterable[Path], make: Callable[[], Arrays]) -> Arrays:
    """What `make` reads from the sources, from the cache if they have not changed since."""
    current = key(sources)
    if (arrays := read(name, current)) is None:
        arrays = make()
        with suppress(OSError):
            write(name, current, arrays)
    return arrays
