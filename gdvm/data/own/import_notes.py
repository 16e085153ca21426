"""Collect the guesses, warnings and omissions that the user is told about after an import."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from gdvm.data import charset
from gdvm.errors import InputError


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
    lost: list[tuple[str, ...]] = field(default_factory=list)
    """For each example that was skipped: its classes, as far as they are known."""

    def skip(self, name: object, reason: str) -> None:
        self.skipped.append(Omitted(str(name), reason))

    def lose(self, name: object, reason: str, classes: Iterable[str] = ()) -> None:
        """Skip a file or a row that was meant as an example."""
        self.skip(name, reason)
        self.lost.append(tuple(classes))

    @contextmanager
    def explaining_errors(self) -> Iterator[None]:
        """Add any doubt about the encoding to a refusal, since misread names often cause it."""
        try:
            yield
        except InputError as error:
            doubts = [warning for warning in self.warnings if charset.NOT_UNICODE in warning]
            error.args = (" ".join([str(error), *doubts[:1]]),)
            raise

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
