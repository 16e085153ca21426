"""Groups of examples that belong together, and the split that never cuts one.

Groups are an array that gives, for each example, the index of the first example of its group.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]


def from_keys(keys: NDArray[Any]) -> Rows:
    """Group the examples that have the same key. An example whose key is NaN stays alone."""
    _, first, codes = np.unique(keys, return_index=True, return_inverse=True, equal_nan=False)
    return np.asarray(first[codes], np.intp)


def from_links(count: int, first: Rows, second: Rows) -> Rows:
    """Group `count` examples so that `first[i]` and `second[i]` are together, for every i."""
    from scipy.sparse import coo_array, csgraph

    links = coo_array((np.ones(len(first), bool), (first, second)), shape=(count, count))
    return from_keys(csgraph.connected_components(links, directed=False)[1])


def joined(*groupings: Rows) -> Rows:
    """The smallest groups that cut no group of any of `groupings`."""
    rows = np.arange(len(groupings[0]))
    return from_links(len(rows), np.tile(rows, len(groupings)), np.concatenate(groupings))


def within(groups: Rows, parts: NDArray[Any]) -> Rows:
    """Cut each group into its shares of the numbered `parts`."""
    return from_keys(groups * (int(parts.max()) + 1) + parts)


def cut_by(groups: Rows, parts: NDArray[Any]) -> int:
    """The number of groups that lie in several `parts`."""
    return len(np.unique(groups[parts != parts[groups]]))


def count(groups: Rows) -> int:
    return int((groups == np.arange(len(groups))).sum())


def has_company(groups: Rows) -> Mask:
    """Whether each example's group has other examples too."""
    return np.asarray(np.bincount(groups)[groups] > 1)


def strata(y: NDArray[Any]) -> Rows:
    """The class by which each example is stratified. With several labels, it is the rarest."""
    if y.ndim == 1:
        return y
    order = np.argsort(y.sum(axis=0), kind="stable")
    return np.asarray(np.where(y.any(axis=1), y[:, order].argmax(axis=1), y.shape[1]), np.intp)


def _rarest_in_group(classes: Rows, groups: Rows) -> Rows:
    """For each example, the rarest class in its group."""
    by_rarity = np.argsort(np.bincount(classes), kind="stable")
    rarest = np.full(len(groups), len(by_rarity))
    np.minimum.at(rarest, groups, np.argsort(by_rarity)[classes])
    return np.asarray(by_rarity[rarest[groups]])


def hold_out(
    y: NDArray[Any], groups: Rows, share: float, rng: np.random.Generator, among: Mask | None = None
) -> Mask:
    """Sample whole groups: about `share` of each class, but never the last group of a class.

    A group of several classes counts for its rarest. Only examples `among` those given are taken.
    """
    among = np.ones(len(y), bool) if among is None else among
    classes = _rarest_in_group(strata(y), groups)
    sizes = np.bincount(groups[among], minlength=len(groups))
    rows = np.flatnonzero(among)
    leaders = rng.permutation(rows[np.unique(groups[rows], return_index=True)[1]])
    leaders = leaders[np.argsort(classes[leaders], kind="stable")]
    by_class = np.split(groups[leaders], np.flatnonzero(np.diff(classes[leaders])) + 1)
    taken = np.zeros(len(groups), bool)
    owed = 0.0  # Carried from class to class, so that many small ones also give their share.
    for index in rng.permutation(len(by_class)):
        owed += share * sizes[by_class[index]].sum()
        spare = by_class[index][1:]
        enough = np.searchsorted(np.cumsum(sizes[spare]) - sizes[spare] / 2, owed, side="right")
        taken[spare[:enough]] = True
        owed = min(owed - sizes[spare[:enough]].sum(), 1.0)
    if not taken.any():
        taken[max(by_class, key=len)[1:2]] = True
    return np.asarray(among & taken[groups])


def can_split(y: NDArray[Any], groups: Rows, fewest: int = 3) -> bool:
    """Whether most examples' classes lie in enough groups to be trained, validated and tested."""
    classes = strata(y)
    pairs = np.unique(classes * len(groups) + groups)
    groups_per_class = np.bincount(pairs // len(groups))
    is_spread = np.bincount(groups).max() <= len(groups) / 2
    return bool(is_spread and (groups_per_class[classes] >= fewest).mean() > 0.5)


def joined_if_possible(y: NDArray[Any], groups: Rows, copies: Rows) -> Rows:
    """Join groups that share a copy, unless that chains most of them: such inputs are common."""
    together = joined(groups, copies)
    return groups if can_split(y, groups) and not can_split(y, together) else together
