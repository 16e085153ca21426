"""Find exact copies, and near copies: clumps of examples with empty space around them.

Among independent examples of intrinsic dimension D, let d(m) be the distance from one to its m-th
nearest neighbour. Then m·D·log(d(m+1) / d(m)) is exponential with mean 1. A far larger value is a
gap, and the m neighbours before it are near copies. No distance has to be called small.
"""

import hashlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gdvm.data import groups
from gdvm.data.grouping import likeness
from gdvm.data.grouping.vectors import Vectors
from gdvm.data.groups import Rows

_LARGEST_CLUMP = 64
_FEWEST_EXAMPLES, _FEWEST_COLUMNS = 30, 3
_FALSE_DISCOVERIES = 0.03
# A ratio of distances, and the share of the examples that must have such a gap. Real data has
# some loose clumps by nature: a third of the rows of the UCI's ionosphere lie in them.
_GAPS = ((1.15, 0.4), (3.0, 0.04))
_COMMON = 5  # An input that chance would give this often is no copy.
_SAME_LABEL = 0.6  # Cohen's κ. Copies share their label, and rows that are only similar do not.
_PROBES, _LEAF, _TREES = 200, 1000, 4


def _expected_counts(table: NDArray[Any], rows: Rows) -> NDArray[np.float64]:
    """How often each of `rows` would occur if the table's columns were independent."""
    expected = np.full(len(rows), float(len(table)))
    for column in table.T:
        if not (expected >= _COMMON).any():
            break
        _, codes, counts = np.unique(column, return_inverse=True, return_counts=True)
        expected *= counts[codes[rows]] / len(table)
    return expected


def exact(inputs: NDArray[Any]) -> Rows:
    """Group the examples with the same input.

    An input that a twentieth of the examples share, or that a table of a few categories repeats by
    chance, is a common case and not a copy. Testing on it is fair.
    """
    first: dict[bytes, int] = {}
    digests = (hashlib.blake2b(x.tobytes(), digest_size=16).digest() for x in inputs)
    copies = np.array([first.setdefault(digest, index) for index, digest in enumerate(digests)])
    common = np.bincount(copies)[copies] > max(10, len(copies) / 20)
    if inputs.ndim == 2:
        repeated = np.flatnonzero(groups.has_company(copies))
        common[repeated] |= _expected_counts(inputs, repeated) >= _COMMON
    return np.where(common, np.arange(len(copies)), copies)


def neighbours(
    x: Vectors, rows: Rows, among: Rows, most: int = _LARGEST_CLUMP + 1
) -> tuple[Rows, NDArray[Any]]:
    """The nearest others `among` those given for each of `rows`, and their log distances."""
    size = min(most, len(among) // 4 + 1)
    candidates = x[among]
    lengths = np.square(candidates).sum(axis=1)
    nearest, squares = [], []
    for chunk in np.array_split(rows, 1 + len(rows) * len(among) // 4_000_000):
        block = lengths - 2 * x[chunk] @ candidates.T + np.square(x[chunk]).sum(axis=1)[:, None]
        block[np.arange(len(chunk)), np.searchsorted(among, chunk)] = np.inf
        closest = np.argpartition(block, size)[:, :size]
        closest = np.take_along_axis(closest, np.take_along_axis(block, closest, 1).argsort(), 1)
        nearest.append(among[closest])
        squares.append(np.take_along_axis(block, closest, 1))
    log_distances = np.log(np.maximum(np.concatenate(squares), 1e-5 * lengths.mean() + 1e-12)) / 2
    return np.concatenate(nearest), log_distances


def _least_gaps(gaps: NDArray[Any], width: int) -> NDArray[Any] | None:
    """The least gap after each neighbour that chance does not explain, if enough rows have one."""
    ranks = np.arange(1, gaps.shape[1] + 1)
    dimension = min(np.log(2) / max(np.median(ranks * gaps), 1e-6), width)
    shares = np.arange(1, len(gaps) + 1) / len(gaps)
    for ratio, fewest in _GAPS:
        surprises = np.where(gaps > np.log(ratio), ranks * dimension * gaps, 0)
        largest = np.sort(surprises.max(axis=1))[::-1]
        # Benjamini and Hochberg's rule: the more rows have a gap, the less each needs.
        passes = (largest > -np.log(_FALSE_DISCOVERIES * shares)) & (shares >= fewest)
        if passes.any():
            least = -np.log(_FALSE_DISCOVERIES * shares[passes].max())
            return np.asarray(np.maximum(np.log(ratio), least / (ranks * dimension)))
    return None


def _before_a_gap(gaps: NDArray[Any], least: NDArray[Any], class_sizes: Rows) -> groups.Mask:
    """Which of each row's neighbours lie before its last gap."""
    least, clump_sizes = least[: gaps.shape[1]], np.arange(2, gaps.shape[1] + 2)
    first_size = clump_sizes[(gaps >= least).argmax(axis=1), None]
    # Beyond the first gap, neighbours come in clumps too, and so count for less.
    is_gap = gaps >= least * np.where(clump_sizes > first_size, first_size, 1)
    is_gap &= clump_sizes <= class_sizes[:, None] / 4  # A larger clump is simply its class.
    return np.logical_or.accumulate(is_gap[:, ::-1], axis=1)[:, ::-1]


def _leaves(x: Vectors, rows: Rows, rng: np.random.Generator) -> Iterator[Rows]:
    """Halve the rows along random directions, until all pairs in a part can be compared."""
    if len(rows) <= _LEAF:
        yield np.sort(rows)
        return
    first, second = x[rng.choice(rows, 2, replace=False)]
    order = np.argpartition(x[rows] @ (first - second), len(rows) // 2)
    for half in np.split(rows[order], [len(rows) // 2]):
        yield from _leaves(x, half, rng)


def near(x: Vectors, classes: Rows, distinct: Rows) -> Rows:
    """Group the near copies among the `distinct` rows, which are no exact copy of another.

    A sample is tried first, so that data without near copies costs little.
    """
    alone, rng = np.arange(len(x)), np.random.default_rng(0)
    if len(distinct) < _FEWEST_EXAMPLES or x.shape[1] < _FEWEST_COLUMNS:
        return alone
    x = np.ascontiguousarray(x - x.mean(axis=0))
    probes = rng.permutation(distinct)[:_PROBES]
    nearest, distances = neighbours(x, probes, distinct)
    if (least := _least_gaps(np.diff(distances), x.shape[1])) is None:
        return alone
    class_sizes = np.bincount(classes[distinct], minlength=classes.max() + 1)[classes]
    mates = _before_a_gap(np.diff(distances), least, class_sizes[probes]).sum(axis=1)
    if not len(clumped := np.flatnonzero(mates)):
        return alone
    pairs = probes[clumped], nearest[clumped, 0]
    if len(clumped) >= likeness.FEWEST_PAIRS and likeness.of_labels(classes, pairs) < _SAME_LABEL:
        return alone
    usual_mates = int(np.median(mates[clumped]))
    usual_reach = np.quantile(distances[clumped, mates[clumped] - 1], 0.75)
    first, second = [], []
    for _ in range(_TREES if len(distinct) > _LEAF else 1):
        for leaf in _leaves(x, distinct, rng):
            nearest, distances = neighbours(x, leaf, leaf)
            is_mate = _before_a_gap(np.diff(distances), least, class_sizes[leaf])
            # Clumps that touch show no gap, but are as tight as the others.
            is_mate[:, :usual_mates] |= distances[:, :-1][:, :usual_mates] <= usual_reach
            rows, ranks = np.nonzero(is_mate)
            first.append(leaf[rows])
            second.append(nearest[rows, ranks])
    links = np.stack([np.concatenate(first), np.concatenate(second)])
    mutual = np.isin(links[0] * len(x) + links[1], links[1] * len(x) + links[0])
    return groups.from_links(len(x), *links[:, mutual])
