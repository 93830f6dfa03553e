"""A class's answers as a table with one row for each student."""

from typing import Any

from ...engine.requests import links
from ...engine.runs.table import to_csv
from ...kit.trial import Row
from ..lessons.lesson import Choice, Goal, Step
from .names import name_of
from .records import Student
from .room import Room


def gradebook(room: Room) -> str:
    """A question is worth one point. Of a step that was asked again, the last answer counts."""
    students = list(room.students.values())
    # A step that asks nothing has a column only if somebody wrote a note on it.
    steps = {
        number: step
        for number, step in enumerate(room.course.lesson.steps, 1)
        if step.question or step.written or any(one.latest(number) for one in students)
    }
    if not students:
        return to_csv([_row(room, Student(1, "", None), steps)]).splitlines(keepends=True)[0]
    return to_csv([_row(room, student, steps) for student in students])


def _row(room: Room, student: Student, steps: dict[int, Step]) -> Row:
    cells: dict[str, Any] = {}
    points: list[int | None] = []
    for number, step in steps.items():
        answer = student.latest(number)
        cells[f"step_{number}_answer"] = _written(step, answer.value) if answer else None
        if step.question:
            correct = answer.correct if answer else False
            points.append(None if correct is None else int(correct))
            cells[f"step_{number}_points"] = points[-1]
    return {
        "student": name_of(student),
        "score": sum(filter(None, points)),
        "possible": len(points),
        "answered": sum(student.latest(number) is not None for number in steps),
        "unmarked": points.count(None),
        "seed": room.course.seed_of(student),
        **cells,
    }


def _written(step: Step, value: Any) -> Any:
    match step.question:
        case Choice(options=options):
            return options[value].text
        case Goal():
            return "; ".join(f"{name}={links.to_text(one)}" for name, one in value.items())
    return value
