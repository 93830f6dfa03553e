"""What the API takes and answers about classes."""

from datetime import UTC, datetime
from typing import Annotated, Any, Self

from pydantic import AfterValidator, AwareDatetime, BaseModel, ConfigDict, Field

from ...engine.runs.documents import Progress, Status
from ...teaching.classroom.limits import MAX_POINTS, MAX_TITLE
from ...teaching.classroom.names import as_name, name_of
from ...teaching.classroom.records import Answer, Ask, Mode, Place, Student
from ...teaching.lessons.checking import Verdict
from ...teaching.lessons.lesson import Unit
from ...teaching.lessons.pictures import Picture

Deadline = AwareDatetime | None
DEADLINE = "The time from which answers are refused, with its zone, as in 2030-05-01T17:00:00Z."
VALUE = (
    "A guess; an option's index from 0; for a goal, the controls' values, their run's id or an "
    "entry's id; or else written words."
)
OPENS = "The time before which nobody can join."
CLASS_TITLE = "In a course, the heading of its grades. By default, the lesson's title."


def _one_line(typed: str) -> str:
    if not (line := as_name(typed, "name")):
        raise ValueError("it must not be blank")
    return line


Title = Annotated[str, Field(max_length=MAX_TITLE), AfterValidator(_one_line)]
Points = Annotated[float, Field(ge=0, le=MAX_POINTS)]


class Given(BaseModel):
    model_config = ConfigDict(extra="forbid")


class NewClass(Given):
    lesson: str = Field(
        max_length=16_000,
        pattern=r"^[^\x00-\x1f]*$",
        description="A lesson's id or address, or a /lab/ or /r/ link.",
    )
    mode: Mode = "live"
    ask: Ask = Field("nothing", description="What a student types to join.")
    deadline: Deadline = Field(None, description=DEADLINE)
    opens: Deadline = Field(None, description=OPENS)
    course: str | None = Field(
        None,
        pattern=r"^[\w-]{1,40}$",
        description="A course's id, which needs the lecturer's key. Only its students can join.",
    )
    title: Title | None = Field(None, description=CLASS_TITLE)


class StartedClass(BaseModel):
    code: str
    join_url: str
    host_url: str = Field(description="The lecturer's secret link.")
    host_key: str = Field(description="The value of `Shiftlab-Host`. It is given only once.")


class ClassChange(Given):
    """Whatever is left out stays as it is."""

    step: int = Field(0, ge=0, description="Where a live class stands. 0 shows how to join.")
    finished: bool = Field(False, description="Show the ending, until the class is moved again.")
    roam: bool = Field(False, description="Whether students turn the steps themselves.")
    locked: bool = Field(False, description="Whether new students are turned away.")
    deadline: Deadline = Field(None, description=DEADLINE)
    opens: Deadline = Field(None, description=OPENS)
    title: Title | None = Field(None, description=CLASS_TITLE)
    points: dict[int, Points] = Field({}, description="What these steps are worth, by number.")
    show: dict[str, Any] = Field({}, description="Controls' values to open on every screen.")


class Joining(Given):
    name: str | None = Field(None, description="A name or student number, if the class asks.")
    token: str | None = Field(
        None,
        pattern=r"^[A-Za-z0-9_-]{32,64}$",
        description="A random token of your own. Joining twice with it gives the same student.",
    )


class Joined(BaseModel):
    token: str = Field(description="The value of `Shiftlab-Student`.")
    student: str
    seed: int | None = Field(description="In homework, the seed of this student's runs.")


class Readmitted(BaseModel):
    token: str = Field(description="The student's new token.")
    url: str = Field(description="The student's own link, which holds it.")


class Answering(Given):
    value: Any = Field(description=VALUE)
    round: int | None = Field(None, description="Refuse this if the step is in another round.")
    final: bool = Field(False, description="In homework, make this guess or choice final.")


class OwnAnswer(BaseModel):
    step: int
    round: int
    value: Any = Field(description="For a goal, the best so far.")
    final: bool = Field(description="In homework, whether the result has been seen.")
    reached: bool | None = Field(None, description="For a goal, whether `value` reaches it.")
    score: float | None = Field(None, description="For a goal, the number that `value` gives.")
    credit: float | None = Field(None, description="For a goal, its share of the points, 0 to 1.")
    waiting: list[dict[str, Any]] = Field([], description="A goal's tries that are not marked yet.")


class ListedAnswer(BaseModel):
    student: str
    student_id: int
    step: int
    round: int
    value: Any
    correct: bool | None = Field(description="Null for written words, and until it is marked.")
    credit: float | None = Field(description="The computed share of the points, from 0 to 1.")
    sent: datetime

    @classmethod
    def of(cls, student: Student, place: Place, answer: Answer) -> Self:
        return cls(
            student=name_of(student),
            student_id=student.id,
            step=place[0],
            round=place[1],
            value=answer.value,
            correct=answer.correct,
            credit=answer.credit,
            sent=datetime.fromtimestamp(answer.sent, UTC),
        )


class ListedStudent(BaseModel):
    id: int
    student: str
    named: bool = Field(description="Whether `student` was typed, and not generated.")
    present: bool
    seed: int | None
    score: float | None = Field(description="Their points. It is null if they have done nothing.")


class StepState(BaseModel):
    round: int
    revealed: bool


class ShownSettings(BaseModel):
    step: int
    settings: dict[str, Any]
    serial: int = Field(description="This tells one opening from the next.")


class ClassState(BaseModel):
    code: str
    step: int
    finished: bool
    roam: bool
    locked: bool
    deadline: datetime | None
    late: bool = Field(description="Whether the deadline has passed.")
    steps: list[StepState]
    shown: ShownSettings | None


class OwnMark(BaseModel):
    step: int
    points: float | None = Field(description="Null where there is only a comment.")
    possible: float
    comment: str


class StudentView(ClassState):
    marks: list[OwnMark] = Field(description="What a person has said of this student's answers.")
    student: str
    seed: int | None
    answers: list[OwnAnswer] = Field(description="This student's own, in the present rounds.")
    earlier: list[OwnAnswer] = Field(
        description="Those of earlier rounds that count until the student answers again."
    )


class Vote(BaseModel):
    """One student's answer on the projector. It has no name."""

    value: Any = Field(description="For an exercise, the entry's id and the student's.")
    correct: bool | None
    score: float | None = Field(description="For a goal, the number that it is about.")


class Target(BaseModel):
    bound: float | None = Field(description="What a goal's number must reach, if that is fixed.")
    unit: Unit


class HostView(ClassState):
    points: dict[int, float] = Field(description="What each step that asks something is worth.")
    joined: int
    present: int = Field(description="The students who have the class open.")
    answered: list[int] = Field(description="For each step, the answers of its present round.")
    expected: int = Field(description="Those who are present, or have answered the present step.")
    rounds: list[list[Vote]] | None = Field(
        description="The present step's answers by round. Null until the reveal, but for a goal."
    )
    target: Target | None
    changes: int = Field(description="This rises whenever an answer or a name has changed.")


class StepPicture(BaseModel):
    step: int
    picture: Picture
    covered: bool = Field(description="Whether the result is left out.")
    run: str | None = Field(
        description="Null while the result is left out, and for an uploaded table unless the step "
        "shows a replay."
    )
    goal: Verdict | None = Field(description="On a goal step, whether this run reaches it.")


class Waiting(BaseModel):
    status: Status
    progress: Progress
    queue_position: int | None
    expected_seconds: int | None
