"""Each owner's file in a stored data set: their own title for it, and their import's warnings."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gdvm.errors import InputError
from gdvm.storage import files
from gdvm.storage.reader import Format


class OwnerNotes(NamedTuple):
    title: str = ""
    """Empty if the owner has not renamed the data."""
    warnings: tuple[str, ...] = ()


_FORMAT = Format(OwnerNotes)


def path(folder: Path, owner: str) -> Path:
    return folder / "owners" / hashlib.sha256(owner.encode()).hexdigest()[:24]


def read(file: Path) -> OwnerNotes:
    """The notes in an owner's file. An empty or unreadable file still marks its owner."""
    with suppress(OSError, InputError):
        return _FORMAT.read(file)
    return OwnerNotes()


def write(file: Path, notes: OwnerNotes) -> None:
    files.write_record(file, notes._asdict())


def shared_title(folder: Path) -> str:
    """The title that all owners gave, or "" if they differ, so that none sees another's."""
    titles = (read(file).title for file in folder.glob("owners/[!.]*"))
    first = next(titles, "")
    return first if first and all(title == first for title in titles) else ""
