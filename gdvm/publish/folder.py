"""A site's folder. Its files are named for their content, and index.html is written last.

So a browser's cache cannot mix two versions, and a build that stops leaves the earlier site whole.
"""

import hashlib
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NotRequired, TypedDict

from filelock import FileLock, Timeout

from gdvm.errors import InputError
from gdvm.storage import files
from gdvm.storage.reader import Format
from gdvm.views import replay, wire

MARK = "gdvm-site.json"
DATA = "json.gz"

_LOCK = ".gdvm-site.lock"
_OUR_FILE_NAME = re.compile(r"[a-z]+-[0-9a-f]{16}\.[a-z.]+|\.[0-9a-f]{12}\.partial")


class _Mark(TypedDict):
    rounding: NotRequired[str]
    id: NotRequired[str]


_MARK = Format(_Mark, "Publish into an empty folder.")


@contextmanager
def writing(root: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"Cannot write the site to {root}: {error.strerror or error}. "
            "Fix that and try again, or name another folder."
        ) from None


class SiteFolder:
    """The folder to publish into. It must be new, empty apart from dot files, or a site."""

    def __init__(self, root: Path) -> None:
        self.root, self._files = root.absolute(), root.absolute() / "files"
        self._used: set[str] = set()
        self.rounding = ""
        """A name for how the machine that trained the site's arms rounds."""
        self.id = secrets.token_hex(8)
        """Students' browsers keep their work under this name, so it stays as long as the mark."""
        self._inspect()

    def _inspect(self) -> None:
        """Read the folder's mark, and refuse a folder that holds something else."""
        with writing(root := self.root):
            if (root / MARK).exists():
                mark = _MARK.read(root / MARK)
                self.rounding, self.id = mark.get("rounding", ""), mark.get("id", self.id)
            elif root.exists() and any(not path.name.startswith(".") for path in root.iterdir()):
                raise InputError(
                    f"{root} holds other files, and is not a site that gdvm publish wrote. "
                    f"Name a new or empty folder, such as {root / 'course'}."
                )

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other builds out, since each ends by removing the files that it does not use."""
        lock = FileLock(self.root / _LOCK, timeout=0)
        with writing(self.root):
            self.root.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire()
            except Timeout:
                raise InputError(
                    f"Another gdvm publish is writing to {self.root}. "
                    "Wait for its end, or name another folder."
                ) from None
        try:
            self._inspect()  # Another build may have ended since the folder was first read.
            yield
        finally:
            lock.release()

    def claim(self) -> None:
        """Mark the folder as a site, so that an interrupted build can continue in it."""
        with writing(self.root):
            files.write_record(self.root / MARK, {"rounding": self.rounding, "id": self.id})

    def path(self, name: str) -> Path:
        return self._files / name

    def keep(self, name: str) -> str:
        """Count the file as a part of the new site, and return its name."""
        self._used.add(name)
        return name

    def add(self, kind: str, content: bytes, suffix: str) -> str:
        """Write a file, and return its name."""
        path = self.path(f"{kind}-{hashlib.sha256(content).hexdigest()[:16]}.{suffix}")
        with writing(self.root):
            if not path.is_file() or path.read_bytes() != content:
                files.write_bytes(path, content)
        return self.keep(path.name)

    def add_json(self, kind: str, content: wire.Json) -> str:
        return self.add(kind, replay.compressed(content), DATA)

    def finish(self, page: str) -> int:
        """Switch to the new site, and remove what only earlier ones used. Returns its size."""
        with writing(self.root):
            files.write_bytes(self.root / "index.html", page.encode())
            for path in self._files.iterdir():
                if _OUR_FILE_NAME.fullmatch(path.name) and path.name not in self._used:
                    path.unlink()
            used = [self.root / "index.html", *(self._files / name for name in self._used)]
            return sum(path.stat().st_size for path in used)
