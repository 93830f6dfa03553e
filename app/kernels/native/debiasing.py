"""The two halves of an ensemble's update, between which its loss runs, and the mixin's gate."""

import numpy as np

from .language import Integers, Matrix, Vector, copy, flat, kernel, nothing, part
from .losses import ONE, ZERO, exponentiate, row_sum, subtract_maximum
from .network import (
    add_gradient,
    at_layer,
    backpropagate,
    forward,
    is_whole,
    start_with_decay,
    transpose_later_weights,
)
from .product import product


@kernel
def ensemble_forward(sizes: Integers, theta: Vector, x: Matrix, hs: Vector, g: Matrix) -> bool:
    """`theta` ends with the gate's u and c."""
    gate_start = len(theta) - sizes[-2] - 1
    if x.shape[1] != sizes[0] or not is_whole(sizes, theta[:gate_start]):
        return False
    forward(sizes, theta[:gate_start], x, nothing(x), hs)
    h = at_layer(sizes, hs, len(x), len(sizes) - 2)
    u, c = part(theta, gate_start, sizes[-2], 1), part(theta, len(theta) - 1, 1, 1)
    product(h, u, g, c, nothing(x), False)
    for i in range(len(g)):
        g[i, 0] = max(g[i, 0], ZERO) + np.log1p(np.exp(-abs(g[i, 0])))
    return True


@kernel
def ensemble_backward(
    sizes: Integers,
    theta: Vector,
    hs: Vector,
    g: Matrix,
    d_z: Matrix,
    d_g: Matrix,
    weight_decay: float,
    es: Vector,
    spare: Vector,
    G: Vector,
) -> bool:
    """A `d_g` with no rows says that the loss ignores the gate."""
    n, last, gate_start = len(g), len(sizes) - 1, len(theta) - sizes[-2] - 1
    if d_z.shape != (n, sizes[last]) or (len(d_g) > 0 and d_g.shape != g.shape):
        return False
    u, d_u, d_h = theta[gate_start:-1], G[gate_start:-1], nothing(g)
    G[gate_start:] = ZERO
    if len(d_g):
        h, d_h = at_layer(sizes, hs, n, last - 1), at_layer(sizes, es, n, last - 1)
        for j in range(len(u)):
            d_u[j] = weight_decay * u[j]
        for i in range(n):
            d_t = -np.expm1(-g[i, 0]) * d_g[i, 0]
            G[-1] += d_t
            for j in range(len(u)):
                d_u[j] += d_t * h[i, j]
                d_h[i, j] = d_t * u[j]
    copy(flat(d_z), flat(at_layer(sizes, es, n, last)))
    theta, G = theta[:gate_start], G[:gate_start]
    transpose_later_weights(sizes, theta, spare)
    backpropagate(sizes, spare, n, hs, es, d_h)
    for i in range(last):
        start_with_decay(sizes, theta, i, weight_decay, G)
    return add_gradient(sizes, n, hs, es, G)


@kernel
def mixin_gate_gradient(
    d_z: Matrix, log_b: Matrix, g: Vector, w: float, q: Matrix, d_g: Vector, entropy: Vector
) -> bool:
    """`d_g` for the fit's `d_z` and w times the mean entropy of q = softmax(g log b)."""
    n, classes = log_b.shape
    if d_z.shape != log_b.shape or len(g) != n:
        return False
    for i in range(n):
        d_g[i] = ZERO
        for c in range(classes):
            d_g[i] += d_z[i, c] * log_b[i, c]
            q[i, c] = g[i] * log_b[i, c]
    if not w:
        return True
    subtract_maximum(q, q)
    exponentiate(flat(q))
    for i in range(n):
        scale, mean, variance, most = ONE / row_sum(q, i), ZERO, ZERO, log_b[i, 0]
        for c in range(classes):
            mean += scale * q[i, c] * log_b[i, c]
            most = max(most, log_b[i, c])
        for c in range(classes):
            variance += scale * q[i, c] * (log_b[i, c] - mean) * (log_b[i, c] - mean)
        d_g[i] -= w / n * g[i] * variance
        entropy[0] += (g[i] * (most - mean) - np.log(scale)) / n
    return True
