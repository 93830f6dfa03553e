"""What each member sees of a class now."""

from datetime import UTC, datetime
from typing import Any

from ...teaching.classroom.grading import points_of, scaled
from ...teaching.classroom.names import name_of
from ...teaching.classroom.records import ENTRY, Place, Student
from ...teaching.classroom.room import Room
from ...teaching.lessons.lesson import Goal
from .members import Member
from .schemas import HostView, OwnAnswer, OwnMark, StudentView, Target, Vote


def view(member: Member) -> HostView | StudentView:
    room, student = member.room, member.student
    return _student_view(room, student) if student else _host_view(room)


def as_time(unix: float | None) -> datetime | None:
    return None if unix is None else datetime.fromtimestamp(unix, UTC)


def deadline_of(room: Room, student: Student | None) -> datetime | None:
    return as_time(room.state.deadline_of(student.id if student else None))


def own_answer(room: Room, student: Student, place: Place) -> OwnAnswer:
    """Only a goal that the student can see has its mark. Any other would give a result away."""
    (step, round), answer = place, student.answers[place]
    is_told = isinstance(room.step(step).question, Goal) and not room.is_ahead(step)
    mark = answer.mark if is_told else None
    return OwnAnswer(
        step=step,
        round=round,
        value=answer.value,
        final=answer.final,
        reached=mark.correct if mark else None,
        score=mark.score if mark else None,
        credit=mark.share if mark else None,
        waiting=[tried.value for tried in answer.waiting],
    )


def _student_view(room: Room, student: Student) -> StudentView:
    counted = [at for at in sorted(student.answers) if at == student.last_place(at[0])]
    return StudentView(
        **_state(room, student),
        marks=_own_marks(room, student),
        student=name_of(student),
        seed=room.setup.seed_of(student),
        answers=[own_answer(room, student, at) for at in counted if at == room.place(at[0])],
        earlier=[own_answer(room, student, at) for at in counted if at != room.place(at[0])],
    )


def _own_marks(room: Room, student: Student) -> list[OwnMark]:
    worth = points_of(room) if student.marks else {}
    return [
        OwnMark(
            step=step,
            points=scaled(one.credit, worth[step]),
            possible=worth[step],
            comment=one.comment,
        )
        for step, one in sorted(student.marks.items())
    ]


def _host_view(room: Room) -> HostView:
    students, number = room.students.values(), room.state.step
    places = [room.place(n) for n in range(1, len(room.setup.lesson.steps) + 1)]
    rounds, target = None, None
    if number:
        step = room.step(number)
        if isinstance(step.question, Goal):
            first = step.question.conditions[0]
            bound = None if isinstance(first.bound, str) else first.bound
            target = Target(bound=bound, unit=step.numbers[first.number].unit)
        if target or number in room.state.revealed:
            rounds = [_votes(room, (number, n)) for n in range(1, room.place(number)[1] + 1)]
    present = room.audience.present & room.students.keys()
    answering = {one.id for one in students if room.place(number) in one.answers}
    return HostView(
        **_state(room, None),
        points=points_of(room),
        joined=len(students),
        present=len(present),
        expected=len(present | answering),
        answered=[sum(place in one.answers for one in students) for place in places],
        rounds=rounds,
        target=target,
        changes=room.changes,
    )


def _votes(room: Room, place: Place) -> list[Vote]:
    answers = (
        (id, one.answers[place]) for id, one in room.students.items() if place in one.answers
    )
    # A hall's code would be most of each event, so the projector asks for one student's.
    has_code = room.step(place[0]).exercise is not None
    return [
        Vote(
            value={ENTRY: answer.value[ENTRY], "student": id} if has_code else answer.value,
            correct=answer.correct,
            score=answer.mark.score if answer.mark else None,
        )
        for id, answer in answers
    ]


def _state(room: Room, student: Student | None) -> dict[str, Any]:
    state, numbers = room.state, range(1, len(room.setup.lesson.steps) + 1)
    shown = state.shown
    if shown and (shown.step, shown.round) != room.place(shown.step):
        shown = None
    return {
        "code": room.code,
        "step": state.step,
        "finished": state.finished,
        "roam": state.roam or not room.is_live,
        "locked": state.locked,
        "deadline": deadline_of(room, student),
        "late": room.is_late_for(student),
        "steps": [{"round": room.place(n)[1], "revealed": n in state.revealed} for n in numbers],
        "shown": shown and vars(shown),
    }
