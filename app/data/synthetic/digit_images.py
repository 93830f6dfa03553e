"""8x8 digits for the digit labs: seven-segment glyphs, handwriting, and wrong labels.

Images are rows of 64 numbers from 0 to 1.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ..public.handwritten import handwritten
from ..streams import stream

Dataset = Literal["seven_segment", "handwritten"]
Images = NDArray[np.float32]
Labels = NDArray[np.int64]

SIDE, PIXELS, CLASSES = 8, 64, 10
TRAIN_SIZE, TEST_SIZE = 400, 800

# Segments have their usual letters: a is the top bar, b to f follow clockwise,
# and g is the middle.
_SEGMENTS = {
    "a": np.s_[1, 1:7],
    "b": np.s_[1:4, 6],
    "c": np.s_[3:7, 6],
    "d": np.s_[6, 1:7],
    "e": np.s_[3:7, 1],
    "f": np.s_[1:4, 1],
    "g": np.s_[3, 1:7],
}
_LIT = ("abcdef", "bc", "abdeg", "abcdg", "bcfg", "acdfg", "acdefg", "abc", "abcdefg", "abcdfg")


@dataclass(frozen=True)
class Digits:
    images: Images
    labels: Labels


def glyphs() -> Images:
    """Draws the digits 0 to 9 as a calculator shows them. The shape is (10, 64)."""
    drawn = np.zeros((CLASSES, SIDE, SIDE), np.float32)
    for digit, segments in enumerate(_LIT):
        for segment in segments:
            drawn[digit][_SEGMENTS[segment]] = 1
    return drawn.reshape(CLASSES, PIXELS)


def split(dataset: Dataset, seed: int, repeat: int) -> tuple[Digits, Digits]:
    """Returns training and test digits in random order, with no shifts or flips yet."""
    if dataset == "handwritten":
        images, labels = handwritten()
        order = stream(seed, repeat, "digits", "split").permutation(len(labels))
        train, test = order[:TRAIN_SIZE], order[TRAIN_SIZE : TRAIN_SIZE + TEST_SIZE]
    else:
        images, labels = glyphs(), np.arange(CLASSES)
        train = stream(seed, repeat, "digits", "train").permutation(TRAIN_SIZE) % CLASSES
        test = stream(seed, repeat, "digits", "test").permutation(TEST_SIZE) % CLASSES
    return Digits(images[train], labels[train]), Digits(images[test], labels[test])


def add_label_noise(labels: Labels, rate: float, rng: np.random.Generator) -> Labels:
    """Redraw a share of the labels from all ten classes, so a tenth of those stay right.

    With equal streams, a higher rate spoils the same labels as a lower one, and more besides.
    """
    order, redrawn = rng.permutation(len(labels)), rng.integers(CLASSES, size=len(labels))
    return np.where(order < round(rate * len(labels)), redrawn, labels)
