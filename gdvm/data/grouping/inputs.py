"""Group examples by what their inputs show: copies, near copies and neighbours in time."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdvm.data import groups
from gdvm.data.grouping import copies, islands, likeness, stretches, vectors
from gdvm.data.grouping.vectors import Vectors
from gdvm.data.groups import Rows

_MISTAKEN = 0.15
"""The share of a user's held-out examples that may pass for near copies by mistake."""


class Inputs:
    """Labelled examples: `x` holds images (n, channels, height, width) or rows of numbers."""

    def __init__(
        self, x: NDArray[Any], y: NDArray[Any], numeric: Sequence[int] | None = None
    ) -> None:
        """`numeric` lists the columns that hold numbers, not categories. By default all do."""
        self.x, self.classes = x, groups.strata(y)
        self.measured: list[int] = []
        """The columns of a table that `views` is made from. Images have none."""
        if x.ndim == 4:
            self.views = vectors.of_images(x)
            return
        numeric = range(x.shape[1]) if numeric is None else numeric
        self.measured = [numeric[k] for k in vectors.measured([x[:, k] for k in numeric])]
        self.views = [vectors.of_columns([x[:, k] for k in self.measured], len(x))]

    @cached_property
    def _residuals(self) -> list[Vectors]:
        return [likeness.within_classes(view, self.classes) for view in self.views]

    def likeness(self, pairs: likeness.Pairs, without: int | None = None) -> float:
        """The pairs' correlation in the view where it is highest, leaving out one column."""
        columns = np.array(self.measured) != without if self.measured else slice(None)
        return max(likeness.of_inputs(view, pairs, columns) for view in self._residuals)

    def seriality(self, order: Rows, known: Rows) -> float:
        """How alike neighbours in `order` are, in the columns that it does not simply sort."""
        residuals = self._residuals[0]
        if self.measured:
            steps = np.diff(self.views[0][order[:1000]], axis=0)
            falls, rises = (steps < 0).mean(axis=0), (steps > 0).mean(axis=0)
            residuals = residuals[:, np.minimum(falls, rises) > 0.05 * np.maximum(falls, rises)]
        return stretches.seriality(residuals, self.classes, order, known)


class Grouping(NamedTuple):
    groups: Rows
    exact_copies: int
    near_copies: int
    """The number of examples that are grouped only for being a near copy of an earlier one."""
    order: str | None
    """The name of the order in which neighbours are alike, if there is one."""


def _near_copies(inputs: Inputs, exact: Rows, parts: NDArray[Any]) -> Rows:
    distinct = np.unique(exact)
    near = groups.joined(*(copies.near(view, inputs.classes, distinct) for view in inputs.views))
    is_crossing = np.isin(near, near[parts != parts[near]])
    if is_crossing[parts > 0].sum() <= _MISTAKEN * np.count_nonzero(parts):
        return groups.within(near, parts)
    return near


def find(
    inputs: Inputs,
    identified: Rows | None = None,
    orders: Mapping[str, Rows] | None = None,
    parts: NDArray[Any] | None = None,
) -> Grouping:
    """Group the examples, beginning with the `identified` groups.

    `orders` are those that may be the order of time; by default, the given one. `parts` numbers
    the parts of the user's own split, with 0 for training. Blocks end where these do.
    """
    classes, rows = inputs.classes, np.arange(len(inputs.x))
    parts = np.zeros_like(rows) if parts is None else parts
    exact = copies.exact(inputs.x)
    certain = exact if identified is None else groups.joined_if_possible(classes, identified, exact)
    known = certain
    # An identifier that covers most examples is surer than their likeness.
    is_unidentified = identified is None or groups.has_company(identified).mean() < 0.5
    if is_unidentified:
        known = groups.joined_if_possible(classes, certain, _near_copies(inputs, exact, parts))
    counts = len(rows) - groups.count(exact), groups.count(certain) - groups.count(known)
    orders = {"": rows} if orders is None else orders
    serialities = {name: inputs.seriality(order, known) for name, order in orders.items()}
    if any(serialities.values()):
        name = max(serialities, key=serialities.__getitem__)
        blocks = groups.within(stretches.blocks(classes, orders[name]), parts)
        blocks = blocks if identified is None else groups.joined(blocks, identified)
        if groups.can_split(classes, blocks):
            return Grouping(groups.joined_if_possible(classes, blocks, known), *counts, name)
    if is_unidentified and not parts.any():
        by_island = islands.find(inputs.views[0], classes, np.unique(exact))
        if by_island is not None:
            known = groups.joined_if_possible(classes, known, by_island)
    return Grouping(known, counts[0], groups.count(certain) - groups.count(known), None)
