"""Weka's ARFF format, dense and sparse. SciPy's reader has neither sparse rows nor text."""

import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdvm.data import fileio
from gdvm.errors import InputError

Kind = Literal["numeric", "nominal", "text", "date"]

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_BARE = r"""[^\s,'"%{}][^,%{}]*"""
_BEFORE_COMMENT = re.compile(rf"""(?:(?<![^\s,{{])(?:{_QUOTED})|[^%])*""")
_CELL = re.compile(rf"\s*({_QUOTED}|{_BARE})?\s*(,|$)")
_INDEXED_CELL = re.compile(rf"\s*(\d+\s+(?:{_QUOTED}|{_BARE}))?\s*(,|$)")
_ATTRIBUTE = re.compile(rf"({_QUOTED}|[^\s{{]+)\s*(\S.*)")
_WEIGHTED = re.compile(r",\s*\{[\d\s.eE+-]+\}$")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_KINDS: dict[str, Kind] = {
    "numeric": "numeric",
    "real": "numeric",
    "integer": "numeric",
    "string": "text",
    "date": "date",
}


class ArffColumn(NamedTuple):
    name: str
    kind: Kind
    values: NDArray[Any]
    """Numeric: float64, NaN if missing. Nominal: int64 indices into `categories`, -1 if missing.
    Text and dates: strings as written, None if missing."""
    categories: tuple[str, ...] = ()


class Relation(NamedTuple):
    """The table in an ARFF file."""

    name: str
    columns: tuple[ArffColumn, ...]


class _Attribute(NamedTuple):
    name: str
    kind: Kind
    categories: tuple[str, ...] = ()


def _unquoted(cell: str) -> str:
    if not re.fullmatch(_QUOTED, cell):
        return cell
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), cell[1:-1])


def _cells(text: str, pattern: re.Pattern[str] = _CELL) -> list[str]:
    """The values between commas, still in their quotes."""
    if not any(mark in text for mark in "'\"{}"):
        return [cell.strip() for cell in text.split(",")]
    cells, at = [], 0
    while match := pattern.match(text, at):
        cells.append((match[1] or "").strip())
        if not match[2]:
            return cells
        at = match.end()
    raise InputError(f"cannot make out {text[at : at + 30]!r}. Check its quotes and braces.")


def _attribute(text: str) -> _Attribute:
    if not (match := _ATTRIBUTE.fullmatch(text)):
        raise InputError("write an attribute as `@attribute NAME TYPE`.")
    name, kind = _unquoted(match[1]), match[2]
    if kind.startswith("{") and kind.endswith("}"):
        categories = tuple(_unquoted(cell) for cell in _cells(kind[1:-1]) if cell)
        if len(set(categories)) < len(categories) or not categories:
            raise InputError(f"list each value of {name!r} once between the braces.")
        return _Attribute(name, "nominal", categories)
    if (word := kind.split()[0].lower()) not in _KINDS:
        raise InputError(
            f"{name!r} has the type {kind[:30]!r}. Use numeric, string, date or {{a list}}, "
            "and put a name with spaces in quotes."
        )
    return _Attribute(name, _KINDS[word])


def _row(text: str, attributes: Sequence[_Attribute], zeros: Sequence[str]) -> list[str]:
    if _WEIGHTED.search(text):
        raise InputError("rows with weights are not supported. Remove the weight in braces.")
    if not text.startswith("{"):
        row = _cells(text)
        if len(row) == 1 and len(attributes) > 1:  # Weka also takes tabs and spaces.
            row = re.findall(rf"{_QUOTED}|\S+", text)
        if len(row) != len(attributes):
            raise InputError(
                f"the row has {len(row)} values for {len(attributes)} attributes. Separate values "
                "by commas, write ? for a missing one, and check that the file is whole."
            )
        return row
    if not text.endswith("}"):
        raise InputError("the row has no closing brace. Check that the file is whole.")
    row, given = list(zeros), set()
    for cell in _cells(text[1:-1], _INDEXED_CELL) if text[1:-1].strip() else ():
        index, *value = cell.split(maxsplit=1) or [""]
        if not (value and index.isdecimal() and int(index) < len(row)) or int(index) in given:
            raise InputError(
                f"{cell!r} is not `INDEX VALUE`. Use each index from 0 to {len(row) - 1} once."
            )
        given.add(int(index))
        row[int(index)] = value[0]
    return row


def _zero(attribute: _Attribute) -> str:
    """What a sparse row means by leaving the attribute out."""
    if attribute.kind == "nominal":
        return "'" + re.sub(r"(['\\])", r"\\\1", attribute.categories[0]) + "'"
    return "0" if attribute.kind == "numeric" else "?"


def _value(cell: str, attribute: _Attribute) -> float | str | None:
    name, kind, categories = attribute
    if cell == "?":
        return {"numeric": math.nan, "nominal": -1}.get(kind)
    if not cell:
        raise InputError(f"{name!r} has no value. Write ? for a missing one.")
    text = _unquoted(cell) if cell[0] in "'\"" else cell
    if kind == "nominal":
        if text not in categories:
            raise InputError(f"{text!r} is not a value of {name!r}. Add it to the @attribute line.")
        return categories.index(text)
    if kind != "numeric":
        return text
    try:
        return float(text.replace("_", "?"))  # Python would read 1_0 as ten.
    except ValueError:
        raise InputError(
            f"{name!r} is numeric but has the value {text!r}. Write it like 1234.5, or as ?."
        ) from None


def _at(path: Path, number: int, error: InputError) -> InputError:
    return InputError(f"{path}, line {number}: {error}")


def _column(
    attribute: _Attribute, cells: Sequence[str], path: Path, numbers: list[int]
) -> ArffColumn:
    meanings = {}
    for cell in dict.fromkeys(cells):
        try:
            meanings[cell] = _value(cell, attribute)
        except InputError as error:
            raise _at(path, numbers[cells.index(cell)], error) from None
    dtype = {"numeric": np.float64, "nominal": np.int64}.get(attribute.kind, object)
    values: NDArray[Any] = np.array(list(map(meanings.get, cells)), dtype)
    return ArffColumn(attribute.name, attribute.kind, values, attribute.categories)


def read(path: Path) -> Relation:
    """The table in an ARFF file, gzipped or not."""
    return parse(fileio.lines(fileio.content(path), path), path)


def parse(lines: Sequence[str], path: Path) -> Relation:
    """`path` is only for messages."""
    relation, in_data = "", False
    attributes: list[_Attribute] = []
    zeros: list[str] = []
    rows, numbers = [], []
    for number, line in enumerate(lines, 1):
        if "%" in line and (kept := _BEFORE_COMMENT.match(line)):
            line = kept[0]
        if not (line := line.strip()):
            continue
        try:
            if in_data:
                rows.append(_row(line, attributes, zeros))
                numbers.append(number)
                continue
            keyword, rest = (*line.split(maxsplit=1), "")[:2]
            if keyword.lower() == "@relation":
                relation = _unquoted(rest)
            elif keyword.lower() == "@attribute":
                attributes.append(_attribute(rest))
            elif line.lower() == "@data" and attributes:
                in_data, zeros = True, list(map(_zero, attributes))
            else:
                raise InputError(
                    f"{line[:30]!r} does not belong here. ARFF has @relation, @attribute lines, "
                    "@data and then the rows; begin a comment with %."
                )
        except InputError as error:
            raise _at(path, number, error) from None
    if not rows:
        raise InputError(f"{path} has no rows after a line @data. Check that the file is whole.")
    names = [attribute.name for attribute in attributes]
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise InputError(f"{path} has two attributes named {twice!r}. Rename one.")
    columns = zip(attributes, zip(*rows, strict=True), strict=True)
    return Relation(relation, tuple(_column(*column, path, numbers) for column in columns))
