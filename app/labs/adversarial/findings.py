"""What the numbers say. The headline answers whatever `focus` and `compare` ask."""

from collections.abc import Sequence
from itertools import pairwise

from ...data.datasets import Datasets
from ...i18n import N_, Message, phrase, term
from ...labkit.claims import versus
from ...labkit.experiment import Analysis, Trained
from ...labkit.intervals import estimate
from ...labkit.series import find
from .analysis import (
    CLEAN,
    FOCUS_COLUMNS,
    ROBUST,
    Defence,
    Details,
    best,
    defences,
    details,
    summary,
    without_twins,
)
from .evaluation import RESCALING, TrialDetails
from .methods import NAMES, VARIANT_NAMES
from .settings import SWITCHES, AdversarialSettings
from .tasks import TASKS

GUESSING_MARGIN = 0.1
QUANTITIES = {
    "robust_accuracy": N_("accuracy under attack"),
    "clean_accuracy": N_("clean accuracy"),
    "swap_accuracy": N_("accuracy under word swaps"),
    "source_b_accuracy": N_("accuracy on source B"),
}

HELD = phrase(
    "adversarial.held",
    "The attack takes standard training from {clean:.0%} accuracy to {robust:.0%}, and its loss "
    "from {clean_loss:.2f} to {attacked_loss:.2f}. {method} holds up best: {best:.0%}, with a "
    "loss of {best_loss:.2f}.",
)
NOT_HELD = phrase(
    "adversarial.not-held",
    "The attack takes standard training from {clean:.0%} accuracy to {robust:.0%}. No other "
    "method is clearly more robust: {method} reaches {best:.0%}.",
)
ATTACKED = phrase(
    "adversarial.attacked",
    "{method}: the attack takes accuracy from {clean:.0%} to {robust:.0%}, and the loss from "
    "{clean_loss:.2f} to {attacked_loss:.2f}.",
)
TIED = phrase("adversarial.tied", "Under attack, {method} is not clearly ahead of {others}.")
CONTROL = phrase(
    "adversarial.control",
    "Random noise of the same size reaches only {noise:.0%} under attack, against {best:.0%} for "
    "{method}. The direction of the perturbation is what counts.",
)
GAIN = phrase(
    "adversarial.gain",
    "{method} scores {ours:.1%} in {quantity}, against {theirs:.1%} for standard training: "
    "{verdict}.",
)
GAIN_BOTH_WAYS = phrase(
    "adversarial.gain-both-ways",
    "With {variant}, {method} scores {ours:.1%} in {quantity}, against {theirs:.1%} for standard "
    "training: {verdict}. With {other} it is {other_ours:.1%} against {other_theirs:.1%}: "
    "{other_verdict}.",
)
ALONE = phrase(
    "adversarial.alone",
    "{method} scores {ours:.1%} in {quantity}. Choose standard training and another method to "
    "compare them.",
)
SHIFT = phrase(
    "adversarial.shift",
    "Under attack, {method} scores {robust:.0%} against {fragile:.0%} for standard training. On "
    "the shifted reviews of source B it scores {ours:.1%} against {theirs:.1%}: {verdict}.",
)
UNLABELLED = phrase(
    "adversarial.unlabelled",
    "Only {labelled:,} rows have a label. VAT also learns from the other {unlabelled:,}, since "
    "its penalty needs none.",
)
SWITCHED = phrase(
    "adversarial.switched",
    "{method} scores {ours:.1%} in {quantity} with {variant}, against {theirs:.1%} with {other}: "
    "{verdict}.",
)
IDLE_SWITCH = phrase(
    "adversarial.idle-switch",
    "The switch “{switch}” affects none of these models, so each was trained one way only.",
)
UNBEATEN = phrase(
    "adversarial.unbeaten",
    "{pgd} reaches {robust:.0%} under attack in {passes:,.0f} passes. For that cost or more, "
    "{methods} did not clearly do better.",
)
BEATEN = phrase(
    "adversarial.beaten",
    "{pgd} reaches {robust:.0%} under attack in {passes:,.0f} passes. For that cost or more, "
    "{methods} did clearly better.",
)
CHEAPER = phrase(
    "adversarial.cheaper",
    "{method} spends {share:.0%} as many passes as {pgd}. It scores {ours:.1%} under attack, "
    "against {theirs:.1%}: {verdict}.",
)
SPENT = phrase(
    "adversarial.spent",
    "{method} reaches {robust:.0%} under attack in {passes:,.0f} passes. Choose PGD and another "
    "method to compare their costs.",
)
FIRST_LAYER = phrase(
    "adversarial.first-layer",
    "YOPO also takes {steps:,} steps through the first layer, which holds {share:.0%} of this "
    "network's weights. The larger that share, the less time it saves.",
)
FLATTERED = phrase(
    "adversarial.flattered",
    "{method} scores {one:.0%} against the one-step attack, but only {many:.0%} against the "
    "20-step attack. The weaker attack overstates its robustness.",
)
NOT_FLATTERED = phrase(
    "adversarial.not-flattered",
    "The one-step attack does not clearly overstate robustness here: {method} scores {one:.0%} "
    "against it, and {many:.0%} against the 20-step attack.",
)
RESCALED = phrase(
    "adversarial.rescaled",
    "Multiply the embedding table by {factor} and divide the next layer by {factor}, and no "
    "prediction changes. Yet accuracy under attack goes from {before:.0%} to {after:.0%} "
    "({method}), because the same ε is now smaller beside the vectors.",
)
NORMALISED = phrase(
    "adversarial.normalised",
    "Normalising undoes any scaling of the table. Accuracy under attack is {before:.0%} before "
    "it is multiplied by {factor}, and {after:.0%} after ({method}).",
)
NO_RADIUS = phrase(
    "adversarial.no-radius",
    "With ε = 0 nothing is moved, so accuracy under attack is just clean accuracy, {clean:.0%} "
    "at best. Raise ε to attack the models.",
)
GUESSING = phrase(
    "adversarial.guessing",
    "Even on clean examples, {methods} did little better than guessing. The radius may be too "
    "large, the learning rate unsuitable, or the updates or good labels too few.",
)
GREY = phrase(
    "adversarial.grey",
    "From ε = 0.5 up, the attack can turn every image into the same grey square, so no model can "
    "be robust.",
)
ERASED = phrase(
    "adversarial.erased",
    "From ε = 1 up, the attack can cancel the one word that carries the label, so robustness "
    "stops meaning anything.",
)
BORROWED_L2 = phrase(
    "adversarial.borrowed-l2",
    "{methods} trained within an L2 radius of {radius:.2g}, but the attack limits each pixel "
    "instead. That puts a method at a disadvantage.",
)


def _name(arm: Defence) -> dict[str, str]:
    return term(NAMES[arm.method])


def _variant(arm: Defence) -> dict[str, str]:
    return term(VARIANT_NAMES[str(arm.variant)])


def _twin(arm: Defence, arms: Sequence[Defence]) -> Defence | None:
    return next((t for t in arms if t.method == arm.method and t is not arm), None)


def _attack(arms: Sequence[Defence]) -> list[Message]:
    main = without_twins(arms)
    base, top = find(main, "standard"), best(main, ROBUST)
    shown = base or top or main[0]
    fall = {
        "clean": shown.mean(CLEAN),
        "robust": shown.mean(ROBUST),
        "clean_loss": shown.mean("clean_loss"),
        "attacked_loss": shown.mean("adversarial_loss"),
    }
    if base and top:
        say = HELD if top.beats(base, ROBUST) > 0 else NOT_HELD
        loss = top.mean("adversarial_loss")
        found = [say(**fall, method=_name(top), best=top.mean(ROBUST), best_loss=loss)]
    else:
        found = [ATTACKED(**fall, method=_name(shown))]
    if top is None:
        return found
    rivals = [arm for arm in main if arm is not top and arm is not base]
    if tied := [_name(arm) for arm in rivals if top.beats(arm, ROBUST) == 0]:
        found.append(TIED(method=_name(top), others=tied))
    return found + [
        CONTROL(noise=arm.mean(ROBUST), best=top.mean(ROBUST), method=_name(top))
        for arm in rivals
        if arm.method == "noise" and top.beats(arm, ROBUST) > 0
    ]


def _gain(arms: Sequence[Defence], column: str) -> list[Message]:
    """The best method against standard training, and then the control."""
    main, quantity = without_twins(arms), term(QUANTITIES[column])
    base, top = find(main, "standard"), best(main, column)
    if not (base and top):
        only = base or top or main[0]
        return [ALONE(method=_name(only), ours=only.mean(column), quantity=quantity)]
    shown = [top, *(arm for arm in main if arm.method == "noise" and arm is not top)]
    found = [
        GAIN(method=_name(arm), quantity=quantity, **versus(arm, base, column)) for arm in shown
    ]
    if (other_top := _twin(top, arms)) and (other_base := _twin(base, arms)):
        others = {f"other_{k}": v for k, v in versus(other_top, other_base, column).items()}
        found[0] = GAIN_BOTH_WAYS(
            **found[0]["args"], **others, variant=_variant(top), other=_variant(other_top)
        )
    return found


def _shift(arms: Sequence[Defence]) -> list[Message]:
    main, column = without_twins(arms), FOCUS_COLUMNS["shift"]
    base, top = find(main, "standard"), best(main, ROBUST)
    if not (base and top):
        return _gain(arms, column)
    attacked = {"robust": top.mean(ROBUST), "fragile": base.mean(ROBUST)}
    return [SHIFT(method=_name(top), **attacked, **versus(top, base, column))]


def _cost(params: AdversarialSettings, arms: Sequence[Defence]) -> list[Message]:
    main = without_twins(arms)
    pgd = next((arm for arm in main if arm.method == "pgd"), None)
    rivals = [arm for arm in main if arm.method not in ("standard", "noise", "pgd")]
    if not (pgd and rivals):
        top = best(main, ROBUST) or main[0]
        return [SPENT(method=term(top.counted), robust=top.mean(ROBUST), passes=top.passes)]
    found = []
    if dearer := [arm for arm in rivals if arm.passes >= pgd.passes]:
        better = [arm for arm in dearer if arm.beats(pgd, ROBUST) > 0]
        say, methods = (BEATEN, better) if better else (UNBEATEN, dearer)
        names = [arm.counted for arm in methods]
        found.append(
            say(pgd=pgd.counted, robust=pgd.mean(ROBUST), passes=pgd.passes, methods=names)
        )
    # The cheapest, and the best of the cheaper ones.
    cheaper = sorted((arm for arm in rivals if arm.passes < pgd.passes), key=lambda s: s.passes)
    top_cheaper = best(cheaper, ROBUST)
    for arm in cheaper:
        if arm is cheaper[0] or arm is top_cheaper:
            share, scores = arm.passes / pgd.passes, versus(arm, pgd, ROBUST)
            found.append(CHEAPER(method=arm.counted, pgd=pgd.counted, share=share, **scores))
    sizes = TASKS[params.dataset].sizes(params.hidden)
    weights = [a * b for a, b in pairwise(sizes)]
    return found + [
        FIRST_LAYER(steps=steps, share=weights[0] / sum(weights))
        for arm in rivals
        if (steps := arm.first["first_layer_steps"])
    ]


def _one_step(arms: Sequence[Defence]) -> list[Message]:
    arm = max(without_twins(arms), key=lambda s: s.mean("fgsm_accuracy") - s.mean(ROBUST))
    gap = estimate(row["fgsm_accuracy"] - row[ROBUST] for row in arm)
    say = FLATTERED if gap and gap.sign > 0 else NOT_FLATTERED
    return [say(method=_name(arm), one=arm.mean("fgsm_accuracy"), many=arm.mean(ROBUST))]


def _rescale(params: AdversarialSettings, arms: Sequence[Defence]) -> list[Message]:
    """Speak of the first method, which is standard training if that was chosen."""
    found = []
    for arm in (arm for arm in arms if arm.method == arms[0].method):
        flipped = arm.twin and params.compare == "normalize_embeddings"
        say = NORMALISED if params.normalize_embeddings != flipped else RESCALED
        after = arm.mean("rescaled_robust_accuracy")
        found.append(say(factor=RESCALING, before=arm.mean(ROBUST), after=after, method=_name(arm)))
    return found


def _switched(arms: Sequence[Defence], column: str) -> list[Message]:
    """The three methods that the compared switch changes most."""
    pairs = [(arm, twin) for arm in without_twins(arms) if (twin := _twin(arm, arms))]
    pairs.sort(key=lambda pair: -abs(pair[0].mean(column) - pair[1].mean(column)))
    return [
        SWITCHED(
            method=_name(arm),
            quantity=term(QUANTITIES[column]),
            variant=_variant(arm),
            other=_variant(twin),
            **versus(arm, twin, column),
        )
        for arm, twin in pairs[:3]
    ]


def _warnings(params: AdversarialSettings, arms: Sequence[Defence]) -> list[Message]:
    """What makes the comparison meaningless, and so goes before it."""
    if params.epsilon == 0:
        return [NO_RADIUS(clean=max(arm.mean(CLEAN) for arm in arms))]
    if params.dataset == "handwritten" and params.epsilon >= 0.5:
        return [GREY()]
    if params.dataset == "toy_reviews" and params.epsilon >= 1 and params.normalize_embeddings:
        return [ERASED()]
    return []


def _remarks(params: AdversarialSettings, arms: Sequence[Defence]) -> list[Message]:
    main, found = without_twins(arms), []
    if params.compare != "none" and not any(arm.variant for arm in arms):
        found.append(IDLE_SWITCH(switch=term(SWITCHES[params.compare])))
    if "vat" in params.methods and (unlabelled := params.train_size - params.labelled):
        found.append(UNLABELLED(labelled=params.labelled, unlabelled=unlabelled))
    if params.epsilon and (borrowers := [arm for arm in main if arm.borrows_l2]):
        radius = borrowers[0].first["train_epsilon"]
        found.append(BORROWED_L2(methods=list(map(_name, borrowers)), radius=radius))
    if params.dataset == "toy_reviews" and not params.normalize_embeddings:
        found += _rescale(params, main)
    return found


def _answer(params: AdversarialSettings, arms: Sequence[Defence]) -> list[Message]:
    """The findings that `focus` asks for."""
    match params.focus:
        case "clean" | "swaps":
            return _gain(arms, FOCUS_COLUMNS[params.focus])
        case "shift":
            return _shift(arms)
        case "cost":
            return _cost(params, arms)
        case "one_step":
            return _one_step(arms)
        case "rescale":
            return _rescale(params, arms)
    return _attack(arms)


def _findings(params: AdversarialSettings, arms: Sequence[Defence]) -> list[Message]:
    if not arms:
        return []
    asked = _answer(params, arms)
    switched = _switched(arms, FOCUS_COLUMNS.get(params.focus, ROBUST))
    if params.focus in ("attack", "boundary"):
        found = switched + asked
    else:
        found = asked + (switched if len(asked) < 2 else []) + _attack(arms)[:1]
    chance = 1 / TASKS[params.dataset].sizes(params.hidden)[-1]
    lost = [arm for arm in arms if arm.mean(CLEAN) < chance + GUESSING_MARGIN]
    if lost:
        names = [term(name) for name in dict.fromkeys(NAMES[arm.method] for arm in lost)]
        found.insert(0 if len(lost) == len(arms) else 1, GUESSING(methods=names))
    found = _warnings(params, arms) + found + _remarks(params, arms)
    return [message for i, message in enumerate(found) if message not in found[:i]]


def summarise(
    params: AdversarialSettings, trained: Sequence[Trained[TrialDetails]], datasets: Datasets
) -> Analysis[Details]:
    rows = [model.row for model in trained]
    arms = defences(params, rows)
    return Analysis(rows, summary(params, arms), _findings(params, arms), details(arms, trained))
