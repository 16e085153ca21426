"""What a head's outputs mean in each task, and how its answers are graded.

`outputs` are those of the folded head, z·Wᵀ + b, and `y` holds the true labels.
"""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from gdvm.analysis import predictions
from gdvm.analysis.predictions import Calibration
from gdvm.analysis.separation import Floats, Labels, label_silhouette, silhouette
from gdvm.spec.metrics import METRICS
from gdvm.spec.tasks import TASKS

Flags = NDArray[np.bool_]


def f1_per_label(predicted: Flags, y: Flags) -> Floats:
    """The F1 score of each label. A label that never occurs and is never predicted scores 0."""
    f1: Floats = 2 * (predicted & y).sum(0) / np.maximum(predicted.sum(0) + y.sum(0), 1)
    return f1


def balanced_accuracy(predicted: Labels, y: Labels) -> float:
    """The mean, over the classes in `y`, of the share of their examples that is answered right."""
    return float(np.mean([(predicted[y == k] == k).mean() for k in np.unique(y)]))


class MultiClass:
    name: ClassVar[str] = "multiclass"

    @property
    def metric(self) -> str:
        """The key of the score that settings are chosen by."""
        return TASKS[self.name].scores[0]

    @property
    def metric_title(self) -> str:
        return METRICS[self.metric].title

    def targets(self, y: NDArray[Any]) -> NDArray[Any]:
        """What the task's loss compares the head's outputs with."""
        return y

    def graded(self, y: NDArray[Any]) -> Flags:
        """Which held-out points count towards the scores."""
        return np.ones(len(y), bool)

    def decide(self, outputs: Floats, y: NDArray[Any]) -> NDArray[Any]:
        """The answers, in the form of `y`."""
        classes: Labels = outputs.argmax(axis=1)
        return classes

    def confidence(self, outputs: Floats, y: NDArray[Any]) -> Floats:
        """How sure each answer is, from 0 to 1. Here it is the chosen class's probability."""
        largest: Floats = predictions.softmax(outputs).max(axis=1)
        return largest

    def scores(self, predicted: NDArray[Any], y: NDArray[Any]) -> dict[str, float]:
        return {"accuracy": float((predicted == y).mean())}

    def separation(self, points: Floats, y: NDArray[Any], *, cosine: bool = False) -> float:
        return silhouette(points, y, cosine=cosine)

    def calibration(self, outputs: Floats, y: NDArray[Any]) -> Calibration | None:
        """The calibration curve, or None if the outputs do not give probabilities."""
        return predictions.calibration(predictions.softmax(outputs), y)


class MultiLabel(MultiClass):
    name = "multilabel"

    def targets(self, y: Flags) -> Floats:
        return y.astype(np.float32)

    def decide(self, outputs: Floats, y: Flags) -> Flags:
        return outputs > 0  # A probability above one half.

    def confidence(self, outputs: Floats, y: Flags) -> Floats:
        """The probability of the whole answer: the product of max(p, 1 − p) over the labels."""
        product: Floats = np.exp(-np.logaddexp(0, -np.abs(outputs)).sum(axis=1))
        return product

    def scores(self, predicted: Flags, y: Flags) -> dict[str, float]:
        return {
            "micro_f1": float(f1_per_label(predicted.reshape(-1, 1), y.reshape(-1, 1))[0]),
            "macro_f1": float(f1_per_label(predicted, y).mean()),
        }

    def separation(self, points: Floats, y: Flags, *, cosine: bool = False) -> float:
        return label_silhouette(points, y, cosine=cosine)

    def calibration(self, outputs: Floats, y: Flags) -> Calibration:
        return predictions.label_calibration(outputs, y)


@dataclass(frozen=True, eq=False)
class ZeroShot(MultiClass):
    name = "zeroshot"

    vectors: Floats
    """(classes, attributes), each of unit length."""
    seen: Flags
    """For each class, whether it has training examples."""
    rectified: bool
    """Whether the head ends in the paper's ReLU."""

    @classmethod
    def describing(cls, attributes: Floats, seen: Flags, *, rectified: bool) -> "ZeroShot":
        """Make the task from class attributes. For a linear head they are centred first."""
        vectors = attributes if rectified else attributes - attributes[seen].mean(axis=0)
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        return cls((vectors / np.maximum(lengths, 1e-12)).astype(np.float32), seen, rectified)

    def targets(self, y: Labels) -> Floats:
        return self.vectors[y]

    def graded(self, y: Labels) -> Flags:
        """The points of unseen classes, or every point if the model trained on all classes."""
        return ~self.seen[y] | self.seen.all()

    def calibration(self, outputs: Floats, y: Labels) -> None:
        return None

    def confidence(self, outputs: Floats, y: Labels) -> Floats:
        """The cosine between the predicted attributes and the chosen class's, if it is positive."""
        predicted = predictions.attributes(outputs, rectified=self.rectified)
        dots = (predicted * self.vectors[self.decide(outputs, y)]).sum(axis=1)
        cosines: Floats = dots / np.maximum(np.linalg.norm(predicted, axis=1), 1e-12)
        return np.maximum(cosines, 0)

    def decide(self, outputs: Floats, y: Labels) -> Labels:
        """The nearest vector among the unseen classes in `y`; for a seen class, among the seen."""
        # Between unit vectors, the nearest is the one with the largest dot product.
        closeness = (np.maximum(outputs, 0) if self.rectified else outputs) @ self.vectors.T
        unseen = np.isin(np.arange(len(self.seen)), y) & ~self.seen
        candidates = np.where(self.seen[y, None], self.seen, unseen)
        classes: Labels = np.where(candidates, closeness, -np.inf).argmax(axis=1)
        return classes


Task = MultiClass
"""The other two tasks are its subclasses."""
