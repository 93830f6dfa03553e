"""A stored lesson's JSON, with the settings and columns that its steps name as they are today.

A step holds only the settings that its link gave, and its words and questions were written for the
defaults of that time. So the defaults that have changed since are written into it. Uploading the
file again gives a lesson with today's.
"""

import re
from itertools import product
from typing import Any

from ..data.tables import UPLOAD_ID
from ..i18n import phrase
from ..kit.trial import Json

# Raise this whenever a lab's default changes, and write the old one into the lessons stored before.
DEFAULTS = 2

_FIRST_DEFAULTS: dict[str, Json] = {
    "label-noise": {"repeats": 3},
    "debias": {
        "methods": [
            "none", "reweight", "bias_product", "learned_mixin", "learned_mixin_h", "unbiased"
        ],
    },
    "adversarial": {
        "attack": "pgd",
        "methods": [
            "standard", "noise", "fgsm", "fgm", "pgd", "free_at", "yopo", "freelb", "smart", "vat",
            "llr",
        ],
    },
}  # fmt: skip
_ESTIMATE = "ood_estimate"

NO_ESTIMATE = phrase(
    "lesson.no-estimate",
    "This step was written for an estimate of accuracy without labels. Shiftlab no longer gives "
    "one unless it can be checked against labels, because it can be far too high with no sign of "
    "it.",
)
_RENAMED = {"source_b_accuracy": "ood_accuracy"}


def upgraded_lesson(lesson: Any) -> Any:
    """Anything but a stored lesson's JSON comes back as it is, for validation to judge."""
    if isinstance(lesson, dict) and "defaults" not in lesson:
        for step in lesson["steps"]:
            _upgrade(step)
    return lesson


def _upgrade(step: Json) -> None:
    settings, lab = step["settings"], step["experiment"]
    settings |= _FIRST_DEFAULTS.get(lab, {}) | settings
    is_upload = any(re.fullmatch(UPLOAD_ID, one) for one in _values(step, "dataset"))
    if lab == "debias" and is_upload:
        settings.setdefault("planted_word", "Honestly")
    if lab == "adversarial" and _values(step, "focus") == ["trade_off"]:
        settings.setdefault("trades_weights", [0.1, 0.3, 1.0, 6.0])
    if lab == "adversarial":
        _keep_first_chart(step)
    for number in step["numbers"].values():
        if "column" in number:
            number["column"] = _RENAMED.get(number["column"], number["column"])
        if "path" in number:
            number["path"] = [_RENAMED.get(key, key) for key in number["path"]]
    if lab == "line":
        _keep_estimate(step, is_upload)


def _keep_first_chart(step: Json) -> None:
    """A look at the attack opened on the losses or the accuracies. Today's first chart has both,
    and so serves a step whose controls went from one to the other.
    """
    view, focuses = step.get("view", {}), _values(step, "focus")
    if view.get("kind") != "chart" or view["id"] or {*focuses} - {"attack"}:
        return
    cases = product(_values(step, "attack"), _values(step, "compare") or ["none"])
    first = {"losses" if case == ("pgd", "none") else "accuracies" for case in cases}
    if len(first) == 1:
        view["id"] = first.pop()


def _keep_estimate(step: Json, is_upload: bool) -> None:
    """The estimate and its chart now come only beside the truth, which an upload may not have."""
    uses, view = _values(step, "ood_labels"), step.get("view", {})
    numbers = list(step["numbers"].values())
    if uses == ["hidden"]:
        step["settings"]["ood_labels"] = "revealed"
        for number in numbers:
            if number.get("kind") == "headline":
                number["measure"] = _ESTIMATE
    is_named = view.get("id") == "estimates" or any(n.get("column") == _ESTIMATE for n in numbers)
    if is_upload and (is_named or "hidden" in uses):
        step["excuse"] = NO_ESTIMATE()["code"]


def _values(step: Json, setting: str) -> list[Any]:
    """Every value that a step gives a setting."""
    for control in step["controls"]:
        if control["setting"] == setting:
            return [stop["value"] for stop in control["stops"]]
    return [step["settings"][setting]] if setting in step["settings"] else []
