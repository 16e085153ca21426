"""Student's 95% intervals for means over seeds or splits, and for paired differences."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean, stdev
from typing import NamedTuple

_ROUNDING = 1e-4  # Differences that agree this closely differ only by the rounding of their scores.


class Estimate(NamedTuple):
    mean: float
    deviation: float | None
    """The sample standard deviation. A single value has none, and no interval either."""
    margin: float | None
    """Half the width of the 95% interval for the mean."""
    size: int

    @property
    def ends(self) -> tuple[float, float] | None:
        """The lower and upper end of the interval."""
        return None if self.margin is None else (self.mean - self.margin, self.mean + self.margin)


def from_summary(
    mean: float, deviations: Sequence[float], size: int, overlap: float = 0.0
) -> Estimate:
    """The interval for one sample's mean, or for a sum or difference of independent ones.

    Each sample has `size` values and one of the `deviations`.

    Values from repeated splits of one data set are not independent. For them, `overlap` is the
    number of test examples over that of training examples, and the mean's variance is taken as
    s²·(1/n + overlap): the corrected resampled t of Nadeau and Bengio.
    """
    from scipy.special import stdtrit

    deviation = math.hypot(*deviations)
    standard_error = deviation * math.sqrt(1 / size + overlap)
    degrees_of_freedom = len(deviations) * (size - 1)
    margin = float(stdtrit(degrees_of_freedom, 0.975)) * standard_error
    return Estimate(mean, deviation, margin, size)


def estimate(values: Sequence[float], overlap: float = 0.0) -> Estimate:
    """The mean of `values` with its interval. `from_summary` explains `overlap`."""
    if len(values) < 2:
        return Estimate(values[0], None, None, 1)
    return from_summary(fmean(values), [stdev(values)], len(values), overlap)


def mean_difference(gains: Sequence[float], overlap: float = 0.0) -> Estimate:
    """The mean of paired differences with its interval.

    Scores move in steps, so a few differences can be equal by chance, and then show no spread.
    Their interval is made as wide as if one of them had been zero.
    """
    gain = estimate(gains, overlap)
    if math.isclose(min(gains), max(gains), rel_tol=_ROUNDING):
        return gain._replace(margin=estimate([0.0, *gains[1:]], overlap).margin)
    return gain


def differences(ours: Mapping[int, float], theirs: Mapping[int, float]) -> list[float]:
    """Our score minus theirs, for each seed or split that both sides have a score for."""
    return [ours[key] - theirs[key] for key in ours if key in theirs]


def paired(
    ours: Mapping[int, float], theirs: Mapping[int, float], overlap: float = 0.0
) -> Estimate | None:
    """The mean of the `differences` with its interval, or None if there is no pair."""
    gains = differences(ours, theirs)
    return mean_difference(gains, overlap) if gains else None


def verdict(difference: Estimate) -> str:
    """Whether a difference in which more is better lies clear of zero, in words."""
    if difference.margin is None:
        return "one seed cannot tell"
    if abs(difference.mean) <= difference.margin + 1e-12:
        return "no clear difference"
    return "better" if difference.mean > 0 else "worse"
