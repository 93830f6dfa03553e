"""What the numbers say. Each finding appears only where they bear it out."""

from collections.abc import Iterator, Sequence

from ...data.shortcuts import CHANCE
from ...i18n import Message, term
from ...labkit.trial import Json
from . import phrases
from .methods import METHODS
from .plan import PENALISED
from .series import BALANCED, ID, OOD, Series, best, by_weight, find, highest
from .settings import DebiasSettings

FALL = 0.02  # a smaller fall from ID to OOD accuracy is not worth a headline
CLOSED = 0.5  # a gate below this is nearer to plain training than to the bias product
OFF_TOPIC = 0.1
GUESSING = 0.4

Findings = Iterator[Message]


def _overview(everything: Sequence[Series]) -> Message:
    plain, top = find(everything, "none"), best(everything)
    first = plain or top or everything[0]
    scores = {"id": first.mean(ID), "ood": first.mean(OOD)}
    if plain and not plain.exceeds(ID, OOD, FALL):
        return phrases.NO_FALL(**scores)
    if plain and top:
        say = phrases.RECOVERED if top.beats(plain, OOD) > 0 else phrases.NOT_RECOVERED
        return say(**scores, method=term(top.label), best=top.mean(OOD))
    return phrases.SCORES(**scores, method=term(first.label))


def _priors(params: DebiasSettings, everything: Sequence[Series]) -> Findings:
    mixing = [one for one in everything if one.method.mixes]
    if params.shared_answers and mixing:
        worst = highest(mixing, "off_topic")
        off = worst.mean("off_topic")
        say = phrases.GOOD_PRIOR if off > OFF_TOPIC else phrases.PRIOR_KEPT
        yield say(method=term(worst.label), ood=worst.mean(OOD), off=off)


def _reweighting(params: DebiasSettings, everything: Sequence[Series]) -> Findings:
    plain, ours, product = (find(everything, key) for key in ("none", "reweight", "bias_product"))
    if not (plain and ours and product) or params.task == "vqa" or params.bias_strength >= CHANCE:
        return
    low, middle, high = plain.mean(OOD), ours.mean(OOD), product.mean(OOD)
    if product.beats(ours, OOD) > 0 and middle - low < (high - low) / 2:
        yield phrases.REWEIGHT_FAILS(plain=low, reweight=middle, product=high)
        yield phrases.EVEN_WEIGHTS()


def _too_good(everything: Sequence[Series]) -> Findings:
    reference, top = find(everything, "unbiased"), highest(everything, OOD)
    if (
        reference
        and top.contrary
        and top.beats(reference, OOD) > 0 > top.beats(reference, BALANCED)
    ):
        scores = {"ood": top.mean(OOD), "balanced": top.mean(BALANCED)}
        yield phrases.TOO_GOOD(**scores, method=term(top.label), reference=reference.mean(OOD))


def _gate(params: DebiasSettings, everything: Sequence[Series]) -> Findings:
    if not (gated := by_weight(everything)):
        return
    first = next(iter(gated.values()))
    name, gate = term(first.label), first.mean("mean_gate")
    reopened = [
        one
        for one in gated.values()
        if one.mean("mean_gate") > CLOSED and one.beats(first, "mean_gate") > 0
    ]
    if params.task == "dependent":
        apart = first.exceeds("unflagged_gate", "flagged_gate", 0.2)
        yield (phrases.TRUSTS if apart else phrases.IGNORES_FLAG)(
            method=name, flagged=first.mean("flagged_gate"), unflagged=first.mean("unflagged_gate")
        )
    if 0 in gated and gate < CLOSED and reopened:
        after = highest(reopened, BALANCED)
        yield phrases.REOPENED(
            closed=gate,
            closed_ood=first.mean(OOD),
            open=after.mean("mean_gate"),
            open_ood=after.mean(OOD),
        )
    elif params.focus == "gate":
        yield phrases.GATE(method=name, gate=gate, ood=first.mean(OOD))


def _penalty(params: DebiasSettings, everything: Sequence[Series]) -> Findings:
    gated = list(by_weight(everything).values())
    if len(gated) < 2 or (params.focus != "penalty" and len(params.entropy_weights) == 1):
        return
    by_id, by_ood, fairest = (highest(gated, column) for column in (ID, OOD, BALANCED))
    heaviest = gated[-1]
    hidden = heaviest.mean(OOD) >= fairest.mean(OOD) and fairest.beats(heaviest, BALANCED) > 0
    if heaviest.contrary and hidden:
        yield phrases.TOO_MUCH(
            weight=heaviest.weight,
            ood=heaviest.mean(OOD),
            balanced=heaviest.mean(BALANCED),
            best=fairest.mean(BALANCED),
            best_weight=fairest.weight or 0,
        )
    if by_id is by_ood:
        yield phrases.SAME_CHOICE(weight=by_id.weight or 0, best=by_id.mean(OOD))
    else:
        yield phrases.CHOICE(
            by_id=by_id.weight or 0,
            by_ood=by_ood.weight or 0,
            modest=by_id.mean(OOD),
            best=by_ood.mean(OOD),
        )


def _prices(everything: Sequence[Series]) -> Findings:
    if not (top := best(everything)):
        return
    name = term(top.label)
    if plain := find(everything, "none"):
        verdict = term(phrases.VERDICTS[top.beats(plain, ID)])
        yield phrases.COST(method=name, ours=top.mean(ID), plain=plain.mean(ID), verdict=verdict)
    if reference := find(everything, "unbiased"):
        verdict = term(phrases.VERDICTS[top.beats(reference, OOD)])
        theirs = reference.mean(OOD)
        yield phrases.REFERENCE(method=name, ours=top.mean(OOD), theirs=theirs, verdict=verdict)
    if contrary := [one for one in everything if one.contrary]:
        worst = min(contrary, key=lambda one: one.mean(ID))
        scores = {"id": worst.mean(ID), "balanced": worst.mean(BALANCED)}
        yield phrases.CONTRARY(method=term(worst.label), **scores)


def _missing(params: DebiasSettings) -> Findings:
    """Why the page cannot show what `focus` asks for."""
    weights = set(params.entropy_weights if PENALISED in params.methods else ())
    if "learned_mixin" in params.methods:
        weights.add(0)
    if params.focus == "gate" and not any(METHODS[key].gated for key in params.methods):
        yield phrases.NO_GATE()
    if params.focus == "penalty" and len(weights) < 2:
        yield phrases.NO_SWEEP()


def findings(
    params: DebiasSettings, everything: Sequence[Series], bias_only: Json
) -> list[Message]:
    if not everything:
        return []
    topics = {
        "accuracy": [
            *_priors(params, everything),
            *_too_good(everything),
            *_reweighting(params, everything),
            _overview(everything),
        ],
        "gate": list(_gate(params, everything)),
        "penalty": list(_penalty(params, everything)),
    }
    said = [*_missing(params), *topics.pop(params.focus)]
    said += [finding for topic in topics.values() for finding in topic]
    if (top := highest(everything, BALANCED).mean(BALANCED)) < GUESSING:
        # A product that lost the useful prior is no better than a guess, but for its own reason.
        lost_prior = said[0]["code"] == "debias.good-prior"
        said.insert(int(lost_prior), phrases.GUESSING(best=top))
    table = phrases.BIAS_ONLY(id=bias_only[ID]["mean"], ood=bias_only[OOD]["mean"])
    return [*said, *_prices(everything), table]
