"""Find a data set's files on this machine, and tell the user how to get the missing ones."""

import hashlib
import os
from pathlib import Path
from typing import NamedTuple

from gdvm.data import fileio
from gdvm.errors import InputError
from gdvm.paths import home


def roots() -> list[Path]:
    """The folders to look in, in order. Only the last is ever written to."""
    first = [Path(chosen).expanduser()] if (chosen := os.environ.get("GDVM_DATA")) else []
    return [*first, home() / "data"]


class SourceFile(NamedTuple):
    name: str
    url: str | None = None
    checksum: str | None = None
    """"md5:…" or "sha256:…". For a gzipped file that is no archive, it covers the unpacked bytes.
    """
    others: tuple[str, ...] = ()
    """Files or folders that are accepted instead, such as the unpacked archive."""

    def matches(self, path: Path) -> bool:
        """Whether the file at `path` has this one's checksum, if there is one."""
        if not self.checksum or path.is_dir():
            return True
        algorithm, expected = self.checksum.split(":")
        if ".tar." not in self.name:
            digest = hashlib.new(algorithm, fileio.content(path), usedforsecurity=False)
            return digest.hexdigest() == expected
        with fileio.explaining_errors(path), path.open("rb") as file:
            return hashlib.file_digest(file, algorithm).hexdigest() == expected


class PublishedSource(NamedTuple):
    folder: str
    files: tuple[SourceFile, ...]
    origin: str = ""
    """How to get the files that have no URL."""
    exact: bool = False
    """Whether to compare checksums at every load. False for text, which users may save again."""

    @property
    def destination(self) -> Path:
        return roots()[-1] / self.folder

    def find(self, file: SourceFile) -> Path | None:
        names = (file.name, *file.others)
        places = (root / self.folder / name for root in roots() for name in names)
        # Unlike Path.exists, this does not raise at a folder that may not be read.
        return next(filter(os.path.exists, places), None)

    def missing(self) -> list[SourceFile]:
        return [file for file in self.files if self.find(file) is None]

    def by_hand(self) -> str:
        """Tell the user which files to put where."""
        missing = self.missing()
        places = " or ".join(str(root / self.folder) for root in roots())
        # A page shows this on one line, where the bullets and brackets keep the parts apart.
        listed = (f" • {file.name}" + (f" from {file.url}" if file.url else "") for file in missing)
        origin = (
            [f"({self.origin})"] if self.origin and not all(file.url for file in missing) else []
        )
        return "\n".join([f"put in {places}:", *listed, *origin])

    def check(self, name: str) -> None:
        for file, path in zip(self.files, self.paths(name), strict=True):
            if self.exact and not file.matches(path):
                raise InputError(
                    f"{path} is not the file that {name} needs: its checksum differs. "
                    f"Remove it and run `gdvm fetch {name}`."
                )

    def check_obtainable(self, name: str) -> None:
        if not all(file.url for file in self.missing()):
            raise InputError(
                f"{name} is not here, and `gdvm fetch {name}` has no address for it. "
                f"By hand, {self.by_hand()}"
            )

    def paths(self, name: str) -> list[Path]:
        """The path of each file. `name` is the data set's, for the message if one is missing."""
        present = [path for file in self.files if (path := self.find(file))]
        if len(present) == len(self.files):
            return present
        self.check_obtainable(name)
        raise InputError(f"{name} is not here yet. Run `gdvm fetch {name}`, or {self.by_hand()}")
