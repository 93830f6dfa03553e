import autograd.numpy as anp
import numpy as np
import pytest
from autograd import grad
from autograd.scipy.special import logsumexp
from scipy.special import log_softmax as reference_log_softmax

from shiftlab.ml.losses import (
    accuracy,
    cross_entropy,
    cross_entropy_gradient,
    gradient_of_mean,
    log_softmax,
    one_hot,
    softmax,
)


def test_softmax_survives_huge_logits_and_leaves_them_alone():
    z = np.array([[1e4, 0, -1e4], [1, 2, 3]], np.float32)
    before = z.copy()
    np.testing.assert_allclose(log_softmax(z), reference_log_softmax(z, axis=1), atol=1e-6)
    np.testing.assert_allclose(softmax(z), np.exp(reference_log_softmax(z, axis=1)), atol=1e-6)
    assert cross_entropy(z, np.array([2, 2]))[0] == 2e4
    assert accuracy(z, np.array([2, 2])) == 0.5
    np.testing.assert_array_equal(z, before)


@pytest.mark.parametrize("soft_labels", [False, True])
@pytest.mark.parametrize("weighted", [False, True])
def test_the_gradient_of_mean_cross_entropy_matches_autograd(soft_labels, weighted):
    rng = np.random.default_rng(0)
    z = rng.normal(size=(9, 4))
    Y = rng.dirichlet(np.ones(4), 9) if soft_labels else one_hot(rng.integers(4, size=9), 4)
    sample_weight = rng.dirichlet(np.ones(9)) if weighted else None

    def loss(z):
        each = logsumexp(z, axis=1) - anp.sum(Y * z, axis=1)
        return each @ sample_weight if weighted else anp.mean(each)

    ours = gradient_of_mean(cross_entropy_gradient(softmax(z), Y), sample_weight)
    np.testing.assert_allclose(ours, grad(loss)(z), atol=1e-12)
