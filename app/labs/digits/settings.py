"""The settings of the digit experiments."""

from functools import partial
from typing import Annotated

from pydantic import ConfigDict, Field, with_config
from typing_extensions import TypedDict

from ...data.synthetic.digit_images import TRAIN_SIZE, Dataset
from ...i18n import N_
from ...kit.fields import (
    TrainingSettings,
    count,
    repeats_setting,
    setting,
    several,
    share,
)
from ...kit.methods import AugmentationId, CleanerId
from .methods import CREDIBLE, NAMES, SHIFT_AND_FLIP, PreprocessorId

MAX_HIDDEN, MAX_SHIFT, MAX_FLIPS, MAX_COPIES = 256, 3, 16, 32
IMAGES, NETWORK, TRAINING_SET = N_("Images"), N_("Network"), N_("Training set")
DATASETS = {"seven_segment": N_("Seven-segment"), "handwritten": N_("Handwritten")}
_REDRAWN = (
    N_("Labels redrawn"),
    N_("The share of training labels replaced by a random digit. A tenth of those stay right."),
)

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


# Every experiment takes a training size, label noise and augmentation. It varies at most one of
# them, as a list of its own, and holds the others at these settings.
_train_size = partial(
    count,
    label=N_("Real images"),
    help=N_("The training images, before any are copied or dropped."),
    ge=10,
    le=TRAIN_SIZE,
)
_label_noise = partial(share, 0.0, *_REDRAWN, group=TRAINING_SET)
_copies = partial(
    count,
    label=N_("Copies of each image"),
    help=N_("Train on this many altered copies in place of each image. 0 is no augmentation."),
    ge=0,
    le=MAX_COPIES,
)


class DigitSettings(TrainingSettings):
    dataset: Dataset = setting(
        "seven_segment",
        N_("Digits"),
        N_("Drawn as on a calculator, or written by people."),
        main=True,
        labels=DATASETS,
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


class OneRecipeSettings(DigitSettings):
    """For the experiments that augment in one way, if at all."""

    copies: int = _copies(0, group=TRAINING_SET)
    copy_shift: int = setting(
        1,
        N_("Shift of copies"),
        N_("Each copy is moved by up to this many pixels each way."),
        group=TRAINING_SET,
        ge=0,
        le=MAX_SHIFT,
    )
    copy_flips: int = setting(
        0,
        N_("Flipped pixels in copies"),
        N_("This many pixels of each copy are inverted."),
        group=TRAINING_SET,
        ge=0,
        le=MAX_FLIPS,
    )

    @property
    def recipe(self) -> dict[str, int]:
        """Without augmentation, each image is its own single, unaltered copy."""
        if not self.copies:
            return {"copies": 1, "shift": 0, "flips": 0}
        return {"copies": self.copies, "shift": self.copy_shift, "flips": self.copy_flips}


class SampleSizeSettings(OneRecipeSettings):
    label_noise: float = _label_noise()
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
    label_noise: float = _label_noise()
    base_size: int = count(
        40,
        N_("Real images"),
        N_("The training images that the copies are made from."),
        main=True,
        le=TRAIN_SIZE,
    )
    copies: list[Annotated[int, Field(ge=1, le=MAX_COPIES)]] = several(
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
    methods: list[AugmentationId] = several(
        [SHIFT_AND_FLIP],
        N_("Methods"),
        N_("The ways to make a copy. Each is set against a network trained on the real images."),
        group=TRAINING_SET,
    )


class LabelNoiseSettings(OneRecipeSettings):
    dataset: str = setting(  # type: ignore[assignment]
        "seven_segment",
        N_("Data"),
        N_("Digits whose labels are spoilt on purpose, or your own table with the labels it has."),
        main=True,
        labels=DATASETS,
        upload=("features", "texts"),
        resets=("threshold",),
        max_length=32,
    )
    train_size: int = _train_size(TRAIN_SIZE, group=TRAINING_SET)
    rates: list[Annotated[float, Field(ge=0, le=1)]] = several(
        [0.0, 0.05, 0.1, 0.2, 0.4],
        *_REDRAWN,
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
    methods: list[CleanerId] = several(
        [CREDIBLE],
        N_("Methods"),
        N_("The ways to choose which images to keep. Each is set against keeping them all."),
        group=TRAINING_SET,
    )
    threshold: float = share(
        0.25,
        N_("Cleaning threshold"),
        N_("Doubt a label if it gets less than this share of the likeliest class's probability."),
        main=True,
    )
    widen: int = count(
        1,
        N_("Try a wider network"),
        N_("Above 1, also train a network this many times as wide on the uncleaned labels."),
        main=True,
        le=8,
    )
    # With the usual three, one run in five cannot tell what cleaning wins back.
    repeats: int = repeats_setting(5)


class PreprocessingSettings(OneRecipeSettings):
    methods: list[PreprocessorId] = several(
        list(NAMES),
        N_("Methods"),
        N_("Each is fitted to the training images, and applied to the test images too."),
        main=True,
        labels=NAMES,
    )
    train_size: int = _train_size(40, main=True)
    copies: int = _copies(8, main=True)
    label_noise: float = _label_noise()
    focus: str = Field(
        "", description=N_("Chooses the headline and the first chart. It trains nothing.")
    )
    # With the usual three, one run in five cannot tell the two roads apart.
    repeats: int = repeats_setting(5)
