"""Generated sequences of varying length, for the Score spaces page."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gdvm.data.sequences.labelled import Sequences

_BASES = np.array(list("ACGT"))
_RICH_IN_AT, _RICH_IN_GC = (0.39, 0.11, 0.11, 0.39), (0.11, 0.39, 0.39, 0.11)


def _stroke(label: int, rng: np.random.Generator) -> Any:
    """A noisy loop from near the top, at an uneven pace. Both circles cover the same points."""
    pace = rng.gamma(4, size=rng.integers(6, 17))
    angle = 2 * np.pi * pace.cumsum() / pace.sum() + rng.normal(0, 0.6)
    x = (np.sin(angle), -np.sin(angle), 0.9 * np.sin(2 * angle))[label]
    points = np.column_stack([x, np.cos(angle)]) * rng.uniform(0.7, 1.3, 2)
    return points + rng.normal(0, 0.25, 2) + rng.normal(0, 0.3, points.shape)


def _bases(label: int, rng: np.random.Generator) -> Any:
    """A DNA string. All classes have as many of each base, in a different order."""
    length = rng.integers(16, 33)
    place = np.arange(length)
    late = place >= rng.uniform(0.3, 0.7) * length
    in_gc = (late, ~late, (place + rng.integers(2)) % 2 == 0)[label]
    odds = np.where(in_gc[:, None], _RICH_IN_GC, _RICH_IN_AT).cumsum(axis=1)
    return "".join(_BASES[(rng.random((length, 1)) > odds[:, :-1]).sum(axis=1)])


_SETS: dict[str, tuple[Callable[[int, np.random.Generator], Any], tuple[str, ...]]] = {
    "strokes": (_stroke, ("clockwise", "anticlockwise", "figure of eight")),
    "bases": (_bases, ("AT, then GC", "GC, then AT", "alternating")),
}


def generate(name: str, n: int, seed: int) -> Sequences:
    """Generate `n` sequences. The classes alternate, so every slice of the result is balanced."""
    sample, classes = _SETS[name]
    rng, y = np.random.default_rng(seed), np.arange(n) % len(classes)
    return Sequences([sample(label, rng) for label in y.tolist()], y, classes)
