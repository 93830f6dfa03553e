import numpy as np
import pytest
from scipy import stats

from shiftlab.ml.shift import columns, two_sample
from shiftlab.ml.shift.copies import copies
from shiftlab.ml.shift.diagnosis import Evidence, kind_of

IN_TARGET = np.arange(600) >= 300


@pytest.mark.parametrize("cells", [2, 3, 4, 9])
def test_the_g_test_is_scipys(cells):
    counts = np.random.default_rng(cells).integers(15, 40, (2, cells))
    theirs = stats.chi2_contingency(counts, correction=False, lambda_="log-likelihood").pvalue
    assert two_sample.g_test(counts) == pytest.approx(theirs)


def test_one_rare_row_in_a_small_source_is_no_evidence():
    assert two_sample.g_test(np.array([[5000, 0], [29, 1]])) == 1


def test_the_rank_sum_is_scipys_with_ties():
    score = np.random.default_rng(0).integers(0, 9, 600) + 0.5 * IN_TARGET * (np.arange(600) % 2)
    theirs = stats.mannwhitneyu(
        score[IN_TARGET], score[~IN_TARGET], alternative="greater", use_continuity=False
    )
    z = two_sample.rank_sum(score, IN_TARGET, np.zeros(600, int))
    assert two_sample.normal_tail(z) == pytest.approx(theirs.pvalue)


def test_a_fall_in_a_share_is_judged_as_yates_would():
    fall, error = two_sample.fall_in_share(np.array([80.0, 30.0]), np.array([100.0, 50.0]))
    theirs = stats.chi2_contingency([[80, 20], [30, 20]]).statistic
    assert (fall / error) ** 2 == pytest.approx(theirs)


@pytest.mark.parametrize(
    ("evidence", "kind"),
    [
        ((0.9, 1, 1, 1, 1), "none"),
        ((0.4, 0, 0, 0, 1), "covariate"),
        ((0.7, 0, 0, 1, 0), "label"),
        ((0.9, 1, 0, 0, 0), "concept"),
        ((0.4, 0, 1, 0, 0), "mixed"),
        ((0.0, 0, 1, 0, 1), "unknown"),
        ((0.9, 1, 1, 0, 1), "unknown"),
        ((0.9, 1), "unknown"),
    ],
)
def test_the_kind_is_named_after_what_stayed(evidence, kind):
    assert kind_of(Evidence(*evidence)) == kind


def test_equal_rows_are_copies_only_where_nothing_else_explains_them():
    rng = np.random.default_rng(0)
    x, y = rng.standard_normal((600, 3)), rng.integers(2, size=600)
    x[::7, 0], thrice = np.nan, np.arange(600) // 3
    assert copies(x[thrice], y[thrice], IN_TARGET).tolist() == [False, True, True] * 200
    coarse, stuck = rng.integers(5, size=(600, 3)) * 1.0, np.where(y[:, None], x, 0)
    assert not copies(coarse, 1 * (coarse[:, 0] > 2), IN_TARGET).any()
    assert not copies(stuck, y, IN_TARGET).any()
    assert not copies(x[thrice], y, IN_TARGET).any()


def test_one_moved_column_and_one_failing_slice_are_found_among_many_and_no_other():
    rng = np.random.default_rng(0)
    x = rng.standard_normal((600, 200))
    x[IN_TARGET, 7] += 1
    bins = [columns.binned(column, False) for column in x.T]
    assert [one.column for one in columns.moved(bins, IN_TARGET) if one.p < 0.01] == [7]
    correct = rng.random(600) < 0.85
    assert columns.fallen_slices(bins, (), correct, IN_TARGET)[0] == []
    slices, tried = columns.fallen_slices(
        bins, (), correct & ~(IN_TARGET & (x[:, 3] > 1)), IN_TARGET
    )
    assert (slices[0].column, slices[0].last) == (3, columns.BINS - 1)
    assert tried > 2000
