"""Collect the guesses, warnings and omissions that the user is told about after an import."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from gdvm.data import charset
from gdvm.errors import InputError


class Omitted(NamedTuple):
    """A file, row or column that is not used, and the reason."""

    name: str
    reason: str


@dataclass
class ImportNotes:
    info: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    skipped: list[Omitted] = field(default_factory=list)
    """The files and rows that were skipped."""
    left_out: list[Omitted] = field(default_factory=list)
    """The columns that were left out."""
    lost: list[tuple[str, ...]] = field(default_factory=list)
    """The classes of each skipped example, as far as they are known."""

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


def listed(names: Iterable[object], limit: int = 5) -> str:
    """Quote the first few names and count the rest, as in "'a', 'b' and 3 more"."""
    texts = list(map(str, names))
    shown = ", ".join(repr(text if len(text) <= 40 else f"{text[:39]}…") for text in texts[:limit])
    return shown if len(texts) <= limit else f"{shown} and {len(texts) - limit:,} more"


def counted(count: int, noun: str) -> str:
    """A count with its noun, as in "1 row" or "1,200 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
