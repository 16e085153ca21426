"""The metrics in Explore's table, and the notes that explain them for each task."""

from gdvm.analysis.metrics import margin_and_chance
from gdvm.spec.metrics import capitalised, shown_in
from gdvm.spec.tasks import TASKS
from gdvm.training.frames import Frame
from gdvm.views.points import Points

_MARGIN = "The margin is the median distance to {}, as a share of μ’s spread."
NOTES = {
    "multiclass": _MARGIN.format("a decision boundary"),
    "multilabel": "The silhouette compares the points that have a label with the rest, averaged "
    "over labels. "
    + _MARGIN.format("the nearest label’s boundary, negative if any label is wrong"),
    "zeroshot": _MARGIN.format("a boundary among the scored classes")
    + " Only a linear head has one. Neither head gives probabilities, so there is no calibration.",
}


def row(held_out: Points, frame: Frame) -> dict[str, str]:
    """Each metric, spelled out, by its heading."""
    unstored = margin_and_chance(
        held_out.task, held_out.shown.y, frame.mu, frame.weight, frame.bias
    )
    values = unstored | held_out.metrics(frame)
    headings = {"loss": capitalised(TASKS[held_out.task.name].loss)}
    return {
        headings.get(name, metric.heading): metric.spell(values[name])
        for name, metric in shown_in("explore").items()
        if name in values
    }
