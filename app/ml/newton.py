"""Newton's method for a smooth convex loss, without ever building the Hessian."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .arrays import Array

MAX_STEPS, MAX_HALVINGS, MAX_SOLVER_STEPS = 50, 20, 100
CONVERGED = 1e-6  # A float32 loss cannot show a smaller decrease than this.
SUFFICIENT_DECREASE = 1e-4


class Expansion(NamedTuple):
    """A loss at one point, to second order. The derivatives are worked out only when called."""

    loss: float
    gradient: Callable[[], Array]
    hessian_vector_product: Callable[[Array], Array]


def minimise(expand: Callable[[Array], Expansion], theta: Array) -> Array:
    """Start at `theta`, and repeat θ ← θ − H⁻¹ ∇ until the loss stops falling."""
    here = expand(theta)
    for _ in range(MAX_STEPS):
        gradient = here.gradient()
        step = conjugate_gradients(here.hessian_vector_product, gradient)
        # If the loss were quadratic, the step would lower it by half of this.
        decrement = float(np.vdot(gradient, step))
        if decrement < CONVERGED:
            return theta - step
        # A backtracking line search halves the step until the loss really falls.
        for length in 0.5 ** np.arange(MAX_HALVINGS, dtype=np.float32):
            there = expand(theta - length * step)
            if there.loss <= here.loss - SUFFICIENT_DECREASE * length * decrement:
                break
        theta, here = theta - length * step, there
    return theta


def conjugate_gradients(A: Callable[[Array], Array], b: Array) -> Array:
    """Solve A x = b until the residual is a twentieth of b, which is enough for a Newton step."""
    x, residual, direction = np.zeros_like(b), b.copy(), b
    squared_residual = float(np.vdot(b, b))
    tolerance = max(squared_residual / 20**2, 1e-12)
    for _ in range(MAX_SOLVER_STEPS):
        if squared_residual <= tolerance:
            break
        A_direction = A(direction)
        curvature = float(np.vdot(direction, A_direction))
        # A loss can be flat in some direction, such as adding one number to every class's bias,
        # and rounding errors can point that way.
        if curvature <= 0:
            break
        length = squared_residual / curvature
        x += length * direction
        residual -= length * A_direction
        previous, squared_residual = squared_residual, float(np.vdot(residual, residual))
        direction = residual + squared_residual / previous * direction
    return x
