"""Tests that keep their source's class shares, and the scores that allow for uneven classes.

A change in the shares is itself a shift. A test that evened them out would erase it.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..ml.arrays import Labels

ID_BALANCED, OOD_BALANCED = "id_balanced_accuracy", "ood_balanced_accuracy"


def quotas(counts: Sequence[int] | Labels, size: int) -> Labels:
    """How many of each class make up `size` texts, rounded by the largest remainders."""
    whole, remainders = np.divmod(np.multiply(counts, size), sum(counts))
    whole[np.argsort(-remainders, kind="stable")[: size - whole.sum()]] += 1
    return np.asarray(whole, np.int64)


def stratified_split(rows: Labels, labels: Labels, size: int) -> tuple[Labels, Labels]:
    """Splits shuffled `rows` into `size` that have the class shares of them all, and the rest.

    `labels` is the whole table's. Both parts keep their order, so the rest begins with the classes
    whose quota filled first: shuffle it again before taking its first rows.
    """
    own, taken = labels[rows], np.zeros(len(rows), bool)
    for label, quota in enumerate(quotas(np.bincount(own), min(size, len(rows)))):
        taken[np.flatnonzero(own == label)[:quota]] = True
    return rows[taken], rows[~taken]


def chance(labels: Labels) -> float:
    """The accuracy of always answering with a test's commonest class."""
    return float(np.bincount(labels).max() / len(labels))


def balanced_accuracy(correct: NDArray[np.bool_], labels: Labels) -> float:
    """The mean of the accuracies on each class that the test holds."""
    sizes = np.bincount(labels)
    return float(np.mean(np.bincount(labels, correct)[sizes > 0] / sizes[sizes > 0]))
