"""The figures in Explore's table, as each task has them."""

import numpy as np

from gdvm.analysis import predictions, separation
from gdvm.analysis.tasks import MultiLabel, ZeroShot
from gdvm.training.frames import Frame
from gdvm.views.points import Points, outputs

_MARGIN = "The margin is the median distance to {}, as a share of μ’s spread."
NOTES = {
    "multiclass": _MARGIN.format("a decision boundary"),
    "multilabel": "The silhouette sets the points that have a label against the rest, averaged "
    "over labels. "
    + _MARGIN.format("the nearest label’s boundary, negative if any label is wrong"),
    "zeroshot": _MARGIN.format("a boundary among the unseen classes")
    + " Only a linear head has one. Neither head gives probabilities, so there is no calibration.",
}


def _cell(value: float | None, style: str) -> str:
    return "–" if value is None else format(value, style)


def calibration(held: Points, frame: Frame) -> predictions.Calibration:
    if isinstance(held.task, MultiLabel):
        return predictions.label_calibration(outputs(frame), held.shown.y)
    shares = predictions.probabilities(frame.mu, frame.weight, frame.bias)
    return predictions.calibration(shares, held.shown.y)


def _multi_class(held: Points, frame: Frame) -> dict[str, str]:
    y, metrics = held.shown.y, frame.metrics
    return {
        "Nearest neighbour": _cell(separation.neighbour_accuracy(frame.mu, y), ".1%"),
        "Margin": _cell(separation.margin(frame.mu, y, frame.weight, frame.bias), ".2f"),
        "Accuracy": _cell(metrics["accuracy"], ".1%"),
        "With z drawn": _cell(metrics.get("sampled_accuracy"), ".1%"),
        "Log-loss": _cell(metrics["loss"], ".2f"),
        "Calibration error": _cell(calibration(held, frame).error, ".1%"),
    }


def _multi_label(held: Points, frame: Frame) -> dict[str, str]:
    y, metrics, nearest = held.shown.y, frame.metrics, separation.neighbours(frame.mu)
    copied = None if nearest is None else held.task.scores(y[nearest], y)["micro_f1"]
    return {
        "Nearest neighbour’s micro-F1": _cell(copied, ".1%"),
        "Margin": _cell(separation.label_margin(frame.mu, y, frame.weight, frame.bias), ".2f"),
        "Micro-F1": _cell(metrics["micro_f1"], ".1%"),
        "With z drawn": _cell(metrics.get("sampled_micro_f1"), ".1%"),
        "Macro-F1": _cell(metrics["macro_f1"], ".1%"),
        "Log-loss per label": _cell(metrics["loss"], ".3f"),
        "Calibration error": _cell(calibration(held, frame).error, ".1%"),
    }


def _zero_shot(held: Points, task: ZeroShot, frame: Frame) -> dict[str, str]:
    graded, vectors, metrics = task.graded(held.shown.y), task.vectors[held.unseen], frame.metrics
    mu, y = frame.mu[graded], np.searchsorted(held.unseen, held.shown.y[graded])
    head = vectors @ frame.weight, vectors @ frame.bias
    return {
        "Nearest neighbour": _cell(separation.neighbour_accuracy(mu, y), ".1%"),
        "Margin": _cell(None if task.rectified else separation.margin(mu, y, *head), ".2f"),
        "Accuracy": _cell(metrics["accuracy"], ".1%"),
        "With z drawn": _cell(metrics.get("sampled_accuracy"), ".1%"),
        "Chance": _cell(1 / len(vectors), ".1%"),
        "Squared distance": _cell(metrics["loss"], ".2f"),
    }


def row(held: Points, frame: Frame) -> dict[str, str]:
    """Each figure, spelled out, by its heading."""
    if isinstance(held.task, ZeroShot):
        own = _zero_shot(held, held.task, frame)
    else:
        own = (_multi_label if isinstance(held.task, MultiLabel) else _multi_class)(held, frame)
    return {
        "Silhouette": _cell(frame.metrics["silhouette"], ".2f"),
        **own,
        "Active dimensions": _cell(frame.metrics.get("active_dims"), ".0f"),
    }
