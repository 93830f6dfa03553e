"""Settings' values in words. Pages, reports and grids all take them from here."""

from collections.abc import Mapping
from typing import Any

from ...data.datasets import Datasets
from ...errors import SettingsError
from ...i18n import _
from ...kit.lab import Lab
from ...kit.trial import Json
from .request import resolved
from .schema import form_value, schema

# For a setting whose values depend on the data, what each of them is called.
Choices = Mapping[str, Mapping[str, str]]


def _value_text(value: Any, field: Json, labels: Mapping[str, str]) -> str:
    if value is None or value in ("", []):
        return labels.get("") or _("None")
    if isinstance(value, bool):
        return _("Yes") if value else _("No")
    if isinstance(value, str):
        return str(labels.get(value) or field.get("x-labels", {}).get(value, value))
    if isinstance(value, list):
        texts = [_value_text(item, field, labels) for item in value]
        if isinstance(value[0], int | float):  # A comma between thousands would split a number.
            texts = [text.replace(",", "") for text in texts]
        return ("; " if isinstance(value[0], dict) else ", ").join(texts)
    if not isinstance(value, dict):
        return form_value(value, field)
    if columns := field.get("items", field).get("properties"):
        parts = ((columns[name], part) for name, part in value.items())
        return ", ".join(f"{one['title']} {_value_text(part, one, {})}" for one, part in parts)
    return " + ".join(f"{100 * share:g}% {labels.get(name, name)}" for name, share in value.items())


def setting_text(experiment: Lab[Any], params: Json, name: str, choices: Choices) -> str:
    """One of a run's settings, which need not resolve any more."""
    if own := experiment.setting_texts.get(name):
        return own(experiment.settings.model_construct(**params))
    field = schema(experiment.settings)["properties"].get(name, {})
    return _value_text(params[name], field, choices.get(name, {}))


def setting_texts(experiment: Lab[Any], params: Json, choices: Choices) -> dict[str, str]:
    return {name: setting_text(experiment, params, name, choices) for name in params}


def known_choices(experiment: Lab[Any], params: Json, datasets: Datasets) -> Choices:
    """None are known of a run whose settings no longer resolve, as when its upload is gone."""
    try:
        return resolved(experiment, params, datasets).choices
    except SettingsError:
        return {}
