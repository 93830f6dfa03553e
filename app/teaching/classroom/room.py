"""A class as the server holds it in memory, with the rules of who may change what and when.

Every change goes to the disk first. Only then is it made here, and told to those who listen.
"""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from hmac import compare_digest
from itertools import count
from typing import Any

from ...errors import Refusal, SettingsError
from ...i18n import _, phrase
from ...kit.trial import Json
from ..lessons.lesson import Step
from .audience import HOST, Audience
from .codes import hashed, new_secret
from .limits import (
    AWAITED_SECONDS,
    MAX_NAME,
    MAX_ROUNDS,
    MAX_STUDENTS,
    MAX_WAITING,
    STUDENT_REQUESTS,
    Allowance,
)
from .names import Names, as_name
from .records import Answer, GivenMark, Mark, Place, Setup, State, Student, Try
from .store import GONE, ClassStore

NO_STEP = phrase("class.no-step", "This class has the steps 1 to {last}.")
FULL = phrase("class.full", "This class is full: it has {limit:,} students.")
LOCKED = phrase("class.locked", "The lecturer has closed this class to new students.")
EARLY = phrase("class.early", "This class has not opened yet.")
NO_STUDENT = phrase("class.no-student", "This class has no student with that id.")
NUMBER_TAKEN = phrase(
    "class.number-taken",
    "This student number has joined already. If that was you, go on in the same browser, or with "
    "the link under Tools there. If you have neither, ask your lecturer to let you back in.",
)
TOO_FAST = phrase("class.too-fast", "You are sending too much. Try again in {seconds} seconds.")
LATE = phrase("class.late", "The deadline has passed, so this class takes no more answers.")
REVEALED = phrase("class.revealed", "The result has been shown, so this answer cannot change.")
OTHER_ROUND = phrase("class.other-round", "This question has been asked again. Answer it anew.")
LAST_ROUND = phrase("class.last-round", "A question can be asked {limit} times at most.")
NOT_LIVE = phrase("class.not-live", "Only a live class can be led, revealed or asked again.")


@dataclass(frozen=True)
class Arrival:
    """When an answer reached the server, and how the class stood then. This alone decides whether
    it came in time, however long it then takes to store or to mark.
    """

    place: Place
    time: float
    state: State


class Room:
    def __init__(
        self, store: ClassStore, setup: Setup, state: State, students: Iterable[Student] = ()
    ) -> None:
        self._store, self.setup, self.state = store, setup, state
        self.students = {student.id: student for student in students}
        self.audience = Audience()
        self.deleted = False
        # This counts the changes to answers and names, so that a list of them is known to be old.
        self.changes = 0
        self._by_token = {student.token_hash: student for student in self.students.values()}
        self._names = Names(self.students.values())
        self._ids = count(max(self.students, default=0) + 1)
        # One member's changes are made one after another. Different members' share a commit.
        self._turns = defaultdict[int, asyncio.Lock](asyncio.Lock)
        self._allowances = defaultdict[int, Allowance](lambda: Allowance(*STUDENT_REQUESTS))

    @property
    def code(self) -> str:
        return self.setup.code

    @property
    def is_live(self) -> bool:
        return self.setup.mode == "live"

    @property
    def title(self) -> str:
        return self.state.title or self.setup.lesson.title

    def is_late_for(self, student: Student | None) -> bool:
        return self.state.is_late(time.time(), student.id if student else None)

    @property
    def is_over(self) -> bool:
        """Whether no student has time left."""
        now = time.time()
        return all(self.state.is_late(now, id) for id in (None, *self.state.extensions))

    def step(self, number: int) -> Step:
        steps = self.setup.lesson.steps
        if not 1 <= number <= len(steps):
            raise Refusal(404, NO_STEP(last=len(steps)))
        return steps[number - 1]

    def place(self, step: int) -> Place:
        return self.state.place(step)

    def is_ahead(self, step: int) -> bool:
        """A later step often shows what an earlier one asks, so a class that is led cannot look."""
        return self.is_live and not self.state.roam and step > self.state.step

    def is_host(self, key: str) -> bool:
        return compare_digest(hashed(key), self.setup.host_hash)

    async def new_host_key(self) -> str:
        key = new_secret()
        async with self._turns[HOST]:
            await self._store.put_host_hash(self.code, hashed(key))
            self.setup = replace(self.setup, host_hash=hashed(key))
        self.audience.tell(HOST)
        return key

    def student(self, token: str) -> Student | None:
        return self._by_token.get(hashed(token))

    async def admit(self, token: str) -> Student | None:
        """The token's student, who has come to the class."""
        return self.student(token)

    def assistant(self, key: str) -> str | None:
        """The name of the assistant who has this key. Only a course has assistants."""
        return None

    async def seated(self, id: int) -> Student:
        if id not in self.students:
            raise Refusal(404, NO_STUDENT())
        return self.students[id]

    def check_joinable(self) -> None:
        if self.state.locked:
            raise Refusal(409, LOCKED())
        if self.state.is_early(time.time()):
            raise Refusal(409, EARLY())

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
        if not self.step(step).is_asked:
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
        if awaited := self._awaited(typed):
            await self._give_token(awaited, hashed(token), None)
            return awaited, False
        self.check_joinable()
        if len(self._by_token) >= MAX_STUDENTS:
            raise Refusal(409, FULL(limit=MAX_STUDENTS))
        name = self._new_name(typed)
        student = Student(next(self._ids), hashed(token), name)
        # This holds the seat and the name while the disk is written.
        self._by_token[student.token_hash] = student
        self._names.add(student)
        async with self._turns[student.id]:
            try:
                await self._store.add_student(self.code, student)
            except BaseException:
                del self._by_token[student.token_hash]
                self._names.remove(student)
                raise
            self.students[student.id] = student
        self.audience.tell(HOST)
        return student, True

    def _new_name(self, typed: str | None) -> str | None:
        if self.setup.ask == "nothing":
            return None
        name = as_name(typed or "", self.setup.ask)
        if not 0 < len(name) <= MAX_NAME:
            problem = _("This class needs your name or student number, in 1 to {limit} characters.")
            raise SettingsError({"name": problem.format(limit=MAX_NAME)})
        if self.setup.ask == "number" and self._names.holders(name):
            raise Refusal(409, NUMBER_TAKEN())
        return self._names.unused(name)

    def _awaited(self, typed: str | None) -> Student | None:
        """Names are not unique, so only a student number can claim a seat."""
        if self.setup.ask != "number":
            return None
        holders = self._names.holders(as_name(typed or "", "number"))
        return next((one for one in holders if time.time() < (one.awaited_until or 0)), None)

    async def readmit(self, student: Student, token: str) -> None:
        """Give a student a new token in place of one that is lost, and await them."""
        await self._give_token(student, hashed(token), time.time() + AWAITED_SECONDS)

    async def welcome_back(self, student: Student) -> None:
        """A student who has used their new token is no longer awaited."""
        if student.awaited_until:
            await self._give_token(student, student.token_hash, None)

    async def _give_token(self, student: Student, token_hash: str, until: float | None) -> None:
        replaced = student.token_hash
        async with self._turns[student.id]:
            if not self.has(student):
                raise Refusal(403, GONE())
            if until is None and student.token_hash not in (replaced, token_hash):
                raise Refusal(409, NUMBER_TAKEN())  # Another has claimed the seat meanwhile.
            await self._store.put_token(self.code, student.id, token_hash, until)
            self._by_token.pop(student.token_hash, None)
            student.token_hash, student.awaited_until = token_hash, until
            self._by_token[token_hash] = student
        self._changed(student)

    def arrival(self, step: int, round: int | None = None) -> Arrival:
        """An answer arrives now, for this round or else for the present one."""
        place = self.place(step) if round is None else (step, round)
        return Arrival(place, time.time(), self.state)

    def check_open(self, student: Student, arrival: Arrival) -> None:
        place, state, earlier = arrival.place, arrival.state, student.answers.get(arrival.place)
        if state.is_late(arrival.time, student.id):
            raise Refusal(409, LATE())
        if place != state.place(place[0]):
            raise Refusal(409, OTHER_ROUND())
        if place[0] in state.revealed or (earlier and earlier.final):
            raise Refusal(409, REVEALED())

    async def answer(
        self, student: Student, arrival: Arrival, value: Any, *, final: bool = False
    ) -> Answer:
        """Replace a guess, a choice or words. Sending the same again is never refused, since the
        first reply may have been lost.
        """
        async with self._turns[student.id]:
            answer = student.answers.get(arrival.place)
            if not (answer and answer.holds(value)):
                self.check_open(student, arrival)
                answer = Answer(value, arrival.time)
            await self._put(student, arrival.place, replace(answer, final=answer.final or final))
            return student.answers[arrival.place]

    async def try_goal(
        self, student: Student, arrival: Arrival, value: Json, mark: Mark | None = None
    ) -> Answer:
        """Add a try at a goal, which waits for its mark unless it comes with one."""
        async with self._turns[student.id]:
            answer, tried = student.answers.get(arrival.place), Try(value, arrival.time)
            if answer and answer.holds(value):
                return answer
            self.check_open(student, arrival)
            answer = answer or Answer(value, arrival.time)
            if mark:
                answer = answer.with_marked(tried, mark)
            elif len(answer.waiting) < MAX_WAITING:
                answer = replace(answer, waiting=(*answer.waiting, tried))
            else:
                raise Refusal(429, TOO_FAST(seconds=5), retry_after=5)
            await self._put(student, arrival.place, answer)
            return answer

    async def save_draft(self, student: Student, arrival: Arrival, source: str) -> None:
        """A lecturer may mark this code, so it cannot change once the solution can be read."""
        async with self._turns[student.id]:
            self.check_open(student, arrival)
            await self._store.put_draft(self.code, student.id, arrival.place[0], source)
            student.drafts[arrival.place[0]] = source

    async def amend(
        self, student: Student, place: Place, change: Callable[[Answer], Answer]
    ) -> None:
        async with self._turns[student.id]:
            await self._put(student, place, change(student.answers[place]))

    async def _put(self, student: Student, place: Place, answer: Answer) -> None:
        if answer == student.answers.get(place):
            return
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

    async def give_mark(self, student: Student, step: int, given: GivenMark | None) -> None:
        async with self._turns[student.id]:
            await self._store.put_mark(self.code, student.id, step, given)
            if given:
                student.marks[step] = given
            else:
                student.marks.pop(step, None)
        self._changed(student)

    async def extend(self, student: int, deadline: float | None) -> None:
        """Give one student a later deadline, or with None the class's own."""

        def extended(state: State) -> State:
            others = {id: time for id, time in state.extensions.items() if id != student}
            return replace(state, extensions=others | ({student: deadline} if deadline else {}))

        if deadline != self.state.extensions.get(student):
            await self.change(extended)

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
        self._names.remove(student)
        student.name = None
        self._changed(student)

    async def remove(self, student: Student) -> None:
        await self.extend(student.id, None)  # After a restart, the id may go to someone else.
        await self._store.remove_student(self.code, student.id)
        self.students.pop(student.id, None)
        self._by_token.pop(student.token_hash, None)
        self._names.remove(student)
        self._changed(student)

    def _changed(self, student: Student) -> None:
        self.changes += 1
        self.audience.tell(HOST, student.id)

    def end(self) -> None:
        self.deleted = True
        self.audience.tell_everyone()
