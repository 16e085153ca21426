"""Means over seeds, and how far they can be trusted."""

import math
from collections.abc import Sequence
from statistics import fmean, stdev
from typing import NamedTuple


class Estimate(NamedTuple):
    mean: float
    deviation: float | None
    """The sample standard deviation. One value has none, and no interval either."""
    margin: float | None
    """Half the width of Student's 95% interval for the mean."""
    size: int


def estimate(values: Sequence[float]) -> Estimate:
    """For a paired comparison, pass the differences."""
    from scipy.special import stdtrit

    if len(values) < 2:
        return Estimate(values[0], None, None, 1)
    deviation = stdev(values)
    margin = float(stdtrit(len(values) - 1, 0.975)) * deviation / math.sqrt(len(values))
    return Estimate(fmean(values), deviation, margin, len(values))


def verdict(difference: Estimate) -> str:
    if difference.margin is None:
        return "one seed cannot tell"
    if abs(difference.mean) <= difference.margin + 1e-12:
        return "no clear difference"
    return "better" if difference.mean > 0 else "worse"
