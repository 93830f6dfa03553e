"""What each member sees of a class now."""

from datetime import UTC, datetime
from typing import Any

from ..classroom.names import name_of
from ..classroom.records import Answer, Student
from ..classroom.room import Room
from ..lessons.lesson import Goal
from .class_members import Member
from .class_schemas import Entry, HostView, OwnAnswer, StudentView, Target


def view(member: Member) -> HostView | StudentView:
    room, student = member.room, member.student
    return _student_view(room, student) if student else _host_view(room)


def own_answer(place: tuple[int, int], answer: Answer) -> OwnAnswer:
    """This has no mark, which would give the result away."""
    return OwnAnswer(step=place[0], round=place[1], value=answer.value, final=answer.final)


def _student_view(room: Room, student: Student) -> StudentView:
    answers = [
        own_answer(at, one)
        for at, one in sorted(student.answers.items())
        if at == room.place(at[0])
    ]
    return StudentView(**_state(room), student=name_of(student), seed=student.seed, answers=answers)


def _host_view(room: Room) -> HostView:
    students, number = room.students.values(), room.state.step
    places = [room.place(n) for n in range(1, len(room.course.lesson.steps) + 1)]
    rounds, target = None, None
    if number:
        step = room.step(number)
        if isinstance(step.question, Goal):
            first = step.question.conditions[0]
            bound = None if isinstance(first.bound, str) else first.bound
            target = Target(bound=bound, unit=step.numbers[first.number].unit)
        if target or number in room.state.revealed:
            rounds = [_entries(room, (number, n)) for n in range(1, room.place(number)[1] + 1)]
    return HostView(
        **_state(room),
        joined=len(students),
        present=len(room.audience.present & room.students.keys()),
        answered=[sum(place in one.answers for one in students) for place in places],
        rounds=rounds,
        target=target,
        changes=room.changes,
    )


def _entries(room: Room, place: tuple[int, int]) -> list[Entry]:
    answers = (one.answers[place] for one in room.students.values() if place in one.answers)
    return [
        Entry(
            value=answer.value,
            correct=answer.mark.correct if answer.mark else None,
            score=answer.mark.score if answer.mark else None,
        )
        for answer in answers
    ]


def _state(room: Room) -> dict[str, Any]:
    state, numbers = room.state, range(1, len(room.course.lesson.steps) + 1)
    return {
        "code": room.code,
        "step": state.step,
        "roam": state.roam or not room.is_live,
        "locked": state.locked,
        "deadline": None if state.deadline is None else datetime.fromtimestamp(state.deadline, UTC),
        "late": room.is_late,
        "steps": [{"round": room.place(n)[1], "revealed": n in state.revealed} for n in numbers],
        "shown": state.shown,
    }
