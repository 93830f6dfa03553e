"""Making a digit that was drawn on the 8x8 grid look like the handwritten data.

Those digits were scaled to the height of a 32x32 bitmap and centred, and each 4x4 block of the
bitmap became one pixel. A drawing gets the same treatment, with a pen that is as wide as it takes
to lay down the data's usual amount of ink.
"""

import numpy as np
from numpy.typing import NDArray

SIDE, BLOCK = 8, 4
BITMAP = SIDE * BLOCK
# The means of the data, in the bitmap's pixels: how many hold ink, and the box around the middle of
# the strokes, which is half a pen's width inside the ink.
INK, HEIGHT, WIDTH = 313, 26, 13


def like_handwriting(drawing: NDArray[np.float64]) -> NDArray[np.float64]:
    """From 64 cells of 0 or 1, at least one of them inked, to 64 shades from 0 to 1."""
    cells = np.argwhere(drawing.reshape(SIDE, SIDE))
    # Strokes join cells that touch, whether by a side or by a corner.
    start, end = cells[np.argwhere(np.abs(cells[:, None] - cells).max(axis=2) <= 1).T]
    path = np.linspace(start, end, 9).reshape(-1, 2)

    size = np.maximum(np.ptp(cells, axis=0), 1)
    scale = np.minimum(HEIGHT / size[0], (HEIGHT, WIDTH) / size)
    centre = (cells[:, 0].min() + cells[:, 0].max()) / 2, path[:, 1].mean()
    path = (path - centre) * scale + (BITMAP - 1) / 2

    pixels = np.indices((BITMAP, BITMAP)).reshape(2, -1).T
    distance = np.linalg.norm(pixels[:, None] - np.unique(path, axis=0), axis=2).min(axis=1)
    bitmap = distance <= np.sort(distance)[INK]
    return np.asarray(bitmap.reshape(SIDE, BLOCK, SIDE, BLOCK).mean(axis=(1, 3)).ravel())
