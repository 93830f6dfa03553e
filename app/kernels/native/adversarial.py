"""Steps within a ball, and whole attacks. A ball is given as its box, `low` and `high`."""

from functools import partial

import numpy as np
from numpy import float32

from .language import Integers, Matrix, Vector, copy, flat, helper, kernel, nothing, part
from .layers import transpose
from .losses import ONE, ZERO, are_classes
from .network import (
    BLOCK,
    add_gradient,
    at_layer,
    backpropagate,
    biases,
    block,
    carved,
    cross_entropy_errors,
    fits,
    forward,
    forward_from,
    transpose_later_weights,
    transposed,
    weights,
    write_inputs,
)
from .product import product

INFINITY = float32(np.inf)


@helper
def clipped(value: float, low: float, high: float) -> float:
    """A NaN gets through, as in NumPy."""
    value = low if value < low else value
    return high if value > high else value


@helper
def signed(length: float, g: float) -> float:
    return length if g > ZERO else -length if g < ZERO else g


@kernel
def box(
    x: Vector, least: float, most: float, radius: float, low: Vector, high: Vector, mask: Vector
) -> bool:
    for i in range(len(x)):
        low[i], high[i] = (
            clipped(least - x[i], -radius, radius),
            clipped(most - x[i], -radius, radius),
        )
        mask[i] = ONE
    return True


@kernel
def spread_over_box(draws: Vector, mask: Vector, radius: float, low: Vector, high: Vector) -> bool:
    """Turn draws from [0, 1) into a uniform δ of the L∞ ball, in place."""
    if not len(draws) == len(mask) == len(low) == len(high):
        return False
    for i in range(len(draws)):
        draws[i] = clipped(radius * (draws[i] + draws[i] - ONE) * mask[i], low[i], high[i])
    return True


@kernel
def ascend_linf(
    delta: Vector, g: Vector, length: float, low: Vector, high: Vector, out: Vector
) -> bool:
    if not len(delta) == len(g) == len(low) == len(high):
        return False
    for i in range(len(out)):
        out[i] = clipped(delta[i] + signed(length, g[i]), low[i], high[i])
    return True


@helper
def step_in_place(
    delta: Vector, g: Vector, length: float, low: Vector, high: Vector, x: Vector, moved: Vector
) -> None:
    """`ascend_linf`, which also writes x + δ for the next pass."""
    for i in range(len(delta)):
        delta[i] = change = clipped(delta[i] + signed(length, g[i]), low[i], high[i])
        moved[i] = x[i] + change


@partial(helper, fastmath={"reassoc", "contract"})
def l2_length(v: Vector) -> float:
    """It is summed in float64, where a confident example's gradient does not underflow."""
    total = 0.0
    for i in range(len(v)):
        total += np.float64(v[i]) * np.float64(v[i])
    return float(np.sqrt(total))


@kernel
def ascend_l2(
    rows: int,
    delta: Vector,
    g: Vector,
    length: float,
    radius: float,
    low: Vector,
    high: Vector,
    out: Vector,
) -> bool:
    if not len(delta) == len(g) == len(low) == len(high):
        return False
    width = len(out) // rows
    for row in range(rows):
        one = slice(row * width, (row + 1) * width)
        start, slope, moved, least, most = delta[one], g[one], out[one], low[one], high[one]
        steepness = l2_length(slope)
        step = length / steepness if steepness else 0.0
        for i in range(width):
            moved[i] = start[i] + float32(step * slope[i])
        distance = l2_length(moved)
        shrink = float32(radius / distance) if distance > radius else ONE
        for i in range(width):
            moved[i] = clipped(shrink * moved[i], least[i], most[i])
    return True


@helper
def first_error(
    sizes: Integers,
    theta: Vector,
    y: Integers,
    wrong: Integers,
    judging: bool,
    hs: Vector,
    es: Vector,
    spare: Vector,
) -> Matrix:
    """The first layer's error for z[wrong] − z[y], or with no `wrong` for the cross-entropy.

    `hs` must begin with the inputs. When `judging`, the cross-entropy's gradient is divided by the
    probability of a wrong answer.
    """
    z, n = forward_from(sizes, theta, len(y), 0, hs), len(y)
    if len(wrong):
        d_z = at_layer(sizes, es, n, len(sizes) - 1)
        flat(d_z)[:] = ZERO
        for i in range(n):
            d_z[i, wrong[i]] = ONE
            d_z[i, y[i]] -= ONE
        backpropagate(sizes, spare, n, hs, es, nothing(z))
    else:
        for i in range(n if judging else 0):
            z[i, y[i]] = -INFINITY
        cross_entropy_errors(sizes, spare, y, hs[:0], ONE, hs, es)
    return at_layer(sizes, es, n, 1)


@kernel
def attack_gradient(
    sizes: Integers,
    theta: Vector,
    x: Matrix,
    delta: Matrix,
    y: Integers,
    wrong: Integers,
    W_T: Matrix,
    room: Vector,
    g: Matrix,
) -> bool:
    """`W_T` is the first layer's weights, transposed."""
    if not fits(sizes, theta, x, delta, y) or W_T.shape != (sizes[1], sizes[0]):
        return False
    if len(wrong) and not are_classes(wrong, len(x), sizes[-1]):
        return False
    hs, es, spare, theta = carved(sizes, theta, room)
    transpose_later_weights(sizes, theta, spare)
    for start in range(0, len(x), BLOCK):
        rows = slice(start, start + BLOCK)
        write_inputs(block(x, start), block(delta, start), hs)
        error = first_error(sizes, theta, y[rows], wrong[rows], True, hs, es, spare)
        product(error, W_T, block(g, start), nothing(x), nothing(x), False)
    return True


@kernel
def climb_linf(
    sizes: Integers,
    theta: Vector,
    x: Matrix,
    delta: Matrix,
    y: Integers,
    wrong: Integers,
    steps: Vector,
    radius: float,
    low: Matrix,
    high: Matrix,
    room: Vector,
    G: Vector,
) -> bool:
    """Move δ in place, by a signed step of each of these shares of the radius.

    A defence gives a `G`, to which the mean gradient for `theta` at the last δ is added.
    """
    judging = len(G) == 0
    if not fits(sizes, theta, x, delta, y) or not x.shape == delta.shape == low.shape == high.shape:
        return False
    if len(wrong) and not are_classes(wrong, len(x), sizes[-1]):
        return False
    hs, es, spare, theta = carved(sizes, theta, room)
    transpose_later_weights(sizes, theta, spare)
    W_T = transposed(sizes, spare, 0)
    transpose(weights(sizes, theta, 0), W_T)
    for start in range(0, len(x), BLOCK):
        rows, clean, near = slice(start, start + BLOCK), block(x, start), block(delta, start)
        g, least, most = at_layer(sizes, es, len(clean), 0), block(low, start), block(high, start)
        write_inputs(clean, near, hs)
        for step in range(len(steps)):
            error = first_error(sizes, theta, y[rows], wrong[rows], judging, hs, es, spare)
            product(error, W_T, g, nothing(x), nothing(x), False)
            step_in_place(
                flat(near), flat(g), steps[step] * radius, flat(least), flat(most), flat(clean), hs
            )
        if not judging:
            forward_from(sizes, theta, len(clean), 0, hs)
            cross_entropy_errors(sizes, spare, y[rows], hs[:0], ONE / float32(len(x)), hs, es)
            add_gradient(sizes, len(clean), hs, es, G)
    return True


@helper
def write_margins(z: Matrix, y: Integers, out: Vector) -> None:
    for i in range(len(z)):
        right, best = z[i, y[i]], -INFINITY
        z[i, y[i]] = best
        for c in range(z.shape[1]):
            best = z[i, c] if z[i, c] > best else best
        out[i] = best - right


@kernel
def margins(
    sizes: Integers, theta: Vector, x: Matrix, delta: Matrix, y: Integers, room: Vector, out: Vector
) -> bool:
    if not fits(sizes, theta, x, delta, y):
        return False
    hs, _, _, theta = carved(sizes, theta, room)
    for start in range(0, len(x), BLOCK):
        z = forward(sizes, theta, block(x, start), block(delta, start), hs)
        write_margins(z, y[start : start + BLOCK], out[start:])
    return True


@kernel
def random_search_linf(
    sizes: Integers,
    theta: Vector,
    x: Matrix,
    delta: Matrix,
    y: Integers,
    pushes: Matrix,
    low: Matrix,
    high: Matrix,
    room: Vector,
    places: Integers,
    both_margins: Matrix,
) -> bool:
    """Add each row of `pushes` to δ in turn, and keep it for the examples whose margin it raises.

    A push moves few coordinates, so the first layer's sums are corrected and not worked out again.
    `places` has room for a row of x, and `both_margins` for two rows of a block's margins.
    """
    if not fits(sizes, theta, x, delta, y) or not x.shape == delta.shape == low.shape == high.shape:
        return False
    if len(sizes) < 3 or pushes.shape[1] != sizes[0]:
        return False
    hs, es, spare, theta = carved(sizes, theta, room)
    W, margin, reached = weights(sizes, theta, 0), both_margins[0], both_margins[1]
    for start in range(0, len(x), BLOCK):
        near, least, most = block(delta, start), block(low, start), block(high, start)
        n, labels = len(near), y[start : start + BLOCK]
        write_margins(forward(sizes, theta, block(x, start), near, hs), labels, margin)
        sums, h = at_layer(sizes, es, n, 1), at_layer(sizes, hs, n, 1)
        product(at_layer(sizes, hs, n, 0), W, sums, biases(sizes, theta, 0), nothing(x), False)
        for query in range(len(pushes)):
            push, count = pushes[query], 0
            for j in range(len(push)):
                places[count] = j
                count += push[j] != ZERO
            moves, W_moved = part(es, 0, n, count), part(spare, 0, count, sizes[1])
            for k in range(count):
                j = places[k]
                copy(W[j], W_moved[k])
                for i in range(n):
                    moves[i, k] = (
                        clipped(near[i, j] + push[j], least[i, j], most[i, j]) - near[i, j]
                    )
            product(moves, W_moved, h, sums, nothing(x), True)
            write_margins(forward_from(sizes, theta, n, 1, hs), labels, reached)
            for i in range(n):
                if reached[i] > margin[i]:
                    margin[i] = reached[i]
                    for k in range(count):
                        j, move = places[k], moves[i, k]
                        near[i, j] = clipped(near[i, j] + push[j], least[i, j], most[i, j])
                        for unit in range(sizes[1] if move else 0):
                            sums[i, unit] += move * W_moved[k, unit]
    return True
