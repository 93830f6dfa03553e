"""How much of the OpenCLIP models' robustness goes with their data, and with their architecture."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...kit.comparisons import Comparison
from ...kit.intervals import margin_of_error
from ...ml.line_fit import Vector

SMALLEST_LEAD = 0.05  # A smaller difference of two shares of variance is no news.


@dataclass(frozen=True)
class Explained:
    """The share of variance that each grouping explains, and the first's `lead` over the second."""

    first: float
    second: float
    lead: Comparison


def _residual_variance(columns: Vector, y: Vector) -> float:
    weights, _, rank, _ = np.linalg.lstsq(columns, y)
    return float(np.square(y - columns @ weights).sum() / (len(y) - rank))


def share_explained(x: Vector, y: Vector, groups: NDArray[np.intp]) -> float:
    """How much of the scatter about one line goes once each group has a height of its own.

    This is the adjusted partial R² of an analysis of covariance. It compares models at equal `x`,
    and gives a grouping no credit for merely having more groups.
    """
    together = np.column_stack([x, np.ones(len(x))])
    apart = np.column_stack([x, groups[:, None] == np.unique(groups)])
    return 1 - _residual_variance(apart, y) / _residual_variance(together, y)


def explained(x: Vector, y: Vector, first: Sequence[str], second: Sequence[str]) -> Explained:
    """Models that agree in both groupings are near relatives, which the jackknife drops as one."""
    a, b = (np.unique(names, return_inverse=True)[1] for names in (first, second))
    relatives = a * len(x) + b
    leads = [
        share_explained(x[kept], y[kept], a[kept]) - share_explained(x[kept], y[kept], b[kept])
        for kept in np.unique(relatives)[:, None] != relatives
    ]
    freedom = len(leads) - 1
    margin = margin_of_error(freedom * float(np.var(leads)), freedom)
    shares = share_explained(x, y, a), share_explained(x, y, b)
    return Explained(*shares, Comparison(shares[0] - shares[1], margin, SMALLEST_LEAD))
