"""Matching the user's labels to the outputs of their network."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gdvm.errors import InputError

_FIX = "Pass classes=[…], with the label of each output in order."


def plain(labels: NDArray[Any]) -> NDArray[Any]:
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


def indexed(
    labels: NDArray[Any], outputs: int, classes: Sequence[Any] | None
) -> tuple[NDArray[Any], tuple[str, ...]]:
    """The `plain` labels as indices of outputs, or as flags, and the name of each output."""
    distinct, places = np.unique(labels, return_inverse=True)
    values, output_labels = distinct.tolist(), list(range(outputs) if classes is None else classes)
    if len(output_labels) != outputs:
        raise InputError(f"There are {len(output_labels)} classes, but {outputs} outputs. {_FIX}")
    if labels.ndim == 2:
        if labels.shape[1] != outputs:
            raise InputError(f"An input has {labels.shape[1]} labels, but {outputs} outputs.")
        return labels, tuple(map(str, output_labels))
    if set(values) <= set(output_labels):
        labels = np.array([output_labels.index(value) for value in values])[places]
    elif not set(values) <= set(range(outputs)):
        is_text = labels.dtype.kind not in "iu"
        if len(values) != outputs or (is_text and classes is not None):
            raise InputError(
                f"The labels are {_listed(values)}, which do not fit the network’s {outputs} "
                f"classes. {_FIX}"
            )
        guess = f"The network’s outputs are taken to stand for {_listed(values)}, in that order."
        warnings.warn(f"{guess} {_FIX}", stacklevel=3)
        labels, output_labels = places, values if classes is None else output_labels
    return labels.astype(np.int64), tuple(map(str, output_labels))
