"""Counts of words that depend on the class, for testing the text classifiers."""

import numpy as np
import pytest
from scipy.sparse import csr_array

from shiftlab.ml.network import forward

both_layouts = pytest.mark.parametrize("layout", [np.asarray, csr_array])


def problem(classes, n=300):
    rng = np.random.default_rng(classes)
    y = np.append(np.arange(classes), rng.integers(classes, size=n - classes))
    X = rng.poisson(rng.gamma(1, 0.2, (classes, 40))[y] + 0.2).astype(np.float32)
    return X, y, rng.integers(1, 4, n).astype(np.float32)


def logits(net, X):
    return forward(net, X)[-1]
