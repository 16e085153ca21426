"""The figures in Explore's table, as each task has them."""

import numpy as np

from gdvm.analysis import predictions, separation
from gdvm.analysis.tasks import MultiLabel, ZeroShot
from gdvm.spec.metrics import capitalised, shown_in
from gdvm.spec.tasks import TASKS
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


Figures = dict[str, float | None]


def calibration(held: Points, frame: Frame) -> predictions.Calibration:
    if isinstance(held.task, MultiLabel):
        return predictions.label_calibration(outputs(frame), held.shown.y)
    shares = predictions.probabilities(frame.mu, frame.weight, frame.bias)
    return predictions.calibration(shares, held.shown.y)


def _multi_class(held: Points, frame: Frame) -> Figures:
    y = held.shown.y
    return {
        "knn_accuracy": separation.neighbour_accuracy(frame.mu, y),
        "margin": separation.margin(frame.mu, y, frame.weight, frame.bias),
        "calibration_error": calibration(held, frame).error,
    }


def _multi_label(held: Points, frame: Frame) -> Figures:
    y, nearest = held.shown.y, separation.neighbours(frame.mu)
    return {
        "knn_micro_f1": None if nearest is None else held.task.scores(y[nearest], y)["micro_f1"],
        "margin": separation.label_margin(frame.mu, y, frame.weight, frame.bias),
        "calibration_error": calibration(held, frame).error,
    }


def _zero_shot(held: Points, task: ZeroShot, frame: Frame) -> Figures:
    graded, vectors = task.graded(held.shown.y), task.vectors[held.unseen]
    mu, y = frame.mu[graded], np.searchsorted(held.unseen, held.shown.y[graded])
    head = vectors @ frame.weight, vectors @ frame.bias
    return {
        "knn_accuracy": separation.neighbour_accuracy(mu, y),
        "margin": None if task.rectified else separation.margin(mu, y, *head),
        "chance": 1 / len(vectors),
    }


def row(held: Points, frame: Frame) -> dict[str, str]:
    """Each figure, spelled out, by its heading."""
    if isinstance(held.task, ZeroShot):
        own = _zero_shot(held, held.task, frame)
    else:
        own = (_multi_label if isinstance(held.task, MultiLabel) else _multi_class)(held, frame)
    figures = own | frame.metrics
    headings = {"loss": capitalised(TASKS[held.task.name].loss)}
    return {
        headings.get(name, metric.heading): metric.spell(figures[name])
        for name, metric in shown_in("explore").items()
        if name in figures
    }
