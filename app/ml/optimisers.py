"""Adam (Kingma and Ba, 2015), and the schedules that set its learning rate at each step."""

from collections.abc import Callable

import numpy as np

from .arrays import Array, flush_to_zero
from .primitives import primitive

BETA_1, BETA_2, EPSILON = 0.9, 0.999, 1e-8

# A schedule maps the share of training that is done to a multiple of the learning rate.
Schedule = Callable[[float], float]


def constant(done: float) -> float:
    return 1


def linear_decay(done: float) -> float:
    return 1 - done


class Adam:
    """Updates one vector of parameters in place."""

    def __init__(self, theta: Array) -> None:
        self.theta = theta
        self.m = np.zeros_like(theta)  # The running mean of the gradient.
        self.v = np.zeros_like(theta)  # The running mean of its square.
        self.t = 0

    @primitive
    def step(self, gradient: Array, learning_rate: float) -> None:
        """θ ← θ − learning_rate · m̂ / (√v̂ + ε), where m̂ = m / m_scale and √v̂ = √v / v_scale."""
        self.t += 1
        self.m *= BETA_1
        self.m += (1 - BETA_1) * gradient
        self.v *= BETA_2
        self.v += (1 - BETA_2) * gradient * gradient
        if self.t % 100 == 0:
            flush_to_zero(self.m, below=1e-30)
        # Both means start at zero, so early on they are too small by these factors.
        m_scale, v_scale = 1 - BETA_1**self.t, (1 - BETA_2**self.t) ** 0.5
        step_size = learning_rate * v_scale / m_scale
        self.theta -= step_size * self.m / (np.sqrt(self.v) + EPSILON * v_scale)
