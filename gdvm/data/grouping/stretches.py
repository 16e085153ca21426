"""Find examples that follow each other in time, and cut them into blocks."""

import numpy as np

from gdvm.data import groups
from gdvm.data.grouping import likeness
from gdvm.data.grouping.vectors import Vectors
from gdvm.data.groups import Rows

_FEWEST_EXAMPLES = 40
_FEWEST_BLOCKS, _MOST_BLOCKS, _STRETCHES_PER_BLOCK, _BLOCKS_PER_CLASS = 5, 20, 10, 4
_ALIKE = 0.75
_ALIKE_IN_STRETCHES = 0.25  # Enough if the label also comes in stretches, and returns.


def _stretches(classes: Rows, order: Rows) -> int:
    """The number of unbroken runs of one class."""
    return int(np.count_nonzero(np.diff(classes[order]))) + 1


def seriality(residuals: Vectors, classes: Rows, order: Rows, known: Rows) -> float:
    """How alike neighbours in `order` are, or 0 if that would not flatter a random split.

    Neighbours in the same `known` group do not count, since they stay together anyway.
    """
    if len(order) < _FEWEST_EXAMPLES:
        return 0.0

    def pairs(lag: int) -> likeness.Pairs:
        apart = known[order[:-lag]] != known[order[lag:]]
        return order[:-lag][apart], order[lag:][apart]

    # Sorting by a measurement makes neighbours alike too, but hardly more than rows further apart.
    near, far = (likeness.of_inputs(residuals, pairs(lag)) for lag in (1, len(order) // 25 + 4))
    alike = (near - far) / max(1 - far, 0.01)
    stretches = _stretches(classes, order)
    in_stretches = (
        stretches > 2 * len(np.unique(classes)) and likeness.of_labels(classes, pairs(1)) > 0.5
    )
    return alike if alike >= (_ALIKE_IN_STRETCHES if in_stretches else _ALIKE) else 0.0


def blocks(classes: Rows, order: Rows) -> Rows:
    """Cut `order` into a few equal blocks, or into as many as it takes to spread each class.

    The examples on both sides of a cut still tell of each other, so cuts are few. Cutting where
    the label changes is no remedy: it puts scores far below chance.
    """
    stretches = _stretches(classes, order)
    count = min(max(stretches // _STRETCHES_PER_BLOCK, _FEWEST_BLOCKS), _MOST_BLOCKS)
    places = np.argsort(order)
    while True:
        cut = groups.from_keys(places * count // len(order))
        if count > len(order) / 4 or groups.can_split(classes, cut, _BLOCKS_PER_CLASS):
            return cut
        count *= 2
