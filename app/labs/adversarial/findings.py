"""What the numbers say. The headline answers whatever `focus` and `compare` ask."""

from collections.abc import Sequence
from itertools import pairwise

from ...data.datasets import Datasets
from ...i18n import N_, Message, term
from ...labkit.claims import effect, no_effect, note, spoken_of, unclear, versus
from ...labkit.comparisons import compare
from ...labkit.experiment import Analysis, Trained
from ...labkit.series import Series, each_against, find, highest, with_folds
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

# A model has collapsed if its clean accuracy is this close to guessing, or if it keeps less than
# this share of what the best model gains over guessing.
GUESSING_MARGIN, COLLAPSED_SHARE = 0.1, 1 / 3
QUANTITIES = {
    "robust_accuracy": N_("accuracy under attack"),
    "clean_accuracy": N_("clean accuracy"),
    "swap_accuracy": N_("accuracy under word swaps"),
    "source_b_accuracy": N_("accuracy on Foodie reviews"),
}

HELD = effect(
    "adversarial.held",
    "The attack takes standard training from {clean:.0%} accuracy to {robust:.0%}, and its loss "
    "from {clean_loss:.2f} to {attacked_loss:.2f}. {method} holds up best: {best:.0%}, with a "
    "loss of {best_loss:.2f}.",
)
NOT_HELD = unclear(
    "adversarial.not-held",
    "The attack takes standard training from {clean:.0%} accuracy to {robust:.0%}. No other "
    "method is clearly more robust: {method} reaches {best:.0%}.",
)
ATTACKED = note(
    "adversarial.attacked",
    "{method}: the attack takes accuracy from {clean:.0%} to {robust:.0%}, and the loss from "
    "{clean_loss:.2f} to {attacked_loss:.2f}.",
)
CONTROL = effect(
    "adversarial.control",
    "Random noise of the same size reaches only {noise:.0%} under attack, against {best:.0%} for "
    "{method}. The direction of the perturbation is what counts.",
)
GAIN = note(
    "adversarial.gain",
    "{method} scores {ours:.1%} in {quantity}, against {theirs:.1%} for standard training: "
    "{verdict}.",
)
GAIN_BOTH_WAYS = note(
    "adversarial.gain-both-ways",
    "With {variant}, {method} scores {ours:.1%} in {quantity}, against {theirs:.1%} for standard "
    "training: {verdict}. With {other} it is {other_ours:.1%} against {other_theirs:.1%}: "
    "{other_verdict}.",
)
ALONE = note(
    "adversarial.alone",
    "{method} scores {ours:.1%} in {quantity}. Choose standard training and another method to "
    "compare them.",
)
SHIFT = note(
    "adversarial.shift",
    "Under attack, {method} scores {robust:.0%} against {fragile:.0%} for standard training. On "
    "the shifted Foodie reviews it scores {ours:.1%} against {theirs:.1%}: {verdict}.",
)
UNLABELLED = note(
    "adversarial.unlabelled",
    "Only {labelled:,} rows have a label. VAT also learns from the other {unlabelled:,}, since "
    "its penalty needs none.",
)
SWITCHED = note(
    "adversarial.switched",
    "{method} scores {ours:.1%} in {quantity} with {variant}, against {theirs:.1%} with {other}: "
    "{verdict}.",
)
IDLE_SWITCH = note(
    "adversarial.idle-switch",
    "The switch “{switch}” affects none of these models, so each was trained one way only.",
)
UNBEATEN = unclear(
    "adversarial.unbeaten",
    "{pgd} reaches {robust:.0%} under attack in {passes:,.0f} passes. For that cost or more, "
    "{methods} did not clearly do better.",
)
BEATEN = effect(
    "adversarial.beaten",
    "{pgd} reaches {robust:.0%} under attack in {passes:,.0f} passes. For that cost or more, "
    "{methods} did clearly better.",
)
CHEAPER = note(
    "adversarial.cheaper",
    "{method} spends {share:.0%} as many passes as {pgd}. It scores {ours:.1%} under attack, "
    "against {theirs:.1%}: {verdict}.",
)
SPENT = note(
    "adversarial.spent",
    "{method} reaches {robust:.0%} under attack in {passes:,.0f} passes. Choose PGD and another "
    "method to compare their costs.",
)
FIRST_LAYER = note(
    "adversarial.first-layer",
    "YOPO also takes {steps:,} steps through the first layer, which holds {share:.0%} of this "
    "network's weights. The larger that share, the less time it saves.",
)
FLATTERED = effect(
    "adversarial.flattered",
    "{method} scores {one:.0%} against the one-step attack, but only {many:.0%} against the "
    "20-step attack. The weaker attack overstates its robustness.",
)
NOT_FLATTERED = unclear(
    "adversarial.not-flattered",
    "The one-step attack does not clearly overstate robustness here: {method} scores {one:.0%} "
    "against it, and {many:.0%} against the 20-step attack.",
)
RESCALED = effect(
    "adversarial.rescaled",
    "Multiply the embedding table by {factor} and divide the next layer by {factor}, and no "
    "prediction changes. Yet accuracy under attack goes from {before:.0%} to {after:.0%} "
    "({method}), because the same ε is now smaller beside the vectors.",
)
NORMALISED = no_effect(
    "adversarial.normalised",
    "Normalising undoes any scaling of the table. Accuracy under attack is {before:.0%} before "
    "it is multiplied by {factor}, and {after:.0%} after ({method}).",
)
NO_RADIUS = note(
    "adversarial.no-radius",
    "With ε = 0 nothing is moved, so accuracy under attack is just clean accuracy, {clean:.0%} "
    "at best. Raise ε to attack the models.",
)
GUESSING = note(
    "adversarial.guessing",
    "Even on clean examples, {methods} did little better than guessing. The radius may be too "
    "large, the learning rate unsuitable, or the updates or good labels too few.",
)
GREY = note(
    "adversarial.grey",
    "From ε = 0.5 up, the attack can turn every image into the same grey square, so no model can "
    "be robust.",
)
ERASED = note(
    "adversarial.erased",
    "From ε = 1 up, the attack can cancel the one word that carries the label, so robustness "
    "stops meaning anything.",
)
BORROWED_L2 = note(
    "adversarial.borrowed-l2",
    "{methods} trained within an L2 radius of {radius:.2g}, but the attack limits each pixel "
    "instead. That puts a method at a disadvantage.",
)
HELD_TOGETHER = effect(
    "adversarial.held-together",
    "The attack takes standard training from {clean:.0%} accuracy to {robust:.0%}. {methods} hold "
    "up best, at {least:.0%} to {best:.0%}, and are too close to rank.",
)
BOUNDARY = effect(
    "adversarial.boundary",
    "Adversarial training moves the boundary away from the points. With {method}, {best:.0%} of "
    "the test points have their whole ball on the right side of it, against {robust:.0%} with "
    "standard training.",
)
COLLAPSED = note(
    "adversarial.collapsed",
    "{methods} collapsed: clean accuracy is no more than {clean:.0%}, where guessing scores "
    "{chance:.0%} and {method} {best:.0%}. A collapsed model is left out of the comparisons. A "
    "smaller ε, a wider network or a longer warm-up may save it.",
)
WITH_VARIANT = note("adversarial.with-variant", "{method} with {variant}")


def _name(arm: Defence) -> dict[str, str]:
    return term(NAMES[arm.method])


def _variant(arm: Defence) -> dict[str, str]:
    return term(VARIANT_NAMES[str(arm.variant)])


def _twin(arm: Defence, arms: Sequence[Defence]) -> Defence | None:
    return next((t for t in arms if t.method == arm.method and t is not arm), None)


def _rivals(arms: Sequence[Defence]) -> list[Defence]:
    return [arm for arm in arms if arm.method != "standard"]


def _attack(params: AdversarialSettings, arms: Sequence[Defence]) -> list[Message]:
    main = without_twins(arms)
    base, top = find(main, "standard"), best(main, ROBUST)
    shown = base or top or main[0]
    fall = {
        "clean": shown.mean(CLEAN),
        "robust": shown.mean(ROBUST),
        "clean_loss": shown.mean("clean_loss"),
        "attacked_loss": shown.mean("adversarial_loss"),
    }
    if not (base and top):
        return [ATTACKED(**fall, method=_name(shown))]
    top = highest(_rivals(main), ROBUST)
    numbers = {**fall, "method": _name(top), "best": top.mean(ROBUST)}
    gains = each_against(_rivals(main), base, ROBUST)
    if gains[top.id].sign <= 0:
        return [NOT_HELD(**numbers)]

    others = [arm for arm in _rivals(main) if arm is not top]
    behind = each_against(others, top, ROBUST)
    tied = [arm for arm in others if behind[arm.id].sign == 0 and gains[arm.id].sign > 0]
    leaders = sorted([top, *tied], key=lambda arm: -arm.mean(ROBUST))
    if params.focus == "boundary" and top.method != "noise":
        found = [BOUNDARY(**numbers)]
    elif tied:
        least = leaders[-1].mean(ROBUST)
        found = [HELD_TOGETHER(**numbers, methods=list(map(_name, leaders)), least=least)]
    else:
        found = [HELD(**numbers, best_loss=top.mean("adversarial_loss"))]
    if (noise := find(others, "noise")) and behind[noise.id].sign < 0:
        found.append(CONTROL(noise=noise.mean(ROBUST), **numbers))
    if (price := each_against(_rivals(main), base, CLEAN)[top.id]).sign < 0:
        scores = versus(top, base, CLEAN, price)
        found.append(GAIN(method=_name(top), quantity=term(QUANTITIES[CLEAN]), **scores))
    return found


def _gain(arms: Sequence[Defence], column: str) -> list[Message]:
    """The best method against standard training, and then the control."""
    main, quantity = without_twins(arms), term(QUANTITIES[column])
    base, top = find(main, "standard"), best(main, column)
    if not (base and top):
        only = base or top or main[0]
        return [ALONE(method=_name(only), ours=only.mean(column), quantity=quantity)]
    shown = [top, *(arm for arm in main if arm.method == "noise" and arm is not top)]
    gains = each_against(_rivals(main), base, column)
    found = [
        GAIN(method=_name(arm), quantity=quantity, **versus(arm, base, column, gains[arm.id]))
        for arm in shown
    ]
    if (other_top := _twin(top, arms)) and (other_base := _twin(base, arms)):
        scores = versus(other_top, other_base, column, other_top.against(other_base, column))
        others = {f"other_{name}": value for name, value in scores.items()}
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
    return [
        SHIFT(method=_name(top), **attacked, **versus(top, base, column, top.against(base, column)))
    ]


def _cost(params: AdversarialSettings, arms: Sequence[Defence]) -> list[Message]:
    main = without_twins(arms)
    pgd = next((arm for arm in main if arm.method == "pgd"), None)
    rivals = [arm for arm in main if arm.method not in ("standard", "noise", "pgd")]
    if not (pgd and rivals):
        top = best(main, ROBUST) or main[0]
        return [SPENT(method=term(top.counted), robust=top.mean(ROBUST), passes=top.passes)]
    found, gains = [], each_against(rivals, pgd, ROBUST)
    if dearer := [arm for arm in rivals if arm.passes >= pgd.passes]:
        better = [arm for arm in dearer if gains[arm.id].sign > 0]
        say, methods = (BEATEN, better) if better else (UNBEATEN, dearer)
        names = [arm.counted for arm in methods]
        found.append(
            say(pgd=pgd.counted, robust=pgd.mean(ROBUST), passes=pgd.passes, methods=names)
        )
    # The cheapest, and the best of the cheaper ones.
    cheaper = sorted((arm for arm in rivals if arm.passes < pgd.passes), key=lambda arm: arm.passes)
    top_cheaper = best(cheaper, ROBUST)
    for arm in cheaper:
        if arm is cheaper[0] or arm is top_cheaper:
            share, scores = arm.passes / pgd.passes, versus(arm, pgd, ROBUST, gains[arm.id])
            found.append(CHEAPER(method=arm.counted, pgd=pgd.counted, share=share, **scores))
    sizes = TASKS[params.dataset].sizes(params.hidden)
    weights = [a * b for a, b in pairwise(sizes)]
    return found + [
        FIRST_LAYER(steps=steps, share=weights[0] / sum(weights))
        for arm in rivals
        if (steps := arm.first["first_layer_steps"])
    ]


def _one_step(arms: Sequence[Defence]) -> list[Message]:
    main = without_twins(arms)
    gaps = compare({arm.id: arm.minus(arm, "fgsm_accuracy", ROBUST) for arm in main})
    arm = max(main, key=lambda arm: (gaps[arm.id].sign, gaps[arm.id].mean))
    say = FLATTERED if gaps[arm.id].sign > 0 else NOT_FLATTERED
    return [say(method=_name(arm), one=arm.mean("fgsm_accuracy"), many=arm.mean(ROBUST))]


def _rescale(params: AdversarialSettings, arms: Sequence[Defence]) -> list[Message]:
    """Speak of the first method, which is standard training if that was chosen."""
    found = []
    for arm in (arm for arm in arms if arm.method == arms[0].method):
        flipped = arm.twin and params.compare == "normalize_embeddings"
        normalised = params.normalize_embeddings != flipped
        scores = {"before": arm.mean(ROBUST), "after": arm.mean("rescaled_robust_accuracy")}
        if normalised or arm.against(arm, "rescaled_robust_accuracy", ROBUST).sign > 0:
            say = NORMALISED if normalised else RESCALED
            found.append(say(factor=RESCALING, method=_name(arm), **scores))
    return found


def _switched(arms: Sequence[Defence], column: str) -> list[Message]:
    """The three methods that the compared switch changes most."""
    pairs = [(arm, twin) for arm in without_twins(arms) if (twin := _twin(arm, arms))]
    pairs.sort(key=lambda pair: -abs(pair[0].mean(column) - pair[1].mean(column)))
    changes = compare({arm.id: arm.minus(twin, column) for arm, twin in pairs})
    return [
        SWITCHED(
            method=_name(arm),
            quantity=term(QUANTITIES[column]),
            variant=_variant(arm),
            other=_variant(twin),
            **versus(arm, twin, column, changes[arm.id]),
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
        found += _rescale(params, main) if params.epsilon else []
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
    return _attack(params, arms)


def _collapses(
    params: AdversarialSettings, arms: Sequence[Defence]
) -> tuple[list[Defence], list[Message]]:
    """The arms that learnt the task, and a finding that names those that did not."""
    chance, top = 1 / TASKS[params.dataset].sizes(params.hidden)[-1], highest(arms, CLEAN)
    floor = chance + max(GUESSING_MARGIN, COLLAPSED_SHARE * (top.mean(CLEAN) - chance))
    sound = [arm for arm in arms if arm.mean(CLEAN) >= floor]
    if not (lost := [arm for arm in arms if arm not in sound]):
        return sound, []
    if not sound:
        return [], [GUESSING(methods=[_name(arm) for arm in without_twins(lost)])]
    names = [
        WITH_VARIANT(method=_name(arm), variant=_variant(arm)) if arm.variant else _name(arm)
        for arm in lost
    ]
    scores = {"clean": highest(lost, CLEAN).mean(CLEAN), "chance": chance, "best": top.mean(CLEAN)}
    return sound, [COLLAPSED(methods=names, method=_name(top), **scores)]


def _findings(params: AdversarialSettings, every: Sequence[Defence]) -> list[Message]:
    arms, found = _collapses(params, every)
    found += _warnings(params, every)
    # With no radius there is no attack, so only clean accuracy is worth comparing.
    if arms and (params.epsilon or params.focus == "clean"):
        asked = _answer(params, arms)
        switched = _switched(arms, FOCUS_COLUMNS.get(params.focus, ROBUST))
        if params.focus in ("attack", "boundary"):
            found += switched + asked
        else:
            found += asked + (switched if len(asked) < 2 else [])
            found += _attack(params, arms)[:1] if params.epsilon else []
    found += _remarks(params, every)
    return [message for i, message in enumerate(found) if message not in found[:i]]


def summarise(
    params: AdversarialSettings, trained: Sequence[Trained[TrialDetails]], datasets: Datasets
) -> Analysis[Details]:
    rows = [model.row for model in trained]
    arms = defences(params, with_folds(rows, trained))
    findings = _findings(params, arms) if arms else []
    kept = details(arms, trained)
    if findings and (named := spoken_of(findings[0], [(_name(arm), arm.rows) for arm in arms])):
        kept["highlight"] = [*Series.of(rows).where(method="standard").rows, *named]
    return Analysis(rows, summary(params, arms), findings, kept)
