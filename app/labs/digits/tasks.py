"""The images that one digit classifier is trained and tested on."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
from pydantic import AliasChoices, Field

from ...data.streams import stream
from ...data.synthetic.digit_images import (
    TRAIN_SIZE,
    Dataset,
    Digits,
    Images,
    Labels,
    add_label_noise,
    shift_and_flip,
    split,
)
from ...kit.trial import Inputs, image_keys
from .methods import METHODS, MethodId, Preprocess


class Draw(Inputs):
    """One repeat's training and test images."""

    dataset: Dataset
    train_shift: int
    test_shift: int
    test_flips: int
    seed: int
    repeat: int


class DigitInputs(Inputs):
    """`size` images, each made into `copies`; `threshold` is None where labels are not cleaned.

    `method` is None outside `preprocessing`.
    """

    # Runs that version 0.1.0 stored call this "source", and their models must still be found.
    draw: Draw = Field(validation_alias=AliasChoices("draw", "source"))
    hidden: int
    steps: int
    learning_rate: float
    decay: float
    size: int = TRAIN_SIZE
    copies: int = 1
    shift: int = 0
    flips: int = 0
    rate: float = 0.0
    threshold: float | None = None
    method: MethodId | None = None

    def for_training(self) -> Self:
        draw = self.draw.model_copy(update={"test_shift": 0, "test_flips": 0})
        return self.model_copy(update={"draw": draw})


@dataclass(frozen=True)
class LabelledImages:
    """Images with the labels that a network is `given`. `truth` is used only for scoring."""

    images: Images
    given: Labels
    truth: Labels


@lru_cache(maxsize=8)
def drawn(draw: Draw) -> tuple[Digits, Digits]:
    train, test = split(draw.dataset, draw.seed, draw.repeat)
    train_rng, test_rng = (stream(draw.seed, draw.repeat, "vary", s) for s in ("train", "test"))
    return (
        Digits(shift_and_flip(train.images, draw.train_shift, 0, train_rng), train.labels),
        Digits(
            shift_and_flip(test.images, draw.test_shift, draw.test_flips, test_rng), test.labels
        ),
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
    copies = [
        shift_and_flip(real.images, inputs.shift, inputs.flips, stream(seed, repeat, "copy", k))
        for k in range(inputs.copies)
    ]
    given, truth = np.tile(real.given, inputs.copies), np.tile(real.truth, inputs.copies)
    return LabelledImages(np.concatenate(copies), given, truth)


def preprocessing(inputs: DigitInputs, train: LabelledImages) -> Preprocess:
    """What the network's images go through. It is fitted to the training set alone."""
    return METHODS[inputs.method or "none"].fit(train.images)
