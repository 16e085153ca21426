"""The splits of a study: from files of sequences, or from a table in the catalogue."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gdvm.data import catalogue, own, sequences
from gdvm.data.dataset import Dataset
from gdvm.errors import InputError
from gdvm.studies.scorespace.splits import Examples, held_out, without_copies

_MANY = 1500  # Beyond this many examples, five splits are enough.
_QUICK_SPLITS = 2


class Source(NamedTuple):
    title: str
    n_splits: int
    splits: Iterator[tuple[Examples, Examples]]
    """Training and test examples."""
    notes: tuple[str, ...] = ()


def of_sequences(
    path: Path,
    test: Path | None = None,
    n_splits: int | None = None,
    label: str | None = None,
    *,
    quick: bool = False,
    encoding: str | None = None,
) -> Source:
    train_file = sequences.read(path, label, encoding)
    notes = [*train_file.warnings, *train_file.notes]
    whole = Examples(train_file.samples, train_file.y)
    if test is None:
        n = n_splits or _default_splits(len(train_file.y), quick)
        return Source(path.name, n, (held_out(whole, k) for k in range(1, n + 1)), tuple(notes))
    if n_splits not in (None, 1):
        raise InputError("A test file is one split. Leave out the number of splits, or the file.")
    test_file = sequences.read(test, label, encoding)
    tested = Examples(test_file.samples, _aligned(train_file, test_file, test))
    train = without_copies(whole, tested)
    notes += test_file.warnings
    notes += [f"{test.name}: {note}" for note in test_file.notes if note not in notes]
    if not train.samples:
        raise InputError(f"Every sequence of {path} is also in {test}. Give other test data.")
    if copies := len(whole.y) - len(train.y):
        notes.append(f"Left out of training for being in the test file too: {copies:,}.")
    if unseen := sorted(set(test_file.alphabet) - set(train_file.alphabet)):
        notes.append(f"Test symbols that training lacks, so ignored: {' '.join(unseen)}.")
    if new_classes := [name for name in test_file.classes if name not in train_file.classes]:
        notes.append(
            f"Test classes that training lacks, so always wrong: {', '.join(new_classes)}."
        )
    return Source(path.name, 1, iter([(train, tested)]), tuple(notes))


def of_table(name: str, n_splits: int | None = None, *, quick: bool = False) -> Source:
    """A table's splits: the one that it came with, if any, or else repeated random ones."""
    data, title = catalogue.load(name), catalogue.title(name)
    if data.is_images or data.task != "multiclass":
        raise InputError(
            f"Score spaces take vectors or sequences with one class each, and {title} has "
            f"{'images' if data.is_images else f'a {data.task} task'}. Use a table, or a backbone."
        )
    if not own.is_own(name) or own.has_own_test(name):
        if n_splits not in (None, 1):
            raise InputError(f"{title} comes with its split. Leave out the number of splits.")
        return Source(title, 1, iter([_parts(data)]))
    n = n_splits or _default_splits(len(data.whole.y) + len(data.test.y), quick)
    return Source(title, n, (_parts(catalogue.load(own.split(name, k + 1))) for k in range(n)))


def _default_splits(n_samples: int, quick: bool) -> int:
    if quick:
        return _QUICK_SPLITS
    return 5 if n_samples > _MANY else 10


def _parts(data: Dataset) -> tuple[Examples, Examples]:
    """Training and test examples, without the training rows that are copies of test rows.

    Filling in missing values can make such copies. Where most rows repeat, as in a table of a few
    categories, they are common cases and stay.
    """
    train = Examples(list(data.whole.x), data.whole.y, data.groups)
    test = Examples(list(data.test.x), data.test.y)
    distinct = without_copies(train, test)
    return distinct if len(distinct.y) > 0.8 * len(train.y) else train, test


def _aligned(train: sequences.Sequences, test: sequences.Sequences, path: Path) -> np.ndarray:
    """The test labels in the training file's numbering, if the two files belong together."""
    if (train.has_symbols, train.n_features) != (test.has_symbols, test.n_features):
        steps = [
            "symbols" if s.has_symbols else f"{s.n_features} dimensions" for s in (test, train)
        ]
        raise InputError(f"{path} has {steps[0]}, but training has {steps[1]}. Use its own pair.")
    if train.has_symbols and not set(train.alphabet) & set(test.alphabet):
        raise InputError(f"{path} has none of the training symbols, {train.alphabet}. Use those.")
    if not set(train.classes) & set(test.classes):
        raise InputError(f"{path} has none of the training classes. Name them alike in both files.")
    index = {name: i for i, name in enumerate(train.classes)}
    return np.array([index.get(name, -1) for name in test.classes])[test.y]
