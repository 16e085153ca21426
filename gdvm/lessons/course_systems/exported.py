"""A course system's exported gradebook: its students, its columns, and edits to single cells.

The system must import the file again, so an edit leaves every other character as it was.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from gdvm.data import charset, fileio
from gdvm.data.own.formats import kinds
from gdvm.errors import InputError


class System(NamedTuple):
    title: str
    headings: tuple[str, ...]
    """The headings by which its export is known, in small letters."""


CANVAS = System("Canvas", ("id", "section"))
BLACKBOARD = System("Blackboard", ("last name", "first name", "username"))
MOODLE_WORKSHEET = System("Moodle", ("identifier", "grade", "maximum grade"))
MOODLE = System("Moodle", ("first name", "email address"))
_MOODLE_BY_NUMBER = System("Moodle", ("first name", "id number"))

_NAMES = ("student", "full name", "first name", "firstname", "last name", "lastname", "surname")
_EXPORT_AGAIN = "Export it as CSV, with the course system set to English, and do not edit it."


class Cell(NamedTuple):
    text: str
    start: int
    end: int
    """`start` and `end` are its place in the file's text, quotes included."""


def _rows(text: str, separator: str) -> Iterator[list[Cell]]:
    """The rows that are not blank. The csv module would not say where a cell stands."""
    pattern = rf'(?:"((?:[^"]|"")*+)"|([^{separator}\r\n]*))({separator}|\r\n?|\n|\Z)'
    row: list[Cell] = []
    for match in re.finditer(pattern, text):
        content = match[2] if match[1] is None else match[1].replace('""', '"')
        row.append(Cell(content.strip('\ufeff"').strip(), match.start(), match.start(3)))
        if match[3] != separator:
            if any(cell.text for cell in row):
                yield row
            row = []


def _system(header: list[Cell]) -> System | None:
    headings = {cell.text.casefold() for cell in header}
    systems = (CANVAS, MOODLE_WORKSHEET, MOODLE, _MOODLE_BY_NUMBER, BLACKBOARD)
    return next((system for system in systems if headings >= set(system.headings)), None)


@dataclass(frozen=True)
class Exported:
    system: System
    text: str
    encoding: str
    separator: str
    rows: list[list[Cell]]
    """All rows, beginning with the header."""

    @classmethod
    def read(cls, path: Path) -> "Exported":
        with fileio.explaining_errors(path):
            raw = path.read_bytes()
        if raw.startswith((kinds.ZIP_START, kinds.OFFICE_START)):
            raise InputError(f"{path.name} is a workbook. {_EXPORT_AGAIN}")
        encoding = charset.opened(raw, path.name, None, lambda _: None).encoding
        try:
            text = raw.decode(encoding)
        except ValueError:
            raise InputError(f"{path.name} has damaged letters. {_EXPORT_AGAIN}") from None
        for separator in ",;\t":
            if system := _system(next(_rows(text, separator), [])):
                encoding = "utf-8" if encoding == "ascii" else encoding
                exported = cls(system, text, encoding, separator, list(_rows(text, separator)))
                exported._check_rows(path.name)
                return exported
        raise InputError(
            f"The first line of {path.name} lacks the headings of a gradebook from Canvas, Moodle "
            f"or Blackboard. {_EXPORT_AGAIN}"
        )

    def _check_rows(self, name: str) -> None:
        if len(self.rows) == 1:
            raise InputError(f"{name} lists no student. {_EXPORT_AGAIN}")
        for row in self.rows:
            if len(row) != len(self.headings):
                line = len(self.text[: row[0].start + 1].splitlines())
                raise InputError(
                    f"{name}, line {line} has {len(row)} cells, and the first line has "
                    f"{len(self.headings)}. {_EXPORT_AGAIN}"
                )

    @property
    def headings(self) -> list[str]:
        return [cell.text for cell in self.rows[0]]

    def texts(self, row: int, *headings: str) -> list[str]:
        """The row's filled cells under any of these headings, which are in small letters."""
        cells = zip(self.rows[0], self.rows[row], strict=True)
        return [cell.text for top, cell in cells if cell.text and top.text.casefold() in headings]

    def name(self, row: int) -> str:
        return " ".join(self.texts(row, *_NAMES))

    @property
    def points_row(self) -> int | None:
        """The row in which Canvas gives each column's points."""
        rows = range(1, len(self.rows))
        return next((row for row in rows if self.name(row) == "Points Possible"), None)

    @property
    def students(self) -> list[int]:
        """The rows of students. Canvas also has rows about the columns, which have no id."""
        rows = range(1, len(self.rows))
        return [row for row in rows if self.system != CANVAS or self.texts(row, "id")]

    def spell(self, number: float) -> str:
        """The number with two decimals at most, and the decimal mark that the file uses."""
        text = f"{number:.2f}".rstrip("0").rstrip(".")
        return text.replace(".", self._decimal_mark)

    def number(self, text: str) -> float | None:
        """The number in a cell's text, if that is one."""
        thousands = "." if self._decimal_mark == "," else ","
        plain = "".join(text.split()).replace(thousands, "").replace(",", ".")
        return float(plain) if re.fullmatch(r"\d+(\.\d+)?", plain) else None

    @cached_property
    def _decimal_mark(self) -> str:
        """The mark that most of the file's numbers have last. In 1,000 it may be either."""
        cells = (cell.text for row in self.rows for cell in row)
        numbers = (re.fullmatch(r"[\d.,]*\d([.,])(\d\d?|\d{4,})", text) for text in cells)
        marks = Counter(number[1] for number in numbers if number)
        if not marks:
            return "," if self.separator == ";" else "."
        return marks.most_common(1)[0][0]

    def _quoted(self, text: str) -> str:
        quotes_all = all(self.text[cell.end - 1] == '"' for cell in self.rows[0])
        needs_quotes = quotes_all or re.search(f'["\r\n{self.separator}]', text)
        return '"' + text.replace('"', '""') + '"' if needs_quotes else text

    def edited(self, column: int, by_row: Mapping[int, str]) -> bytes:
        """The file with these cells of one column replaced. One past the last column adds it."""
        parts, copied_to = [], 0
        for index, row in enumerate(self.rows):
            if column == len(row):
                cell = self.separator + self._quoted(by_row.get(index, ""))
                parts += [self.text[copied_to : row[-1].end], cell]
                copied_to = row[-1].end
            elif index in by_row:
                parts += [self.text[copied_to : row[column].start], self._quoted(by_row[index])]
                copied_to = row[column].end
        try:
            return "".join([*parts, self.text[copied_to:]]).encode(self.encoding)
        except ValueError:
            raise InputError(
                f"The gradebook is in {self.encoding}, which lacks a letter of --column. "
                "Choose another name."
            ) from None
