from functools import cache

import numpy as np
import pytest
from sklearn.neural_network import MLPClassifier

from shiftlab.ml.mlp import mlp
from tests.ml.word_counts import both_layouts, logits, problem


@cache
def scikit_learns_accuracy():
    X, y, _ = problem(5, 4000)
    theirs = MLPClassifier((32,), alpha=1, max_iter=2000, random_state=0).fit(X[:1000], y[:1000])
    return theirs.score(X[1000:], y[1000:])


@both_layouts
def test_the_network_is_as_accurate_as_scikit_learns(layout):
    X, y, _ = problem(5, 4000)
    model = mlp(layout(X[:1000]), y[:1000], np.ones(1000, "f4"), np.random.default_rng(0))
    accuracy = np.mean(logits(model, X[1000:]).argmax(axis=1) == y[1000:])
    assert accuracy == pytest.approx(scikit_learns_accuracy(), abs=0.04)
