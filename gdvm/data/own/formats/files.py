"""List the files in a user's paths, uploads and archives, without unpacking any to disk."""

import gzip
import io
import lzma
import os
import re
import stat
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from gdvm.data import charset, fileio
from gdvm.data.own import limits
from gdvm.data.own.formats import kinds
from gdvm.data.own.import_notes import ImportNotes
from gdvm.errors import InputError

Source = Path | str | Sequence[Path] | Mapping[str, bytes]
"""A path, several paths, or the contents of uploads by their names."""

_SYSTEM_FILES = {"__macosx", "thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r", "@eadir"}
_DAMAGE_ERRORS = (
    OSError,
    EOFError,
    zlib.error,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
    NotImplementedError,
)
_UTF8_FLAG, _ENCRYPTED_FLAG = 0x800, 0x1
_ZIP_CODE_PAGES = ("cp850", "cp866")
# Python keeps the bytes of a name that is not UTF-8 as these surrogates.
_UNDECODED = re.compile("[\udc80-\udcff]")


class Unreadable(InputError):
    """A file cannot be used. If it is one of many, it is skipped for this `reason`."""

    def __init__(self, name: object, reason: str = "", fix: str = fileio.AGAIN) -> None:
        super().__init__(f"Cannot read {name}: {reason}. {fix}")
        self.reason = reason


class File(NamedTuple):
    path: PurePosixPath
    """The path within the folder or archive that was given."""
    size: int
    open: Callable[[], IO[bytes]]

    @classmethod
    def of(cls, path: PurePosixPath, raw: bytes) -> "File":
        return cls(path, len(raw), partial(io.BytesIO, raw))

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.path.name.lower().removesuffix(".gz")).suffix

    @property
    def stem(self) -> str:
        name = self.path.name
        return PurePosixPath(name[:-3] if name.lower().endswith(".gz") else name).stem

    @contextmanager
    def reading(self) -> Iterator[IO[bytes]]:
        """Open the file. If it turns out to be damaged, raise `Unreadable`."""
        try:
            with self.open() as file:
                yield file
        except _DAMAGE_ERRORS as error:
            reason = getattr(error, "strerror", None) or "damaged or cut short"
            raise Unreadable(self.path, reason.lower()) from None

    def read(self) -> bytes:
        """Read the file's bytes, and decompress them if they are gzipped."""
        limits.check("file_bytes", self.size, self.path)
        with self.reading() as file:
            raw = file.read(self.size)  # No more than was declared, whatever is in there.
            if raw.startswith(b"\x1f\x8b"):
                with gzip.open(io.BytesIO(raw)) as packed:
                    size = 0
                    while block := packed.read(1 << 20):
                        limits.check("file_bytes", size := size + len(block), self.path)
                raw = gzip.decompress(raw)
        return raw


@dataclass
class _Context:
    """The state that is shared while folders and archives are listed."""

    notes: ImportNotes
    encoding: str | None
    stack: ExitStack
    """Keeps the archives open while their files are read."""
    lists_all: bool = False
    """Whether hidden files are listed too, each file only for as long as it is the latest."""
    has_warned: bool = False

    def paths(
        self, names: Sequence[str], where: object, code_pages: Sequence[str] = ("cp1252",)
    ) -> list[PurePosixPath]:
        """Turn names into paths. Names that are not UTF-8 are decoded together, in one encoding."""
        if undecoded := [name.replace("\n", " ") for name in names if _UNDECODED.search(name)]:
            raw = "\n".join(undecoded).replace("\r", " ").encode("utf-8", "surrogateescape")
            text = charset.opened(raw, f"A name in {where}", self.encoding, self._warn, code_pages)
            decoded = iter(text.read().split("\n"))
            names = [next(decoded, "?") if _UNDECODED.search(name) else name for name in names]
        return [PurePosixPath(unicodedata.normalize("NFC", n).replace("\\", "/")) for n in names]

    def path(self, name: str, where: object = "the path") -> PurePosixPath:
        return self.paths([name], where)[0]

    def _warn(self, warning: str) -> None:
        if not self.has_warned:
            self.notes.warnings.append(warning)
        self.has_warned = True


def _is_system_file(part: str) -> bool:
    return (part.startswith((".", "~$")) and part != "..") or part.lower() in _SYSTEM_FILES


def _is_data(path: PurePosixPath, context: _Context) -> bool:
    if context.lists_all:
        return True
    if path.is_absolute() or ".." in path.parts:
        context.notes.skip(path, "its path leads out of the archive")
        return False
    return bool(path.parts) and not any(map(_is_system_file, path.parts))


def _walk(root: Path, context: _Context) -> Iterator[File]:
    notes = context.notes
    folders, seen = [(root, PurePosixPath())], set()
    while folders:
        folder, inner = folders.pop()
        if (real := folder.resolve()) in seen:
            notes.skip(inner, "a link to a folder that was read already")
            continue
        seen.add(real)
        with fileio.explaining_errors(folder), os.scandir(folder) as entries:
            for entry in entries:
                if _is_system_file(entry.name) and not context.lists_all:
                    continue
                path = inner / context.path(entry.name, "the folder")
                if entry.is_dir():
                    folders.append((Path(entry.path), path))
                elif entry.is_file():
                    yield File(path, entry.stat().st_size, partial(io.FileIO, entry.path))
                else:
                    notes.skip(path, "a broken link, or not a plain file")


def _zip_name(entry: zipfile.ZipInfo) -> str:
    """An entry's name. macOS writes UTF-8 without the flag, and Windows its own code page."""
    if entry.flag_bits & _UTF8_FLAG:
        return entry.filename
    return entry.orig_filename.encode("cp437").decode("utf-8", "surrogateescape")


def _refusal(entry: zipfile.ZipInfo) -> tuple[str, str] | None:
    """Why the entry cannot be unpacked, and the fix."""
    if entry.flag_bits & _ENCRYPTED_FLAG:
        return "it has a password", "Pack it again without one."
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # Python unpacks the other methods without a bound on their size.
        fix = "Pack it again as an ordinary ZIP (Deflate), or give the unpacked folder."
        return "it uses an unusual compression", fix
    return None


def _unzip(archive: File, context: _Context) -> Iterator[File]:
    notes, stack = context.notes, context.stack
    raw = stack.enter_context(archive.open())
    raw.seek(max(0, archive.size - 200))
    _, is_zip64, record = raw.read().rpartition(b"PK\x06\x06")
    if is_zip64:  # The list of so many entries is itself large. macOS doubles their number.
        limits.check("files", int.from_bytes(record[28:36], "little") // 3, archive.path)
    try:
        zipped = stack.enter_context(zipfile.ZipFile(raw))
    except ValueError:
        raise Unreadable(archive.path, "its list of files is damaged") from None
    entries = zipped.infolist()
    names = list(map(_zip_name, entries))
    paths = context.paths(names, archive.path, _ZIP_CODE_PAGES)
    for name, path, entry in zip(names, paths, entries, strict=True):
        if name.endswith(("/", "\\")) or not _is_data(path, context):
            continue
        if refusal := _refusal(entry):
            if not context.lists_all:
                raise Unreadable(archive.path, *refusal)
            notes.skip(f"{archive.path}/{path}", ". ".join(refusal))
        elif stat.S_ISLNK(entry.external_attr >> 16):
            notes.skip(path, "a link")
        else:
            yield File(path, entry.file_size, partial(zipped.open, entry))


def _open_member(tar: tarfile.TarFile, member: tarfile.TarInfo) -> IO[bytes]:
    return tar.extractfile(member) or io.BytesIO()


def _untar(archive: File, context: _Context) -> Iterator[File]:
    """List a tar's files. They are held in memory, since a compressed tar cannot seek."""
    bytes_held, notes = 0, context.notes
    with archive.open() as raw, tarfile.open(fileobj=raw) as tar:
        for member in tar:
            if not context.lists_all:
                bytes_held += member.size + 512
                limits.check("bytes", bytes_held, f"Unpacked, {archive.path}")
            if member.isdir():
                continue
            path = context.path(member.name, archive.path)
            if not _is_data(path, context):
                continue
            if not member.isfile():
                notes.skip(path, "a link")
            elif context.lists_all:
                yield File(path, member.size, partial(_open_member, tar, member))
            else:
                limits.check("file_bytes", member.size, path)
                yield File.of(path, _open_member(tar, member).read())


def is_archive(file: File) -> bool:
    return file.path.name.lower().endswith((*kinds.ZIPS, *kinds.TARS))


def _is_archive_by_content(file: File) -> bool:
    """Whether the file is a ZIP in spite of its name, such as a download without its suffix."""
    if file.suffix in (*kinds.IMAGES, *kinds.BY_SUFFIX, ".npz"):
        return False
    with suppress(OSError), file.open() as raw:
        return raw.read(4) == kinds.ZIP_START and kinds.of_zip(raw) == kinds.ARCHIVE
    return False


def _unpacked(archive: File, context: _Context) -> Iterator[File]:
    if not context.lists_all:
        limits.check("bytes", archive.size, archive.path)
    with fileio.explaining_errors(Path(archive.path)):
        is_tar = archive.path.name.lower().endswith(kinds.TARS)
        yield from (_untar if is_tar else _unzip)(archive, context)


def _files_and_folders(source: Source, context: _Context) -> list[File | Path]:
    """The files that the source names, and the paths of the folders that it names."""
    if isinstance(source, Mapping):
        limits.check("bytes", sum(map(len, source.values())), "The upload")
        return [File.of(context.path(name), raw) for name, raw in source.items()]
    items: list[File | Path] = []
    for name in [source] if isinstance(source, str | Path) else source:
        with fileio.explaining_errors(path := Path(os.path.expanduser(name))):  # noqa: PTH111 (never raises)
            if path.is_dir():
                items.append(path.resolve())
            elif path.is_file():
                size = path.stat().st_size
                items.append(File(context.path(path.name), size, partial(io.FileIO, path)))
            else:
                raise InputError(f"There is no file or folder {path}. Check its spelling.")
    return items


def _title(given: File | Path, context: _Context) -> str:
    name = context.path(given.name).name if isinstance(given, Path) else given.stem
    return name.removesuffix(".tar") or "data"


def _as_folder(given: File | Path, context: _Context) -> str:
    """The folder that an archive stands for: "cats" for cats.zip and for cats-samples.zip.

    Teachable Machine exports the second form.
    """
    return _title(given, context).removesuffix("-samples") or "samples"


def _inner_archives(files: Sequence[File]) -> list[File]:
    """The archives that hold the data.

    An archive beside loose images, or a single one beside a table, is taken to be a backup.
    """
    archives = list(filter(is_archive, files))
    suffixes = {file.suffix for file in files}
    has_table = not suffixes.isdisjoint(kinds.TABLES)
    return archives if suffixes.isdisjoint(kinds.IMAGES) and len(archives) > has_table else []


@contextmanager
def open_files(
    source: Source, notes: ImportNotes, encoding: str | None = None
) -> Iterator[tuple[str, list[File]]]:
    """Yield a title and the source's files, sorted by path, without hidden and system files."""
    with ExitStack() as stack:
        context = _Context(notes, encoding, stack)
        if not (given := _files_and_folders(source, context)):
            raise InputError("No file was given. Choose a table, a folder or a ZIP.")
        containers = [item for item in given if isinstance(item, Path) or is_archive(item)]
        if not containers and len(given) == 1 and isinstance(given[0], File):
            containers = given[:1] if _is_archive_by_content(given[0]) else []
        loose = [item for item in given if isinstance(item, File) and item not in containers]
        first = (containers or [file for file in loose if file.suffix == ".csv"] or loose)[0]
        title = _title(first, context)
        if isinstance(given[0], File) and len(given[0].path.parts) > 1:  # An uploaded folder.
            title = given[0].path.parts[0]
        by_path: dict[PurePosixPath, File] = {}
        size = 0

        def add(files: Iterable[File], folder: PurePosixPath | None = None) -> None:
            nonlocal size
            for file in files:
                path = folder / file.path if folder else file.path
                if path in by_path:
                    notes.lose(path, "a second file of the same name")
                    continue
                by_path[path] = file._replace(path=path)
                limits.check("files", len(by_path), title)
                limits.check("unpacked_bytes", size := size + file.size, title)

        add(file for file in loose if len(given) == 1 or _is_data(file.path, context))
        for item in containers:
            inside = _walk(item, context) if isinstance(item, Path) else _unpacked(item, context)
            add(inside, PurePosixPath(_as_folder(item, context)) if len(containers) > 1 else None)
        bytes_held = 0
        for archive in _inner_archives(list(by_path.values())):  # One level deep, and no more.
            del by_path[archive.path]
            folder = archive.path.with_name(_as_folder(archive, context))
            if not isinstance(given[0], Path):  # Seeking within another archive would be slow.
                limits.check("bytes", bytes_held := bytes_held + archive.size, f"Unpacked, {title}")
                archive = File.of(archive.path, archive.read())
            add(_unpacked(archive, context), folder)
        if not by_path:
            raise InputError(f"{title} has no files, apart from hidden ones. Check what is in it.")
        if all(map(is_archive, by_path.values())):
            raise InputError(
                f"{min(by_path)} is an archive too deep within others: the limit is one level of "
                "nested archives. Unpack the outer one first."
            )
        yield title, sorted(by_path.values(), key=lambda file: file.path.parts)


def files_in(file: File, notes: ImportNotes, depth: int = 2) -> Iterator[File]:
    """Yield the file itself, or every file in it if it is an archive. A faulty one is skipped."""
    if not (depth and is_archive(file)):
        yield file
        return
    is_empty = True
    with ExitStack() as stack:
        try:
            for inner in _unpacked(file, _Context(notes, None, stack, lists_all=True)):
                is_empty, path = False, PurePosixPath(f"{file.path}/{inner.path}")
                yield from files_in(inner._replace(path=path), notes, depth - 1)
        except InputError as error:
            notes.skip(file.path, str(error))
        else:
            if is_empty:
                notes.skip(file.path, "an archive with no file that can be read")


def every_file(source: Source, notes: ImportNotes) -> Iterator[File]:
    """Yield every file. Unlike `open_files`, this lists hidden ones and opens all archives.

    A file can be read only until the next is asked for.
    """
    context = _Context(notes, None, ExitStack(), lists_all=True)
    for item in _files_and_folders(source, context):
        given = [item] if isinstance(item, File) else _walk(item, context)
        for file in sorted(given, key=lambda file: file.path):
            yield from files_in(file, notes)
