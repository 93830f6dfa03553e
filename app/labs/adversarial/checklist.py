"""The signs of masked gradients that Athalye, Carlini and Wagner (2018) list, as computed checks.

Gradients are masked when they mislead an attack although adversarial examples exist. Each check
names two accuracies, of which the first is no higher than the second if the gradients are sound.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from textwrap import wrap
from typing import Literal

from ...i18n import N_, _, term
from ...kit.charts import GREY, Chart, Style, figure, hover, of_rows, rows_axis, trace
from ...kit.claims import Findings, effect, note, unclear
from ...kit.comparisons import NEGLIGIBLE, Comparison, Differences, compare
from .analysis import AdversarialResult, Defence
from .methods import ATTACKS
from .settings import AdversarialSettings

GRADIENT = "gradient_accuracy"
Status = Literal["passed", "failed", "unclear"]
Checklist = dict[str, dict[str, Status]]  # By arm, and then by check.


@dataclass(frozen=True)
class Check:
    """`higher` is None where the first accuracy should be zero."""

    expectation: str
    lower: str
    higher: str | None

    def excess(self, arm: Defence) -> Differences:
        return arm.minus(arm, self.lower, self.higher) if self.higher else arm.values(self.lower)

    def written(self, arm: Defence) -> str:
        first, second = arm.mean(self.lower), arm.mean(self.higher) if self.higher else 0
        return f"{first:.1%} {'>' if round(first, 3) > round(second, 3) else '≤'} {second:.1%}"


CHECKS = {
    "steps": Check(N_("Many steps do at least as well as one"), GRADIENT, "fgsm_accuracy"),
    "transfer": Check(N_("A substitute's gradients do no better"), GRADIENT, "transfer_accuracy"),
    "search": Check(N_("A search without gradients does no better"), GRADIENT, "search_accuracy"),
    "sampling": Check(
        N_("Random points find nothing that the attack missed"), GRADIENT, "sampled_accuracy"
    ),
    "radius": Check(N_("Twice the radius does at least as well"), "doubled_accuracy", GRADIENT),
    "unbounded": Check(N_("With no limit, the attack always wins"), "unbounded_accuracy", None),
}
_MARKS = {
    "passed": (N_("Passed"), Style("#009e73", "circle")),
    "failed": (N_("Failed the check"), Style("#cc3355", "x")),
    "unclear": (N_("Unclear"), Style(GREY, "diamond")),
}

MASKED = effect(
    "adversarial.masked",
    "The model trained with {method} scores {robust:.0%} against {attack}, but fails {failed} of "
    "the {checks} checks for masked gradients. Another attack of the same radius leaves only "
    "{lowest:.1%}, so do not trust that score.",
)
MISLED = effect(
    "adversarial.misled",
    "The model trained with {method} scores {robust:.0%} against {attack}, but fails {failed} of "
    "the {checks} checks for masked gradients. That attack can be misled, so the score may be too "
    "high.",
)
ALSO_MASKED = effect("adversarial.also-masked", "A check also fails for {methods}.")
PERHAPS_MASKED = unclear(
    "adversarial.perhaps-masked",
    "No check for masked gradients clearly fails against {attack}, but this run cannot settle "
    "them all for {methods}.",
)
UNMASKED = note(
    "adversarial.unmasked",
    "Against {attack}, all {checks} checks for masked gradients pass for {methods}. That rules out "
    "the usual faults, and is no proof of robustness.",
)


def _checks(attack: str) -> dict[str, Check]:
    """FGSM is the single step itself, so there PGD takes the many."""
    if attack != "fgsm":
        return CHECKS
    return CHECKS | {"steps": replace(CHECKS["steps"], lower="pgd_accuracy")}


def _status(excess: Comparison) -> Status:
    if excess.sign > 0:
        return "failed"
    return "passed" if excess.mean < excess.least else "unclear"


def checklist(attack: str, arms: Sequence[Defence]) -> Checklist:
    """Every check of every arm is one family, since the headline picks the worst."""
    checks = _checks(attack)
    family = {(arm, id): check.excess(arm) for arm in arms for id, check in checks.items()}
    judged = compare(family, NEGLIGIBLE)
    return {arm.id: {id: _status(judged[arm, id]) for id in CHECKS} for arm in arms}


def findings(params: AdversarialSettings, arms: Sequence[Defence], found: Checklist) -> Findings:
    def count(arm: Defence, status: Status) -> int:
        return list(found[arm.id].values()).count(status)

    def lowest(arm: Defence) -> float:
        return min(arm.mean(check.higher) for check in CHECKS.values() if check.higher)

    said = {"attack": term(ATTACKS[params.attack].label), "checks": len(CHECKS)}
    if failing := [arm for arm in arms if count(arm, "failed")]:
        worst = max(failing, key=lambda arm: arm.mean(GRADIENT) - lowest(arm))
        beaten = worst.mean(GRADIENT) - lowest(worst) >= NEGLIGIBLE
        scores = {"robust": worst.mean(GRADIENT), "lowest": lowest(worst)}
        say = MASKED if beaten else MISLED
        yield say(method=worst, failed=count(worst, "failed"), **scores, **said)
        if others := [arm for arm in failing if arm is not worst]:
            yield ALSO_MASKED(methods=others)
    elif unsettled := [arm for arm in arms if count(arm, "unclear")]:
        yield PERHAPS_MASKED(methods=unsettled, **said)
    if sound := [arm for arm in arms if count(arm, "passed") == len(CHECKS)]:
        yield UNMASKED(methods=sound, **said)


def _wrapped(text: str) -> str:
    """A Chinese character is twice as wide as a letter."""
    return "<br>".join(wrap(text, 24 if text.isascii() else 10))


def chart(result: AdversarialResult, arms: Sequence[Defence]) -> list[Chart]:
    """A mark for each check of each method. The list is empty until the run has made them all."""
    found = result.summary.get("checklist", {}) if result.finished else {}
    if not (arms := [arm for arm in arms if arm.id in found]):
        return []
    names = {id: _wrapped(_(check.expectation)) for id, check in CHECKS.items()}
    attack, roomy, traces = result.details["attack"], len(arms) <= 2, []
    for status, (name, look) in _MARKS.items():
        if cells := [(arm, id) for arm in arms for id in CHECKS if found[arm.id][id] == status]:
            traces.append(
                trace(
                    "markers+text" if roomy else "markers",
                    _(name),
                    (arm.name for arm, _id in cells),
                    (names[id] for _arm, id in cells),
                    text=[_checks(attack)[id].written(arm) for arm, id in cells],
                    textposition="bottom center",
                    marker=look.marker(18 if roomy else 13),
                    **hover("%{x}: %{text}"),
                    **of_rows([arm.index for arm, _id in cells]),
                )
            )
    in_order = {"categoryorder": "array", "showgrid": False}
    x = {"type": "category", "automargin": True, "side": "top", "range": [-0.5, len(arms) - 0.5]}
    x |= {**in_order, "categoryarray": [arm.name for arm in arms], "dtick": 1}
    y = rows_axis(len(names), **in_order, categoryarray=list(names.values()))
    caption = _(
        "The attack under examination is {attack}. Each check compares two accuracies, and fails "
        "if the first is clearly the higher, by 2 points or more."
    ).format(attack=_(ATTACKS[attack].label))
    drawn = figure(traces, x, y, showlegend=True, height=460)
    return [Chart("checklist", _("Checks for masked gradients"), drawn, caption)]
