"""Divide examples into pool, validation and test. The user's parts hold, and no group is cut."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdvm.data.groups import Mask, Rows, hold_out
from gdvm.data.own import vocabulary
from gdvm.data.own.inference import labels
from gdvm.data.own.raw_table import Column
from gdvm.data.own.vocabulary import TEST, TRAIN, VALIDATION
from gdvm.data.sampling import stratified_order

TEST_SHARE = 0.2
EVERYTHING = "all"

_VALIDATION_SHARE, _MOST_VALIDATED, _MOST_SAMPLED = 0.2, 1000, 1000


class Division(NamedTuple):
    pool: Rows
    validation: Rows
    test: Rows


def parts_in(column: Column) -> list[int] | None:
    """Each row's part, if the column says "train" or "test" for every row, or flags one part."""
    if (flagged := vocabulary.flagged_part(column.name)) is not None and labels.is_flag(column):
        yes, no = (TRAIN, TEST) if flagged == TRAIN else (flagged, TRAIN)
        parts = [yes if labels.is_yes(text) else no for text in column.texts()]
        # If most rows are "valid", the column is about their validity.
        return parts if len(parts) / 2 <= parts.count(TRAIN) < len(parts) else None
    if any(vocabulary.part(text) is None for text in column.texts(1)):
        return None
    texts = column.texts()
    meanings = {text: vocabulary.part(text) for text in set(texts)}
    parts_named = set(meanings.values())
    is_split = vocabulary.is_split_column(column.name) or {TRAIN} < parts_named
    if None in parts_named or not is_split:
        return None
    return [meanings[text] or TRAIN for text in texts]


def _sample_classes(y: Rows, among: Mask, rng: np.random.Generator) -> Mask:
    classes = rng.permutation(np.unique(y[among]))
    return among & np.isin(y, classes[: max(2, round(TEST_SHARE * len(classes)))])


def given_parts(parts: NDArray[np.int8], groups: Rows) -> NDArray[np.int8]:
    """The user's own split, with each group in the earliest part that has one of its examples."""
    if not (parts == TEST).any():
        parts = np.where(parts == VALIDATION, TEST, parts).astype(np.int8)
    earliest = np.full(len(parts), TEST, np.int8)
    np.minimum.at(earliest, groups, parts)
    parts = earliest[groups]
    return parts if {TRAIN, TEST} <= set(np.unique(parts)) else np.zeros_like(parts)


def has_unseen_test(y: Rows, parts: NDArray[np.int8]) -> bool:
    tested, seen = set(np.unique(y[parts == TEST])), set(np.unique(y[parts != TEST]))
    return len(tested) >= 2 and len(seen) >= 4 and not tested & seen


def divide(
    y: NDArray[Any],
    groups: Rows,
    parts: NDArray[np.int8],
    form: str,
    *,
    zeroshot: bool,
    strata: Rows | None = None,
) -> Division:
    """Split the examples. Only what the user's `parts` lack is sampled, by `strata` or by class.

    `form` is a split's number, "" for the usual split, or EVERYTHING.
    """
    rng = np.random.default_rng(int(form) if form.isdecimal() else 0)
    strata, all_rows = y if strata is None else strata, np.ones(len(y), bool)
    test, validation = parts == TEST, parts == VALIDATION
    if form == EVERYTHING:
        test, validation = ~all_rows, validation if validation.any() else test
    elif not test.any():
        test = (
            _sample_classes(y, all_rows, rng)
            if zeroshot
            else hold_out(strata, groups, TEST_SHARE, rng)
        )
    if zeroshot:
        withheld = _sample_classes(y, ~test, rng)
        validation = withheld | hold_out(strata, groups, 0.05, rng, ~(test | withheld))
    elif not validation.any():
        share = min(_VALIDATION_SHARE, _MOST_VALIDATED / (~test).sum())
        validation = hold_out(strata, groups, share, rng, ~test)
    pool, validated, tested = (
        np.flatnonzero(rows)[stratified_order(y[rows], rng)]
        for rows in (~(test | validation), validation, test)
    )
    if form == EVERYTHING:  # Training ends with a score, so something must stand in for a test.
        tested = stratified_order(y, rng)[:_MOST_SAMPLED]
    return Division(pool, validated, tested)
