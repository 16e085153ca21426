"""Give each of a user's examples its group, and tell the user what was grouped and why."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from gdvm.data import groups
from gdvm.data.grouping import inputs as by_inputs
from gdvm.data.grouping.inputs import Grouping, Inputs
from gdvm.data.groups import Rows
from gdvm.data.own import splits, vocabulary
from gdvm.data.own.choices import NO_GROUPS, Ambiguous, Choices
from gdvm.data.own.formats import dates, numbers
from gdvm.data.own.import_notes import ImportNotes, Omitted, counted, listed
from gdvm.data.own.inference import features, identifiers
from gdvm.data.own.inference.features import Feature
from gdvm.data.own.inference.identifiers import Identifier, Key
from gdvm.data.own.parsed_data import ParsedData
from gdvm.data.own.raw_table import Column, RawTable
from gdvm.errors import InputError

_EDGE = 25  # In a wide table, this many columns at either end are tried, whatever their names.
_ISO_DATE = re.compile(r"\d{4}\D\d\d\D\d\d($|[T ]\d\d:)")
_AS_GIVEN = ""


def _inputs(parsed: ParsedData) -> Inputs:
    if parsed.images is not None:
        return Inputs(parsed.images, parsed.y)
    numeric = [k for k, feature in enumerate(parsed.features) if feature.categories is None]
    return Inputs(np.stack([feature.values for feature in parsed.features]).T, parsed.y, numeric)


def _as_feature(column: Column, table: RawTable) -> Feature:
    """A column that is no input, with values that sort as its dates or numbers do."""
    sample = [text for text in column.texts(100) if text]
    with suppress(InputError):
        if dates.holds_dates(column) and not all(map(_ISO_DATE.match, sample)):
            return Feature(column.name, None, dates.parse(column, table).values)
        if sample and all(map(numbers.parse_cell, sample)):
            parsed = numbers.parse(column, table.decimal, table)
            if not len(parsed.unreadable) and len(parsed.units) < 2:
                return Feature(column.name, None, parsed.values)
    return features.categorical(column, as_written=True)


def _candidates(
    parsed: ParsedData, table: RawTable, choices: Choices
) -> Iterator[tuple[Feature, int | None]]:
    """The columns that may be an identifier or the time, each with its place among the inputs."""
    places = {feature.name: index for index, feature in enumerate(parsed.features)}
    wanted = {table.find(name, "use").name for name in choices.use}
    for number, column in enumerate(table.columns):
        name, is_at_edge = column.name, not _EDGE <= number < len(table.columns) - _EDGE
        if name in parsed.label or name in wanted or column.in_vector:
            continue
        if is_at_edge or vocabulary.names_a_subject(name) or vocabulary.is_time(name):
            if name in places:
                yield parsed.features[places[name]], places[name]
            elif not (parsed.layout and len(table.columns) > 2 * _EDGE) or column.nominal:
                yield _as_feature(column, table), None


def _is_time(feature: Feature, *, is_input: bool) -> bool:
    """Whether a column could be the time: dates, or numbers that are named so or never repeat."""
    if feature.categories is not None:
        return bool(feature.categories and _ISO_DATE.match(feature.categories[0]))
    sample = feature.values[:1000]
    is_count = len(np.unique(sample)) == len(sample) and not (sample % 1).any()
    return not is_input or is_count or vocabulary.is_time(feature.name)


def _natural_order(paths: Sequence[str]) -> Rows:
    """The order of file names in which frame 2 comes before frame 10."""
    padded = [re.sub(r"\d+", lambda digits: digits[0].zfill(20), path) for path in paths]
    return np.array(sorted(range(len(paths)), key=padded.__getitem__))


def _chosen(parsed: ParsedData, table: RawTable | None, name: str) -> Identifier:
    if table is None:
        message = f"{parsed.title} has no table, so no column {name!r} to group by."
        raise Ambiguous(f"{message} Let the groups be guessed.", "group")
    column = table.find(name, "group")
    by_value = groups.from_keys(features.categorical(column).values)
    if column.name in parsed.label or not groups.can_split(parsed.y, by_value):
        raise Ambiguous(
            f"Grouping by {column.name!r} leaves too few groups to train, validate and test on: "
            "it takes three for each class. Choose another column.",
            "group",
        )
    return Identifier(Key(column.name, by_value, is_named=True), 0.0, 0.0)


def _identified(chosen: Sequence[Identifier], parts: NDArray[np.int8], choices: Choices) -> Rows:
    """The identifiers' groups. The user's split may cut those that say nothing of the label."""
    groupings = []
    for identifier in chosen:
        key = identifier.key
        if choices.group or not key.is_column or not (cut := groups.cut_by(key.groups, parts)):
            groupings.append(key.groups)
        elif not identifier.shares_labels:
            groupings.append(groups.within(key.groups, parts))
        else:
            raise Ambiguous(
                f"Your own split puts {counted(cut, 'value')} of {key.name!r} on two sides, so a "
                "model could learn their labels by heart. Group by that column to move their "
                f"examples to one side, or by {NO_GROUPS} to keep your split as it is.",
                "group",
                (key.name, NO_GROUPS),
            )
    return groups.joined(*groupings)


def _identifier_note(identifier: Identifier, choices: Choices) -> str:
    key, why = identifier.key, "they share their label"
    if choices.group:
        why = "you chose it"
    elif key.is_named:
        why = "it is an identifier that repeats"
    elif identifier.likeness:
        why += " and resemble each other"
    shared = repr(key.name) if key.is_column else f"part of their name, such as {key.name!r},"
    return (
        f"Examples with the same {shared} stay on one side of each split "
        f"({counted(groups.count(key.groups), 'group')}), because {why}."
    )


def _input_notes(grouping: Grouping, parsed: ParsedData) -> Iterator[str]:
    if grouping.exact_copies:
        yield (
            f"{counted(grouping.exact_copies, 'example')} with the same input as another. Copies "
            "stay on one side of each split."
        )
    if grouping.near_copies:
        cause = "rows of one subject" if parsed.images is None else "augmented copies"
        yield (
            f"{counted(grouping.near_copies, 'example')} with nearly the same input as another, "
            f"like {cause}. These stay together on one side of each split."
        )
    if grouping.order is not None:
        as_given = "the rows" if parsed.columns else "the files' names"
        yield (
            f"In the order of {repr(grouping.order) if grouping.order else as_given}, neighbours "
            "resemble each other, as they do over time. They are split in "
            f"{counted(groups.count(grouping.groups), 'block')}."
        )


def _is_interleaved(parts: NDArray[np.int8]) -> bool:
    return bool(np.count_nonzero(np.diff(parts)) > len(parts) / 20)


def _without(parsed: ParsedData, reasons: dict[str, str], notes: ImportNotes) -> ParsedData:
    inputs = tuple(feature for feature in parsed.features if feature.name not in reasons)
    if parsed.features and not inputs:
        raise Ambiguous(
            f"{parsed.title} has no column to learn from beside {listed(reasons)}, which groups "
            f"its rows. Add columns, or group by {NO_GROUPS}.",
            "group",
            (NO_GROUPS,),
        )
    notes.left_out += [
        Omitted(f.name, reasons[f.name]) for f in parsed.features if f.name in reasons
    ]
    return replace(parsed, features=inputs)


def grouped(
    parsed: ParsedData, table: RawTable | None, choices: Choices, notes: ImportNotes
) -> ParsedData:
    """Add the groups, and leave out the columns that give them. `table` has a row per example."""
    rows = np.arange(parsed.n_samples)
    if choices.group and choices.group.casefold() == NO_GROUPS:
        note = "Nothing is grouped, as you chose: a split may part copies, or a subject's examples."
        return replace(parsed, groups=rows, grouping=(note,))
    columns = list(_candidates(parsed, table, choices)) if table else []
    paths = [] if "row" in parsed.sources else parsed.sources.get("file", [])
    inputs = _inputs(parsed)
    if choices.group:
        chosen, orders = [_chosen(parsed, table, choices.group)], {}
    else:
        keys = [key for column in columns if (key := identifiers.of_column(*column))]
        keys += identifiers.of_paths(paths, inputs.classes) if paths else ()
        for feature, index in columns:
            if index is None and not paths:
                keys += identifiers.of_names(feature, inputs.classes)
        chosen = identifiers.find(keys, inputs)
        orders = {
            feature.name: np.argsort(feature.values, kind="stable")
            for feature, index in columns
            if _is_time(feature, is_input=index is not None)
        }
        orders[_AS_GIVEN] = _natural_order(paths) if paths else rows
    parts = splits.given_parts(parsed.parts, rows)
    identified = _identified(chosen, parts, choices) if chosen else None
    grouping = by_inputs.find(inputs, identified, orders, parts)
    if grouping.order is not None and _is_interleaved(parts[orders[grouping.order]]):
        notes.warnings.append(
            "Your own split mixes neighbours in time, so its scores will be too high. Test on one "
            "unbroken stretch, or give no split."
        )
    named = tuple(identifier.key.name for identifier in chosen if identifier.key.is_column)
    reasons = dict.fromkeys(named, "an identifier: it groups the rows")
    if grouping.order:
        reasons[grouping.order] = "the time: it orders the rows"
    if table:
        wanted = {table.find(name, "use").name for name in choices.use}
        reasons = {name: reason for name, reason in reasons.items() if name not in wanted}
    explanations = [_identifier_note(identifier, choices) for identifier in chosen]
    explanations += _input_notes(grouping, parsed)
    parsed = replace(parsed, groups=grouping.groups, grouping=tuple(explanations))
    return _without(parsed, reasons, notes)
