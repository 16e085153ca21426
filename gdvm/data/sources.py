"""A data set's files: where they are looked for, and what to say when they are not there."""

import os
from pathlib import Path
from typing import NamedTuple

from gdvm.errors import InputError
from gdvm.paths import home


def roots() -> list[Path]:
    """The folders to look in, in order. Only the last is ever written to."""
    first = [Path(chosen).expanduser()] if (chosen := os.environ.get("GDVM_DATA")) else []
    return [*first, home() / "data"]


class File(NamedTuple):
    name: str
    url: str | None = None
    md5: str | None = None
    """For a name that ends in .gz but not .tar.gz, of the decompressed bytes."""
    others: tuple[str, ...] = ()
    """Files or folders that do instead, such as the archive unpacked."""


class Source(NamedTuple):
    folder: str
    files: tuple[File, ...]
    origin: str = ""
    """Says how to get the files that have no address."""

    @property
    def destination(self) -> Path:
        return roots()[-1] / self.folder

    def find(self, file: File) -> Path | None:
        names = (file.name, *file.others)
        places = (root / self.folder / name for root in roots() for name in names)
        # Unlike Path.exists, this does not raise at a folder that may not be read.
        return next(filter(os.path.exists, places), None)

    def missing(self) -> list[File]:
        return [file for file in self.files if self.find(file) is None]

    def by_hand(self) -> str:
        """Which files to put where."""
        missing = self.missing()
        places = " or ".join(str(root / self.folder) for root in roots())
        listed = (f"  {file.name}" + (f" from {file.url}" if file.url else "") for file in missing)
        origin = [self.origin] if self.origin and not all(file.url for file in missing) else []
        return "\n".join([f"put in {places}:", *listed, *origin])

    def paths(self, name: str) -> list[Path]:
        """Where each file is, for the data set of that name."""
        found = [path for file in self.files if (path := self.find(file))]
        if len(found) == len(self.files):
            return found
        if all(file.url for file in self.missing()):
            raise InputError(
                f"{name} is not here yet. Run `gdvm fetch {name}`, or {self.by_hand()}"
            )
        raise InputError(
            f"{name} is not here, and `gdvm fetch {name}` has no address for it. "
            f"By hand, {self.by_hand()}"
        )
