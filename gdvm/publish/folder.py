"""A site's folder. Its files are named for their content, and index.html is written last.

So a browser's cache cannot mix two versions, and a build that stops leaves the earlier site whole.
"""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypedDict

from gdvm.errors import InputError
from gdvm.storage import files
from gdvm.storage.reader import Format
from gdvm.views import replay, wire

MARK = "gdvm-site.json"
DATA = "json.gz"

_OURS = re.compile(r"[a-z]+-[0-9a-f]{16}\.[a-z.]+|\.[0-9a-f]{12}\.partial")


class _Mark(TypedDict):
    """It holds only its format number."""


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
    """Raises InputError unless the folder is new, is empty apart from dot files, or is a site."""

    def __init__(self, root: Path) -> None:
        self.root, self._files = root.absolute(), root.absolute() / "files"
        self._used: set[str] = set()
        with writing(root):
            if (root / MARK).exists():
                _MARK.read(root / MARK)
            elif root.exists() and any(not path.name.startswith(".") for path in root.iterdir()):
                raise InputError(
                    f"{root} holds other files, and is not a site that gdvm publish wrote. "
                    f"Name a new or empty folder, such as {root / 'course'}."
                )

    def claim(self) -> None:
        """Mark it as a site, so that a build which stops can go on in it."""
        with writing(self.root):
            files.write_record(self.root / MARK, {})

    def reserve(self, name: str) -> Path:
        """Where a file of the site belongs that the caller writes, if it is not there yet."""
        self._used.add(name)
        return self._files / name

    def add(self, kind: str, content: bytes, suffix: str) -> str:
        """Write a file, and return its name."""
        path = self.reserve(f"{kind}-{hashlib.sha256(content).hexdigest()[:16]}.{suffix}")
        with writing(self.root):
            if not path.is_file() or path.read_bytes() != content:
                files.write_bytes(path, content)
        return path.name

    def add_json(self, kind: str, content: wire.Json) -> str:
        return self.add(kind, replay.compressed(content), DATA)

    def finish(self, page: str) -> int:
        """Switch to the new site, and remove what only earlier ones used. Returns its bytes."""
        with writing(self.root):
            files.write_bytes(self.root / "index.html", page.encode())
            for path in self._files.iterdir():
                if _OURS.fullmatch(path.name) and path.name not in self._used:
                    path.unlink()
            used = [self.root / "index.html", *(self._files / name for name in self._used)]
            return sum(path.stat().st_size for path in used)
