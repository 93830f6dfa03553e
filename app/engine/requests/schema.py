"""A settings model as self-contained JSON Schema, and what each setting allows, in words."""

from collections.abc import Callable
from functools import cache
from typing import Any

from pydantic import BaseModel

from ...i18n import _, language, use_language
from ...kit.methods import Methods, table_of
from ...kit.trial import Json


def schema(model: type[BaseModel]) -> Json:
    """Return the schema, translated and without references. It is cached, so never change it."""
    return _schema(model, language(), Methods.changes)


@cache
def _schema(model: type[BaseModel], code: str, changes: int) -> Json:
    whole = model.model_json_schema()
    with use_language(code):
        return _written_out(whole, whole.pop("$defs", {}))


def _written_out(node: Json, definitions: Json) -> Json:
    node = dict(node)
    if "$ref" in node:
        node = {**definitions[node.pop("$ref").rpartition("/")[2]], **node}
    if (table := table_of(node)) is not None and "title" in node:
        node["x-labels"] = table.labels
    for key, value in node.items():
        if key in ("title", "description", "x-group"):
            node[key] = _(value)
        elif key == "x-labels":
            node[key] = {choice: _(label) for choice, label in value.items()}
        elif key == "properties":
            node[key] = {name: _written_out(part, definitions) for name, part in value.items()}
        elif key == "anyOf":
            node[key] = [_written_out(part, definitions) for part in value]
        elif key in ("items", "additionalProperties") and isinstance(value, dict):
            node[key] = _written_out(value, definitions)
    return node


def is_numeric(field: Json) -> bool:
    """Whether a setting takes a single number, though it may take null too."""
    return any(shape.get("type") in ("integer", "number") for shape in field.get("anyOf", [field]))


def _number(value: Any) -> str:
    return str(int(value)) if value == int(value) else str(value)


def _range(node: Json, write: Callable[[Any], str]) -> str:
    text = (
        _("a whole number from {low} to {high}")
        if node["type"] == "integer"
        else _("a number from {low} to {high}")
    )
    return text.format(low=write(node["minimum"]), high=write(node["maximum"]))


def allowed(node: Json) -> str:
    """Describe what a schema allows as a noun phrase, such as "a whole number from 1 to 20"."""
    if "anyOf" in node:
        return _(" or ").join(allowed(part) for part in node["anyOf"])
    if "enum" in node or "const" in node:
        values = node.get("enum") or [node["const"]]
        return _("one of {values}").format(values=", ".join(map(str, values)))
    match node["type"]:
        case "integer" | "number":
            return _range(node, _number)
        case "boolean":
            return _("true or false")
        case "string":
            return _("text of at most {length} characters").format(length=node["maxLength"])
        case "array":
            text = (
                _("a list of {low} to {high} different items, each {item}")
                if node.get("uniqueItems")
                else _("a list of {low} to {high} items, each {item}")
            )
            low, high = node.get("minItems", 0), node["maxItems"]
            return text.format(low=low, high=high, item=allowed(node["items"]))
        case "object" if "properties" in node:
            parts = (f"{name} ({allowed(part)})" for name, part in node["properties"].items())
            return _("an object with {parts}").format(parts=", ".join(parts))
        case "object" if node["additionalProperties"] is True:
            return _("an object")
        case "object":
            value = allowed(node["additionalProperties"])
            return _("an object that maps each name to {value}").format(value=value)
    return "null"


def form_label(field: Json) -> str:
    """Return the label of a setting's control, in quotation marks for use in a sentence."""
    return f"“{field['title']}”"


def form_value(value: Any, node: Json) -> str:
    """Write a number in the units of its control, or a choice by its label."""
    if isinstance(value, str):
        return f"“{node.get('x-labels', {}).get(value, value)}”"
    return f"{100 * value:.10g}%" if node.get("x-scale") == "percent" else f"{value:,.10g}"


def allowed_on_form(node: Json) -> str:
    """Describe what a schema allows as `allowed` does, but in a form's labels and units."""
    if "enum" in node:
        labels = (form_value(value, node) for value in node["enum"])
        return _("one of {values}").format(values=_(", ").join(labels))
    match node.get("type"):
        case "integer" | "number":
            return _range(node, lambda value: form_value(value, node))
        case "boolean":
            return _("on or off")
        case "array":
            return _("a list")
        case "object":
            return _("a row of numbers")
    return allowed(node)
