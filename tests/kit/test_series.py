import pytest
from scipy import stats

from shiftlab.kit.intervals import Estimate, estimate
from shiftlab.kit.series import Series


def rows(*scores):
    return [{"repeat": repeat, "score": score} for repeat, score in enumerate(scores)]


def test_the_interval_is_students():
    values = [0.61, 0.7, 0.64, 0.69]
    found = estimate(values)
    assert (found.low, found.high) == pytest.approx(
        stats.ttest_1samp(values, 0).confidence_interval()
    )


def test_one_value_has_no_interval_and_missing_ones_are_left_out():
    assert estimate([None, 0.5]) == Estimate(0.5)
    assert estimate([None]) is None


def test_rows_of_one_repeat_count_once():
    assert Series.of(rows(0.25, 0.6) + rows(0.75)).estimate("score") == estimate([0.5, 0.6])


def test_a_difference_is_paired_by_repeat():
    ours, theirs = [0.52, 0.73, 0.925], [0.5, 0.7, 0.9]
    found = Series.of(rows(*ours, None)).against(Series.of(rows(*theirs, 0.1)), "score").estimate
    assert (found.low, found.high) == pytest.approx(
        stats.ttest_rel(ours, theirs).confidence_interval()
    )
