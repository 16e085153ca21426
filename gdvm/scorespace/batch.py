"""Samples of any length, end to end and without padding. A vector is a sample of length 1."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

UNSEEN = -1
"""The code of a symbol that training never met. It counts as not observed."""

_CHUNK = 1 << 21


@dataclass(frozen=True, eq=False)
class Batch:
    values: NDArray[Any]
    """All samples' steps: numbers (steps, features), or codes of symbols (steps,)."""
    lengths: Indices
    n_symbols: int = 0

    @classmethod
    def of(cls, samples: Sequence[NDArray[Any]], n_symbols: int = 0) -> "Batch":
        return cls(np.concatenate(samples), np.array([len(x) for x in samples]), n_symbols)

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def starts(self) -> Indices:
        return np.cumsum(self.lengths) - self.lengths

    @cached_property
    def owners(self) -> Indices:
        """The index of the sample that each step belongs to."""
        return np.repeat(np.arange(len(self)), self.lengths)

    @cached_property
    def positions(self) -> Indices:
        """The position of each step within its sample."""
        return np.arange(len(self.values)) - self.starts[self.owners]

    def take(self, rows: Indices) -> "Batch":
        lengths = self.lengths[rows]
        shifts = np.repeat(self.starts[rows] - (np.cumsum(lengths) - lengths), lengths)
        return Batch(self.values[np.arange(len(shifts)) + shifts], lengths, self.n_symbols)

    def sums(self, per_step: Floats) -> Floats:
        """Sum over the steps of each sample: (…, steps) → (samples, …)."""
        return np.add.reduceat(per_step, self.starts, axis=-1).T

    def chunks(self, per_step: int, per_sample: int = 0) -> Iterator["Batch"]:
        """Split the batch into parts whose work arrays stay near 16 MB.

        The arguments say how many numbers those arrays hold for each step and for each sample.
        """
        part = np.cumsum(self.lengths * per_step + per_sample) // _CHUNK
        for rows in np.split(np.arange(len(self)), np.flatnonzero(np.diff(part)) + 1):
            yield self.take(rows)


class Packed:
    """A batch by time: all first steps, then all second steps, with the longest sample first.

    The samples still running at any time are then a prefix, and their steps one slice.
    """

    def __init__(self, batch: Batch) -> None:
        self.rank = np.argsort(np.argsort(-batch.lengths, kind="stable"))
        running = np.bincount(batch.positions)
        starts = np.cumsum(running) - running
        self.times = [
            (slice(start, start + n), n)
            for start, n in zip(starts.tolist(), running.tolist(), strict=True)
        ]
        self.places = starts[batch.positions] + self.rank[batch.owners]
        """The packed index of each step of the batch."""
        self.values = np.empty_like(batch.values)
        self.values[self.places] = batch.values
        time = np.repeat(np.arange(len(running)), running)
        self.owners = np.arange(len(time)) - starts[time]
        """For each packed step, the rank of its sample."""
        self.previous = (starts[time - 1] + self.owners)[len(batch) :]
        """The packed index of the previous step, for all steps but each sample's first."""
        self.last = self.places[batch.starts + batch.lengths - 1][np.argsort(self.rank)]
