"""Whether a difference is real, allowing for every kind of luck behind it.

Three things are left to chance: each repeat's draw of data and weights, which rows a finite table
happens to hold, and which of several comparisons happens to come out largest. The method and its
measured error rates are in docs/explore/findings.md.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from math import inf
from statistics import fmean
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from .intervals import Estimate, margin_of_error, sample_variance, welch

Key = TypeVar("Key")
Verdict = Literal["effect", "none", "unclear", "note"]
# Paired differences, with a row for each repeat. There is a column for each fold of the table that
# the repeats share, or one column where every repeat draws fresh data.
Differences = NDArray[np.float64]

SMALLEST_EFFECT = 0.01  # A smaller difference of accuracies is never called an effect.
NEGLIGIBLE = 0.02  # An interval within this of zero rules out any difference that matters.
# One or two repeats cannot show their own spread, so it is taken to be at least this.
FEWEST_REPEATS, ASSUMED_SPREAD = 3, 0.05


@dataclass(frozen=True)
class Comparison:
    """A mean difference. The true one lies within `margin` of it.

    least: the smallest difference that counts as an effect.
    repeats_help: most of the margin would go away with more repeats.
    """

    mean: float
    margin: float
    least: float = SMALLEST_EFFECT
    repeats_help: bool = True

    @property
    def sign(self) -> int:
        """1 for a clear gain, −1 for a clear loss, and otherwise 0."""
        clear = abs(self.mean) > self.margin and abs(self.mean) >= self.least
        return int(np.sign(self.mean)) if clear else 0

    @property
    def verdict(self) -> Verdict:
        if self.sign:
            return "effect"
        return "none" if abs(self.mean) + self.margin < max(self.least, NEGLIGIBLE) else "unclear"

    @property
    def estimate(self) -> Estimate | None:
        """The interval behind the verdict, which is the only one to print or draw.

        A difference below `least` may be an artefact of the design, so while it is unclear its
        interval reaches zero.
        """
        if self.margin == inf:
            return None
        low, high = self.mean - self.margin, self.mean + self.margin
        if self.verdict == "unclear":
            low, high = min(low, 0.0), max(high, 0.0)
        return Estimate(self.mean, low, high)


def _repeat_variance(differences: Differences) -> float:
    return sample_variance([fmean(folds) for folds in differences.tolist()])


def _table_variance(differences: Differences) -> float:
    """The variance that the table's own rows give the mean, and that no repeat averages away.

    It is the folds' component in a two-way analysis of variance, of repeats by folds. That sees
    a row only when it is tested on. Other repeats train on the same row, which can double it.
    """
    repeats, folds = differences.shape
    if folds == 1:
        return 0.0
    centred = differences - differences.mean(axis=1, keepdims=True)
    by_fold = centred.mean(axis=0)
    residual = ((centred - by_fold) ** 2).sum() / (max(repeats - 1, 1) * (folds - 1))
    return 2 * max(0.0, float(by_fold.var(ddof=1) - residual / repeats) / folds)


def _margin(
    differences: Differences, of_repeats: float, freedom: float, count: int = 1
) -> tuple[float, bool]:
    """Add the table's variance to that of the mean `of_repeats`, by Welch and Satterthwaite.

    Returns the margin of error, and whether most of it comes from the repeats.
    """
    if of_table := _table_variance(differences):
        _total, freedom = welch((of_repeats, freedom), (of_table, differences.shape[1] - 1))
    return margin_of_error(of_repeats + of_table, freedom, count), of_repeats >= of_table


def compare(
    family: Mapping[Key, Differences], least: float = SMALLEST_EFFECT
) -> dict[Key, Comparison]:
    """Judge all the differences that a sentence could have been about.

    The margins hold for the whole family at once, so a sentence may pick any member of it.
    """
    variances = [_repeat_variance(d) for d in family.values() if len(d) >= FEWEST_REPEATS]
    # A few repeats say little about their own spread, so the family pools what they say. Members
    # that share a reference correlate by about a half, and are worth this many independent ones.
    worth = len(variances) / (1 + (len(variances) - 1) / 4)

    def judged(differences: Differences) -> Comparison:
        if not (repeats := len(differences)):
            return Comparison(0, inf)
        few = repeats < FEWEST_REPEATS
        floor = ASSUMED_SPREAD**2 if few else fmean(variances)
        variance = max(_repeat_variance(differences), floor) / repeats
        freedom = inf if few else (repeats - 1) * worth
        margin, repeats_help = _margin(differences, variance, freedom, len(family))
        return Comparison(float(differences.mean()), margin, least, repeats_help)

    return {key: judged(differences) for key, differences in family.items()}


def samples_differ(counts: Any, in_first: NDArray[np.bool_], rng: np.random.Generator) -> bool:
    """Whether two samples differ in how often they hold each feature, at the level of 1%.

    `counts` has a row for each item. The test compares their chi-squared statistic with that of
    random splits of the same items.
    """
    totals = np.asarray(counts.sum(axis=0))
    counts, totals = counts[:, totals > 2], totals[totals > 2, None]
    splits = np.stack([in_first, *(rng.permutation(in_first) for _ in range(199))], axis=1)
    surplus = counts.T @ splits.astype(np.float32) - totals * in_first.mean()
    statistics = (surplus**2 / totals).sum(axis=0)
    return bool(np.mean(statistics >= statistics[0]) <= 0.01)
