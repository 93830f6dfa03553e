"""The logistic regression that every test and remedy here is made of."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array, Labels, Matrix
from ..linear import L2_PENALTY, logistic_regression
from ..losses import softmax
from ..newton import CONVERGED

NEVER = -30.0  # This is the logit of a class that training never saw.
LANDMARKS = 40
NARROW = 64  # With at most this many inputs, it is quicker to write the Hessian out.
MOST_STEPS = 100


class Linear(NamedTuple):
    """z = X W + b, with W (D, C) and b (C,)."""

    W: Array
    b: Array

    def logits(self, X: Matrix) -> Array:
        return np.asarray(X @ self.W + self.b)

    def probabilities(self, X: Matrix) -> Array:
        return softmax(self.logits(X).astype(float))

    def predict(self, X: Matrix) -> Labels:
        return np.asarray(self.logits(X).argmax(axis=1))

    def then(self, other: "Linear") -> "Linear":
        """The model that applies `other` to this one's logits."""
        return Linear(self.W @ other.W, self.b @ other.W + other.b)


def fit(X: Matrix, y: Labels, classes: int, sample_weight: Array | None = None) -> Linear:
    """Minimise Σ weight · cross-entropy + |W|² / 2, with weights whose mean is 1."""
    seen, y = np.unique(y, return_inverse=True)
    W, b = np.zeros((X.shape[1], classes), np.float32), np.full(classes, NEVER, np.float32)
    b[seen] = 0
    weight = np.ones(len(y)) if sample_weight is None else sample_weight
    if len(seen) == 2 and isinstance(X, np.ndarray) and X.shape[1] <= NARROW:
        theta = _irls(X, y, weight / weight.mean())
        W[:, seen[1]], b[seen[1]] = theta[:-1], theta[-1]
    elif len(seen) > 1:
        # `logistic_regression` has a fixed penalty. Scaling X turns it into the one above.
        scale = np.float32(np.sqrt(2 * L2_PENALTY * len(y)))
        net = logistic_regression(X * scale, y, weight.astype(np.float32))
        W[:, seen], b[seen] = net.W[0] * scale, net.b[0]
    return Linear(W, b)


def _irls(X: Array, y: Labels, weight: Array) -> Array:
    """Newton's method for two classes, θ ← θ − H⁻¹ ∇. Here theta is class 1's W and then its b."""
    A = np.column_stack([X, np.ones(len(X))])
    penalty = np.append(np.ones(X.shape[1]), 1e-9)
    theta, step, least = np.zeros(A.shape[1]), np.zeros(A.shape[1]), np.inf
    for _ in range(MOST_STEPS):
        z = A @ theta
        loss = weight @ (np.logaddexp(0, z) - y * z) + penalty @ theta**2 / 2
        if loss > least:  # The step went too far, so half of it is taken back.
            step = step / 2
            theta = theta + step
            continue
        p = (1 + np.tanh(z / 2)) / 2
        gradient = (weight * (p - y)) @ A + penalty * theta
        hessian = (A.T * (weight * p * (1 - p))) @ A + np.diag(penalty)
        step, least = np.linalg.solve(hessian, gradient), loss
        theta = theta - step
        if gradient @ step < CONVERGED * len(y):
            break
    return theta


def deal(strata: Labels, folds: int, rng: np.random.Generator) -> Labels:
    """A random fold for each row, with every stratum spread evenly over the folds."""
    fold = np.empty(len(strata), int)
    fold[np.lexsort((rng.random(len(strata)), strata))] = np.arange(len(strata)) % folds
    return fold


def held_out_logits(X: Matrix, y: Labels, classes: int, fold: Labels) -> Array:
    """Each row's logits (N, C), from a model that was trained on the other folds."""
    z = np.empty((len(y), classes), np.float32)
    for k in np.unique(fold):
        z[fold == k] = fit(X[fold != k], y[fold != k], classes).logits(X[fold == k])
    return z


def calibrated(z: Array, y: Labels) -> Array:
    """Platt's scaling: a second regression turns held-out logits into honest probabilities."""
    return fit(z, y, z.shape[1]).probabilities(z)


def bent(X: Matrix, rng: np.random.Generator) -> Matrix:
    """X with a bump exp(−|x − landmark|² / width) around each of some random rows.

    A linear model of these can follow a curve. Counts of words are wide enough as they are.
    """
    if not isinstance(X, np.ndarray):
        return X
    landmarks = X[rng.permutation(len(X))[:LANDMARKS]]
    squared = (X**2).sum(axis=1)[:, None] - 2 * X @ landmarks.T + (landmarks**2).sum(axis=1)
    bumps = np.exp(-squared / (0.5 * squared.mean() + 1e-6))
    return np.hstack([X, 2 * (bumps - bumps.mean(axis=0))])
