"""A verdict on the user's own test set."""

import numpy as np
import pytest
from scipy import stats

from gdvm.analysis.tasks import MultiClass
from gdvm.studies.verdict.fixed_test import pseudovalues
from gdvm.studies.verdict.result import answer, fixed_test_gain


def gain(ours, theirs, groups):
    """The gain of three seeds that all give the same answers."""
    y = np.ones(len(groups), bool)
    by_fold = np.subtract(*(pseudovalues(MultiClass(), [a] * 3, y, groups) for a in (ours, theirs)))
    return fixed_test_gain([100 * (ours.mean() - theirs.mean())] * 3, by_fold.tolist(), len(y))


def test_seeds_that_agree_leave_the_interval_of_a_t_test_over_the_subjects():
    subject = np.arange(400) // 40
    ours, theirs = np.arange(10) < 8, np.arange(10) < 6
    expected = stats.ttest_rel(100.0 * ours, 100.0 * theirs).confidence_interval()
    by_subject = gain(ours[subject], theirs[subject], subject)
    assert by_subject.ends == pytest.approx(tuple(expected))
    assert answer(by_subject) == "too little data"
    assert answer(gain(ours[subject], theirs[subject], np.arange(400))) == "helps"
