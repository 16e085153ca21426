"""The linear baseline, from scikit-learn, on the same examples as a recipe's networks."""

import warnings
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import log_loss
from sklearn.multiclass import OneVsRestClassifier

from gdvm.analysis.tasks import MultiLabel, ZeroShot, balanced_accuracy
from gdvm.data import catalogue
from gdvm.training import examples
from gdvm.training.frames import Metrics
from gdvm.training.recipe import Recipe


class Answers(NamedTuple):
    predicted: NDArray[Any]
    truth: NDArray[Any]
    loss: float


def _rows(x: NDArray[Any]) -> Any:
    rows = x.reshape(len(x), -1).astype(np.float64) / (255 if x.ndim == 4 else 1)
    return sparse.csr_array(rows) if np.count_nonzero(rows) < 0.1 * rows.size else rows


def _narrowed(rows: Any, points: Any) -> tuple[Any, Any]:
    """Express a few long rows in a basis of their span, where the same fit is quicker."""
    if sparse.issparse(rows) or 4 * rows.shape[0] > rows.shape[1]:
        return rows, points
    centre = rows.mean(axis=0)
    basis = np.linalg.qr((rows - centre).T)[0]
    return (rows - centre) @ basis, points @ basis - centre @ basis


def answers(recipe: Recipe, penalty: float, *, on_test: bool) -> Answers:
    """Logistic regression, one per label in multi-label data; ridge onto zero-shot attributes."""
    task, (x, y) = examples.task(recipe), examples.training_set(recipe)
    points, truth = catalogue.load(recipe.data).test if on_test else examples.held_out(recipe)
    points, truth = _rows(points[task.graded(truth)]), truth[task.graded(truth)]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # Validation judges the result.
        warnings.filterwarnings("ignore", "Label .* is present in all training examples")
        if isinstance(task, ZeroShot):
            outputs = Ridge(penalty).fit(_rows(x), task.targets(y)).predict(points)
            predicted = task.decide(outputs, truth)
            loss = np.square(outputs - task.targets(truth)).sum(axis=1).mean()
        elif isinstance(task, MultiLabel):
            per_label = LogisticRegression(C=1 / penalty, solver="liblinear", random_state=0)
            probabilities = OneVsRestClassifier(per_label).fit(_rows(x), y).predict_proba(points)
            predicted, loss = (
                probabilities > 0.5,
                log_loss(truth.ravel(), probabilities.ravel(), labels=[0, 1]),
            )
        else:
            rows, points = _narrowed(_rows(x), points)
            model = LogisticRegression(C=1 / penalty, max_iter=500).fit(rows, y)
            probabilities = np.zeros((len(truth), 1 + max(y.max(), truth.max())))
            probabilities[:, model.classes_] = model.predict_proba(points)
            predicted = probabilities.argmax(axis=1)
            loss = log_loss(truth, probabilities, labels=range(probabilities.shape[1]))
    return Answers(predicted, truth, float(loss))


def score(recipe: Recipe, penalty: float, *, on_test: bool) -> Metrics:
    predicted, truth, loss = answers(recipe, penalty, on_test=on_test)
    scores = examples.task(recipe).scores(predicted, truth) | {"loss": loss}
    if truth.ndim == 1:
        scores["balanced_accuracy"] = balanced_accuracy(predicted, truth)
    return scores
