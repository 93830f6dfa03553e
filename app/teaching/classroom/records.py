"""What a class consists of.

`State` is stored as JSON, so a field of it is never renamed or removed, and a new one has a
default. Steps and rounds count from 1.
"""

from dataclasses import dataclass, field, replace
from math import inf
from typing import Any, Literal, Self

from ...i18n import language
from ...kit.trial import Json
from ..lessons.lesson import Lesson
from .limits import MAX_ROUNDS

Mode = Literal["live", "homework"]
Ask = Literal["nothing", "name", "number"]
# A goal that is answered with the student's own model has the value {ENTRY: the entry's id}.
# That of an exercise also has SOURCE: the code that made the entry.
ENTRY, SOURCE = "entry", "source"
# A step, and one of its rounds.
Place = tuple[int, int]


@dataclass(frozen=True)
class Setup:
    """What is settled when a class starts.

    lesson_id: None for a shared link.
    lessons: a copy in each language, so that an upgrade cannot change a question that was answered.
    ask: what a student types to join.
    course_id: None for a class that stands alone.
    """

    code: str
    host_hash: str
    lesson_id: str | None
    lessons: dict[str, Lesson]
    mode: Mode
    ask: Ask
    course_id: str | None = None

    @property
    def lesson(self) -> Lesson:
        return self.lessons.get(language(), self.lessons["en"])

    def seed_of(self, student: "Student") -> int | None:
        """The seed of a student's runs in homework, unless it differs from step to step."""
        if self.mode == "live" or student.seed is not None:
            return student.seed
        seeds = {step.settings.get("seed", 0) for step in self.lesson.steps if step.experiment}
        return seeds.pop() if len(seeds) == 1 else None


@dataclass(frozen=True)
class Shown:
    """Settings that the lecturer opened for everyone, until the step is asked again.

    serial: tells one opening from the next.
    """

    step: int
    settings: Json
    serial: int
    round: int = 1


@dataclass(frozen=True)
class State:
    """What the lecturer changes.

    step: where a live class stands. At 0 it has not begun.
    roam: whether students turn the steps themselves.
    locked: whether new students are turned away.
    opens, deadline: Unix times. Nobody can join before the first, or answer from the second.
    finished: whether a live class has been led past its last step, to the ending.
    rounds: the present round of each step that was asked again.
    title: None for the lesson's own.
    points: what a step is worth, where the lecturer has said so.
    extensions: a later deadline for some students, by their ids.
    """

    step: int = 0
    roam: bool = False
    locked: bool = False
    deadline: float | None = None
    rounds: dict[int, int] = field(default_factory=dict)
    revealed: frozenset[int] = frozenset()
    shown: Shown | None = None
    finished: bool = False
    opens: float | None = None
    title: str | None = None
    points: dict[int, float] = field(default_factory=dict)
    extensions: dict[int, float] = field(default_factory=dict)

    def place(self, step: int) -> Place:
        """The step with its present round."""
        return step, self.rounds.get(step, 1)

    def deadline_of(self, student: int | None) -> float | None:
        """An extension never takes time away, even once the class's deadline has moved past it."""
        return self.deadline and max(self.deadline, self.extensions.get(student or 0, 0))

    def is_late(self, time: float, student: int | None = None) -> bool:
        deadline = self.deadline_of(student)
        return deadline is not None and time >= deadline

    def is_early(self, time: float) -> bool:
        return self.opens is not None and time < self.opens


@dataclass(frozen=True)
class Mark:
    """How an answer fared against a run.

    run: empty for a step of words alone.
    score: for a goal, the number that it is about.
    margin: for a goal, how far the run is past its hardest condition. The best run has the most.
    credit: for an exercise, the share of its points that its levels give.
    """

    correct: bool
    run: str
    score: float | None = None
    margin: float | None = None
    credit: float | None = None

    @property
    def share(self) -> float:
        """Of the question's points, from 0 to 1."""
        return float(self.correct) if self.credit is None else self.credit


@dataclass(frozen=True)
class GivenMark:
    """What a person said of an answer. It is kept apart, so computing a `Mark` never touches it.

    credit: the share of the question's points. None leaves the computed one standing.
    marker: an assistant's name, or None for the lecturer.
    time: the Unix time at which it was given.
    """

    credit: float | None
    comment: str
    marker: str | None
    time: float


@dataclass(frozen=True)
class Try:
    """The controls that a student chose for a goal, and the Unix time at which they arrived."""

    value: Json
    sent: float


@dataclass(frozen=True)
class Unscored:
    """What a student's own model or method gave, which arrived in time and is not an entry yet.

    source: for an exercise, the code.
    """

    student: int
    place: Place
    sent: float
    predictions: bytes
    source: str = ""


@dataclass(frozen=True)
class Answer:
    """value: a guess, an option's index, written words, or the controls or entry of the best try
        at a goal. Until one try is marked, that is the first.
    sent: the Unix time at which it arrived.
    final: whether the student has been shown the result, and so can no longer change this.
    mark: None until it is checked, and always for written words.
    waiting: the tries at a goal that are not marked yet.
    """

    value: Any
    sent: float
    final: bool = False
    mark: Mark | None = None
    waiting: tuple[Try, ...] = ()

    @property
    def correct(self) -> bool | None:
        """None for written words, and while a mark to come could decide it."""
        if self.mark and (self.mark.correct or not self.waiting):
            return self.mark.correct
        return None

    @property
    def credit(self) -> float | None:
        """The share of the question's points, from 0 to 1. It is None when `correct` is."""
        return self.mark.share if self.mark and self.correct is not None else None

    def holds(self, value: Any) -> bool:
        return value in (self.value, *(tried.value for tried in self.waiting))

    def with_marked(self, tried: Try, mark: Mark) -> Self:
        """Keep the better try, or of two equal ones the earlier, whichever was marked first."""
        others = replace(self, waiting=tuple(one for one in self.waiting if one != tried))
        if self.mark and _rank(self.mark, self.sent) >= _rank(mark, tried.sent):
            return others
        return replace(others, value=tried.value, sent=tried.sent, mark=mark)


def _rank(mark: Mark, sent: float) -> tuple[float, float, float]:
    return mark.share, -inf if mark.margin is None else mark.margin, -sent


@dataclass(eq=False)
class Student:
    """id: counts from 1 within the class.
    name: the name or student number that they typed.
    seed: None for the lesson's own. A homework that was stored in format 1 gave each student one.
    awaited_until: until this Unix time, whoever joins with their student number is taken for them.
    drafts: the code of each exercise, by its step, as they last typed it.
    marks: those that a person gave, by step.
    """

    id: int
    token_hash: str
    name: str | None
    seed: int | None = None
    awaited_until: float | None = None
    answers: dict[Place, Answer] = field(default_factory=dict)
    drafts: dict[int, str] = field(default_factory=dict)
    marks: dict[int, GivenMark] = field(default_factory=dict)

    def last_place(self, step: int) -> Place | None:
        """The last round of the step that they took part in, which is the one that counts."""
        for round in range(MAX_ROUNDS, 0, -1):
            if (step, round) in self.answers:
                return step, round
        return None

    def latest(self, step: int) -> Answer | None:
        place = self.last_place(step)
        return self.answers[place] if place else None

    def code(self, step: int) -> str | None:
        """Of an exercise: the code of their best hand-in, or else what they last typed."""
        answer = self.latest(step)
        return (answer and answer.value.get(SOURCE)) or self.drafts.get(step)
