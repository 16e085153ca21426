"""Parse numbers as people write them: 1,234.5 and 1.234,5, (12) and 12-, $5 and 40%."""

import math
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdvm.data.own import spellings
from gdvm.data.own.choices import Ambiguous, Choices
from gdvm.data.own.raw_table import CELL_SEPARATOR, Column, RawTable

ERRORS = frozenset({"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!", "#nv"})
MISSING = ERRORS | {"", "?", "na", "n/a", "n.a.", "nan", "<na>", "null", "\\n"}
NO_NUMBER = MISSING | {"none", "nil", "missing", "unknown", "-", "--", "–", "—", "."}
"""Texts that mean a missing value among numbers, though some could name a category."""

_GAPS = {spelling: "nan" for word in NO_NUMBER for spelling in (word, word.upper(), word.title())}
LARGEST = 1e100  # The square of anything much larger is infinite.
_CURRENCY = "[$€£¥₹₩₽]"
_FORMATTED_NUMBER = re.compile(
    rf"([-+]?)({_CURRENCY}?) ?([-+]?)([\d.,][\d.,' ]*?(?:[eE][-+]?\d+)?)(-?)"
    rf" ?({_CURRENCY}|%|°[CF]?|(?<= )[^\W\d][\w/]{{0,5}})?"
)
_EXPONENT = r"(?:[eE][-+]?\d+)?"
_SPELLINGS = {
    mark: re.compile(
        rf"(?:(?:\d+|[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}})"
        rf"(?:[{mark}]\d*)?|[{mark}]\d+){_EXPONENT}"
    )
    for mark, group in ((".", "[,' ]"), (",", "[.' ]"))
}
_LIST = re.compile(r"\d\d?(?:, ?\d\d?)+")
_TO_ASCII = str.maketrans("−–’", "--'")


class ParsedCell(NamedTuple):
    point: float | None
    """The value if the decimal mark is a point."""
    comma: float | None
    unit: str = ""


def parse_cell(text: str) -> ParsedCell | None:
    """Parse a cell with both decimal marks. None if it is a number with neither."""
    if len(text) > 60:
        return None
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(_TO_ASCII)
    if text.startswith("(") and text.endswith(")"):
        text = f"-{text[1:-1]}"
    if text.lower().lstrip("+-") in ("inf", "infinity", "∞"):
        return ParsedCell(math.inf, math.inf)
    if not (match := _FORMATTED_NUMBER.fullmatch(text)):
        return None
    early, currency, late, digits, trailing, unit = match.groups("")
    if len(sign := early + late + trailing) > 1:
        return None
    digits = digits.strip()
    bare = digits.replace(" ", "").replace("'", "")
    point = comma = None
    if _SPELLINGS["."].fullmatch(digits):
        point = float(sign + bare.replace(",", ""))
    if _SPELLINGS[","].fullmatch(digits):
        comma = float(sign + bare.replace(".", "").replace(",", "."))
    return None if point is None and comma is None else ParsedCell(point, comma, currency + unit)


def _evident_decimal_mark(cells: Iterable[ParsedCell | None]) -> str | None:
    """The decimal mark of most of the numbers that can be read only one way."""
    point_majority = sum((cell.comma is None) - (cell.point is None) for cell in cells if cell)
    if not point_majority:
        return None
    return "." if point_majority > 0 else ","


def _are_checkbox_answers(texts: Iterable[str]) -> bool:
    """Whether texts like "1,3" and "2,4" list the options ticked in a survey, in rising order."""
    lists = [text for text in texts if "," in text]
    options = ([*map(int, text.split(","))] if _LIST.fullmatch(text) else [0, 0] for text in lists)
    return bool(lists) and all(
        ticked[0] > 0 and ticked == sorted(set(ticked)) for ticked in options
    )


def decimal_mark(table: RawTable, choices: Choices) -> str | None:
    """The decimal mark that the user chose or the first rows show. None if they show neither."""
    if choices.decimal:
        return choices.decimal
    cells: set[str] = set()
    for column in table.columns[:200]:
        texts = {text for text in column.texts(100) if not text.isdecimal()}
        if not _are_checkbox_answers(texts):
            cells |= texts
        if len(cells) > 2000:
            break
    return _evident_decimal_mark(map(parse_cell, cells))


def has_commas_between_numbers(column: Column) -> str | None:
    """Return a cell like "3,5", if the column has one."""
    if not isinstance(column.content, str) or "," not in column.content:
        return None
    cells = ((text, parse_cell(text)) for text in dict.fromkeys(column.texts()) if "," in text)
    return next((text for text, cell in cells if cell and cell.point is None), None)


class Numbers(NamedTuple):
    values: NDArray[np.float64]
    """NaN where a cell is missing or is no number."""
    unreadable: NDArray[np.intp]
    """The rows whose cells are neither missing nor usable numbers."""
    units: tuple[str, ...] = ()
    ambiguous: str | None = None
    """A cell that could mean something else, like 1,234, or 3,5 among ticked boxes."""


def _without_huge_values(values: NDArray[np.float64]) -> Numbers:
    huge = np.abs(values) > LARGEST
    return Numbers(np.where(huge, np.nan, values), np.flatnonzero(huge))


def parse(column: Column, mark: str | None, table: RawTable) -> Numbers:
    """Parse a column. `mark` is the table's `decimal_mark`; if it is ".", "3,5" is no number."""
    if not isinstance(column.content, str):
        return _without_huge_values(column.content.astype(np.float64))
    texts, has_points = column.texts(), mark == "."
    has_point, mark = "." in column.content, mark or table.decimal
    if mark == "," and not has_point:
        texts = column.content.replace(",", ".").split(CELL_SEPARATOR)
    is_plain = "_" not in column.content and (mark == "." or not has_point)
    if is_plain and not (mark == "," and _are_checkbox_answers(column.texts(100))):
        with suppress(ValueError):
            return _without_huge_values(np.array(texts, np.float64))
        with suppress(ValueError):
            return _without_huge_values(
                np.array([_GAPS.get(text, text) for text in texts], np.float64)
            )
    texts = column.texts()
    cells = {text: parse_cell(text) for text in dict.fromkeys(texts)}
    are_checkboxes = _are_checkbox_answers(cells)
    if has_points or (are_checkboxes and any(text.count(",") > 1 for text in cells)):
        cells = {t: None if cell and cell.point is None else cell for t, cell in cells.items()}
    if all(cell.point in (0, 1) for cell in cells.values() if cell):
        truths = {text: spellings.TRUTHS.get(text.lower()) for text in cells}
        cells |= {text: parse_cell(digit) for text, digit in truths.items() if digit}
    column_mark = _evident_decimal_mark(cells.values())
    value_by_text, ambiguous = (
        {},
        next((t for t in cells if are_checkboxes and "," in t and cells[t]), None),
    )
    for text, number in cells.items():
        if number is None:
            value_by_text[text] = math.nan if text.lower() in NO_NUMBER else math.inf
            continue
        options = [value for value in (number.point, number.comma) if value is not None]
        if options[0] != options[-1] and not column_mark:
            if not mark:
                raise Ambiguous(
                    f"{table.row(texts.index(text))}: {text!r} in column {column.name!r} could be "
                    f"{options[0]:g} or {options[1]:g}. Say whether the decimal mark is a point "
                    "or a comma.",
                    "decimal",
                    ".,",
                )
            ambiguous = ambiguous or text
        value_by_text[text] = options[-1 if (column_mark or mark) == "," else 0]
    values = np.fromiter(map(value_by_text.__getitem__, texts), np.float64, len(texts))
    units = sorted({number.unit for number in cells.values() if number and number.unit})
    return _without_huge_values(values)._replace(units=tuple(units), ambiguous=ambiguous)
