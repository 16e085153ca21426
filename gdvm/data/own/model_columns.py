"""Find a model's input columns in a new table, and read each cell by itself."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gdvm.data.own import spellings, vectorizer, vocabulary
from gdvm.data.own.choices import Ambiguous, Choices
from gdvm.data.own.formats import dates, header, numbers
from gdvm.data.own.formats.known_rows import ModelChoices
from gdvm.data.own.import_notes import ImportNotes, counted, listed
from gdvm.data.own.inference import features
from gdvm.data.own.raw_table import Column, RawTable
from gdvm.errors import InputError

Preprocessing = Mapping[str, Any]

_NUMBERED = re.compile(r"column \d+")


def reading_choices(preprocessing: Preprocessing, choices: Choices) -> ModelChoices:
    steps = preprocessing["columns"]
    values = [*preprocessing["classes"], *(c for step in steps for c in step.get("categories", ()))]
    return ModelChoices(
        **vars(choices),
        names=frozenset(step["name"].casefold() for step in steps),
        words=frozenset(value.casefold() for value in values if header.is_word(value)),
    )


def _filled(column: Column) -> list[str]:
    return [text for text in column.texts(1000) if text.lower() not in numbers.NO_NUMBER]


def _misfit(preprocessing: Preprocessing, by_position: Mapping[str, Column]) -> str:
    """Say why these cannot be the training table's columns, or return "" if they can."""
    inputs = {step["name"]: step for step in preprocessing["columns"]}
    known_words = reading_choices(preprocessing, Choices()).words
    for name, column in by_position.items():
        if not (cells := _filled(column)):
            continue
        if name in inputs and vocabulary.is_identifier(column.name):
            return f"{column.name!r} is no input"
        if [name] == preprocessing["label"] and preprocessing["task"] != "multilabel":
            codes = vectorizer.category_indices({"categories": preprocessing["classes"]}, cells)
            if codes.count(-1) > len(cells) / 2:
                return f"{column.name!r}, in the place of the label, does not hold its classes"
        is_numeric = name in inputs and "categories" not in inputs[name]
        if is_numeric and all(cell.casefold() in known_words for cell in cells):
            return f"{column.name!r} should hold numbers, but has {listed(cells[:1])}"
    return ""


def _by_position(preprocessing: Preprocessing, table: RawTable) -> list[Column]:
    """The table may have all the training columns, those beside the label, or only the inputs."""
    wanted = [step["name"] for step in preprocessing["columns"]]
    unlabelled = [name for name in preprocessing["header"] if name not in preprocessing["label"]]
    filled = [column for column in table.columns if any(column.texts())]
    misfits = []
    for columns in (table.columns, filled):  # A separator at the end of each row adds a column.
        for order in (preprocessing["header"], unlabelled, wanted):
            if len(order) == len(columns):
                by_position = dict(zip(order, columns, strict=True))
                misfits.append(_misfit(preprocessing, by_position))
                if not misfits[-1]:
                    return [by_position[name] for name in wanted]
    problem = (
        f"In {table.name}, {misfits[0]}."
        if misfits
        else f"{table.name} has {counted(len(table.columns), 'column')}, and the model was "
        f"trained on {len(unlabelled)} beside the label."
    )
    raise InputError(
        f"{problem} Give the same columns in the same order, or name them {listed(wanted)} in a "
        "header row."
    )


def match(preprocessing: Preprocessing, table: RawTable, notes: ImportNotes) -> list[Column]:
    """Match the model's columns by name, or by position if the names have nothing in common."""
    wanted = [step["name"] for step in preprocessing["columns"]]
    is_bare = table.header is False or (not table.header and table.names[0] == "column 1")
    if is_bare:
        return _by_position(preprocessing, table)
    named = {alias: column for column in table.columns for alias in column.aliases}
    named |= {column.name.casefold(): column for column in table.columns}
    named |= {column.name: column for column in table.columns}
    lacking = [name for name in wanted if name not in named and name.casefold() not in named]
    if not lacking:
        return [named.get(name) or named[name.casefold()] for name in wanted]
    if lacking != wanted or not all(map(_NUMBERED.fullmatch, wanted)):
        raise InputError(f"{table.name} lacks {listed(lacking)}. Give the columns as in training.")
    columns = _by_position(preprocessing, table)
    notes.warnings.append(
        f"The model’s columns had no names, so {listed(column.name for column in columns)} were "
        f"taken in this order. For another order, name them {listed(wanted)}."
    )
    return columns


def _implausible_rows(step: vectorizer.Step, values: NDArray[np.float64]) -> NDArray[np.intp]:
    """The rows whose values are far from those in training, or a tenth of a positive minimum."""
    too_small = np.flatnonzero((step["low"] > 0) & (values < step["low"] / 10))
    return np.union1d(vectorizer.far_rows(step, values), too_small)


def _mark_that_fits(step: vectorizer.Step, column: Column, table: RawTable) -> str | None:
    """The decimal mark that makes more cells like 1,234 plausible, if there is one."""
    if not isinstance(column.content, str) or (table.decimal and "," not in column.content):
        return None
    point, comma = (numbers.parse(column, mark, table).values for mark in ".,")
    differs = np.abs(point - comma) > 0
    by_point, by_comma = (len(_implausible_rows(step, v[differs])) for v in (point, comma))
    if by_point == by_comma:
        return None
    return "." if by_point < by_comma else ","


def check_decimal_mark(
    step: vectorizer.Step, column: Column, feature: features.Feature, table: RawTable
) -> None:
    """Refuse a cell like 1.234 if the rest of the file and the training range disagree on it.

    Otherwise its value would depend on the rows that came with it.
    """
    if "categories" in step or not len(rows := _implausible_rows(step, feature.values)):
        return
    for row, text in zip(rows, column.take(rows).texts(), strict=True):
        cell = numbers.parse_cell(text)
        if cell is None or cell.point is None or cell.comma is None or cell.point == cell.comma:
            continue
        if len(_implausible_rows(step, np.array([cell.point, cell.comma]))) == 1:
            raise Ambiguous(
                f"{table.row(int(row))}: {text!r} in column {column.name!r} is written like "
                f"{feature.values[row]:g}, but the training values were {step['low']:g} to "
                f"{step['high']:g}. Say whether the decimal mark is a point or a comma.",
                "decimal",
                ".,",
            )


def _lone_number(text: str) -> float:
    """The value of a cell that is spelt unlike the rest of its column, or NaN."""
    cell = numbers.parse_cell(spellings.TRUTHS.get(text.lower(), text))
    value = cell and (cell.comma if cell.point is None else cell.point)
    return value if value is not None and abs(value) <= numbers.LARGEST else np.nan


def _numbers(column: Column, mark: str | None, table: RawTable) -> numbers.Numbers:
    parsed = numbers.parse(column, mark, table)
    if not len(rows := parsed.unreadable):
        return parsed
    rest = replace(table, columns=(column,)).take(rows)
    days = dates.parse(rest.columns[0], rest).values
    lone = np.array(list(map(_lone_number, rest.columns[0].texts())))
    values = parsed.values.copy()
    values[rows] = np.where(np.isnan(lone), days, lone)
    return parsed._replace(values=values, unreadable=rows[np.isnan(values[rows])])


def read(
    column: Column,
    step: vectorizer.Step | None,
    mark: str | None,
    table: RawTable,
    notes: ImportNotes,
) -> features.Feature:
    """Read a column as the kind that it was in training. Without a `step`, it holds numbers."""
    if step and "categories" in step:
        return features.categorical(column, as_written=True)
    if step and not mark:
        mark = _mark_that_fits(step, column, table)
    parsed = _numbers(column, mark, table)
    features.add_number_notes(column, parsed, table, notes)
    return features.Feature(column.name, None, parsed.values)


def in_training_order(preprocessing: Preprocessing, columns: Sequence[Column]) -> list[Column]:
    """Sort columns of pixels as the training table had them, if they have its names."""
    positions = {name: index for index, name in enumerate(preprocessing.get("header", ()))}
    if all(column.name in positions for column in columns):
        return sorted(columns, key=lambda column: positions[column.name])
    return list(columns)
