"""What the API takes and answers for a grid."""

from typing import Any

from pydantic import BaseModel, Field

from ...engine.runs.documents import Claim
from ...kit.fields import Settings
from ..http.schemas import Cost, Figure


class GridRequest(Settings):
    vary: dict[str, Any] = Field(
        description="For one or two settings, a list of values, or its text as in a link."
    )
    settings: dict[str, Any] = Field({}, description="The settings that all the runs share.")


class PlannedRun(BaseModel):
    run: str = Field(description="The id that this run has, or will have.")
    settings: dict[str, Any] = Field(description="What to post to start it.")
    rows: int


class GridResolution(BaseModel):
    vary: dict[str, list[Any]] = Field(description="Each setting's values, without repeats.")
    texts: dict[str, str] = Field(description="The same, as a link's `view.grid` has them.")
    runs: list[PlannedRun]
    cost: Cost


class GridDocument(BaseModel):
    partial: bool = Field(description="Some runs have yet to finish, so nothing is judged.")
    score: str = Field(description="The column of the runs' rows that is compared.")
    scores: dict[str, str] = Field(description="The columns that could be, with their labels.")
    findings: list[str]
    claims: list[Claim] = Field(description="What each of `findings` asserts.")
    means: list[dict[str, Any]] = Field(description="A row for each arm of each run.")
    contrasts: list[dict[str, Any]] = Field(description="Every paired difference, and its verdict.")
    table: list[list[str]] = Field(description="`means` as people read it, headings first.")
    legend: str = Field(description="How to read `table`.")
    figures: list[Figure]
