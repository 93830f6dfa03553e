"""Stage one: the bias-only model.

If the shortcut is known, it is one of K keys, and the model is a table that sees nothing else. If
not, a model that is too weak to learn anything but the easiest cues stands in for the table.
"""

import numpy as np
from numpy.typing import NDArray

from ..arrays import Array, Labels
from ..linear import logistic_regression
from ..losses import one_hot

ROUNDING = 1e-3  # Probabilities this close count as equal.


def counts(keys: Labels, y: Labels, shape: tuple[int, int]) -> Labels:
    """How many rows have each key and each class, (K, C)."""
    return np.bincount(keys * shape[1] + y, minlength=shape[0] * shape[1]).reshape(shape)


def smoothed(b: Array, smoothing: float) -> Array:
    """Add `smoothing` to each probability, and make each row sum to 1 again."""
    b = b + smoothing
    normalised: Array = (b / b.sum(axis=1, keepdims=True)).astype(np.float32)
    return normalised


def fit_table(keys: Labels, y: Labels, shape: tuple[int, int], smoothing: float = 0) -> Array:
    """b[k, c] = (count(k, c) + 1) / (count(k) + C), read-only.

    `smoothing` is added to every entry, so that the table rules no class out.
    """
    seen = counts(keys, y, shape) + 1
    table = smoothed(seen / seen.sum(axis=1, keepdims=True), smoothing)
    table.flags.writeable = False
    return table


def misread(keys: Labels, key_count: int, rho: float, rng: np.random.Generator) -> Labels:
    """Each key is redrawn with probability `rho`, and may come out the same."""
    whether, which = rng.random((len(keys), 2)).T
    return np.where(whether < rho, (which * key_count).astype(int), keys)


def favours(b: Array, y: Labels, usual: Array) -> NDArray[np.bool_]:
    """Whether the shortcut agrees with each label: b (N, C) makes it no less likely than `usual`.

    `usual` (C,) is the mean of b over the rows that it was fitted to.
    """
    agrees: NDArray[np.bool_] = b[np.arange(len(y)), y] >= usual[y] - ROUNDING
    return agrees


def fit_weak(x: Array, y: Labels, classes: int, most: int) -> Array:
    """Logistic regression on only the `most` inputs that say most about the label by themselves.

    Returns its weights (D, C), zero for every other input, with its offsets as a last row.
    """
    Y = one_hot(y, classes)
    Y -= Y.mean(axis=0)
    # An input is ranked by its squared correlations with the classes.
    telling = ((x.T @ Y) ** 2 / (Y.var(axis=0) + 1e-9)).sum(axis=1) / (x.var(axis=0) + 1e-9)
    kept = np.argsort(-telling, kind="stable")[:most]
    # As in the table, one more row of each class keeps a class that was never seen possible.
    rows = np.vstack([x[:, kept], np.tile(x[:, kept].mean(axis=0), (classes, 1))])
    net = logistic_regression(rows, np.append(y, range(classes)), np.ones(len(rows), x.dtype))
    theta = np.zeros((x.shape[1] + 1, classes), np.float32)
    theta[kept], theta[-1] = net.W[0], net.b[0]
    return theta
