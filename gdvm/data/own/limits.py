"""Size limits for a user's data. Each is checked before memory is set aside for the data."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from gdvm.errors import InputError


def _size(count: int) -> str:
    return f"{count / 1e9:g} GB" if count >= 1e9 else f"{count / 1e6:g} MB"


class Limits(NamedTuple):
    bytes: int = 2 * 10**9
    """The size of an archive, or of everything that is uploaded at once."""
    unpacked_bytes: int = 8 * 10**9
    """The unpacked size of all files together. Images are read one at a time."""
    file_bytes: int = 500 * 10**6
    """The uncompressed size of one table or image."""
    files: int = 150_000
    pixels: int = 120 * 10**6
    """The number of pixels in one image."""
    rows: int = 10**6
    columns: int = 20_000
    cells: int = 100 * 10**6
    classes: int = 1000

    def sentence(self) -> str:
        return (
            f"Up to {_size(self.bytes)} in an upload. Unpacked, it may have "
            f"{_size(self.unpacked_bytes)}, of which {_size(self.file_bytes)} in one table, "
            f"{self.files:,} images of {self.pixels / 1e6:g} megapixels, {self.rows:,} rows, "
            f"{self.columns:,} columns, {self.cells / 1e6:g} million cells, "
            f"{self.classes:,} classes and one level of nested archives."
        )


LIMITS = Limits()
STUDENT_LIMITS = Limits(
    bytes=200 * 10**6,
    unpacked_bytes=500 * 10**6,
    file_bytes=50 * 10**6,
    files=20_000,
    pixels=52 * 10**6,
    rows=200_000,
    cells=20 * 10**6,
)
"""The limits on a shared server, where a small upload must not unpack to a large one."""

_in_force: ContextVar[Limits] = ContextVar("limits", default=LIMITS)
current = _in_force.get

_USE_PART = "Use a part of the data."
_UNITS_AND_FIXES = {
    "bytes": ("bytes", "Make the images smaller, or use a part of the data."),
    "unpacked_bytes": ("bytes unpacked", "Make the images smaller, or use a part of the data."),
    "file_bytes": ("bytes", _USE_PART),
    "files": ("files", _USE_PART),
    "pixels": ("pixels", "Save it smaller."),
    "rows": ("rows", "Use a sample of them."),
    "columns": ("columns", "Keep only those that matter."),
    "cells": ("cells", "Use fewer rows or columns."),
    "classes": ("classes", "Check the labels, or merge rare classes."),
}


@contextmanager
def within(limits: Limits) -> Iterator[None]:
    """Apply these limits to everything that is read inside the block."""
    token = _in_force.set(limits)
    try:
        yield
    finally:
        _in_force.reset(token)


def check(limit: str, count: int, where: object) -> None:
    """Raise an `InputError` if `count` exceeds the limit with the name `limit`."""
    if count > (maximum := getattr(current(), limit)):
        unit, fix = _UNITS_AND_FIXES[limit]
        raise InputError(
            f"{where} has {count:,} {unit} or more, and the limit is {maximum:,}. {fix}"
        )


def check_table(rows: int, columns: int, where: object) -> None:
    check("rows", rows, where)
    check("columns", columns, where)
    check("cells", rows * columns, where)


def most_rows(columns: int) -> int:
    return min(current().rows, current().cells // columns)
