"""Read bytes, text and numbers from files, folders and archives, without unpacking to disk."""

import gzip
import io
import lzma
import tarfile
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, TypeVar

import numpy as np
from numpy.typing import NDArray

from gdvm.data import charset
from gdvm.errors import InputError

AGAIN = "Replace it with a fresh copy."

T = TypeVar("T")

_DAMAGE = (EOFError, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile)


@contextmanager
def explaining_errors(path: Path) -> Iterator[None]:
    """Turn a failure to read `path` into an `InputError` that names the cause."""
    try:
        yield
    except (*_DAMAGE, OSError, NotImplementedError) as error:
        if reason := getattr(error, "strerror", None):
            raise InputError(f"Cannot read {path}: {reason}. Fix that and try again.") from None
        cause = str(error).splitlines()[0].rstrip(":") if str(error) else "it ends early"
        raise InputError(f"{path} is damaged or cut short ({cause}). {AGAIN}") from None


def content(path: Path) -> bytes:
    """The file's bytes, decompressed if they are gzipped, whatever its name says."""
    with explaining_errors(path):
        raw = path.read_bytes()
        return gzip.decompress(raw) if raw.startswith(b"\x1f\x8b") else raw


def lines(
    raw: bytes, where: object, encoding: str | None = None, warn: charset.Warn = warnings.warn
) -> list[str]:
    """The lines of a text, whatever its encoding and its line ends."""
    text = charset.opened(raw, where, encoding, warn).read().removeprefix("\ufeff")
    if "\0" in text:
        raise InputError(f"{where} is not text, or is cut short. Save it again as UTF-8.")
    if "\ufffd" in text:
        number = text.count("\n", 0, text.index("\ufffd")) + 1
        warn(f"{where} has damaged letters, first in line {number}.")
    return text.split("\n")


def names(raw: bytes, where: object) -> list[str]:
    """Read a list with one name on each line."""
    entries = [name for line in lines(raw, where) if (name := line.strip())]
    if not entries:
        raise InputError(f"{where} is empty. {AGAIN}")
    return entries


def numbers(source: bytes | IO[bytes], where: object) -> NDArray[np.float64]:
    """Read a matrix with one row on each line, and spaces or tabs between the numbers."""
    raw = source if isinstance(source, bytes) else source.read()
    text = charset.opened(raw, where, None, warnings.warn)
    try:
        with warnings.catch_warnings(action="ignore"):
            matrix = np.loadtxt(text, comments=None, ndmin=2)
    except ValueError as error:
        raise InputError(
            f"{where} is not rows of equally many numbers between spaces "
            f"({str(error).split(';')[0].rstrip('.')}). {AGAIN}"
        ) from None
    if not matrix.size or not (np.abs(matrix) <= np.finfo(np.float32).max).all():
        raise InputError(f"{where} is empty or has a value that is not finite. {AGAIN}")
    return matrix


def members(
    path: Path, wanted: Callable[[PurePosixPath], bool]
) -> Iterator[tuple[PurePosixPath, IO[bytes]]]:
    """The wanted files of a folder or an archive. Read them inside `explaining_errors`."""

    def is_wanted(name: str) -> bool:
        inner = PurePosixPath(name)
        return not inner.name.startswith(".") and wanted(inner)  # macOS adds "._" twins.

    if path.is_dir():
        for entry in sorted(path.rglob("*")):
            if is_wanted(name := entry.relative_to(path).as_posix()) and entry.is_file():
                with entry.open("rb") as file:
                    yield PurePosixPath(name), file
    elif path.suffix == ".zip":
        with zipfile.ZipFile(path) as zipped:
            for info in zipped.infolist():
                if not info.is_dir() and is_wanted(info.filename):
                    with zipped.open(info) as inside:
                        yield PurePosixPath(info.filename), inside
    else:
        with tarfile.open(path) as tar:
            for member in tar:
                if (
                    member.isfile()
                    and is_wanted(member.name)
                    and (extracted := tar.extractfile(member))
                ):
                    yield PurePosixPath(member.name), extracted
            while tar.fileobj and tar.fileobj.read(1 << 20):
                pass  # The compression's checksum is only compared at its end.


def read_named(path: Path, wanted: Iterable[str], read: Callable[[IO[bytes], str], T]) -> list[T]:
    """Apply `read` to the files of these names, in that order.

    They may be at any depth of a folder or an archive. If `path` is a .txt file, they are beside
    it.
    """
    results: dict[str, T] = {}
    order = list(wanted)
    with explaining_errors(path):
        if path.suffix == ".txt":
            path = path.parent
            beside = (path / name for name in order if (path / name).is_file())
            results = {file.name: read(io.BytesIO(content(file)), str(file)) for file in beside}
        else:
            for inner, file in members(path, lambda inner: inner.name in order):
                if inner.name in results:
                    raise InputError(f"{path} holds {inner.name} twice. Remove one.")
                results[inner.name] = read(file, str(path / inner))
    if lacking := [name for name in order if name not in results]:
        raise InputError(f"{path} has no file {lacking[0]}. {AGAIN}")
    return [results[name] for name in order]
