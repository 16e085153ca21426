"""Decide which column, folder or part of a file name says whose example each one is.

A repeated value is an identifier if its name says so, or if its examples share their label and
resemble each other more than the label explains. An ordinary category does neither.
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np

from gdvm.data import groups
from gdvm.data.grouping import likeness
from gdvm.data.grouping.inputs import Inputs
from gdvm.data.groups import Rows
from gdvm.data.own import vocabulary
from gdvm.data.own.choices import NO_GROUPS, Ambiguous
from gdvm.data.own.formats import dates
from gdvm.data.own.import_notes import listed
from gdvm.data.own.inference.features import Feature

_FEWEST_VALUES = 10  # Fewer make a category, unless its name or a strong likeness says otherwise.
_FEWEST_IN_DOUBT, _SMALL_GROUP = 20, 20
_ALIKE, _CLEARLY_ALIKE, _VERY_ALIKE = 0.2, 0.45, 0.7
_OFTEN_SAME_LABEL, _SAME_LABEL, _ALWAYS_SAME_LABEL = 0.2, 0.6, 0.95
_TOKEN = re.compile(r"[^\W_]+")
_MOST_TOKENS, _SAMPLE = 6, 500
_ROBOFLOW = re.compile(r"\.rf\.[0-9a-f]+$")


class Key(NamedTuple):
    """A value for each example that may be an identifier."""

    name: str
    groups: Rows
    is_named: bool
    """Whether its name says that it is an identifier."""
    is_column: bool = True
    input_index: int | None = None
    """The column's index among the inputs, if it would be an input."""
    next_values: likeness.Pairs | None = None
    """For numbers and dates: pairs of examples whose values are next to each other."""
    blanks: int = 0
    """The number of examples without a value. Each is a group of its own."""

    @property
    def n_values(self) -> int:
        return groups.count(self.groups) - self.blanks


class Identifier(NamedTuple):
    key: Key
    likeness: float
    """The correlation between the inputs of its examples, or 0 if they are not alike."""
    agreement: float
    """Cohen's κ of their labels."""

    @property
    def shares_labels(self) -> bool:
        return self.agreement >= _SAME_LABEL


def of_column(feature: Feature, input_index: int | None) -> Key | None:
    """A column's key, if it holds text or whole numbers that repeat and none fills most rows."""
    is_named, values = vocabulary.names_a_subject(feature.name), feature.values
    if not is_named and (np.nan_to_num(values[:1000]) % 1).any():
        return None
    by_value = groups.from_keys(values)
    if groups.count(by_value) == len(values) or np.bincount(by_value).max() > len(values) / 2:
        return None
    next_values = None
    if feature.categories is None or dates.are_dates(feature.categories[:50]):
        leaders = np.unique(by_value)
        leaders = leaders[np.argsort(values[leaders])]
        next_values = leaders[:-1], leaders[1:]
    blanks = int(np.isnan(values).sum())
    return Key(feature.name, by_value, is_named, True, input_index, next_values, blanks)


def of_names(feature: Feature, classes: Rows) -> Iterator[Key]:
    """Keys from a column that names each row as a file would be named, such as S01_trial3."""
    names = feature.categories or ()
    first = names[:_SAMPLE]
    beginnings = {tuple(_TOKEN.findall(PurePosixPath(name).stem)[:-1]) for name in first}
    is_composed = 1 < len(beginnings) < 0.9 * len(first) and not any(" " in name for name in first)
    if is_composed and len(names) > len(classes) / 2 and not dates.are_dates(first):
        cells = [names[int(code)] if code >= 0 else "" for code in feature.values]
        yield from of_paths(cells, classes)


def of_paths(paths: Sequence[str], classes: Rows) -> Iterator[Key]:
    """Keys from the folders, from each beginning of the file names, and from each word in them."""
    files = list(map(PurePosixPath, paths))
    stems = [file.stem for file in files]
    tokens = [_TOKEN.findall(stem) for stem in stems]
    readings = {"folder": [file.parent.name for file in files]}
    for count in range(1, min(max(map(len, tokens)), _MOST_TOKENS) + 1):
        readings[f"first {count}"] = ["_".join(words[:count]) for words in tokens]
        readings[f"but {count}"] = ["_".join(words[:-count] or words) for words in tokens]
        readings[f"word {count}"] = ["".join(words[count - 1 : count]) for words in tokens]
    readings["no suffix"] = [re.sub(r"(?<=\d)[^\W\d_]+\d*$", "", stem) for stem in stems]
    readings["subject"] = list(map(vocabulary.subject_in, paths))
    readings["roboflow"] = [s[: m.start()] if (m := _ROBOFLOW.search(s)) else "" for s in stems]
    for reading, texts in readings.items():
        codes = {text: code for code, text in enumerate(dict.fromkeys(texts))}
        values = np.array([codes[text] if text else np.nan for text in texts])
        is_named = reading in ("subject", "roboflow")
        if not is_named and len(codes) < _FEWEST_VALUES:
            continue
        # Numbering may begin again in each class.
        by_value = groups.from_keys(values if is_named else values * (classes.max() + 1) + classes)
        if len(repeated := np.flatnonzero(groups.has_company(by_value))):
            yield Key(texts[repeated[0]], by_value, is_named, is_column=False)


def _judged(key: Key, inputs: Inputs) -> Identifier:
    pairs = likeness.pairs_within(key.groups)
    alike = inputs.likeness(pairs, key.input_index)
    agreement = likeness.of_labels(inputs.classes, pairs)
    if key.next_values and not key.is_named:
        # In a measurement, the next value is nearly as telling as the same value.
        if alike and inputs.likeness(key.next_values, key.input_index) > alike / 2:
            alike = 0.0
        if alike < _ALIKE and likeness.of_labels(inputs.classes, key.next_values) > agreement / 2:
            agreement = 0.0
    return Identifier(key, alike if alike >= _ALIKE else 0.0, agreement)


def _is_identifier(candidate: Identifier, classes: Rows) -> bool:
    key, values = candidate.key, candidate.key.n_values
    if candidate.shares_labels and values < 2 * len(np.unique(classes)):
        return False  # Another spelling of the label, such as class_id.
    if key.is_named:
        return values >= _FEWEST_VALUES or bool(candidate.likeness and values > 2)
    is_category = values < _FEWEST_VALUES and candidate.likeness < _VERY_ALIKE
    if is_category or not groups.can_split(classes, key.groups):
        return False
    is_unused = key.is_column and key.input_index is None
    is_alike = candidate.likeness or (is_unused and values >= len(classes) / _SMALL_GROUP)
    return bool(is_alike) and candidate.agreement >= _ALWAYS_SAME_LABEL


def _refuse_doubtful(candidates: Sequence[Identifier], classes: Rows) -> None:
    """Refuse a column with many values that has only half the marks of an identifier."""
    for candidate in candidates:
        key, values = candidate.key, candidate.key.n_values
        # The more alike its rows are, the less their labels need to agree.
        least = _SAME_LABEL if candidate.likeness else _ALWAYS_SAME_LABEL
        least = _OFTEN_SAME_LABEL if candidate.likeness >= _CLEARLY_ALIKE else least
        if (
            key.is_column
            and (key.input_index is not None or candidate.likeness)
            and candidate.agreement >= least
            and values >= max(_FEWEST_IN_DOUBT, 5 * len(np.unique(classes)))
            and groups.has_company(key.groups).mean() > 0.5
        ):
            raise Ambiguous(
                f"Rows with the same one of the {values:,} values of {key.name!r} tend to share "
                "their label. If they name subjects, and new examples will have others, group "
                f"by that column. If they are categories to learn from, group by {NO_GROUPS}.",
                "group",
                (key.name, NO_GROUPS),
            )


def _contains(larger: Rows, smaller: Rows) -> bool:
    return bool((larger[smaller] == larger).all())


def find(keys: Sequence[Key], inputs: Inputs) -> list[Identifier]:
    """The identifiers among `keys`. Raises `Ambiguous` if the user has to decide."""
    classes = inputs.classes
    candidates = [_judged(key, inputs) for key in keys]
    identifiers = [candidate for candidate in candidates if _is_identifier(candidate, classes)]
    named = [identifier for identifier in identifiers if identifier.key.is_named]
    chosen = [identifier for identifier in named if identifier.likeness or identifier.shares_labels]
    if not chosen and len(named) < len(identifiers):
        best = max(identifiers, key=lambda other: (not other.key.is_named, other.likeness))
        # A name such as 12_left_3 nests its parts, and the outermost counts.
        outer = [
            other
            for other in identifiers
            if not other.key.is_column
            and other.likeness >= best.likeness / 2
            and _contains(other.key.groups, best.key.groups)
        ]
        chosen = [min([best, *outer], key=lambda other: groups.count(other.key.groups))]
    if not chosen:
        _refuse_doubtful([c for c in candidates if not c.key.is_named], classes)
    chosen = chosen or named
    if chosen and not groups.can_split(classes, groups.joined(*(i.key.groups for i in chosen))):
        names = [identifier.key.name for identifier in chosen]
        columns = [key.name for key, _, _ in chosen if key.is_column and len(chosen) > 1]
        raise Ambiguous(
            f"Keeping together the examples that share an identifier ({listed(names)}) leaves too "
            "few groups to train, validate and test on. Add examples of other subjects, or group "
            f"by {'one column, or by ' if columns else ''}{NO_GROUPS}.",
            "group",
            (*columns, NO_GROUPS),
        )
    return chosen
