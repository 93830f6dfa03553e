"""Saying why a setting is refused, with one sentence that serves both scripts and the page."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ..errors import Reason
from ..i18n import _
from .fields import Settings

MAX_CHOICES = 60


@dataclass(frozen=True)
class Name:
    """What something is called in the API, and what it is called on the page."""

    in_api: str
    on_page: str


def setting_name(settings: Settings, name: str) -> Name:
    title = type(settings).model_fields[name].title or name
    return Name(name, f"“{_(title)}”")


def choice_label(settings: Settings, name: str, value: str) -> str:
    """Translate one value of a setting that was declared with `labels`."""
    hints: Any = type(settings).model_fields[name].json_schema_extra
    return _(hints["x-labels"][value])


def choice_name(settings: Settings, name: str, value: str) -> Name:
    return choice_names({value: choice_label(settings, name, value)})


def choice_names(labels: Mapping[str, str]) -> Name:
    """List the values that a setting allows. `labels` maps each to its translated label."""
    shown = list(labels.items())[:MAX_CHOICES]
    return Name(
        ", ".join(value or '""' for value, _label in shown),
        _(", ").join(f"“{label}”" for _value, label in shown),
    )


def reason(
    sentence: str, /, *, index: int | None = None, key: str | None = None, **arguments: Any
) -> Reason:
    """Fill in a translated sentence twice, once with each form of every `Name` in `arguments`."""
    names = {place: name for place, name in arguments.items() if isinstance(name, Name)}
    return Reason(
        sentence.format(**arguments | {place: name.in_api for place, name in names.items()}),
        sentence.format(**arguments | {place: name.on_page for place, name in names.items()}),
        index,
        key,
    )


def refused(settings: Settings, name: str, sentence: str, /, **arguments: Any) -> dict[str, Reason]:
    """Why one setting is refused, for a `SettingsError`. The sentence calls it {name}."""
    return {name: reason(sentence, name=setting_name(settings, name), **arguments)}


def disallowed(
    settings: Settings, choices: Mapping[str, Mapping[str, str]], sentence: str, **arguments: Any
) -> dict[str, Reason]:
    """Refuse each setting whose value is not among its `choices`, which are the {values}."""
    errors: dict[str, Reason] = {}
    for name, labels in choices.items():
        if getattr(settings, name) not in labels:
            errors |= refused(settings, name, sentence, values=choice_names(labels), **arguments)
    return errors


def no_such_table(message: str) -> Reason:
    """Refuse a data set that is neither built in nor an upload. `message` is for scripts."""
    return Reason(
        message, _("This server has no such table. Upload the file again, or choose other data.")
    )
