"""What the staff see of a whole course, and what one student's marks are."""

import asyncio
import time
from statistics import fmean
from typing import Any

from ...teaching.classroom.grading import (
    awaits_mark,
    credit,
    given_credit,
    points_of,
    scaled,
    score,
    tidy,
    told_credit,
)
from ...teaching.classroom.records import Student
from ...teaching.classroom.room import Room
from ...teaching.courses.course import Course
from ...teaching.courses.records import Assistant, Seat
from ..classroom.views import as_time, deadline_of
from .schemas import (
    ClassReport,
    ClassTally,
    CourseReport,
    ListedAssistant,
    Overview,
    QuestionMark,
    QuestionTally,
    SeatRow,
)


def _outline(room: Room, student: Student | None) -> dict[str, Any]:
    is_coming = room.state.is_early(time.time())
    is_closed = room.state.finished or room.is_late_for(student)
    return {
        "code": room.code,
        "title": room.title,
        "mode": room.setup.mode,
        "opens": as_time(room.state.opens),
        "deadline": deadline_of(room, student),
        "status": "coming" if is_coming else "closed" if is_closed else "open",
        "possible": tidy(sum(points_of(room).values())),
    }


async def overview(course: Course, join_url: str, assistant: Assistant | None) -> Overview:
    seats, classes, columns = course.in_order(), [], []
    for room in list(course.rooms.values()):
        points = points_of(room)
        scores = [score(room.students.get(seat.id), points) for seat in seats]
        counted = (seat.id for seat in seats if seat.listed and seat.id in room.students)
        students = [room.students[id] for id in counted]
        started = [
            one for seat, one in zip(seats, scores, strict=True) if seat.listed and one is not None
        ]
        classes.append(
            ClassTally(
                **_outline(room, None),
                started=len(started),
                mean=tidy(fmean(started)) if started else None,
                questions=[_tally(room, students, *each) for each in points.items()],
            )
        )
        columns.append(scores)
        await asyncio.sleep(0)  # A hall's answers need not wait for a large course.
    return Overview(
        id=course.id,
        join_url=join_url,
        title=course.about.title,
        links_only=course.about.links_only,
        id_column=course.about.roster.id_column if course.about.roster else None,
        assistant=assistant.name if assistant else None,
        assistants=[ListedAssistant(id=a.id, name=a.name) for a in course.assistants.values()],
        classes=classes,
        students=[
            SeatRow(
                id=seat.id,
                number=seat.number,
                name=seat.name,
                listed=seat.listed,
                joined=course.has_joined(seat),
                contested=as_time(seat.contested),
                scores=[scores[at] for scores in columns],
            )
            for at, seat in enumerate(seats)
        ],
    )


def _tally(room: Room, students: list[Student], step: int, worth: float) -> QuestionTally:
    answering = [one for one in students if one.latest(step)]
    shares = [share for one in answering if (share := credit(one, step)) is not None]
    return QuestionTally(
        step=step,
        title=room.step(step).title,
        points=worth,
        answered=len(answering),
        marked=len(shares),
        wrong=sum(share < 0.5 for share in shares),
        to_mark=sum(awaits_mark(one, step) for one in answering) if worth else 0,
    )


def report(course: Course, seat: Seat, *, for_staff: bool) -> CourseReport:
    classes = []
    for room in course.rooms.values():
        student = room.students.get(seat.id) or Student(seat.id, "", None)
        outline = _outline(room, student)
        is_hidden = outline["status"] == "coming" and not for_staff
        if is_hidden:  # A class's page holds its questions, and anyone with the code can read it.
            outline["code"] = ""
        questions = [
            _question(room, student, step, worth, for_staff=for_staff)
            for step, worth in ({} if is_hidden else points_of(room)).items()
        ]
        told = [one.points for one in questions if one.points is not None]
        classes.append(
            ClassReport(
                **outline,
                extended=outline["deadline"] != deadline_of(room, None),
                score=tidy(sum(told)) if told else None,
                questions=questions,
            )
        )
    return CourseReport(title=course.about.title, number=seat.number, classes=classes)


def _question(
    room: Room, student: Student, step: int, worth: float, *, for_staff: bool
) -> QuestionMark:
    given = student.marks.get(step)
    share = credit(student, step) if for_staff else told_credit(room, student, step)
    return QuestionMark(
        step=step,
        title=room.step(step).title,
        answered=student.latest(step) is not None,
        points=scaled(share, worth),
        possible=worth,
        by_hand=given_credit(student, step) is not None,
        comment=given.comment if given else "",
    )
