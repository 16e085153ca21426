"""The one reader of stored files. It checks a file's version, migrates it, and checks its shape.

A file that cannot be opened raises OSError, since callers often expect it to be absent.
A file that opens but cannot be used raises `StoredFileError`.
"""

import gzip
import json
import zipfile
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
from safetensors import SafetensorError, safe_open

from gdvm.errors import InputError
from gdvm.storage import migrations
from gdvm.storage.files import FORMAT, Arrays, Record
from gdvm.storage.shapes import convert

T = TypeVar("T")

_CUT_SHORT = "it is cut short or of another kind"


class StoredFileError(InputError):
    """A stored file cannot be used. The message names the file, the cause and the fix."""


class DamagedError(StoredFileError):
    """The file is damaged, so it may be made again."""


class NewerFormatError(StoredFileError):
    """A newer release wrote the file, so it must be left as it is."""


@dataclass(frozen=True)
class Format(Generic[T]):
    """One kind of stored file."""

    shape: type[T]
    """The type that its JSON is read as. `shapes.convert` lists those that are possible."""
    fix: str = "Delete it."
    """What to do about a damaged file, as a sentence for the user."""
    check: Callable[[T], object] = lambda _: None
    """Raises if the content has the right shape but makes no sense."""
    arrays: tuple[str, ...] = ()
    """The arrays that must come with the JSON."""
    version: int = FORMAT
    version_key: str = "format"
    migrate: Callable[[Record, int], Record] = migrations.unchanged
    """Takes a file's JSON and version, and returns the JSON as it would be written today."""

    def damaged(self, file: object, cause: str) -> DamagedError:
        return DamagedError(f"{file} is damaged: {cause.rstrip('.')}. {self.fix}")

    def read(self, path: Path, shown_as: str = "") -> T:
        """Read a JSON file, gzipped if it ends in .gz. Errors call it `shown_as`, if given."""
        raw, file = path.read_bytes(), shown_as or path
        try:
            return self.parse(gzip.decompress(raw) if path.suffix == ".gz" else raw, file)
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise self.damaged(file, _CUT_SHORT) from None

    def find(self, path: Path) -> T | None:
        """Like `read`, for a file that can be made again. None if it is absent or damaged."""
        try:
            return self.read(path)
        except (FileNotFoundError, DamagedError):
            return None

    def parse(self, text: str | bytes, file: object) -> T:
        """Read JSON text that was taken from `file`."""
        try:
            record = json.loads(text)
        except (ValueError, RecursionError):
            raise self.damaged(file, "it is not valid JSON") from None
        return self.validate(record if isinstance(record, dict) else {}, file)

    def validate(self, stored: Mapping[str, Any], file: object) -> T:
        """Check parsed JSON that was taken from `file`. The result leaves the version out."""
        record = dict(stored)
        version = record.pop(self.version_key, None)
        if type(version) is not int or version < 1:
            raise self.damaged(file, f"it has no {self.version_key} number")
        if version > self.version:
            raise NewerFormatError(f"{file} was written by a newer GDVM Lab. Upgrade to open it.")
        try:
            content: T = convert(self.migrate(record, version), self.shape)
            self.check(content)
        except ValueError as error:
            raise self.damaged(file, str(error)) from None
        except (ArithmeticError, AttributeError, LookupError, TypeError):
            raise self.damaged(file, "its entries do not fit together") from None
        return content

    def read_safetensors(self, path: Path, *, with_arrays: bool = True) -> tuple[Arrays, T]:
        """Read the arrays, and the JSON in the file's header."""
        try:
            with safe_open(path, framework="numpy") as file:
                content = self.parse((file.metadata() or {}).get("gdvm", ""), path)
                names = file.keys() if with_arrays else []
                arrays = {name: file.get_tensor(name) for name in names}
        except SafetensorError:
            raise self.damaged(path, _CUT_SHORT) from None
        return self._complete(arrays, path), content

    def read_npz(self, path: Path, wanted: Callable[[str], bool], shown_as: str = "") -> Arrays:
        """Read the arrays whose names are `wanted`. Nothing is unpickled."""
        with path.open("rb") as raw:
            try:
                with np.lib.npyio.NpzFile(raw, allow_pickle=False) as file:
                    arrays = {name: file[name] for name in file if wanted(name)}
            except (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error):
                raise self.damaged(shown_as or path, _CUT_SHORT) from None
        return self._complete(arrays, shown_as or path)

    def _complete(self, arrays: Arrays, file: object) -> Arrays:
        if missing := [name for name in self.arrays if name not in arrays]:
            raise self.damaged(file, f"the array {missing[0]} is missing")
        return arrays
