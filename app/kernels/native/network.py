"""Whole passes through a network, given as the `sizes` and `theta` of a `Network`, and Adam.

For n rows, `hs` holds every layer's activations one after another, from the input to the logits.
`es` holds the errors in the same way. `spare` is as long as `theta`, and takes transposed weights.
Many rows are worked through in blocks, whose activations stay in the processor's nearest caches.
"""

import numpy as np
from numpy import float32

from .language import Integers, Matrix, Vector, aligned, copy, flat, helper, kernel, nothing, part
from .layers import add_layer_gradient, transpose
from .losses import (
    ONE,
    ZERO,
    are_classes,
    exponentiate,
    subtract_maximum,
    to_cross_entropy_gradient,
)
from .product import product

BLOCK = 64  # `twins.common.room_for` allows for this many rows.


@helper
def weights(sizes: Integers, theta: Vector, layer: int) -> Matrix:
    start = 0
    for i in range(layer):
        start += sizes[i] * sizes[i + 1]
    return part(theta, start, sizes[layer], sizes[layer + 1])


@helper
def biases(sizes: Integers, theta: Vector, layer: int) -> Matrix:
    start = len(theta)
    for i in range(layer + 1, len(sizes)):
        start -= sizes[i]
    return part(theta, start, 1, sizes[layer + 1])


@helper
def at_layer(sizes: Integers, hs: Vector, n: int, layer: int) -> Matrix:
    start = 0
    for i in range(layer):
        start += n * sizes[i]
    return part(hs, start, n, sizes[layer])


@helper
def is_whole(sizes: Integers, theta: Vector) -> bool:
    count = 0
    for i in range(len(sizes) - 1):
        count += (sizes[i] + 1) * sizes[i + 1]
    return count == len(theta)


@helper
def fits(sizes: Integers, theta: Vector, x: Matrix, delta: Matrix, y: Integers) -> bool:
    shaped = x.shape[1] == sizes[0] and (len(delta) == 0 or delta.shape == x.shape)
    return is_whole(sizes, theta) and shaped and are_classes(y, len(x), sizes[-1])


@helper
def block(rows: Matrix, start: int) -> Matrix:
    return part(rows, start * rows.shape[1], max(0, min(BLOCK, len(rows) - start)), rows.shape[1])


@helper
def carved(sizes: Integers, theta: Vector, room: Vector) -> tuple[Vector, Vector, Vector, Vector]:
    """Divide `room` into `hs` and `es` for a block, `spare`, and an aligned copy of `theta`."""
    cells, count = 0, (len(theta) + 15) & -16
    for i in range(len(sizes)):
        cells += BLOCK * sizes[i]
    room = aligned(room)
    hs, es, rest = room[:cells], room[cells : 2 * cells], room[2 * cells :]
    spare, copied = rest[: len(theta)], rest[count : count + len(theta)]
    copy(theta, copied)
    return hs, es, spare, copied


@helper
def forward_from(sizes: Integers, theta: Vector, n: int, layer: int, hs: Vector) -> Matrix:
    """Fill `hs` after that layer's input, and return the logits."""
    h, last = at_layer(sizes, hs, n, layer), len(sizes) - 2
    for i in range(layer, last + 1):
        out = at_layer(sizes, hs, n, i + 1)
        product(h, weights(sizes, theta, i), out, biases(sizes, theta, i), nothing(h), i < last)
        h = out
    return h


@helper
def write_inputs(x: Matrix, delta: Matrix, hs: Vector) -> None:
    """Begin `hs` with x + δ. A δ with no rows counts as zero."""
    clean, change = flat(x), flat(delta)
    if len(delta):
        for i in range(len(clean)):
            hs[i] = clean[i] + change[i]
    else:
        copy(clean, hs)


@helper
def forward(sizes: Integers, theta: Vector, x: Matrix, delta: Matrix, hs: Vector) -> Matrix:
    write_inputs(x, delta, hs)
    return forward_from(sizes, theta, len(x), 0, hs)


@helper
def transposed(sizes: Integers, spare: Vector, layer: int) -> Matrix:
    return part(weights(sizes, spare, layer), 0, sizes[layer + 1], sizes[layer])


@helper
def transpose_later_weights(sizes: Integers, theta: Vector, spare: Vector) -> None:
    for i in range(1, len(sizes) - 1):
        transpose(weights(sizes, theta, i), transposed(sizes, spare, i))


@helper
def backpropagate(
    sizes: Integers, spare: Vector, n: int, hs: Vector, es: Vector, d_hidden: Matrix
) -> None:
    """Fill `es` from the logits' error down to the first layer's."""
    for i in range(len(sizes) - 2, 0, -1):
        error, h = at_layer(sizes, es, n, i + 1), at_layer(sizes, hs, n, i)
        product(error, transposed(sizes, spare, i), at_layer(sizes, es, n, i), d_hidden, h, False)
        d_hidden = nothing(h)


@helper
def cross_entropy_errors(
    sizes: Integers,
    spare: Vector,
    y: Integers,
    sample_weight: Vector,
    scale: float,
    hs: Vector,
    es: Vector,
) -> None:
    n, last = len(y), len(sizes) - 1
    d_z = at_layer(sizes, es, n, last)
    subtract_maximum(at_layer(sizes, hs, n, last), d_z)
    exponentiate(flat(d_z))
    to_cross_entropy_gradient(d_z, y, sample_weight, scale)
    backpropagate(sizes, spare, n, hs, es, nothing(d_z))


@kernel
def add_gradient(sizes: Integers, n: int, hs: Vector, es: Vector, G: Vector) -> bool:
    for i in range(len(sizes) - 1):
        h, error = at_layer(sizes, hs, n, i), at_layer(sizes, es, n, i + 1)
        add_layer_gradient(h, error, weights(sizes, G, i), biases(sizes, G, i))
    return True


@helper
def start_with_decay(
    sizes: Integers, theta: Vector, layer: int, weight_decay: float, G: Vector
) -> None:
    W, d_W = flat(weights(sizes, theta, layer)), flat(weights(sizes, G, layer))
    for i in range(len(W)):
        d_W[i] = weight_decay * W[i] if weight_decay else ZERO
    biases(sizes, G, layer)[0][:] = ZERO


@kernel
def layer_gradient(
    sizes: Integers,
    theta: Vector,
    layer: int,
    h: Matrix,
    error: Matrix,
    weight_decay: float,
    G: Vector,
) -> bool:
    if h.shape != (len(error), sizes[layer]) or error.shape[1] != sizes[layer + 1]:
        return False
    if not is_whole(sizes, theta):
        return False
    start_with_decay(sizes, theta, layer, weight_decay, G)
    add_layer_gradient(h, error, weights(sizes, G, layer), biases(sizes, G, layer))
    return True


@kernel
def both_passes(
    sizes: Integers,
    theta: Vector,
    x: Matrix,
    delta: Matrix,
    y: Integers,
    hs: Vector,
    es: Vector,
    spare: Vector,
) -> bool:
    """Fill `hs` and `es` for each example's cross-entropy at x + δ."""
    if not fits(sizes, theta, x, delta, y):
        return False
    forward(sizes, theta, x, delta, hs)
    transpose_later_weights(sizes, theta, spare)
    cross_entropy_errors(sizes, spare, y, hs[:0], ONE, hs, es)
    return True


@kernel
def full_batch(
    sizes: Integers,
    theta: Vector,
    x: Matrix,
    y: Integers,
    sample_weight: Vector,
    weight_decay: float,
    room: Vector,
    G: Vector,
) -> bool:
    if not fits(sizes, theta, x, nothing(x), y) or len(sample_weight) != len(y):
        return False
    for i in range(len(sizes) - 1):
        start_with_decay(sizes, theta, i, weight_decay, G)
    hs, es, spare, theta = carved(sizes, theta, room)
    transpose_later_weights(sizes, theta, spare)
    for start in range(0, len(x), BLOCK):
        n = len(forward(sizes, theta, block(x, start), nothing(x), hs))
        rows = slice(start, start + n)
        cross_entropy_errors(sizes, spare, y[rows], sample_weight[rows], ONE, hs, es)
        add_gradient(sizes, n, hs, es, G)
    return True


@kernel
def adam(
    theta: Vector,
    m: Vector,
    v: Vector,
    gradient: Vector,
    share_1: float,
    share_2: float,
    step_size: float,
    epsilon: float,
) -> bool:
    """The shares are 1 − β. What is too small to matter becomes zero before it is subnormal."""
    if not len(theta) == len(m) == len(v) == len(gradient):
        return False
    for i in range(len(theta)):
        g = ZERO if abs(gradient[i]) < float32(1e-17) else gradient[i]
        mean, square = m[i] + share_1 * (g - m[i]), v[i] + share_2 * (g * g - v[i])
        m[i] = mean = ZERO if abs(mean) < float32(1e-30) else mean
        v[i] = square = ZERO if square < float32(1e-34) else square
        theta[i] -= step_size * mean / (np.sqrt(square) + epsilon)
    return True
