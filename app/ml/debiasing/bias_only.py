"""Stage one: a model that sees only the shortcut, which is one of K keys."""

import numpy as np

from ..arrays import Array, Labels


def counts(keys: Labels, y: Labels, shape: tuple[int, int]) -> Labels:
    """How many rows have each key and each class, (K, C)."""
    return np.bincount(keys * shape[1] + y, minlength=shape[0] * shape[1]).reshape(shape)


def fit_table(keys: Labels, y: Labels, shape: tuple[int, int], smoothing: float = 0) -> Array:
    """b[k, c] = (count(k, c) + 1) / (count(k) + C), read-only.

    `smoothing` is added to every entry, so that the table rules no class out.
    """
    seen = counts(keys, y, shape) + 1
    b = seen / seen.sum(axis=1, keepdims=True) + smoothing
    table: Array = (b / b.sum(axis=1, keepdims=True)).astype(np.float32)
    table.flags.writeable = False
    return table


def misread(keys: Labels, key_count: int, rho: float, rng: np.random.Generator) -> Labels:
    """Each key is redrawn with probability `rho`, and may come out the same."""
    whether, which = rng.random((len(keys), 2)).T
    return np.where(whether < rho, (which * key_count).astype(int), keys)
