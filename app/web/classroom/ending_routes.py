"""The screen after a class's last step."""

from statistics import fmean

from fastapi import APIRouter
from pydantic import BaseModel, Field

from ...teaching.classroom.grading import credit, told_credit
from ...teaching.classroom.records import Student
from ...teaching.classroom.room import Room
from ...teaching.lessons.markdown import to_html
from ..http.openapi import problems
from .members import FoundMember

router = APIRouter(tags=["Classes"], responses=problems(404, 422, 429))


class Learnt(BaseModel):
    title: str
    html: str


class StepResult(BaseModel):
    step: int
    answered: int = Field(description="How many answered. For a student, it is 1 or 0.")
    credit: float | None = Field(
        description="A student's share of the points, or the mean of all who answered. Null while "
        "there is no mark, or the result is covered."
    )


class ClassEnding(BaseModel):
    learnt: Learnt | None = Field(
        description="Null if the lesson has no ending, or while that could give a result away."
    )
    results: list[StepResult] = Field(description="One for each step that asks something.")


@router.get("/classes/{code}/ending")
async def get_ending(member: FoundMember) -> ClassEnding:
    """What was learnt, and how this student did, or for the lecturer how the class did."""
    room, student, lesson = member.room, member.student, member.room.setup.lesson
    numbers = [number for number, step in enumerate(lesson.steps, 1) if step.prompt]
    results = [_own(room, student, n) if student else _of_class(room, n) for n in numbers]
    if not lesson.ending or (student and _is_early(room, student)):
        return ClassEnding(learnt=None, results=results)
    html = to_html(lesson.ending.text, markup=lesson.markup)
    return ClassEnding(learnt=Learnt(title=lesson.ending.title, html=html), results=results)


def _is_early(room: Room, student: Student) -> bool:
    """An ending states the lesson's conclusions, so it waits for every result."""
    if room.state.finished or room.is_late_for(student):
        return False
    numbers = range(1, len(room.setup.lesson.steps) + 1)
    return any(room.is_ahead(number) or room.is_covered(number, student) for number in numbers)


def _own(room: Room, student: Student, step: int) -> StepResult:
    answered = int(student.latest(step) is not None)
    return StepResult(step=step, answered=answered, credit=told_credit(room, student, step))


def _of_class(room: Room, step: int) -> StepResult:
    """The projector shows this to the hall, so a covered step has no mean."""
    credits = [credit(one, step) for one in room.students.values() if one.latest(step)]
    known = [one for one in credits if one is not None and not room.is_covered(step, None)]
    return StepResult(step=step, answered=len(credits), credit=fmean(known) if known else None)
