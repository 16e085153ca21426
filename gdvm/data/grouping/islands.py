"""Find islands: large sets of neighbours with one label, many of which make up each class.

A subject with hundreds of rows is an island, and so is a stretch of a shuffled time series. A
split that cuts one only tests whether a model remembers it. An ordinary class is one connected
mass, or a few.
"""

import numpy as np

from gdvm.data import groups
from gdvm.data.grouping import copies, likeness
from gdvm.data.grouping.vectors import Vectors
from gdvm.data.groups import Rows

_FEWEST_EXAMPLES, _FEWEST_COLUMNS = 100, 3
_SAMPLE, _PROBES, _NEIGHBOURS = 2000, 100, 8
_SAME_LABEL = 0.7
_SMALLEST_ISLAND, _FEWEST_PER_CLASS, _SHARE_IN_ISLANDS = 6, 5, 0.6


def _share_labels(classes: Rows, rows: Rows, nearest: Rows) -> bool:
    pairs = np.repeat(rows, nearest.shape[1]), nearest.ravel()
    return likeness.of_labels(classes, pairs) >= _SAME_LABEL


def _connected(nearest: Rows, classes: Rows) -> Rows:
    """Link each row to those of its class that are its nearest, or have it as a neighbour too."""
    rows = np.arange(len(nearest))
    is_link = (nearest[nearest] == rows[:, None, None]).any(axis=2)
    is_link[:, 0] = True
    first, ranks = np.nonzero(is_link & (classes[nearest] == classes[:, None]))
    return groups.from_links(len(rows), first, nearest[first, ranks])


def _spread(x: Vectors, sample: Rows, islands: Rows) -> Rows:
    """Give every row the island of the nearest row of the sample."""
    lengths = np.square(x[sample]).sum(axis=1)
    chunks = np.array_split(x, 1 + len(x) // _SAMPLE)
    nearest = [(lengths - 2 * chunk @ x[sample].T).argmin(axis=1) for chunk in chunks]
    return groups.from_keys(islands[np.concatenate(nearest)])


def find(x: Vectors, classes: Rows, distinct: Rows) -> Rows | None:
    """Group the rows by their islands, if most of the `distinct` rows lie in one.

    Islands are looked for in a sample, so the time grows only linearly with the rows.
    """
    if len(distinct) < _FEWEST_EXAMPLES or x.shape[1] < _FEWEST_COLUMNS:
        return None
    sample = np.random.default_rng(0).permutation(distinct)[:_SAMPLE]
    points, labels, rows = x[sample], classes[sample], np.arange(len(sample))
    probes = rows[:_PROBES]
    if not _share_labels(labels, probes, copies.neighbours(points, probes, rows, _NEIGHBOURS)[0]):
        return None
    islands = _connected(copies.neighbours(points, rows, rows, _NEIGHBOURS)[0], labels)
    sizes = np.bincount(islands)[islands]
    is_island = (sizes >= _SMALLEST_ISLAND) & (
        sizes <= np.bincount(labels)[labels] / _FEWEST_PER_CLASS
    )
    return _spread(x, sample, islands) if is_island.mean() >= _SHARE_IN_ISLANDS else None
