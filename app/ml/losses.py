"""Softmax, cross-entropy and its gradient.

For N examples and C classes, z (N, C) holds the logits, p (N, C) their softmax, y (N,) the labels
and Y (N, C) the labels in one-hot form.
"""

import numpy as np
from numpy.typing import DTypeLike

from .arrays import Array, Labels, column_major
from .primitives import primitive


def one_hot(y: Labels, classes: int, dtype: DTypeLike = np.float32) -> Array:
    """Y[i, c] is 1 where y[i] = c, and 0 elsewhere."""
    Y: Array = np.equal(np.arange(classes)[:, None], y).T.astype(dtype)
    return Y


def _minus_row_maximum(z: Array) -> Array:
    """Subtracting one number from a row leaves its softmax as it is, and keeps exp finite."""
    z = column_major(z)
    shifted: Array = z - z.max(axis=1, keepdims=True)
    return shifted


@primitive
def softmax(z: Array) -> Array:
    p = np.exp(_minus_row_maximum(z))
    p /= p.sum(axis=1, keepdims=True)
    return p


def log_softmax(z: Array) -> Array:
    shifted = _minus_row_maximum(z)
    log_p: Array = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    return log_p


def cross_entropy(z: Array, y: Labels) -> Array:
    """Each example's loss, −log p[y], (N,)."""
    return -log_softmax(z)[np.arange(len(y)), y]


def cross_entropy_gradient(p: Array, Y: Array) -> Array:
    """The gradient of each example's cross-entropy for its logits, (N, C).

    Y may also hold probabilities. This is then the gradient of KL(Y ‖ p) as well.
    """
    return p - Y


def gradient_of_mean(d_logits: Array, sample_weight: Array | None = None) -> Array:
    """Turn the gradients of N separate losses into the gradient of their mean.

    With `sample_weight` (N,), which must sum to 1, the mean is a weighted one.
    """
    if sample_weight is None:
        return d_logits / len(d_logits)
    return d_logits * sample_weight[:, None]


def accuracy(z: Array, y: Labels) -> float:
    return float(np.mean(z.argmax(axis=1) == y))
