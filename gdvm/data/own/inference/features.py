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
    """This is None for a column of numbers."""
    values: NDArray[np.float64]
    """Numbers, or indices into `categories`. NaN if missing."""


def categorical(column: Column, *, as_written: bool = False) -> Feature:
    """Encode a column as categories. Yes, yes and YES are one category, unless `as_written`."""
    texts = column.texts()
    spelt = {text: text for text in texts} if as_written else spellings.preferred_spellings(texts)
    names = tuple(sorted({name for name in spelt.values() if name.lower() not in numbers.MISSING}))
    codes = {name: code for code, name in enumerate(names)}
    index = {text: codes.get(name, np.nan) for text, name in spelt.items()}
    return Feature(column.name, names, np.array([index[text] for text in texts], np.float64))


def add_number_notes(
    column: Column, parsed: numbers.Numbers, table: RawTable, notes: ImportNotes
) -> None:
    """Note the unreadable cells, units and ambiguous spellings in a column of numbers."""
    if len(parsed.unreadable):
        first = int(parsed.unreadable[0])
        notes.warnings.append(
            f"Column {column.name!r} has {counted(len(parsed.unreadable), 'cell')} without a "
            f"usable number, taken as missing: first {listed([column.texts()[first]])} in "
            f"{table.row(first)}."
        )
    if len(parsed.units) > 1:
        notes.warnings.append(
            f"Column {column.name!r} mixes the units {listed(parsed.units)}, which were ignored. "
            "Convert it to one of them."
        )
    elif parsed.units:
        notes.info.append(f"Column {column.name!r} was read without its {parsed.units[0]!r}.")
    if parsed.ambiguous:
        value = parsed.values[column.texts().index(parsed.ambiguous)]
        notes.info.append(f"In column {column.name!r}, {parsed.ambiguous} was read as {value:g}.")


def _as_numbers(column: Column, mark: str | None, table: RawTable) -> numbers.Numbers | None:
    # The sample is spread over all rows, so that their order does not decide the column's kind.
    texts = column.texts() if isinstance(column.content, str) else column.texts(100)
    spread = texts[:: 1 + len(texts) // 100]
    sample = [text for text in spread if text.lower() not in numbers.NO_NUMBER]
    if column.nominal or (len(sample) > 20 and not any(map(numbers.parse_cell, sample))):
        return None
    if sample and all(text.lower() in spellings.TRUTHS for text in sample):
        return None
    parsed = numbers.parse(column, mark, table)
    known, unreadable = parsed.values[~np.isnan(parsed.values)], len(parsed.unreadable)
    if not len(known) or unreadable > 0.3 * (len(known) + unreadable):
        return None
    if (unreadable > 1 or len(parsed.units) > 1) and len(np.unique(known)) <= _FEW:
        return None  # Like 0, 1, 2, "3+".
    return parsed


def _is_row_number(name: str, values: NDArray[np.float64], *, leads: bool) -> bool:
    """Whether a column numbers the rows. `leads` says that it is the first of several inputs."""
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


def _reason_to_leave_out(feature: Feature) -> str | None:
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
    """Turn the usable columns into features, and note why the others are left out."""
    mark = numbers.decimal_mark(table, choices)
    unwanted = {table.find(name, "leave_out") for name in choices.leave_out}
    wanted = {table.find(name, "use") for name in choices.use}
    features = []
    for column in columns:
        if column in unwanted:
            notes.left_out.append(Omitted(column.name, "as you chose"))
            continue
        if column.unused_reason and column not in wanted:
            notes.left_out.append(Omitted(column.name, column.unused_reason))
            continue
        if not dates.holds_dates(column):
            parsed = _as_numbers(column, mark, table)
        elif column in wanted:
            parsed = dates.parse(column, table)
            notes.info.append(f"The dates or times in {column.name!r} count as days.")
        else:
            parsed = None
        if parsed:
            feature = Feature(column.name, None, parsed.values)
            leads = column is table.columns[0] and len(columns) > 1
            is_row_number = _is_row_number(column.name, parsed.values, leads=leads)
            reason = "an identifier: it numbers the rows" if is_row_number else None
            reason = _DATES if dates.are_day_numbers(column.name, parsed.values) else reason
        else:
            feature = categorical(column)
            reason = _reason_to_leave_out(feature) if feature.categories else "empty"
            if not column.nominal and (cell := numbers.has_commas_between_numbers(column)):
                (notes.warnings if reason and mark == "." else notes.info).append(
                    f"Column {column.name!r} is not read as numbers, so {cell!r} in it is no "
                    "decimal. If it is one, choose the comma as the decimal mark."
                )
        if reason and (column not in wanted or reason == "empty"):
            notes.left_out.append(Omitted(column.name, reason))
            continue
        if parsed:
            add_number_notes(column, parsed, table, notes)
            if column not in wanted and dates.may_be_day_numbers(parsed.values):
                notes.warnings.append(
                    f"Column {column.name!r} is read as numbers, but looks like Excel's numbers "
                    "for dates. If it holds dates, consider leaving it out."
                )
        features.append(feature)
    return features


def words_among_numbers(
    features: Sequence[Feature], columns: Sequence[Column]
) -> dict[str, NDArray[np.int32]]:
    """Number the words in each column of numbers that has any, from 1. Other cells get 0."""
    by_name, words = {column.name: column for column in columns}, {}
    for name, categories, values in features:
        if categories is None and len(gaps := np.flatnonzero(np.isnan(values))):
            written = categorical(by_name[name].take(gaps))
            if written.categories:
                words[name] = np.zeros(len(values), np.int32)
                words[name][gaps] = np.nan_to_num(written.values + 1)
    return words


def add_summary_notes(features: Sequence[Feature], notes: ImportNotes) -> None:
    """Note the categorical columns, missing values and nearly identical category names."""
    categorical_names = [feature.name for feature in features if feature.categories]
    if categorical_names:
        notes.info.append(f"Read as categories: {listed(categorical_names, 10)}.")
    if gaps := {f.name: count for f in features if (count := int(np.isnan(f.values).sum()))}:
        notes.info.append(
            f"{counted(sum(gaps.values()), 'missing value')}, in {listed(gaps)}. A missing number "
            "becomes the median of the training rows."
        )
    for name, categories, _ in features:
        if categories and (near_duplicates := similar_names(categories)):
            notes.warnings.append(
                f"Column {name!r} has {listed(near_duplicates)} as separate categories."
            )


def similar_names(names: Sequence[str]) -> list[str]:
    """The names that differ from another name only in case or spaces."""
    keys = ["".join(normalize("NFKC", name).casefold().rstrip(".").split()) for name in names]
    counts = Counter(keys)
    return [name for name, key in zip(names, keys, strict=True) if counts[key] > 1]
