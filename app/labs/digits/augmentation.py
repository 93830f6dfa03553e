"""`augmentation`: test accuracy after training on transformed copies of a few images."""

from collections.abc import Sequence

from ...data.datasets import Datasets
from ...i18n import Message, phrase
from ...labkit.experiment import Analysis, Trained
from ...labkit.spread import difference
from ...labkit.trial import Json, Row
from . import evidence
from .evidence import TEST, TRAIN, mean, models, scored, verdict
from .plan import UNAUGMENTED
from .settings import AugmentationSettings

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


def recipe_of(row: Row) -> Row:
    return {name: row[name] for name in UNAUGMENTED}


def _recipes(rows: Sequence[Row]) -> list[Row]:
    """The recipes that have a score, the unaugmented one aside."""
    distinct = {tuple(recipe_of(row).values()): recipe_of(row) for row in scored(rows)}
    return [recipe for recipe in distinct.values() if recipe != UNAUGMENTED]


def fullest(rows: Sequence[Row]) -> list[Row]:
    """Each transform's recipe with the most copies, best first."""
    by_copies = sorted(_recipes(rows), key=lambda recipe: recipe["copies"])
    last = {(recipe["shift"], recipe["flips"]): recipe for recipe in by_copies}
    return sorted(last.values(), key=lambda recipe: -mean(scored(rows, **recipe)))


def contrasted(rows: Sequence[Row]) -> list[Row]:
    return [UNAUGMENTED, *fullest(rows)[:1]]


def summarise(
    params: AugmentationSettings, trained: Sequence[Trained], datasets: Datasets
) -> Analysis:
    rows = [evidence.without(model.row, "flag_precision", "flag_recall") for model in trained]
    plain = scored(rows, **UNAUGMENTED)
    summary = {
        "unaugmented": evidence.spreads(plain, TRAIN, TEST),
        "by_recipe": [
            {
                **recipe,
                **evidence.spreads(scored(rows, **recipe), TRAIN, TEST),
                "gain": evidence.stored(difference(scored(rows, **recipe), plain, TEST)),
            }
            for recipe in _recipes(rows)
        ],
    }
    first = [model for model in trained if model.row["repeat"] == trained[0].row["repeat"]]
    made = {
        (model.row["shift"], model.row["flips"]): model.details["made"]
        for model in sorted(first, key=lambda model: model.row["copies"])
        if model.row["shift"] or model.row["flips"]
    }
    details = {name: first[0].details[name] for name in ("train", "test")}
    details["made"] = [{"shift": s, "flips": f, "pictures": p} for (s, f), p in made.items()]
    if scored(rows):
        details["drawing"] = evidence.telling_image(models(trained, **r) for r in contrasted(rows))
    return Analysis(rows, summary, _findings(params, rows) + evidence.caveats(trained), details)


def _findings(params: AugmentationSettings, rows: Sequence[Row]) -> list[Message]:
    plain, ranked = scored(rows, **UNAUGMENTED), fullest(rows)
    if not plain or not ranked:
        return [ALONE(accuracy=mean(scored(rows)))] if scored(rows) else []

    def numbers(recipe: Row) -> Json:
        return {**recipe, "plain": mean(plain), "made": mean(scored(rows, **recipe))}

    best = ranked[0]
    found = []
    if helping := [r for r in ranked if verdict(scored(rows, **r), plain) > 0]:
        best = helping[0]
        found.append(_help(rows, ranked, numbers(best)))
    if hurting := [r for r in ranked if verdict(scored(rows, **r), plain) < 0]:
        worst = hurting[-1]
        too_far = worst["shift"] and worst["shift"] + params.train_shift > params.test_shift
        found.append((HURTS_BY_SHIFT if too_far else HURTS)(**numbers(worst)))
    messages = found or [UNCLEAR(**numbers(best))]

    alike = scored(rows, shift=best["shift"], flips=best["flips"])
    fewer = min(row["copies"] for row in alike)
    before = scored(alike, copies=fewer)
    if helping and verdict(scored(alike, **best), before) > 0:
        messages.append(MORE_COPIES(fewer=fewer, before=mean(before), **numbers(best)))
    if hurting and not helping and best != hurting[-1] and numbers(best)["made"] < mean(plain):
        messages.append(NONE_HELPS(**numbers(best)))
    unchanged = [recipe for recipe in ranked if not recipe["shift"] and not recipe["flips"]]
    if unchanged:
        identical = IDENTICAL(**numbers(unchanged[0]))
        return [identical] if unchanged == ranked else [*messages, identical]
    return messages


def _help(rows: Sequence[Row], ranked: Sequence[Row], best: Json) -> Message:
    """Name the worst transform that is stronger than the best one, if it is clearly worse."""
    for other in reversed(ranked):
        stronger = other["shift"] >= best["shift"] and other["flips"] >= best["flips"]
        theirs = scored(rows, **other)
        if stronger and verdict(theirs, scored(rows, **recipe_of(best))) < 0:
            return HELPS_IN_MEASURE(
                strong_shift=other["shift"],
                strong_flips=other["flips"],
                strong=mean(theirs),
                **best,
            )
    return HELPS(**best)
