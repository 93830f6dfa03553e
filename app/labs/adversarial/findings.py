"""What the numbers say. The headline answers the question that is asked, and `compare`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from ...data.datasets import Datasets
from ...i18n import N_, Message, term
from ...kit.claims import (
    Findings,
    arms_spoken_of,
    effect,
    no_effect,
    note,
    qualified,
    unclear,
    versus,
)
from ...kit.comparisons import Comparison, compare
from ...kit.intervals import as_json
from ...kit.on_the_line import OOD, ROBUSTNESS
from ...kit.parts import Analysis, Trained
from ...kit.questions import Question, answers
from ...kit.series import each_against, find, highest, with_folds
from ...kit.trial import Json, Row
from . import baseline, checklist, collapse, table_findings
from .analysis import (
    CLEAN,
    ROBUST,
    Defence,
    Details,
    best,
    defences,
    details,
    focus_column,
    names_of_tests,
    rivals,
    summary,
    without_twins,
)
from .evaluation import RESCALING, TrialDetails
from .methods import ATTACKS, NORM_NAMES
from .settings import SWITCHES, AdversarialSettings
from .tasks import task_of

LOSS = "adversarial_loss"
QUANTITIES = {
    "robust_accuracy": term(N_("accuracy under attack")),
    "clean_accuracy": term(N_("clean accuracy")),
    "swap_accuracy": term(N_("accuracy under word swaps")),
    "ood_accuracy": term(N_("accuracy on the shifted test")),
}

Arms = Sequence[Defence]


@dataclass(frozen=True)
class Evidence:
    """What a question is answered from.

    arms: those that learnt the task.
    main: the same without their twins.
    heights: how far each is above the line, if the run has one.
    """

    params: AdversarialSettings
    arms: Arms
    main: Arms
    summary: Json
    heights: Mapping[Defence, Comparison]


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
    "full attack. The weaker attack overstates its robustness.",
)
NOT_FLATTERED = unclear(
    "adversarial.not-flattered",
    "The one-step attack does not clearly overstate robustness here: {method} scores {one:.0%} "
    "against it, and {many:.0%} against the full attack.",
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
    "The attack's radius is 0, so accuracy under attack is just clean accuracy, {clean:.0%} at "
    "best. Raise that radius to attack the models.",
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
SHIFTED = note(
    "adversarial.shifted",
    "Under attack, {method} scores {robust:.0%} against {fragile:.0%} for standard training. On "
    "the shifted test ({test}) it scores {ours:.1%} against {theirs:.1%}: {verdict}.",
)
NO_SHIFT = note(
    "adversarial.no-shift",
    "Both tests are of {test}, so nothing is shifted. Test on another source to see a shift.",
)
UPPER_BOUND = note(
    "adversarial.upper-bound",
    "Accuracy under attack is an upper bound: a better attack can only lower it. Before you rely "
    "on it, choose the strong attack and look at the checks for masked gradients.",
)
STILL_A_BOUND = note(
    "adversarial.still-a-bound",
    "Even under the strong attack, accuracy is an upper bound on robustness, and no proof of it.",
)
BESIDE_PGD = note(
    "adversarial.beside-pgd",
    "No model scores clearly otherwise than under PGD. {method} differs most, with {ours:.1%} "
    "under this attack ({attack}) against {theirs:.1%}: {verdict}.",
)
STRONGER = effect(
    "adversarial.stronger",
    "This attack ({attack}) finds what PGD misses: {method} scores {theirs:.1%} under PGD, and "
    "only {ours:.1%} under this one.",
)
WEAKER = effect(
    "adversarial.weaker",
    "This attack ({attack}) misses what PGD finds: {method} scores {ours:.1%} under it, and only "
    "{theirs:.1%} under PGD.",
)
OTHER_BALL = note(
    "adversarial.other-ball",
    "Training used an {norm} radius of {radius:g}, and the attack uses an {attack_norm} radius of "
    "{attack_radius:g}.",
)
TRADED = note(
    "adversarial.traded",
    "As TRADES's weight β rises from {low:g} to {high:g}, clean accuracy goes from {theirs:.1%} to "
    "{ours:.1%}: {verdict}. Accuracy under attack goes from {fragile:.1%} to {robust:.1%}: "
    "{robust_verdict}.",
)
PEAKED = effect(
    "adversarial.peaked",
    "More weight is not always better: accuracy under attack is {best:.1%} at β = {weight:g}, and "
    "only {robust:.1%} at β = {high:g}.",
)
NO_TRADE = note(
    "adversarial.no-trade",
    "To see clean accuracy traded for robustness, compare TRADES at two or more weights.",
)


def _twin(arm: Defence, arms: Arms) -> Defence | None:
    alike = (t for t in arms if (t.method, t.weight) == (arm.method, arm.weight))
    return next((t for t in alike if t is not arm), None)


def attack(run: Evidence) -> Findings:
    base, others = find(run.main, "standard"), rivals(run.main)
    shown = base or best(run.main, ROBUST)
    fall = shown.means(clean=CLEAN, robust=ROBUST, clean_loss="clean_loss", attacked_loss=LOSS)
    if not (base and others):
        yield ATTACKED(**fall, method=shown)
        return
    top, gains = highest(others, ROBUST), each_against(others, base, ROBUST)
    numbers = {**fall, "method": top, "best": top.mean(ROBUST)}
    if all(one.sign <= 0 for one in gains.values()):
        yield NOT_HELD(**numbers)
        return

    behind = each_against([arm for arm in others if arm is not top], top, ROBUST)
    tied = [arm for arm in behind if behind[arm].sign == 0 and gains[arm].sign > 0]
    if run.params.focus == "boundary" and top.method != "noise" and gains[top].sign > 0:
        yield BOUNDARY(**numbers)
    elif tied:
        leaders = sorted([top, *tied], key=lambda arm: -arm.mean(ROBUST))
        yield HELD_TOGETHER(**numbers, methods=leaders, least=leaders[-1].mean(ROBUST))
    else:
        yield HELD(**numbers, best_loss=top.mean(LOSS))
    if (noise := find(behind, "noise")) and behind[noise].sign < 0 and not top.borrows_l2:
        yield CONTROL(noise=noise.mean(ROBUST), **numbers)
    if (price := each_against(others, base, CLEAN)[top]).sign < 0:
        yield GAIN(method=top, quantity=QUANTITIES[CLEAN], **versus(top, base, CLEAN, price))


def gain(run: Evidence, column: str = "") -> Findings:
    """The best method against standard training, and then the control."""
    main, arms, column = run.main, run.arms, column or focus_column(run.params)
    base, top, quantity = find(main, "standard"), best(main, column), QUANTITIES[column]
    if not base or base is top:
        yield ALONE(method=top, ours=top.mean(column), quantity=quantity)
        return
    gains = each_against(rivals(main), base, column)
    said = {"method": top, "quantity": quantity, **versus(top, base, column, gains[top])}
    if (other_top := _twin(top, arms)) and (other_base := _twin(base, arms)):
        scores = versus(other_top, other_base, column, other_top.against(other_base, column))
        others = {f"other_{name}": value for name, value in scores.items()}
        yield GAIN_BOTH_WAYS(
            **said, **others, variant=top.variant_term, other=other_top.variant_term
        )
    else:
        yield GAIN(**said)
    if (noise := find(main, "noise")) and noise is not top:
        yield GAIN(method=noise, quantity=quantity, **versus(noise, base, column, gains[noise]))


def _no_shift(params: AdversarialSettings) -> list[Message]:
    is_same = params.train_source and params.train_source == params.test_source
    return [NO_SHIFT(test=names_of_tests(params)[1])] if is_same else []


def shift(run: Evidence) -> Findings:
    params, base, top = run.params, find(run.main, "standard"), best(run.main, ROBUST)
    if _no_shift(params) or not (base and rivals(run.main) and params.attack_radius):
        yield from _no_shift(params) or gain(run)
        return
    said = {"method": top, "robust": top.mean(ROBUST), "fragile": base.mean(ROBUST)}
    said |= versus(top, base, OOD, top.against(base, OOD))
    is_toy = params.dataset == "toy_reviews"
    yield SHIFT(**said) if is_toy else SHIFTED(**said, test=names_of_tests(params)[1])


def line(run: Evidence) -> Findings:
    if unshifted := _no_shift(run.params):
        yield from unshifted
        return
    yield from baseline.findings(run.params, run.main, run.summary["line"], run.heights)
    if find(run.main, "standard") and rivals(run.main):
        yield from (next(gain(run, column)) for column in (CLEAN, OOD))


def trade_off(run: Evidence) -> Findings:
    if len(weighted := [arm for arm in run.main if arm.weight is not None]) < 2:
        yield NO_TRADE()
        return
    low, *between, high = weighted
    changes = compare({column: high.minus(low, column) for column in (CLEAN, ROBUST)})
    yield TRADED(
        low=low.weight,
        high=high.weight,
        **versus(high, low, CLEAN, changes[CLEAN]),
        fragile=low.mean(ROBUST),
        robust=high.mean(ROBUST),
        robust_verdict=changes[ROBUST],
    )
    leads = each_against(between, high, ROBUST)
    if leads and leads[top := highest(between, ROBUST)].sign > 0:
        scores = {"best": top.mean(ROBUST), "robust": high.mean(ROBUST)}
        yield PEAKED(weight=top.weight, high=high.weight, **scores)


def _beside_pgd(params: AdversarialSettings, main: Arms) -> Findings:
    gaps = compare({arm: arm.minus(arm, ROBUST, "pgd_accuracy") for arm in main})
    arm = max(main, key=lambda arm: (abs(gaps[arm].sign), abs(gaps[arm].mean)))
    scores = arm.means(ours=ROBUST, theirs="pgd_accuracy")
    name = term(ATTACKS[params.attack].label)
    if sign := gaps[arm].sign:
        yield (WEAKER if sign > 0 else STRONGER)(method=arm, attack=name, **scores)
    else:
        yield BESIDE_PGD(method=arm, attack=name, verdict=gaps[arm], **scores)


def cost(run: Evidence) -> Findings:
    params, main = run.params, run.main
    pgd, others = find(main, "pgd"), [a for a in rivals(main) if a.method not in ("noise", "pgd")]
    if not (pgd and others):
        top = best(main, ROBUST)
        yield SPENT(method=term(top.counted), robust=top.mean(ROBUST), passes=top.passes)
        return
    gains = each_against(others, pgd, ROBUST)
    if dearer := [arm for arm in others if arm.passes >= pgd.passes]:
        better = [arm for arm in dearer if gains[arm].sign > 0]
        say, names = BEATEN if better else UNBEATEN, [arm.counted for arm in better or dearer]
        yield say(pgd=pgd.counted, robust=pgd.mean(ROBUST), passes=pgd.passes, methods=names)
    cheaper = sorted((arm for arm in others if arm not in dearer), key=lambda arm: arm.passes)
    for arm in cheaper:
        if arm in (cheaper[0], highest(cheaper, ROBUST)):
            share, scores = arm.passes / pgd.passes, versus(arm, pgd, ROBUST, gains[arm])
            yield CHEAPER(method=arm.counted, pgd=pgd.counted, share=share, **scores)
    weights = [a * b for a, b in pairwise(task_of(params.dataset).sizes(params.hidden))]
    for arm in others:
        if steps := arm.first["first_layer_steps"]:
            yield FIRST_LAYER(steps=steps, share=weights[0] / sum(weights))


def one_step(run: Evidence) -> Findings:
    if run.params.attack == "fgsm":  # The run's own attack is the single step.
        yield from attack(run)
        return
    gaps = compare({arm: arm.minus(arm, "fgsm_accuracy", ROBUST) for arm in run.main})
    arm = max(run.main, key=lambda arm: (gaps[arm].sign, gaps[arm].mean))
    say = FLATTERED if gaps[arm].sign > 0 else NOT_FLATTERED
    yield say(method=arm, **arm.means(one="fgsm_accuracy", many=ROBUST))


def _rescale(params: AdversarialSettings, arms: Arms) -> Findings:
    """Speak of the first method, which is standard training if that was chosen."""
    after = "rescaled_robust_accuracy"
    for arm in (arm for arm in arms if arm.method == arms[0].method):
        flipped = arm.twin and params.compare == "normalize_embeddings"
        normalised = params.normalize_embeddings != flipped
        if normalised or arm.against(arm, after, ROBUST).sign > 0:
            say = NORMALISED if normalised else RESCALED
            yield say(factor=RESCALING, method=arm, **arm.means(before=ROBUST, after=after))


def rescale(run: Evidence) -> Findings:
    return _rescale(run.params, run.arms)


def masking(run: Evidence) -> Findings:
    return checklist.findings(run.params, run.main, run.summary["checklist"])


def _switched(main: Arms, arms: Arms, column: str) -> Findings:
    """The three methods that the compared switch changes most."""
    pairs = [(arm, twin) for arm in main if (twin := _twin(arm, arms))]
    pairs.sort(key=lambda pair: -abs(pair[0].mean(column) - pair[1].mean(column)))
    changes = compare({arm: arm.minus(twin, column) for arm, twin in pairs})
    for arm, twin in pairs[:3]:
        ways = {"variant": arm.variant_term, "other": twin.variant_term}
        scores = versus(arm, twin, column, changes[arm])
        yield SWITCHED(method=arm, quantity=QUANTITIES[column], **ways, **scores)


def _warnings(params: AdversarialSettings, arms: Arms) -> Findings:
    """What makes the comparison meaningless, and so goes before it."""
    # The largest radius, of training or of the attack, in the data set's own norm.
    own_norm = params.attack_norm_name == task_of(params.dataset).norm.name
    trained = params.epsilon if any(not arm.borrows_l2 for arm in rivals(arms)) else 0
    radius = max(trained, params.attack_radius if own_norm else 0)
    if params.attack_radius == 0:
        yield NO_RADIUS(clean=highest(arms, CLEAN).mean(CLEAN))
    elif params.dataset == "handwritten" and radius >= 0.5:
        yield GREY()
    elif params.dataset == "toy_reviews" and radius >= 1 and params.normalize_embeddings:
        yield ERASED()


def _remarks(params: AdversarialSettings, arms: Arms, rows: Sequence[Row]) -> Findings:
    main, norm = without_twins(arms), task_of(params.dataset).norm
    attack_norm = params.attack_norm_name
    if params.compare != "none" and not any(row["variant"] for row in rows):
        yield IDLE_SWITCH(switch=term(SWITCHES[params.compare]))
    unlabelled = params.train_size - params.labelled
    if unlabelled and find(arms, "vat") and params.vat_weight and params.epsilon:
        yield UNLABELLED(labelled=params.labelled, unlabelled=unlabelled)
    if not params.attack_radius:
        return
    if rivals(main) and (attack_norm, params.attack_radius) != (norm.name, params.epsilon):
        yield OTHER_BALL(
            norm=term(NORM_NAMES[norm.name]),
            radius=params.epsilon,
            attack_norm=term(NORM_NAMES[attack_norm]),
            attack_radius=params.attack_radius,
        )
    if params.epsilon and attack_norm != "L2" and (borrowers := [a for a in main if a.borrows_l2]):
        yield BORROWED_L2(methods=borrowers, radius=borrowers[0].first["train_epsilon"])
    if params.dataset == "toy_reviews" and not params.normalize_embeddings:
        yield from _rescale(params, main)
    yield STILL_A_BOUND() if params.attack == "strong" else UPPER_BOUND()


def _findings(questions: Sequence[Question], run: Evidence) -> Findings:
    """Only the question that is asked is answered, since each needs its own kind of run."""
    params = run.params
    asked = answers([one for one in questions if one.focus == params.focus], params, run)
    switched = list(_switched(run.main, run.arms, focus_column(params)))
    if params.focus in ("attack", "boundary"):
        yield from switched + asked
    else:
        yield from asked + (switched if len(asked) < 2 else [])
        if params.attack_radius and params.focus != "masking":
            yield next(attack(run))
    if params.attack_radius and params.attack != "pgd":
        yield from _beside_pgd(params, run.main)


def summarise(
    questions: Sequence[Question],
    params: AdversarialSettings,
    trained: Sequence[Trained[TrialDetails]],
    datasets: Datasets,
) -> Analysis[Details]:
    rows, kept = [model.row for model in trained], Details(attack=params.judge.attack)
    summed, heights = Json(), dict[Defence, Comparison]()
    if params.focus == "line":
        rows, summed["line"], kept["line"] = baseline.fitted(rows)
    folded = with_folds(rows, trained)
    table = next((model.details["table"] for model in trained if "table" in model.details), None)
    every = defences(params, folded)
    learnt, said = collapse.sorted_out(params, every, table)
    summed, main = summary(params, every) | summed, without_twins(learnt)
    if params.focus == "line":
        heights = baseline.judged_heights(every, main, folded, summed["line"])
        for arm in every:
            height = heights[arm].estimate if heights else None
            summed["by_method"][arm.id][ROBUSTNESS] = as_json(height)
    if params.focus == "masking":
        summed["checklist"] = checklist.checklist(params.attack, learnt)

    if every:
        said += _warnings(params, every)
        # With no radius there is no attack, so only the clean tests are worth comparing.
        if learnt and (params.attack_radius or params.focus in ("clean", "shift", "line")):
            said += _findings(questions, Evidence(params, learnt, main, summed, heights))
        said += table_findings.remarks(params, main, table)
        said += _remarks(params, every, rows)
    elif params.focus == "line" and not all(row["diverged"] for row in rows):
        said += baseline.findings(params, every, summed["line"], heights)
    findings = [finding for place, finding in enumerate(said) if finding not in said[:place]]
    kept |= details(every, trained)
    if highlight := arms_spoken_of(findings, every, "standard"):
        kept["highlight"] = highlight
    if findings and table:
        findings[0] = qualified(findings[0], *table_findings.of_shares(params, table, datasets))
    return Analysis(rows, summed, findings, kept)
