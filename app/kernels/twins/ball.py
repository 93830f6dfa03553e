"""The twins of a ball's steps."""

from typing import Any

import numpy as np

from ...ml.adversarial import ball
from ...ml.adversarial.ball import Ball
from ...ml.adversarial.inputs import Input, Vectors
from ...ml.adversarial.norms import L2, L_INF
from ...ml.arrays import Array
from .common import F32, K, twin_of


@twin_of(ball.box)
def box(clean: Input, radius: float) -> Any:
    if type(clean) is not Vectors:
        return NotImplemented
    found = np.empty(clean.x.shape, F32), np.empty(clean.x.shape, F32), np.empty(clean.x.shape, F32)
    return found if K.box((clean.x, *clean.bounds, radius, *found)) else NotImplemented


@twin_of(Ball.uniform)
def uniform(self: Ball) -> Any:
    if type(self) is not Ball or self.norm is not L_INF or self.low.dtype != F32:
        return NotImplemented
    draws = self.rng.random(self.mask.shape, np.float32)
    if K.spread_over_box((draws, self.mask, self.radius, self.low, self.high)):
        return draws
    return self.project(self.radius * ((2 * draws - 1) * self.mask))


@twin_of(Ball.ascend)
def ascend(self: Ball, delta: Array | float, g: Array, step: float) -> Any:
    shape = self.low.shape
    if type(delta) is int:
        delta = np.full(shape, delta, F32)
    if type(self) is not Ball or type(delta) is not np.ndarray or not isinstance(step, int | float):
        return NotImplemented
    if not delta.shape == getattr(g, "shape", None) == shape:
        return NotImplemented
    length, out = step * self.radius, np.empty(shape, F32)
    if self.norm is L_INF and K.ascend_linf((delta, g, length, self.low, self.high, out)):
        return out
    if self.norm is L2 and K.ascend_l2(
        (shape[0], delta, g, length, self.radius, self.low, self.high, out)
    ):
        return out
    return NotImplemented
