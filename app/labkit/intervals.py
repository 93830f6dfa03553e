"""Means over repeats, and their 95% intervals."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from math import sqrt
from statistics import fmean, stdev

from .trial import Json


@dataclass(frozen=True)
class Estimate:
    """A mean with its 95% interval. A single value has no interval."""

    mean: float
    low: float | None = None
    high: float | None = None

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
