"""The settings of the three digit experiments."""

from functools import partial
from typing import Annotated

from pydantic import ConfigDict, Field, with_config
from typing_extensions import TypedDict

from ...data.digit_images import TRAIN_SIZE, Dataset
from ...i18n import N_
from ...labkit.fields import TrainingSettings, count, setting, several, share

MAX_HIDDEN, MAX_SHIFT, MAX_FLIPS = 256, 3, 16
IMAGES, NETWORK = N_("Images"), N_("Network")

# Each experiment chooses which of these three are `main`.
_pixels = partial(setting, 1, group=IMAGES, ge=0)
_train_shift = partial(
    _pixels,
    N_("Shift of training images"),
    N_("Each real training image is moved by up to this many pixels each way."),
    le=MAX_SHIFT,
)
_test_shift = partial(
    _pixels,
    N_("Shift of test images"),
    N_("Each test image is moved by up to this many pixels each way."),
    le=MAX_SHIFT,
)
_test_flips = partial(
    _pixels,
    N_("Flipped pixels in test images"),
    N_("This many pixels of each test image are inverted."),
    le=MAX_FLIPS,
)


class DigitSettings(TrainingSettings):
    dataset: Dataset = setting(
        "seven_segment",
        N_("Digits"),
        N_("Drawn as on a calculator, or written by people."),
        main=True,
        labels={"seven_segment": N_("Seven-segment"), "handwritten": N_("Handwritten")},
    )
    train_shift: int = _train_shift()
    test_shift: int = _test_shift()
    test_flips: int = _test_flips()
    hidden: int = count(
        32,
        N_("Hidden units"),
        N_("The width of the first hidden layer. The second is half as wide."),
        group=NETWORK,
        ge=2,
        le=MAX_HIDDEN,
    )
    learning_rate: float = setting(
        0.01,
        N_("Learning rate"),
        N_("How far each step moves the weights. Too high a rate makes training diverge."),
        group=NETWORK,
        scale="log",
        ge=0.0001,
        le=10,
    )
    steps: int = count(
        200,
        N_("Training steps"),
        N_("Each step uses every training image."),
        group=NETWORK,
        le=2000,
    )
    decay: float = setting(
        0.001,
        N_("Weight decay"),
        N_("Pulls the weights towards zero, which makes memorising harder."),
        group=NETWORK,
        step=0.001,
        ge=0,
        le=0.1,
    )


class SampleSizeSettings(DigitSettings):
    train_shift: int = _train_shift(main=True)
    test_flips: int = _test_flips(main=True)
    sizes: list[Annotated[int, Field(ge=1, le=TRAIN_SIZE)]] = several(
        [20, 40, 80, 160, 320],
        N_("Training set sizes"),
        N_("One network is trained for each. A larger set contains the smaller ones."),
        main=True,
        max_length=12,
    )


@with_config(ConfigDict(extra="forbid", strict=True))
class Transform(TypedDict):
    shift: Annotated[int, Field(title=N_("Shift"), ge=0, le=MAX_SHIFT)]
    flips: Annotated[int, Field(title=N_("Flips"), ge=0, le=MAX_FLIPS)]


class AugmentationSettings(DigitSettings):
    test_shift: int = _test_shift(main=True)
    base_size: int = count(
        40,
        N_("Real images"),
        N_("The training images that the copies are made from."),
        main=True,
        le=TRAIN_SIZE,
    )
    copies: list[Annotated[int, Field(ge=1, le=32)]] = several(
        [1, 2, 4, 8],
        N_("Copies of each image"),
        N_("Every copy is transformed. The original is not added."),
        main=True,
        max_length=8,
    )
    transforms: list[Transform] = several(
        [{"shift": shift, "flips": flips} for flips in (0, 2) for shift in (1, 2)],
        N_("Transforms"),
        N_("A copy is moved by up to “shift” pixels each way, and has “flips” pixels inverted."),
        main=True,
        max_length=6,
    )


class LabelNoiseSettings(DigitSettings):
    rates: list[Annotated[float, Field(ge=0, le=1)]] = several(
        [0.0, 0.05, 0.1, 0.2, 0.4],
        N_("Labels redrawn"),
        N_("The share of training labels replaced by a random digit. A tenth of those stay right."),
        main=True,
        scale="percent",
        max_length=10,
    )
    clean: bool = setting(
        True,
        N_("Clean the labels"),
        N_("Also train without the images whose labels look wrong."),
        main=True,
    )
    threshold: float = share(
        0.25,
        N_("Cleaning threshold"),
        N_("Drop an image if its label gets less than this share of the top digit's probability."),
        main=True,
    )
    widen: int = count(
        1,
        N_("Try a wider network"),
        N_("Above 1, also train a network this many times as wide on the uncleaned labels."),
        main=True,
        le=8,
    )
