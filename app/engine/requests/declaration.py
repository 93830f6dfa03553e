"""What must hold of a lab before any page lists it."""

import pickle
from typing import Any

from ...data.datasets import Datasets
from ...errors import SettingsError, ShiftlabError
from ...kit.lab import Lab
from .request import request
from .schema import allowed, schema
from .validation import validated


def check_declaration(lab: Lab[Any], datasets: Datasets) -> None:
    """Raise a `ShiftlabError` unless the lab can describe its settings and plan its questions."""
    fields = schema(lab.settings)["properties"]
    for name, field in fields.items():
        if lab.settings.model_fields[name].is_required():
            raise ShiftlabError(f"The setting {name} needs a default.")
        try:
            allowed(field)
        except KeyError:
            raise ShiftlabError(
                f"The setting {name} needs limits: ge and le for a number, max_length for a text, "
                "and list[Annotated[int, kit.Field(ge=…, le=…)]] for a list of numbers."
            ) from None
    try:
        # Pydantic takes a default on trust, but the page sends it back as a value.
        validated(lab.settings, {n: f["default"] for n, f in fields.items() if "default" in f})
    except SettingsError as error:
        raise ShiftlabError(f"A setting's default is outside its limits. {error}") from None
    _check_worker_functions(lab)
    for question, settings in [(lab.question, {}), *((p.title, p.settings) for p in lab.presets)]:
        try:
            request(lab, settings, datasets)
        except SettingsError as error:
            raise ShiftlabError(f"The question “{question}” cannot be run. {error}") from None


def _check_worker_functions(lab: Lab[Any]) -> None:
    sent = {
        "trial": lab.training and (lab.training.train, lab.training.score, lab.training.inputs),
        "probe": lab.probe and (lab.probe.ask, lab.probe.input),
        "replay": lab.replay and lab.replay.observe,
        "export": lab.export,
    }
    for part, functions in sent.items():
        try:
            pickle.dumps(functions)
        except (pickle.PicklingError, AttributeError) as error:
            raise ShiftlabError(
                f"Workers find the {part} and its settings by their names, so define them at the "
                f"top of the file, with def and class. {error}"
            ) from None
