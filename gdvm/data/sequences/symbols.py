"""Read labelled strings such as DNA: a class, a string and perhaps a name on each line."""

import csv
import re
import unicodedata
from collections import Counter
from contextlib import suppress
from statistics import median
from typing import NamedTuple

from gdvm.data.own.vocabulary import label_rank
from gdvm.data.sequences.labelled import Sequences
from gdvm.errors import InputError

_STRING = re.compile(r"[*.-]*[A-Za-z][A-Za-z*.-]*|[0-9]{16,}")
_HEADINGS = {"sequence", "sequences", "seq", "string", "symbols", "dna", "rna", "protein"}
_NO_LABEL = {"", "?", "na", "n/a", "#n/a", "nan", "null"}
_SHORTEST = 6

Row = tuple[int, list[str]]
"""A line's number and its cells."""


class Layout(NamedTuple):
    rows: list[Row]
    """The rows from the first one of the usual width on, including any header."""
    width: int
    string: int
    label: int
    skipped: int


def layout(lines: list[str]) -> Layout | None:
    """Find the columns of strings and classes. None if the lines look like an ordinary table."""
    numbered = [(i, line) for i, line in enumerate(lines, 1) if line.strip(' \t,;|"')]
    numbered = [(i, line) for i, line in numbered if not line.lstrip().startswith("#")]
    for delimiter in ",\t;| ":
        sample = [_cells(line, delimiter) for _, line in numbered[:200]]
        width = Counter(map(len, sample)).most_common(1)[0][0] if sample else 0
        if width > 5:
            return None
        if width > 1:
            break
    else:
        return None
    rows = [(i, _cells(line, delimiter)) for i, line in numbered]
    skipped = next(i for i, (_, cells) in enumerate(rows) if len(cells) == width)
    columns = list(zip(*(cells for _, cells in rows if len(cells) == width), strict=True))
    variety = [len(set(column)) for column in columns]
    strings = [j for j, column in enumerate(columns) if _holds_strings(column)]
    if not strings:
        return None
    # A name may be all letters too, but uses more different ones for its length.
    string = min(strings, key=lambda j: len(set("".join(columns[j]))) / len("".join(columns[j])))
    others = sorted((j for j in range(width) if j != string), key=variety.__getitem__)
    label, *names = [j for j in others if any(columns[j][1:])] or others
    if len(names) > 1 or not all(_holds_names(columns[j]) for j in names):
        return None
    return Layout(rows[skipped:], width, string, label, skipped)


def read(columns: Layout, where: object, label: str | None = None) -> Sequences:
    rows, notes = columns.rows, []
    header = rows[0][1] if _has_header(columns) else []
    column = columns.label if label is None else _label_column(label, header, columns, where)
    strings, labels, unlabelled = [], [], 0
    for number, cells in rows[bool(header) :]:
        location = f"{where}, line {number}"
        if cells == header:
            continue
        if len(cells) == column == columns.width - 1:  # The last cell, the class, is empty.
            cells = [*cells, ""]
        if len(cells) != columns.width and len(cells) != columns.string:
            raise InputError(
                f"{location} has {len(cells)} of the usual {columns.width} fields. "
                "Complete or remove the line."
            )
        string = "".join(cells[columns.string : columns.string + 1])
        if not string:
            raise InputError(f"{location} has no sequence, or an empty one. Remove the line.")
        if invalid := re.search(r"[^A-Za-z0-9*.?-]", string):
            raise InputError(
                f"{location} has {invalid[0]!r} in its sequence. Remove that character."
            )
        if cells[column].lower() in _NO_LABEL:
            unlabelled += 1
            continue
        strings.append(string)
        labels.append(unicodedata.normalize("NFKC", cells[column]))
    notes.append(f"Column {column + 1} is the class, and column {columns.string + 1} the sequence.")
    if header:
        notes.append(f"Line {rows[0][0]} is the header.")
    if columns.skipped:
        notes.append(f"Lines skipped above the data: {columns.skipped}.")
    if unlabelled:
        notes.append(f"Sequences left out for having no class: {unlabelled:,}.")
    if any(s.islower() for s in strings) and all(s in (s.upper(), s.lower()) for s in strings):
        strings = [s.upper() for s in strings]
        notes.append("Lower-case sequences were read as upper case.")
    spellings = Counter(re.sub(r"\.+0*$", "", name.lower()) for name in set(labels))
    if respelt := [name for name, count in spellings.items() if count > 1]:
        raise InputError(f"{where} spells the class {respelt[0]!r} in two ways. Use one of them.")
    return Sequences.of(strings, labels, notes, where)


def _cells(line: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        return line.split()
    parts = line.split(delimiter)
    if '"' in line:
        with suppress(csv.Error):  # A cell beyond the module's limit has no delimiter inside.
            parts = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    cells = [cell.strip().strip('"') for cell in parts]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _holds_strings(column: tuple[str, ...]) -> bool:
    strings = [cell for cell in column if _STRING.fullmatch(cell)]
    if len(strings) < 0.7 * len(column) or median(map(len, strings)) < _SHORTEST:
        return False
    # A table's categories repeat often, and people's names are capitalised.
    varied = len(set(strings)) > min(len(strings) / 2, 100) or median(map(len, strings)) >= 20
    return varied and sum(map(str.istitle, strings)) < len(strings) / 2


def _holds_names(column: tuple[str, ...]) -> bool:
    """Whether it names the rows: most values differ, and any numbers are distinct integers."""
    numbers = [cell for cell in column if re.fullmatch(r"[-+\d.,eE]*\d", cell)]
    if len(numbers) > len(column) / 2:
        return all(map(str.isdecimal, numbers)) and len(set(numbers)) == len(numbers)
    return len(set(column)) > len(column) / 2


def _has_header(columns: Layout) -> bool:
    first, *rest = (cells for _, cells in columns.rows if len(cells) == columns.width)
    heading = first[columns.string]
    if heading.lower() in _HEADINGS:
        return True
    rest = [cells for cells in rest if cells != first]
    if not rest or first[columns.label] in {cells[columns.label] for cells in rest}:
        return False
    # Amino acids spell most words, so the letters alone may not reveal a heading.
    new_symbols = set(heading) - set("".join(cells[columns.string] for cells in rest))
    return bool(new_symbols) or label_rank(first[columns.label]) is not None


def _label_column(label: str, header: list[str], columns: Layout, where: object) -> int:
    names = [name.lower() for name in header]
    numbers = [str(j + 1) for j in range(columns.width)]
    for choices in (names, numbers):
        if label.lower() in choices and choices.index(label.lower()) != columns.string:
            return choices.index(label.lower())
    others = ", ".join(name for j, name in enumerate(header or numbers) if j != columns.string)
    raise InputError(f"{where} has no column of classes called {label!r}. Choose from {others}.")
