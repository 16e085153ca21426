"""Collect the guesses, warnings and omissions that the user is told about after an import."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple


class Omitted(NamedTuple):
    name: str
    reason: str


@dataclass
class ImportNotes:
    info: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    skipped: list[Omitted] = field(default_factory=list)
    """Files and rows."""
    left_out: list[Omitted] = field(default_factory=list)
    """Columns."""

    def skip(self, name: object, reason: str) -> None:
        self.skipped.append(Omitted(str(name), reason))

    def add(self, other: "ImportNotes") -> None:
        for name, entries in vars(other).items():
            getattr(self, name).extend(entries)


def listed(names: Iterable[object], most: int = 5) -> str:
    """The first few, in quotes."""
    texts = list(map(str, names))
    shown = ", ".join(repr(text if len(text) <= 40 else f"{text[:39]}…") for text in texts[:most])
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most:,} more"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
