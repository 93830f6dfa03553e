"""One layer's passes."""

import numpy as np

from .language import Matrix, Vector, helper, kernel, nothing, part
from .product import product


@helper
def transpose(W: Matrix, out: Matrix) -> None:
    """Eight rows at a time, so that each cache line that is read is used whole."""
    whole = len(W) & -8
    for eighth in range(whole >> 3):
        for j in range(W.shape[1]):
            for i in range(8):
                out[j, np.uintp(8 * eighth + i)] = W[np.uintp(8 * eighth + i), j]
    for i in range(whole, len(W)):
        for j in range(W.shape[1]):
            out[j, i] = W[i, j]


@kernel
def multiply(a: Matrix, b: Matrix, out: Matrix) -> bool:
    if a.shape[1] != len(b):
        return False
    product(a, b, out, nothing(a), nothing(a), False)
    return True


@kernel
def layer(h: Matrix, W: Matrix, b: Vector, relu: bool, out: Matrix) -> bool:
    if h.shape[1] != len(W) or len(b) != W.shape[1]:
        return False
    product(h, W, out, part(b, 0, 1, len(b)), nothing(h), relu)
    return True


@kernel
def layer_error(
    error: Matrix, W: Matrix, h: Matrix, d_hidden: Matrix, W_T: Matrix, out: Matrix
) -> bool:
    """out = (error @ W.T + d_hidden) · (h > 0). `W_T` is room for the transpose."""
    if error.shape != (len(h), W.shape[1]) or h.shape[1] != len(W):
        return False
    if len(d_hidden) and d_hidden.shape != h.shape:
        return False
    transpose(W, W_T)
    product(error, W_T, out, d_hidden, h, False)
    return True


@helper
def add_layer_gradient(h: Matrix, error: Matrix, d_W: Matrix, d_b: Matrix) -> None:
    product(h.T, error, d_W, d_W, nothing(h), False)
    for i in range(len(error)):
        for j in range(error.shape[1]):
            d_b[0, j] += error[i, j]
