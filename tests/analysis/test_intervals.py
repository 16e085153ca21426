"""Intervals for means and paired differences, against SciPy's t-tests."""

import pytest
from scipy import stats

from gdvm.analysis.intervals import from_summary, paired

OURS, THEIRS = [71.0, 74.5, 69.0, 73.0], [70.0, 71.0, 69.5, 70.0]


def test_a_paired_interval_is_that_of_the_paired_t_test_on_the_seeds_that_both_have():
    gain = paired(dict(enumerate([*OURS, 99.0])), {7: 0.0} | dict(enumerate(THEIRS)))
    assert gain.size == 4
    assert gain.ends == pytest.approx(tuple(stats.ttest_rel(OURS, THEIRS).confidence_interval()))


def test_one_pair_has_no_interval_and_no_pair_has_no_estimate():
    assert paired({0: 3.0}, {0: 1.0}) == (2.0, None, None, 1)
    assert paired({0: 3.0}, {1: 1.0}) is None


def test_an_overlap_of_three_quarters_doubles_the_margin_of_four_splits():
    ours, theirs = dict(enumerate(OURS)), dict(enumerate(THEIRS))
    assert paired(ours, theirs, 0.75).margin == pytest.approx(2 * paired(ours, theirs).margin)


def test_two_summaries_give_the_interval_of_the_two_sample_t_test():
    gain = from_summary(1.75, [stats.tstd(OURS), stats.tstd(THEIRS)], 4)
    assert gain.ends == pytest.approx(tuple(stats.ttest_ind(OURS, THEIRS).confidence_interval()))
