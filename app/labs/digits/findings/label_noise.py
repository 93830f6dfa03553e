"""`label-noise`: what wrong labels cost, and how much cleaning wins back."""

from statistics import fmean

import numpy as np

from ....i18n import Message, term
from ....kit.claims import Findings, effect, no_effect, note, qualified, versus
from ....kit.comparisons import Comparison, compare
from ....kit.intervals import estimate
from ....kit.methods import CLEANERS
from ....kit.series import Series, each_against
from ....kit.trial import Json
from ..analysis import (
    CLEANING_SCORES,
    OWN,
    TEST,
    Details,
    LabelNoiseResult,
    by_rate,
    remedy_gains,
)
from ..settings import LabelNoiseSettings
from ..trial import checkpoints
from . import LITTLE_SKILL, caveats, copying

PRECISE = 0.9  # A cleaner this precise is not blamed for dropping good images.

RECOVERS = effect(
    "label-noise.recovers",
    "Redrawing {rate:.0%} of the labels lowers test accuracy from {right:.0%} to {noisy:.0%}. "
    "Cleaning, which never sees the true labels, raises it again to {cleaned:.0%}.",
)
OVERWHELMED = effect(
    "label-noise.overwhelmed",
    "Redrawing {rate:.0%} of the labels lowers test accuracy from {right:.0%} to {noisy:.0%}. "
    "Cleaning wins back little of that, reaching {cleaned:.0%}: its judges learn from the same "
    "labels.",
)
CLEANING = {
    1: effect(
        "label-noise.cleaning-helps",
        "With {rate:.0%} of the labels redrawn, cleaning raises test accuracy from {noisy:.0%} to "
        "{cleaned:.0%}.",
    ),
    0: note(
        "label-noise.cleaning",
        "With {rate:.0%} of the labels redrawn, test accuracy is {noisy:.0%} without cleaning and "
        "{cleaned:.0%} with it: {verdict}.",
    ),
    -1: effect(
        "label-noise.cleaning-hurts",
        "With {rate:.0%} of the labels redrawn, cleaning lowers test accuracy from {noisy:.0%} to "
        "{cleaned:.0%}: it throws away too many good images.",
    ),
}
NEEDLESS = effect(
    "label-noise.needless",
    "Cleaning labels that were all right costs {cost:.1f} points of test accuracy. It drops about "
    "{dropped:.0f} of the images, although nothing is wrong with them.",
)
DAMAGE = effect(
    "label-noise.damage",
    "Going from {least:.0%} to {rate:.0%} of the labels redrawn lowers test accuracy from "
    "{right:.0%} to {noisy:.0%}.",
)
MEMORISED = note(
    "label-noise.memorised",
    "The network learns wrong labels instead of correcting them. With {rate:.0%} of the labels "
    "redrawn it repeats {memorised:.0%} of the wrong ones, and scores {noisy:.0%} on the test.",
)
RESISTED = note(
    "label-noise.resisted",
    "With {rate:.0%} of the labels redrawn, this network repeats only {memorised:.0%} of the wrong "
    "ones, and scores {noisy:.0%} on the test.",
)
OUTVOTED = note(
    "label-noise.outvoted",
    "With {rate:.0%} of the labels redrawn, the network repeats only {memorised:.0%} of the wrong "
    "ones, and scores {noisy:.0%} on the test. But only about {distinct:.0f} of these images "
    "differ, so a wrong label is often outvoted by identical images.",
)
ALONE = note(
    "label-noise.alone", "With {rate:.0%} of the labels redrawn, test accuracy is {accuracy:.0%}."
)
CONTEST = {
    1: effect(
        "label-noise.cleaning-beats-width",
        "Cleaning does more than a wider network. With {rate:.0%} of the labels redrawn, test "
        "accuracy is {noisy:.0%} as it stands, {wider:.0%} with {widen} times the width, and "
        "{cleaned:.0%} after cleaning.",
    ),
    0: note(
        "label-noise.no-winner",
        "With {rate:.0%} of the labels redrawn, test accuracy is {noisy:.0%} as it stands, "
        "{wider:.0%} with {widen} times the width, and {cleaned:.0%} after cleaning. Neither "
        "remedy is shown both to help and to beat the other.",
    ),
    -1: effect(
        "label-noise.width-beats-cleaning",
        "A wider network does more than cleaning. With {rate:.0%} of the labels redrawn, test "
        "accuracy is {noisy:.0%} as it stands, {wider:.0%} with {widen} times the width, and "
        "{cleaned:.0%} after cleaning.",
    ),
}
WIDTH = note(
    "label-noise.width",
    "With {rate:.0%} of the labels redrawn, a network {widen} times as wide scores {wider:.0%}, "
    "against {noisy:.0%}.",
)
FLAGS = note(
    "label-noise.flags",
    "With {rate:.0%} of the labels redrawn, cleaning finds {recall:.0%} of the wrong labels, and "
    "{precision:.0%} of the images that it drops were indeed mislabelled.",
)
PEAK = effect(
    "label-noise.peak",
    "On the noisiest labels, test accuracy peaks at {peak:.0%} near step {step} and then falls to "
    "{noisy:.0%}. The network learns the pattern first and the wrong labels later.",
)
NO_SIGNAL = note(
    "label-noise.no-signal",
    "When every label is redrawn, the labels say nothing about the images. No method can then do "
    "better than guessing, one in ten.",
)
NOTHING_DROPPED = no_effect(
    "label-noise.nothing-dropped",
    "With {rate:.0%} of the labels redrawn, cleaning drops no image at this threshold, so test "
    "accuracy stays at {noisy:.0%}.",
)
NOISIER = note(
    "label-noise.noisier",
    "Going from {least:.0%} to {rate:.0%} of the labels redrawn takes test accuracy from "
    "{right:.0%} to {noisy:.0%}: {verdict}.",
)
METHOD = note(
    "label-noise.method",
    "With {rate:.0%} of the labels redrawn, test accuracy is {ours:.0%} after cleaning with "
    "“{method}”, and {theirs:.0%} without cleaning: {verdict}.",
)
RIVAL = note(
    "label-noise.rival",
    "“{method}” scores {ours:.0%}, against {theirs:.0%} after cleaning by threshold: {verdict}.",
)
DROPS = note("label-noise.drops", "It drops about {dropped:.0f} of the {size} images.")
DROPS_ALL = note(
    "label-noise.drops-all",
    "It drops every image, or all but one. A network needs one, so the most credible is kept if "
    "none would be left.",
)


def _own(params: LabelNoiseSettings, rates: dict[float, dict[str, Series]]) -> Findings:
    """What each cleaner that is not built in does on the noisiest labels, the best one first."""
    most, gains = max(rates), remedy_gains(rates)
    noisy, cleaned = rates[most]["noisy"], rates[most]["cleaned"]
    own = {one: gains[name][most] for name, one in rates[most].items() if name.startswith(OWN)}
    leads = each_against(own, cleaned, TEST)
    for one in sorted(own, key=lambda one: -one.mean(TEST)) if noisy else ():
        method, dropped = term(CLEANERS[one.first["method"]].label), _dropped(params, one)
        drops = DROPS(dropped=dropped, size=params.train_size)
        found = METHOD(method=method, rate=most, **versus(one, noisy, TEST, own[one]))
        yield qualified(found, DROPS_ALL() if dropped == params.train_size - 1 else drops)
        if cleaned:
            yield RIVAL(method=method, **versus(one, cleaned, TEST, leads[one]))


def _contest(top: dict[str, Series], gains: dict[str, Comparison], numbers: Json) -> Message:
    """A remedy wins only if it beats both the other remedy and doing nothing."""
    if not top["cleaned"]:
        return WIDTH(**numbers)
    lead = top["cleaned"].against(top["wider"], TEST).sign
    helps = gains["cleaned" if lead > 0 else "wider"].sign > 0
    return CONTEST[lead if helps else 0](**numbers)


def _dropped(params: LabelNoiseSettings, cleaned: Series) -> float:
    """How many real images cleaning drops, on average."""
    return params.train_size - cleaned.mean("n_train") / params.recipe["copies"]


def _drops_good_images(cleaned: Series) -> bool:
    precision = cleaned.estimate("flag_precision")
    return precision is not None and precision.mean < PRECISE


def _cleaning(
    params: LabelNoiseSettings, cleaned: Series, gain: Comparison, numbers: Json
) -> Message:
    if not _dropped(params, cleaned):
        return NOTHING_DROPPED(**numbers)
    if gain.sign < 0 and not _drops_good_images(cleaned):
        return CLEANING[0](verdict=gain, **numbers)
    return CLEANING[gain.sign](verdict=gain, **numbers)


def _comparisons(
    params: LabelNoiseSettings, rates: dict[float, dict[str, Series]]
) -> list[Message]:
    least, most = min(rates), max(rates)
    low, top = rates[least], rates[most]
    if not top["noisy"]:
        return []
    numbers = {"rate": most, **{name: one.mean(TEST) for name, one in top.items() if one}}
    skilled = any(one.mean(TEST) > LITTLE_SKILL for one in top.values() if one)
    contested = skilled and top.get("wider")
    remedies = remedy_gains(rates)
    gains, at_most = remedies["cleaned"], {name: one[most] for name, one in remedies.items()}
    found = [_contest(top, at_most, {"widen": params.widen, **numbers})] if contested else []

    needless = []
    if least == 0 and gains[0].sign < 0 and low["noisy"].mean(TEST) > LITTLE_SKILL:
        needless = [NEEDLESS(cost=-100 * gains[0].mean, dropped=_dropped(params, low["cleaned"]))]
    if most == 0 and needless:
        return found + needless

    cleaned = top["cleaned"]
    cleaning = [_cleaning(params, cleaned, gains[most], numbers)] if skilled and cleaned else []
    if least == most or not low["noisy"]:
        return found + cleaning + needless
    damage, gain = top["noisy"].against(low["noisy"], TEST), gains[most]
    numbers |= {"least": least, "right": low["noisy"].mean(TEST)}
    if damage.sign >= 0:
        return [*found, *cleaning, NOISIER(verdict=damage, **numbers), *needless]
    # One sentence tells of both the damage and the repair, where the size of the repair is known.
    if least == 0 and most > 0.5 and 0 < gain.mean < -damage.mean / 2 - gain.margin:
        return [*found, OVERWHELMED(**numbers), *needless]
    if least == 0 and skilled and gain.sign > 0:
        return [*found, RECOVERS(**numbers), *needless]
    return [*found, DAMAGE(**numbers), *cleaning, *needless]


def _learning(params: LabelNoiseSettings, noisy: Series, details: Details) -> Findings:
    """What the plain network did with the wrong labels, if there were any."""
    networks = noisy.select(details["trials"])
    if not (memorised := estimate(network["memorised"] for network in networks)):
        return
    numbers = {"rate": details["rate"], "noisy": noisy.mean(TEST)}
    distinct = fmean(network["distinct"] for network in networks)
    if memorised.mean >= 0.5:
        yield MEMORISED(memorised=memorised.mean, **numbers)
    elif distinct < params.train_size / 2:
        yield OUTVOTED(memorised=memorised.mean, distinct=distinct, **numbers)
    else:
        yield RESISTED(memorised=memorised.mean, **numbers)
    curve, fit = details["history"]["noisy"]["test"], details["history"]["noisy"]["train"]
    at = curve.index(max(curve))
    # The peak is picked from all the checkpoints, so they are judged as one family.
    histories = np.array([network["history"]["test"] for network in networks])
    falls = {place: histories[:, [place]] - histories[:, [-1]] for place in range(len(curve))}
    # The wrong labels explain a fall only if the network went on fitting its labels better.
    if curve[at] > LITTLE_SKILL and fit[-1] > fit[at] and compare(falls, least=0.02)[at].sign > 0:
        yield PEAK(peak=curve[at], step=checkpoints(params.steps)[at], **numbers)


def findings(result: LabelNoiseResult) -> list[Message]:
    params, rows = result.params, result.rows
    rates = by_rate(params, rows)
    most = max(rates)
    built_in = {
        rate: {name: one for name, one in each.items() if not name.startswith(OWN)}
        for rate, each in rates.items()
    }
    compared = [*_own(params, rates), *_comparisons(params, built_in)]
    learning = list(_learning(params, rates[most]["noisy"], result.details))
    # With no remedy to compare, what the network does by itself is the news.
    found = compared + learning if params.clean or params.widen > 1 else learning + compared
    found = found or [ALONE(rate=most, accuracy=Series.of(rows).where(rate=most).mean(TEST))]
    precision, recall = map(rates[most]["cleaned"].estimate, CLEANING_SCORES)
    if precision and recall:
        found.append(FLAGS(rate=most, precision=precision.mean, recall=recall.mean))
    if most == 1:
        found.insert(1, NO_SIGNAL())
    return [*found, *copying(params), *caveats(result)]
