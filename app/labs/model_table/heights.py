"""The line's band and each group's height, with intervals that count families and not models."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...kit.comparisons import Comparison
from ...kit.intervals import margin_of_error, welch
from ...kit.on_the_line import NOTABLE, Band
from ...kit.trial import rounded
from ...ml.line_fit import Line, Vector, jackknife_covariance
from .families import Codes, Kinship

STEP = 1e-5


def _effective_count(families: Codes) -> float:
    """How many equal families would say as much as these unequal ones (Kish)."""
    return len(families) ** 2 / float(np.square(np.bincount(families)).sum())


@dataclass(frozen=True)
class LineError:
    """What the families of one `kinship` leave uncertain about the line.

    covariance: that of its intercept and slope.
    scatter: the variance of its models' heights.
    """

    kinship: Kinship
    covariance: Vector
    scatter: float
    freedom: float

    @staticmethod
    def of(kinship: Kinship, x: Vector, y: Vector, heights: Vector, fitted: Codes) -> "LineError":
        families = kinship.families(fitted)
        count = _effective_count(families)
        # The line is drawn towards each family, so their heights understate their spread.
        scatter = float(np.square(heights[fitted]).mean()) * count / max(count - 2, 1)
        covariance = jackknife_covariance(x[fitted], y[fitted], families)
        return LineError(kinship, covariance, scatter, max(count - 2, 1))

    def variance(self, gradient: Vector) -> Vector:
        """That of a quantity with this gradient by the intercept and the slope."""
        return np.asarray(np.einsum("i...,ij,j...", gradient, self.covariance, gradient)).clip(0)


def band(line: Line, errors: Sequence[LineError], x: Vector) -> Band:
    """The line's 95% interval across the positions `x`."""
    at = np.linspace(x.min(), x.max(), 41)
    gradient = np.stack([np.ones_like(at), at])
    margins = [margin_of_error(1, e.freedom) * np.sqrt(e.variance(gradient)) for e in errors]
    middle, margin = line.slope * at + line.intercept, np.max(margins, axis=0)
    return Band(x=rounded(at), low=rounded(middle - margin), high=rounded(middle + margin))


def _variance_of_mean(heights: Vector, families: Codes) -> float:
    """By the jackknife, which leaves out one family at a time."""
    sizes, sums = np.bincount(families), np.bincount(families, heights)
    if len(sizes) == 1:
        return 0.0
    without = (sums.sum() - sums) / (sizes.sum() - sizes)
    return float(np.square(without - heights.mean()).mean() * (len(sizes) - 1))


def group_heights(
    line: Line, errors: Sequence[LineError], x: Vector, heights: Vector, groups: Mapping[str, Codes]
) -> dict[str, Comparison]:
    """Judge the groups' mean heights above the line, so that a sentence may pick any of them.

    A height is uncertain because the group holds only some families, and so does the line. Where
    models are related in several ways, the widest interval counts.
    """

    def margin(members: Codes, error: LineError) -> float:
        on_line = line.slope * x[members] + line.intercept
        rise = (line.axis.accuracy(on_line + STEP) - line.axis.accuracy(on_line)) / STEP
        of_line = float(error.variance(np.array([rise.mean(), (rise * x[members]).mean()])))
        families = error.kinship.families(members)
        count = _effective_count(families)
        # A few families may agree by luck, so they are also given the scatter of the line's models.
        # With that to fall back on, their own spread can be allowed one more degree of freedom.
        own = _variance_of_mean(heights[members], families), count
        return max(
            margin_of_error(*welch(of_group, (of_line, error.freedom)), len(groups))
            for of_group in (own, (error.scatter / count, error.freedom))
        )

    return {
        group: Comparison(
            float(heights[members].mean()), max(margin(members, e) for e in errors), NOTABLE
        )
        for group, members in groups.items()
    }
