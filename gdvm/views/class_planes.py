"""What the browser needs to draw the plane through any three classes' means, without a server.

A frame holds the points' coordinates in the span of the class means. Every such plane lies in that
span, so assets/web/live/class_plane.js finds the one that the reader picks.
"""

from functools import lru_cache
from typing import Any

import numpy as np

from gdvm.analysis import class_span
from gdvm.analysis.separation import Floats
from gdvm.analysis.tasks import ZeroShot
from gdvm.training.frames import Frame
from gdvm.views import arrays
from gdvm.views.points import Points

MOST_CLASSES = 16  # Each adds a coordinate to every point of every frame.
_ELLIPSES_PER_CLASS = 5


class ClassPlanes:
    """The classes that a plane can pass through: all scored ones, or the most alike of many."""

    def __init__(self, held_out: Points) -> None:
        x, y = held_out.shown
        scored = held_out.task.graded(y)
        counts = class_span.lookalike_counts(x[scored], y[scored])
        offered = class_span.most_alike(counts, MOST_CLASSES)
        self._held_out, self._lookalikes = held_out, counts[np.ix_(offered, offered)]
        self._classes = np.unique(y[scored])[offered]
        self._rows = np.flatnonzero(np.isin(y, self._classes))
        self._with_ellipse = np.concatenate(
            [np.flatnonzero(y == label)[:_ELLIPSES_PER_CLASS] for label in self._classes]
        )

    def describe(self) -> dict[str, Any]:
        """What holds for every frame."""
        return {
            "classes": self._classes.tolist(),
            "lookalikes": self._lookalikes.tolist(),
            "withEllipse": self._with_ellipse.tolist(),
        }

    def basis(self, mu: Floats) -> Floats:
        return class_span.span_basis(mu[self._rows], self._held_out.shown.y[self._rows])

    def draw(self, frame: Frame) -> dict[str, Any]:
        """The offered classes' points, some of their covariances, and the head, all in the span."""
        basis = self.basis(frame.mu)
        drawn = {"span": arrays.shorts(frame.mu[self._rows] @ basis)}
        if frame.sigma is not None:
            factors = class_span.covariance_factors(frame.sigma[self._with_ellipse], basis)
            drawn["spanFactors"] = arrays.shorts(factors)
        if (head := self._head(frame, basis)) is not None:
            drawn["spanHead"] = arrays.shorts(head)
        return drawn

    def _head(self, frame: Frame, basis: Floats) -> Floats | None:
        """Each class's weights and its bias. None unless the largest linear score decides."""
        task = self._held_out.task
        if not frame.has_head or (isinstance(task, ZeroShot) and task.rectified):
            return None
        head = np.column_stack([frame.weight @ basis, frame.bias])
        return task.vectors[self._held_out.unseen] @ head if isinstance(task, ZeroShot) else head


@lru_cache(16)
def of(held_out: Points) -> ClassPlanes | None:
    """The points' planes, or None for multi-label data or fewer than three scored classes."""
    y = held_out.shown.y
    if y.ndim > 1 or len(np.unique(y[held_out.task.graded(y)])) < 3:
        return None
    return ClassPlanes(held_out)
