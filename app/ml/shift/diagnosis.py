"""Which of P(x), P(y), P(x|y) and P(y|x) differ between two sources, and what that is called.

Models learn where to look from one half of the rows, and a test looks there in the other half.
Then the halves swap. The mean of their two z-scores varies no more than one of them does.
"""

from statistics import fmean
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Labels, Matrix
from ..losses import one_hot
from .classifier import bent, calibrated, deal, fit, held_out_logits
from .two_sample import g_test, normal_tail, rank_sum

Kind = Literal["none", "covariate", "label", "concept", "mixed", "unknown"]

LEVEL = 0.01  # Four tests at this level raise a false alarm at most 4% of the time.
NO_OVERLAP = 0.03  # Below this, too few inputs occur in both sources to compare their rules.


class Evidence(NamedTuple):
    """A p-value for each distribution, or None where the target has no labels.

    overlap: the mass that both P(x) share, which is twice the error of telling them apart.
    """

    overlap: float
    x: float
    y: float | None = None
    x_given_y: float | None = None
    y_given_x: float | None = None


def examine(
    X: Matrix, y: Labels | None, in_target: NDArray[np.bool_], rng: np.random.Generator
) -> Evidence:
    X, s = bent(X, rng), in_target.astype(int)
    half = deal(s if y is None else 2 * y + s, 2, rng)
    z = held_out_logits(X, s, 2, half)
    score = z[:, 1] - z[:, 0]
    p_x = normal_tail(fmean([rank_sum(score[h], in_target[h], 0 * s[h]) for h in _both(half)]))
    p_target = calibrated(z, s)[:, 1]
    called = p_target > s.mean()
    overlap = min(1.0, float(called[~in_target].mean() + (~called[in_target]).mean()))
    if y is None:
        return Evidence(overlap, p_x)
    classes = int(y.max()) + 1
    counts = np.stack([np.bincount(y[s == side], minlength=classes) for side in (0, 1)])
    return Evidence(
        overlap,
        p_x,
        g_test(counts),
        normal_tail(fmean([_within_classes(X, y, in_target, h) for h in _both(half)])),
        normal_tail(_between_rules(X, y, s, s - p_target, half)),
    )


def _both(half: Labels) -> list[NDArray[np.bool_]]:
    return [half == 0, half == 1]


def _within_classes(
    X: Matrix, y: Labels, in_target: NDArray[np.bool_], held_out: NDArray[np.bool_]
) -> float:
    """P(x|y): can the sources be told apart among the rows of one class?"""
    score = np.zeros(len(y))
    for c in np.unique(y[~held_out]):
        train, test = ~held_out & (y == c), held_out & (y == c)
        score[test] = fit(X[train], in_target[train].astype(int), 2).logits(X[test]) @ [-1, 1]
    return rank_sum(score[held_out], in_target[held_out], y[held_out])


def _between_rules(
    X: Matrix, y: Labels, s: Labels, s_residual: NDArray[np.float64], half: Labels
) -> float:
    """P(y|x): once x is known, does the source say anything more about the label?

    If not, what x leaves unexplained of the label is uncorrelated with what it leaves unexplained
    of the source (Shah and Peters). Each product is weighted by how the two sources' own rules
    differ at that x, so that changes in opposite directions do not cancel.
    """
    classes, z_scores = int(y.max()) + 1, []
    y_residual = one_hot(y, classes) - calibrated(held_out_logits(X, y, classes, half), y)
    for test in _both(half):
        source, target = (
            fit(X[rows], y[rows], classes).probabilities(X[test])
            for rows in (~test & (s == 0), ~test & (s == 1))
        )
        products = s_residual[test] * (y_residual[test] * (target - source)).sum(axis=1)
        z_scores.append(products.sum() / np.sqrt((products**2).sum() + 1e-12))
    return fmean(z_scores)


def kind_of(evidence: Evidence) -> Kind:
    """A pure kind leaves one distribution as it was: P(x|y), P(y|x) or P(x)."""
    if evidence.y is None:
        return "unknown"
    x, y, x_given_y, y_given_x = (p is not None and p < LEVEL for p in evidence[1:])
    if not (x or y or x_given_y or y_given_x):
        return "none"
    if y and not x_given_y:
        return "label"
    if x and y_given_x:
        return "mixed"
    if x and evidence.overlap >= NO_OVERLAP:
        return "covariate"
    return "concept" if y_given_x else "unknown"
