"""Divide examples into pool, validation and test. Copies of one example stay in the same part."""

import hashlib
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdvm.data.own import vocabulary
from gdvm.data.own.raw_table import Column
from gdvm.data.own.vocabulary import TEST, TRAIN, VALIDATION
from gdvm.data.sampling import stratified_order

TEST_SHARE = 0.2
EVERYTHING = "all"

_VALIDATION_SHARE, _MOST_VALIDATED, _MOST_SAMPLED = 0.2, 1000, 1000

Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]


class Division(NamedTuple):
    pool: Rows
    validation: Rows
    test: Rows


def parts_in(column: Column) -> list[int] | None:
    """Each row's part, if the column says "train" or "test" for every row. Otherwise None."""
    if not vocabulary.is_split_column(column.name):
        return None
    texts = column.texts()
    meanings = {text: vocabulary.part(text) for text in set(texts)}
    return None if None in meanings.values() else [meanings[text] or TRAIN for text in texts]


def groups_of(inputs: Iterable[NDArray[Any]]) -> Rows:
    """Group copies: for each example, give the index of the first one with the same input.

    An input that a twentieth of the examples share is a common case, as in a table of a few
    categories, and not a copy. Testing on it is fair.
    """
    first: dict[bytes, int] = {}
    digests = (hashlib.blake2b(x.tobytes(), digest_size=16).digest() for x in inputs)
    groups = np.array([first.setdefault(digest, index) for index, digest in enumerate(digests)])
    common = np.bincount(groups)[groups] > max(10, len(groups) / 20)
    return np.where(common, np.arange(len(groups)), groups)


def _strata(y: NDArray[Any]) -> Rows:
    """The class by which each example is stratified. With several labels, it is the rarest."""
    if y.ndim == 1:
        return y
    order = np.argsort(y.sum(axis=0), kind="stable")
    return np.asarray(np.where(y.any(axis=1), y[:, order].argmax(axis=1), y.shape[1]), np.intp)


def _sample_groups(
    strata: Rows, groups: Rows, among: Mask, share: float, rng: np.random.Generator
) -> Mask:
    """Sample whole groups: about `share` of each class, but never the last group of a class."""
    sizes = np.bincount(groups[among], minlength=len(groups))
    rows = np.flatnonzero(among)
    leaders = rng.permutation(rows[np.unique(groups[rows], return_index=True)[1]])
    leaders = leaders[np.argsort(strata[leaders], kind="stable")]
    classes = np.split(groups[leaders], np.flatnonzero(np.diff(strata[leaders])) + 1)
    taken = np.zeros(len(groups), bool)
    owed = 0.0  # Carried from class to class, so that many small ones also give their share.
    for index in rng.permutation(len(classes)):
        owed += share * sizes[classes[index]].sum()
        spare = classes[index][1:]
        count = np.searchsorted(np.cumsum(sizes[spare]) - sizes[spare] / 2, owed, side="right")
        taken[spare[:count]] = True
        owed = min(owed - sizes[spare[:count]].sum(), 1.0)
    if not taken.any():
        taken[max(classes, key=len)[1:2]] = True
    return np.asarray(among & taken[groups])


def _sample_classes(y: Rows, among: Mask, rng: np.random.Generator) -> Mask:
    classes = rng.permutation(np.unique(y[among]))
    return among & np.isin(y, classes[: max(2, round(TEST_SHARE * len(classes)))])


def given_parts(parts: NDArray[np.int8], groups: Rows) -> NDArray[np.int8]:
    """The user's own split, with an example's copies all in the earliest part that has one."""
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
    y: NDArray[Any], groups: Rows, parts: NDArray[np.int8], form: str, *, zeroshot: bool
) -> Division:
    """Split the examples.

    `form` is a split's number, EVERYTHING, or "" for the user's own split if there is one.
    """
    rng = np.random.default_rng(int(form) if form.isdecimal() else 0)
    strata, all_rows = _strata(y), np.ones(len(y), bool)
    if form or (zeroshot and not has_unseen_test(y, parts)):
        parts = np.zeros_like(parts)
    test, validation = parts == TEST, parts == VALIDATION
    if form != EVERYTHING and not test.any():
        test = (
            _sample_classes(y, all_rows, rng)
            if zeroshot
            else _sample_groups(strata, groups, all_rows, TEST_SHARE, rng)
        )
    if zeroshot:
        withheld = _sample_classes(y, ~test, rng)
        validation = withheld | _sample_groups(strata, groups, ~(test | withheld), 0.05, rng)
    elif not validation.any():
        share = min(_VALIDATION_SHARE, _MOST_VALIDATED / (~test).sum())
        validation = _sample_groups(strata, groups, ~test, share, rng)
    pool, validated, tested = (
        np.flatnonzero(rows)[stratified_order(y[rows], rng)]
        for rows in (~(test | validation), validation, test)
    )
    if form == EVERYTHING:  # Training ends with a score, so something must stand in for a test.
        tested = stratified_order(y, rng)[:_MOST_SAMPLED]
    return Division(pool, validated, tested)
