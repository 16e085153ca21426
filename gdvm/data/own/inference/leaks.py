"""Find input columns that give the label away, judging by their values and never their names.

A real input can do the same, so a leak is only warned of. Nothing is left out here.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdvm.data.own.import_notes import listed
from gdvm.data.own.inference.features import Feature

Ints = NDArray[np.intp]
Floats = NDArray[np.float64]

_FEWEST_ROWS, _SAMPLE, _ORDER_SAMPLE, _BLOCK = 20, 1000, 200, 256
_ERROR_SHARE = 0.05
"""A leak makes at most this share of the errors of always naming the commonest class."""
_TYPO_FACTOR = 2  # A column of codes may make this many times more errors, from typing mistakes.
_ORDER_CORRELATION = 0.98  # Between a column's ranks and the row order.
_FEW_VALUES, _MOST_CATEGORIES = 12, 50
_MOST_PAIRED, _LARGEST_GROUP, _MOST_NAMED = 10, 4, 5
_MISSING = 1e200  # Beyond every number, so that being missing is a value of its own.

_ADVICE = "will be known for new examples"


class Leak(NamedTuple):
    columns: tuple[str, ...]
    warning: str


def _matrix(features: Sequence[Feature], rows: Ints) -> Floats:
    """The values of these rows, of the shape (columns, rows)."""
    x = np.stack([feature.values[rows] for feature in features])
    x[np.isnan(x)] = _MISSING
    return x


def _codes(values: NDArray[Any]) -> Ints:
    return np.unique(values, return_inverse=True)[1]


def _sample(y: Ints, rows: Ints) -> Ints:
    """Sample about equally many rows of each class, shuffled to hide the file's order."""
    rows = np.random.default_rng(0).permutation(rows)
    counts = np.bincount(y[rows])
    by_class = np.argsort(y[rows], kind="stable")
    rank_in_class = np.empty(len(rows), np.intp)
    rank_in_class[by_class] = np.arange(len(rows)) - np.repeat(np.cumsum(counts) - counts, counts)
    return rows[(rank_in_class < max(10, _SAMPLE // len(counts))) & (counts[y[rows]] > 1)]


def _errors_by_cell(cells: Ints, y: Ints) -> tuple[int, int]:
    """Predict each row's class as the commonest among the other rows with the same code in `cells`.

    Return the number of wrong predictions, and the number of rows that are alone in their cell.
    """
    classes = int(y.max()) + 1
    pairs, counts = np.unique(cells * classes + y, return_counts=True)
    starts = np.flatnonzero(np.diff(pairs // classes, prepend=-1))
    sizes, most = np.add.reduceat(counts, starts), np.maximum.reduceat(counts, starts)
    is_tied = np.add.reduceat(counts == np.repeat(most, np.diff([*starts, len(pairs)])), starts) > 1
    return int((sizes - np.where(is_tied, 0, most)).sum()), int((sizes == 1).sum())


def _errors_by_neighbour(values: Floats, y: Ints) -> int:
    """Count the errors of predicting each row's class from the row with the nearest value.

    If two rows are equally near, either may be right.
    """
    order = np.argsort(values)
    gaps, y = np.diff(values[order], prepend=-np.inf, append=np.inf), y[order]
    below, above = np.roll(y, 1) != y, np.roll(y, -1) != y
    is_between = (gaps[:-1] == gaps[1:]) & (gaps[1:] > 0)
    return int(
        np.where(is_between, below & above, np.where(gaps[:-1] <= gaps[1:], below, above)).sum()
    )


def _exact_copies(features: Sequence[Feature], y: Ints) -> Iterator[str]:
    """The columns with one value for each class. With few rows, no other leak can be detected."""
    classes = len(np.unique(y))
    for feature in features if len(y) >= 5 * classes else ():
        codes = _codes(np.nan_to_num(feature.values, nan=_MISSING))
        if codes.max() + 1 == classes == len(np.unique(codes * len(y) + y)):
            yield feature.name


def _predicts(feature: Feature, values: Floats, y: Ints, allowed: float) -> bool:
    wrong, alone = _errors_by_cell(codes := _codes(values), y)
    slips = _TYPO_FACTOR if feature.categories or codes.max() < _FEW_VALUES else 1
    if alone <= 0.3 * len(y) and wrong <= slips * allowed * (1 - alone / len(y)):
        return True
    if feature.categories is not None:
        return False
    bins = np.searchsorted(np.sort(values), values) // max(5, len(y) // 100)
    return min(sum(_errors_by_cell(bins, y)), _errors_by_neighbour(values, y)) <= allowed


def _markers(cells: dict[str, Ints], y: Ints) -> list[str]:
    """The two-valued columns in which one value marks a single class, as in a one-hot copy."""
    markers, sizes = [], np.bincount(y)
    for name, codes in cells.items():
        if codes.max() == 1:
            counts = np.bincount(codes * len(sizes) + y, minlength=2 * len(sizes)).reshape(2, -1)
            is_pure = counts.max(axis=1) >= 0.9 * counts.sum(axis=1)
            if (is_pure & (counts.max(axis=1) >= 0.1 * sizes[counts.argmax(axis=1)])).any():
                markers.append(name)
    return markers


def _leaking_group(cells: dict[str, Ints], y: Ints, allowed: float) -> tuple[str, ...]:
    """Columns that give the label together: the markers, or the best pair with up to two more."""

    def errors(names: Sequence[str]) -> int:
        joint = cells[names[0]]
        for count, name in enumerate(names[1:], 1):
            joint = (joint if count % 4 else _codes(joint)) * (_MOST_CATEGORIES + 1) + cells[name]
        return sum(_errors_by_cell(joint, y))

    if len(markers := _markers(cells, y)) > 1 and errors(markers) <= allowed:
        return tuple(markers)
    if len(cells) < 2:
        return ()
    likely = list(cells)
    if len(likely) > _MOST_PAIRED:
        likely = sorted(likely[:200], key=lambda name: errors([name]))[:_MOST_PAIRED]
    group: tuple[str, ...] = min(combinations(likely, 2), key=errors)
    while errors(group) > allowed:
        if len(group) in (_LARGEST_GROUP, len(likely)):
            return ()
        group = min(((*group, name) for name in likely if name not in group), key=errors)
    for name in group:  # An early choice may have been of no use.
        rest = tuple(other for other in group if other != name)
        group = rest if len(rest) > 1 and errors(rest) <= allowed else group
    return tuple(name for name in cells if name in group)


def _leaking_columns(
    features: Sequence[Feature], y: Ints, rows: Ints
) -> tuple[list[str], tuple[str, ...]]:
    """The columns that give the label alone, and a group of others that gives it together."""
    rows, all_labels = _sample(y, rows), y
    y = _codes(y[rows])
    shares = np.bincount(y) / max(1, len(y))
    if len(y) < _FEWEST_ROWS or (guessing := len(y) * (1 - shares.max())) < 8:
        return list(_exact_copies(features, all_labels)), ()
    allowed, chance = _ERROR_SHARE * guessing, 1 - (shares**2).sum()
    alone, cells = [], {}
    for start in range(0, len(features), _BLOCK):
        block = features[start : start + _BLOCK]
        x = _matrix(block, rows)
        # Sorted by a leaking column, neighbours mostly share their class. Few others do.
        changes = (np.diff(y[np.argsort(x, axis=1)], axis=1) != 0).mean(axis=1)
        distinct = 1 + (np.diff(np.sort(x, axis=1), axis=1) != 0).sum(axis=1)
        for feature, values, share, count in zip(block, x, changes, distinct, strict=True):
            if share < 0.6 * chance and _predicts(feature, values, y, allowed):
                alone.append(feature.name)
            elif 1 < count <= (_MOST_CATEGORIES if feature.categories else _FEW_VALUES):
                cells[feature.name] = _codes(values)
    return alone, _leaking_group(cells, y, allowed)


def _standardised(x: NDArray[Any]) -> Floats:
    """Give each row a mean of zero and a length of one, so that dot products are correlations."""
    x = x - x.mean(axis=1, keepdims=True)
    return np.asarray(x / np.maximum(np.linalg.norm(x, axis=1, keepdims=True), 1e-12))


def _label_copies(features: Sequence[Feature], y: NDArray[np.bool_], rows: Ints) -> Iterator[str]:
    """The columns that repeat one of several labels."""
    rows = rows[:: 1 + len(rows) // _SAMPLE]
    flags = y[rows].T
    labels = _standardised(flags[np.minimum(flags.sum(axis=1), (~flags).sum(axis=1)) >= 8])
    for start in range(0, len(features) if len(labels) else 0, _BLOCK):
        block = features[start : start + _BLOCK]
        x = _matrix(block, rows)
        x[x == _MISSING] = -1
        closest = np.abs(_standardised(x) @ labels.T).max(axis=1)
        yield from (f.name for f, r in zip(block, closest, strict=True) if r > 1 - _ERROR_SHARE)


def _row_order_columns(features: Sequence[Feature], rows: Ints) -> Iterator[str]:
    """The columns of numbers that rise or fall with the row order."""
    rows = rows[:: 1 + len(rows) // _ORDER_SAMPLE]
    numeric = [feature for feature in features if feature.categories is None]
    for start in range(0, len(numeric), _BLOCK):
        block = numeric[start : start + _BLOCK]
        x = _matrix(block, rows)
        lag = len(rows) // 4
        steps = np.sign(x[:, lag:] - x[:, :-lag]).mean(axis=1)
        for index in np.flatnonzero(np.abs(steps) > 0.6):
            ranks = _codes(x[index][known := x[index] != _MISSING])
            if known.mean() > 0.8 and ranks.max() >= _FEW_VALUES:
                pair = _standardised(np.stack([ranks, np.flatnonzero(known)]))
                if abs(pair[0] @ pair[1]) >= _ORDER_CORRELATION:
                    yield block[index].name


def _as_leaks(names: Sequence[str], singular: str, plural: str) -> list[Leak]:
    """Make a leak for each column, so that each can be left out alone, or one leak for many."""
    if len(names) > _MOST_NAMED:
        return [Leak(tuple(names), f"Columns {listed(names)} {plural}")]
    return [Leak((name,), f"Column {name!r} {singular}") for name in names]


def find(
    features: Sequence[Feature], y: NDArray[Any], unique: Ints, first_part: Ints
) -> list[Leak]:
    """Find the leaks.

    `unique` indexes the rows that are no copy of another, and `first_part` the rows of one file.
    """
    running = (
        list(_row_order_columns(features, first_part)) if len(first_part) > _FEW_VALUES else []
    )
    if y.ndim == 2:
        packed = np.ascontiguousarray(np.packbits(y, axis=1))
        alone, group = _leaking_columns(
            features, _codes(packed.view(f"V{packed.shape[1]}").ravel()), unique
        )
        alone = list(dict.fromkeys([*alone, *_label_copies(features, y, unique)]))
        group = () if {*group} & {*alone} else group
    else:
        alone, group = _leaking_columns(features, y, unique)
    leaks = _as_leaks(
        [name for name in alone if name not in running],
        "gives the label away: it alone predicts it almost perfectly. Leave it out, "
        f"unless it {_ADVICE}.",
        f"each give the label away almost perfectly. Leave them out, unless they {_ADVICE}.",
    )
    if group:
        warning = (
            f"Columns {listed(group)} give the label away: together they predict it almost "
            f"perfectly. Leave them out, unless they {_ADVICE}."
        )
        leaks.append(Leak(group, warning))
    leaks += _as_leaks(
        [name for name in running if name in alone],
        "follows the row order, like a running number, and so gives the label away. Leave it out, "
        "unless it is a real measurement.",
        "follow the row order, and so give the label away. Leave out any that is not measured.",
    )
    return leaks + _as_leaks(
        [name for name in running if name not in alone],
        "follows the row order, like a running number. A model could learn from it how the file "
        "was sorted. Leave it out, unless it is a real measurement.",
        "follow the row order, like running numbers. Leave out any that is not measured.",
    )
