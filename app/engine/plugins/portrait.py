"""A plug-in lab's run as it was shown. It is stored with the run, which then opens whole after the
plug-in has been edited or removed.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from pydantic import Field, TypeAdapter, create_model

from ...i18n import LANGUAGES, language, use_language
from ...kit.analysis import columns
from ...kit.cards import Gallery
from ...kit.charts import Chart
from ...kit.fields import Settings
from ...kit.lab import Lab
from ...kit.parts import Arms, Column, Measure, Result
from ...kit.questions import Question
from ...kit.trial import Json
from ..requests.schema import schema


@dataclass(frozen=True)
class Shown:
    charts: list[Chart]
    examples: list[Gallery]
    measures: list[Measure]


@dataclass(frozen=True)
class Portrait:
    """`settings` holds each one's schema, and `shown` the page's parts in each language."""

    title: str
    question: str
    about: str
    settings: dict[str, Json]
    columns: dict[str, Column]
    public_keys: list[str]
    score: str
    treatments: list[str]
    conditions: list[str]
    shown: dict[str, Shown]


_PORTRAIT = TypeAdapter(Portrait)


def portrait(lab: Lab[Any], result: Result[Any], *, with_examples: bool) -> Json:
    shown = {}
    for code in LANGUAGES:
        with use_language(code):
            examples = lab.examples(result) if with_examples else []
            shown[code] = Shown(lab.figures(result), examples, lab.measures(result))
    with use_language("en"):
        fields = schema(lab.settings)["properties"]
    rest = [*lab.public_keys], lab.arms.score, [*lab.arms.treatments], [*lab.arms.conditions]
    drawn = Portrait(lab.title, lab.question, lab.about, fields, columns(lab), *rest, shown)
    stored: Json = _PORTRAIT.dump_python(drawn, mode="json")
    return stored


@lru_cache(maxsize=64)
def _settings(fields: bytes) -> type[Settings]:
    """Schemas are cached by their class, so the runs of one lab share one."""
    declared: dict[str, Any] = {
        name: (Any, Field(field["default"], json_schema_extra=field))
        for name, field in TypeAdapter(dict[str, Json]).validate_json(fields).items()
    }
    return create_model("StoredSettings", __base__=Settings, **declared)


def stand_in(id: str, stored: Json) -> Lab[Any]:
    """A lab that trains nothing, and shows the one run that it was made from."""
    drawn = _PORTRAIT.validate_python(stored)

    def shown() -> Shown:
        return drawn.shown.get(language(), drawn.shown["en"])

    return Lab(
        id=id,
        title=drawn.title,
        about=drawn.about,
        questions=[Question(drawn.question)],
        settings=_settings(TypeAdapter(dict[str, Json]).dump_json(drawn.settings)),
        columns=drawn.columns,
        public_keys=drawn.public_keys,
        arms=Arms(drawn.score, drawn.treatments, drawn.conditions),
        figures=lambda result: shown().charts,
        examples=lambda result: shown().examples,
        measures=lambda result: shown().measures,
    )
