"""The line through (ID accuracy, OOD accuracy), and effective robustness (Taori et al. 2020)."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

Scale = Literal["logit", "probit", "linear"]
Vector = NDArray[np.float64]

FEWEST_POINTS = 3  # A line passes through any two points.
RESAMPLES = 400


@dataclass(frozen=True)
class Axis:
    """`margin` is how far an accuracy of exactly 0 or 1 is moved in, to keep its logit finite."""

    scale: Scale
    margin: float

    def position(self, accuracy: ArrayLike) -> Vector:
        p = np.asarray(accuracy, np.float64)
        p = np.where(p <= 0, self.margin, np.where(p >= 1, 1 - self.margin, p))
        if self.scale == "probit":
            from scipy.special import ndtri

            return np.asarray(ndtri(p))
        return np.log(p / (1 - p)) if self.scale == "logit" else p

    def accuracy(self, position: ArrayLike) -> Vector:
        z = np.asarray(position, np.float64)
        if self.scale == "probit":
            from scipy.special import ndtr

            return np.asarray(ndtr(z))
        return (1 + np.tanh(z / 2)) / 2 if self.scale == "logit" else z


@dataclass(frozen=True)
class Line:
    """position(OOD) = slope × position(ID) + intercept."""

    axis: Axis
    slope: float
    intercept: float
    r2: float

    def predict(self, id_accuracy: ArrayLike) -> Vector:
        return self.axis.accuracy(self.slope * self.axis.position(id_accuracy) + self.intercept)

    def effective_robustness(self, id_accuracy: ArrayLike, ood_accuracy: ArrayLike) -> Vector:
        return np.asarray(ood_accuracy, np.float64) - self.predict(id_accuracy)


def fit(axis: Axis, id_accuracy: ArrayLike, ood_accuracy: ArrayLike) -> Line | None:
    """Fit by ordinary least squares, or return None if too few ID accuracies differ."""
    x, y = axis.position(id_accuracy), axis.position(ood_accuracy)
    # Means of the same accuracies may differ in their last digits.
    if len(np.unique(x.round(9))) < FEWEST_POINTS:
        return None
    dx, dy = x - x.mean(), y - y.mean()
    slope = dx @ dy / (dx @ dx)
    r2 = slope * (dx @ dy) / (dy @ dy) if np.ptp(y) > 1e-9 else 0
    return Line(axis, float(slope), float(y.mean() - slope * x.mean()), min(float(r2), 1.0))


def band(x: Vector, y: Vector, at: Vector, rng: np.random.Generator) -> tuple[Vector, Vector]:
    """The middle 95% of the lines through resampled points, at the positions `at`."""
    lines = []
    # Several resamples are fitted at once, but never so many that a long table fills the memory.
    for chunk in np.array_split(range(RESAMPLES), min(RESAMPLES, 1 + len(x) // 1000)):
        chosen = rng.integers(len(x), size=(len(chunk), len(x)))
        xs, ys = x[chosen], y[chosen]
        x_mean, y_mean = xs.mean(axis=1, keepdims=True), ys.mean(axis=1, keepdims=True)
        dx = xs - x_mean
        dx_dx, dx_dy = np.einsum("ij,ij->i", dx, dx), np.einsum("ij,ij->i", dx, ys)
        sloped = dx_dx > 1e-18  # A resample may hold one ID accuracy only.
        slopes = dx_dy[sloped] / dx_dx[sloped]
        lines.append(y_mean[sloped] + slopes[:, None] * (at - x_mean[sloped]))
    low, high = np.quantile(np.concatenate(lines), [0.025, 0.975], axis=0)
    return low, high


def jackknife_covariance(x: Vector, y: Vector, families: NDArray[np.intp]) -> Vector:
    """The covariance of (intercept, slope), from the lines that each leave out one family.

    The points of a family may share an error. `families` numbers each point's from 0.
    """
    dx, dy = x - x.mean(), y - y.mean()
    terms = np.ones_like(x), dx, dy, dx * dx, dx * dy
    n, sx, sy, sxx, sxy = (term.sum() - np.bincount(families, term) for term in terms)
    slope, spread = dx @ dy / (dx @ dx), sxx - sx * sx / n
    sloped = spread > 1e-9 * (dx @ dx)  # The other families may hold one ID accuracy only.
    slopes = np.where(sloped, (sxy - sx * sy / n) / np.where(sloped, spread, 1), slope)
    moved = np.stack([(sy - slopes * sx) / n - (slopes - slope) * x.mean(), slopes - slope])
    return np.asarray(moved @ moved.T * (len(n) - 1) / len(n))
