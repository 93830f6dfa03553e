"""`preprocessing`: whether a variation is better removed or taught, and what removing it costs."""

from collections.abc import Sequence

import numpy as np

from ....i18n import Message
from ....kit.claims import Findings, effect, note, versus
from ....kit.comparisons import compare
from ....kit.series import Arm, Series, each_against, highest
from ....kit.trial import Row
from ..analysis import (
    RAW,
    STEPS,
    TEST,
    PreprocessingResult,
    all_arms,
    always_learns,
    by_method,
    gains_from_copies,
    method_gains,
)
from ..settings import PreprocessingSettings
from ..trial import LEARNT
from . import LITTLE_SKILL, caveats

REMOVE = effect(
    "preprocessing.remove",
    "Removing the variation beats teaching it. {method} raises test accuracy from {plain:.0%} to "
    "{removed:.0%}, and altered copies reach {taught:.0%}.",
)
TEACH = effect(
    "preprocessing.teach",
    "Teaching the variation beats these methods. Altered copies raise test accuracy from "
    "{plain:.0%} to {taught:.0%}, and the best method ({method}) reaches {removed:.0%}.",
)
BEST = note(
    "preprocessing.best",
    "The best method ({method}) scores {ours:.0%}, against {theirs:.0%} with no preprocessing: "
    "{verdict}.",
)
COPIES = note(
    "preprocessing.copies",
    "{method}: test accuracy is {ours:.0%} with altered copies and {theirs:.0%} without: "
    "{verdict}.",
)
HURTS = effect(
    "preprocessing.hurts",
    "Preprocessing can hurt. {method} lowers test accuracy from {theirs:.0%} to {ours:.0%}.",
)
SPEED = note(
    "preprocessing.speed",
    "The quickest method ({method}) gets {learnt:.0%} of its training images right in {ours:.0f} "
    "steps, against {theirs:.0f} with no preprocessing: {verdict}. It scores {accuracy:.0%} on "
    "the test, against {plain:.0%}.",
)
SLOW = note(
    "preprocessing.slow",
    "{count} of {total} networks never get {learnt:.0%} of their training images right, so they "
    "have no number of steps.",
)
FORGOTTEN = note(
    "preprocessing.forgotten",
    "{method} only the training images is a shift of our own making. The network scores "
    "{ours:.0%} on raw test images, against {theirs:.0%} on preprocessed ones: {verdict}.",
)
ALONE = note("preprocessing.alone", "The highest test accuracy is {accuracy:.0%} ({method}).")


def _uncopied(rows: Sequence[Row]) -> tuple[Arm | None, list[Arm]]:
    """The plain network and the methods, if any network has enough skill to learn from."""
    is_skilled = highest(all_arms(rows), TEST).mean(TEST) > LITTLE_SKILL
    arms = by_method(rows, augmented=False) if is_skilled else {}
    return arms.pop("none", None), list(arms.values())


def _roads(params: PreprocessingSettings, rows: Sequence[Row]) -> Findings:
    plain, methods = _uncopied(rows)
    best, copied = highest(methods, TEST) if methods else None, by_method(rows, augmented=True)
    uncopied = [plain, *methods] if plain else methods
    pairs = {arm: copied[arm.id] for arm in uncopied if arm.id in copied}
    from_copies, gains = gains_from_copies(rows), method_gains(rows)
    told = None
    if plain and best:
        # A road wins only if it beats both the other road and doing nothing.
        if taught := pairs.get(plain):
            leads = each_against(methods, taught, TEST)
            means = {"plain": plain, "removed": best, "taught": taught}
            numbers = {name: arm.mean(TEST) for name, arm in means.items()}
            # Only these remove what moved copies teach. Rescaling leaves a digit where it is.
            removes = best.id in ("centre", "deskew") and params.copy_shift
            if removes and leads[best].sign > 0 and gains[best.id].sign > 0:
                yield (told := REMOVE(method=best, **numbers))
            elif from_copies[plain.id].sign > 0 and all(lead.sign < 0 for lead in leads.values()):
                yield (told := TEACH(method=best, **numbers))
        if not told:
            yield BEST(method=best, **versus(best, plain, TEST, gains[best.id]))
    for arm in [best] if told else [plain, best]:
        if arm and arm in pairs:
            yield COPIES(method=arm, **versus(pairs[arm], arm, TEST, from_copies[arm.id]))
    if plain and (harmed := [arm for arm in methods if gains[arm.id].sign < 0 and arm is not best]):
        worst = min(harmed, key=lambda arm: arm.mean(TEST))
        yield HURTS(method=worst, ours=worst.mean(TEST), theirs=plain.mean(TEST))


def accuracy(result: PreprocessingResult) -> list[Message]:
    top = highest(all_arms(result.rows), TEST)
    return [*_roads(result.params, result.rows)] or [ALONE(method=top, accuracy=top.mean(TEST))]


def speed(result: PreprocessingResult) -> Findings:
    plain, methods = _uncopied(result.rows)
    if not (plain and always_learns(plain) and (timed := list(filter(always_learns, methods)))):
        return
    # Steps are compared by their ratio. In logarithms to base 100, the thresholds that suit
    # accuracies suit them too: 0.01 is 5% more steps, and 0.02 is 10%.
    before, saved = plain.by_repeat(STEPS), {}
    for arm in timed:
        after = arm.by_repeat(STEPS)
        ratios = [[max(before[k], 1) / max(after[k], 1)] for k in after if k in before]
        saved[arm] = np.log10(ratios) / 2
    quickest = min(timed, key=lambda arm: arm.mean(STEPS))
    scores = {"accuracy": quickest.mean(TEST), "plain": plain.mean(TEST), "learnt": LEARNT}
    judged = compare(saved)[quickest]
    yield SPEED(method=quickest, **versus(quickest, plain, STEPS, judged), **scores)


def mistake(result: PreprocessingResult) -> Findings:
    _plain, methods = _uncopied(result.rows)
    if losses := compare({arm: arm.minus(arm, RAW, TEST) for arm in methods}):
        worst = min(methods, key=lambda arm: losses[arm].mean)
        yield FORGOTTEN(method=worst, verdict=losses[worst], **worst.means(ours=RAW, theirs=TEST))


def notes(result: PreprocessingResult) -> Findings:
    if slow := Series.of(result.rows).column(STEPS).count(None):
        yield SLOW(count=slow, total=len(result.rows), learnt=LEARNT)
    yield from caveats(result, result.params.label_noise)
