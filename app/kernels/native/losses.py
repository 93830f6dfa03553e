"""Softmax and the gradients of losses for the logits z (N, C)."""

from typing import Any

import numpy as np
from numpy import float32

from .language import Integers, Matrix, Vector, flat, helper, kernel

# A plain 0 or 1 would widen a sum to float64.
ZERO: Any = float32(0)
ONE: Any = float32(1)
# exp(r) = 1 + r + r² P(r) for |r| ≤ ln(2) / 2, where P is the Taylor series' rest, highest first.
P = tuple(float32(1 / factorial) for factorial in (5040, 720, 120, 24, 6, 2))
# Adding this rounds a float32 to a whole number, and leaves that number in its lowest bits.
ROUNDER = float32(1.5 * 2**23)
LOG2_E = float32(1 / np.log(2))
LN2_HEAD, LN2_TAIL = float32(355 / 512), float32(np.log(2) - 355 / 512)


@helper
def exponentiate(values: Vector) -> None:
    """exp(x) = 2ⁿ exp(r) in place, for x ≤ 0. Unlike a call to libm, this runs on many at once."""
    for i in range(len(values)):
        x = values[i]
        rounded = float32(x * LOG2_E + ROUNDER)
        n = rounded - ROUNDER
        r = x - n * LN2_HEAD - n * LN2_TAIL
        rest = ((((P[0] * r + P[1]) * r + P[2]) * r + P[3]) * r + P[4]) * r + P[5]
        power = np.int32((rounded.view(np.int32) + 127) << 23).view(float32)
        values[i] = ZERO if x < float32(-87) else (ONE + (r + r * r * rest)) * power


@helper
def subtract_maximum(z: Matrix, out: Matrix) -> None:
    for i in range(len(z)):
        most = z[i, 0]
        for c in range(z.shape[1]):
            most = z[i, c] if z[i, c] > most else most
        for c in range(z.shape[1]):
            out[i, c] = z[i, c] - most


@helper
def row_sum(p: Matrix, i: int) -> float:
    total: float = ZERO
    for c in range(p.shape[1]):
        total += p[i, c]
    return total


@helper
def are_classes(labels: Integers, rows: int, classes: int) -> bool:
    fit = len(labels) == rows
    for i in range(len(labels)):
        fit &= (labels[i] >= 0) & (labels[i] < classes)
    return fit


@kernel
def softmax(z: Matrix, p: Matrix) -> bool:
    subtract_maximum(z, p)
    exponentiate(flat(p))
    for i in range(len(p)):
        scale = ONE / row_sum(p, i)
        for c in range(p.shape[1]):
            p[i, c] *= scale
    return True


@helper
def to_cross_entropy_gradient(e: Matrix, y: Integers, sample_weight: Vector, scale: float) -> None:
    """Turn exp(z) into scale · sample_weight · (p − Y). With no weights, they count as 1.

    The right class's entry is minus the sum of the others, which rounding cannot wipe out.
    """
    for i in range(len(e)):
        right, e[i, y[i]] = e[i, y[i]], ZERO
        wrong = row_sum(e, i)
        factor = (scale * sample_weight[i] if len(sample_weight) else scale) / (right + wrong)
        for c in range(e.shape[1]):
            e[i, c] *= factor
        e[i, y[i]] = -wrong * factor


@kernel
def cross_entropy_gradient(z: Matrix, y: Integers, d_z: Matrix) -> bool:
    if not are_classes(y, len(z), z.shape[1]):
        return False
    subtract_maximum(z, d_z)
    exponentiate(flat(d_z))
    to_cross_entropy_gradient(d_z, y, flat(z)[:0], ONE)
    return True


@kernel
def mean_cross_entropy(
    z: Matrix, y: Integers, sample_weight: Vector, d_z: Matrix, loss: Vector
) -> bool:
    weighted = len(sample_weight) > 0
    if not are_classes(y, len(z), z.shape[1]) or (weighted and len(sample_weight) != len(z)):
        return False
    total, scale = 0.0, ONE if weighted else ONE / float32(len(z))
    subtract_maximum(z, d_z)
    for i in range(len(z)):
        total -= d_z[i, y[i]] * (sample_weight[i] if weighted else scale)
    exponentiate(flat(d_z))
    for i in range(len(z)):
        total += np.log(row_sum(d_z, i)) * (sample_weight[i] if weighted else scale)
    loss[0] = total
    to_cross_entropy_gradient(d_z, y, sample_weight, scale)
    return True
