"""Train one digit classifier. All the experiments share this, and so share cached models."""

from collections.abc import Iterator
from math import log
from typing import Any, NotRequired, TypedDict

import numpy as np
from numpy.typing import NDArray

from ...data.content import Content
from ...data.streams import stream
from ...data.synthetic.digit_images import CLASSES, PIXELS, TEST_SIZE, Digits
from ...kit.export import Exported
from ...kit.methods import CLEANERS
from ...kit.trial import Folds, Outcome, Row, Weights, by_fold, diverged, rounded
from ...ml import cleaning
from ...ml.arrays import Array
from ...ml.full_batch import full_batch
from ...ml.losses import accuracy, cross_entropy
from ...ml.network import Network, forward, predict
from ...ml.train import TrainingState
from ...ml.train import train as training_loop
from . import judging
from .methods import CREDIBLE, SHIFT_AND_FLIP
from .tasks import (
    DigitInputs,
    LabelledImages,
    drawn,
    held_out_keys,
    originals,
    preprocessing,
    training_set,
)

SHADES = 16  # Both data sets hold whole sixteenths, so images are stored exactly as integers.
SHOWN, COPIES_SHOWN, FLAGGED_SHOWN = 8, 4, 12
LEARNT = 0.95  # A network has learnt its training images once it gets this share of them right.


class Picture(TypedDict):
    """An image with its label as it was `given`, its true digit, and perhaps a network's answer."""

    shades: list[int]
    given: int
    truth: int
    predicted: NotRequired[int]


class History(TypedDict):
    """Training and test accuracy at each of the `checkpoints`."""

    train: list[float]
    test: list[float]


class TrialDetails(TypedDict, total=False):
    """A network that diverged has only the pictures of its data.

    made: the first copies of the first training image. Somebody's own augmentation need not keep
        the images in order, so its are taken from all through the training set.
    flagged: the first images that cleaning dropped.
    memorised: the share of the wrong labels that the network repeats.
    classes, distinct: how many different digits, and different images, it was trained on.
    seen: the share of the test images that are also training images.
    processed: the `test` pictures after preprocessing.
    judged: all that a trial on an upload keeps.
    """

    train: list[Picture]
    test: list[Picture]
    made: list[Picture]
    flagged: list[Picture]
    mistakes: list[Picture]
    confusion: list[list[int]]
    history: History
    memorised: float | None
    classes: int
    distinct: int
    seen: float
    processed: list[list[float]]
    folds: Folds
    judged: judging.Judged


def widths(hidden: int) -> tuple[int, ...]:
    return PIXELS, hidden, hidden // 2, CLASSES


def checkpoints(steps: int) -> list[int]:
    """Closer together early on, where accuracy changes fastest."""
    return sorted({round(steps * (i / 20) ** 2) for i in range(21)})


def untrained(inputs: DigitInputs) -> Network:
    weights = stream(inputs.draw.seed, inputs.draw.repeat, "weights")
    return Network.random(widths(inputs.hidden), weights)


def cleaned(inputs: DigitInputs) -> tuple[NDArray[np.bool_], Array | None]:
    """Which real images cleaning drops, and the held-out probabilities that it judged them by.

    It comes before the copying, since a judge that has seen a copy knows the image's label.
    """
    if inputs.cleaner == "none":
        return np.zeros(inputs.size, bool), None
    real = originals(inputs)
    p = cleaning.held_out_probabilities(
        untrained(inputs), real.images, real.given, learning_rate=inputs.learning_rate
    )
    options = {"threshold": inputs.threshold} if inputs.cleaner == CREDIBLE else {}
    flagged = ~CLEANERS[inputs.cleaner].function(real.images, real.given, p, **options)
    if flagged.all():  # That would leave no network, so the most credible image stays.
        flagged[p[np.arange(inputs.size), real.given].argmax()] = False
    return flagged, p


def training_states(inputs: DigitInputs, kept: Digits) -> Iterator[TrainingState[Network]]:
    net = untrained(inputs)
    updates = full_batch(net, kept.images, kept.labels, weight_decay=inputs.decay)
    return training_loop(net, updates, steps=inputs.steps, learning_rate=inputs.learning_rate)


def train(inputs: DigitInputs, content: Content | None) -> Outcome[TrialDetails]:
    return score(inputs, content, {} if inputs.table else _fit(inputs.for_training()))


def _fit(inputs: DigitInputs) -> Weights:
    """Keep the network at every checkpoint, so that another test can draw its own curve."""
    flagged, judged = cleaned(inputs)
    data = training_set(inputs).kept(flagged)
    weights: dict[str, NDArray[Any]] = {"flagged": flagged}
    if judged is not None:
        weights["judged"] = judged
    kept = Digits(preprocessing(inputs, data)(data.images), data.given)
    nets, watched = [], checkpoints(inputs.steps)
    for state in training_states(inputs, kept):
        if state.step in watched:
            nets.append(state.snapshot())
        timing = inputs.method and "learnt" not in weights
        if timing and accuracy(forward(state.model, kept.images)[-1], kept.labels) >= LEARNT:
            weights["learnt"] = np.array([state.step])
    logits = [forward(net, kept.images)[-1] for net in nets]
    if diverged([float(cross_entropy(z, kept.labels).mean()) for z in logits], log(CLASSES)):
        return weights
    return weights | {
        "theta": nets[-1].theta,
        "checkpoints": np.stack([net.theta for net in nets]),
        "train_accuracy": np.array([accuracy(z, kept.labels) for z in logits]),
    }


def score(inputs: DigitInputs, content: Content | None, weights: Weights) -> Outcome[TrialDetails]:
    if content:
        row, found = judging.judged(content, inputs.draw.seed, inputs.threshold or 0)
        return Outcome(row, TrialDetails(judged=found))
    data, test = training_set(inputs), drawn(inputs.draw)[1]
    flagged, judged = weights["flagged"], weights.get("judged")
    kept, wrong = data.kept(flagged), originals(inputs).wrong
    details = _data_pictures(inputs, data, test)
    if judged is not None:
        dropped = np.flatnonzero(flagged)[:FLAGGED_SHOWN]
        details["flagged"] = _pictures(originals(inputs), dropped, judged)

    scores: Row = {"n_train": len(kept.given), "train_accuracy": None, "test_accuracy": None}
    scores |= {"flag_precision": None, "flag_recall": None}
    preprocess = preprocessing(inputs, kept)
    x = preprocess(test.images)
    if inputs.method:
        scores |= {"raw_test_accuracy": None, "steps_to_learn": None}
        details["processed"] = rounded(x[:SHOWN], 2)
    if "theta" not in weights:
        return Outcome(scores, details, weights, diverged=True)

    nets = [Network.of(widths(inputs.hidden), theta) for theta in weights["checkpoints"]]
    tested = [accuracy(forward(net, x)[-1], test.labels) for net in nets]
    net, history = nets[-1], History(train=weights["train_accuracy"].tolist(), test=tested)
    scores |= {"train_accuracy": history["train"][-1], "test_accuracy": history["test"][-1]}
    if judged is not None:
        scores |= {"flag_precision": _share(wrong[flagged]), "flag_recall": _share(flagged[wrong])}
    correct = {"test_accuracy": predict(net, x) == test.labels}
    if inputs.method:
        raw = correct["raw_test_accuracy"] = predict(net, test.images) == test.labels
        scores["raw_test_accuracy"] = float(raw.mean())
        scores["steps_to_learn"] = weights["learnt"].item() if "learnt" in weights else None
    known = {image.tobytes() for image in kept.images}
    details |= _mistakes(forward(net, x)[-1], test)
    repeated = predict(net, preprocess(kept.images)) == kept.given
    details |= TrialDetails(
        history=History(train=rounded(history["train"], 3), test=rounded(history["test"], 3)),
        memorised=_share(repeated[kept.wrong]),
        classes=len(set(kept.given.tolist())),
        distinct=len(known),
        seen=sum(image.tobytes() in known for image in test.images) / TEST_SIZE,
    )
    if inputs.draw.dataset == "handwritten":
        keys = held_out_keys(inputs.draw)
        details["folds"] = {column: by_fold(hits, keys) for column, hits in correct.items()}
    return Outcome(scores, details, weights)


def _share(hits: NDArray[np.bool_]) -> float | None:
    return float(hits.mean()) if len(hits) else None


def _pictures(
    of: LabelledImages, rows: NDArray[np.intp], scores: Array | None = None
) -> list[Picture]:
    pictures = []
    for row in rows:
        shades = np.rint(of.images[row].clip(0, 1) * SHADES).astype(int).tolist()
        pictures.append(Picture(shades=shades, given=int(of.given[row]), truth=int(of.truth[row])))
        if scores is not None:
            pictures[-1]["predicted"] = int(scores[row].argmax())
    return pictures


def _data_pictures(inputs: DigitInputs, data: LabelledImages, test: Digits) -> TrialDetails:
    first, made = np.arange(SHOWN), np.arange(min(inputs.copies, COPIES_SHOWN)) * inputs.size
    if inputs.augmentation != SHIFT_AND_FLIP:
        made = np.unique(np.linspace(0, len(data.given) - 1, SHOWN).astype(np.intp))
    return {
        "train": _pictures(originals(inputs), first[: inputs.size]),
        "test": _pictures(LabelledImages(test.images, test.labels, test.labels), first),
        "made": _pictures(data, made),
    }


def _mistakes(z: Array, test: Digits) -> TrialDetails:
    predicted = z.argmax(axis=1)
    counts = np.bincount(test.labels * CLASSES + predicted, minlength=CLASSES**2)
    missed = np.flatnonzero(predicted != test.labels)[:SHOWN]
    return {
        "confusion": counts.reshape(CLASSES, CLASSES).tolist(),
        "mistakes": _pictures(LabelledImages(test.images, test.labels, test.labels), missed, z),
    }


def export(inputs: DigitInputs, content: Content | None, weights: Weights) -> Exported:
    data, test = training_set(inputs).kept(weights["flagged"]), drawn(inputs.draw)[1]
    preprocess = preprocessing(inputs, data)
    tests = {
        "train_accuracy": (preprocess(data.images), data.given),
        "test_accuracy": (preprocess(test.images), test.labels),
    }
    if inputs.method:
        tests["raw_test_accuracy"] = test.images, test.labels
    return Exported(Network.of(widths(inputs.hidden), weights["theta"]), tests)
