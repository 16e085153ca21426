"""Bytes and text from files, folders and archives. Nothing is ever unpacked to disk."""

import codecs
import gzip
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO

from gdvm.errors import InputError

AGAIN = "Replace it with a fresh copy."

_DAMAGE = (EOFError, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile)


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn a failure to read `path` into a message."""
    try:
        yield
    except (*_DAMAGE, OSError, NotImplementedError) as error:
        if reason := getattr(error, "strerror", None):
            raise InputError(f"Cannot read {path}: {reason}. Fix that and try again.") from None
        cause = str(error).splitlines()[0].rstrip(":") if str(error) else "it ends early"
        raise InputError(f"{path} is damaged or cut short ({cause}). {AGAIN}") from None


def content(path: Path) -> bytes:
    """The file's bytes, decompressed if they are gzipped, whatever its name says."""
    with explained(path):
        raw = path.read_bytes()
        return gzip.decompress(raw) if raw.startswith(b"\x1f\x8b") else raw


def lines(raw: bytes, where: object) -> list[str]:
    """Text in UTF-8, UTF-16 or Windows-1252, with any line ends. The last is "" after an end."""
    encodings = ["utf-8-sig", "cp1252"]
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encodings = ["utf-16"]
    elif b"\0" in raw[:2]:
        encodings = ["utf-16-be" if raw[0] == 0 else "utf-16-le"]
    for encoding in encodings:
        try:
            text = raw.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    raise InputError(f"{where} is not text, or is cut short. Save it again as UTF-8.")


def members(
    path: Path, wanted: Callable[[PurePosixPath], bool]
) -> Iterator[tuple[PurePosixPath, IO[bytes]]]:
    """The wanted files of a folder, a zip or a tar archive. Read them inside `explained`."""

    def chosen(name: str) -> bool:
        inner = PurePosixPath(name)
        return not inner.name.startswith(".") and wanted(inner)  # macOS adds "._" twins.

    if path.is_dir():
        for found in sorted(path.rglob("*")):
            if chosen(name := found.relative_to(path).as_posix()) and found.is_file():
                with found.open("rb") as file:
                    yield PurePosixPath(name), file
    elif path.suffix == ".zip":
        with zipfile.ZipFile(path) as zipped:
            for info in zipped.infolist():
                if not info.is_dir() and chosen(info.filename):
                    with zipped.open(info) as inside:
                        yield PurePosixPath(info.filename), inside
    else:
        with tarfile.open(path) as tar:
            for member in tar:
                if member.isfile() and chosen(member.name) and (held := tar.extractfile(member)):
                    yield PurePosixPath(member.name), held
            while tar.fileobj and tar.fileobj.read(1 << 20):
                pass  # The compression's checksum is only compared at its end.


def named(path: Path, wanted: Callable[[str], bool]) -> dict[str, bytes]:
    """The contents of small files at any depth of a folder or an archive, by their names."""
    found: dict[str, bytes] = {}
    with explained(path):
        for name, file in members(path, lambda name: wanted(name.name)):
            raw = file.read()
            if found.setdefault(name.name, raw) != raw:
                raise InputError(f"{path} holds two different files {name.name}. Remove one.")
    return found
