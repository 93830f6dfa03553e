"""Fit the settings to the columns and groups of a table. There are no models to train."""

from collections.abc import Iterable

from ...data.datasets import Datasets
from ...data.public.imagenet import GROUPINGS, ROLES
from ...errors import SettingsError
from ...i18n import _
from ...kit.parts import Resolved
from ...kit.reasons import disallowed, no_such_table
from ...kit.trial import Json
from .settings import DATASETS, GROUPING_NAMES, IMAGENET, TESTS, TableSettings


def resolve(params: TableSettings, datasets: Datasets) -> Resolved[TableSettings]:
    titles = {name: _(label) for name, label in DATASETS.items()}
    groups: dict[str, Iterable[str]]
    public = None
    if params.dataset == IMAGENET:
        tests, names, groups = TESTS, [ROLES["name_column"]], dict(GROUPINGS)
        groupings = {column: _(label) for column, label in GROUPING_NAMES.items()}
        if not params.group_column:
            params = params.with_defaults(baseline_group="")
    else:
        upload = datasets.describe(params.dataset)
        if upload is None or upload.kind != "accuracies":
            problem = _(
                "dataset must be imagenet or the id of a table of accuracies on this server. If it "
                "was one, upload the file again."
            )
            raise SettingsError({"dataset": no_such_table(problem)})
        titles[upload.id], public = upload.filename, upload.public_names
        tests = {column: column for column in upload.accuracy_columns}
        names, groups = upload.columns, dict(upload.groups)
        groupings = {column: column for column in groups}
        roles = {role: column or "" for role, column in upload.roles.items()}
        params = params.with_defaults(**roles, baseline_group="")
    members = groups.get(params.group_column, ())
    named = {group: params.group_name(group) for group in members}
    # Any column of few values can be chosen for the groups, and it may hold names or notes.
    listed = {g: name for g, name in named.items() if public is None or g in public}
    choices = {
        "dataset": titles,
        "id_column": tests,
        "ood_column": tests,
        "name_column": {column: column for column in names},
        "group_column": {"": _("No groups"), **groupings},
        "baseline_group": {"": _("All models"), **listed},
    }
    problem = _("{name} must be one of {values} for this table.")
    errors = disallowed(params, choices, problem)
    if params.baseline_group in named:
        errors.pop("baseline_group", None)
    if errors:
        raise SettingsError(errors)
    unused = ["name_column"] if params.dataset == IMAGENET else []
    unused += [] if members else ["baseline_group"]
    return Resolved(params, choices, unused, private_choices={"baseline_group": named})


def own_presets(params: TableSettings, datasets: Datasets) -> dict[str, Json | None]:
    """Whoever has typed in a model needs no example of one."""
    own = params.model_dump(include={"own_id_accuracy", "own_ood_accuracy"})
    return {"own-model": own} if all(own.values()) else {}
