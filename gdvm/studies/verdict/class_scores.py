"""A verdict's scores by class, and the score of a guess, which the overall score can hide."""

from collections.abc import Sequence
from itertools import compress
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdvm.analysis.tasks import balanced_accuracy
from gdvm.runs.arm import Arm
from gdvm.runs.store import Store
from gdvm.training import examples

_UNEVEN = 1.5  # The commonest class's examples over the rarest's.


class Answered(NamedTuple):
    """One network's answers to the test examples that its last frame holds."""

    predicted: NDArray[Any]
    truth: NDArray[Any]


def answered(arm: Arm, store: Store) -> Answered:
    task, truth = examples.task(arm.recipe), examples.shown(arm.recipe).y
    return Answered(task.decide(store.frame(arm, arm.steps[-1]).outputs, truth), truth)


def class_counts(y: NDArray[Any], classes: int = 0) -> NDArray[np.intp]:
    return np.asarray(y.sum(axis=0) if y.ndim == 2 else np.bincount(y, minlength=classes))


def guessing(y: NDArray[Any]) -> float:
    """The best accuracy, or micro-F1, of giving every example the same answer, in percent."""
    counts = np.sort(class_counts(y))[::-1]
    if y.ndim == 1:
        return 100 * float(counts[0]) / len(y)
    named = len(y) * np.arange(1, len(counts) + 1)  # By naming the commonest one, two, ... labels.
    return 100 * float(np.max(2 * counts.cumsum() / (named + counts.sum())))


def are_uneven(y: NDArray[Any]) -> bool:
    """Whether each example has one class, and some class is much commoner than another."""
    counts = np.unique(y, return_counts=True)[1]
    return y.ndim == 1 and bool(counts.max() >= _UNEVEN * counts.min())


def mean_balanced_accuracy(splits: Sequence[Answered]) -> float:
    return 100 * fmean(balanced_accuracy(*split) for split in splits)


def never_predicted(splits: Sequence[Answered], classes: Sequence[str]) -> tuple[str, ...]:
    """The classes that have test examples, and are not the answer to any example of any split."""
    predicted, present = (
        class_counts(np.concatenate(part), len(classes)) for part in zip(*splits, strict=True)
    )
    return tuple(compress(classes, (present > 0) & (predicted == 0)))
