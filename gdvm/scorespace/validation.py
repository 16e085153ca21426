"""Choosing a generative model's topology and size by cross-validation on the training data."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gdvm.data.sampling import stratified_order
from gdvm.scorespace.batch import Batch, Floats, Indices
from gdvm.scorespace.settings import ModelSettings

_FOLDS = 3
# Validation stops at the fold that brings it to this many samples, or steps.
_ENOUGH, _ENOUGH_STEPS = 300, 20_000
_MOST_STEPS, _FEWEST_PER_CLASS = 75_000, 15
_SIZES = {"gmm": (1, 2, 4, 8), "ergodic": (1, 3, 8), "left-to-right": (2, 4, 8, 16, 32)}
_MOST_POSITIONS = 100

Classify = Callable[[ModelSettings, Indices, Indices], Floats]
"""Fit on the first rows, and estimate the one-hot class of the second."""


class Trial(NamedTuple):
    topology: str | None
    """None for a mixture."""
    n_components: int
    accuracy: float
    squared_error: float


def sizes(structure: str, batch: Batch) -> list[int]:
    """The numbers of components or states to try."""
    if structure != "left-to-right":
        return list(_SIZES[structure])
    length = int(np.median(batch.lengths))  # A sequence cannot reach more states than it has steps.
    counts = [k for k in _SIZES[structure] if k < length]
    # Aligned strings, such as DNA around a site, want a state for each position.
    if not counts or (batch.n_symbols and length <= _MOST_POSITIONS):
        counts.append(length)
    return counts


def places(contents: Iterable[Hashable], y: Indices, seed: int) -> Floats:
    """A place in [0, 1) for each sample, shared by equal contents and even within each class.

    The first of each class gets -1, so that every training set has every class.
    """
    seen: dict[Hashable, int] = {}
    group = np.array([seen.setdefault(content, len(seen)) for content in contents])
    labels = y[np.unique(group, return_index=True)[1]]
    order = stratified_order(labels, np.random.default_rng(seed))
    group_places = (np.argsort(order) + 0.5) / len(order)
    for label in np.unique(y):
        groups_of_class = group[y == label]
        group_places[groups_of_class[group_places[groups_of_class].argmin()]] = -1
    return np.asarray(group_places[group])


def folds(batch: Batch, y: Indices, seed: int) -> Iterator[tuple[Indices, Indices]]:
    """Rows to fit on, and rows to validate on. Of large data, they cover a stratified share."""
    share = min(1, max(_MOST_STEPS / len(batch.values), _FEWEST_PER_CLASS * (y.max() + 1) / len(y)))
    contents = (sample.tobytes() for sample in np.split(batch.values, batch.starts[1:]))
    fold_of = np.floor(places(contents, y, seed) / share * _FOLDS)
    validated = np.zeros(len(y), bool)
    for fold in range(_FOLDS):
        if (held_out := fold_of == fold).any():
            yield np.flatnonzero(~held_out & (fold_of < _FOLDS)), np.flatnonzero(held_out)
        validated |= held_out
        if validated.sum() >= _ENOUGH or batch.lengths[validated].sum() >= _ENOUGH_STEPS:
            return


def trials(
    candidates: Sequence[ModelSettings], batch: Batch, y: Indices, classify: Classify, seed: int
) -> list[Trial]:
    """Validate every candidate on the same folds. Empty if no class has a sample to spare."""
    if not (parts := list(folds(batch, y, seed))):
        return []
    truth, results = np.concatenate([y[held_out] for _, held_out in parts]), []
    for settings in candidates:
        outputs = np.vstack([classify(settings, *fold) for fold in parts])
        accuracy = np.mean(outputs.argmax(axis=1) == truth)
        error = np.square(outputs - np.eye(y.max() + 1)[truth]).sum(axis=1).mean()
        results.append(
            Trial(settings.topology, settings.n_components, float(accuracy), float(error))
        )
    return results


def best(results: Sequence[Trial]) -> int:
    """The index of the most accurate trial. A tie goes to the lower squared error."""
    return min(range(len(results)), key=lambda k: (-results[k].accuracy, results[k].squared_error))
