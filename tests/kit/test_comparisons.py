import numpy as np
import pytest
from scipy import stats

from shiftlab.kit.comparisons import Comparison, compare, samples_differ
from shiftlab.kit.trial import by_fold

RUNS = 600
# With a true rate of 5%, this many false claims or fewer turn up 99 times in 100.
ALLOWED = stats.binom.ppf(0.99, RUNS, 0.05)


def column(*values):
    return np.array(values)[:, None]


def test_one_comparison_is_the_paired_t_test():
    values = [0.03, 0.05, 0.02, 0.06]
    [found] = compare({"only": column(*values)}).values()
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert (found.mean - found.margin, found.mean + found.margin) == pytest.approx(expected)


@pytest.mark.parametrize("spreads", [[1] * 4, [1] * 10, [3, 1, 1, 1], [3, 2, 1, 1, 0.5]])
def test_the_best_of_a_family_is_falsely_an_effect_at_most_once_in_twenty(spreads):
    rng, false = np.random.default_rng(0), 0
    for _ in range(RUNS):
        reference = rng.normal(0, 0.05, (3, 1))
        family = {k: rng.normal(0, 0.05 * s, (3, 1)) - reference for k, s in enumerate(spreads)}
        false += any(one.sign for one in compare(family).values())
    assert false <= ALLOWED


def test_many_repeats_on_one_table_do_not_make_its_luck_an_effect():
    """Two models are equally good, but each text of a table happens to suit one of them."""
    rng, missed, naively = np.random.default_rng(0), 0, 0
    for _ in range(RUNS):
        suits = rng.uniform(0.3, 1, (2, 400))
        repeats = []
        for _ in range(10):
            rows = rng.permutation(400)[:200]
            ours, theirs = rng.random((2, 200)) < suits[:, rows]
            repeats.append(np.subtract(by_fold(ours, rows), by_fold(theirs, rows)))
        found = compare({"one": np.array(repeats)})["one"].estimate
        missed += not found.low <= 0 <= found.high
        naively += stats.ttest_1samp(np.mean(repeats, axis=1), 0).pvalue < 0.05
    assert missed <= ALLOWED < naively


def test_folds_average_to_the_accuracy_even_when_most_are_empty():
    assert np.mean(by_fold(np.array([True, False, True]), [0, 1, 21])) == pytest.approx(
        2 / 3, abs=1e-4
    )


@pytest.mark.parametrize(("difference", "sign"), [(0.0, 0), (0.06, 0), (0.3, 1), (-0.3, -1)])
def test_one_repeat_shows_only_a_large_difference(difference, sign):
    [found] = compare({"only": column(difference)}).values()
    assert (found.sign, found.verdict) == (sign, "effect" if sign else "unclear")


@pytest.mark.parametrize(
    ("mean", "margin", "verdict"),
    [
        (0.05, 0.04, "effect"),
        (0.11, 0.14, "unclear"),
        (0.004, 0.01, "none"),
        (0.005, 0.001, "none"),
    ],
)
def test_no_difference_is_claimed_only_where_a_difference_that_matters_is_ruled_out(
    mean, margin, verdict
):
    assert Comparison(mean, margin).verdict == verdict


def test_samples_differ_only_if_their_features_do():
    rng, in_first = np.random.default_rng(0), np.arange(400) < 200
    alike = (rng.random((400, 50)) < 0.1).astype(np.float32)
    unlike = alike.copy()
    unlike[:200, :5] = rng.random((200, 5)) < 0.3
    assert [samples_differ(counts, in_first, rng) for counts in (alike, unlike)] == [False, True]


@pytest.mark.parametrize("mean", [-0.018, 0.018])
def test_an_unclear_difference_is_never_drawn_clear_of_zero(mean):
    small = Comparison(mean, 0.01, least=0.02)
    assert small.verdict == "unclear"
    assert sorted([abs(small.estimate.low), abs(small.estimate.high)]) == pytest.approx([0, 0.028])
