"""What a student's answers are worth. A person's mark always stands before the computed one."""

from collections.abc import Mapping
from functools import lru_cache

from .records import Student
from .room import Room


def tidy(points: float) -> float:
    """Gradebooks keep two decimals, and a whole number is written without any."""
    rounded = round(points, 2)
    return int(rounded) if rounded == int(rounded) else rounded


def points_of(room: Room) -> dict[int, float]:
    """What each step that asks something is worth. Unless the lecturer has said otherwise, that is
    one point, or for a written answer none, since nothing but a person can mark it.
    """
    return {
        number: tidy(room.state.points.get(number, 1 if step.question else 0))
        for number, step in enumerate(room.setup.lesson.steps, 1)
        if step.prompt
    }


def computed_credit(student: Student, step: int) -> float | None:
    answer = student.latest(step)
    return answer.credit if answer else None


def given_credit(student: Student, step: int) -> float | None:
    given = student.marks.get(step)
    return given.credit if given else None


def credit(student: Student, step: int) -> float | None:
    """The share of the step's points that they have. It is None while there is no mark."""
    given = given_credit(student, step)
    return computed_credit(student, step) if given is None else given


@lru_cache(1024)  # Rounding would otherwise be much of a large gradebook's time.
def scaled(share: float | None, points: float) -> float | None:
    return None if share is None else tidy(share * points)


def score(student: Student | None, points: Mapping[int, float]) -> float | None:
    """It is None for a student who did nothing, and was given nothing."""
    if student is None:
        return None
    if not student.answers and all(given_credit(student, step) is None for step in points):
        return None
    return tidy(sum(scaled(credit(student, step), worth) or 0 for step, worth in points.items()))


def is_outdated(student: Student, step: int) -> bool:
    """Whether they have changed their answer since a person gave it points."""
    given = student.marks.get(step)
    answer = student.latest(step) if given and given.credit is not None else None
    return bool(given and answer and answer.sent > given.time)


def awaits_mark(student: Student, step: int) -> bool:
    if credit(student, step) is None:
        return student.latest(step) is not None
    return is_outdated(student, step)


def told_credit(room: Room, student: Student, step: int) -> float | None:
    """As `credit`, but a computed mark stays back while knowing it could improve the answer."""
    is_secret = room.is_covered(step, student) or room.is_ahead(step)
    if is_secret and not room.is_late_for(student):
        return given_credit(student, step)
    return credit(student, step)
