"""Decide whether each column beside the label holds numbers, categories or no usable input."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from gdvm.data.own import vocabulary
from gdvm.data.own.choices import Choices
from gdvm.data.own.formats import numbers
from gdvm.data.own.import_notes import ImportNotes, Omitted, counted, listed
from gdvm.data.own.raw_table import Column, RawTable

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"(\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d\d(\d\d)?|\d\d?[ -]{_MONTH}[ -]\d{{2,4}}"
    rf"|{_MONTH} \d\d?,? \d{{4}})([T ,].*)?|\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[ap]m)?",
    re.I,
)
_FEW = 10


class Feature(NamedTuple):
    name: str
    categories: tuple[str, ...] | None
    """None for numbers."""
    values: NDArray[np.float64]
    """Numbers, or indices into `categories`. NaN if missing."""


def categorical(column: Column) -> Feature:
    texts = column.texts()
    names = tuple(sorted(text for text in set(texts) if text.lower() not in numbers.MISSING))
    index = {name: at for at, name in enumerate(names)}
    return Feature(column.name, names, np.array([index.get(t, np.nan) for t in texts], np.float64))


def tell(column: Column, found: numbers.Numbers, table: RawTable, notes: ImportNotes) -> None:
    """Say whatever about these numbers was not plain."""
    if len(found.strays):
        first = int(found.strays[0])
        notes.warnings.append(
            f"Column {column.name!r} has {counted(len(found.strays), 'cell')} without a usable "
            f"number, taken as missing: first {listed([column.texts()[first]])} in "
            f"{table.row(first)}."
        )
    if len(found.units) > 1:
        notes.warnings.append(
            f"Column {column.name!r} mixes the units {listed(found.units)}, which were ignored. "
            "Convert it to one of them."
        )
    elif found.units:
        notes.info.append(f"Column {column.name!r} was read without its {found.units[0]!r}.")
    if found.doubtful:
        value = found.values[column.texts().index(found.doubtful)]
        notes.info.append(f"In column {column.name!r}, {found.doubtful} was read as {value:g}.")


def _as_numbers(column: Column, mark: str | None, table: RawTable) -> numbers.Numbers | None:
    start = [text for text in column.texts(100) if text.lower() not in numbers.NO_NUMBER]
    if column.nominal or (len(start) > 20 and not any(map(numbers.parse_cell, start))):
        return None
    found = numbers.parse(column, mark, table)
    known, strays = found.values[~np.isnan(found.values)], len(found.strays)
    if not len(known) or strays > 0.3 * (len(known) + strays):
        return None
    if (strays > 1 or len(found.units) > 1) and len(np.unique(known)) <= _FEW:
        return None  # Like 0, 1, 2, "3+".
    return found


def _counts_rows(name: str, values: NDArray[np.float64], *, leads: bool) -> bool:
    """`leads` is for the first of several input columns, where identifiers usually stand."""
    named = vocabulary.is_identifier(name)
    if not (named or leads) or len(known := values[~np.isnan(values)]) < 3 or (known % 1).any():
        return False
    distinct = len(np.unique(known))
    if named:
        return distinct > min(len(known) / 2, 100)
    if distinct < len(values) or distinct < _FEW:
        return False
    is_count = known.min() in (0, 1) and np.ptp(known) == distinct - 1
    return bool(is_count or (name == "column 1" and distinct > 30))


def are_dates(sample: Sequence[str]) -> bool:
    return sum(bool(_DATE.fullmatch(text)) for text in sample) > 0.8 * len(sample)


def _why_not(feature: Feature) -> str | None:
    names = feature.categories or ()
    rows = int(np.isfinite(feature.values).sum())
    sample = names[:: max(1, len(names) // 200)]
    if are_dates(sample):
        return "dates or times; turn them into numbers, such as an age, to use them"
    if len(names) == 1 and rows == len(feature.values):
        return "the same in every row"
    many = len(names) > max(2 * _FEW, rows / 2) or len(names) == rows > 3
    words = sum(len(name.split()) for name in sample) / len(sample)
    if words >= 4 and (many or len(names) > 50):
        return "free text"
    if many or (vocabulary.is_identifier(feature.name) and len(names) > 50):
        return "an identifier or free text: its values seldom repeat"
    return None


def read(
    table: RawTable, columns: Sequence[Column], choices: Choices, notes: ImportNotes
) -> list[Feature]:
    mark = numbers.decimal_mark(table, choices)
    unwanted = {table.find(name, "leave_out") for name in choices.leave_out}
    wanted = {table.find(name, "use") for name in choices.use}
    features = []
    for column in columns:
        if column in unwanted:
            notes.left_out.append(Omitted(column.name, "as you chose"))
            continue
        if found := _as_numbers(column, mark, table):
            feature = Feature(column.name, None, found.values)
            leads = column is table.columns[0] and len(columns) > 1
            counts = _counts_rows(column.name, found.values, leads=leads)
            reason = "an identifier: it numbers the rows" if counts else None
        else:
            feature = categorical(column)
            reason = _why_not(feature) if feature.categories else "empty"
        if reason and (column not in wanted or reason == "empty"):
            notes.left_out.append(Omitted(column.name, reason))
            continue
        if found:
            tell(column, found, table, notes)
        features.append(feature)
    return features


def describe(features: Sequence[Feature], y: NDArray[np.generic], notes: ImportNotes) -> None:
    worded = [feature.name for feature in features if feature.categories]
    if worded:
        notes.info.append(f"Read as categories: {listed(worded, 10)}.")
    if gaps := {f.name: count for f in features if (count := int(np.isnan(f.values).sum()))}:
        notes.info.append(
            f"{counted(sum(gaps.values()), 'missing value')}, in {listed(gaps)}. A missing number "
            "becomes the median of the training rows."
        )
    classes = len(np.unique(y))
    for name, categories, values in features:
        if categories and (twins := alike(categories)):
            notes.warnings.append(f"Column {name!r} has {listed(twins)} as separate categories.")
        if y.ndim == 1 and len(y) >= 5 * classes and len(np.unique(values[:200])) <= classes:
            pairs = set(zip(np.nan_to_num(values, nan=-np.inf).tolist(), y.tolist(), strict=True))
            if len(pairs) == len({value for value, _ in pairs}) == classes:
                notes.warnings.append(
                    f"Column {name!r} gives the label away. Leave it out, unless it will be known "
                    "for new examples."
                )


def alike(names: Sequence[str]) -> list[str]:
    """Those that differ from another only in case or spaces."""
    keys = ["".join(normalize("NFKC", name).casefold().rstrip(".").split()) for name in names]
    counts = Counter(keys)
    return [name for name, key in zip(names, keys, strict=True) if counts[key] > 1]
