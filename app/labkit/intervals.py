"""Means over repeats, their 95% intervals, and whether a difference is clear."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from math import sqrt
from statistics import fmean, stdev
from typing import Literal

from .trial import Json

# One repeat has no interval. Two accuracies on some 800 test rows differ this much by chance.
CHANCE_DIFFERENCE = 0.04


@dataclass(frozen=True)
class Estimate:
    """A mean with its 95% interval. A single value has no interval."""

    mean: float
    low: float | None = None
    high: float | None = None

    @property
    def sign(self) -> Literal[-1, 0, 1]:
        """For a difference of accuracies: clearly below zero, clearly above, or 0 if unclear."""
        low = self.mean - CHANCE_DIFFERENCE if self.low is None else self.low
        high = self.mean + CHANCE_DIFFERENCE if self.high is None else self.high
        return 1 if low > 0 else -1 if high < 0 else 0

    def in_points(self) -> "Estimate":
        """A difference of accuracies in percentage points."""
        if self.low is None or self.high is None:
            return Estimate(100 * self.mean)
        return Estimate(100 * self.mean, 100 * self.low, 100 * self.high)


def estimate(values: Iterable[float | None]) -> Estimate | None:
    """The mean with Student's interval, or None where every value is missing."""
    from scipy.special import stdtrit

    known = [value for value in values if value is not None]
    if len(known) < 2:
        return Estimate(known[0]) if known else None
    mean = fmean(known)
    margin = float(stdtrit(len(known) - 1, 0.975)) * stdev(known) / sqrt(len(known))
    return Estimate(mean, mean - margin, mean + margin)


def as_json(value: Estimate | None) -> Json | None:
    """An estimate as a run's summary holds it."""
    return asdict(value) if value else None
