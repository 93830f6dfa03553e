"""Ways to preprocess images (N, 64). Each is fitted to the training images, and gives a transform
that every later image must go through too.
"""

from collections.abc import Callable

import numpy as np

from .arrays import Array

Preprocess = Callable[[Array], Array]

# Added to every variance, so that a pixel that hardly varies in training is not blown up.
EPSILON = 0.01
SIDE = 8
MIDDLE = (SIDE - 1) / 2
ROW, COLUMN = np.divmod(np.arange(SIDE**2), SIDE)


def standardise(train: Array) -> Preprocess:
    """(x − μ) / √(σ² + ε), pixel by pixel."""
    mean, scale = train.mean(axis=0), np.sqrt(train.var(axis=0) + EPSILON)
    return lambda x: (x - mean) / scale


def whiten(train: Array) -> Preprocess:
    """ZCA: (x − μ)(Σ + εI)^−½, which also removes the correlations between pixels."""
    variances, axes = np.linalg.eigh(np.cov(train, rowvar=False, bias=True))
    mean, W = train.mean(axis=0), (axes / np.sqrt(variances + EPSILON)) @ axes.T
    return lambda x: ((x - mean) @ W).astype(x.dtype)


def aligned(x: Array, *, upright: bool) -> Array:
    """Move the ink's centre of mass to the middle, and if `upright`, shear away its slant.

    The slant is cov(row, column) / var(row). A blank image stays blank.
    """
    ink = x / np.maximum(x.sum(axis=1, keepdims=True), 1e-6)
    row, column = ink @ ROW[:, None], ink @ COLUMN[:, None]
    spread = (ink * (ROW - row) ** 2).sum(axis=1, keepdims=True)
    lean = (ink * (ROW - row) * (COLUMN - column)).sum(axis=1, keepdims=True)
    slant = upright * lean / np.maximum(spread, 1e-6)
    # Each new pixel is read from between four old ones. Beyond the edge there is no ink.
    at_row = ROW - MIDDLE + row
    at_column = COLUMN - MIDDLE + column + slant * (ROW - MIDDLE)
    rows, columns = (
        np.maximum(1 - abs(at.astype(x.dtype)[..., None] - np.arange(SIDE, dtype=x.dtype)), 0)
        for at in (at_row, at_column)
    )
    moved: Array = np.einsum("npc,npc->np", rows @ x.reshape(-1, SIDE, SIDE), columns)
    return moved


PREPROCESSORS: dict[str, Callable[[Array], Preprocess]] = {
    "none": lambda train: lambda x: x,
    "standardise": standardise,
    "whiten": whiten,
    "centre": lambda train: lambda x: aligned(x, upright=False),
    "deskew": lambda train: lambda x: aligned(x, upright=True),
}
