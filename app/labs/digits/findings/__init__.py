"""What the numbers say, in a module for each experiment. The caveats here apply to them all."""

from statistics import fmean
from typing import Any

from ....kit.claims import Findings, note
from ....kit.parts import Result
from ....kit.series import Series
from ..analysis import TRAIN, Details
from ..settings import OneRecipeSettings

LITTLE_SKILL = 0.2  # Guessing scores a tenth, and no lesson is drawn from a score this low.
MOSTLY_RIGHT = 0.4  # Failing to fit labels that are noisier than this is no fault.

UNDERFIT = note(
    "digits.underfit",
    "{count} of {total} networks get under half of their own training labels right, so their test "
    "scores say little about the data. Try more steps, more units, less decay or another learning "
    "rate.",
)
ONE_CLASS = note(
    "digits.one-class",
    "Some training sets hold only one kind of digit. Such a network gives nearly every image that "
    "answer, and is right about one time in ten.",
)
MISSING_CLASSES = note(
    "digits.missing-classes",
    "The smallest training sets hold only {classes:.0f} of the ten digits on average, and a "
    "network cannot name a digit that it never saw.",
)
NOISY = note(
    "digits.noisy-labels",
    "About {rate:.0%} of the training labels were redrawn, and a copy keeps its image's label. "
    "Training accuracy counts agreement with those labels, right or wrong.",
)
COPIED = note(
    "digits.copied",
    "Every network trains on altered copies of its real images (shift {shift}, flips {flips}, "
    "copies {copies}).",
)


def copying(params: OneRecipeSettings) -> Findings:
    if params.copies:
        yield COPIED(copies=params.copies, shift=params.copy_shift, flips=params.copy_flips)


def caveats(result: Result[Any, Details], label_noise: float = 0) -> Findings:
    """Explanations for scores that would otherwise puzzle."""
    fittable = {i: row for i, row in enumerate(result.rows) if row.get("rate", 0) <= MOSTLY_RIGHT}
    scored, trials = Series(fittable).where(diverged=False), result.details["trials"]
    if label_noise:
        yield NOISY(rate=label_noise)
    if label_noise <= MOSTLY_RIGHT and (poor := sum(row[TRAIN] < 0.5 for row in scored)):
        yield UNDERFIT(count=poor, total=len(fittable))
    if any(trial["classes"] == 1 for trial in scored.select(trials)):
        yield ONE_CLASS()
    elif sizes := scored.by("n_train"):
        smallest = sizes[min(sizes)].select(trials)
        # One missing digit is usual among 20 images, and explains little of their low score.
        if (classes := fmean(trial["classes"] for trial in smallest)) < 8:
            yield MISSING_CLASSES(classes=classes)
