"""What is stored of a run: means over the repeats, priors, gates and a few examples."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil
from typing import Any, NotRequired, TypedDict

import numpy as np

from ...i18n import N_, _
from ...kit.charts import DASHES, GREY, SYMBOLS, Style, style
from ...kit.intervals import Estimate, as_json, estimate
from ...kit.methods import LossMethod
from ...kit.parts import Measure, Result, Trained
from ...kit.series import Arm, Series, arm_measures, each_against, find, highest, in_first_repeat
from ...kit.trial import Json, Row, rounded
from .methods import LOSSES, PENALISED
from .settings import DebiasSettings
from .stage_one import StageOne
from .tasks import TESTS, AnyExample
from .trial import SCORES, TrialDetails

ID, OOD, BALANCED = "id_accuracy", "ood_accuracy", "balanced_accuracy"
WORST = "worst_group_accuracy"
Stages = Mapping[int, StageOne]  # by repeat
# A model this much worse where the shortcut holds than where it says nothing goes against it.
CONTRARY = 0.05
FALL = 0.02  # A smaller fall from ID to OOD accuracy is not worth a headline.
TIE = 0.005  # Of methods whose OOD accuracies are this close, the simplest counts as the best.
LOOKS = {
    "none": style(1),
    "reweight": style(4),
    "bias_product": style(0),
    "learned_mixin": replace(style(3), dash="solid"),
    "learned_mixin_h": replace(style(2), dash="dash"),
    "group_dro": style(7),
    "unbiased": Style(GREY, "star", "dash"),
}
BINS = 25
MEASURES = {
    OOD: N_("Accuracy once the shortcut breaks: {method}"),
    ID: N_("Accuracy while the shortcut holds: {method}"),
    BALANCED: N_("Accuracy on the balanced test: {method}"),
    WORST: N_("Accuracy on the worst group: {method}"),
}
UNPLANTED_MEASURES = {
    OOD: N_("Accuracy on the test source: {method}"),
    ID: N_("Accuracy on the training source: {method}"),
}


class Histograms(TypedDict, total=False):
    """The bins' edges and, for each gated arm and group of rows, the share in each bin."""

    edges: list[float]
    shares: dict[str, dict[str, list[float]]]


class Featured(TypedDict):
    """The OOD example that best shows how the two rows in `pair` differ.

    index: its place in the OOD test.
    base: the first model's probabilities.
    top: each of the second model's `predictions`: lists of probabilities, and the gate's value.
    """

    pair: list[int]
    index: int
    specimen: AnyExample
    base: list[float]
    top: dict[str, Any]


class Details(TypedDict):
    """`priors` and `samples` describe the splits "train" and "ood".

    priors: for each value of the shortcut, the share of rows with each answer.
    """

    priors: dict[str, list[list[float]]]
    samples: dict[str, list[AnyExample]]
    gates: Histograms
    featured: Featured | None
    highlight: NotRequired[list[int]]


DebiasResult = Result[DebiasSettings, Details]


@dataclass(frozen=True, eq=False)
class MethodArm(Arm):
    """The repeats of one method, or of +H at one entropy `weight`."""

    method: LossMethod
    weight: float | None

    @cached_property
    def leans(self) -> bool:
        """Whether its means go against the shortcut. That is enough to keep it from any praise."""
        return self.method.debiases and self.mean(BALANCED) - self.mean(ID) >= CONTRARY

    @cached_property
    def contrary(self) -> bool:
        """Whether it has clearly learned the opposite shortcut."""
        return self.leans and self.against(self, BALANCED, ID, CONTRARY).sign > 0


def _arm(params: DebiasSettings, series: Series) -> MethodArm:
    key, weight = series.first["method"], series.first["entropy_weight"]
    id, label, look = key, LOSSES[key].label, LOOKS.get(key) or style(LOSSES.place(key) + 1)
    if weight is not None and len(weights := sorted(params.entropy_weights)) > 1:
        id, label = f"{key}@{weight}", f"+H (w = {weight:g})"
        look = _weight_look(weights.index(weight), len(weights) - 1)
    return MethodArm(series.rows, id, label, _(label), look, LOSSES[key], weight)


def _weight_look(place: int, last: int) -> Style:
    """The colour runs from green to violet as the weight grows."""
    ends = zip(bytes.fromhex("009e73"), bytes.fromhex("8f5be6"), strict=True)
    colour = bytes(round(a + (b - a) * place / last) for a, b in ends).hex()
    return Style(f"#{colour}", SYMBOLS[place], DASHES[(place + 2) % len(DASHES)])


def method_arms(params: DebiasSettings, rows: Sequence[Row]) -> list[MethodArm]:
    """The arms that have a finished model, in the order of `LOSSES`."""
    arms = [_arm(params, one) for one in Series.of(rows).by("method", "entropy_weight").values()]
    return sorted(arms, key=lambda arm: (LOSSES.place(arm.first["method"]), arm.weight or 0))


def debiased(arms: Sequence[MethodArm]) -> list[MethodArm]:
    return [arm for arm in arms if arm.method.debiases]


def best(arms: Sequence[MethodArm]) -> MethodArm | None:
    """The simplest debiased model that ties for the best OOD accuracy.

    A model that leans towards the opposite shortcut counts only if there is no other. Where some
    are clearly above plain training, it is one of those.
    """
    fair = [arm for arm in debiased(arms) if not arm.leans] or debiased(arms)
    if plain := find(arms, "none"):
        gains = each_against(debiased(arms), plain, OOD)
        fair = [arm for arm in fair if gains[arm].sign > 0] or fair
    top = max((arm.mean(OOD) for arm in fair), default=0)
    return next((arm for arm in fair if arm.mean(OOD) >= top - TIE), None)


def by_weight(arms: Sequence[MethodArm]) -> dict[float, MethodArm]:
    """The learned mixins by rising entropy weight. The one without a penalty is the weight 0."""
    mixins = ("learned_mixin", PENALISED)
    return {arm.weight or 0.0: arm for arm in arms if arm.first["method"] in mixins}


def _over_repeats(scores: Sequence[Mapping[str, float]]) -> Json:
    return {name: as_json(estimate(one[name] for one in scores)) for name in scores[0]}


def summary(arms: Sequence[MethodArm], stages: Stages) -> Json:
    gated, first = list(by_weight(arms).values()), stages[min(stages)]
    chosen = flattery = None
    if len(gated) > 1:
        picks = {split: highest(gated, f"{split}_accuracy") for split in (*TESTS, "validation")}
        chosen = {split: arm.weight or 0.0 for split, arm in picks.items()}
        fair = picks["validation"]
        leads = each_against([arm for arm in gated if arm is not fair], fair, OOD)
        flattery = as_json(
            leads[picks["ood"]].estimate if picks["ood"] in leads else Estimate(0, 0, 0)
        )
    return {
        "bias_only": _over_repeats([stage.known for stage in stages.values()]),
        "weak_model": _over_repeats([stage.weak for stage in stages.values()]) or None,
        "chance": _over_repeats([stage.chance for stage in stages.values()]),
        "cues": first.cues,
        "by_method": {
            arm.id: arm.summary(*(c for c in SCORES if arm.first[c] is not None)) for arm in arms
        },
        "chosen_weight": chosen,
        "flattery": flattery,
    }


def details(
    params: DebiasSettings,
    arms: Sequence[MethodArm],
    stages: Stages,
    trained: Sequence[Trained[TrialDetails]],
) -> Details:
    priors = {}
    for split in ("train", "ood"):
        total = np.sum([stage.seen[split] for stage in stages.values()], axis=0)
        priors[split] = rounded(total / total.sum(axis=1, keepdims=True).clip(1))
    return Details(
        priors=priors,
        samples=stages[min(stages)].samples,
        gates=_gates(arms, trained),
        featured=_featured(params, in_first_repeat(arms), stages, trained) if arms else None,
    )


def _gates(arms: Sequence[MethodArm], trained: Sequence[Trained[TrialDetails]]) -> Histograms:
    """Histograms on shared bins, pooled over the repeats."""
    pooled = {
        arm.id: {
            group: np.concatenate([model.details["gates"][group] for model in arm.select(trained)])
            for group in trained[arm.index].details["gates"]
        }
        for arm in arms
        if arm.method.gated
    }
    if not pooled:
        return {}
    widest = max(np.quantile(groups["mean"], 0.995) for groups in pooled.values())
    top = max(2, ceil(2 * widest) / 2)
    edges = np.linspace(0, top, BINS + 1)
    shares = {
        key: {
            group: rounded(np.histogram(gates.clip(0, top), edges)[0] / len(gates))
            for group, gates in groups.items()
        }
        for key, groups in pooled.items()
    }
    return {"edges": rounded(edges), "shares": shares}


def _compared(params: DebiasSettings, present: Sequence[MethodArm]) -> tuple[MethodArm, MethodArm]:
    """The two models that the headline is about: the one to start from, and the one to look at."""
    gated, mixing = list(by_weight(present).values()), [arm for arm in present if arm.method.mixes]
    if params.focus in ("gate", "penalty", "validation") and len(gated) > 1:
        fairest = highest(gated, BALANCED)
        overshoots = params.focus != "gate" and fairest is not gated[-1]
        return fairest if overshoots else gated[0], gated[-1]
    top = best(mixing) or best(present) or present[-1]
    if params.shared_answers and mixing:
        top = highest(mixing, "off_topic")
    if params.focus == "worst_group":
        top = find(present, "group_dro") or top
    return find(present, "none") or present[0], top


def _featured(
    params: DebiasSettings,
    arms: Sequence[MethodArm],
    stages: Stages,
    trained: Sequence[Trained[TrialDetails]],
) -> Featured:
    pair = _compared(params, arms)
    base, top = (trained[arm.index].details["predictions"] for arm in pair)
    candidates = stages[pair[0].first["repeat"]].candidates
    labels = np.array([one["label"] for one in candidates])
    # The example goes the way that the balanced test does, whether that is a gain or a loss.
    sign = -1 if pair[1].mean(BALANCED) < pair[0].mean(BALANCED) else 1
    gains = np.subtract(top["main"], base["main"])[range(len(labels)), labels]
    index = int(np.argmax(sign * gains))
    return {
        "pair": list(dict.fromkeys(arm.index for arm in pair)),
        "index": index,
        "specimen": candidates[index],
        "base": base["main"][index],
        "top": {name: values[index] for name, values in top.items()},
    }


def measures(result: DebiasResult) -> list[Measure]:
    arms, columns = method_arms(result.params, result.rows), [OOD]
    if len(arms) <= 3:  # A sweep then has space for more curves.
        columns += [ID, BALANCED] if result.params.has_balanced_test else [ID]
    if result.params.focus == "worst_group":
        columns.insert(0, WORST)
    labels = MEASURES | (UNPLANTED_MEASURES if result.params.unplanted else {})
    return arm_measures(arms, {column: labels[column] for column in columns})
