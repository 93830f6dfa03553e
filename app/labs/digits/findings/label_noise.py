"""`label-noise`: what wrong labels cost, and how much cleaning wins back."""

from collections.abc import Callable
from statistics import fmean

from ....data.datasets import Datasets
from ....data.digit_images import TRAIN_SIZE
from ....i18n import Message, phrase
from ....labkit.experiment import Analysis
from ....labkit.intervals import CHANCE_DIFFERENCE, estimate
from ....labkit.series import Series
from ..analysis import (
    CLEANING_SCORES,
    TEST,
    Details,
    Networks,
    by_rate,
    label_noise_details,
    label_noise_summary,
)
from ..settings import LabelNoiseSettings
from ..trial import checkpoints
from . import caveats

RECOVERS = phrase(
    "label-noise.recovers",
    "Redrawing {rate:.0%} of the labels lowers test accuracy from {right:.0%} to {noisy:.0%}. "
    "Cleaning, which never sees the true labels, raises it again to {cleaned:.0%}.",
)
OVERWHELMED = phrase(
    "label-noise.overwhelmed",
    "Redrawing {rate:.0%} of the labels lowers test accuracy from {right:.0%} to {noisy:.0%}. "
    "Cleaning wins back little of that, reaching {cleaned:.0%}: its judges learn from the same "
    "labels.",
)
UNPROVEN = phrase(
    "label-noise.unproven",
    "Redrawing {rate:.0%} of the labels lowers test accuracy from {right:.0%} to {noisy:.0%}. "
    "After cleaning it is {cleaned:.0%}, but it takes more repeats to be sure of that gain.",
)
CLEANING = {
    1: phrase(
        "label-noise.cleaning-helps",
        "With {rate:.0%} of the labels redrawn, cleaning raises test accuracy from {noisy:.0%} to "
        "{cleaned:.0%}.",
    ),
    0: phrase(
        "label-noise.cleaning-unclear",
        "With {rate:.0%} of the labels redrawn, cleaning makes no clear difference: test accuracy "
        "is {noisy:.0%} without it and {cleaned:.0%} with it.",
    ),
    -1: phrase(
        "label-noise.cleaning-hurts",
        "With {rate:.0%} of the labels redrawn, cleaning lowers test accuracy from {noisy:.0%} to "
        "{cleaned:.0%}: it throws away too many good images.",
    ),
}
NEEDLESS = phrase(
    "label-noise.needless",
    "Cleaning labels that were all right costs {cost:.1f} points of test accuracy. It drops about "
    "{dropped:.0f} of the 400 images, whose only fault is to be unusual.",
)
DAMAGE = phrase(
    "label-noise.damage",
    "Going from {least:.0%} to {rate:.0%} of the labels redrawn lowers test accuracy from "
    "{right:.0%} to {noisy:.0%}.",
)
NO_DAMAGE = phrase(
    "label-noise.no-damage",
    "Going from {least:.0%} to {rate:.0%} of the labels redrawn does no clear harm: test accuracy "
    "goes from {right:.0%} to {noisy:.0%}.",
)
MEMORISED = phrase(
    "label-noise.memorised",
    "The network learns wrong labels instead of correcting them. With {rate:.0%} of the labels "
    "redrawn it repeats {memorised:.0%} of the wrong ones, and scores {noisy:.0%} on the test.",
)
RESISTED = phrase(
    "label-noise.resisted",
    "With {rate:.0%} of the labels redrawn, this network repeats only {memorised:.0%} of the wrong "
    "ones, and scores {noisy:.0%} on the test.",
)
OUTVOTED = phrase(
    "label-noise.outvoted",
    "With {rate:.0%} of the labels redrawn, the network repeats only {memorised:.0%} of the wrong "
    "ones, and scores {noisy:.0%} on the test. But only about {distinct:.0f} of these 400 images "
    "differ, so a wrong label is often outvoted by identical images.",
)
ALONE = phrase(
    "label-noise.alone", "With {rate:.0%} of the labels redrawn, test accuracy is {accuracy:.0%}."
)
CONTEST = {
    1: phrase(
        "label-noise.cleaning-beats-width",
        "Cleaning does more than a wider network. With {rate:.0%} of the labels redrawn, test "
        "accuracy is {noisy:.0%} as it stands, {wider:.0%} with {widen} times the width, and "
        "{cleaned:.0%} after cleaning.",
    ),
    0: phrase(
        "label-noise.width-ties",
        "There is no clear difference between cleaning and a wider network. With {rate:.0%} of the "
        "labels redrawn, test accuracy is {noisy:.0%} as it stands, {wider:.0%} with {widen} times "
        "the width, and {cleaned:.0%} after cleaning.",
    ),
    -1: phrase(
        "label-noise.width-beats-cleaning",
        "A wider network does more than cleaning. With {rate:.0%} of the labels redrawn, test "
        "accuracy is {noisy:.0%} as it stands, {wider:.0%} with {widen} times the width, and "
        "{cleaned:.0%} after cleaning.",
    ),
}
WIDTH = phrase(
    "label-noise.width",
    "With {rate:.0%} of the labels redrawn, a network {widen} times as wide scores {wider:.0%}, "
    "against {noisy:.0%}.",
)
FLAGS = phrase(
    "label-noise.flags",
    "With {rate:.0%} of the labels redrawn, cleaning finds {recall:.0%} of the wrong labels, and "
    "{precision:.0%} of the images that it drops were indeed mislabelled.",
)
PEAK = phrase(
    "label-noise.peak",
    "On the noisiest labels, test accuracy peaks at {peak:.0%} near step {step} and then falls to "
    "{noisy:.0%}. The network learns the pattern first and the wrong labels later.",
)
NO_SIGNAL = phrase(
    "label-noise.no-signal",
    "When every label is redrawn, the labels say nothing about the images. No method can then do "
    "better than guessing, one in ten.",
)


def _comparisons(
    params: LabelNoiseSettings, rates: dict[float, dict[str, Series]]
) -> list[Message]:
    least, most = min(rates), max(rates)
    low, top = rates[least], rates[most]
    noisy, cleaned, wider = top["noisy"], top["cleaned"], top.get("wider")
    if not noisy:
        return []
    numbers = {"rate": most, **{name: one.mean(TEST) for name, one in top.items() if one}}
    found = []
    if wider:
        contest = CONTEST[cleaned.beats(wider, TEST)] if cleaned else WIDTH
        found.append(contest(widen=params.widen, **numbers))

    needless = []
    cost = low["noisy"].minus(low["cleaned"], TEST)
    if least == 0 and cost and cost.sign > 0:
        dropped = TRAIN_SIZE - low["cleaned"].mean("n_train")
        needless = [NEEDLESS(cost=100 * cost.mean, dropped=dropped)]
    if most == 0 and needless:
        return found + needless

    harmed, helped = noisy.beats(low["noisy"], TEST) < 0, cleaned.beats(noisy, TEST)
    if harmed and cleaned and least == 0:
        right = low["noisy"].mean(TEST)
        lost, regained = right - numbers["noisy"], numbers["cleaned"] - numbers["noisy"]
        if say := _recovery(lost, regained, helped):
            return [*found, say(right=right, **numbers), *needless]
    if cleaned:
        found.append(CLEANING[helped](**numbers))
    if least < most and low["noisy"]:
        damage = DAMAGE if harmed else NO_DAMAGE
        found.append(damage(least=least, right=low["noisy"].mean(TEST), **numbers))
    return found + needless


def _recovery(lost: float, regained: float, helped: int) -> Callable[..., Message] | None:
    """One sentence for both the damage and the repair, where cleaning repairs anything."""
    if helped > 0:
        return RECOVERS if regained > lost / 5 else OVERWHELMED
    # A large gain whose interval reaches zero is not "no difference", only too few repeats.
    return UNPROVEN if regained > CHANCE_DIFFERENCE else None


def _learning(
    params: LabelNoiseSettings, noisy: Series, trained: Networks, details: Details
) -> list[Message]:
    """What the plain network did with the wrong labels, if there were any."""
    networks = [model.details for model in noisy.select(trained)]
    if not (memorised := estimate(network["memorised"] for network in networks)):
        return []
    numbers = {"rate": details["rate"], "noisy": noisy.mean(TEST)}
    distinct = fmean(network["distinct"] for network in networks)
    if memorised.mean >= 0.5:
        found = [MEMORISED(memorised=memorised.mean, **numbers)]
    elif distinct < TRAIN_SIZE / 2:
        found = [OUTVOTED(memorised=memorised.mean, distinct=distinct, **numbers)]
    else:
        found = [RESISTED(memorised=memorised.mean, **numbers)]
    curve = details["history"]["noisy"]["test"]
    at = curve.index(max(curve))
    fall = estimate(one["history"]["test"][at] - one["history"]["test"][-1] for one in networks)
    if curve[at] - curve[-1] > 0.02 and fall and fall.sign > 0:
        found.append(PEAK(peak=curve[at], step=checkpoints(params.steps)[at], **numbers))
    return found


def _flags(cleaned: Series) -> list[Message]:
    precision, recall = map(cleaned.estimate, CLEANING_SCORES)
    if precision is None or recall is None:
        return []
    return [FLAGS(rate=cleaned.first["rate"], precision=precision.mean, recall=recall.mean)]


def _findings(params: LabelNoiseSettings, trained: Networks, details: Details) -> list[Message]:
    rows = [model.row for model in trained]
    if not (rates := by_rate(params, rows)):
        return []
    most = max(rates)
    compared = _comparisons(params, rates)
    learning = _learning(params, rates[most]["noisy"], trained, details)
    # With no remedy to compare, what the network does by itself is the news.
    found = compared + learning if params.clean or params.widen > 1 else learning + compared
    found = found or [ALONE(rate=most, accuracy=Series.of(rows).where(rate=most).mean(TEST))]
    found += _flags(rates[most]["cleaned"])
    if most == 1:
        found.insert(1, NO_SIGNAL())
    # Failing to fit many wrong labels is no fault.
    return found + caveats([model for model in trained if model.row["rate"] <= 0.4])


def summarise(
    params: LabelNoiseSettings, trained: Networks, datasets: Datasets
) -> Analysis[Details]:
    rows, details = [model.row for model in trained], label_noise_details(params, trained)
    findings = _findings(params, trained, details)
    return Analysis(rows, label_noise_summary(params, rows), findings, details)
