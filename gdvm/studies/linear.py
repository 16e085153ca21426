"""The linear baseline, from scikit-learn, on the very examples that a recipe draws."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.multiclass import OneVsRestClassifier

from gdvm.analysis.tasks import MultiLabel, ZeroShot
from gdvm.data import catalogue
from gdvm.training import examples
from gdvm.training.frames import Metrics
from gdvm.training.recipe import Recipe


def _rows(x: NDArray[Any]) -> Any:
    rows = x.reshape(len(x), -1).astype(np.float64) / (255 if x.ndim == 4 else 1)
    return sparse.csr_array(rows) if np.count_nonzero(rows) < 0.1 * rows.size else rows


def score(recipe: Recipe, penalty: float, *, on_test: bool) -> Metrics:
    """Logistic regression, one per label in multi-label data; ridge onto zero-shot attributes."""
    task, (x, y) = examples.task(recipe), examples.training_set(recipe)
    points, truth = catalogue.load(recipe.data).test if on_test else examples.held_out(recipe)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # Validation judges what came of it.
        warnings.filterwarnings("ignore", "Label .* is present in all training examples")
        if isinstance(task, ZeroShot):
            ridge = Ridge(penalty).fit(_rows(x), task.targets(y))
            predicted = task.decide(ridge.predict(_rows(points)), truth)
        elif isinstance(task, MultiLabel):
            each = LogisticRegression(C=1 / penalty, solver="liblinear", random_state=0)
            predicted = OneVsRestClassifier(each).fit(_rows(x), y).predict(_rows(points)) > 0
        else:
            model = LogisticRegression(C=1 / penalty, max_iter=500)
            predicted = model.fit(_rows(x), y).predict(_rows(points))
    graded = task.graded(truth)
    return task.scores(predicted[graded], truth[graded])
