"""The chance that each label of any table is wrong, with no clean rows to learn from.

Two judges score every row without having seen it: a logistic regression, and the row's nearest
neighbours. They then judge again, having learnt only from the rows that they believed.
"""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from .arrays import Array, Labels, Matrix
from .losses import log_softmax, one_hot, softmax
from .shift.classifier import deal, fit

FOLDS, NEIGHBOURS = 5, 7
# The judges learn from at most this many rows, so that the cost grows no faster than the table.
MOST_LEARNT, MOST_NEIGHBOURS, MOST_WEIGHED = 10_000, 3000, 3000
TRUST = (0, 0.25, 0.5, 0.75, 1, 1.5, 2, 3)
NOISE = np.geomspace(0.005, 0.45, 20)


def judgement(X: Matrix, y: Labels, classes: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """P(true class | x), and P(true class | x, given label). Both are (N, C)."""
    believed = np.ones(len(y), bool)
    for _round in range(2):
        scores = _judged(X, y, classes, believed, rng)
        some = rng.permutation(len(y))[:MOST_WEIGHED]
        trust, noise = _likeliest(scores[:, some], y[some])
        blind = softmax(np.tensordot(trust, scores, 1))
        p = with_given_label(blind, y, noise)
        # Judges can learn a mistake that is made again and again, so any doubt bars a row.
        believed = blind.argmax(axis=1) == y
    return blind, p


def with_given_label(p: Array, y: Labels, noise: float) -> Array:
    """Bayes' rule, if a share `noise` of labels was moved to some other class at random."""
    joint = p * np.where(one_hot(y, p.shape[1]), 1 - noise, noise / (p.shape[1] - 1))
    return np.asarray(joint / joint.sum(axis=1, keepdims=True))


def _judged(
    X: Matrix, y: Labels, classes: int, believed: NDArray[np.bool_], rng: np.random.Generator
) -> Array:
    """Each judge's log-probabilities for each row, (judges, N, C). Texts have no neighbours."""
    fold, is_dense = deal(y, FOLDS, rng), isinstance(X, np.ndarray)
    scores = np.zeros((1 + is_dense, len(y), classes))
    for k in range(FOLDS):
        train = rng.permutation(np.flatnonzero((fold != k) & believed))[:MOST_LEARNT]
        train = train if len(train) else np.flatnonzero(fold != k)
        test, near = np.flatnonzero(fold == k), train[:MOST_NEIGHBOURS]
        scores[0, test] = log_softmax(fit(X[train], y[train], classes).logits(X[test]))
        for some in np.array_split(test, len(test) // 1000 + 1) if is_dense else ():
            distance = (X[near] ** 2).sum(axis=1) - 2 * X[some] @ X[near].T
            count = min(NEIGHBOURS, len(near))
            nearest = near[np.argpartition(distance, count - 1, axis=1)[:, :count]]
            scores[1, some] = np.log((y[nearest, None] == np.arange(classes)).sum(axis=1) + 0.5)
    return scores


def _likeliest(scores: Array, y: Labels) -> tuple[tuple[float, ...], float]:
    """The trust in each judge, and the share of noise, under which the labels are likeliest."""
    found = []
    for trust in product(TRUST, repeat=len(scores)):
        p = softmax(np.tensordot(trust, scores, 1))[np.arange(len(y)), y, None]
        likelihood = np.log((1 - NOISE) * p + NOISE * (1 - p) / (scores.shape[2] - 1)).sum(axis=0)
        found.append((likelihood.max(), trust, float(NOISE[likelihood.argmax()])))
    return max(found)[1:]
