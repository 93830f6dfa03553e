"""The 1,797 handwritten 8x8 digits of Alpaydin and Kaynak (1998), doi:10.24432/C50P49."""

from functools import cache
from importlib.metadata import distribution

import numpy as np
from numpy.typing import NDArray


@cache
def handwritten() -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    """Read-only images (1797, 64), scaled to 0..1, and their labels.

    scikit-learn's copy is read directly, because importing it costs a worker seconds and 100 MB.
    """
    path = distribution("scikit-learn").locate_file("sklearn/datasets/data/digits.csv.gz")
    table = np.loadtxt(str(path), delimiter=",", dtype=np.float32)
    images, labels = table[:, :-1] / np.float32(16), table[:, -1].astype(np.int64)
    images.flags.writeable = labels.flags.writeable = False
    return images, labels
