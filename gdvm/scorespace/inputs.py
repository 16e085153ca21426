"""Checking a user's X and turning it into a batch: vectors, or sequences of numbers or symbols."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.preprocessing import StandardScaler

from gdvm.errors import InputError
from gdvm.scorespace.batch import UNSEEN, Batch

_LARGEST = 1e50  # Scores hold squares, and their spread squares those again.


def kind_of(x: Any) -> str:
    """Tell from the samples' form whether they are `vectors`, `numbers` or `symbols`."""
    if not hasattr(x, "__len__") or hasattr(x, "tocsr"):
        return "vectors"
    if getattr(x, "ndim", None) == 2:
        return "symbols" if _is_spelled(np.asarray(x[:1]).ravel().tolist()) else "vectors"
    samples = [sample for sample in listed(x) if hasattr(sample, "__len__")]
    if not samples:
        return "vectors"  # Not valid, and scikit-learn's message says so best.
    if any(getattr(sample, "ndim", 1) > 1 for sample in samples):
        return "numbers"
    first = next((next(iter(sample)) for sample in samples if len(sample)), 0)
    if isinstance(first, str):
        return "symbols"
    ragged = len({len(sample) for sample in samples}) > 1
    return "numbers" if ragged or np.ndim(first) else "vectors"


def _is_spelled(row: list[Any]) -> bool:
    """Whether a row holds symbols: a letter in each cell, or a single cell of letters.

    Several words are a table's categories.
    """
    if not row or not all(isinstance(cell, str) and cell.isalpha() for cell in row):
        return False
    return len(row) == 1 or all(len(cell) == 1 for cell in row)


def listed(x: Any) -> list[Any]:
    if isinstance(x, str | bytes) or not hasattr(x, "__len__"):
        raise InputError("X must be a list of sequences. Put a single sequence in a list.")
    return list(x.to_numpy() if hasattr(x, "to_numpy") else x)


@dataclass(frozen=True, eq=False)
class Encoder:
    """Numbers are standardised, and symbols numbered, as the training data decides."""

    scaler: StandardScaler | None
    alphabet: dict[Any, int]

    @classmethod
    def fit(cls, x: Any, kind: str) -> "Encoder":
        if kind != "symbols":
            return cls(StandardScaler().fit(_numbers(x, kind).values), {})
        seen = {symbol for sample in _symbols(x) for symbol in sample}
        return cls(None, {symbol: i for i, symbol in enumerate(sorted(seen, key=str))})

    def batch(self, x: Any, kind: str) -> Batch:
        if self.scaler is None:
            codes = [[self.alphabet.get(symbol, UNSEEN) for symbol in s] for s in _symbols(x)]
            return Batch.of([np.array(sample) for sample in codes], len(self.alphabet))
        raw = _numbers(x, kind)
        if raw.values.shape[1] != self.scaler.n_features_in_:
            raise InputError(
                f"X has {raw.values.shape[1]} features at each step, but training had "
                f"{self.scaler.n_features_in_}. Give each sequence as (length, features)."
            )
        standard = Batch((raw.values - self.scaler.mean_) / self.scaler.scale_, raw.lengths)
        return _bounded(standard)


def _filled(samples: Sequence[Any]) -> None:
    if not samples:
        raise InputError("X has no samples. Give at least one sequence.")
    for i, sample in enumerate(samples):
        if not hasattr(sample, "__len__"):
            raise InputError(f"X[{i}] is {sample!r}, not a sequence. Give a list of sequences.")
        if not len(sample):
            raise InputError(f"X[{i}] is an empty sequence, which has no scores. Remove it.")


def _symbols(x: Any) -> list[Any]:
    samples = listed(x)
    if getattr(x, "shape", ())[1:] == (1,) and any(isinstance(row[0], str) for row in samples):
        samples = [row[0] for row in samples]  # A table's one column holds whole strings.
    _filled(samples)
    for i, sample in enumerate(samples):
        if not isinstance(sample, str):
            array = np.asarray(sample, object)
            samples[i] = array.ravel().tolist()
            if array.size != len(sample) or not all(map(_is_symbol, samples[i])):
                raise InputError(
                    f"X[{i}] is not a sequence of symbols. Give a string, or a flat list of "
                    "strings or whole numbers, with none missing."
                )
    return samples


def _is_symbol(value: Any) -> bool:
    if isinstance(value, float | np.floating):
        return float(value).is_integer()
    return isinstance(value, str | int | np.integer | np.bool_)


def _numbers(x: Any, kind: str) -> Batch:
    if kind == "vectors":
        return _bounded(Batch(np.asarray(x, np.float64), np.ones(len(x), np.intp)))
    samples = listed(x)
    _filled(samples)
    arrays: list[NDArray[Any]] = []
    for i, sample in enumerate(samples):
        try:
            array = np.asarray(sample, np.float64)
        except (TypeError, ValueError):
            array = np.empty(())
        if array.ndim not in (1, 2) or not array.size:
            raise InputError(f"X[{i}] must be numbers in the shape (length, features).")
        arrays.append(array.reshape(len(array), -1))
        if arrays[i].shape[1] != arrays[0].shape[1]:
            raise InputError(
                f"X[{i}] has {arrays[i].shape[1]} features at each step, but X[0] has "
                f"{arrays[0].shape[1]}. Give each sequence as (length, features)."
            )
    return _bounded(Batch.of(arrays))


def _bounded(batch: Batch) -> Batch:
    if (bad := np.flatnonzero(~(np.abs(batch.values) < _LARGEST).all(axis=1))).size:
        raise InputError(
            f"X[{batch.owners[bad[0]]}] has a value that is NaN, infinite or far too large. "
            "Fill it in or remove it."
        )
    return batch
