"""The settings of `model-table`, and what the ImageNet table's columns and groups are called."""

import re
from typing import Any

from pydantic import field_validator

from ...data.public.imagenet import GROUPS, ROLES, SPLITS
from ...data.tables import MAX_NAME
from ...i18n import N_, Argument, term, worded
from ...kit.fields import Settings, setting, share
from ...kit.on_the_line import scale_setting
from ...ml.line_fit import Scale

IMAGENET = "imagenet"
DATASETS = {IMAGENET: N_("ImageNet models")}
TESTS = {
    "imagenet": "ImageNet",
    "v2": "ImageNet-V2",
    "sketch": "ImageNet-Sketch",
    "r": "ImageNet-R",
}
GROUP_NAMES = {
    "imagenet_only": N_("ImageNet-1k only"),
    "extra_data": N_("Extra data"),
    "unclear": N_("Unclear data"),
    "zero_shot": N_("Zero-shot OpenCLIP"),
}
# Data sets and architectures have the same names in every language.
SPLIT_NAMES = {
    group: name for split in SPLITS.values() for group, (name, _pattern) in split.items()
}
GROUPING_NAMES = {
    "group": N_("Kind of training"),
    "pretraining": N_("OpenCLIP by pretraining data"),
    "architecture": N_("OpenCLIP by architecture"),
}
OWN_MODEL = N_("Your model")
UNGROUPED = N_("No group")

_ACCURACY = re.compile(r"(?<![a-z])acc(uracy)?(?![a-z])( on )?|准确率", re.IGNORECASE)
# What is left of "acc1", "top-5 accuracy" or "accuracy (%)" names no test.
_ONLY_A_MEASURE = re.compile(r"(top|at|[\W\d_])*", re.IGNORECASE)
_COLUMNS = N_("Columns")


def _column(role: str, label: str, help: str, **hints: Any) -> Any:
    return setting(ROLES[role], label, help, max_length=MAX_NAME, **hints)


def _own_accuracy(label: str) -> Any:
    help = N_("Your model is drawn once both of its accuracies are above zero.")
    return share(0.0, label, help, group=OWN_MODEL, own=True, step=0.0001)


class TableSettings(Settings):
    dataset: str = setting(
        IMAGENET,
        N_("Models"),
        N_("Published ImageNet results, or your own table with a row for each model."),
        main=True,
        labels=DATASETS,
        upload="accuracies",
        resets=(*ROLES, "baseline_group", "own_name", "own_id_accuracy", "own_ood_accuracy"),
        max_length=32,
    )
    id_column: str = _column(
        "id_column",
        N_("ID test"),
        N_("The column of accuracies on the data that the models were made for."),
        main=True,
        resets=("own_id_accuracy",),
    )
    ood_column: str = _column(
        "ood_column",
        N_("OOD test"),
        N_("The column of accuracies on the shifted data."),
        main=True,
        resets=("own_ood_accuracy",),
    )
    name_column: str = _column(
        "name_column", N_("Names"), N_("The column that names each model."), group=_COLUMNS
    )
    group_column: str = _column(
        "group_column",
        N_("Groups"),
        N_("The column that sorts the models into groups, if there is one."),
        group=_COLUMNS,
        resets=("baseline_group",),
    )
    baseline_group: str = setting(
        GROUPS[0],
        N_("Fit the line to"),
        N_("The group that the others are measured against. Without one, all rows make the line."),
        main=True,
        max_length=MAX_NAME,
    )
    scale: Scale = scale_setting()
    own_name: str = setting(
        "",
        N_("Its name"),
        N_("A model of your own, to see among the others. It does not move the line."),
        group=OWN_MODEL,
        own=True,
        max_length=60,
    )
    own_id_accuracy: float = _own_accuracy(N_("Its ID accuracy"))
    own_ood_accuracy: float = _own_accuracy(N_("Its OOD accuracy"))

    @field_validator("group_column", "baseline_group", mode="before")
    @classmethod
    def _null_is_none(cls, value: Any) -> Any:
        """A link can only say "none" as empty text, but a script may well send null."""
        return "" if value is None else value

    @property
    def splits_clip(self) -> bool:
        """Whether the OpenCLIP models are grouped by their data or by their architecture."""
        return self.dataset == IMAGENET and self.group_column in SPLITS

    @property
    def own_term(self) -> Argument:
        return self.own_name.strip() or term(OWN_MODEL)

    def test_name(self, column: str) -> str:
        """What follows "accuracy on". So an upload's column "night accuracy" is "night"."""
        if self.dataset == IMAGENET:
            return TESTS[column]
        short = {c: _ACCURACY.sub("", c).strip(" _-") for c in (self.id_column, self.ood_column)}
        named = not any(map(_ONLY_A_MEASURE.fullmatch, short.values()))
        distinct = named and len({*short.values()}) == len(short)
        return short[column] if distinct else column

    def group_term(self, group: str) -> Argument:
        """For a stored sentence. An upload's groups are its owner's words, and stay as they are."""
        if not group:
            return term(UNGROUPED)
        if self.dataset != IMAGENET:
            return group
        return SPLIT_NAMES.get(group) or term(GROUP_NAMES[group])

    def group_name(self, group: str) -> str:
        return worded(self.group_term(group))
