"""A class as the server holds it in memory, with the rules of who may change what and when.

Every change goes to the disk first. Only then is it made here, and told to those who listen.
"""

import asyncio
import secrets
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from hmac import compare_digest
from itertools import count
from math import inf
from typing import Any

from ..errors import Refusal, SettingsError
from ..i18n import _, phrase
from ..lessons.lesson import Choice, Guess, Step
from .audience import HOST, Audience
from .codes import hashed, new_secret
from .limits import MAX_NAME, MAX_ROUNDS, MAX_STUDENTS, STUDENT_REQUESTS, Allowance
from .names import as_name, folded
from .records import Answer, Course, Mark, State, Student
from .store import GONE, ClassStore

SEEDS = 1_000_000

NO_STEP = phrase("class.no-step", "This class has the steps 1 to {last}.")
FULL = phrase("class.full", "This class is full: it has {limit:,} students.")
LOCKED = phrase("class.locked", "The lecturer has closed this class to new students.")
NUMBER_TAKEN = phrase(
    "class.number-taken",
    "This student number has joined already. If that was you, go on in the same browser, or with "
    "the link under Tools there. If not, ask your lecturer to remove it.",
)
TOO_FAST = phrase("class.too-fast", "You are sending too much. Try again in {seconds} seconds.")
LATE = phrase("class.late", "The deadline has passed, so this class takes no more answers.")
REVEALED = phrase("class.revealed", "The result has been shown, so this answer cannot change.")
OTHER_ROUND = phrase("class.other-round", "This question has been asked again. Answer it anew.")
LAST_ROUND = phrase("class.last-round", "A question can be asked {limit} times at most.")
NOT_LIVE = phrase("class.not-live", "Only a live class can be led, revealed or asked again.")


class Room:
    def __init__(
        self, store: ClassStore, course: Course, state: State, students: Iterable[Student] = ()
    ) -> None:
        self._store, self.course, self.state = store, course, state
        self.students = {student.id: student for student in students}
        self.audience = Audience()
        self.deleted = False
        # This counts the changes to answers and names, so that a list of them is known to be old.
        self.changes = 0
        self._by_token = {student.token_hash: student for student in self.students.values()}
        self._ids = count(max(self.students, default=0) + 1)
        # One member's changes are made one after another. Different members' share a commit.
        self._turns = defaultdict[int, asyncio.Lock](asyncio.Lock)
        self._allowances = defaultdict[int, Allowance](lambda: Allowance(*STUDENT_REQUESTS))

    @property
    def code(self) -> str:
        return self.course.code

    @property
    def is_live(self) -> bool:
        return self.course.mode == "live"

    @property
    def is_late(self) -> bool:
        return time.time() >= (inf if self.state.deadline is None else self.state.deadline)

    def step(self, number: int) -> Step:
        steps = self.course.lesson.steps
        if not 1 <= number <= len(steps):
            raise Refusal(404, NO_STEP(last=len(steps)))
        return steps[number - 1]

    def place(self, step: int) -> tuple[int, int]:
        """The step with its present round."""
        return step, self.state.rounds.get(step, 1)

    def is_host(self, key: str) -> bool:
        return compare_digest(hashed(key), self.course.host_hash)

    async def new_host_key(self) -> str:
        key = new_secret()
        async with self._turns[HOST]:
            await self._store.put_host_hash(self.code, hashed(key))
            self.course = replace(self.course, host_hash=hashed(key))
        self.audience.tell(HOST)
        return key

    def student(self, token: str) -> Student | None:
        return self._by_token.get(hashed(token))

    def has(self, student: Student | None) -> bool:
        """Whether the class still has this student, or for None its lecturer."""
        return not self.deleted and (student is None or student.id in self.students)

    def count_request(self, student: Student) -> None:
        allowance = self._allowances[student.id]
        if seconds := allowance.wait():
            raise Refusal(429, TOO_FAST(seconds=seconds), retry_after=seconds)
        allowance.spend()

    def is_covered(self, step: int, student: Student | None) -> bool:
        """Whether the step's result is kept from this student, or for None from the projector."""
        if not isinstance(self.step(step).question, Guess | Choice):
            return False
        if self.is_live:
            return step not in self.state.revealed
        answer = student.answers.get(self.place(step)) if student else None
        return student is not None and not (answer and answer.final)

    async def join(self, token: str, typed: str | None) -> tuple[Student, bool]:
        """Return the token's student, and whether they are new."""
        if known := self.student(token):
            async with self._turns[known.id]:
                if not self.has(known):  # The first attempt could not be stored.
                    return await self.join(token, typed)
                return known, False
        if self.state.locked:
            raise Refusal(409, LOCKED())
        if len(self._by_token) >= MAX_STUDENTS:
            raise Refusal(409, FULL(limit=MAX_STUDENTS))
        name, seed = self._new_name(typed), None if self.is_live else self._new_seed()
        student = Student(next(self._ids), hashed(token), name, seed)
        # This holds the seat, the name and the seed while the disk is written.
        self._by_token[student.token_hash] = student
        async with self._turns[student.id]:
            try:
                await self._store.add_student(self.code, student)
            except BaseException:
                del self._by_token[student.token_hash]
                raise
            self.students[student.id] = student
        self.audience.tell(HOST)
        return student, True

    def _new_name(self, typed: str | None) -> str | None:
        if self.course.ask == "nothing":
            return None
        name = as_name(typed or "", self.course.ask)
        if not 0 < len(name) <= MAX_NAME:
            problem = _("This class needs your name or student number, in 1 to {limit} characters.")
            raise SettingsError({"name": problem.format(limit=MAX_NAME)})
        taken = {folded(other.name) for other in self._by_token.values() if other.name}
        if self.course.ask == "number" and folded(name) in taken:
            raise Refusal(409, NUMBER_TAKEN())
        namesakes = (name if nth == 1 else f"{name} ({nth})" for nth in count(1))
        return next(one for one in namesakes if folded(one) not in taken)

    def _new_seed(self) -> int:
        """Seed 0 is the lesson's own, whose answers are on its public page."""
        taken = {0, *(other.seed for other in self._by_token.values())}
        while (seed := secrets.randbelow(SEEDS)) in taken:
            pass
        return seed

    def check_open(self, student: Student, place: tuple[int, int], value: Any) -> bool:
        """Say whether `value` is new, or raise if it is new and can no longer be given."""
        earlier = student.answers.get(place)
        if earlier and earlier.value == value:
            return False
        if self.is_late:
            raise Refusal(409, LATE())
        if place != self.place(place[0]):
            raise Refusal(409, OTHER_ROUND())
        if place[0] in self.state.revealed or (earlier and earlier.final):
            raise Refusal(409, REVEALED())
        return True

    async def answer(
        self, student: Student, place: tuple[int, int], value: Any, mark: Mark | None = None
    ) -> Answer:
        """Return the answer that stands. One with a `mark` replaces only a worse one."""
        async with self._turns[student.id]:
            earlier = student.answers.get(place)
            is_better = mark is None or earlier is None or _rank(mark) > _rank(earlier.mark)
            if self.check_open(student, place, value) and is_better:
                await self._put(student, place, Answer(value, time.time(), mark=mark))
            return student.answers[place]

    async def amend(
        self, student: Student, place: tuple[int, int], change: Callable[[Answer], Answer]
    ) -> Answer:
        async with self._turns[student.id]:
            if (changed := change(student.answers[place])) != student.answers[place]:
                await self._put(student, place, changed)
            return changed

    async def _put(self, student: Student, place: tuple[int, int], answer: Answer) -> None:
        if not self.has(student):
            raise Refusal(403, GONE())
        await self._store.put_answer(self.code, student.id, place, answer)
        student.answers[place] = answer
        self._changed(student)

    async def change(self, change: Callable[[State], State]) -> None:
        async with self._turns[HOST]:
            state = change(self.state)
            await self._store.put_state(self.code, state)
            self.state = state
        self.audience.tell_everyone()

    def check_live(self) -> None:
        if not self.is_live:
            raise Refusal(409, NOT_LIVE())

    async def reveal(self, step: int) -> None:
        self.check_live()
        self.step(step)
        await self.change(lambda state: replace(state, revealed=state.revealed | {step}))

    async def ask_again(self, step: int) -> None:
        """A round that nobody has answered is only covered again, so a double click is harmless."""
        self.check_live()
        self.step(step)

        def next_round(state: State) -> State:
            place = self.place(step)
            round = place[1] + any(place in one.answers for one in self.students.values())
            if round > MAX_ROUNDS:
                raise Refusal(409, LAST_ROUND(limit=MAX_ROUNDS))
            rounds = state.rounds | {step: round}
            return replace(state, rounds=rounds, revealed=state.revealed - {step})

        await self.change(next_round)

    async def remove_name(self, student: Student) -> None:
        await self._store.remove_name(self.code, student.id)
        student.name = None
        self._changed(student)

    async def remove(self, student: Student) -> None:
        await self._store.remove_student(self.code, student.id)
        self.students.pop(student.id, None)
        self._by_token.pop(student.token_hash, None)
        self._changed(student)

    def _changed(self, student: Student) -> None:
        self.changes += 1
        self.audience.tell(HOST, student.id)

    def end(self) -> None:
        self.deleted = True
        self.audience.tell_everyone()


def _rank(mark: Mark | None) -> tuple[bool, float]:
    return bool(mark and mark.correct), -inf if not mark or mark.margin is None else mark.margin
