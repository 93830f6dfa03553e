"""What the numbers say. Each finding appears only where they bear it out."""

from collections.abc import Sequence

from ...data.datasets import Datasets
from ...data.shortcuts import CHANCE
from ...i18n import Message
from ...labkit.claims import Findings, arms_spoken_of, effect, note, qualified, unclear, versus
from ...labkit.experiment import Analysis, Trained
from ...labkit.series import each_against, find, highest
from ...labkit.trial import Json
from .analysis import (
    BALANCED,
    ID,
    OOD,
    Details,
    MethodArm,
    best,
    by_weight,
    debiased,
    details,
    method_arms,
    summary,
)
from .methods import METHODS
from .settings import PENALISED, DebiasSettings
from .trial import TrialDetails

MEAN_GATE = "mean_gate"
FALL = 0.02  # A smaller fall from ID to OOD accuracy is not worth a headline.
CLOSED = 0.5  # A gate below this is nearer to plain training than to the bias product.
GATE_CHANGE = 0.2  # A smaller difference between two gates is no news.
OFF_TOPIC = 0.1  # With more unsuited answers than this, a model has lost the useful prior.
LITTLE_SKILL = 0.4  # Guessing scores a third on the balanced test.

Arms = Sequence[MethodArm]

RECOVERED = effect(
    "debias.recovered",
    "Plain training scores {id:.0%} while the shortcut holds, and {ood:.0%} once it breaks. "
    "Debiasing brings that back to {best:.0%} ({method}).",
)
NOT_RECOVERED = unclear(
    "debias.not-recovered",
    "Plain training scores {id:.0%} while the shortcut holds, and {ood:.0%} once it breaks. No "
    "debiasing method here does clearly better: {method} reaches {best:.0%}.",
)
SCORES = note(
    "debias.scores",
    "{method} scores {id:.0%} while the shortcut holds, and {ood:.0%} once it breaks.",
)
GUESSING = note(
    "debias.guessing",
    "Without the shortcut's help no model does much better than guessing: the best scores "
    "{best:.0%}. Try less noise, a weaker shortcut, more training or another learning rate.",
)
REWEIGHT_FAILS = effect(
    "debias.reweight-fails",
    "Once the shortcut breaks, reweighting scores {reweight:.0%} against {plain:.0%} for plain "
    "training, while the bias product reaches {product:.0%}.",
)
EVEN_WEIGHTS = note(
    "debias.even-weights",
    "A shortcut that only rules an answer out leaves nearly every row with the same weight. The "
    "few rows that defy it count at most twice as much, too little to make up for their rarity.",
)
GOOD_PRIOR = effect(
    "debias.good-prior",
    "{method} scores only {ood:.0%} on the OOD test: {off:.0%} of its answers do not even suit "
    "the question. The bias-only model knew that a colour question wants a colour, so the main "
    "model never had to learn it.",
)
PRIOR_KEPT = note(
    "debias.prior-kept",
    "Choosing among all twelve answers, {method} scores {ood:.0%} on the OOD test, and {off:.1%} "
    "of its answers do not suit the question. It has kept the useful prior.",
)
COST = note(
    "debias.cost",
    "Where the shortcut still holds, {method} scores {ours:.1%} against {plain:.1%} for plain "
    "training: {verdict}.",
)
REFERENCE = note(
    "debias.reference",
    "On the OOD test {method} scores {ours:.1%}, against {theirs:.1%} for a model whose training "
    "data never had the shortcut: {verdict}.",
)
BIAS_ONLY = note(
    "debias.bias-only",
    "The bias-only model, which sees nothing but the shortcut, scores {id:.0%} on the ID test and "
    "{ood:.0%} on the OOD test.",
)
CONTRARY = effect(
    "debias.contrary",
    "{method} leans towards the opposite shortcut. It scores {id:.0%} where the shortcut holds, "
    "less than its {balanced:.0%} where the shortcut says nothing.",
)
TOO_GOOD = effect(
    "debias.too-good",
    "{method} scores {ood:.0%} on the OOD test, above the unbiased reference's {reference:.0%}. "
    "On the balanced test it scores only {balanced:.0%}: it wins by avoiding the usual answer.",
)
REOPENED = effect(
    "debias.reopened",
    "Left alone, the gate closes to {closed:.2f}, and OOD accuracy is {closed_ood:.0%}. The "
    "entropy penalty reopens it to {open:.2f}, and OOD accuracy is {open_ood:.0%}.",
)
TRUSTS = effect(
    "debias.trusts",
    "The gate has learned when to trust the shortcut. {method} opens it to {unflagged:.2f} on "
    "ordinary rows, and to only {flagged:.2f} on flagged rows, where the marker is random.",
)
IGNORES_FLAG = unclear(
    "debias.ignores-flag",
    "The gate of {method} is not clearly lower on flagged rows: {flagged:.2f} there, and "
    "{unflagged:.2f} elsewhere.",
)
GATE = note(
    "debias.gate",
    "The gate of {method} averages {gate:.2f}, where 0 is plain training and 1 is the bias "
    "product. Its OOD accuracy is {ood:.0%}.",
)
NO_GATE = note("debias.no-gate", "To see a gate, choose one of the learned-mixin methods.")
NO_SWEEP = note(
    "debias.no-sweep", "To see what the penalty does, choose +H and give it two or more weights."
)
LITTLE_FALL = note(
    "debias.little-fall",
    "Plain training scores {id:.0%} while the shortcut holds, and {ood:.0%} once it breaks: "
    "{verdict}. Debiasing has something to mend only where there is a fall.",
)
SET_ASIDE = note(
    "debias.set-aside",
    "The {ood:.0%} of {methods} is set aside: it comes with a lean towards the opposite shortcut.",
)
LEVEL_WITH = note("debias.level-with", "That is level with {methods}.")
NO_CONTENDER = note(
    "debias.no-contender", "The reference reaches {ood:.0%}, but never met the shortcut."
)
TIED = unclear("debias.tied", "On the OOD test, {method} is not clearly ahead of {others}.")
UNSKILLED = note(
    "debias.unskilled",
    "On the balanced test, {methods} did no better than guessing, so no lesson is drawn from that.",
)
OVERSHOOTS = effect(
    "debias.overshoots",
    "{method} scores {ood:.0%} on the OOD test, which looks like a cure. But on the balanced test "
    "it scores {balanced:.0%}, against {best:.0%} for {fairest}: it has learned to avoid the usual "
    "answer.",
)
CHOICES = note(
    "debias.choices",
    "ID accuracy would choose {by_id}, which scores {modest:.0%} on the OOD test. The OOD test "
    "would choose {by_ood} and report {best:.0%}. That figure is optimistic, since the test that "
    "chose the weight also marks it.",
)
ONE_CHOICE = note(
    "debias.one-choice",
    "ID accuracy and the OOD test would both choose {method}, which scores {best:.0%} on the OOD "
    "test.",
)


def _higher_marks(arms: Arms, top: MethodArm) -> Findings:
    """Account for every mark that the chart shows above the one that the headline names."""
    higher = [arm for arm in arms if round(arm.mean(OOD), 2) > round(top.mean(OOD), 2)]
    if level := [arm for arm in debiased(higher) if not arm.contrary]:
        yield LEVEL_WITH(methods=level)
    if contrary := [arm for arm in higher if arm.contrary]:
        yield SET_ASIDE(methods=contrary, ood=highest(contrary, OOD).mean(OOD))
    if reference := find(higher, "unbiased"):
        yield NO_CONTENDER(ood=reference.mean(OOD))


def _overview(arms: Arms) -> Findings:
    plain, top = find(arms, "none"), best(arms)
    first = plain or top or arms[0]
    scores = first.means(id=ID, ood=OOD)
    if plain and (change := plain.against(plain, OOD, ID, FALL)).sign >= 0:
        yield LITTLE_FALL(**scores, verdict=change)
    elif plain and top:
        recovered = each_against(debiased(arms), plain, OOD)[top].sign > 0
        said = (RECOVERED if recovered else NOT_RECOVERED)(**scores, method=top, best=top.mean(OOD))
        yield qualified(said, *_higher_marks(arms, top))
        rivals = [arm for arm in debiased(arms) if arm is not top and not arm.contrary]
        behind = each_against(rivals, top, OOD)
        if recovered and (tied := [arm for arm in rivals if behind[arm].sign >= 0]):
            yield TIED(method=top, others=tied)
    else:
        said = SCORES(**scores, method=first)
        yield qualified(said, *_higher_marks(arms, top)) if top else said


def _priors(params: DebiasSettings, arms: Arms) -> Findings:
    mixing = [arm for arm in arms if arm.method.mixes]
    if params.shared_answers and mixing:
        worst = highest(mixing, "off_topic")
        say = GOOD_PRIOR if worst.mean("off_topic") > OFF_TOPIC else PRIOR_KEPT
        yield say(method=worst, **worst.means(ood=OOD, off="off_topic"))


def _reweighting(params: DebiasSettings, arms: Arms) -> Findings:
    plain, ours, product = (find(arms, key) for key in ("none", "reweight", "bias_product"))
    if not (plain and ours and product) or params.task == "vqa" or params.bias_strength >= CHANCE:
        return
    low, middle, high = plain.mean(OOD), ours.mean(OOD), product.mean(OOD)
    if product.against(ours, OOD).sign > 0 and middle - low < (high - low) / 2:
        yield REWEIGHT_FAILS(plain=low, reweight=middle, product=high)
        yield EVEN_WEIGHTS()


def _too_good(arms: Arms) -> Findings:
    reference, top = find(arms, "unbiased"), highest(arms, OOD)
    if not (reference and top.contrary):
        return
    ahead, behind = (each_against(arms, reference, column)[top] for column in (OOD, BALANCED))
    if ahead.sign > 0 > behind.sign:
        scores = top.means(ood=OOD, balanced=BALANCED)
        yield TOO_GOOD(**scores, method=top, reference=reference.mean(OOD))


def _gate(params: DebiasSettings, arms: Arms) -> Findings:
    if not (gated := by_weight(arms)):
        return
    first, *others = gated.values()
    opening = each_against(others, first, MEAN_GATE, GATE_CHANGE)
    reopened = [arm for arm in others if arm.mean(MEAN_GATE) > CLOSED and opening[arm].sign > 0]
    if params.task == "dependent":
        apart = first.against(first, "unflagged_gate", "flagged_gate", GATE_CHANGE).sign > 0
        gates = first.means(flagged="flagged_gate", unflagged="unflagged_gate")
        yield (TRUSTS if apart else IGNORES_FLAG)(method=first, **gates)
    if 0 in gated and first.mean(MEAN_GATE) < CLOSED and reopened:
        after = highest(reopened, BALANCED).means(open=MEAN_GATE, open_ood=OOD)
        yield REOPENED(**first.means(closed=MEAN_GATE, closed_ood=OOD), **after)
    elif params.focus == "gate":
        yield GATE(method=first, **first.means(gate=MEAN_GATE, ood=OOD))


def _penalty(params: DebiasSettings, arms: Arms) -> Findings:
    gated = list(by_weight(arms).values())
    if len(gated) < 2 or (params.focus != "penalty" and len(params.entropy_weights) == 1):
        return
    by_id, by_ood, fairest = (highest(gated, column) for column in (ID, OOD, BALANCED))
    *lighter, heaviest = gated
    lead = each_against(lighter, heaviest, BALANCED).get(fairest)
    if heaviest.contrary and lead and lead.sign > 0 and heaviest.mean(OOD) >= fairest.mean(OOD):
        scores = heaviest.means(ood=OOD, balanced=BALANCED)
        yield OVERSHOOTS(method=heaviest, **scores, fairest=fairest, best=fairest.mean(BALANCED))
    if by_id is by_ood:
        yield ONE_CHOICE(method=by_id, best=by_id.mean(OOD))
    else:
        yield CHOICES(by_id=by_id, by_ood=by_ood, modest=by_id.mean(OOD), best=by_ood.mean(OOD))


def _prices(arms: Arms) -> Findings:
    if not (top := best(arms)):
        return
    if plain := find(arms, "none"):
        cost = each_against(debiased(arms), plain, ID)[top]
        yield COST(method=top, ours=top.mean(ID), plain=plain.mean(ID), verdict=cost)
    if reference := find(arms, "unbiased"):
        judged = each_against(debiased(arms), reference, OOD)[top]
        yield REFERENCE(method=top, **versus(top, reference, OOD, judged))
    if contrary := [arm for arm in arms if arm.contrary]:
        worst = min(contrary, key=lambda arm: arm.mean(ID))
        yield CONTRARY(method=worst, **worst.means(id=ID, balanced=BALANCED))


def _missing(params: DebiasSettings) -> Findings:
    """Why the page cannot show what `focus` asks for."""
    weights = set(params.entropy_weights if PENALISED in params.methods else ())
    if "learned_mixin" in params.methods:
        weights.add(0)
    if params.focus == "gate" and not any(METHODS[key].gated for key in params.methods):
        yield NO_GATE()
    if params.focus == "penalty" and len(weights) < 2:
        yield NO_SWEEP()


def _lessons(params: DebiasSettings, arms: Arms) -> list[Message]:
    """What the models teach, starting with the topic that `focus` names."""
    topics = {
        "accuracy": [*_too_good(arms), *_reweighting(params, arms), *_overview(arms)],
        "gate": list(_gate(params, arms)),
        "penalty": list(_penalty(params, arms)),
    }
    first = topics.pop(params.focus)
    return [*first, *(finding for topic in topics.values() for finding in topic), *_prices(arms)]


def _findings(params: DebiasSettings, arms: Arms, bias_only: Json) -> list[Message]:
    # A product that lost the useful prior is no better than a guess, and that is its lesson.
    said = [*_missing(params), *_priors(params, arms)]
    # Plain training may know nothing but the shortcut. Any other model has to do better than that.
    unskilled = [arm for arm in arms if arm.mean(BALANCED) < LITTLE_SKILL]
    failed = [arm for arm in unskilled if arm.first["method"] != "none"]
    if len(unskilled) == len(arms):
        said.append(GUESSING(best=highest(arms, BALANCED).mean(BALANCED)))
    if skilled := [arm for arm in arms if arm not in failed]:
        said += _lessons(params, skilled)
    if failed and len(unskilled) < len(arms) and not params.shared_answers:
        said.insert(1, UNSKILLED(methods=failed))
    return [*said, BIAS_ONLY(id=bias_only[ID]["mean"], ood=bias_only[OOD]["mean"])]


def summarise(
    params: DebiasSettings, trained: Sequence[Trained[TrialDetails]], datasets: Datasets
) -> Analysis[Details]:
    rows = [model.row for model in trained]
    arms, repeats = method_arms(params, rows), sorted({row["repeat"] for row in rows})
    means = summary(params, arms, repeats)
    findings = _findings(params, arms, means["bias_only"]) if arms else []
    kept = details(params, arms, repeats, trained)
    if highlight := arms_spoken_of(findings, arms, "none"):
        kept["highlight"] = highlight
    return Analysis(rows, means, findings, kept)
