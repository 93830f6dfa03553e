import numpy as np
import pytest
from scipy.stats import norm

from shiftlab.ml.agreement import agreement, estimate_accuracy, is_informative
from shiftlab.ml.line_fit import Axis, Line

LINE = Line(Axis("probit", 0.001), slope=0.7, intercept=-0.1, r2=1)


def test_agreement_is_the_share_of_equal_answers():
    answers = np.array([[0, 1, 2, 2], [0, 1, 0, 0], [1, 0, 2, 0]])
    assert agreement(answers).tolist() == [[1, 0.5, 0.25], [0.5, 1, 0.25], [0.25, 0.25, 1]]


def test_pairs_that_nearly_always_or_never_agree_are_left_out():
    assert is_informative(np.array([[0.99, 0.8], [0.7, 0.6], [0.5, 0.01]])).tolist() == [1]


def test_the_estimates_solve_the_equations_of_the_paper():
    rng, pairs = np.random.default_rng(0), np.column_stack(np.triu_indices(6, 1))
    at_home, agreements = rng.uniform(0.6, 0.9, 6), rng.uniform(0.5, 0.9, (len(pairs), 2))
    halves = np.zeros((len(pairs), 6))
    np.put_along_axis(halves, pairs, 0.5, axis=1)
    x, y = norm.ppf(agreements).T
    means = y + LINE.slope * (halves @ norm.ppf(at_home) - x)
    expected = norm.cdf(np.linalg.solve(halves.T @ halves, halves.T @ means))
    assert estimate_accuracy(LINE, at_home, pairs, agreements) == pytest.approx(expected)


def test_a_model_without_a_pair_is_put_on_the_line():
    at_home, pairs = np.array([0.6, 0.7, 0.8]), np.array([[0, 1]])
    estimates = estimate_accuracy(LINE, at_home, pairs, np.array([[0.8, 0.6]]))
    assert estimates[2] == pytest.approx(LINE.predict(0.8))
