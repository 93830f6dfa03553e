"""Settings as text, in links and in ``--set``: ``sizes=8,16``, ``clean=false``, or compact JSON."""

import json
from collections.abc import Iterable
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from ...data.datasets import Datasets
from ...errors import SettingsError, quoted
from ...kit.lab import Lab
from ...kit.trial import Json
from .request import overrides, request
from .schema import schema


def is_reserved(name: str) -> bool:
    return name in ("lang", "key") or name.startswith("view.")


def to_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, list) and value and all(map(_needs_no_json, value)):
        return ",".join(map(to_text, value))
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def _needs_no_json(item: Any) -> bool:
    return item.isidentifier() if isinstance(item, str) else isinstance(item, int | float)


def from_text(text: str, field: Json) -> Any:
    """Parse a setting by its schema. Unreadable text is returned as it is, to be refused later."""
    kind = field.get("type")
    if kind == "string":
        return text
    text = text.strip()
    if kind == "array" and not text.startswith("["):
        return [from_text(item.strip(), field["items"]) for item in text.split(",") if item.strip()]
    if kind == "boolean":
        return {"true": True, "false": False}.get(text.lower(), text)
    try:
        return {"integer": int, "number": float}.get(kind or "", json.loads)(text)
    except (ValueError, RecursionError):
        return text


def values_from_text(text: str, field: Json) -> list[Any]:
    """Parse several values of one setting: ``1,2``, or ``1,2;3,4`` if each is a list, or JSON."""
    is_list = field.get("type") == "array"
    with suppress(ValueError, RecursionError):
        whole = json.loads(text)
        if isinstance(whole, list) and all(isinstance(one, list) == is_list for one in whole):
            return whole
    parts = text.split(";" if is_list else ",")
    return [from_text(part.strip(), field) for part in parts if part.strip()]


def values_to_text(values: list[Any], field: Json) -> str:
    text = (";" if field.get("type") == "array" else ",").join(map(to_text, values))
    if values_from_text(text, field) == values:
        return text
    return json.dumps(values, separators=(",", ":"), ensure_ascii=False)


def parse(pairs: Iterable[tuple[str, str]], settings_schema: Json) -> Json:
    fields = settings_schema["properties"]
    return {name: from_text(text, fields.get(name, {})) for name, text in pairs}


def write(settings: Json) -> str:
    return "&".join(f"{name}={quote(to_text(v), safe=',:')}" for name, v in settings.items())


def read(
    experiment: Lab[Any], pairs: Iterable[tuple[str, str]], datasets: Datasets
) -> tuple[Json, dict[str, str]]:
    """Return a link's usable settings, and for each other an explanation that a page can show."""
    given = parse((pair for pair in pairs if not is_reserved(pair[0])), schema(experiment.settings))
    ignored: dict[str, str] = {}
    while given:
        try:
            params = request(experiment, given, datasets).params
        except SettingsError as error:
            # A default can clash with a given setting; then it is the given one that has to go.
            named = [name for name in given if quoted(name) in error.errors]
            culprit = _culprit(experiment, given, named or list(given), datasets)
            reason = error.reasons.get(quoted(culprit)) or next(iter(error.reasons.values()))
            ignored[quoted(culprit)] = reason.explanation
            del given[culprit]
        else:
            return overrides(experiment, params, datasets), ignored
    return {}, ignored


def _culprit(experiment: Lab[Any], given: Json, names: list[str], datasets: Datasets) -> str:
    """Find the one of `names` whose removal mends the link, so that the others can be kept."""
    if unknown := [name for name in names if name not in experiment.settings.model_fields]:
        return unknown[0]
    for name in reversed(names):
        try:
            request(experiment, {k: v for k, v in given.items() if k != name}, datasets)
        except SettingsError:
            continue
        return name
    return names[-1]
