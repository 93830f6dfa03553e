"""Rows that were written down more than once. Every test here would count each as new evidence."""

import numpy as np
from numpy.typing import NDArray

from ..arrays import Array, Labels

HARMLESS = 0.02  # So small a share of copies changes no test.
COMMON = 0.05  # A row that fills more of its source than this is a feature of that source.
BY_CHANCE = 0.05
DISAGREEING = 0.1


def copies(x: Array, y: Labels, in_target: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Which rows repeat an earlier one of their source, label included.

    There are none in a table whose rows can well be equal without being copies: one whose columns
    take so few values that rows meet by chance, or whose equal rows often differ in their labels.
    """
    none = np.zeros(len(y), bool)
    cells = np.ascontiguousarray(np.where(np.isnan(x), np.inf, x + 0.0))
    whole_rows = cells.view(f"V{cells.itemsize * cells.shape[1]}").ravel()
    _, distinct, same = np.unique(whole_rows, return_index=True, return_inverse=True)
    key = 2 * (same * (y.max() + 2) + y + 1) + in_target
    _, first, group, sizes = np.unique(
        key, return_index=True, return_inverse=True, return_counts=True
    )
    is_common = sizes[group] > COMMON * np.where(in_target, in_target.sum(), (~in_target).sum())
    found: NDArray[np.bool_] = (first[group] != np.arange(len(y))) & ~is_common
    if found.mean() <= HARMLESS:
        return none
    shares = (np.unique(c, return_counts=True)[1] / len(c) for c in cells[distinct].T)
    twins_by_chance = len(distinct) * np.prod([(share**2).sum() for share in shares])
    # Labels are compared within a source, since the rule may differ between the two.
    place = 2 * same + in_target
    disagree = np.bincount(place[first])[place[found]] > 1
    return none if twins_by_chance > BY_CHANCE or disagree.mean() > DISAGREEING else found
