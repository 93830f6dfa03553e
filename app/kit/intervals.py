"""Means over repeats, and their 95% intervals."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import sqrt
from statistics import NormalDist, fmean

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


@lru_cache(maxsize=256)
def _t_quantile(degrees_of_freedom: float, share: float) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(degrees_of_freedom, share))


def margin_of_error(variance: float, degrees_of_freedom: float, comparisons: int = 1) -> float:
    """Half of Student's 95% interval, widened by Bonferroni's rule to hold for several at once."""
    return _t_quantile(degrees_of_freedom, 1 - 0.025 / comparisons) * sqrt(variance)


def welch(*parts: tuple[float, float]) -> tuple[float, float]:
    """Add (variance, degrees of freedom) pairs, by Welch and Satterthwaite's rule."""
    total = sum(variance for variance, _freedom in parts)
    spread = sum(variance**2 / freedom for variance, freedom in parts)
    return total, total**2 / spread if spread else parts[0][1]


def sample_variance(values: Sequence[float]) -> float:
    """For a handful of values this is many times faster than `statistics` or NumPy."""
    mean = fmean(values)
    return sum([(value - mean) ** 2 for value in values]) / max(len(values) - 1, 1)


def estimate(values: Iterable[float | None]) -> Estimate | None:
    """The mean with Student's interval, or None where every value is missing."""
    known = [value for value in values if value is not None]
    if len(known) < 2:
        return Estimate(known[0]) if known else None
    mean = fmean(known)
    margin = margin_of_error(sample_variance(known) / len(known), len(known) - 1)
    return Estimate(mean, mean - margin, mean + margin)


def proportion(hits: int, count: int) -> Estimate:
    """A share with Wilson's interval, which holds near 0 and 1 too."""
    share, z2 = hits / count, NormalDist().inv_cdf(0.975) ** 2
    centre = (hits + z2 / 2) / (count + z2)
    margin = sqrt(z2 * (hits * (1 - share) + z2 / 4)) / (count + z2)
    # At either end, rounding could leave the share itself just outside.
    return Estimate(share, min(max(centre - margin, 0), share), max(min(centre + margin, 1), share))


def as_json(value: Estimate | None) -> Json | None:
    """An estimate as a run's summary holds it."""
    return {"mean": value.mean, "low": value.low, "high": value.high} if value else None
