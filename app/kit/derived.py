"""What follows from a lab's settings, its trial function and what it varies and scores."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from inspect import signature
from itertools import product
from math import isfinite
from numbers import Real
from typing import Any

import numpy as np

from ..data.content import Content
from ..data.datasets import Datasets
from ..data.streams import stream
from ..errors import ShiftlabError
from ..i18n import _
from .fields import Settings, TrainingSettings
from .methods import TABLES, Methods, table_of
from .parts import Analysis, Column, Measure, Result, Trained, Trial
from .returns import blame, described
from .series import Series
from .tables import decoded
from .trial import Inputs, Json, Outcome, Row
from .wording import arm_name

TrialFunction = Callable[..., Row | Outcome]
MOST_MEASURES = 12
RESERVED = ("settings", "rng", "table", "repeat", "diverged", "folds")


class ArmInputs(Inputs):
    """One arm of one repeat. Both parts are JSON, since inputs must be hashable.

    held: the settings, without the lists that are varied.
    varied: this arm's value from each of those lists, by its column.
    """

    held: str
    varied: str
    seed: int
    repeat: int

    @property
    def values(self) -> Json:
        """Every setting that the trial saw, and every varied value, by name."""
        return {**json.loads(self.held), **json.loads(self.varied)}

    def rng(self) -> np.random.Generator:
        """The random numbers that the trial got, from their start."""
        return stream(self.seed, self.repeat, "trial")


def fields_of(settings: type[Settings]) -> dict[str, Json]:
    fields: dict[str, Json] = settings.model_json_schema()["properties"]
    return fields


def check_names(trial: TrialFunction, varied: Sequence[str], scores: Sequence[str]) -> None:
    names, taken = [*RESERVED, *varied, *scores], signature(trial).parameters
    if twice := [name for name in names if names.count(name) > 1]:
        raise ShiftlabError(f"The name “{twice[0]}” is taken. Call that column something else.")
    if ignored := [name for name in varied if name not in taken]:
        blame(trial, f"must take “{ignored[0]}”, since the lab varies it.")


def _pinned(table: Methods[Any] | None, value: Any) -> Any:
    if table is None:
        return value
    return list(map(table.pinned, value)) if isinstance(value, list) else table.pinned(value)


def plan(
    vary: Mapping[str, str],
    kinds: Mapping[str, str],
    seconds: float | Callable[[Any, Datasets], float],
    data: Callable[[Any], str | None],
    params: TrainingSettings,
    datasets: Datasets,
) -> list[Trial[ArmInputs]]:
    """Every combination of the varied values. `kinds` names the settings that choose methods."""
    given = params.model_dump()
    pinned = {name: _pinned(TABLES.get(kinds.get(name, "")), v) for name, v in given.items()}
    unseen = {*vary.values(), "repeats", "focus"}
    held = json.dumps({name: value for name, value in pinned.items() if name not in unseen})
    cost = seconds(params, datasets) if callable(seconds) else seconds

    def arms(values: Json) -> list[Json]:
        combinations = product(*(values[name] for name in vary.values()))
        return [dict(zip(vary, combination, strict=True)) for combination in combinations]

    return [
        Trial(
            {**labels, "repeat": repeat},
            ArmInputs(held=held, varied=json.dumps(varied), seed=params.seed, repeat=repeat),
            cost,
            data(params),
            control=place == 0,
        )
        for repeat in range(params.repeats)
        for place, (labels, varied) in enumerate(zip(arms(given), arms(pinned), strict=True))
    ]


def method_kinds(settings: type[Settings]) -> dict[str, str]:
    tables = {name: table_of(field) for name, field in fields_of(settings).items()}
    return {name: table.kind for name, table in tables.items() if table is not None}


def train(
    trial: TrialFunction,
    settings: type[Settings],
    scores: Sequence[str],
    others: Sequence[str],
    inputs: ArmInputs,
    content: Content | None,
) -> Outcome:
    """Call the lab's trial. All the arms of a repeat get the same random numbers."""
    held = json.loads(inputs.held)
    params = settings.model_construct(**held)
    # Reading a setting that is not among the inputs must fail, or the cache would hide a change.
    for name in settings.model_fields.keys() - held.keys():
        del params.__dict__[name]
    offered: Json = {"settings": params, "rng": inputs.rng(), "repeat": inputs.repeat}
    offered["table"] = decoded(content) if content else None
    offered |= json.loads(inputs.varied)
    taken = signature(trial).parameters
    if unknown := [n for n, p in taken.items() if n not in offered and p.default is p.empty]:
        blame(trial, f"takes “{unknown[0]}”, but can be given only {', '.join(offered)}.")
    try:
        outcome = trial(**{name: value for name, value in offered.items() if name in taken})
    except AttributeError as error:
        if any(f"'{name}'" in str(error) for name in settings.model_fields.keys() - held.keys()):
            error.add_note("A trial trains one model, so it sees no varied list, and no `repeats`.")
        raise
    return _checked(trial, outcome, scores, others)


def _checked(
    trial: TrialFunction, returned: Any, scores: Sequence[str], others: Sequence[str]
) -> Outcome:
    outcome = Outcome(returned, {}) if isinstance(returned, dict) else returned
    columns = [*scores, *others]
    if not isinstance(outcome, Outcome):
        blame(trial, f"must return a dict of {', '.join(columns)}, not {described(returned)}.")
    if outcome.scores.keys() != set(columns):
        gave = ", ".join(outcome.scores) or "nothing"
        blame(trial, f"returned {gave}, but the lab declares {', '.join(columns)}.")
    if not isinstance(outcome.details, dict):
        blame(trial, f"must give a dict as its details, and not {described(outcome.details)}.")
    row: Row = {}
    for name in columns:
        value = outcome.scores[name]
        value = value.item() if isinstance(value, np.generic) else value
        if not isinstance(value, Real | str | None) or (name in scores and isinstance(value, str)):
            blame(trial, f"must give one number as “{name}”, but gave {described(value)}.")
        row[name] = None if isinstance(value, float) and not isfinite(value) else value
    # A score of None could not be measured, as when a test has no labels.
    scores = [name for name in scores if outcome.scores[name] is not None]
    if outcome.diverged or not scores or any(row[name] is None for name in scores):
        return replace(outcome, scores=dict.fromkeys(columns), diverged=True)
    for name in scores:
        if not 0 <= row[name] <= 1:
            blame(trial, f"gave {row[name]} as “{name}”. A score is an accuracy, from 0 to 1.")
    return replace(outcome, scores=row | {name: float(row[name]) for name in scores})


def columns(
    settings: type[Settings], vary: Mapping[str, str], scores: Mapping[str, str]
) -> dict[str, Column]:
    found, fields = {}, fields_of(settings)
    for column, name in vary.items():
        if fields.get(name, {}).get("type") != "array":
            raise ShiftlabError(f"vary names “{name}”, which is no list among the settings.")
        field, label = fields[name], column.replace("_", " ").capitalize()
        kind: Any = field["items"].get("type")
        if kind not in ("string", "integer", "number", "boolean"):
            raise ShiftlabError(f"vary names “{name}”, which must list only texts or only numbers.")
        kind = "percent" if field.get("x-scale") == "percent" else kind
        table = table_of(field)
        labels = field.get("x-labels", {}) if table is None else table.labels
        found[column] = Column(label, "text" if kind == "string" else kind, labels)
    return found | {column: Column(label, "percent") for column, label in scores.items()}


def analysis(
    vary: Sequence[str],
    scores: Sequence[str],
    params: Settings,
    trained: Sequence[Trained],
    datasets: Datasets,
) -> Analysis[Any]:
    """The rows, each arm's means, and whatever each row's trial kept as its details."""
    rows = [model.row for model in trained]
    arms = [
        {**{column: one.first[column] for column in vary}, **one.summary(*scores)}
        for one in _arms(Series.of(rows), vary)
    ]
    return Analysis(rows, {"by_arm": arms}, [], {"trials": [model.details for model in trained]})


def _arms(scored: Series, vary: Sequence[str]) -> list[Series]:
    return list(scored.by(*vary).values()) if vary else [scored] if scored else []


def measures(scores: Sequence[str], result: Result[Any, Any]) -> list[Measure]:
    found = []
    for score in scores:
        for one in _arms(Series.of(result.rows), result.varied):
            id = ".".join([*(str(one.first[column]) for column in result.varied), score])
            label = _(result.columns[score].label)
            if result.varied:
                label = f"{label}: {arm_name(result, one.first, result.varied)}"
            found += one.measure(id, label, score)
    return found[:MOST_MEASURES]
