"""`sample-size`: what more training images do to test accuracy."""

from statistics import fmean

import numpy as np

from ....data.synthetic.digit_images import CLASSES
from ....i18n import Message
from ....kit.claims import Findings, effect, note
from ....kit.comparisons import NEGLIGIBLE
from ..analysis import (
    TEST,
    TRAIN,
    Details,
    SampleSizeResult,
    extreme_sizes,
)
from . import caveats, copying

ONE_SIZE = note(
    "sample-size.one-size",
    "With a training set of {many}, the network scores {train:.0%} on the images that it trained "
    "on and {high:.0%} on new ones. More sizes would show a trend.",
)
TREND = {
    1: effect(
        "sample-size.rises",
        "As the training set grows from {few} to {many} images, test accuracy rises from {low:.0%} "
        "to {high:.0%}. The gap to training accuracy goes from {wide:.0f} points to {narrow:.0f}.",
    ),
    0: note(
        "sample-size.level",
        "As the training set grows from {few} to {many} images, test accuracy goes from {low:.0%} "
        "to {high:.0%}: {verdict}.",
    ),
    -1: effect(
        "sample-size.falls",
        "As the training set grows from {few} to {many} images, test accuracy falls from {low:.0%} "
        "to {high:.0%}.",
    ),
}
COPIES = note(
    "sample-size.copies",
    "With no noise in the test set, a training set of {many} scores {high:.0%}. But {seen:.0%} of "
    "the test images are exact copies of training images, so that score mostly measures memory.",
)
WIDER = note(
    "sample-size.wider-shift",
    "The training images move further than the test images, so only about {useful:.0%} of them sit "
    "where a test image can. A training set of {many} scores {high:.0%}.",
)
NARROWER = note(
    "sample-size.narrower-shift",
    "About {unseen:.0%} of the test images sit where no training image does, however many are "
    "drawn. From {few} to {many} training images, test accuracy goes from {low:.0%} to {high:.0%}.",
)
PERFECT = note(
    "sample-size.perfect",
    "Perfect training accuracy is not good news in itself: with a training set of {few}, the "
    "network gets every training image right and {low:.0%} of the test images.",
)
LEVELS_OFF = note(
    "sample-size.distinct",
    "Only about {distinct:.0f} of the {many} training images differ from one another. The rest are "
    "repeats, which teach nothing new.",
)
CONFUSED = note(
    "sample-size.confused",
    "With the most images, the commonest mistake is to read {truth} as {predicted}. It happens to "
    "{share:.0%} of the test images of that digit.",
)


def _growth(result: SampleSizeResult) -> Findings:
    params, ends, trials = result.params, extreme_sizes(result.rows), result.details["trials"]
    few, many = min(ends), max(ends)
    small, large = ends[few], ends[many]
    span = {"few": few, "many": many, "low": small.mean(TEST), "high": large.mean(TEST)}
    seen = fmean(trial["seen"] for trial in large.select(trials))
    distinct = fmean(trial["distinct"] for trial in large.select(trials))
    # The positions of the test images, as a multiple of those of the training images.
    moved = params.recipe["shift"]
    overlap = ((2 * params.test_shift + 1) / (2 * (params.train_shift + moved) + 1)) ** 2

    if params.test_flips == 0 and seen > 0.5 and large.mean(TEST) >= 0.9 * seen:
        yield COPIES(seen=seen, **span)
    if overlap < 1 and not moved:  # Moved copies do not spread evenly over their positions.
        yield WIDER(useful=overlap, **span)
    if few == many:
        yield ONE_SIZE(train=large.mean(TRAIN), **span)
    elif overlap > 1:
        yield NARROWER(unseen=1 - 1 / overlap, **span)
    else:
        gaps = {"wide": 100 * small.mean("gap"), "narrow": 100 * large.mean("gap")}
        growth = large.against(small, TEST, least=NEGLIGIBLE)
        yield TREND[growth.sign](**span, **gaps, verdict=growth)
    if not params.label_noise and small.mean(TRAIN) == 1 and small.mean(TEST) < 0.8:
        yield PERFECT(**span)
    # A repeat does teach something if it outvotes a wrong label, or is copied in another way.
    if distinct < many / 2 and not params.label_noise and not params.copies:
        yield LEVELS_OFF(distinct=distinct, many=many)


def _confused(details: Details) -> Findings:
    errors = np.array(details["confusion"]) * (1 - np.eye(CLASSES))
    truth, predicted = divmod(int(errors.argmax()), CLASSES)
    if (share := float(errors.max())) >= 0.01:
        yield CONFUSED(truth=truth, predicted=predicted, share=share)


def findings(result: SampleSizeResult) -> list[Message]:
    headline, *others = _growth(result)
    notes = *copying(result.params), *caveats(result, result.params.label_noise)
    return [headline, *notes, *others, *_confused(result.details)]
