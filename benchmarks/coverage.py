"""How often a verdict's interval claims a difference where there is none.

Two learners see different features that are equally telling, so neither is better. Each simulated
data set is split as a verdict splits it.
"""

import sys
from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks.common import report
from gdvm.analysis.intervals import estimate
from gdvm.analysis.tasks import MultiClass
from gdvm.data.sampling import stratified_order
from gdvm.studies.verdict.fixed_test import pseudovalues
from gdvm.studies.verdict.result import answer, cautious_gain, fixed_test_gain

Array = NDArray[Any]
Learner = Callable[[Array, Array, Array], Array]


def nearest_neighbour(x: Array, y: Array, points: Array) -> Array:
    predicted: Array = y[(np.square(x).sum(axis=1) - 2 * points @ x.T).argmin(axis=1)]
    return predicted


def nearest_mean(x: Array, y: Array, points: Array) -> Array:
    return nearest_neighbour(
        np.stack([x[y == k].mean(axis=0) for k in (0, 1)]), np.arange(2), points
    )


def claims(
    learner: Learner, examples: int, splits: int, repeats: int, lead: float = 0.0
) -> tuple[float, float]:
    """The share of data sets with a claim, with the correction and without.

    `lead` gives the first learner so much more signal.
    """
    rng, y, cut = np.random.default_rng(1), np.arange(examples) % 2, examples // 5
    orders = [stratified_order(y, rng) for _ in range(splits)]
    corrected = plain = 0
    for _ in range(repeats):
        shared = rng.normal(size=(examples, 8))
        views = [shared + rng.normal(size=shared.shape) + y[:, None] * s for s in (0.8 + lead, 0.8)]
        gains = []
        for order in orders:
            test, train = order[:cut], order[cut:]
            right = [np.mean(learner(x[train], y[train], x[test]) == y[test]) for x in views]
            gains.append(100 * float(right[0] - right[1]))
        gain = cautious_gain(gains, cut / (examples - cut), examples)
        corrected += answer(gain) in ("helps", "hurts")
        plain += answer(estimate(gains)) in ("helps", "hurts")
    return corrected / repeats, plain / repeats


def claims_on_one_test_set(subjects: int, rows: int, repeats: int) -> tuple[float, float]:
    """The share of test sets with a claim, allowing for their groups and from the seeds alone.

    Each learner gets a random four fifths of the subjects right, and its seeds hardly differ.
    """
    rng, subject = np.random.default_rng(1), np.arange(subjects * rows) // rows
    y, corrected, plain = np.ones(len(subject), bool), 0, 0
    for _ in range(repeats):
        ours, theirs = (
            (rng.random(subjects) < 0.8)[subject] ^ (rng.random((5, len(y))) < 0.03)
            for _ in range(2)
        )
        gains = (100 * (ours.mean(axis=1) - theirs.mean(axis=1))).tolist()
        by_fold = np.diff(
            [pseudovalues(MultiClass(), [*a], y, subject) for a in (theirs, ours)], axis=0
        )[0]
        corrected += answer(fixed_test_gain(gains, by_fold.tolist(), len(y))) in ("helps", "hurts")
        plain += answer(estimate(gains)) in ("helps", "hurts")
    return corrected / repeats, plain / repeats


def main() -> bool:
    met = True
    sizes = ((40, 10), (200, 10), (1000, 10), (1000, 5))
    for learner, (examples, splits) in product((nearest_mean, nearest_neighbour), sizes):
        corrected, plain = claims(learner, examples, splits, 1000)
        name = f"{learner.__name__}, {examples} examples, {splits} splits (uncorrected {plain:.2f})"
        # Two standard errors of a thousand repeats above 5%.
        met &= report(name, corrected, most=0.064)
    for subjects, rows in ((10, 8), (40, 8), (400, 1)):
        corrected, plain = claims_on_one_test_set(subjects, rows, 1000)
        name = f"one test set, {subjects} groups of {rows} (seeds alone {plain:.2f})"
        met &= report(name, corrected, most=0.064)
    return met


if __name__ == "__main__":
    sys.exit(not main())
