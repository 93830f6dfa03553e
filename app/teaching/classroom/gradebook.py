"""A class's answers as a table with one row for each student."""

from typing import Any

from ...engine.requests import links
from ...engine.runs.table import to_csv
from ...kit.trial import Row
from ..lessons.lesson import Choice, Goal, Step
from .grading import credit, points_of, scaled, score, tidy
from .names import name_of
from .records import SOURCE, Student
from .room import Room


def gradebook(room: Room) -> str:
    """Of a step that was asked again, the last answer counts."""
    students, points = list(room.students.values()), points_of(room)
    # A step that asks nothing has a column only if somebody wrote a note on it.
    steps = {
        number: step
        for number, step in enumerate(room.setup.lesson.steps, 1)
        if step.question or step.written or any(one.latest(number) for one in students)
    }
    if not students:
        return to_csv([_row(room, Student(1, "", None), steps, points)]).splitlines(keepends=True)[
            0
        ]
    return to_csv([_row(room, student, steps, points) for student in students])


def _row(room: Room, student: Student, steps: dict[int, Step], points: dict[int, float]) -> Row:
    cells: dict[str, Any] = {}
    for number, step in steps.items():
        answer = student.latest(number)
        cells[f"step_{number}_answer"] = in_words(step, answer.value) if answer else None
        if step.question or points.get(number):
            earned = scaled(credit(student, number), points[number])
            cells[f"step_{number}_points"] = earned if answer else earned or 0
    return {
        "student": name_of(student),
        "score": score(student, points) or 0,
        "possible": tidy(sum(points.values())),
        "answered": sum(student.latest(number) is not None for number in steps),
        "unmarked": sum(cells.get(f"step_{number}_points", 0) is None for number in steps),
        "seed": room.setup.seed_of(student),
        **cells,
    }


def in_words(step: Step, value: Any) -> Any:
    match step.question:
        case Choice(options=options):
            return options[value].text
        case Goal():
            named = (item for item in value.items() if not (step.exercise and item[0] == SOURCE))
            return "; ".join(f"{name}={links.to_text(one)}" for name, one in named)
    return value
