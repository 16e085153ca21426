"""How much a score owes to the luck of the user's one test set, by a jackknife over its groups.

Seeds alone would show only the luck of training, and so give too narrow an interval.
"""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gdvm.analysis.tasks import Task
from gdvm.data import catalogue
from gdvm.data.groups import Rows
from gdvm.studies.grid import linear
from gdvm.studies.grid.results import StudyTrial
from gdvm.training import examples
from gdvm.training.recipe import Recipe

_MOST_FOLDS = 50


def pseudovalues(
    task: Task, answers: Sequence[NDArray[Any]], y: NDArray[Any], groups: Rows
) -> list[float]:
    """A value for each fold of groups, whose standard error is that of the mean score, in percent.

    `answers` has each seed's answers to the first examples of `y`, which may be only a sample.
    """
    shown = len(answers[0])
    distinct, codes = np.unique(groups[:shown], return_inverse=True)
    if (count := min(len(distinct), _MOST_FOLDS)) < 2:
        return []
    scores = []
    for fold in range(count):
        rows = np.flatnonzero(codes % count != fold)
        scores.append(fmean(task.scores(seed[rows], y[rows])[task.metric] for seed in answers))
    sample_share = len(distinct) / len(np.unique(groups))
    scale = 100 * (count - 1) * math.sqrt(sample_share)
    return [scale * (fmean(scores) - score) for score in scores]


def of_answers(recipe: Recipe, answers: Sequence[NDArray[Any]], groups: Rows) -> list[float]:
    """The pseudovalues of one variant, from each seed's answers to the recipe's test examples."""
    return pseudovalues(examples.task(recipe), answers, catalogue.load(recipe.data).test.y, groups)


def of_linear_models(trials: Sequence[StudyTrial], groups: Rows) -> list[float]:
    """The pseudovalues of the linear baseline. Its seeds differ only in the penalty they chose."""
    recipe, penalties = Recipe.from_dict(trials[0].recipe), [t.choice["penalty"] for t in trials]
    answers = {
        penalty: linear.answers(recipe, penalty, on_test=True).predicted[: examples.SHOWN]
        for penalty in set(penalties)
    }
    return of_answers(recipe, [answers[penalty] for penalty in penalties], groups)
