"""List the files in a user's paths, uploads and archives, without unpacking any to disk."""

import gzip
import io
import lzma
import os
import stat
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from gdvm.data import fileio
from gdvm.data.own import limits
from gdvm.data.own.formats import charset
from gdvm.data.own.import_notes import ImportNotes
from gdvm.errors import InputError

Source = Path | str | Sequence[Path] | Mapping[str, bytes]
"""A path, several paths, or the contents of uploads by their names."""

_TARS = (".tar", ".tgz", ".tar.gz", ".tar.xz", ".tar.bz2")
_CLUTTER = {"__macosx", "thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r", "@eadir"}
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, NotImplementedError)
_UTF8_FLAG, _ENCRYPTED_FLAG = 0x800, 0x1


class Unreadable(InputError):
    """One file cannot be used. Among many, it is skipped for this `reason`."""

    def __init__(self, name: object, reason: str = "", fix: str = fileio.AGAIN) -> None:
        super().__init__(f"Cannot read {name}: {reason}. {fix}")
        self.reason = reason


class File(NamedTuple):
    path: PurePosixPath
    """Within the folder or archive that was given."""
    size: int
    open: Callable[[], IO[bytes]]

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.path.name.lower().removesuffix(".gz")).suffix

    @property
    def stem(self) -> str:
        name = self.path.name
        return PurePosixPath(name[:-3] if name.lower().endswith(".gz") else name).stem

    def read(self) -> bytes:
        """Its bytes, decompressed if they are gzipped."""
        limits.check("file_bytes", self.size, self.path)
        try:
            with self.open() as file:
                raw = file.read(self.size)  # No more than was declared, whatever is in there.
            if raw.startswith(b"\x1f\x8b"):
                with gzip.open(io.BytesIO(raw)) as packed:
                    size = 0
                    while block := packed.read(1 << 20):
                        limits.check("file_bytes", size := size + len(block), self.path)
                raw = gzip.decompress(raw)
        except _DAMAGE as error:
            reason = getattr(error, "strerror", None) or "damaged or cut short"
            raise Unreadable(self.path, reason.lower()) from None
        return raw


def _inner(name: str) -> PurePosixPath:
    name = name.encode("utf-8", "surrogateescape").decode("utf-8", "replace")
    return PurePosixPath(unicodedata.normalize("NFC", name).replace("\\", "/"))


def _is_clutter(part: str) -> bool:
    return (part.startswith((".", "~$")) and part != "..") or part.lower() in _CLUTTER


def _is_data(path: PurePosixPath, notes: ImportNotes) -> bool:
    if path.is_absolute() or ".." in path.parts:
        notes.skip(path, "its path leads out of the archive")
        return False
    return bool(path.parts) and not any(map(_is_clutter, path.parts))


def _walk(root: Path, notes: ImportNotes) -> Iterator[File]:
    folders, seen = [(root, PurePosixPath())], set()
    while folders:
        folder, inner = folders.pop()
        if (real := folder.resolve()) in seen:
            notes.skip(inner, "a link to a folder that was read already")
            continue
        seen.add(real)
        with fileio.explained(folder), os.scandir(folder) as entries:
            for entry in entries:
                if _is_clutter(entry.name):
                    continue
                path = inner / _inner(entry.name)
                if entry.is_dir():
                    folders.append((Path(entry.path), path))
                elif entry.is_file():
                    yield File(path, entry.stat().st_size, partial(io.FileIO, entry.path))
                else:
                    notes.skip(path, "a broken link, or not a plain file")


def _zip_names(entries: list[zipfile.ZipInfo]) -> list[str]:
    """macOS writes UTF-8 without saying so, and Windows the machine's own code page."""
    raws = [None if e.flag_bits & _UTF8_FLAG else e.orig_filename.encode("cp437") for e in entries]
    joined = b"\n".join(filter(None, raws))
    encoding = charset.unicode_encoding(joined) or charset.legacy_encoding(joined, "cp850", "cp866")
    return [
        raw.decode(encoding, "replace") if raw else entry.filename
        for raw, entry in zip(raws, entries, strict=True)
    ]


def _unzip(archive: File, stack: ExitStack, notes: ImportNotes) -> Iterator[File]:
    raw = stack.enter_context(archive.open())
    raw.seek(max(0, archive.size - 200))
    _, found, record = raw.read().rpartition(b"PK\x06\x06")
    if found:  # The list of so many entries is itself large. macOS doubles their number.
        limits.check("files", int.from_bytes(record[28:36], "little") // 3, archive.path)
    try:
        zipped = stack.enter_context(zipfile.ZipFile(raw))
    except ValueError:
        raise Unreadable(archive.path, "its list of files is damaged") from None
    entries = zipped.infolist()
    for name, entry in zip(_zip_names(entries), entries, strict=True):
        if name.endswith(("/", "\\")) or not _is_data(path := _inner(name), notes):
            continue
        if entry.flag_bits & _ENCRYPTED_FLAG:
            raise Unreadable(archive.path, "it has a password", "Pack it again without one.")
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # Python unpacks the other methods without a bound on their size.
            fix = "Pack it again as an ordinary ZIP (Deflate), or give the unpacked folder."
            raise Unreadable(archive.path, "it uses an unusual compression", fix)
        if stat.S_ISLNK(entry.external_attr >> 16):
            notes.skip(path, "a link")
        else:
            yield File(path, entry.file_size, partial(zipped.open, entry))


def _untar(archive: File, notes: ImportNotes) -> Iterator[File]:
    """A compressed tar can only be read from front to back, so its files are held in memory."""
    held = 0
    with archive.open() as raw, tarfile.open(fileobj=raw) as tar:
        for member in tar:
            limits.check("bytes", held := held + member.size + 512, f"Unpacked, {archive.path}")
            if member.isdir() or not _is_data(path := _inner(member.name), notes):
                continue
            limits.check("file_bytes", member.size, path)
            if member.isfile() and (inside := tar.extractfile(member)):
                yield File(path, member.size, partial(io.BytesIO, inside.read()))
            else:
                notes.skip(path, "a link")


def is_archive(file: File) -> bool:
    return file.path.name.lower().endswith((".zip", *_TARS))


def _unpacked(archive: File, stack: ExitStack, notes: ImportNotes) -> Iterator[File]:
    limits.check("bytes", archive.size, archive.path)
    with fileio.explained(Path(archive.path)):
        if archive.suffix == ".zip":
            yield from _unzip(archive, stack, notes)
        else:
            yield from _untar(archive, notes)


def _given(source: Source) -> list[File | Path]:
    """Files, and the paths of folders."""
    if isinstance(source, Mapping):
        limits.check("bytes", sum(map(len, source.values())), "The upload")
        return [File(_inner(n), len(raw), partial(io.BytesIO, raw)) for n, raw in source.items()]
    found: list[File | Path] = []
    for name in [source] if isinstance(source, str | Path) else source:
        with fileio.explained(path := Path(os.path.expanduser(name))):  # noqa: PTH111 (never raises)
            if path.is_dir():
                found.append(path.resolve())
            elif path.is_file():
                found.append(File(_inner(path.name), path.stat().st_size, partial(io.FileIO, path)))
            else:
                raise InputError(f"There is no file or folder {path}. Check its spelling.")
    return found


def _title(given: File | Path) -> str:
    name = _inner(given.name).name if isinstance(given, Path) else given.stem
    return name.removesuffix(".tar") or "data"


@contextmanager
def gathered(source: Source, notes: ImportNotes) -> Iterator[tuple[str, list[File]]]:
    """A title, and the files in the order of their paths, without what systems hide there."""
    if not (given := _given(source)):
        raise InputError("No file was given. Choose a table, a folder or a ZIP.")
    holders = [item for item in given if isinstance(item, Path) or is_archive(item)]
    title = _title((holders or given)[0])
    if not holders and isinstance(first := given[0], File):  # Loose files, or an uploaded folder.
        table = next((f for f in given if isinstance(f, File) and f.suffix == ".csv"), first)
        title = first.path.parts[0] if len(first.path.parts) > 1 else _title(table)
    found: dict[PurePosixPath, File] = {}
    size = 0
    with ExitStack() as stack:
        for item in given:
            if isinstance(item, Path):
                inside = _walk(item, notes)
            elif is_archive(item):
                inside = _unpacked(item, stack, notes)
            else:
                inside = iter([item] if len(given) == 1 or _is_data(item.path, notes) else [])
            # cats.zip and dogs.zip stand for two folders.
            folder = _title(item) if len(holders) > 1 and item in holders else None
            for file in inside:
                path = folder / file.path if folder else file.path
                if path in found:
                    notes.skip(path, "a second file of the same name")
                    continue
                found[path] = file._replace(path=path)
                limits.check("files", len(found), title)
                limits.check("unpacked_bytes", size := size + file.size, title)
        if not found:
            raise InputError(f"{title} has no files, apart from hidden ones. Check what is in it.")
        yield title, sorted(found.values(), key=lambda file: file.path.parts)
