"""The images that one digit classifier is trained and tested on."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ...data.streams import stream
from ...data.synthetic.digit_images import (
    TRAIN_SIZE,
    Dataset,
    Digits,
    Images,
    Labels,
    add_label_noise,
    split,
)
from ...kit.methods import AUGMENTATIONS, PinnedAugmentation, PinnedCleaner
from ...kit.trial import Inputs, image_keys
from ...ml.augmentation import varied
from ...ml.preprocessing import PREPROCESSORS, Preprocess
from .methods import SHIFT_AND_FLIP, PreprocessorId


class Draw(Inputs):
    """One repeat's training and test images."""

    dataset: Dataset
    train_shift: int
    test_shift: int
    test_flips: int
    seed: int
    repeat: int


class DigitInputs(Inputs):
    """`size` images, of which the `cleaner` keeps some, each made into `copies`.

    shift, flips, threshold: the options of the built-in augmentation and cleaner.
    method: None outside `preprocessing`.
    table: the upload whose own labels are judged, in place of training a network.
    """

    draw: Draw
    hidden: int
    steps: int
    learning_rate: float
    decay: float
    size: int = TRAIN_SIZE
    copies: int = 1
    augmentation: PinnedAugmentation = SHIFT_AND_FLIP
    shift: int = 0
    flips: int = 0
    rate: float = 0.0
    cleaner: PinnedCleaner = "none"
    threshold: float | None = None
    method: PreprocessorId | None = None
    table: str = ""

    def for_training(self) -> Self:
        draw = self.draw.model_copy(update={"test_shift": 0, "test_flips": 0})
        return self.model_copy(update={"draw": draw})


@dataclass(frozen=True)
class LabelledImages:
    """Images with the labels that a network is `given`. `truth` is used only for scoring."""

    images: Images
    given: Labels
    truth: Labels

    @property
    def wrong(self) -> NDArray[np.bool_]:
        return np.not_equal(self.given, self.truth)

    def kept(self, flagged: NDArray[np.bool_]) -> "LabelledImages":
        """Without any copy of the real images that cleaning `flagged`."""
        keep = ~np.resize(flagged, len(self.given))
        return LabelledImages(self.images[keep], self.given[keep], self.truth[keep])


@lru_cache(maxsize=8)
def drawn(draw: Draw) -> tuple[Digits, Digits]:
    train, test = split(draw.dataset, draw.seed, draw.repeat)
    train_rng, test_rng = (stream(draw.seed, draw.repeat, "vary", s) for s in ("train", "test"))
    return (
        Digits(varied(train.images, draw.train_shift, 0, train_rng), train.labels),
        Digits(varied(test.images, draw.test_shift, draw.test_flips, test_rng), test.labels),
    )


@lru_cache(maxsize=8)
def held_out_keys(draw: Draw) -> list[int]:
    """What identifies each test image, however it was shifted or speckled."""
    return image_keys(split(draw.dataset, draw.seed, draw.repeat)[1].images)


def originals(inputs: DigitInputs) -> LabelledImages:
    """The real training images. A larger set has the same wrong labels, and more besides."""
    pool, size = drawn(inputs.draw)[0], inputs.size
    noise = stream(inputs.draw.seed, inputs.draw.repeat, "label noise")
    given = add_label_noise(pool.labels, inputs.rate, noise)
    return LabelledImages(pool.images[:size], given[:size], pool.labels[:size])


def training_set(inputs: DigitInputs) -> LabelledImages:
    """Copy k of every image comes before copy k + 1, so more copies only add rows."""
    seed, repeat, real = inputs.draw.seed, inputs.draw.repeat, originals(inputs)
    augment, copies = AUGMENTATIONS[inputs.augmentation].function, []
    is_built_in = inputs.augmentation == SHIFT_AND_FLIP
    options = {"shift": inputs.shift, "flips": inputs.flips} if is_built_in else {}
    for k in range(inputs.copies):
        rng = stream(seed, repeat, "copy", k)
        images, given = augment(real.images, real.given, rng, **options)
        # Where a method makes labels of its own, nobody knows better ones.
        copies.append((images, given, real.truth if np.array_equal(given, real.given) else given))
    return LabelledImages(*map(np.concatenate, zip(*copies, strict=True)))


def preprocessing(inputs: DigitInputs, train: LabelledImages) -> Preprocess:
    """What the network's images go through. It is fitted to the training set alone."""
    return PREPROCESSORS[inputs.method or "none"](train.images)
