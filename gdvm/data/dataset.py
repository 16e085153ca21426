"""A data set in memory, split into a training pool, validation and test."""

import hashlib
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdvm.data.sampling import Labels, stratified_order

_VALIDATION = 1000
_VALIDATED_PER_SEEN_CLASS = 5


class Split(NamedTuple):
    x: NDArray[Any]
    """uint8 images (n, channels, height, width), or float32 vectors (n, features)."""
    y: NDArray[Any]
    """int64 indices into the data set's classes, or for multi-label data bool (n, classes)."""

    def take(self, rows: NDArray[Any] | slice) -> "Split":
        return Split(self.x[rows], self.y[rows])


@dataclass(frozen=True, eq=False)
class Dataset:
    """A data set. Training examples are sampled from `pool`; `validation` and `test` are fixed.

    Every prefix of `validation` and `test` keeps the classes' proportions. In zero-shot data,
    `test` has only unseen classes, and `validation` has other unseen classes beside those of
    `pool`.
    """

    classes: tuple[str, ...]
    pool: Split
    validation: Split
    test: Split
    _: KW_ONLY
    attributes: NDArray[np.float32] | None = None
    """For zero-shot data, non-negative values of the shape (classes, attributes)."""
    attribute_names: tuple[str, ...] = ()
    groups: NDArray[np.intp] | None = None
    """The groups of `whole`, which no split may cut. None if every example stands alone."""
    has_own_validation: bool = False
    """Whether the user chose `validation`, so that studies must not sample another."""

    def __post_init__(self) -> None:
        for array in (*self.pool, *self.validation, *self.test):
            array.flags.writeable = False  # Every trainer in the process shares them.

    @property
    def task(self) -> str:
        if self.attributes is not None:
            return "zeroshot"
        return "multilabel" if self.pool.y.ndim == 2 else "multiclass"

    @property
    def input_shape(self) -> tuple[int, ...]:
        return self.pool.x.shape[1:]

    @property
    def is_images(self) -> bool:
        return len(self.input_shape) == 3

    @cached_property
    def whole(self) -> Split:
        """The pool and the validation examples together, for studies that sample their own."""
        return Split(*map(np.concatenate, zip(self.pool, self.validation, strict=True)))

    @cached_property
    def fingerprint(self) -> str:
        """A hash of every input, label and attribute."""
        digest = hashlib.sha256()
        for array in (*self.pool, *self.validation, *self.test, self.attributes):
            if array is not None:
                digest.update(str(array.shape).encode())
                digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()[:16]


def from_train_and_test(classes: tuple[str, ...], train: Split, test: Split) -> Dataset:
    """Build a data set from a published split. A fifth of `train`, up to 1,000, validates."""
    rng = np.random.default_rng(0)
    order, cut = stratified_order(train.y, rng), min(_VALIDATION, len(train.y) // 5)
    test = test.take(stratified_order(test.y, rng))
    return Dataset(classes, train.take(order[cut:]), train.take(order[:cut]), test)


def with_unseen_classes(
    classes: tuple[str, ...],
    whole: Split,
    unseen: Labels,
    attributes: NDArray[Any],
    attribute_names: Sequence[str],
) -> Dataset:
    """Build a zero-shot data set that is tested on the `unseen` classes.

    Validation has a fifth of the other classes, and a few examples of each remaining one.
    """
    y, rng = whole.y, np.random.default_rng(0)
    seen = np.setdiff1d(np.arange(len(classes)), unseen)
    withheld = rng.choice(seen, len(seen) // 5, replace=False)
    tested, validated = np.isin(y, unseen), np.isin(y, withheld)
    for label in np.setdiff1d(seen, withheld):
        validated[rng.permutation(np.flatnonzero(y == label))[:_VALIDATED_PER_SEEN_CLASS]] = True
    validation, test = (
        whole.take(np.flatnonzero(rows)[stratified_order(y[rows], rng)])
        for rows in (validated, tested)
    )
    return Dataset(
        classes,
        whole.take(~(tested | validated)),
        validation,
        test,
        attributes=attributes.astype(np.float32),
        attribute_names=tuple(attribute_names),
    )
