import numpy as np
import pytest
from sklearn.feature_selection import f_classif
from sklearn.naive_bayes import CategoricalNB

from shiftlab.ml.debiasing.bias_only import fit_table, fit_weak, misread


def test_the_table_is_scikit_learns_add_one_estimate():
    keys, y = np.random.default_rng(0).integers([4, 3], size=(50, 2)).T
    # With the roles swapped, naive Bayes estimates p(class | key).
    expected = np.exp(CategoricalNB(alpha=1).fit(y[:, None], keys).feature_log_prob_[0])
    np.testing.assert_allclose(fit_table(keys, y, (4, 3)), expected, rtol=1e-6)


def test_smoothing_is_added_to_each_probability_and_an_unseen_key_says_nothing():
    table = fit_table(np.zeros(7, int), np.zeros(7, int), (2, 3), smoothing=0.1)
    np.testing.assert_allclose(table, [np.array([0.9, 0.2, 0.2]) / 1.3, [1 / 3] * 3], rtol=1e-6)


def test_the_table_is_frozen():
    table = fit_table(np.array([0]), np.array([0]), (1, 3))
    with pytest.raises(ValueError, match="read-only"):
        table[0, 0] = 1


@pytest.mark.parametrize("rho", [0, 0.1, 1])
def test_a_misread_key_is_redrawn_from_all_keys(rho):
    read = misread(np.zeros(40_000, int), 4, rho, np.random.default_rng(0))
    shares = np.bincount(read, minlength=4) / len(read)
    assert shares == pytest.approx([1 - 0.75 * rho, *[rho / 4] * 3], abs=0.006)


def test_the_weak_model_uses_only_the_inputs_that_scikit_learn_ranks_first():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=500)
    x = (rng.normal(size=(500, 8)) + y[:, None] * rng.permutation(8) / 4) * np.arange(1, 9)
    theta = fit_weak(x.astype(np.float32), y, 2, most=3)
    assert set(np.flatnonzero(theta[:-1].any(axis=1))) == set(np.argsort(f_classif(x, y)[0])[-3:])
    assert np.mean((x @ theta[:-1] + theta[-1]).argmax(axis=1) == y) > 0.85


def test_the_weak_model_keeps_a_class_that_it_never_met_possible():
    theta = fit_weak(np.eye(4, dtype=np.float32), np.array([0, 0, 2, 2]), 4, most=9)
    assert theta.shape == (5, 4)
    assert np.isfinite(theta).all()
