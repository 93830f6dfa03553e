"""`augmentation`: what training on transformed copies of a few images does to test accuracy."""

from collections.abc import Sequence

from ....data.datasets import Datasets
from ....i18n import Message, phrase
from ....labkit.experiment import Analysis
from ....labkit.series import Series
from ....labkit.trial import Json, Row
from ..analysis import (
    TEST,
    Details,
    Networks,
    Recipe,
    augmentation_details,
    augmentation_summary,
    fullest_recipes,
    unaugmented,
    uncleaned_rows,
)
from ..settings import AugmentationSettings
from . import caveats

HELPS = phrase(
    "augmentation.helps",
    "Augmentation (shift {shift}, flips {flips}, copies {copies}) raises test accuracy from "
    "{plain:.0%} to {made:.0%}, with no new real images.",
)
HELPS_IN_MEASURE = phrase(
    "augmentation.helps-in-measure",
    "Augmentation (shift {shift}, flips {flips}, copies {copies}) raises test accuracy from "
    "{plain:.0%} to {made:.0%}. Stronger is not better: shift {strong_shift} with flips "
    "{strong_flips} reaches {strong:.0%}.",
)
HURTS = phrase(
    "augmentation.hurts",
    "Augmentation can hurt: one recipe (shift {shift}, flips {flips}, copies {copies}) lowers test "
    "accuracy from {plain:.0%} to {made:.0%}.",
)
HURTS_BY_SHIFT = phrase(
    "augmentation.hurts-by-shift",
    "Augmentation hurts when it adds variation that the test images lack. Copies moved further "
    "than any test image (shift {shift}, flips {flips}, copies {copies}) lower test accuracy from "
    "{plain:.0%} to {made:.0%}.",
)
UNCLEAR = phrase(
    "augmentation.unclear",
    "Augmentation makes no clear difference here: test accuracy is {plain:.0%} without it, and "
    "{made:.0%} with the best recipe (shift {shift}, flips {flips}, copies {copies}).",
)
ALONE = phrase(
    "augmentation.alone",
    "Test accuracy is {accuracy:.0%}. A comparison needs networks trained both with and without "
    "transformed copies.",
)
MORE_COPIES = phrase(
    "augmentation.more-copies",
    "With shift {shift} and flips {flips}, going from {fewer} to {copies} copies takes test "
    "accuracy from {before:.0%} to {made:.0%}.",
)
IDENTICAL = phrase(
    "augmentation.identical",
    "With shift 0 and flips 0 the copies are identical, and hold nothing new. Test accuracy is "
    "{made:.0%} with {copies} of each image, and {plain:.0%} with one.",
)
NONE_HELPS = phrase(
    "augmentation.none-helps",
    "Even the best recipe (shift {shift}, flips {flips}, copies {copies}) reaches only {made:.0%}.",
)


def _help(ranked: dict[Recipe, Series], best: Recipe, numbers: Json) -> Message:
    """Name the worst transform that is stronger than the best one, if it is clearly worse."""
    for other, theirs in reversed(ranked.items()):
        stronger = other.shift >= best.shift and other.flips >= best.flips
        if stronger and theirs.beats(ranked[best], TEST) < 0:
            strong = {"strong_shift": other.shift, "strong_flips": other.flips}
            return HELPS_IN_MEASURE(strong=theirs.mean(TEST), **strong, **numbers)
    return HELPS(**numbers)


def _findings(params: AugmentationSettings, rows: Sequence[Row]) -> list[Message]:
    scored, plain, ranked = Series.of(rows), unaugmented(rows), fullest_recipes(rows)
    if not plain or not ranked:
        return [ALONE(accuracy=scored.mean(TEST))] if scored else []

    def numbers(recipe: Recipe) -> Json:
        return {**recipe._asdict(), "plain": plain.mean(TEST), "made": ranked[recipe].mean(TEST)}

    helping = [recipe for recipe, one in ranked.items() if one.beats(plain, TEST) > 0]
    hurting = [recipe for recipe, one in ranked.items() if one.beats(plain, TEST) < 0]
    best = next(iter(helping or ranked))
    found = [_help(ranked, best, numbers(best))] if helping else []
    if hurting:
        worst = hurting[-1]
        too_far = worst.shift and worst.shift + params.train_shift > params.test_shift
        found.append((HURTS_BY_SHIFT if too_far else HURTS)(**numbers(worst)))
    found = found or [UNCLEAR(**numbers(best))]

    by_copies = scored.where(shift=best.shift, flips=best.flips).by("copies")
    before = by_copies[min(by_copies)]
    if helping and ranked[best].beats(before, TEST) > 0:
        found.append(MORE_COPIES(fewer=min(by_copies), before=before.mean(TEST), **numbers(best)))
    if hurting and not helping and best != hurting[-1] and numbers(best)["made"] < plain.mean(TEST):
        found.append(NONE_HELPS(**numbers(best)))
    identical = [IDENTICAL(**numbers(one)) for one in ranked if not one.shift and not one.flips]
    return identical if len(identical) == len(ranked) else found + identical


def summarise(
    params: AugmentationSettings, trained: Networks, datasets: Datasets
) -> Analysis[Details]:
    rows = uncleaned_rows(trained)
    findings = _findings(params, rows) + caveats(trained)
    return Analysis(rows, augmentation_summary(rows), findings, augmentation_details(rows, trained))
