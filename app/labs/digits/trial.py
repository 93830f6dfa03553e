"""Train one digit classifier. All three experiments share this, and so share cached models."""

from dataclasses import dataclass
from functools import lru_cache
from math import log

import numpy as np
from numpy.typing import NDArray

from ...data.content import Content
from ...data.digit_images import (
    CLASSES,
    PIXELS,
    TEST_SIZE,
    TRAIN_SIZE,
    Dataset,
    Digits,
    Images,
    Labels,
    corrupted,
    split,
    varied,
)
from ...data.streams import stream
from ...labkit.trial import Inputs, Json, Outcome, Row
from ...ml import cleaning
from ...ml.full_batch import full_batch
from ...ml.losses import accuracy, cross_entropy
from ...ml.network import Array, Network, forward
from ...ml.train import train as training_loop

REVISION = 1
SHADES = 16  # both data sets hold whole sixteenths, so images are stored exactly as integers
SHOWN, COPIES_SHOWN, FLAGGED_SHOWN = 8, 4, 12
GUESSING = log(CLASSES)  # the loss of giving every digit the same probability


class Source(Inputs):
    """One repeat's training and test images."""

    dataset: Dataset
    train_shift: int
    test_shift: int
    test_flips: int
    seed: int
    repeat: int


class DigitInputs(Inputs):
    """`size` images, each made into `copies`; `threshold` is None where labels are not cleaned."""

    source: Source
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


@dataclass(frozen=True)
class Lesson:
    """What a network is taught. `truth` is for scoring only."""

    images: Images
    given: Labels
    truth: Labels


def widths(hidden: int) -> tuple[int, ...]:
    return PIXELS, hidden, hidden // 2, CLASSES


def checkpoints(steps: int) -> list[int]:
    """Closer together early on, where accuracy changes fastest."""
    return sorted({round(steps * (i / 20) ** 2) for i in range(21)})


@lru_cache(maxsize=8)
def drawn(source: Source) -> tuple[Digits, Digits]:
    train, test = split(source.dataset, source.seed, source.repeat)
    train_rng, test_rng = (stream(source.seed, source.repeat, "vary", s) for s in ("train", "test"))
    return (
        Digits(varied(train.images, source.train_shift, 0, train_rng), train.labels),
        Digits(varied(test.images, source.test_shift, source.test_flips, test_rng), test.labels),
    )


def lesson(inputs: DigitInputs) -> Lesson:
    """Copy k of every image comes before copy k + 1, so more copies only add rows."""
    seed, repeat, size = inputs.source.seed, inputs.source.repeat, inputs.size
    pool = drawn(inputs.source)[0]
    given = corrupted(pool.labels, inputs.rate, stream(seed, repeat, "label noise"))
    copies = [
        varied(pool.images[:size], inputs.shift, inputs.flips, stream(seed, repeat, "copy", k))
        for k in range(inputs.copies)
    ]
    return Lesson(
        np.concatenate(copies),
        np.tile(given[:size], inputs.copies),
        np.tile(pool.labels[:size], inputs.copies),
    )


def train(inputs: DigitInputs, content: Content | None) -> Outcome:
    source = inputs.source
    taught, test = lesson(inputs), drawn(source)[1]
    net = Network.random(widths(inputs.hidden), stream(source.seed, source.repeat, "weights"))
    wrong, flagged = taught.given != taught.truth, np.zeros(len(taught.given), bool)
    details = _examples(inputs, taught, test)
    if inputs.threshold is not None:
        p = cleaning.held_out_probabilities(
            net, taught.images, taught.given, learning_rate=inputs.learning_rate
        )
        flagged = cleaning.doubtful(p, taught.given, inputs.threshold)
        details["flagged"] = _pictures(taught, np.flatnonzero(flagged)[:FLAGGED_SHOWN], p)
    x, y = taught.images[~flagged], taught.given[~flagged]

    scores: Row = {"n_train": len(y), "train_accuracy": None, "test_accuracy": None}
    scores |= {"flag_precision": None, "flag_recall": None}
    if not len(y):  # only judges that have themselves diverged reject every label
        return Outcome(scores, details, diverged=True)
    losses, history = _watch(net, Digits(x, y), test, inputs)
    if _diverged(losses):
        return Outcome(scores, details, diverged=True)

    scores |= {"train_accuracy": history["train"][-1], "test_accuracy": history["test"][-1]}
    if inputs.threshold is not None:
        scores |= {"flag_precision": _share(wrong[flagged]), "flag_recall": _share(flagged[wrong])}
    fitted = forward(net, taught.images[wrong & ~flagged])[-1].argmax(axis=1)
    known = {image.tobytes() for image in x}
    details |= _mistakes(net, test) | {
        "history": {name: np.round(values, 3).tolist() for name, values in history.items()},
        "memorised": _share(fitted == taught.given[wrong & ~flagged]),
        "classes": len(set(y.tolist())),
        "distinct": len(known),
        "seen": sum(image.tobytes() in known for image in test.images) / TEST_SIZE,
    }
    return Outcome(scores, details, {"theta": net.theta})


def _watch(
    net: Network, train: Digits, test: Digits, inputs: DigitInputs
) -> tuple[list[float], dict[str, list[float]]]:
    """Train `net`, noting its loss and both accuracies at each checkpoint."""
    x, y, watched = train.images, train.labels, checkpoints(inputs.steps)
    losses: list[float] = []
    history: dict[str, list[float]] = {"train": [], "test": []}
    updates = full_batch(net, x, y, weight_decay=inputs.decay)
    for state in training_loop(
        net, updates, steps=inputs.steps, learning_rate=inputs.learning_rate
    ):
        if state.step in watched:
            z = forward(net, x)[-1]
            losses.append(float(cross_entropy(z, y).mean()))
            history["train"].append(accuracy(z, y))
            history["test"].append(accuracy(forward(net, test.images)[-1], test.labels))
    return losses, history


def _diverged(losses: list[float]) -> bool:
    """Adam's steps are bounded, so the loss seldom overflows. It shoots up, the units die, and it
    settles back at about the level of guessing.
    """
    blew_up = max(losses) > 100 * GUESSING and losses[-1] > 0.75 * GUESSING
    return blew_up or not np.isfinite(losses).all()


def _share(hits: NDArray[np.bool_]) -> float | None:
    return float(hits.mean()) if len(hits) else None


def _pictures(of: Lesson, rows: NDArray[np.intp], scores: Array | None = None) -> list[Json]:
    return [
        {
            "shades": np.rint(of.images[i] * SHADES).astype(int).tolist(),
            "given": int(of.given[i]),
            "truth": int(of.truth[i]),
            **({} if scores is None else {"predicted": int(scores[i].argmax())}),
        }
        for i in rows
    ]


def _examples(inputs: DigitInputs, taught: Lesson, test: Digits) -> Json:
    pool, first = drawn(inputs.source)[0], np.arange(SHOWN)
    return {
        "train": _pictures(Lesson(pool.images, taught.given, pool.labels), first[: inputs.size]),
        "test": _pictures(Lesson(test.images, test.labels, test.labels), first),
        "made": _pictures(taught, np.arange(min(inputs.copies, COPIES_SHOWN)) * inputs.size),
    }


def _mistakes(net: Network, test: Digits) -> Json:
    z = forward(net, test.images)[-1]
    predicted = z.argmax(axis=1)
    counts = np.bincount(test.labels * CLASSES + predicted, minlength=CLASSES**2)
    missed = np.flatnonzero(predicted != test.labels)[:SHOWN]
    return {
        "confusion": counts.reshape(CLASSES, CLASSES).tolist(),
        "mistakes": _pictures(Lesson(test.images, test.labels, test.labels), missed, z),
    }
