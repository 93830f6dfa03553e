"""`augmentation`: what training on transformed copies of a few images does to test accuracy."""

from collections.abc import Sequence

from ....i18n import Message, term
from ....kit.claims import Findings, effect, no_effect, note, unclear, verdict_on, versus
from ....kit.comparisons import Comparison, compare
from ....kit.methods import AUGMENTATIONS
from ....kit.series import Series
from ....kit.trial import Json, Row
from ..analysis import (
    TEST,
    AugmentationResult,
    Recipe,
    fullest_recipes,
    recipe_gains,
    unaugmented,
)
from ..methods import SHIFT_AND_FLIP
from ..settings import AugmentationSettings
from . import caveats

HELPS = effect(
    "augmentation.helps",
    "Augmentation (shift {shift}, flips {flips}, copies {copies}) raises test accuracy from "
    "{plain:.0%} to {made:.0%}, with no new real images.",
)
HELPS_IN_MEASURE = effect(
    "augmentation.helps-in-measure",
    "Augmentation (shift {shift}, flips {flips}, copies {copies}) raises test accuracy from "
    "{plain:.0%} to {made:.0%}. Stronger is not better: shift {strong_shift} with flips "
    "{strong_flips} reaches {strong:.0%}.",
)
HURTS = effect(
    "augmentation.hurts",
    "Augmentation can hurt: one recipe (shift {shift}, flips {flips}, copies {copies}) lowers test "
    "accuracy from {plain:.0%} to {made:.0%}.",
)
HURTS_BY_SHIFT = effect(
    "augmentation.hurts-by-shift",
    "Augmentation hurts when it adds variation that the test images lack. Copies moved further "
    "than any test image (shift {shift}, flips {flips}, copies {copies}) lower test accuracy from "
    "{plain:.0%} to {made:.0%}.",
)
ALONE = note(
    "augmentation.alone",
    "Test accuracy is {accuracy:.0%}. A comparison needs networks trained both with and without "
    "transformed copies.",
)
MORE_COPIES = effect(
    "augmentation.more-copies",
    "With shift {shift} and flips {flips}, going from {fewer} to {copies} copies takes test "
    "accuracy from {before:.0%} to {made:.0%}.",
)
IDENTICAL = no_effect(
    "augmentation.identical",
    "With shift 0 and flips 0 the copies are identical, and hold nothing new. Test accuracy is "
    "{made:.0%} with {copies} of each image, and {plain:.0%} with one.",
)
NONE_HELPS = note(
    "augmentation.none-helps",
    "Even the best recipe (shift {shift}, flips {flips}, copies {copies}) reaches only {made:.0%}.",
)
TOO_FEW_REPEATS = unclear(
    "augmentation.too-few-repeats",
    "Too few repeats to tell whether augmentation makes a difference. Test accuracy is {plain:.0%} "
    "without it and {made:.0%} with the best recipe (shift {shift}, flips {flips}, copies "
    "{copies}), but the repeats leave that gap uncertain by {margin:.0f} points.",
)
LEVEL = note(
    "augmentation.level",
    "Test accuracy is {plain:.0%} without augmentation, and {made:.0%} with the best recipe (shift "
    "{shift}, flips {flips}, copies {copies}): {verdict}.",
)
METHOD = note(
    "augmentation.method",
    "Test accuracy is {ours:.0%} with “{method}” (copies {copies}), and {theirs:.0%} without "
    "augmentation: {verdict}.",
)
RIVAL = note(
    "augmentation.rival",
    "“{method}” scores {ours:.0%}, against {theirs:.0%} for the best shifts and flips (shift "
    "{shift}, flips {flips}, copies {copies}): {verdict}.",
)


def _own(rows: Sequence[Row]) -> Findings:
    """What each method that is not built in does with its most copies, the best one first."""
    plain, ranked, gains = unaugmented(rows), fullest_recipes(rows), recipe_gains(rows)
    rivals = [recipe for recipe in ranked if recipe.method == SHIFT_AND_FLIP]
    own = [recipe for recipe in ranked if recipe not in rivals and plain]
    leads = compare({(a, b): ranked[a].minus(ranked[b], TEST) for a in own for b in rivals})
    for recipe in own:
        ours, method = ranked[recipe], term(AUGMENTATIONS[recipe.method].label)
        gain = versus(ours, plain, TEST, gains[recipe])
        yield METHOD(method=method, copies=recipe.copies, **gain)
        for best in rivals[:1]:
            lead = versus(ours, ranked[best], TEST, leads[recipe, best])
            yield RIVAL(**best._asdict() | {"method": method}, **lead)


def _numbers(recipe: Recipe, made: Series, plain: Series) -> Json:
    return {**recipe._asdict(), "plain": plain.mean(TEST), "made": made.mean(TEST)}


def _is_as_strong(one: Recipe, other: Recipe) -> bool:
    return (one.shift or 0) >= (other.shift or 0) and (one.flips or 0) >= (other.flips or 0)


def _help(scored: Series, ranked: dict[Recipe, Series], best: Recipe, plain: Series) -> Findings:
    """Say what the best recipe gains, whether a stronger one loses, and what the copies add."""
    numbers = _numbers(best, ranked[best], plain)
    others = compare({one: ranked[one].minus(ranked[best], TEST) for one in ranked if one != best})
    stronger = [one for one in others if _is_as_strong(one, best)]
    worse = [one for one in stronger if others[one].sign < 0]
    if worse and all(others[one].mean <= 0 for one in stronger):
        strong = {"strong_shift": worse[-1].shift, "strong_flips": worse[-1].flips}
        yield HELPS_IN_MEASURE(strong=ranked[worse[-1]].mean(TEST), **strong, **numbers)
    else:
        yield HELPS(**numbers)
    by_copies = scored.where(shift=best.shift, flips=best.flips).by("copies")
    before = by_copies[min(by_copies)]
    if ranked[best].against(before, TEST).sign > 0:
        yield MORE_COPIES(fewer=min(by_copies), before=before.mean(TEST), **numbers)


def _harm(params: AugmentationSettings, hurting: Sequence[Json]) -> Findings:
    """The shift is blamed only for a recipe that shifts too far and does nothing else."""
    worst, reach = hurting[-1], max(0, params.test_shift - params.train_shift)
    shifted = [one for one in hurting if one["shift"] > reach and not one["flips"]][-1:]
    # The worst recipe is left out where it adds little to the story of the shift.
    harm = worst["plain"] - worst["made"]
    if not any(one["plain"] - one["made"] > 0.75 * harm for one in shifted):
        yield HURTS(**worst)
    yield from (HURTS_BY_SHIFT(**one) for one in shifted)


def _undecided(numbers: Json, best: Comparison, gains: Sequence[Comparison]) -> Message:
    if best.verdict == "unclear" and best.repeats_help and best.margin < 1:
        return TOO_FEW_REPEATS(margin=100 * best.margin, **numbers)
    return LEVEL(verdict=verdict_on(best, *gains), **numbers)


def _shifts_and_flips(params: AugmentationSettings, rows: Sequence[Row]) -> list[Message]:
    scored, plain = Series.of(rows), unaugmented(rows)
    ranked = {k: one for k, one in fullest_recipes(rows).items() if k.method == SHIFT_AND_FLIP}
    if not plain or not ranked:
        return []
    numbers = {recipe: _numbers(recipe, one, plain) for recipe, one in ranked.items()}
    identical = [IDENTICAL(**numbers[one]) for one in ranked if not one.shift and not one.flips]
    if len(identical) == len(ranked):
        return identical

    gains, best = recipe_gains(rows), next(iter(ranked))
    helping = [recipe for recipe in ranked if gains[recipe].sign > 0]
    found = list(_help(scored, ranked, helping[0], plain)) if helping else []
    if hurting := [recipe for recipe in ranked if gains[recipe].sign < 0]:
        found += _harm(params, [numbers[recipe] for recipe in hurting])
        if gains[best].mean < 0 and best != hurting[-1]:
            found.append(NONE_HELPS(**numbers[best]))
    family = [gains[recipe] for recipe in ranked]
    return (found or [_undecided(numbers[best], gains[best], family)]) + identical


def findings(result: AugmentationResult) -> Findings:
    found = [*_own(result.rows), *_shifts_and_flips(result.params, result.rows)]
    yield from found or [ALONE(accuracy=Series.of(result.rows).mean(TEST))]
    yield from caveats(result, result.params.label_noise)
