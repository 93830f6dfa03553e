"""What the three analyses have in common."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from statistics import fmean
from typing import Any

import numpy as np

from ...i18n import Message, phrase
from ...labkit.experiment import Measure, Trained
from ...labkit.spread import Estimate, difference, over_repeats
from ...labkit.trial import Json, Row

TEST, TRAIN = "test_accuracy", "train_accuracy"

UNDERFIT = phrase(
    "digits.underfit",
    "{count} of {total} networks get under half of their own training labels right, so their test "
    "scores say little about the data. Try more steps, more units, less decay or another learning "
    "rate.",
)
ONE_CLASS = phrase(
    "digits.one-class",
    "Some training sets hold only one kind of digit. Such a network gives nearly every image that "
    "answer, and is right about one time in ten.",
)
MISSING_CLASSES = phrase(
    "digits.missing-classes",
    "The smallest training sets hold only {classes:.0f} of the ten digits on average, and a "
    "network cannot name a digit that it never saw.",
)


def scored(rows: Iterable[Row], **wanted: Any) -> list[Row]:
    """The rows with these values that did not diverge."""
    return [row for row in rows if not row["diverged"] and wanted.items() <= row.items()]


def models(trained: Iterable[Trained], **wanted: Any) -> list[Trained]:
    return [model for model in trained if scored([model.row], **wanted)]


def mean(rows: Iterable[Row], column: str = TEST) -> float:
    return fmean(row[column] for row in rows)


def verdict(rows: Iterable[Row], reference: Iterable[Row]) -> int:
    """1 if `rows` test clearly better than `reference`, -1 if clearly worse, else 0."""
    gain = difference(rows, reference, TEST)
    return gain.sign if gain else 0


def stored(estimate: Estimate | None) -> Json | None:
    return asdict(estimate) if estimate else None


def spreads(rows: Sequence[Row], *columns: str) -> Json:
    return {column: stored(over_repeats(rows, column)) for column in columns}


def measured(*candidates: tuple[str, str, Sequence[Row], str]) -> list[Measure]:
    """From each (id, label, rows, column) that has a score."""
    return [
        Measure(name, label, estimate)
        for name, label, rows, column in candidates
        if (estimate := over_repeats(rows, column))
    ]


def history(group: Sequence[Trained]) -> Json:
    """Both accuracies at each checkpoint, averaged over repeats."""
    return {
        name: np.mean([m.details["history"][name] for m in group], axis=0).round(3).tolist()
        for name in ("train", "test")
    }


def telling_image(groups: Iterable[Sequence[Trained]]) -> Json:
    """A test image that the worst group's first network misreads and, if possible, the best's
    does not: where a student should start to draw.
    """
    ranked = sorted((group[0] for group in groups if group), key=lambda model: model.row[TEST])
    worst, best = ranked[0].details, ranked[-1].details
    hard = [picture["shades"] for picture in best["mistakes"]]
    telling = [picture for picture in worst["mistakes"] if picture["shades"] not in hard]
    image: Json = (telling or worst["mistakes"] or worst["test"])[0]
    return image


def caveats(trained: Sequence[Trained]) -> list[Message]:
    """Explanations for scores that would otherwise puzzle."""
    fine = models(trained)
    found = []
    if poor := sum(model.row[TRAIN] < 0.5 for model in fine):
        found.append(UNDERFIT(count=poor, total=len(trained)))
    if any(model.details["classes"] == 1 for model in fine):
        found.append(ONE_CLASS())
    elif fine:
        smallest = models(fine, n_train=min(model.row["n_train"] for model in fine))
        # One missing digit is usual among 20 images, and explains little of their low score.
        if (classes := fmean(model.details["classes"] for model in smallest)) < 8:
            found.append(MISSING_CLASSES(classes=classes))
    return found


def without(row: Row, *columns: str) -> Row:
    return {name: value for name, value in row.items() if name not in columns}
