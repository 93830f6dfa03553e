"""Somebody's own augmentation or cleaner. The server trains on what it made, as the run did."""

from dataclasses import replace
from math import log

import numpy as np

from ...data.content import Content
from ...data.datasets import Datasets
from ...data.streams import stream
from ...data.synthetic.digit_images import CLASSES, PIXELS, Digits
from ...errors import Refusal
from ...harness.digits import augmentation_materials, cleaner_materials
from ...harness.files import HandIn, Materials
from ...harness.returns import check_budget, check_kept, checked_images
from ...i18n import _, phrase
from ...kit.entries import Scores
from ...kit.exercises import Exercise, Rivals, Task, share_of
from ...kit.intervals import Estimate
from ...kit.methods import CLEANERS
from ...kit.parts import Trial
from ...kit.trial import Weights, diverged
from ...ml.losses import cross_entropy
from ...ml.network import forward, predict
from .analysis import (
    CLEANING_SCORES,
    TEST,
    TRAIN,
    AugmentationResult,
    LabelNoiseResult,
    Recipe,
    transform_name,
)
from .methods import CREDIBLE
from .plan import seconds
from .suspects import is_upload
from .tasks import DigitInputs, drawn, originals, training_set
from .trial import checkpoints, cleaned, training_states

ON_UPLOAD = phrase(
    "exercise.no-true-labels",
    "Nobody knows which of an upload's labels are wrong, so a cleaner cannot be scored on it. "
    "Choose one of the digit data sets.",
)


def _trained_on(inputs: DigitInputs, data: Digits) -> Scores:
    watched = checkpoints(inputs.steps)
    nets = [state.snapshot() for state in training_states(inputs, data) if state.step in watched]
    losses = [float(cross_entropy(forward(n, data.images)[-1], data.labels).mean()) for n in nets]
    scores: Scores = {TEST: None, TRAIN: None, "n_train": Estimate(len(data.labels))}
    if not diverged(losses, log(CLASSES)):
        for column, tested in (TEST, drawn(inputs.draw)[1]), (TRAIN, data):
            scores[column] = share_of(predict(nets[-1], tested.images) == tested.labels)
    return scores


def _most_copies(result: AugmentationResult) -> int:
    return max(range(len(result.rows)), key=lambda row: result.rows[row]["copies"])


def _augmentation_task(
    result: AugmentationResult, row: int, trial: Trial[DigitInputs], datasets: Datasets
) -> Task[DigitInputs]:
    inputs = trial.inputs.model_copy(update={"augmentation": "none", "shift": 0, "flips": 0})
    description = _(
        "Make up to {budget:,} training images from {size:,} real ones. Your function is called "
        "up to {copies} times. The server trains a network on them, and tests it."
    ).format(budget=inputs.size * inputs.copies, size=inputs.size, copies=inputs.copies)
    return Task(replace(trial, inputs=inputs, seconds=seconds(inputs)), description)


def _to_augment(inputs: DigitInputs, content: Content | None, weights: Weights) -> Materials:
    real, draw = originals(inputs), inputs.draw
    streams = [stream(draw.seed, draw.repeat, "copy", k) for k in range(inputs.copies)]
    return augmentation_materials(real.images, real.given, streams)


def _judge_augmentation(
    inputs: DigitInputs, content: Content | None, weights: Weights, hand_in: HandIn
) -> Scores:
    real, count = originals(inputs), max(hand_in.rows("images"), 1)
    check_budget(count, inputs.size * inputs.copies)
    images = hand_in.array("images", (count, PIXELS), np.float32)
    made = images, hand_in.array("labels", (count,), float)
    x, y = checked_images(made, real.images, real.given)
    return _trained_on(inputs, Digits(x, y.astype(np.int64)))


def _augmentations(result: AugmentationResult, row: int) -> Rivals:
    own, rows = result.rows[row], {}
    for other in result.rows:
        recipe = Recipe(**{name: other[name] for name in Recipe._fields})
        if other["repeat"] == own["repeat"] and (
            recipe == Recipe() or recipe.copies == own["copies"]
        ):
            rows[transform_name(recipe.transform)] = other
    caption = _(
        "All have the same real images, network, steps and test, from one repeat, and may make "
        "{budget:,} images."
    )
    return Rivals([TEST], rows, caption.format(budget=result.params.base_size * own["copies"]))


def _noisiest(result: LabelNoiseResult) -> int:
    return max(range(len(result.rows)), key=lambda row: result.rows[row].get("rate", 0))


def _cleaner_task(
    result: LabelNoiseResult, row: int, trial: Trial[DigitInputs], datasets: Datasets
) -> Task[DigitInputs]:
    if is_upload(result.params):
        raise Refusal(409, ON_UPLOAD())
    plain = {"cleaner": "none", "threshold": None, "hidden": result.params.hidden}
    inputs = trial.inputs.model_copy(update=plain)
    description = _(
        "Of {size:,} labels, {rate:.0%} were redrawn at random. Choose the images to keep. The "
        "server trains a network on them, and tests it."
    ).format(size=inputs.size, rate=inputs.rate)
    return Task(replace(trial, inputs=inputs, seconds=seconds(inputs)), description)


def _to_clean(inputs: DigitInputs, content: Content | None, weights: Weights) -> Materials:
    real = originals(inputs)
    p = cleaned(inputs.model_copy(update={"cleaner": CREDIBLE, "threshold": 0.0}))[1]
    assert p is not None
    return cleaner_materials(real.images, real.given, p)


def _judge_cleaner(
    inputs: DigitInputs, content: Content | None, weights: Weights, hand_in: HandIn
) -> Scores:
    keep, wrong = hand_in.array("keep", (inputs.size,), bool), originals(inputs).wrong
    check_kept(keep)
    kept, found = training_set(inputs).kept(~keep), (wrong[~keep], ~keep[wrong])
    flags = dict(zip(CLEANING_SCORES, map(share_of, found), strict=True))
    return _trained_on(inputs, Digits(kept.images, kept.given)) | flags


def _cleaners(result: LabelNoiseResult, row: int) -> Rivals:
    own = result.rows[row]
    same = {"repeat": own["repeat"], "rate": own["rate"], "hidden": result.params.hidden}
    rows = {_(CLEANERS[r["method"]].label): r for r in result.rows if same.items() <= r.items()}
    caption = _(
        "All have the same images, network, steps and test, from one repeat, with {rate:.0%} of "
        "the labels redrawn."
    )
    return Rivals([TEST], rows, caption.format(rate=own["rate"]))


AUGMENTATION = Exercise(
    (TEST, TRAIN, "n_train"),
    _augmentation_task,
    _to_augment,
    _judge_augmentation,
    _augmentations,
    _most_copies,
)
CLEANER = Exercise(
    (TEST, *CLEANING_SCORES, TRAIN, "n_train"),
    _cleaner_task,
    _to_clean,
    _judge_cleaner,
    _cleaners,
    _noisiest,
)
