"""Two classes in the plane, along a valley. Each of three shifts moves one thing."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

CENTRE, TRAVEL = -1.0, 3.6  # The source's place along the valley, and how far the target can go.
DEPTH, SHARPNESS = 1.2, 4.0
MOST_SHARE = 0.95


def _valley(x1: NDArray[Any]) -> NDArray[Any]:
    return np.asarray(DEPTH * (np.sqrt(0.25 + x1**2) - 1.5))


def rule(x1: NDArray[Any], x2: NDArray[Any], concept: float) -> NDArray[Any]:
    """The log-odds of class 1, which lies above the valley. `concept` turns that by up to 180°."""
    angle = np.pi * concept
    return np.asarray(
        SHARPNESS * (np.cos(angle) * (x2 - _valley(x1)) + np.sin(angle) * (x1 - CENTRE))
    )


def draw(
    size: int, rng: np.random.Generator, covariate: float = 0, label: float = 0, concept: float = 0
) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """Label shift keeps only some of class 0, picked at random, so P(x|y) stays as it was."""
    share = 0.5 + (MOST_SHARE - 0.5) * label
    kept = (1 - share) / share
    x, y = np.empty((0, 2)), np.empty(0, np.int64)
    while len(y) < size:
        along, across = rng.standard_normal((2, size))
        x1 = CENTRE + TRAVEL * covariate + along
        x2 = _valley(x1) + across
        is_one = rng.logistic(size=size) < rule(x1, x2, concept)
        keep = is_one | (rng.random(size) < kept)
        x, y = np.vstack([x, np.column_stack([x1, x2])[keep]]), np.append(y, is_one[keep])
    return x[:size], y[:size]
