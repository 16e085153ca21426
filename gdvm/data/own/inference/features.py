"""Decide whether each column beside the label holds numbers, categories or no usable input."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from gdvm.data.own import spellings, vocabulary
from gdvm.data.own.choices import Choices
from gdvm.data.own.formats import dates, numbers
from gdvm.data.own.import_notes import ImportNotes, Omitted, counted, listed
from gdvm.data.own.raw_table import Column, RawTable

_FEW = 10
_DATES = "dates or times; they count as days if you choose to use them"


class Feature(NamedTuple):
    name: str
    categories: tuple[str, ...] | None
    """None for numbers."""
    values: NDArray[np.float64]
    """Numbers, or indices into `categories`. NaN if missing."""


def categorical(column: Column, *, as_written: bool = False) -> Feature:
    """True, TRUE and 1 are one category, unless they are to stay `as_written`."""
    texts = column.texts()
    spelt = {text: text for text in texts} if as_written else spellings.unified(texts)
    names = tuple(sorted({name for name in spelt.values() if name.lower() not in numbers.MISSING}))
    places = {name: at for at, name in enumerate(names)}
    index = {text: places.get(name, np.nan) for text, name in spelt.items()}
    return Feature(column.name, names, np.array([index[text] for text in texts], np.float64))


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
    if start and all(text.lower() in spellings.TRUTHS for text in start):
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


def _why_not(feature: Feature) -> str | None:
    names = feature.categories or ()
    rows = int(np.isfinite(feature.values).sum())
    sample = names[:: max(1, len(names) // 200)]
    if dates.are_dates(sample):
        return _DATES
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
        if column.aside and column not in wanted:
            notes.left_out.append(Omitted(column.name, column.aside))
            continue
        if not dates.holds_dates(column):
            found = _as_numbers(column, mark, table)
        elif column in wanted:
            found = dates.parse(column, table)
            notes.info.append(f"The dates or times in {column.name!r} count as days.")
        else:
            found = None
        if found:
            feature = Feature(column.name, None, found.values)
            leads = column is table.columns[0] and len(columns) > 1
            counts = _counts_rows(column.name, found.values, leads=leads)
            reason = "an identifier: it numbers the rows" if counts else None
            reason = _DATES if dates.are_day_numbers(column.name, found.values) else reason
        else:
            feature = categorical(column)
            reason = _why_not(feature) if feature.categories else "empty"
            if not column.nominal and (cell := numbers.has_commas_between_numbers(column)):
                (notes.warnings if reason and mark == "." else notes.info).append(
                    f"Column {column.name!r} is not read as numbers, so {cell!r} in it is no "
                    "decimal. If it is one, choose the comma as the decimal mark."
                )
        if reason and (column not in wanted or reason == "empty"):
            notes.left_out.append(Omitted(column.name, reason))
            continue
        if found:
            tell(column, found, table, notes)
            if column not in wanted and dates.may_be_day_numbers(found.values):
                notes.warnings.append(
                    f"Column {column.name!r} is read as numbers, but looks like Excel's numbers "
                    "for dates. If it holds dates, consider leaving it out."
                )
        features.append(feature)
    return features


def describe(features: Sequence[Feature], notes: ImportNotes) -> None:
    worded = [feature.name for feature in features if feature.categories]
    if worded:
        notes.info.append(f"Read as categories: {listed(worded, 10)}.")
    if gaps := {f.name: count for f in features if (count := int(np.isnan(f.values).sum()))}:
        notes.info.append(
            f"{counted(sum(gaps.values()), 'missing value')}, in {listed(gaps)}. A missing number "
            "becomes the median of the training rows."
        )
    for name, categories, _ in features:
        if categories and (twins := alike(categories)):
            notes.warnings.append(f"Column {name!r} has {listed(twins)} as separate categories.")


def alike(names: Sequence[str]) -> list[str]:
    """Those that differ from another only in case or spaces."""
    keys = ["".join(normalize("NFKC", name).casefold().rstrip(".").split()) for name in names]
    counts = Counter(keys)
    return [name for name, key in zip(names, keys, strict=True) if counts[key] > 1]
