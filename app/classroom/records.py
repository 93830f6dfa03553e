"""What a class consists of.

`State` is stored as JSON, so a field of it is never renamed or removed, and a new one has a
default. Steps and rounds count from 1.
"""

from dataclasses import dataclass, field
from typing import Any, Literal

from ..i18n import language
from ..labkit.trial import Json
from ..lessons.lesson import Lesson

Mode = Literal["live", "homework"]
Ask = Literal["nothing", "name", "number"]
# A goal that is answered with the student's own model has the value {ENTRY: the entry's id}.
ENTRY = "entry"


@dataclass(frozen=True)
class Course:
    """What is settled when a class starts.

    lesson_id: None for a shared link.
    lessons: a copy in each language, so that an upgrade cannot change a question that was answered.
    ask: what a student types to join.
    """

    code: str
    host_hash: str
    lesson_id: str | None
    lessons: dict[str, Lesson]
    mode: Mode
    ask: Ask

    @property
    def lesson(self) -> Lesson:
        return self.lessons.get(language(), self.lessons["en"])


@dataclass(frozen=True)
class Shown:
    """Settings that the lecturer opened for everyone. `serial` tells one opening from the next."""

    step: int
    settings: Json
    serial: int


@dataclass(frozen=True)
class State:
    """What the lecturer changes.

    step: where a live class stands. At 0 it has not begun.
    roam: whether students turn the steps themselves.
    locked: whether new students are turned away.
    deadline: a Unix time.
    rounds: the present round of each step that was asked again.
    """

    step: int = 0
    roam: bool = False
    locked: bool = False
    deadline: float | None = None
    rounds: dict[int, int] = field(default_factory=dict)
    revealed: frozenset[int] = frozenset()
    shown: Shown | None = None


@dataclass(frozen=True)
class Mark:
    """How an answer fared against a run.

    score: for a goal, the number that it is about.
    margin: for a goal, how far the run is past its hardest condition. The best run has the most.
    """

    correct: bool
    run: str
    score: float | None = None
    margin: float | None = None


@dataclass(frozen=True)
class Answer:
    """value: a guess, an option's index, a goal's controls or entry, or written words.
    sent: a Unix time.
    final: whether the student has been shown the result, and so can no longer change this.
    mark: None until it is checked, and always for written words.
    """

    value: Any
    sent: float
    final: bool = False
    mark: Mark | None = None


@dataclass(eq=False)
class Student:
    """id: counts from 1 within the class.
    name: the name or student number that they typed.
    seed: that of their own runs, in homework.
    answers: by step and round.
    """

    id: int
    token_hash: str
    name: str | None
    seed: int | None
    answers: dict[tuple[int, int], Answer] = field(default_factory=dict)

    def latest(self, step: int) -> Answer | None:
        """The answer of the last round that they took part in."""
        places = [place for place in self.answers if place[0] == step]
        return self.answers[max(places)] if places else None
