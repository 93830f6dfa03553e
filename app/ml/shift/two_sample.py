"""Classical tests of whether two samples differ."""

from math import erfc, exp, lgamma, log, sqrt

import numpy as np
from numpy.typing import NDArray

from ..arrays import Array, Labels

FEWEST_EXPECTED = 5


def normal_tail(z: float) -> float:
    """P(Z > z) for a standard normal Z."""
    return erfc(z / sqrt(2)) / 2


def g_test(counts: Labels) -> float:
    """The likelihood ratio's p-value for whether the two rows of `counts` (2, K) have equal shares.

    Its chi-squared law fails for cells that expect few rows, so those are merged, or else left out.
    """
    fewest = FEWEST_EXPECTED * counts.sum() / counts.sum(axis=1).min()
    is_rare = counts.sum(axis=0) < fewest
    counts = np.column_stack([counts[:, ~is_rare], counts[:, is_rare].sum(axis=1)])
    counts = counts[:, counts.sum(axis=0) >= fewest]
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / max(counts.sum(), 1)
    seen, freedom = counts > 0, counts.shape[1] - 1
    half = float((counts[seen] * np.log(counts[seen] / expected[seen])).sum())
    if half < 1e-12:
        return 1.0
    # The tail is a finite sum, which starts from the normal's when the freedom is odd.
    powers = np.arange(freedom / 2 - 1, -0.25, -1)
    start = erfc(sqrt(half)) if freedom % 2 else 0.0
    return start + sum(exp(k * log(half) - half - lgamma(k + 1)) for k in powers)


def rank_sum(score: Array, in_target: NDArray[np.bool_], strata: Labels) -> float:
    """Wilcoxon's z for whether the target's rows score higher, within each stratum."""
    surplus = variance = 0.0
    for stratum in np.unique(strata):
        s = in_target[strata == stratum]
        _, place, ties = np.unique(
            score[strata == stratum], return_inverse=True, return_counts=True
        )
        rank = (np.cumsum(ties) - ties / 2)[place] / len(s) - 0.5
        surplus += rank[s].sum()
        variance += s.var() * len(s) / max(len(s) - 1, 1) * (rank**2).sum()
    return surplus / sqrt(variance) if variance > 1e-12 else 0.0


def fall_in_share(hits: Array, rows: Array) -> tuple[Array, Array]:
    """How far hits / rows falls from [0] to [1], and the standard error if it truly does not.

    Half a row is taken off each side (Yates), since the counts are whole numbers.
    """
    pooled, inverse = hits.sum(axis=0) / rows.sum(axis=0), (1 / rows).sum(axis=0)
    fall = hits[0] / rows[0] - hits[1] / rows[1] - inverse / 2
    return fall, np.sqrt(pooled * (1 - pooled) * inverse)
