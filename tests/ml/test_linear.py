import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import NearestCentroid

from shiftlab.ml import linear as ours
from shiftlab.ml.losses import softmax
from shiftlab.ml.text import Product
from tests.ml.word_counts import both_layouts, logits, problem

two_or_more = pytest.mark.parametrize("classes", [2, 5])


def written_out(X, y, sample_weight):
    return np.repeat(X, sample_weight.astype(int), 0).astype(float), np.repeat(
        y, sample_weight.astype(int)
    )


def their_regression(X, y):
    return LogisticRegression(C=1 / (2 * 0.0005 * len(y)), tol=1e-10, max_iter=5000).fit(X, y)


@both_layouts
@two_or_more
@pytest.mark.parametrize("n", [8, 300])
def test_logistic_regression_converges_to_scikit_learns(layout, classes, n):
    X, y, sample_weight = problem(classes, n)
    model, unseen = ours.logistic_regression(layout(X), y, sample_weight), problem(classes, 99)[0]
    expected = their_regression(*written_out(X, y, sample_weight)).predict_proba(unseen)
    assert softmax(logits(model, unseen)) == pytest.approx(expected, abs=0.003)


def test_logistic_regression_converges_on_huge_counts():
    X, y, sample_weight = problem(2)
    X[:5] *= 2000
    expected = their_regression(*written_out(X, y, sample_weight)).predict_proba(X)
    with np.errstate(under="ignore"):
        got = softmax(logits(ours.logistic_regression(X, y, sample_weight), X))
    assert got[5:] == pytest.approx(expected[5:], abs=0.01)


def test_a_product_trains_like_the_matrix_that_it_stands_for():
    X, y, sample_weight = problem(2)
    spelling = np.random.default_rng(1).poisson(0.1, (40, 70)).astype(np.float32)
    model = ours.logistic_regression(Product(csr_array(X), spelling), y, sample_weight)
    expected = their_regression(*written_out(X @ spelling, y, sample_weight)).predict_proba(
        X @ spelling
    )
    assert softmax(logits(model, X @ spelling)) == pytest.approx(expected, abs=0.003)


@both_layouts
@two_or_more
def test_naive_bayes_matches_scikit_learns(layout, classes):
    X, y, sample_weight = problem(classes)
    expected = (
        MultinomialNB(alpha=1).fit(*written_out(X, y, sample_weight)).predict_joint_log_proba(X)
    )
    assert logits(ours.naive_bayes(layout(X), y, sample_weight), X) == pytest.approx(
        expected, rel=1e-5
    )


@both_layouts
@two_or_more
def test_centroid_scores_are_cosines_to_scikit_learns_centroids(layout, classes):
    X, y, sample_weight = problem(classes)
    expected = cosine_similarity(
        X, NearestCentroid().fit(*written_out(X, y, sample_weight)).centroids_
    )
    scores = logits(ours.centroid(layout(X), y, sample_weight), X)
    assert scores / np.linalg.norm(X, axis=1)[:, None] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("fit", [ours.logistic_regression, ours.naive_bayes, ours.centroid])
@pytest.mark.parametrize(("width", "y"), [(3, [0, 0]), (0, [0, 1])])
def test_one_class_or_no_vocabulary_gives_finite_scores(fit, width, y):
    X = np.ones((2, width), "f4")
    scores = logits(fit(X, np.array(y), np.ones(2, "f4")), X)
    assert scores.shape == (2, max(y) + 1)
    assert np.isfinite(scores).all()
