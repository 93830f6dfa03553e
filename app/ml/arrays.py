"""Array types, and the tricks that make NumPy fast at our sizes.

Nothing here changes the mathematics, so a first reading can skip this file. The first line of each
docstring gives the plain expression that the function stands for.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating[Any]]
Labels = NDArray[np.integer[Any]]
Matrix = Any  # A NumPy array, a SciPy sparse array or a `text.Product`.


def matmul_keeping_layout(left: Matrix, right: Array) -> Array:
    """left @ right.

    If `left` is stored column by column, so is the result. With thousands of examples and few
    columns, every later operation then runs along long stretches of memory, which is faster.
    """
    if isinstance(left, np.ndarray) and left.flags.fnc:
        return (right.T @ left.T).T
    product: Array = left @ right
    return product


def relu_in_place(h: Array) -> None:
    """h[:] = max(h, 0).

    NumPy takes twice as long to compare with the number 0 as with an array of zeros.
    """
    zeros = np.zeros(h.shape[0] if h.flags.fnc else h.shape, h.dtype)
    np.maximum(h, zeros[:, None] if h.flags.fnc else zeros, out=h)


def column_major(z: Array) -> Array:
    """z, stored column by column, because NumPy is slow to sum many short rows."""
    return np.asfortranarray(z)


def flush_to_zero(values: Array, below: float) -> None:
    """values[|values| < below] = 0.

    The numbers of a dead unit decay towards zero, and arithmetic becomes many times slower once
    they are subnormal.
    """
    values[np.abs(values) < below] = 0
