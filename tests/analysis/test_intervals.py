"""Intervals for means and paired differences, against SciPy's t-tests."""

import pytest
from scipy import stats

from gdvm.analysis.intervals import estimate, from_summary, mean_difference, paired, verdict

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


@pytest.mark.parametrize("sign", [1, -1])
def test_two_seeds_that_happen_to_agree_show_no_clear_difference(sign):
    # Both are one example in a thousand, and differ only by rounding.
    gain = paired({0: sign * 92.3, 1: sign * 88.2}, {0: sign * 92.2, 1: sign * 88.1})
    assert verdict(gain) == "no clear difference"
    low, high = stats.ttest_1samp([0, 0.1], 0).confidence_interval()
    assert (gain.mean, gain.margin) == pytest.approx((sign * 0.1, (high - low) / 2))


def test_many_seeds_that_agree_are_a_clear_difference_whose_interval_has_a_width():
    gain = mean_difference([2.0] * 10)
    assert verdict(gain) == "better" and gain.margin > 0.4 and gain.deviation == 0


def test_a_score_that_no_seed_changes_keeps_its_exact_value():
    assert estimate([32.4] * 5).ends == (32.4, 32.4)
