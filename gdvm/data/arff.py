"""Read Weka's ARFF format, dense and sparse. SciPy's reader has neither sparse rows nor text."""

import math
import re
import warnings
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray

from gdvm.data import charset, fileio
from gdvm.errors import InputError

Kind = Literal["numeric", "nominal", "text", "date"]

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_BARE = r"""[^\s,'"%{}][^,%{}]*"""
_BEFORE_COMMENT = re.compile(rf"""(?:(?<![^\s,{{])(?:{_QUOTED})|[^%])*""")
_CELL = re.compile(rf"\s*({_QUOTED}|{_BARE})?\s*(,|$)")
_INDEXED_CELL = re.compile(rf"\s*(\d+\s+(?:{_QUOTED}|{_BARE}))?\s*(,|$)")
_WORD = re.compile(rf"""{_QUOTED}|[^\s,'"{{}}]+""")
_ATTRIBUTE = re.compile(rf"({_QUOTED}|[^\s,{{]+)[\s,]*(\S.*)")
_WEIGHT = re.compile(r"(?<=[^\s,])[\s,]*\{\s*[\d.eE+-]+\s*\}[\s,]*$")
_LEFT_OUT = "\0"  # Stands for a value that a sparse row does not give.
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
    listed: str = ""
    """The text between the braces of a nominal attribute."""


def _unquoted(cell: str) -> str:
    if not re.fullmatch(_QUOTED, cell):
        return cell
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), cell[1:-1])


def _words(text: str) -> list[str]:
    """Split values as Weka does, for which any run of commas and spaces is one separator."""
    if rest := _WORD.sub("", text).strip(", \t"):
        raise InputError(f"cannot read {rest[0]} in {text[:30]!r}. Check its quotes and braces.")
    return _WORD.findall(text)


def _cells(text: str, pattern: re.Pattern[str] = _CELL) -> list[str]:
    """Split values at commas, keeping their quotes. Unlike in Weka, they may contain spaces.

    The result is empty if the text cannot be split in this way.
    """
    if not any(mark in text for mark in "'\"{}"):
        return [cell.strip() for cell in text.split(",")]
    cells, position = [], 0
    while match := pattern.match(text, position):
        cells.append((match[1] or "").strip())
        if not match[2]:
            return cells
        position = match.end()
    return []


def _categories(listed: str, used: Collection[str] = ()) -> tuple[str, ...]:
    """List the categories. {pale green, red} has two, unless the rows use "pale" or "green"."""
    cells = tuple(_unquoted(cell) for cell in _cells(listed) if cell)
    if len(cells) > 1 and not any(
        value not in cells and value in listed.replace(",", " ").split() for value in used
    ):
        return cells
    return cells if used and set(used) <= set(cells) else tuple(map(_unquoted, _words(listed)))


def _attribute(text: str) -> _Attribute:
    if not (match := _ATTRIBUTE.fullmatch(text)):
        raise InputError("write an attribute as `@attribute NAME TYPE`.")
    name, kind = _unquoted(match[1]), match[2]
    if kind.startswith("{") and kind.endswith("}"):
        categories = _categories(kind[1:-1])
        if len(set(categories)) < len(categories) or not categories:
            raise InputError(f"list each value of {name!r} once between the braces.")
        return _Attribute(name, "nominal", kind[1:-1])
    if (word := re.split(r"[\s,\[(]", kind)[0].lower()) not in _KINDS:
        raise InputError(
            f"{name!r} has the type {kind[:30]!r}. Use numeric, string, date or {{a list}}, "
            "and put a name with spaces in quotes."
        )
    return _Attribute(name, _KINDS[word])


def _dense_row(text: str, count: int) -> list[str]:
    row = _cells(text)
    if len(row) != count:
        row = [cell for cell in row if cell]
    if len(row) != count and len(row := _words(text)) != count:
        raise InputError(
            f"the row has {len(row)} values for {count} attributes. Separate values "
            "by commas, write ? for a missing one, and check that the file is whole."
        )
    return row


def _sparse_row(text: str, count: int) -> list[str]:
    if not text.endswith("}"):
        raise InputError("the row has no closing brace. Check that the file is whole.")
    pairs = [cell.split(maxsplit=1) for cell in _cells(text[1:-1], _INDEXED_CELL) if cell]
    if not pairs or any(len(pair) < 2 or re.search(r"^[^'\"]*\s\d+\s", pair[1]) for pair in pairs):
        words = _words(text[1:-1])
        pairs = [words[start : start + 2] for start in range(0, len(words), 2)]
    row = [_LEFT_OUT] * count
    for index, *value in pairs:
        if not (
            value and index.isdecimal() and int(index) < count and row[int(index)] == _LEFT_OUT
        ):
            raise InputError(
                f"{' '.join([index, *value])!r} is not `INDEX VALUE`. Use each index from 0 to "
                f"{count - 1} once."
            )
        row[int(index)] = value[0]
    return row


def _value(cell: str, attribute: _Attribute, categories: tuple[str, ...]) -> float | str | None:
    name, kind, _ = attribute
    if cell == _LEFT_OUT:
        return 0 if kind in ("numeric", "nominal") else None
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


def _error_at_line(path: Path, number: int, error: InputError) -> InputError:
    return InputError(f"{path}, line {number}: {error}")


def _column(
    attribute: _Attribute, cells: Sequence[str], path: Path, numbers: list[int]
) -> ArffColumn:
    value_by_cell, distinct, categories = {}, dict.fromkeys(cells), tuple[str, ...]()
    for cell in distinct:
        try:
            if attribute.kind == "nominal" and not categories:
                used = {_unquoted(text) for text in distinct if text not in ("?", _LEFT_OUT)}
                categories = _categories(attribute.listed, used)
            value_by_cell[cell] = _value(cell, attribute, categories)
        except InputError as error:
            raise _error_at_line(path, numbers[cells.index(cell)], error) from None
    dtype = {"numeric": np.float64, "nominal": np.int64}.get(attribute.kind, object)
    values: NDArray[Any] = np.array(list(map(value_by_cell.get, cells)), dtype)
    return ArffColumn(attribute.name, attribute.kind, values, categories)


def read(path: Path, encoding: str | None = None) -> Relation:
    """The table in an ARFF file, gzipped or not."""
    return parse(fileio.lines(fileio.content(path), path, encoding), path)


def parse(lines: Sequence[str], path: Path, warn: charset.Warn = warnings.warn) -> Relation:
    """Parse the lines of an ARFF file. `path` is used only in messages."""
    relation, in_data, weighted = "", False, 0
    attributes: list[_Attribute] = []
    rows, numbers = [], []
    for number, line in enumerate(lines, 1):
        if "%" in line and (uncommented := _BEFORE_COMMENT.match(line)):
            line = uncommented[0]
        if not (bare := line.strip().strip(", \t")):
            continue
        try:
            if in_data:
                if "}" in line and _WEIGHT.search(line):
                    line, weighted = _WEIGHT.sub("", line), weighted + 1
                if bare.startswith("{"):
                    rows.append(_sparse_row(line.strip(", \t"), len(attributes)))
                else:
                    rows.append(_dense_row(line.strip(), len(attributes)))
                numbers.append(number)
                continue
            keyword, rest = (*bare.split(maxsplit=1), "")[:2]
            if keyword.lower() == "@relation":
                relation = _unquoted(rest)
            elif keyword.lower() == "@attribute":
                attributes.append(_attribute(rest))
            elif bare.lower() == "@data" and attributes:
                in_data = True
            else:
                raise InputError(
                    f"{bare[:30]!r} does not belong here. ARFF has @relation, @attribute lines, "
                    "@data and then the rows; begin a comment with %."
                )
        except InputError as error:
            raise _error_at_line(path, number, error) from None
    if not rows:
        raise InputError(f"{path} has no rows after a line @data. Check that the file is whole.")
    if weighted:
        warn(
            f"{path} gives weights to {weighted:,} of its rows. They are ignored: all count alike."
        )
    names = [attribute.name for attribute in attributes]
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise InputError(f"{path} has two attributes named {twice!r}. Rename one.")
    columns = zip(attributes, zip(*rows, strict=True), strict=True)
    return Relation(relation, tuple(_column(*column, path, numbers) for column in columns))


def mulan_labels(lines: Sequence[str], where: object) -> tuple[str, ...]:
    """The attributes that are labels, from the XML file that Mulan keeps beside an ARFF file."""
    try:
        root = ElementTree.fromstring("\n".join(lines).strip())
    except ElementTree.ParseError as error:
        raise InputError(f"{where} is not whole XML ({error}). {fileio.AGAIN}") from None
    names = tuple(label.get("name", "") for label in root.iterfind(".//{*}label"))
    if not names or len(set(names)) < len(names):
        raise InputError(f'{where} must name each label once, as <label name="NAME">.')
    return names
