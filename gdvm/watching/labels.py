"""Matching the user's labels to the columns of their network's scores."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gdvm.errors import InputError

_FIX = "Pass classes=[…], with the label of each output in order."
_IGNORE_INDEX = -100  # The default of PyTorch's losses.
_IGNORED_BYTE = 255  # The usual ignore_index where labels are stored as bytes.
_LEAST_GUESSES = 1000  # Columns that match the labels by luck are rarer than one in this many.


def _plain(labels: NDArray[Any]) -> NDArray[Any]:
    """The labels as one number or name per input, or for multi-label data a row of flags."""
    if labels.ndim == 2 and labels.shape[1] == 1:
        labels = labels[:, 0]
    is_numeric = labels.dtype.kind in "biuf"
    if labels.ndim == 2:
        if is_numeric and labels.min() >= 0 and np.allclose(labels.sum(axis=1), 1, atol=0.01):
            return np.asarray(labels.argmax(axis=1))
        if is_numeric and np.isin(labels, (0, 1)).all():
            return labels.astype(bool)
    elif not is_numeric:
        return labels
    elif np.isfinite(labels).all() and (labels == np.round(labels.astype(float))).all():
        return labels.astype(np.int64)
    raise InputError(
        "The labels must be whole numbers, names, one-hot rows or rows of 0 and 1, and none may "
        "be missing. Only a classifier can be watched."
    )


def _listed(values: Sequence[Any]) -> str:
    return ", ".join(map(repr, values[:12])) + (", …" if len(values) > 12 else "")


def _ignore_index(values: list[Any], widths: set[int]) -> int | None:
    """The label that marks an input as unlabelled, if one does. `values` are sorted.

    It is the one negative label, or a 255 far from all others. Evenly spaced labels with an output
    for each, such as −1 and +1, are all classes.
    """
    if _IGNORE_INDEX in values:
        return _IGNORE_INDEX
    if len(values) < 2 or (len(set(np.diff(values))) == 1 and len(values) in widths):
        return None
    if values[0] < 0 <= values[1]:
        return int(values[0])
    is_apart = values[-1] == _IGNORED_BYTE and 2 * values[-2] < _IGNORED_BYTE
    return _IGNORED_BYTE if is_apart else None


class Labels:
    """The labels of the points, less those that a loss would ignore.

    `classes` is the user's argument, and `names` are the classes that their data set lists.
    `widths` are the numbers of columns of the network's outputs.
    """

    def __init__(
        self,
        given: NDArray[Any],
        classes: Sequence[Any] | None,
        names: Sequence[Any] | None,
        widths: set[int],
    ) -> None:
        y = _plain(given)
        self.classes, self._names = [] if classes is None else list(classes), list(names or ())
        self.are_flags, self._are_numbers = y.ndim == 2, y.dtype.kind == "i"
        self.is_labelled = np.ones(len(y), bool)
        """For each of the given labels, whether it names a class."""
        if self._are_numbers:
            ignored = _ignore_index(np.unique(y).tolist(), {max(width, 2) for width in widths})
            if ignored is not None and ignored not in (self.classes or self._names):
                self.is_labelled = y != ignored
                if ignored != _IGNORE_INDEX:
                    left_out = f"Inputs with the label {ignored} are left out, as unlabelled."
                    warnings.warn(f"{left_out} Is it a class? {_FIX}", stacklevel=4)
        self._y = y[self.is_labelled]
        if len(self._y) < 2:
            raise InputError("held_out has fewer than two labelled examples. Give it more.")
        self._values: list[Any] = np.unique(self._y).tolist()

    @property
    def _are_indices(self) -> bool:
        return self._are_numbers and self._values[0] >= 0

    @property
    def span(self) -> int:
        """How many classes the data speaks of, including any that the points lack."""
        if self.are_flags:
            return int(self._y.shape[1])
        up_to_largest = self._values[-1] + 1 if self._are_indices else len(self._values)
        return int(max(up_to_largest, len(self._names)))

    def fit(self, width: int) -> bool:
        """Whether an output of this width has a column for each class."""
        if self.are_flags:
            return width == self.span
        width = max(width, 2)  # One logit stands for two classes.
        if self.classes:
            return width == len(self.classes)
        if width in (len(self._values), len(self._names)):
            return True
        if self._names or not self._are_indices:
            return False
        # Points that lack some classes below their largest label may lack as many above it.
        return 0 <= width - self.span <= self.span - len(self._values) or width == 2 > self.span

    def are_predicted_by(self, output: NDArray[Any]) -> bool:
        """Whether most points of every class have their largest value in that class's column."""
        guesses = output.shape[1] ** len(self._values)
        if not self._are_indices or guesses < _LEAST_GUESSES:
            return False
        is_right = output[self.is_labelled].argmax(axis=1) == self._y
        return all(is_right[self._y == value].mean() > 0.5 for value in self._values)

    def misfit(self, width: int) -> str:
        """Why the labels do not fit scores of this width, and what to do."""
        if self.are_flags:
            return f"An input has {self.span} labels, but {width} outputs."
        if self.classes:
            return f"There are {len(self.classes)} classes, but {width} outputs. {_FIX}"
        if self._names:
            return (
                f"held_out names {len(self._names)} classes, but the network has {width} outputs. "
                "A data set that lacks a class numbers the others anew, so give it the training "
                "set’s numbering and pass classes=[…], with the name of each output in order."
            )
        return (
            f"The labels are {_listed(self._values)}, which do not fit the network’s {width} "
            f"outputs. {_FIX}"
        )

    def in_sorted_order(self) -> tuple[NDArray[Any], tuple[str, ...]]:
        """The labels numbered from 0, and their names, for a network that has no scores."""
        names, values = self.classes or self._names, self._values
        are_named = self._are_indices and values[-1] < len(names) and values[-1] not in names
        shown = [names[value] for value in values] if are_named else values
        return np.searchsorted(values, self._y), tuple(map(str, shown))

    def indexed(self, outputs: int) -> tuple[NDArray[Any], tuple[str, ...]]:
        """The labels as indices of outputs, or as flags, and the name of each output."""
        labels, values = self._y, self._values
        classes = self.classes or (self._names if len(self._names) == outputs else [])
        output_labels = classes or list(range(outputs))
        lacks_a_class = not classes and 0 < len(self._names) < outputs
        if len(output_labels) != outputs or lacks_a_class:
            raise InputError(self.misfit(outputs))
        if self.are_flags:
            if labels.shape[1] != outputs:
                raise InputError(self.misfit(outputs))
            return labels, tuple(map(str, output_labels))
        places = np.searchsorted(values, labels)
        if set(values) <= set(output_labels):
            labels = np.array([output_labels.index(value) for value in values])[places]
        elif not set(values) <= set(range(outputs)):
            if len(values) != outputs or (classes and not self._are_numbers):
                raise InputError(
                    f"The labels are {_listed(values)}, which do not fit the network’s {outputs} "
                    f"classes. {_FIX}"
                )
            guess = f"The outputs are taken to stand for {_listed(values)}, in that order."
            warnings.warn(f"{guess} {_FIX}", stacklevel=3)
            labels, output_labels = places, classes or values
        return labels.astype(np.int64), tuple(map(str, output_labels))
