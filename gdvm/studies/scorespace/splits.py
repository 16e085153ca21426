"""Stratified splits that keep each group, or else all copies of a sample, on one side."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from gdvm.data.sequences.labelled import content
from gdvm.scorespace import validation
from gdvm.scorespace.batch import Floats, Indices

TEST_SHARE = 0.2


class Examples(NamedTuple):
    samples: Sequence[Any]
    """Vectors, arrays (length, features) or strings."""
    y: Indices
    groups: Indices | None = None
    """A number for each sample's group, if the data has groups."""

    def take(self, rows: Indices) -> "Examples":
        groups = None if self.groups is None else self.groups[rows]
        return Examples([self.samples[i] for i in rows], self.y[rows], groups)

    @property
    def kind(self) -> str:
        if isinstance(self.samples[0], str):
            return "symbols"
        return "vectors" if self.samples[0].ndim == 1 else "numbers"


def held_out(examples: Examples, seed: int) -> tuple[Examples, Examples]:
    """Split into training and test examples."""
    return _parted(examples, _places(examples, seed) >= 1 - TEST_SHARE)


def folds(examples: Examples, n: int, seed: int) -> Iterator[tuple[Examples, Examples]]:
    """Each fold's training and validation examples. One of each class is never held out."""
    places = _places(examples, seed)
    for fold in range(n):
        if (chosen := np.floor(places * n) == fold).any():
            yield _parted(examples, chosen)


def without_copies(train: Examples, test: Examples) -> Examples:
    tested = set(map(content, test.samples))
    return train.take(np.flatnonzero([content(x) not in tested for x in train.samples]))


def _places(examples: Examples, seed: int) -> Floats:
    keys = map(content, examples.samples) if examples.groups is None else examples.groups.tolist()
    return validation.places(keys, examples.y, seed)


def _parted(examples: Examples, chosen: Any) -> tuple[Examples, Examples]:
    return examples.take(np.flatnonzero(~chosen)), examples.take(np.flatnonzero(chosen))
