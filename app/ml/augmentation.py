"""Making more images from a few. An augmentation is ``(images, labels, rng) -> (images, labels)``.

Images are (N, D), each a square with its rows laid end to end, and with shades from 0 to 1.
"""

from math import isqrt

import numpy as np

from .arrays import Array, Labels


def varied(images: Array, shift: int, flips: int, rng: np.random.Generator) -> Array:
    """Roll each image by up to `shift` pixels each way, then invert `flips` different pixels."""
    count, pixels = images.shape
    draws, side = rng.random((count, 2 + pixels)), isqrt(pixels)
    down, right = (draws[:, :2] * (2 * shift + 1)).astype(int).T - shift
    row, column = np.divmod(np.arange(pixels), side)
    source = (row - down[:, None]) % side * side + (column - right[:, None]) % side
    moved = np.take_along_axis(images, source, axis=1)
    inverted = np.arange(count)[:, None], draws[:, 2:].argsort(axis=1)[:, :flips]
    moved[inverted] = 1 - moved[inverted]
    return moved


def shift_and_flip(
    images: Array, labels: Labels, rng: np.random.Generator, *, shift: int = 1, flips: int = 0
) -> tuple[Array, Labels]:
    """A digit that is moved or speckled is still the same digit, so it keeps its label."""
    return varied(images, shift, flips, rng), labels
