"""What the API answers, besides a run. Texts are in the request's language."""

from typing import Any, Self

from pydantic import BaseModel, Field

from ...engine.paces import Paces, Work
from ...engine.requests.request import MAX_ROWS
from ...kernels import Backend
from ...kit.cards import Gallery
from ...kit.fields import Settings
from ...kit.parts import Column, Measure, Preset, ProbeForm
from ...teaching.lessons.link_lesson import GuessAnswer


class ExperimentInfo(BaseModel):
    id: str
    title: str
    question: str
    blurb: str
    settings_schema: dict[str, Any] = Field(
        serialization_alias="schema", description="The settings as JSON Schema, with form hints."
    )
    defaults: dict[str, Any]
    presets: list[Preset]
    columns: dict[str, Column] = Field(description="How to show the columns of its rows.")
    probe_schema: dict[str, Any] | None = Field(description="A probe's input as JSON Schema.")
    has_replay: bool = Field(description="Whether its models can be watched as they train.")
    has_weights: bool = Field(description="Whether it trains models, which can be downloaded.")
    has_entries: bool = Field(description="Whether its runs can test a model of your own.")
    exercises: list[str] = Field(description="The kinds of method that you can write for its runs.")
    has_fit: bool = Field(description="Whether it fits a line, which `fit.csv` gives.")


class Cost(BaseModel):
    trials: int = Field(description="Models to train if none is cached.")
    seconds: float = Field(description="Training time on one core, at this server's latest pace.")
    work: float = Field(description="The lab's own estimate of that, which no load changes.")

    @classmethod
    def of(cls, trials: int, work: Work, paces: Paces) -> Self:
        seconds, units = paces.seconds(work), sum(work.values())
        return cls(trials=trials, seconds=round(seconds, 2), work=round(units, 2))


class Snippets(BaseModel):
    curl: str
    python: str
    cli: str


class Resolution(BaseModel):
    params: dict[str, Any] = Field(description="Every setting, with defaults resolved.")
    choices: dict[str, list[str]] = Field(description="Allowed values that depend on the data.")
    cost: Cost
    labels: dict[str, dict[str, str]] = Field(description="What each of `choices` is called.")
    texts: dict[str, str] = Field(description="Each of `params` in words.")
    presets: dict[str, dict[str, Any] | None] = Field(
        description="The presets that take other settings on this upload or model. One that is "
        "null cannot be asked of it."
    )
    limits: dict[str, tuple[float, float]] = Field(description="Useful ranges for this data.")
    unused: list[str] = Field(description="Settings that have no effect here.")
    overrides: dict[str, Any] = Field(description="The settings that differ from their defaults.")
    query: str = Field(description="`overrides` as the query of a /lab/ link.")
    run: str = Field(description="The id that this run has, or will have.")
    downloads: list[str] = Field(description="Public data that a run would have to fetch first.")
    snippets: Snippets


class Figure(BaseModel):
    id: str
    title: str
    caption: str
    figure: dict[str, Any] = Field(description="Plotly JSON.")


class View(BaseModel):
    """What the page shows of a run besides its charts and rows."""

    examples: list[Gallery]
    measures: list[Measure] = Field(description="Headline accuracies; students guess the first.")
    guess: GuessAnswer | None = Field(description="How a guess at that first one is judged.")
    bench: ProbeForm | None = Field(description="How to offer a probe, once the run is done.")
    labels: dict[str, dict[str, str]] = Field(description="Names for the values of columns.")
    own_rows: list[dict[str, Any]] = Field(description="A row for each model of your own.")


class ProbeQuestion(Settings):
    row: int = Field(ge=0, le=MAX_ROWS, description="The index of a row of the run.")
    input: dict[str, Any] = Field({}, description="See the experiment's `probe_schema`.")


class ProbeAnswer(BaseModel):
    row: int
    output: dict[str, Any]
    galleries: list[Gallery] = Field(description="The same answer, as the page draws it.")
    warning: str | None = Field(description="Says so if this is not quite the row's own model.")


class Health(BaseModel):
    status: str
    version: str
    workers: int
    backend: Backend = Field(description="Whether models train on compiled kernels or in NumPy.")
