"""A run and its parts as JSON, in the form that the API, the CLI and the client share."""

from typing import Any, Literal

from pydantic import BaseModel, Field

Status = Literal["queued", "running", "done", "failed", "cancelled"]
Cell = bool | int | float | str | None


class SettingProblem(BaseModel):
    setting: str
    message: str = Field(description="What this setting allows, in the API's names and units.")
    explanation: str = Field(description="What is wrong, in the labels and units of the page.")
    index: int | None = Field(description="In a list, the item that is at fault, counted from 0.")
    key: str | None = Field(description="The member of that item that is at fault.")


class Problem(BaseModel):
    """An RFC 9457 problem document."""

    type: str = "about:blank"
    title: str
    status: int
    detail: str
    errors: list[SettingProblem] = Field([], description="In a 422, each refused setting.")


class Progress(BaseModel):
    done: int = Field(description="Rows that are ready.")
    total: int
    cached: int = Field(description="Rows that needed no new training when the run started.")


class Claim(BaseModel):
    """What one finding asserts."""

    code: str = Field(description="Names the sentence, in every language.")
    verdict: Literal["effect", "none", "unclear", "note"] = Field(
        description="effect: there is a difference. none: there is none of a size that matters. "
        "unclear: the run cannot tell. note: the sentence only describes."
    )


class RunResult(BaseModel):
    rows: list[dict[str, Cell]] = Field(description="One for each model, in plan order.")
    summary: dict[str, Any]
    findings: list[str] = Field(description="Sentences in the request's language, headline first.")
    claims: list[Claim] = Field(description="One for each finding, in the same order.")
    partial: bool


class RunDocument(BaseModel):
    """One experiment with one set of settings."""

    model_config = {"title": "Run"}

    id: str
    experiment: str
    params: dict[str, Any] = Field(description="Every setting, with defaults resolved.")
    status: Status
    progress: Progress
    queue_position: int | None = Field(
        description="While the run is queued, its place in the line of clients; 1 is next."
    )
    expected_seconds: int | None = Field(
        None,
        description="Until the run ends, a rough wait in seconds: for its first whole repeat if "
        "that is not ready, and otherwise for its end.",
    )
    url: str = Field(description="The lasting link to this run.")
    error: Problem | None
    withheld: str | None = Field(
        None, description="For a run on an upload whose rows you may not read, what is left out."
    )
    result: RunResult | None = Field(description="Null until the first row is ready.")
