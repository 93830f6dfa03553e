"""`label-noise`: what wrong labels cost, and how much cleaning wins back."""

from collections.abc import Callable, Sequence
from statistics import fmean

from ...data.datasets import Datasets
from ...data.digit_images import TRAIN_SIZE
from ...i18n import Message, phrase
from ...labkit.experiment import Analysis, Trained
from ...labkit.spread import CHANCE_DIFFERENCE, difference, grouped, over_repeats
from ...labkit.trial import Json, Row
from . import evidence
from .evidence import TEST, TRAIN, mean, models, scored, verdict
from .settings import LabelNoiseSettings
from .trial import checkpoints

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


def remedies(params: LabelNoiseSettings) -> dict[str, Row]:
    """The columns that pick out each kind of network."""
    kinds = {
        "noisy": {"cleaned": False, "hidden": params.hidden},
        "cleaned": {"cleaned": True, "hidden": params.hidden},
    }
    wider = {"cleaned": False, "hidden": params.hidden * params.widen}
    return kinds | ({"wider": wider} if params.widen > 1 else {})


def summarise(
    params: LabelNoiseSettings, trained: Sequence[Trained], datasets: Datasets
) -> Analysis:
    rows, kinds = [model.row for model in trained], remedies(params)
    rates = sorted(grouped(scored(rows), "rate"))
    by_rate = [
        {
            "rate": rate,
            **kind,
            **evidence.spreads(own, TRAIN, TEST, "flag_precision", "flag_recall"),
            "gain": evidence.stored(
                difference(own, scored(rows, rate=rate, **kinds["noisy"]), TEST)
            )
            if name != "noisy"
            else None,
        }
        for rate in rates
        for name, kind in kinds.items()
        if (own := scored(rows, rate=rate, **kind))
    ]
    noisiest = max(trained, key=lambda model: model.row["rate"])
    details = {name: noisiest.details[name] for name in ("train", "test")}
    if not rates:
        return Analysis(rows, {"by_rate": by_rate}, [], details)
    at_top = {name: models(trained, rate=rates[-1], **kind) for name, kind in kinds.items()}
    details |= {
        "rate": rates[-1],
        "drawing": evidence.telling_image(at_top.values()),
        "history": {name: evidence.history(group) for name, group in at_top.items() if group},
        "flagged": at_top["cleaned"][0].details["flagged"] if at_top["cleaned"] else [],
    }
    findings = _comparisons(params, rows, rates)
    learning = _learning(params, at_top["noisy"], details)
    # With no remedy to compare, what the network does by itself is the news.
    findings = findings + learning if params.clean or params.widen > 1 else learning + findings
    findings = findings or [ALONE(rate=rates[-1], accuracy=mean(scored(rows, rate=rates[-1])))]
    findings += _flags(scored(rows, rate=rates[-1], cleaned=True))
    if rates[-1] == 1:
        findings.insert(1, NO_SIGNAL())
    # Failing to fit many wrong labels is no fault.
    findings += evidence.caveats([model for model in trained if model.row["rate"] <= 0.4])
    return Analysis(rows, {"by_rate": by_rate}, findings, details)


def _comparisons(
    params: LabelNoiseSettings, rows: Sequence[Row], rates: Sequence[float]
) -> list[Message]:
    kinds = remedies(params)
    low, top = (
        {name: scored(rows, rate=rate, **kind) for name, kind in kinds.items()}
        for rate in (rates[0], rates[-1])
    )
    noisy, cleaned, wider = top["noisy"], top["cleaned"], top.get("wider")
    if not noisy:
        return []
    numbers = {"rate": rates[-1], **{name: mean(group) for name, group in top.items() if group}}
    found = []
    if wider:
        contest = CONTEST[verdict(cleaned, wider)] if cleaned else WIDTH
        found.append(contest(widen=params.widen, **numbers))

    needless = []
    cost = difference(low["noisy"], low["cleaned"], TEST)
    if rates[0] == 0 and cost and cost.sign > 0:
        dropped = TRAIN_SIZE - mean(low["cleaned"], "n_train")
        needless = [NEEDLESS(cost=100 * cost.mean, dropped=dropped)]
    if rates[-1] == 0 and needless:
        return found + needless

    harmed, helped = verdict(noisy, low["noisy"]) < 0, verdict(cleaned, noisy)
    if harmed and cleaned and rates[0] == 0:
        right = mean(low["noisy"])
        if say := _recovery(right - mean(noisy), mean(cleaned) - mean(noisy), helped):
            return [*found, say(right=right, **numbers), *needless]
    if cleaned:
        found.append(CLEANING[helped](**numbers))
    if len(rates) > 1 and low["noisy"]:
        damage = DAMAGE if harmed else NO_DAMAGE
        found.append(damage(least=rates[0], right=mean(low["noisy"]), **numbers))
    return found + needless


def _recovery(lost: float, regained: float, helped: int) -> Callable[..., Message] | None:
    """One sentence for both the damage and the repair, where cleaning repairs anything."""
    if helped > 0:
        return RECOVERS if regained > lost / 5 else OVERWHELMED
    # A large gain whose interval reaches zero is not "no difference", only too few repeats.
    return UNPROVEN if regained > CHANCE_DIFFERENCE else None


def _learning(params: LabelNoiseSettings, noisy: Sequence[Trained], details: Json) -> list[Message]:
    """What the plain network did with the wrong labels, if there were any."""
    shares = [m.details["memorised"] for m in noisy if m.details["memorised"] is not None]
    if not shares:
        return []
    numbers = {"rate": details["rate"], "noisy": mean(model.row for model in noisy)}
    memorised = fmean(shares)
    distinct = fmean(model.details["distinct"] for model in noisy)
    if memorised >= 0.5:
        found = [MEMORISED(memorised=memorised, **numbers)]
    elif distinct < TRAIN_SIZE / 2:
        found = [OUTVOTED(memorised=memorised, distinct=distinct, **numbers)]
    else:
        found = [RESISTED(memorised=memorised, **numbers)]
    curve = details["history"]["noisy"]["test"]
    at = curve.index(max(curve))
    early = [{**model.row, TEST: model.details["history"]["test"][at]} for model in noisy]
    if curve[at] - curve[-1] > 0.02 and verdict(early, [model.row for model in noisy]) > 0:
        found.append(PEAK(peak=curve[at], step=checkpoints(params.steps)[at], **numbers))
    return found


def _flags(cleaned: Sequence[Row]) -> list[Message]:
    precision, recall = (over_repeats(cleaned, f"flag_{name}") for name in ("precision", "recall"))
    if precision is None or recall is None:
        return []
    return [FLAGS(rate=cleaned[0]["rate"], precision=precision.mean, recall=recall.mean)]
