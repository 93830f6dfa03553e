"""What the numbers say. Each finding appears only where they bear it out."""

from collections.abc import Iterator, Sequence

from ...data.datasets import Datasets
from ...data.shortcuts import CHANCE
from ...i18n import Message, phrase, term
from ...labkit.claims import versus
from ...labkit.experiment import Analysis, Trained
from ...labkit.series import find, highest
from ...labkit.trial import Json
from .analysis import (
    BALANCED,
    ID,
    OOD,
    Details,
    MethodArm,
    best,
    by_weight,
    details,
    method_arms,
    summary,
)
from .methods import METHODS
from .settings import PENALISED, DebiasSettings
from .trial import TrialDetails

FALL = 0.02  # A smaller fall from ID to OOD accuracy is not worth a headline.
CLOSED = 0.5  # A gate below this is nearer to plain training than to the bias product.
OFF_TOPIC = 0.1  # With more unsuited answers than this, a model has lost the useful prior.
LITTLE_SKILL = 0.4  # Guessing scores a third on the balanced test.

Findings = Iterator[Message]

RECOVERED = phrase(
    "debias.recovered",
    "Plain training scores {id:.0%} while the shortcut holds, and {ood:.0%} once it breaks. "
    "Debiasing brings that back to {best:.0%} ({method}).",
)
NOT_RECOVERED = phrase(
    "debias.not-recovered",
    "Plain training scores {id:.0%} while the shortcut holds, and {ood:.0%} once it breaks. No "
    "debiasing method here does clearly better: {method} reaches {best:.0%}.",
)
NO_FALL = phrase(
    "debias.no-fall",
    "Plain training scores {id:.0%} while the shortcut holds, and {ood:.0%} once it breaks. That "
    "is no clear fall, so there is little for debiasing to mend.",
)
SCORES = phrase(
    "debias.scores",
    "{method} scores {id:.0%} while the shortcut holds, and {ood:.0%} once it breaks.",
)
GUESSING = phrase(
    "debias.guessing",
    "Without the shortcut's help no model does much better than guessing: the best scores "
    "{best:.0%}. Try less noise, a weaker shortcut, more training or another learning rate.",
)
REWEIGHT_FAILS = phrase(
    "debias.reweight-fails",
    "Once the shortcut breaks, reweighting scores {reweight:.0%} against {plain:.0%} for plain "
    "training, while the bias product reaches {product:.0%}.",
)
EVEN_WEIGHTS = phrase(
    "debias.even-weights",
    "A shortcut that only rules an answer out leaves nearly every row with the same weight. The "
    "few rows that defy it count at most twice as much, too little to make up for their rarity.",
)
GOOD_PRIOR = phrase(
    "debias.good-prior",
    "{method} scores only {ood:.0%} on the OOD test: {off:.0%} of its answers do not even suit "
    "the question. The bias-only model knew that a colour question wants a colour, so the main "
    "model never had to learn it.",
)
PRIOR_KEPT = phrase(
    "debias.prior-kept",
    "Choosing among all twelve answers, {method} scores {ood:.0%} on the OOD test, and {off:.1%} "
    "of its answers do not suit the question. It has kept the useful prior.",
)
COST = phrase(
    "debias.cost",
    "Where the shortcut still holds, {method} scores {ours:.1%} against {plain:.1%} for plain "
    "training: {verdict}.",
)
REFERENCE = phrase(
    "debias.reference",
    "On the OOD test {method} scores {ours:.1%}, against {theirs:.1%} for a model whose training "
    "data never had the shortcut: {verdict}.",
)
BIAS_ONLY = phrase(
    "debias.bias-only",
    "The bias-only model, which sees nothing but the shortcut, scores {id:.0%} on the ID test and "
    "{ood:.0%} on the OOD test.",
)
CONTRARY = phrase(
    "debias.contrary",
    "{method} leans towards the opposite shortcut. It scores {id:.0%} where the shortcut holds, "
    "less than its {balanced:.0%} where the shortcut says nothing.",
)
TOO_MUCH = phrase(
    "debias.too-much",
    "At w = {weight:g} the OOD test gives {ood:.0%}, which looks like a cure. But the balanced "
    "test gives {balanced:.0%}, against {best:.0%} at w = {best_weight:g}: the model has learned "
    "to avoid the usual answer.",
)
TOO_GOOD = phrase(
    "debias.too-good",
    "{method} scores {ood:.0%} on the OOD test, above the unbiased reference's {reference:.0%}. "
    "On the balanced test it scores only {balanced:.0%}: it wins by avoiding the usual answer.",
)
CHOICE = phrase(
    "debias.choice",
    "ID accuracy would choose w = {by_id:g}, which scores {modest:.0%} on the OOD test. The OOD "
    "test would choose w = {by_ood:g} and report {best:.0%}. That figure is optimistic, since the "
    "test that chose the weight also marks it.",
)
SAME_CHOICE = phrase(
    "debias.same-choice",
    "ID accuracy and the OOD test would both choose w = {weight:g}, which scores {best:.0%} on "
    "the OOD test.",
)
REOPENED = phrase(
    "debias.reopened",
    "Left alone, the gate closes to {closed:.2f}, and OOD accuracy is {closed_ood:.0%}. The "
    "entropy penalty reopens it to {open:.2f}, and OOD accuracy is {open_ood:.0%}.",
)
TRUSTS = phrase(
    "debias.trusts",
    "The gate has learned when to trust the shortcut. {method} opens it to {unflagged:.2f} on "
    "ordinary rows, and to only {flagged:.2f} on flagged rows, where the marker is random.",
)
IGNORES_FLAG = phrase(
    "debias.ignores-flag",
    "The gate of {method} is not clearly lower on flagged rows: {flagged:.2f} there, and "
    "{unflagged:.2f} elsewhere.",
)
GATE = phrase(
    "debias.gate",
    "The gate of {method} averages {gate:.2f}, where 0 is plain training and 1 is the bias "
    "product. Its OOD accuracy is {ood:.0%}.",
)
NO_GATE = phrase("debias.no-gate", "To see a gate, choose one of the learned-mixin methods.")
NO_SWEEP = phrase(
    "debias.no-sweep", "To see what the penalty does, choose +H and give it two or more weights."
)


def _overview(arms: Sequence[MethodArm]) -> Message:
    plain, top = find(arms, "none"), best(arms)
    first = plain or top or arms[0]
    scores = {"id": first.mean(ID), "ood": first.mean(OOD)}
    if plain and not plain.exceeds(ID, OOD, FALL):
        return NO_FALL(**scores)
    if plain and top:
        say = RECOVERED if top.beats(plain, OOD) > 0 else NOT_RECOVERED
        return say(**scores, method=term(top.label), best=top.mean(OOD))
    return SCORES(**scores, method=term(first.label))


def _priors(params: DebiasSettings, arms: Sequence[MethodArm]) -> Findings:
    mixing = [arm for arm in arms if arm.method.mixes]
    if params.shared_answers and mixing:
        worst = highest(mixing, "off_topic")
        off = worst.mean("off_topic")
        say = GOOD_PRIOR if off > OFF_TOPIC else PRIOR_KEPT
        yield say(method=term(worst.label), ood=worst.mean(OOD), off=off)


def _reweighting(params: DebiasSettings, arms: Sequence[MethodArm]) -> Findings:
    plain, ours, product = (find(arms, key) for key in ("none", "reweight", "bias_product"))
    if not (plain and ours and product) or params.task == "vqa" or params.bias_strength >= CHANCE:
        return
    low, middle, high = plain.mean(OOD), ours.mean(OOD), product.mean(OOD)
    if product.beats(ours, OOD) > 0 and middle - low < (high - low) / 2:
        yield REWEIGHT_FAILS(plain=low, reweight=middle, product=high)
        yield EVEN_WEIGHTS()


def _too_good(arms: Sequence[MethodArm]) -> Findings:
    reference, top = find(arms, "unbiased"), highest(arms, OOD)
    if (
        reference
        and top.contrary
        and top.beats(reference, OOD) > 0 > top.beats(reference, BALANCED)
    ):
        scores = {"ood": top.mean(OOD), "balanced": top.mean(BALANCED)}
        yield TOO_GOOD(**scores, method=term(top.label), reference=reference.mean(OOD))


def _gate(params: DebiasSettings, arms: Sequence[MethodArm]) -> Findings:
    if not (gated := by_weight(arms)):
        return
    first = next(iter(gated.values()))
    name, gate = term(first.label), first.mean("mean_gate")
    reopened = [
        arm
        for arm in gated.values()
        if arm.mean("mean_gate") > CLOSED and arm.beats(first, "mean_gate") > 0
    ]
    if params.task == "dependent":
        apart = first.exceeds("unflagged_gate", "flagged_gate", 0.2)
        yield (TRUSTS if apart else IGNORES_FLAG)(
            method=name, flagged=first.mean("flagged_gate"), unflagged=first.mean("unflagged_gate")
        )
    if 0 in gated and gate < CLOSED and reopened:
        after = highest(reopened, BALANCED)
        yield REOPENED(
            closed=gate,
            closed_ood=first.mean(OOD),
            open=after.mean("mean_gate"),
            open_ood=after.mean(OOD),
        )
    elif params.focus == "gate":
        yield GATE(method=name, gate=gate, ood=first.mean(OOD))


def _penalty(params: DebiasSettings, arms: Sequence[MethodArm]) -> Findings:
    gated = list(by_weight(arms).values())
    if len(gated) < 2 or (params.focus != "penalty" and len(params.entropy_weights) == 1):
        return
    by_id, by_ood, fairest = (highest(gated, column) for column in (ID, OOD, BALANCED))
    heaviest = gated[-1]
    hidden = heaviest.mean(OOD) >= fairest.mean(OOD) and fairest.beats(heaviest, BALANCED) > 0
    if heaviest.contrary and hidden:
        yield TOO_MUCH(
            weight=heaviest.weight,
            ood=heaviest.mean(OOD),
            balanced=heaviest.mean(BALANCED),
            best=fairest.mean(BALANCED),
            best_weight=fairest.weight or 0,
        )
    if by_id is by_ood:
        yield SAME_CHOICE(weight=by_id.weight or 0, best=by_id.mean(OOD))
    else:
        yield CHOICE(
            by_id=by_id.weight or 0,
            by_ood=by_ood.weight or 0,
            modest=by_id.mean(OOD),
            best=by_ood.mean(OOD),
        )


def _prices(arms: Sequence[MethodArm]) -> Findings:
    if not (top := best(arms)):
        return
    name = term(top.label)
    if plain := find(arms, "none"):
        cost = versus(top, plain, ID)
        yield COST(method=name, plain=cost.pop("theirs"), **cost)
    if reference := find(arms, "unbiased"):
        yield REFERENCE(method=name, **versus(top, reference, OOD))
    if contrary := [arm for arm in arms if arm.contrary]:
        worst = min(contrary, key=lambda arm: arm.mean(ID))
        scores = {"id": worst.mean(ID), "balanced": worst.mean(BALANCED)}
        yield CONTRARY(method=term(worst.label), **scores)


def _missing(params: DebiasSettings) -> Findings:
    """Why the page cannot show what `focus` asks for."""
    weights = set(params.entropy_weights if PENALISED in params.methods else ())
    if "learned_mixin" in params.methods:
        weights.add(0)
    if params.focus == "gate" and not any(METHODS[key].gated for key in params.methods):
        yield NO_GATE()
    if params.focus == "penalty" and len(weights) < 2:
        yield NO_SWEEP()


def _findings(params: DebiasSettings, arms: Sequence[MethodArm], bias_only: Json) -> list[Message]:
    if not arms:
        return []
    topics = {
        "accuracy": [
            *_priors(params, arms),
            *_too_good(arms),
            *_reweighting(params, arms),
            _overview(arms),
        ],
        "gate": list(_gate(params, arms)),
        "penalty": list(_penalty(params, arms)),
    }
    said = [*_missing(params), *topics.pop(params.focus)]
    said += [finding for topic in topics.values() for finding in topic]
    if (top := highest(arms, BALANCED).mean(BALANCED)) < LITTLE_SKILL:
        # A product that lost the useful prior is no better than a guess, but for its own reason.
        lost_prior = said[0]["code"] == "debias.good-prior"
        said.insert(int(lost_prior), GUESSING(best=top))
    table = BIAS_ONLY(id=bias_only[ID]["mean"], ood=bias_only[OOD]["mean"])
    return [*said, *_prices(arms), table]


def summarise(
    params: DebiasSettings, trained: Sequence[Trained[TrialDetails]], datasets: Datasets
) -> Analysis[Details]:
    rows = [model.row for model in trained]
    arms, repeats = method_arms(params, rows), sorted({row["repeat"] for row in rows})
    means = summary(params, arms, repeats)
    findings = _findings(params, arms, means["bias_only"])
    return Analysis(rows, means, findings, details(params, arms, repeats, trained))
