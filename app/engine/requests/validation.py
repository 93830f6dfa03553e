"""Checking settings against their model, and saying why each bad one is refused."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from ...errors import Reason, SettingsError, quoted
from ...i18n import _
from ...kit.fields import Settings
from ...kit.trial import Json
from .schema import allowed, allowed_on_form, form_label, form_value, schema

MAX_REASONS = 50

S = TypeVar("S", bound=Settings)


def validated(model: type[S], given: Mapping[str, Any]) -> S:
    """Return the settings, or raise a `SettingsError` with the first problem of each bad one."""
    try:
        return model.model_validate(given)
    except ValidationError as error:
        problems = error.errors()
    fields = schema(model)["properties"]
    reasons: dict[str, Reason] = {}
    for problem in problems:
        if problem["loc"] and (name := str(problem["loc"][0])) in fields and name not in reasons:
            reasons[name] = _refused(name, fields[name], problem)
    for name in [quoted(name) for name in given if name not in fields][:MAX_REASONS]:
        unknown = _("There is no setting called {name}.").format(name=name)
        known = _("The settings are {names}.").format(names=", ".join(fields))
        reasons[name] = Reason(f"{unknown} {known}", unknown)
    raise SettingsError(reasons)


def _refused(name: str, field: Json, problem: ErrorDetails) -> Reason:
    rule = _("{name} must be {allowed}.").format(name=name, allowed=allowed(field))
    if problem["type"] == "value_error" and (repeat := _first_repeat(problem["input"])):
        first, index = repeat
        cause = _("{name}[{index}] repeats {name}[{first}].")
        cause = cause.format(name=name, index=index, first=first)
        return Reason(f"{rule} {cause}", _repeated(field, problem["input"], first, index), index)
    if field.get("type") != "array" or len(problem["loc"]) == 1:
        return Reason(rule, _explanation(form_label(field), field, problem))

    index = int(problem["loc"][1])
    key = quoted(problem["loc"][2]) if len(problem["loc"]) > 2 else None
    cause = _("{name}[{index}] is not.").format(name=name, index=index)
    return Reason(f"{rule} {cause}", _item_explanation(field, index, key, problem), index, key)


def _first_repeat(items: Any) -> tuple[int, int] | None:
    """Return the two places of the first item that a list holds twice."""
    for index, item in enumerate(items if isinstance(items, list) else []):
        if (first := items.index(item)) < index:
            return first, index
    return None


def _item_schema(field: Json) -> Json:
    """Return the schema of a list's items, with the units and labels that the list declares."""
    hints = {hint: field[hint] for hint in ("x-scale", "x-labels") if hint in field}
    return {**hints, **field["items"]}


def _repeated(field: Json, items: list[Any], first: int, index: int) -> str:
    item, label = _item_schema(field), form_label(field)
    if item["type"] == "object":
        text = _("Row {row} of {name} repeats row {first}. Change or remove it.")
        return text.format(row=index + 1, name=label, first=first + 1)
    return _("{value} is in {label} twice.").format(
        value=form_value(items[index], item), label=label
    )


def _item_explanation(field: Json, index: int, key: str | None, problem: ErrorDetails) -> str:
    item, label = _item_schema(field), form_label(field)
    if item["type"] != "object":
        return _explanation(_("Each item of {label}").format(label=label), item, problem)
    row = _("Row {row} of {label}").format(row=index + 1, label=label)
    if key is None:
        return _explanation(row, item, problem)
    if "properties" not in item:
        # A row with no fixed columns is a mixture, whose shares a form shows as percentages.
        column = {**item["additionalProperties"], "title": key, "x-scale": "percent"}
    elif key in item["properties"]:
        column = item["properties"][key]
    else:
        return _("{subject} has no column called {name}.").format(subject=row, name=key)
    cell = _("{column} in row {row} of {label}")
    cell = cell.format(column=form_label(column), row=index + 1, label=label)
    return _explanation(cell, column, problem)


def _explanation(subject: str, node: Json, problem: ErrorDetails) -> str:
    """Say what is wrong with the value that `subject` names and `node` describes."""
    limits = problem.get("ctx", {})
    match problem["type"]:
        case "too_short" if limits["min_length"] == 1:
            text = _("{subject} cannot be empty.")
        case "too_short":
            text = _("{subject} needs at least {min_length} items.")
        case "too_long":
            text = _("{subject} can hold at most {max_length} items.")
        case "missing":
            text = _("{subject} is missing.")
        case _:
            text = _("{subject} must be {allowed}.")
    return text.format(subject=subject, allowed=allowed_on_form(node), **limits)
