"""The grid on which a network with two inputs is asked for its decision regions."""

import numpy as np
from numpy.typing import NDArray

from gdvm.analysis.separation import Floats
from gdvm.analysis.tasks import MultiClass, Task

SIDE = 64
_MARGIN = 1.1


def applies(task: Task, x: Floats) -> bool:
    """Whether the inputs are points of a plane, each with one class."""
    return x.shape[1:] == (2,) and task.name == MultiClass.name


def square(x: Floats) -> tuple[Floats, float]:
    """The centre and half the side of a square round the points."""
    low, high = x.min(axis=0), x.max(axis=0)
    return (low + high) / 2, _MARGIN * float((high - low).max() or 1) / 2


def grid(x: Floats) -> NDArray[np.float32]:
    """The centres of SIDE × SIDE cells that fill `square`, row by row from the bottom."""
    centre, half = square(x)
    offsets = half * ((2 * np.arange(SIDE) + 1) / SIDE - 1)
    cells: Floats = centre + np.stack(np.meshgrid(offsets, offsets), axis=-1).reshape(-1, 2)
    return cells.astype(np.float32)
