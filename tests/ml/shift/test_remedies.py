import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix

from shiftlab.ml.shift import remedies
from shiftlab.ml.shift.classifier import fit


def clouds(shares, size=600, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.choice(len(shares), size, p=shares)
    return (2 * np.eye(3)[y] + rng.standard_normal((size, 3))).astype(np.float32), y


@pytest.mark.parametrize("shares", [(0.3, 0.7), (0.2, 0.3, 0.5)])
def test_the_weighted_regression_is_scikit_learns(shares):
    X, y = clouds(shares, 200)
    weights = np.random.default_rng(1).exponential(size=len(y))
    weights /= weights.mean()
    theirs = LogisticRegression(tol=1e-8).fit(X, y, weights).predict_proba(X)
    assert fit(X, y, len(shares), weights).probabilities(X) == pytest.approx(theirs, abs=2e-3)


def test_a_class_that_training_never_saw_is_never_said():
    X, y = clouds((0.5, 0, 0.5))
    assert set(fit(X, y, 4).predict(X)) == {0, 2}
    assert set(fit(X, 0 * y + 1, 2).predict(X)) == {1}


def test_importance_weights_follow_the_true_ratio_of_two_normals():
    rng, in_target = np.random.default_rng(0), np.arange(4000) >= 2000
    X = (rng.standard_normal(4000) + in_target)[:, None].astype(np.float32)
    weights = remedies.importance_weights(X, in_target, rng)[~in_target]
    assert np.abs(np.log(weights) - (X[~in_target, 0] - 0.5)).mean() < 0.15
    assert remedies.effective_sample_size(weights) == pytest.approx(2000 / np.e, rel=0.25)


def test_em_finds_the_shares_of_greatest_likelihood():
    model = fit(*clouds((0.6, 0.4)), 2)
    p, before = model.probabilities(clouds((0.1, 0.9), seed=1)[0]), np.array([0.6, 0.4])
    best = minimize_scalar(lambda q: -np.log(p @ ([1 - q, q] / before)).sum(), bounds=(0, 1))
    assert remedies.em_shares(p, before)[1] == pytest.approx(best.x, abs=1e-4)


def test_the_confusion_estimate_solves_liptons_equations():
    (X, y), (target, _) = clouds((0.4, 0.3, 0.3)), clouds((0.1, 0.2, 0.7), seed=1)
    said, said_target = map(fit(X, y, 3).predict, (X, target))
    joint = confusion_matrix(y, said, normalize="all").T
    ratio = np.linalg.solve(joint, np.bincount(said_target) / len(target))
    theirs = ratio * np.bincount(y) / len(y)
    assert remedies.confusion_shares(said, y, said_target, 3) == pytest.approx(theirs)


@pytest.mark.parametrize("method", ["em", "confusion"])
def test_both_methods_recover_the_targets_shares(method):
    (X, y), (target, _) = clouds((0.4, 0.3, 0.3), 2000), clouds((0.1, 0.2, 0.7), 2000, seed=1)
    _, shares = remedies.with_target_shares(X, y, 3, target, method, np.random.default_rng(0))
    assert shares == pytest.approx([0.1, 0.2, 0.7], abs=0.04)


def test_a_few_labels_overturn_a_flipped_rule():
    X, y = clouds((0.5, 0.5))
    mended = remedies.with_target_labels(fit(X, y, 2), X[:20], 1 - y[:20])
    assert (mended.predict(X) == 1 - y).mean() > 0.85
