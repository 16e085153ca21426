"""The metrics of a network on held-out points, computed from arrays. spec/metrics.py names them.

Shapes: `mu` and `sigma` are (points, latent_dim), and `outputs` is (points, outputs).
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gdvm.analysis import separation
from gdvm.analysis.separation import Floats
from gdvm.analysis.tasks import MultiLabel, Task, ZeroShot

ACTIVE_VARIANCE = 0.01  # A dimension whose μ varies less than this across inputs is unused.
_MOST_SEPARATED = 2000  # The silhouette's cost grows with the square of the points.


class Gaussian(NamedTuple):
    """What a network with a Gaussian layer gives besides μ."""

    sigma: Floats
    kl: float
    """Summed over the dimensions, and averaged over the points."""
    sampled_outputs: Floats | None
    """The outputs for one sample of z at each point, if the head can be applied to z."""


def measure(
    task: Task,
    y: NDArray[Any],
    mu: Floats,
    outputs: Floats,
    loss: float,
    gaussian: Gaussian | None,
) -> dict[str, float]:
    """The metrics of a frame, for points that the task grades.

    The caller gives the loss and the KL, so that a model reports the very terms that it trains on.
    """
    metrics = task.scores(task.decide(outputs, y), y) | {"loss": loss, "silhouette": float("nan")}
    if np.isfinite(mu).all() and np.isfinite(outputs).all():
        first = slice(_MOST_SEPARATED)
        metrics["silhouette"] = task.separation(mu[first], y[first])
        metrics |= neighbours_and_calibration(task, y[first], mu[first], outputs[first])
        metrics["spread"] = separation.spread(mu)
    if gaussian is None:
        return metrics
    metrics |= {"kl": gaussian.kl, "sigma": float(gaussian.sigma.mean())}
    if gaussian.sampled_outputs is not None:
        answers = task.decide(gaussian.sampled_outputs, y)
        metrics[f"sampled_{task.metric}"] = task.scores(answers, y)[task.metric]
    with np.errstate(all="ignore"):  # The μ of a diverged model overflows.
        variances = mu.var(axis=0, ddof=1 if len(mu) > 1 else 0)
    return metrics | {"active_dims": int((variances > ACTIVE_VARIANCE).sum())}


def neighbours_and_calibration(
    task: Task, y: NDArray[Any], mu: Floats, outputs: Floats
) -> dict[str, float]:
    """The separation of graded points by cosine and by neighbours, and their calibration error."""
    metrics = {"cosine_silhouette": task.separation(mu, y, cosine=True)}
    if (nearest := separation.neighbours(mu)) is not None:
        metrics[f"knn_{task.metric}"] = task.scores(y[nearest], y)[task.metric]
    if curve := task.calibration(outputs, y):
        metrics["calibration_error"] = curve.error
    return metrics


def log_loss(outputs: Floats, y: NDArray[Any]) -> float:
    """The mean cross-entropy of logits: over classes, or over flags if `y` has a row of them."""
    outputs = outputs.astype(np.float64)
    if y.ndim == 2:
        return float(np.logaddexp(0, np.where(y, -outputs, outputs)).mean())
    return float((np.logaddexp.reduce(outputs, axis=1) - outputs[np.arange(len(y)), y]).mean())


def margin_and_chance(
    task: Task, y: NDArray[Any], mu: Floats, weight: Floats, bias: Floats
) -> dict[str, float | None]:
    """The metrics that frames do not store. Only a linear head, z·weightᵀ + bias, has a margin."""
    if isinstance(task, ZeroShot):
        graded = task.graded(y)
        unseen, classes = np.unique(y[graded], return_inverse=True)
        head = task.vectors[unseen] @ weight, task.vectors[unseen] @ bias
        margin = None if task.rectified else separation.margin(mu[graded], classes, *head)
        return {"margin": margin, "chance": 1 / len(unseen)}
    if len(weight) == 0:
        return {"margin": None}
    median_margin = separation.label_margin if isinstance(task, MultiLabel) else separation.margin
    return {"margin": median_margin(mu, y, weight, bias)}
