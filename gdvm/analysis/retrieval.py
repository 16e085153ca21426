"""Grading an embedding, which has no class scores, by each point's nearest neighbour."""

import numpy as np

from gdvm.analysis import metrics, separation
from gdvm.analysis.separation import Floats, Labels
from gdvm.analysis.tasks import MultiClass

_NEED_SCORES = ("accuracy", "loss", "calibration_error")


class Retrieval(MultiClass):
    """The task of a watched network that gives only an embedding. It has no accuracy or loss."""

    @property
    def metric(self) -> str:
        return "knn_accuracy"

    @property
    def metric_title(self) -> str:
        return "nearest-neighbour agreement"

    def calibration(self, outputs: Floats, y: Labels) -> None:
        return None

    def neighbours_labels(self, mu: Floats, y: Labels) -> Labels:
        """The label of each point's nearest neighbour, or the commonest if the points coincide."""
        nearest = separation.neighbours(mu)
        return np.full_like(y, np.bincount(y).argmax()) if nearest is None else y[nearest]

    def measure(self, mu: Floats, y: Labels, gaussian: metrics.Gaussian | None) -> dict[str, float]:
        votes = np.eye(y.max() + 1, dtype=np.float32)[self.neighbours_labels(mu, y)]
        measured = metrics.measure(MultiClass(), y, mu, votes, 0, gaussian)
        measured[self.metric] = measured["accuracy"]
        return {name: value for name, value in measured.items() if name not in _NEED_SCORES}
