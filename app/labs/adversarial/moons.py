"""Two interleaved half circles: the shape of scikit-learn's ``make_moons``."""

import numpy as np
from numpy.typing import NDArray

NOISE = 0.1


def moons(
    n: int, rng: np.random.Generator, noise: float = NOISE
) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    """Returns points (n, 2) and labels. The moons alternate, so any first rows are balanced."""
    along, around = rng.spawn(2)
    labels = np.arange(n) % 2
    angle = np.pi * along.random(n)
    upper = np.column_stack([np.cos(angle), np.sin(angle)])
    points = np.where(labels[:, None], (1, 0.5) - upper, upper)
    return (points + noise * around.standard_normal((n, 2))).astype(np.float32), labels
