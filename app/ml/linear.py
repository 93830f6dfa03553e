"""Three linear classifiers for counts of words. Each is a `Network` with a single layer.

X (N, D) holds counts, dense or sparse. y (N,) holds the classes 0 to C − 1, each at least once.
`sample_weight` (N,) says how often each row occurs, so that equal rows are worked on only once.
"""

import numpy as np

from . import newton
from .arrays import Array, Labels, Matrix
from .losses import cross_entropy_gradient, gradient_of_mean, one_hot, softmax
from .network import Network

L2_PENALTY = 0.0005


def _weighted_one_hot(y: Labels, sample_weight: Array) -> Array:
    return one_hot(y, y.max() + 1) * sample_weight[:, None]


def naive_bayes(X: Matrix, y: Labels, sample_weight: Array) -> Network:
    """Class c scores log p(c) + Σ count(word) log p(word | c), with one added to every count."""
    members = _weighted_one_hot(y, sample_weight)
    counts = X.T @ members + 1
    log_likelihood = np.log(counts / counts.sum(axis=0))
    log_prior = np.log(members.sum(axis=0) / sample_weight.sum())
    return Network.from_layers([log_likelihood], [log_prior])


def centroid(X: Matrix, y: Labels, sample_weight: Array) -> Network:
    """A class scores the cosine between x and its mean, times |x|, which all classes share."""
    sums = X.T @ _weighted_one_hot(y, sample_weight)
    lengths = np.linalg.norm(sums, axis=0)
    return Network.from_layers([sums / np.maximum(lengths, 1)], [np.zeros_like(lengths)])


def logistic_regression(X: Matrix, y: Labels, sample_weight: Array) -> Network:
    """Minimise mean cross-entropy + L2_PENALTY · |W|² by Newton's method.

    Here theta is W with b as its last row. Two classes need only one column of it, so the first
    class's logit is then fixed at zero.
    """
    Y, X_transposed = one_hot(y, y.max() + 1), X.T
    sample_weight = sample_weight / sample_weight.sum()
    fixed = int(Y.shape[1] == 2)

    def logits(theta: Array) -> Array:
        return np.asfortranarray(X @ theta[:-1] + theta[-1])

    def chain_rule(d_logits: Array, theta: Array) -> Array:
        """From each row's gradient for its logits to the gradient for theta, with the penalty's."""
        d_logits = gradient_of_mean(d_logits, sample_weight)
        d_W = X_transposed @ d_logits + 2 * L2_PENALTY * theta[:-1]
        return np.concatenate([d_W, d_logits.sum(axis=0)[None]])

    def expand(theta: Array) -> newton.Expansion:
        z = np.zeros_like(Y)
        z[:, fixed:] = logits(theta)
        p = softmax(z)
        loss = -np.log((p * Y).sum(axis=1) + 1e-30) @ sample_weight
        penalty = L2_PENALTY * np.vdot(theta[:-1], theta[:-1])
        p = p[:, fixed:]

        def gradient() -> Array:
            return chain_rule(cross_entropy_gradient(p, Y[:, fixed:]), theta)

        def hessian_vector_product(v: Array) -> Array:
            """For one row's logits, the Hessian of cross-entropy is diag(p) − p pᵀ."""
            scaled = p * logits(v)
            return chain_rule(scaled - p * scaled.sum(axis=1, keepdims=True), v)

        return newton.Expansion(float(loss + penalty), gradient, hessian_vector_product)

    theta = newton.minimise(expand, np.zeros((X.shape[1] + 1, Y.shape[1] - fixed), np.float32))
    theta = np.pad(theta, [(0, 0), (fixed, 0)])
    return Network.from_layers([theta[:-1]], [theta[-1]])
