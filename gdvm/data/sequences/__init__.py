"""Read files of labelled sequences for score spaces: .ts time series, and strings of symbols."""

import gzip
import zlib
from dataclasses import replace
from pathlib import Path

from gdvm.data import fileio
from gdvm.data.sequences import symbols, ts
from gdvm.data.sequences.labelled import Sequences
from gdvm.errors import InputError

__all__ = ["Sequences", "read", "recognises"]

_PEEK = 1 << 20


def recognises(path: Path, encoding: str | None = None) -> bool:
    """Whether this is a file of sequences, by its start. Other readers explain any other file."""
    if not path.is_file():
        return False
    if _named_ts(path):
        return True
    try:
        with path.open("rb") as file:
            zipped = file.peek(2).startswith(b"\x1f\x8b")
            raw = (gzip.GzipFile(fileobj=file) if zipped else file).read(_PEEK)
        lines = fileio.lines(raw, path, encoding, warn=lambda _: None)
    except (OSError, EOFError, zlib.error, InputError):
        return False
    if len(raw) == _PEEK:
        lines.pop()
    return ts.recognises(lines) or symbols.layout(lines) is not None


def read(path: Path, label: str | None = None, encoding: str | None = None) -> Sequences:
    """Read sequences. For strings, `label` names the class column, by heading or number from 1."""
    warnings: list[str] = []
    lines = fileio.lines(fileio.content(path), path, encoding, warnings.append)
    if _named_ts(path) or ts.recognises(lines):
        if label is not None:
            raise InputError(f"{path} ends each line with its class. Leave out --label.")
        return replace(ts.read(lines, path), warnings=tuple(warnings))
    if layout := symbols.layout(lines):
        return replace(symbols.read(layout, path, label), warnings=tuple(warnings))
    raise InputError(
        f"{path} is neither a .ts file nor labelled strings. Put a class and a string of at "
        "least six symbols on each line, as in `EI,CCAGCTGCA`."
    )


def _named_ts(path: Path) -> bool:
    return path.name.lower().removesuffix(".gz").endswith(".ts")
