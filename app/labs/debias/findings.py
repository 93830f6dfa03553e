"""What the numbers say. Each finding appears only where they bear it out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...data.datasets import Datasets
from ...i18n import Message, term
from ...kit.claims import (
    Findings,
    arms_spoken_of,
    effect,
    note,
    qualified,
    unclear,
    versus,
)
from ...kit.parts import Analysis, Trained
from ...kit.questions import Question, answers
from ...kit.series import each_against, find, highest, with_folds
from ...kit.trial import Json
from .analysis import (
    BALANCED,
    FALL,
    ID,
    OOD,
    WORST,
    Details,
    MethodArm,
    best,
    by_weight,
    debiased,
    details,
    method_arms,
    summary,
)
from .audit import audit_of
from .methods import LOSSES, PENALISED
from .names import SHORTCUTS, input_term
from .plan import data
from .settings import DebiasSettings
from .shortcuts import CHANCE
from .stage_one import stage_one
from .tasks import ENTAILMENT, TASKS
from .text_findings import (
    NAMED,
    NO_BETTER_THAN_CHANCE,
    between_sources,
    conditions,
    evenly_weighed,
    remarks,
    suspects,
)
from .trial import TrialDetails

MEAN_GATE = "mean_gate"
CLOSED = 0.5  # A gate below this is nearer to plain training than to the bias product.
GATE_CHANGE = 0.2  # A smaller difference between two gates is no news.
OFF_TOPIC = 0.1  # With more unsuited answers than this, a model has lost the useful prior.
LITTLE_SKILL = 1 / 15  # This much above guessing on the balanced test is no skill to speak of.

TUNING = ("penalty", "validation")

Arms = Sequence[MethodArm]


@dataclass(frozen=True)
class Evidence:
    """What each question is answered from.

    arms: those that lessons may be drawn from. It may be empty.
    every: the unskilled ones too.
    means: the run's summary.
    skill: the least accuracy on the balanced test that is more than guessing.
    """

    params: DebiasSettings
    arms: Arms
    every: Arms
    means: Json
    skill: float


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
HARMED = effect(
    "debias.harmed",
    "Plain training scores {id:.0%} while the shortcut holds, and {ood:.0%} once it breaks. "
    "Debiasing makes that worse: {method} reaches only {best:.0%}.",
)
OVERCORRECTED = note(
    "debias.overcorrected",
    "Plain training scores {id:.0%} while the shortcut holds, and {ood:.0%} once it breaks. "
    "{method} scores {best:.0%} once it breaks, but that is no cure. It leans towards the opposite "
    "shortcut, and scores only {held:.0%} while the shortcut holds.",
)
SCORES = note(
    "debias.scores",
    "{method} scores {id:.0%} while the shortcut holds, and {ood:.0%} once it breaks.",
)
GUESSING = note(
    "debias.guessing",
    "Without the shortcut's help no model does much better than guessing: the best scores "
    "{best:.0%}. Try a weaker shortcut, more training, another learning rate, or less noise if the "
    "task has that setting.",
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
UNSUITED = note(
    "debias.unsuited",
    "Choosing among all twelve answers, {method} scores {ood:.0%} on the OOD test, and {off:.0%} "
    "of its answers do not suit the question.",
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
    "Where no shortcut helps, {methods} did little or no better than guessing, so no lesson is "
    "drawn from that.",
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
VALIDATED = note(
    "debias.validated",
    "A validation split, which holds no shifted data, chooses {fair}: {honest:.1%} on the OOD "
    "test. Choosing on that test picks {tuned} and reports {best:.1%}, which flatters by "
    "{points:.1f} points.",
)
FLATTERED_BALANCED = note(
    "debias.flattered-balanced", "On the balanced test, they score {honest:.1%} and {best:.1%}."
)
VALIDATION_AGREES = note(
    "debias.validation-agrees",
    "A validation split, which holds no shifted data, chooses {method}, as the OOD test would. So "
    "its {best:.1%} on that test is not flattered.",
)
WORST_GROUP = note(
    "debias.worst-group",
    "Plain training averages {id:.0%} on the ID test, but scores {theirs:.0%} on its worst group. "
    "{method} scores {ours:.0%} on its own worst group: {verdict}.",
)
ONE_WORST_GROUP = note(
    "debias.one-worst-group",
    "{method} averages {id:.0%} on the ID test, and scores {worst:.0%} on its worst group.",
)
LATCHED = note(
    "debias.latched", "Told nothing about any shortcut, the weak model leans most on {cues}."
)
BESIDE_KNOWN = note(
    "debias.beside-known",
    "The known bias is {known}, and the two give the same answer to {same:.0%} of the balanced "
    "test.",
)
REAL_SIGNAL = effect(
    "debias.real-signal",
    "The weak model has learned real signal: it scores {weak:.0%} where no known shortcut helps. "
    "Debiasing removes that too, so there {method} scores {ours:.0%} against {theirs:.0%} for "
    "plain training.",
)
NO_WEAK_MODEL = note(
    "debias.no-weak-model", "To see what is found unaided, let a weak model find the shortcut."
)


def _higher_marks(arms: Arms, top: MethodArm) -> Findings:
    """Account for every mark that the chart shows above the one that the headline names."""
    higher = [arm for arm in arms if round(arm.mean(OOD), 2) > round(top.mean(OOD), 2)]
    if level := [arm for arm in debiased(higher) if not arm.leans]:
        yield LEVEL_WITH(methods=level)
    if leaning := [arm for arm in higher if arm.leans]:
        yield SET_ASIDE(methods=leaning, ood=highest(leaning, OOD).mean(OOD))
    if reference := find(higher, "unbiased"):
        yield NO_CONTENDER(ood=reference.mean(OOD))


def _overview(arms: Arms) -> Findings:
    plain, top = find(arms, "none"), best(arms)
    first = plain or top or arms[0]
    scores = first.means(id=ID, ood=OOD)
    if plain and (change := plain.against(plain, OOD, ID, FALL)).sign >= 0:
        yield LITTLE_FALL(**scores, verdict=change)
    elif plain and top:
        sign = each_against(debiased(arms), plain, OOD)[top].sign
        recovered = sign > 0 and not top.leans
        said = {1: RECOVERED, 0: NOT_RECOVERED, -1: HARMED}[sign](
            **scores, method=top, best=top.mean(OOD)
        )
        if sign > 0 and top.leans:
            said = OVERCORRECTED(**scores, method=top, **top.means(best=OOD, held=ID))
        yield qualified(said, *_higher_marks(arms, top))
        rivals = [arm for arm in debiased(arms) if arm is not top and not arm.leans]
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
        say = UNSUITED if worst.mean("off_topic") > OFF_TOPIC else PRIOR_KEPT
        # The bias-only model is to blame only if a model that never met it did learn the prior.
        alone = [a for a in arms if not a.method.mixes and a.mean("off_topic") <= OFF_TOPIC]
        if say is UNSUITED and alone:
            lost = each_against(mixing, alone[0], "off_topic")[worst].sign > 0
            say = GOOD_PRIOR if lost else UNSUITED
        yield say(method=worst, **worst.means(ood=OOD, off="off_topic"))


def _reweighting(params: DebiasSettings, arms: Arms) -> Findings:
    plain, ours, product = (find(arms, key) for key in ("none", "reweight", "bias_product"))
    excludes = params.task in ENTAILMENT and params.bias_strength < CHANCE
    if not (plain and ours and product and excludes):
        return
    low, middle, high = plain.mean(OOD), ours.mean(OOD), product.mean(OOD)
    works = not product.leans and all(product.against(arm, OOD).sign > 0 for arm in (plain, ours))
    if works and middle - low < (high - low) / 2:
        yield REWEIGHT_FAILS(plain=low, reweight=middle, product=high)
        if params.bias_model == "known":
            yield EVEN_WEIGHTS()


def _too_good(arms: Arms) -> Findings:
    reference, top = find(arms, "unbiased"), highest(arms, OOD)
    if not (reference and top.contrary):
        return
    ahead, behind = (each_against(debiased(arms), reference, c)[top] for c in (OOD, BALANCED))
    if ahead.sign > 0 > behind.sign:
        scores = top.means(ood=OOD, balanced=BALANCED)
        yield TOO_GOOD(**scores, method=top, reference=reference.mean(OOD))


def accuracy(run: Evidence) -> Findings:
    params, arms = run.params, run.arms
    if arms and params.unplanted:
        yield from between_sources(params, arms)
    elif arms:
        yield from (*_too_good(arms), *_reweighting(params, arms), *_overview(arms))


def gate(run: Evidence) -> Findings:
    params, arms, gated = run.params, run.arms, by_weight(run.arms)
    if params.focus == "gate" and not any(LOSSES[key].gated for key in params.methods):
        yield NO_GATE()
    if not (with_gates := [*gated.values()] or [arm for arm in arms if arm.method.gated]):
        return
    first, *others = with_gates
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


def _swept(params: DebiasSettings, arms: Arms) -> list[MethodArm]:
    """The gated models by rising weight, if the run is there to choose among them."""
    gated = list(by_weight(arms).values())
    is_asked = params.focus in TUNING or len(params.entropy_weights) > 1
    return gated if is_asked and len(gated) > 1 else []


def _no_sweep(params: DebiasSettings) -> Findings:
    weights = set(params.entropy_weights if PENALISED in params.methods else ())
    if "learned_mixin" in params.methods:
        weights.add(0)
    if params.focus in TUNING and len(weights) < 2:
        yield NO_SWEEP()


def _overshoot(gated: Arms) -> Findings:
    fairest = highest(gated, BALANCED)
    *lighter, heaviest = gated
    lead = each_against(lighter, heaviest, BALANCED).get(fairest)
    if heaviest.contrary and lead and lead.sign > 0 and heaviest.mean(OOD) >= fairest.mean(OOD):
        scores = heaviest.means(ood=OOD, balanced=BALANCED)
        yield OVERSHOOTS(method=heaviest, **scores, fairest=fairest, best=fairest.mean(BALANCED))


def penalty(run: Evidence) -> Findings:
    yield from _no_sweep(run.params)
    if skilled := _swept(run.params, run.arms):
        yield from _overshoot(skilled)
    # A test chooses a weight among all the models, skilled or not, as the chart's rings do.
    if not (run.arms and (gated := _swept(run.params, run.every))):
        return
    by_id, by_ood = highest(gated, ID), highest(gated, OOD)
    if by_id is by_ood:
        yield ONE_CHOICE(method=by_id, best=by_id.mean(OOD))
    else:
        yield CHOICES(by_id=by_id, by_ood=by_ood, modest=by_id.mean(OOD), best=by_ood.mean(OOD))


def validation(run: Evidence) -> Findings:
    yield from _no_sweep(params := run.params)
    if not (run.arms and (gated := _swept(params, run.every))):
        return
    fair, tuned = highest(gated, "validation_accuracy"), highest(gated, OOD)
    honest, top = fair.mean(OOD), tuned.mean(OOD)
    if fair is tuned:
        yield VALIDATION_AGREES(method=fair, best=top)
        return
    said = VALIDATED(fair=fair, tuned=tuned, honest=honest, best=top, points=100 * (top - honest))
    balanced = FLATTERED_BALANCED(honest=fair.mean(BALANCED), best=tuned.mean(BALANCED))
    yield qualified(said, balanced) if params.has_balanced_test else said


def worst_group(run: Evidence) -> Findings:
    if not (run.params.shows_worst_group and (arms := run.arms)):
        return
    plain, rivals = find(arms, "none"), debiased(arms)
    top = find(arms, "group_dro") or highest(rivals or arms, WORST)
    if plain and rivals:
        gain = each_against(rivals, plain, WORST)[top]
        yield WORST_GROUP(id=plain.mean(ID), method=top, **versus(top, plain, WORST, gain))
    else:
        yield ONE_WORST_GROUP(method=top, **top.means(id=ID, worst=WORST))


def _real_signal(arms: Arms, means: Json, skill: float) -> Findings:
    plain, weak = find(arms, "none"), means["weak_model"]
    if not (plain and weak and weak[BALANCED]["mean"] >= skill):
        return
    change = each_against(debiased(arms), plain, BALANCED)
    # A model that leans towards the opposite shortcut has another reason to do badly.
    if harmed := [arm for arm in change if change[arm].sign < 0 and not arm.leans]:
        method = harmed[0]
        scores = {"ours": method.mean(BALANCED), "theirs": plain.mean(BALANCED)}
        yield REAL_SIGNAL(weak=weak[BALANCED]["mean"], method=method, **scores)


def _latched(params: DebiasSettings, means: Json) -> Findings:
    cues = [cue for cue in means["cues"] if cue["kind"] != "known"][:NAMED]
    if not cues:
        return
    said = LATCHED(cues=[input_term(cue["kind"], cue["word"], cue["place"]) for cue in cues])
    same = means["weak_model"]["agreement"]["mean"]
    beside = BESIDE_KNOWN(known=term(SHORTCUTS[params.task]), same=same)
    yield said if params.unplanted else qualified(said, beside)


def unaided(run: Evidence) -> Findings:
    """A model that lost the real signal may be no better than a guess, and that is its lesson."""
    params = run.params
    if params.focus == "bias" and params.bias_model == "known" and not params.unplanted:
        yield NO_WEAK_MODEL()
    yield from suspects(params, run.means)
    yield from _real_signal(run.every, run.means, run.skill)
    yield from _latched(params, run.means)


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


def _findings(
    questions: Sequence[Question], params: DebiasSettings, arms: Arms, means: Json, classes: int
) -> list[Message]:
    """`classes` is how many different answers the balanced test holds."""
    is_table = params.task == "texts"
    chance = means["chance"][BALANCED]["mean"] if is_table else 1 / TASKS[params.task].answers
    skill = chance + LITTLE_SKILL
    # Plain training may know nothing but the shortcut. Any other model has to do better than that.
    unskilled = [arm for arm in arms if arm.mean(BALANCED) < skill]
    if is_table:  # Where one class is most of a test, a skilled model may still be below chance.
        unskilled = [a for a in unskilled if evenly_weighed(params, a) < 1 / classes + LITTLE_SKILL]
    failed = [arm for arm in unskilled if arm.first["method"] != "none"]
    all_guess, top = len(unskilled) == len(arms), highest(arms, BALANCED).mean(BALANCED)
    guessing = NO_BETTER_THAN_CHANCE(best=top, chance=chance) if is_table else GUESSING(best=top)
    skilled = [arm for arm in arms if arm not in failed]
    lessons = answers(questions, params, Evidence(params, skilled, arms, means, skill))
    if all_guess and lessons and params.unplanted:  # Changed class shares alone can make a drop.
        lessons[0] = qualified(lessons[0], guessing)
    elif all_guess:
        lessons.insert(0, guessing)
    # A product that lost the useful prior is no better than a guess, and that is its lesson.
    said = [*_priors(params, arms), *lessons]
    # Why the question that was asked has no answer comes before all else.
    said.sort(key=lambda one: one not in (NO_GATE(), NO_SWEEP(), NO_WEAK_MODEL()))
    unexplained = [arm for arm in failed if not (params.shared_answers and arm.method.mixes)]
    if unexplained and not all_guess:
        said.insert(1, UNSKILLED(methods=unexplained))
    known = BIAS_ONLY(id=means["bias_only"][ID]["mean"], ood=means["bias_only"][OOD]["mean"])
    return said if params.unplanted else [*said, *_prices(skilled), known]


def summarise(
    questions: Sequence[Question],
    params: DebiasSettings,
    trained: Sequence[Trained[TrialDetails]],
    datasets: Datasets,
) -> Analysis[Details]:
    rows = [model.row for model in trained]
    arms, repeats = method_arms(params, with_folds(rows, trained)), {row["repeat"] for row in rows}
    stages = {r: stage_one(data(params, r, datasets), datasets) for r in sorted(repeats)}
    means = summary(arms, stages)
    means["audit"] = audit_of(params.dataset, datasets) if params.unplanted else None
    first = stages[min(stages)]
    classes = int(np.count_nonzero(first.seen["balanced"].sum(axis=0)))
    findings = _findings(questions, params, arms, means, classes) if arms else []
    if findings and params.task == "texts":
        findings[0] = qualified(findings[0], *conditions(params, first, datasets))
        findings += remarks(params, arms, means, classes)
    kept = details(params, arms, stages, trained)
    if highlight := arms_spoken_of(findings, arms, "none"):
        kept["highlight"] = highlight
    return Analysis(rows, means, findings, kept)
