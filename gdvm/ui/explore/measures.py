"""The figures in Explore's table, as each task has them."""

import numpy as np

from gdvm.analysis import separation
from gdvm.analysis.tasks import MultiLabel, ZeroShot
from gdvm.spec.metrics import capitalised, shown_in
from gdvm.spec.tasks import TASKS
from gdvm.training.frames import Frame
from gdvm.views.points import Points

_MARGIN = "The margin is the median distance to {}, as a share of μ’s spread."
NOTES = {
    "multiclass": _MARGIN.format("a decision boundary"),
    "multilabel": "The silhouette sets the points that have a label against the rest, averaged "
    "over labels. "
    + _MARGIN.format("the nearest label’s boundary, negative if any label is wrong"),
    "zeroshot": _MARGIN.format("a boundary among the unseen classes")
    + " Only a linear head has one. Neither head gives probabilities, so there is no calibration.",
}


def _margin(held: Points, frame: Frame) -> float | None:
    task, y = held.task, held.shown.y
    if not frame.has_head:
        return None
    if isinstance(task, MultiLabel):
        return separation.label_margin(frame.mu, y, frame.weight, frame.bias)
    if not isinstance(task, ZeroShot):
        return separation.margin(frame.mu, y, frame.weight, frame.bias)
    graded, vectors = task.graded(y), task.vectors[held.unseen]
    mu, classes = frame.mu[graded], np.searchsorted(held.unseen, y[graded])
    head = vectors @ frame.weight, vectors @ frame.bias
    return None if task.rectified else separation.margin(mu, classes, *head)


def row(held: Points, frame: Frame) -> dict[str, str]:
    """Each figure, spelled out, by its heading."""
    figures = {"margin": _margin(held, frame), **held.metrics(frame)}
    if isinstance(held.task, ZeroShot):
        figures["chance"] = 1 / len(held.unseen)
    headings = {"loss": capitalised(TASKS[held.task.name].loss)}
    return {
        headings.get(name, metric.heading): metric.spell(figures[name])
        for name, metric in shown_in("explore").items()
        if name in figures
    }
