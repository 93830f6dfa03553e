"""What the API takes and answers about courses."""

from datetime import datetime
from typing import Literal
from zoneinfo import ZoneInfo

from pydantic import BaseModel, Field

from ...teaching.classroom.records import Mode
from ..classroom.schemas import Given, Title

LINKS_ONLY = "Whether students need their personal links, because a number lets nobody in."


class NewCourse(Given):
    title: Title


class CourseChange(Given):
    """Whatever is left out stays as it is."""

    title: Title | None = None
    links_only: bool | None = Field(None, description=LINKS_ONLY)


class NextTerm(Given):
    title: Title | None = Field(None, description="By default, the same.")
    days: int = Field(364, ge=-3660, le=3660, description="How far to move every date.")
    timezone: ZoneInfo | None = Field(
        None, description="Where the hours stay the same, as in Europe/Berlin. By default, UTC."
    )


class StartedCourse(BaseModel):
    id: str
    join_url: str = Field(description="The students' one link.")


class ListedCourse(StartedCourse):
    title: str
    students: int = Field(description="How many are on its list.")
    classes: int


class RosterChanges(BaseModel):
    students: int = Field(description="How many the list holds.")
    id_column: str
    kept: list[str] = Field(description="The columns that come back with the grades.")
    left_out: list[str] = Field(description="The others, which are not stored.")
    added: list[str] = Field(description="The numbers of those who are new.")
    dropped: list[str] = Field(description="Those of students who are gone. Their answers stay.")
    renumbered: list[str] = Field(description="The new numbers of students who had others.")
    warnings: list[str]


class RosterPreview(BaseModel):
    columns: list[str]
    first_rows: list[list[str]]
    id_column: str = Field(description="The one that was chosen, or else the likeliest.")
    kept: list[str]
    sheets: list[str]
    sheet: str | None
    encoding: str | None
    changes: RosterChanges | None = Field(description="Null if there is a `fault`.")
    fault: str | None = Field(description="Why the list cannot be used with this `id_column`.")


class NewAssistant(Given):
    name: Title


class ListedAssistant(BaseModel):
    id: int
    name: str


class InvitedAssistant(ListedAssistant):
    key: str = Field(description="The value of `Shiftlab-Host`. It is given only once.")
    url: str = Field(description="Their secret link, which holds it.")


class SeatChange(Given):
    """Whatever is left out stays as it is."""

    number: str | None = Field(
        None, description="Move whoever joined here, with their work, to this unclaimed number."
    )
    dismiss_claim: bool = Field(False, description="Whether to forget a second claim.")


class ClassOutline(BaseModel):
    code: str = Field(description="It is empty for a student, until the class opens.")
    title: str
    mode: Mode
    opens: datetime | None
    deadline: datetime | None
    status: Literal["coming", "open", "closed"]
    possible: float


class QuestionTally(BaseModel):
    step: int
    title: str
    points: float
    answered: int
    marked: int = Field(description="The answers that have a mark of either kind.")
    wrong: int = Field(description="Those of them with less than half of the points.")
    to_mark: int = Field(description="The answers that wait for a mark, if it is worth any points.")


class ClassTally(ClassOutline):
    started: int = Field(description="How many on the list have an answer or a mark.")
    mean: float | None = Field(description="Their mean score.")
    questions: list[QuestionTally]


class SeatRow(BaseModel):
    id: int = Field(description="Their id in each class too.")
    number: str
    name: str
    listed: bool = Field(description="False once a newer list has dropped them.")
    joined: bool
    contested: datetime | None = Field(description="When a second claim was refused, if unsettled.")
    scores: list[float | None] = Field(description="For each class. Null if they did nothing.")


class Overview(StartedCourse):
    title: str
    links_only: bool = Field(description=LINKS_ONLY)
    id_column: str | None = Field(description="Null until there is a list.")
    assistant: str | None = Field(description="The name of the assistant who is asking.")
    assistants: list[ListedAssistant]
    classes: list[ClassTally]
    students: list[SeatRow]


class QuestionMark(BaseModel):
    step: int
    title: str
    answered: bool
    points: float | None = Field(description="Null until there is a mark that may be told.")
    possible: float
    by_hand: bool = Field(description="Whether a person gave the points.")
    comment: str


class ClassReport(ClassOutline):
    """The deadline and the status are this student's own."""

    extended: bool
    score: float | None = Field(description="The sum of the points that are told, if any are.")
    questions: list[QuestionMark]


class CourseReport(BaseModel):
    """It has no name, since anyone who guessed a number could read it."""

    title: str
    number: str
    classes: list[ClassReport]


class Enrolled(BaseModel):
    token: str = Field(description="The value of `Shiftlab-Student`, in each of its classes too.")
    student: str = Field(description="The number as the list has it.")
