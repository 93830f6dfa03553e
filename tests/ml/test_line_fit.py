import numpy as np
import pytest
from scipy import special, stats

from shiftlab.ml.line_fit import Axis, band, fit, jackknife_covariance

SCALES = {
    "logit": (special.logit, special.expit),
    "probit": (stats.norm.ppf, stats.norm.cdf),
    "linear": (np.asarray, np.asarray),
}


@pytest.mark.parametrize("scale", SCALES)
def test_the_fit_and_effective_robustness_match_scipy(scale):
    rng = np.random.default_rng(0)
    ids = rng.uniform(0.5, 0.99, 40)
    oods = 0.7 * ids + rng.normal(0, 0.03, 40)
    there, back = SCALES[scale]
    expected, line = stats.linregress(there(ids), there(oods)), fit(Axis(scale, 0.001), ids, oods)
    assert (line.slope, line.intercept, line.r2) == pytest.approx(
        (expected.slope, expected.intercept, expected.rvalue**2)
    )
    predicted = back(expected.slope * there(ids) + expected.intercept)
    assert line.effective_robustness(ids, oods) == pytest.approx(oods - predicted)


def test_only_accuracies_of_exactly_0_or_1_are_moved_in():
    moved = Axis("logit", 0.01).position([0, 0.001, 1])
    assert moved == pytest.approx(special.logit([0.01, 0.001, 0.99]))


@pytest.mark.parametrize("ids", [[], [0.6], [0.6, 0.7, 0.7], [0.3, 0.1 + 0.2, 0.7]])
def test_too_few_distinct_points_give_no_line(ids):
    assert fit(Axis("logit", 0.01), ids, np.linspace(0.4, 0.6, len(ids))) is None


def test_a_flat_line_explains_nothing():
    line = fit(Axis("logit", 0.01), [0.6, 0.7, 0.8], [0.7] * 3)
    assert (line.slope, line.r2) == pytest.approx((0, 0))


@pytest.mark.parametrize("n", [200, 3000])
def test_the_band_agrees_with_the_textbook_interval(n):
    rng = np.random.default_rng(1)
    x, at = rng.normal(size=n), np.array([-2.0, 0, 2])
    y = 0.5 * x + rng.normal(0, 0.2, n)
    low, high = band(x, y, at, rng)
    line = stats.linregress(x, y)
    error = line.stderr * np.sqrt(x.var() + (at - x.mean()) ** 2)
    assert (high - low) / 2 == pytest.approx(1.96 * error, rel=0.2)
    assert (high + low) / 2 == pytest.approx(line.slope * at + line.intercept, abs=error.min())


def test_the_jackknife_is_that_of_refitting_without_each_family():
    rng = np.random.default_rng(0)
    x, y, families = rng.normal(2, 1, 30), rng.normal(size=30), np.arange(30) % 7 % 5
    lines = [np.polyfit(x[families != k], y[families != k], 1)[::-1] for k in range(5)]
    moved = np.array(lines) - np.polyfit(x, y, 1)[::-1]
    assert jackknife_covariance(x, y, families) == pytest.approx(moved.T @ moved * 4 / 5)
