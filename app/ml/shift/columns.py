"""A table's columns: as a model's inputs, and as places where two sources differ.

A table x (N, D) has NaN for a gap. A column of categories holds their numbers, the commonest first.
"""

from collections.abc import Collection, Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Array, Labels
from .two_sample import fall_in_share, g_test

BINS = 8
GAP = BINS + 2  # This bin holds the gaps. Up to two more than `BINS` come before it.
MOST_CATEGORIES, MOST_INPUTS = 50, 2000
USUAL_WIDTH = 16
FARTHEST = 8  # A value counts as at most this many standard deviations out.
FEWEST_IN_SLICE = 10
LEVEL = 0.01


def as_inputs(x: Array, categorical: Collection[int], like: NDArray[np.bool_]) -> Array:
    """Numbers are standardised as in the rows `like`, and each category gets an input of its own.

    A gap takes the mean of those rows. A wide table is scaled down, which penalises it more.
    """
    most = int(np.clip((MOST_INPUTS - x.shape[1]) // max(len(categorical), 1), 2, MOST_CATEGORIES))
    blocks = []
    for j, column in enumerate(x.T.astype(float)):
        known = ~np.isnan(column)
        if j in categorical:
            block = 1.0 * (column[:, None] == np.unique(column[known])[:most])
        else:
            block = column[:, None]
        usual = block[like & known] if (like & known).any() else np.zeros((1, block.shape[1]))
        block = np.where(known[:, None], block - usual.mean(axis=0), 0)
        spread = 1 if j in categorical else usual.std() or block.std() or 1
        blocks.append(np.clip(block / spread, -FARTHEST, FARTHEST).astype(np.float32))
    return np.hstack(blocks) / np.float32(np.sqrt(max(1, x.shape[1] / USUAL_WIDTH)))


def binned(column: Array, is_categorical: bool) -> Labels:
    """Numbers go in bins of about equal counts, and a very common one in a bin of its own."""
    known = ~np.isnan(column)
    values, counts = np.unique(column[known], return_counts=True)
    if is_categorical:
        return np.where(known, np.minimum(column, BINS), GAP).astype(int)
    edges = values
    if len(values) > BINS:
        edges = np.quantile(column[known], np.arange(1, BINS) / BINS, method="lower")
        if counts[top := counts.argmax()] > max(0.05 * len(column), 5):
            edges = np.append(edges, values[max(top - 1, 0) : top + 1])
    return np.where(known, np.searchsorted(np.unique(edges), column), GAP)


def tallied(bins: Labels, in_target: NDArray[np.bool_], weights: Array | None = None) -> Labels:
    """The rows of each source in each bin, (2, GAP + 1)."""
    return np.bincount(bins + (GAP + 1) * in_target, weights, 2 * (GAP + 1)).reshape(2, -1)


class Moved(NamedTuple):
    """distance: total variation, the share of rows that would have to change bins."""

    column: int
    distance: float
    shares: Array
    p: float


def moved(bins: Sequence[Labels], in_target: NDArray[np.bool_]) -> list[Moved]:
    """Every column, those that moved most first. Each p-value allows for how many there are."""
    found = []
    for j, column in enumerate(bins):
        counts = tallied(column, in_target)
        shares = counts / counts.sum(axis=1, keepdims=True)
        distance = float(np.abs(shares[0] - shares[1]).sum() / 2)
        found.append(Moved(j, distance, shares, g_test(counts) * len(bins)))
    return sorted(found, key=lambda one: (one.p >= LEVEL, -one.distance))


class Slice(NamedTuple):
    """The rows whose `column` is in the bins `first` to `last`, in the source and the target."""

    column: int
    first: int
    last: int
    rows: list[int]
    accuracy: list[float]


def fallen_slices(
    bins: Sequence[Labels],
    categorical: Collection[int],
    correct: NDArray[np.bool_],
    in_target: NDArray[np.bool_],
) -> tuple[list[Slice], int]:
    """Each column's slice where accuracy most surely fell, worst first, and how many were tried.

    A slice is one category, the gaps, or all numbers up to or above an edge. Bonferroni's
    correction shares the `LEVEL` out among them.
    """
    tried = []
    for j, column in enumerate(bins):
        rows, hits = tallied(column, in_target), tallied(column, in_target, 1.0 * correct)
        used = np.flatnonzero(rows[:, :GAP].any(axis=0)).tolist()
        spans = [(k, k) for k in used]
        if j not in categorical:
            spans = [(used[0], k) for k in used[:-1]] + [(k, used[-1]) for k in used[1:]]
        for first, last in [*spans, (GAP, GAP)]:
            inside = rows[:, first : last + 1].sum(axis=1)
            if inside.min() >= FEWEST_IN_SLICE and inside.sum() < len(column):
                accuracy = hits[:, first : last + 1].sum(axis=1) / inside
                tried.append(Slice(j, first, last, inside.tolist(), accuracy.tolist()))
    if not tried:
        return [], 0
    sizes = np.array([one.rows for one in tried], float).T
    fall, error = fall_in_share(np.array([one.accuracy for one in tried]).T * sizes, sizes)
    at_least = fall - NormalDist().inv_cdf(1 - LEVEL / len(tried)) * error
    worst: dict[int, Slice] = {}
    for place in np.argsort(-at_least)[: (at_least > 0).sum()]:
        worst.setdefault(tried[place].column, tried[place])
    return list(worst.values()), len(tried)
