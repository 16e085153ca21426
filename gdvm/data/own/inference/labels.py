"""Find a table's label columns, and turn their cells into classes."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdvm.data.own import limits, spellings, vocabulary
from gdvm.data.own.choices import Ambiguous, Choices
from gdvm.data.own.formats import dates, numbers, parquet, projector
from gdvm.data.own.import_notes import ImportNotes, listed
from gdvm.data.own.raw_table import Column, RawTable

_UNLABELLED = numbers.ERRORS | {"", "?"}
_YES = {"1", "1.0", "yes", "y", "x"} | {w for w, digit in spellings.TRUTHS.items() if digit == "1"}
_NO = {"0", "0.0", "-1", "no", "n", ""} | (spellings.TRUTHS.keys() - _YES)
_FRACTION = re.compile(r"[-+]?\d*[.,]\d*[1-9]\d*([eE][-+]?\d+)?")

Tags = tuple[str, ...] | None
"""An example's labels. None if it was not labelled."""


class Labelling(NamedTuple):
    tags: list[Tags]
    multilabel: bool
    order: tuple[str, ...] = ()
    """The order of the classes, if they are columns."""


def is_yes(text: str) -> bool:
    return text.lower() in _YES


def is_flag(column: Column) -> bool:
    """Whether the column holds only yes and no, in any of their spellings."""
    words = _YES | _NO | {"?"}
    if not all(text.lower() in words for text in column.texts(50)):
        return False
    values = {text.lower() for text in column.texts()}
    return any(values) and values <= words


def _separator(column: Column, *, sure: bool = False) -> str | None:
    """The separator between several labels in a cell, if any. "Paris, TX" is a single label."""
    cells = {_without_brackets(text) for text in column.texts()} - _UNLABELLED
    sure |= any(text.startswith("['") for text in column.texts(50))
    plural = column.name.lower() in ("labels", "tags", "genres", "classes", "categories")
    for separator in ";|, ":
        if not any(separator in cell for cell in cells):
            continue
        if sure:
            return separator
        if separator == "," and not plural and all(map(numbers.parse_cell, cells)):
            return None
        uses = Counter(tag for cell in cells for tag in set(_split_tags(cell, separator)))
        shared = max(uses.values(), default=0) > 1
        if separator in ";|":
            return separator if shared or plural else None
        leading = {tags[0] for cell in cells if (tags := _split_tags(cell, separator))}
        mixed = leading & {tag for cell in cells for tag in _split_tags(cell, separator)[1:]}
        if mixed and (plural or separator == ","):
            return separator
        return separator if len(cells) > 1.5 * len(uses) and uses.keys() & cells else None
    return ";" if sure else None


def _without_brackets(text: str) -> str:
    return re.sub(r"['\"]", "", text[1:-1]) if text[:1] + text[-1:] == "[]" else text


def _split_tags(text: str, separator: str) -> tuple[str, ...]:
    return tuple(
        dict.fromkeys(filter(None, map(str.strip, _without_brackets(text).split(separator))))
    )


def _values(column: Column) -> tuple[set[str], int]:
    texts = [text for text in column.texts() if text.lower() not in _UNLABELLED]
    return set(texts), len(texts)


def _is_quantity(values: Collection[str], rows: int) -> bool:
    if not all(numbers.parse_cell(v) or v.lower() in numbers.NO_NUMBER for v in list(values)[:200]):
        return False
    if any(map(_FRACTION.fullmatch, values)):
        return len(values) > min(20, max(2, rows / 2))
    return len(values) > max(20, rows / 3)


def could_be_label(column: Column, *, named: bool = False) -> bool:
    values, rows = _values(column)
    if len(values) < 2 or (_is_quantity(values, rows) and not _separator(column)):
        return False
    if dates.are_dates(list(values)[:50]):
        return False
    if named:
        return len(values) < rows or rows < 10 or bool(_separator(column))
    if all(map(numbers.parse_cell, list(values - {"NA"})[:200])):
        if values <= set(map(str, range(len(values) + 1))):  # Classes that were numbered.
            return len(values) <= max(3, rows / 4)
        return len(values) <= max(3, min(rows / 3, 30, 2 * rows**0.5))
    return len(values) <= max(3, rows / 2) or bool(_separator(column))


def _is_mostly_empty(column: Column) -> bool:
    if not isinstance(column.content, str):
        return bool(np.isnan(column.content).mean() > 0.5)
    texts = column.texts()
    return sum(text.lower() in numbers.MISSING for text in texts) > len(texts) / 2


def candidates(columns: Sequence[Column]) -> list[Column]:
    """The columns that may be guessed to be the label, given what the format says about them."""
    if metadata := [column for column in columns if column.unused_reason == projector.METADATA]:
        return metadata
    columns = [column for column in columns if not column.in_vector] or columns
    plain = [c for c in columns if not c.unused_reason or vocabulary.label_rank(c.name) == 0]
    if not any(column.unused_reason == parquet.HOLDS_LISTS for column in columns):
        return plain or list(columns)
    likely = (c for c in plain if holds_words(c) or vocabulary.label_rank(c.name) is not None)
    if any(map(could_be_label, likely)):
        return plain
    return [
        column
        for column in columns
        if column in plain or column.unused_reason == parquet.HOLDS_LISTS
    ]


def _trailing_flags(columns: Sequence[Column]) -> list[Column]:
    """The columns of 0 and 1 at the end."""
    block: list[Column] = []
    for column in reversed(columns):
        if not is_flag(column):
            break
        block.insert(0, column)
    return block if len(block) > 1 else []


def evident_columns(table: RawTable, columns: Sequence[Column], choices: Choices) -> list[Column]:
    """The label columns that the user, the format or their names point to, if any."""
    if given := choices.label or table.label:
        return list(dict.fromkeys(map(table.find, given)))
    marked = [c for c in columns if re.match(r"(label|tag|class|target)s?[\W_\d]", c.name, re.I)]
    if len(marked) > 1 and all(map(is_flag, marked)):
        return marked
    ranks = {c: rank for c in columns if (rank := vocabulary.label_rank(c.name)) is not None}
    weak = ("category", "y") if "x" in map(str.lower, table.names) else ("category",)
    for column in sorted(ranks, key=lambda c: (ranks[c], c is not columns[-1])):
        is_weak = ranks[column] == 2 or column.name.lower() in weak
        if is_weak and column is not columns[-1] and could_be_label(columns[-1]):
            continue  # These are as often the names of inputs.
        if ranks[column] > 0 and _is_mostly_empty(column) and not _separator(column):
            continue
        if ranks[column] == 0 or could_be_label(column, named=True):
            return [column]
    return _trailing_flags(columns) if choices.task == "multilabel" else []


def warn_of_other_labels(
    chosen: Sequence[Column], columns: Sequence[Column], notes: ImportNotes
) -> None:
    """Warn if another column is also named like a label."""
    named = [c for c in columns if c not in chosen and vocabulary.label_rank(c.name) in (0, 1)]
    if others := [column.name for column in named if could_be_label(column, named=True)]:
        notes.warnings.append(
            f"The label is taken to be {listed(c.name for c in chosen)}, but could also be "
            f"{listed(others)}."
        )


def holds_words(column: Column) -> bool:
    return not any(map(numbers.parse_cell, column.texts(20)))


def _is_first_column_likelier(columns: Sequence[Column]) -> bool:
    """Whether the first column is the likelier label, though the last could be one too."""
    last = Counter(columns[-1].texts())
    if len(columns) > 60 and last["0"] > 0.9 * last.total():
        return True  # The last of a row of pixels is nearly always black.
    if last["?"] > 0.05 * last.total() and not {"", "?"} & {*columns[0].texts()}:
        return True
    return len(last) > 10 and holds_words(columns[0]) and not any(map(holds_words, columns[1:]))


def guess(table: RawTable, columns: Sequence[Column], notes: ImportNotes) -> list[Column]:
    """Guess the label by position: the last column, else the first, else the last that could be.

    A column that would leave most rows without a label is taken only if there is no other.
    """
    columns = [column for column in columns if not vocabulary.is_identifier(column.name)]
    ends = dict.fromkeys([*columns[:2], *columns[-50:]])
    sparse = list(filter(_is_mostly_empty, ends))
    columns = [column for column in columns if column not in sparse]
    while len(columns) > 2 and holds_words(columns[-1]) and not could_be_label(columns[-1]):
        columns.pop()  # Remarks, which often follow the label.
    order = [*columns[-1:], *columns[:2], *reversed(columns[2:-1][-50:])]
    if len(columns) > 2 and _is_first_column_likelier(columns):
        order[:2] = order[1], order[0]
    if (column := next(filter(could_be_label, [*order, *reversed(sparse)]), None)) is None:
        raise Ambiguous(
            f"No column of {table.name} looks like labels: a few values that repeat. "
            f"Choose the label column from {listed(table.names, 20)}.",
            "label",
            table.names,
        )
    if passed := [c.name for c in sparse if c is not column and could_be_label(c)]:
        notes.info.append(f"Too many empty cells to be the label: {listed(passed)}.")
    place = "last" if column in columns[-1:] else "first"
    if column in columns[-1:] or (column in columns[:1] and not table.header):
        notes.info.append(f"The label is taken to be {column.name!r}, the {place} usable column.")
    else:
        notes.warnings.append(f"The label is taken to be {column.name!r}. Check that it is.")
    return [column]


def _from_flags(table: RawTable, columns: Sequence[Column], task: str | None) -> Labelling:
    limits.check("classes", len(columns), table.name)
    if not_flags := [
        column.name for column in columns if not is_flag(column) and any(column.texts())
    ]:
        message = f"Several label columns must each hold 0 and 1, and {listed(not_flags)} does not."
        raise Ambiguous(f"{message} Choose one label column.", "label", table.names)
    names_by_row: list[list[str]] = [[] for _ in range(len(table))]
    unknown = set()
    for column in columns:
        texts = column.texts()
        blank_is_unknown = any(text.lower() in _NO for text in set(texts) - {""})
        for row, text in enumerate(texts):
            if is_yes(text):
                names_by_row[row].append(column.name)
            elif text == "?" or (blank_is_unknown and not text):
                unknown.add(row)
    tags = [None if row in unknown else tuple(names) for row, names in enumerate(names_by_row)]
    one_hot = all(len(names) == 1 for names in tags if names is not None)
    multilabel = task == "multilabel" or (task is None and not one_hot)
    return Labelling(tags, multilabel, tuple(column.name for column in columns))


def read(
    table: RawTable, columns: Sequence[Column], choices: Choices, notes: ImportNotes
) -> Labelling:
    if len(columns) > 1:
        return _from_flags(table, columns, choices.task)
    column, task = columns[0], choices.task
    texts = column.texts()
    separator = None
    if task in (None, "multilabel"):
        separator = _separator(column) or (_separator(column, sure=True) if task else None)
    if separator:
        notes.info.append(f"{column.name!r} has several labels a row, between {separator!r}.")
        cut = {text: None if text == "?" else _split_tags(text, separator) for text in set(texts)}
        return Labelling([cut[text] for text in texts], multilabel=True)
    values, rows = _values(column)
    if _is_quantity(values, rows) or len(values) == rows >= 10:
        raise Ambiguous(
            f"Column {column.name!r} of {table.name} has {len(values):,} different values in "
            f"{rows:,} rows, so they are measurements or names and not classes. Choose another "
            "label column, or group the values into classes.",
            "label",
            table.names,
        )
    limits.check("classes", len(values), f"Column {column.name!r} of {table.name}")
    blanks = {value for value in values if value.lower() in {*numbers.MISSING, "-", "."}}
    if len(values - blanks) > 1 and all(map(numbers.parse_cell, values - blanks)):
        values -= blanks
    elif blanks := blanks - {"-"}:
        notes.warnings.append(
            f"Kept as a class: {listed(sorted(blanks))}. If no label is meant, empty those cells."
        )
    tags = {text: (text,) for text in values}
    return Labelling([tags.get(text) for text in texts], multilabel=False)


def natural_sort(names: Iterable[str]) -> tuple[str, ...]:
    """Sort names in natural order, with 2 before 10."""

    def key(name: str) -> tuple[Any, ...]:
        if (number := numbers.parse_cell(name)) and number.point is not None:
            return 0, number.point, name
        return 1, re.sub(r"\d+", lambda digits: digits[0].zfill(12), name.casefold()), name

    return tuple(sorted(names, key=key))


def _spelt_alike(tags: list[tuple[str, ...]], notes: ImportNotes) -> list[tuple[str, ...]]:
    """Give each class one spelling, whether a table, a folder or a file's name wrote it."""
    preferred = spellings.preferred_spellings(name for names in tags for name in names)
    if not (respelt := sorted(name for name in preferred if preferred[name] != name)):
        return tags
    classes = dict.fromkeys(preferred[name] for name in respelt)
    notes.info.append(f"Read as other spellings of {listed(classes)}: {listed(respelt)}.")
    renamed = {names: tuple(dict.fromkeys(preferred[n] for n in names)) for names in set(tags)}
    return [renamed[names] for names in tags]


def encode(
    labelling: Labelling, where: str, notes: ImportNotes
) -> tuple[tuple[str, ...], NDArray[Any]]:
    """Return the classes and y. The examples without labels must have been removed already."""
    tags = [names or () for names in labelling.tags]
    if not labelling.order:  # Columns are separate labels, however they are named.
        tags = _spelt_alike(tags, notes)
    used = {name for names in set(tags) for name in names}
    limits.check("classes", len(used), where)
    classes = tuple(name for name in labelling.order if name in used) or natural_sort(used)
    if len(classes) < 2:
        problem = f"only the class {classes[0]!r}" if classes else "no labelled example"
        raise Ambiguous(f"{where} has {problem}. A classifier needs at least two classes.", "label")
    index = {name: position for position, name in enumerate(classes)}
    if not labelling.multilabel:
        if any(len(names) != 1 for names in tags):
            message = f"Some examples in {where} have several labels, or none. Choose multilabel."
            raise Ambiguous(message, "task", ["multilabel"])
        return classes, np.array([index[name] for (name,) in tags], np.int64)
    limits.check("cells", len(tags) * len(classes), f"The matrix of labels of {where}")
    y = np.zeros((len(tags), len(classes)), bool)
    for row, names in zip(y, tags, strict=True):
        row[[index[name] for name in names]] = True
    return classes, y
