"""Means over repeats, their 95% intervals, and whether a difference is clear."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from math import sqrt
from statistics import fmean, stdev
from typing import Any, Literal

from .trial import Row

# One repeat has no interval. Two accuracies on some 800 test rows differ this much by chance.
CHANCE_DIFFERENCE = 0.04


@dataclass(frozen=True)
class Estimate:
    """A mean with Student's 95% interval, which one value does not have."""

    mean: float
    low: float | None = None
    high: float | None = None

    @property
    def sign(self) -> Literal[-1, 0, 1]:
        """For a difference of accuracies: clearly below zero, clearly above, or 0 if unclear."""
        low = self.mean - CHANCE_DIFFERENCE if self.low is None else self.low
        high = self.mean + CHANCE_DIFFERENCE if self.high is None else self.high
        return 1 if low > 0 else -1 if high < 0 else 0


def estimate(values: Iterable[float | None]) -> Estimate | None:
    """None where every value is missing, as when every model diverged."""
    from scipy.special import stdtrit

    known = [value for value in values if value is not None]
    if len(known) < 2:
        return Estimate(known[0]) if known else None
    mean = fmean(known)
    margin = float(stdtrit(len(known) - 1, 0.975)) * stdev(known) / sqrt(len(known))
    return Estimate(mean, mean - margin, mean + margin)


def grouped(rows: Iterable[Row], column: str) -> dict[Any, list[Row]]:
    """Rows by their value in one column, in order of first appearance."""
    groups = defaultdict(list)
    for row in rows:
        groups[row[column]].append(row)
    return dict(groups)


def _by_repeat(rows: Iterable[Row], column: str) -> dict[int, float]:
    scored = (row for row in rows if row[column] is not None)
    return {
        repeat: fmean(row[column] for row in group)
        for repeat, group in grouped(scored, "repeat").items()
    }


def over_repeats(rows: Iterable[Row], column: str) -> Estimate | None:
    """Rows of one repeat share their data, so they are averaged first and count once."""
    return estimate(_by_repeat(rows, column).values())


def difference(rows: Iterable[Row], reference: Iterable[Row], column: str) -> Estimate | None:
    """`rows` minus `reference`, paired by repeat."""
    ours, theirs = _by_repeat(rows, column), _by_repeat(reference, column)
    return estimate(ours[repeat] - theirs[repeat] for repeat in ours if repeat in theirs)
