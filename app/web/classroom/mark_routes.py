"""Marking by hand, and a later deadline for one student."""

import time
from datetime import datetime
from typing import Self

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from ...errors import Refusal, SettingsError
from ...i18n import _, phrase
from ...teaching.classroom.gradebook import in_words
from ...teaching.classroom.grading import (
    awaits_mark,
    computed_credit,
    given_credit,
    is_outdated,
    points_of,
    scaled,
)
from ...teaching.classroom.limits import MAX_COMMENT
from ...teaching.classroom.names import name_of, printable
from ...teaching.classroom.records import GivenMark, Student
from ...teaching.classroom.room import Room
from ...teaching.courses.room import CourseRoom
from ..http.openapi import problems
from .members import FoundMember, Hosted, Staffed, classroom
from .routes import Wait, unix_time
from .schemas import DEADLINE, Deadline, Given, Points
from .views import as_time

ASKS_NOTHING = phrase("class.asks-nothing", "This step asks nothing, so it has no marks.")

router = APIRouter(tags=["Classes"], responses=problems(404, 422, 429), strict_content_type=False)


class Marking(Given):
    """With neither of these, the mark is taken back, and the computed one stands again."""

    points: Points | None = Field(None, description="Null leaves the computed points standing.")
    comment: str = Field("", max_length=MAX_COMMENT, description="The student sees this.")


class Extension(Given):
    deadline: Deadline = Field(description=f"{DEADLINE} Null takes the extension back.")


class MarkedAnswer(BaseModel):
    student_id: int
    student: str
    name: str = Field(description="In a course, their name on its list.")
    answer: str | None = Field(description="The answer that counts, in words, or else its code.")
    sent: datetime | None = Field(description="Null if they have handed nothing in.")
    computed: float | None
    given: float | None = Field(description="A person's points, which stand before `computed`.")
    comment: str
    marker: str | None = Field(description="The assistant who gave them, if it was one.")
    outdated: bool = Field(description="Whether the answer has changed since it was given points.")
    waits: bool = Field(description="Whether it is outdated, or has no points of either kind.")

    @classmethod
    def of(cls, room: Room, student: Student, step: int, worth: float) -> Self:
        answer, given = student.latest(step), student.marks.get(step)
        seat = room.course.seats.get(student.id) if isinstance(room, CourseRoom) else None
        words = str(in_words(room.step(step), answer.value)) if answer else None
        return cls(
            student_id=student.id,
            student=name_of(student),
            name=seat.name if seat else "",
            answer=student.code(step) if room.step(step).exercise else words,
            sent=as_time(answer.sent if answer else None),
            computed=scaled(computed_credit(student, step), worth),
            given=scaled(given_credit(student, step), worth),
            comment=given.comment if given else "",
            marker=given.marker if given else None,
            outdated=is_outdated(student, step),
            waits=awaits_mark(student, step),
        )


class StepMarks(BaseModel):
    points: float = Field(description="What the step is worth.")
    answers: list[MarkedAnswer]


def _worth(room: Room, step: int) -> float:
    room.step(step)
    if (worth := points_of(room).get(step)) is None:
        raise Refusal(404, ASKS_NOTHING())
    return worth


def _everyone(room: Room) -> list[Student]:
    if not isinstance(room, CourseRoom):
        return list(room.students.values())
    seats = (seat for seat in room.course.in_order() if seat.listed)
    return [room.students.get(seat.id) or Student(seat.id, "", seat.number) for seat in seats]


@router.get("/classes/{code}/marks/{step}")
async def list_marks(request: Request, room: Staffed, step: int, wait: Wait = 60) -> StepMarks:
    """Everyone's answer to one step, with its marks. In a course, that is everyone on the list."""
    await classroom(request).marker.catch_up(room, wait)
    worth = _worth(room, step)
    answers = [MarkedAnswer.of(room, one, step, worth) for one in _everyone(room)]
    return StepMarks(points=worth, answers=answers)


@router.put("/classes/{code}/marks/{step}/{student}", responses=problems(413, 507))
async def put_mark(
    room: Staffed, member: FoundMember, step: int, student: int, asked: Marking
) -> MarkedAnswer:
    """Give one student points or a comment for a step. No computed mark ever replaces this."""
    worth, comment = _worth(room, step), printable(asked.comment)
    if (asked.points or 0) > worth:
        problem = _("This question is worth {points:g}. To give more, raise its points first.")
        raise SettingsError({"points": problem.format(points=worth)})
    marked = await room.seated(student)
    if worth:
        credit = None if asked.points is None else asked.points / worth
    else:  # The step may be given points again, so a comment must not erase their share of them.
        credit = given_credit(marked, step) if comment else None
    given = GivenMark(credit, comment, member.assistant, time.time())
    await room.give_mark(marked, step, given if comment or credit is not None else None)
    return MarkedAnswer.of(room, marked, step, worth)


@router.put(
    "/classes/{code}/students/{student}/deadline", status_code=204, responses=problems(413, 507)
)
async def extend_deadline(room: Hosted, student: int, asked: Extension) -> None:
    """Give one student a later deadline than the class has."""
    deadline = unix_time(asked.deadline)
    if deadline and not room.state.is_late(deadline):
        raise SettingsError({"deadline": _("Choose a time after the class's own deadline.")})
    await room.extend((await room.seated(student)).id, deadline)
